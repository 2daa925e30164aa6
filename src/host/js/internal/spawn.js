// Children that run beside the program.
'use strict';
const { Buffer } = require('buffer');
const EventEmitter = require('events');
const { signals } = require('os').constants;
const process = require('process');
const { aborted, coded } = require('internal/errors');
const { reader, writer } = require('internal/pipes');
const { handle, release } = require('internal/signals');
const { start, reap } = require('native/process');

class ChildProcess extends EventEmitter {
  exitCode = null;
  signalCode = null;
  killed = false;
  #isRunning = true;
  // The process and each of its outputs have to end before `close`.
  #openParts = 1;

  // `describe` completes the error of a child that cannot start.
  constructor(command, { timeout, killSignal, signal }, describe) {
    super();
    Object.assign(this, { spawnfile: command.file, spawnargs: [command.file, ...command.args] });
    this.ref();
    try {
      const [pid, ...ends] = start(command);
      this.pid = pid;
      this.stdio = ends.map((fd, index) => (fd === null ? null : index === 0 ? writer(fd) : reader(fd)));
      process.nextTick(() => this.emit('spawn'));
    } catch (error) {
      this.stdio = command.stdio.map((choice) => (choice === 'pipe' ? new (require('stream').PassThrough)() : null));
      this.stdio.slice(1).forEach((stream) => stream?.end());
      this.#stop(error.errno, null);
      if (!error.errno) throw error;
      process.nextTick(() => this.#report('error', describe(error.code, error.errno)));
    }
    [this.stdin, this.stdout, this.stderr] = this.stdio;
    for (const output of this.stdio.slice(1).filter(Boolean)) {
      this.#openParts++;
      output.on('close', () => this.#closePart()).read(0);
    }
    const timer = timeout > 0 ? setTimeout(() => this.kill(killSignal), timeout) : undefined;
    const abort = () => this.kill(killSignal) && this.emit('error', aborted(signal));
    if (signal?.aborted) process.nextTick(abort);
    signal?.addEventListener('abort', abort);
    this.once('close', () => clearTimeout(timer));
  }

  #check = () => {
    const status = this.pid && reap(this.pid);
    if (!status) return;
    this.#stop(status[0], Object.keys(signals).find((name) => signals[name] === status[1]) ?? null);
    this.#report('exit', this.exitCode, this.signalCode);
  };

  #stop(exitCode, signalCode) {
    release('SIGCHLD', this.#check);
    this.#isRunning = false;
    Object.assign(this, { exitCode, signalCode });
  }

  // Output that nothing has asked for by now is dropped.
  #report(...event) {
    this.stdin?.destroy();
    this.emit(...event);
    process.nextTick(() => this.stdio.slice(1).forEach((output) => output?.readableFlowing ?? output?.resume()));
    this.#closePart();
  }

  #closePart() {
    if (--this.#openParts === 0) this.emit('close', this.exitCode, this.signalCode);
  }

  kill(signal) {
    if (!this.#isRunning) return false;
    this.killed = true;
    return process.kill(this.pid, signal);
  }

  ref() {
    if (this.#isRunning) handle('SIGCHLD', this.#check, true);
  }
  unref() {
    if (this.#isRunning) handle('SIGCHLD', this.#check, false);
  }
}

// Gathers a child's output, and calls back with any error, the exit code and the signal, and the two outputs.
function gather(child, { encoding = 'utf8', maxBuffer = 1 << 20, killSignal }, callback) {
  let failure;
  const outputs = ['stdout', 'stderr'].map((name) => {
    const chunks = [];
    let room = maxBuffer;
    child[name].on('data', (given) => {
      const chunk = typeof given === 'string' ? Buffer.from(given, child[name].readableEncoding) : given;
      chunks.push(chunk.subarray(0, room));
      if ((room -= chunk.length) >= 0) return;
      failure ??= coded(RangeError, 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER', `${name} maxBuffer length exceeded`);
      child[name].destroy();
      child.kill(killSignal);
    });
    if (Buffer.isEncoding(encoding)) child[name].setEncoding(encoding);
    return () => (Buffer.isEncoding(encoding) ? Buffer.concat(chunks).toString(encoding) : Buffer.concat(chunks));
  });
  child.on('error', (error) => (failure ??= error));
  child.on('close', (status, signal) => callback(failure, status, signal, ...outputs.map((output) => output())));
}

return { ChildProcess, gather };
