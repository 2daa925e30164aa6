// Standard output and standard error. A write is never refused, so there is no back pressure to manage.
'use strict';
const EventEmitter = require('events');
const { attach, hasColors } = require('native/console');
const { nextTick } = require('native/loop');
const { windowSize } = require('native/process');

const isatty = (fd) => Number.isInteger(fd) && windowSize(fd) !== undefined;

const terminalMethods = {
  getWindowSize() {
    return windowSize(this.fd);
  },
  getColorDepth() {
    return hasColors(this.fd) ? 8 : 1;
  },
  hasColors(count = 16) {
    return count <= 2 ** this.getColorDepth();
  },
  clearLine(...values) {
    return require('readline').clearLine(this, ...values);
  },
  clearScreenDown(...values) {
    return require('readline').clearScreenDown(this, ...values);
  },
  cursorTo(...values) {
    return require('readline').cursorTo(this, ...values);
  },
  moveCursor(...values) {
    return require('readline').moveCursor(this, ...values);
  },
};

class WriteStream extends EventEmitter {
  writable = true;
  writableLength = 0;
  writableEnded = false;
  writableNeedDrain = false;
  destroyed = false;

  constructor(fd) {
    super();
    this.fd = fd;
    const size = windowSize(fd);
    if (size) Object.assign(this, terminalMethods, { isTTY: true, columns: size[0], rows: size[1] });
    attach(fd, this);
  }

  // The stream stays open, as the console may need it yet.
  end(...values) {
    if (typeof values.at(-1) === 'function') this.once('finish', values.pop());
    if (values[0] !== undefined) this.write(...values);
    nextTick(() => this.emit('finish'));
    return this;
  }

  destroy() {
    return this;
  }

  // The host gathers writes by itself.
  cork() {}
  uncork() {}
}

function ReadStream(fd) {
  return fd === 0 ? require('internal/stdin') : require('internal/pipes').reader(fd);
}

return { isatty, ReadStream, WriteStream };
