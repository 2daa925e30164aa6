// Lines from a stream. On a terminal, the line is edited by the terminal itself.
'use strict';
const EventEmitter = require('events');
const { StringDecoder } = require('string_decoder');

// How many lines may wait for a `for await` loop before the input is paused.
const WAITING_LINES = 1024;

class Interface extends EventEmitter {
  line = '';
  #prompt;
  #decoder = new StringDecoder();
  #listeners;
  #answer;
  #lines;
  // Whether the text so far ends in a carriage return, so that a line feed next starts no line.
  #isAfterReturn = false;

  constructor(options, output) {
    super();
    const settings = options.input ? options : { input: options, output };
    Object.assign(this, {
      input: settings.input,
      output: settings.output,
      terminal: false,
      paused: false,
      closed: false,
    });
    this.#prompt = settings.prompt ?? '> ';
    this.#listeners = Object.entries({
      data: (chunk) => this.write(chunk),
      error: (error) => this.emit('error', error),
      end: () => {
        this.write(this.#decoder.end());
        if (this.line !== '') this.#deliver('');
        this.close();
      },
    });
    this.#listeners.forEach((entry) => this.input.on(...entry));
    settings.signal?.addEventListener('abort', () => this.close());
    this.input.resume();
  }

  #deliver(rest) {
    const line = this.line + rest;
    const answer = this.#answer;
    this.line = '';
    this.#answer = undefined;
    if (answer) answer(line);
    else this.emit('line', line);
  }

  write(chunk) {
    let text = this.#decoder.write(chunk ?? '');
    if (text === '') return;
    const skipped = this.#isAfterReturn && text[0] === '\n' ? 1 : 0;
    this.#isAfterReturn = text.endsWith('\r');
    if (text.includes('\r')) text = text.replace(/\r\n?/g, '\n');
    let start = skipped;
    for (let end; (end = text.indexOf('\n', start)) >= 0; start = end + 1) this.#deliver(text.slice(start, end));
    this.line += text.slice(start);
  }

  #checkOpen() {
    if (this.closed) throw require('internal/errors').coded(Error, 'ERR_USE_AFTER_CLOSE', 'readline was closed');
  }

  setPrompt(prompt) {
    this.#prompt = prompt;
  }
  getPrompt() {
    return this.#prompt;
  }

  prompt() {
    this.#checkOpen();
    this.resume().output?.write(this.#prompt);
  }

  question(query, options, callback = options) {
    this.#checkOpen();
    this.#answer ??= callback;
    this.resume().output?.write(query);
  }

  #setPaused(paused, action) {
    if (this.paused === paused) return this;
    this.paused = paused;
    this.input[action]();
    this.emit(action);
    return this;
  }

  pause() {
    return this.#setPaused(true, 'pause');
  }
  resume() {
    return this.closed ? this : this.#setPaused(false, 'resume');
  }

  close() {
    if (this.closed) return;
    this.pause().closed = true;
    this.#listeners.forEach((entry) => this.input.removeListener(...entry));
    this.emit('close');
  }

  [Symbol.dispose]() {
    this.close();
  }

  [Symbol.asyncIterator]() {
    return (this.#lines ??= EventEmitter.on(this, 'line', {
      close: ['close'],
      highWaterMark: WAITING_LINES,
      firstOnly: true,
    }));
  }
}

class PromiseInterface extends Interface {
  question(query) {
    return new Promise((resolve) => super.question(query, resolve));
  }
}

// Makes a function that writes the escape sequence for its arguments to a stream.
const control =
  (sequence) =>
  (stream, ...values) => {
    const callback = typeof values.at(-1) === 'function' ? values.pop() : undefined;
    return stream?.write(sequence(...values), callback) ?? true;
  };

const step = (distance, back, forth) => (distance ? `\x1b[${Math.abs(distance)}${distance < 0 ? back : forth}` : '');

return {
  Interface,
  createInterface: (...values) => new Interface(...values),
  clearLine: control((direction) => `\x1b[${direction < 0 ? 1 : direction > 0 ? 0 : 2}K`),
  clearScreenDown: control(() => '\x1b[0J'),
  cursorTo: control((x, y) => (typeof y === 'number' ? `\x1b[${y + 1};${x + 1}H` : `\x1b[${x + 1}G`)),
  moveCursor: control((x, y) => step(x, 'D', 'C') + step(y, 'A', 'B')),
  promises: { Interface: PromiseInterface, createInterface: (...values) => new PromiseInterface(...values) },
};
