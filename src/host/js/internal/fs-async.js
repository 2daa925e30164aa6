// The callback and promise forms of `fs`. Each does its work at once, and reports in a later turn of the loop.
'use strict';
const { expectType } = require('internal/errors');

const later = setImmediate;

// Runs the synchronous call `name`, given the arguments of its callback form.
function call(fs, name, values) {
  if (name === 'closeSync' && values.length < 2) values.push(() => {});
  const callback = expectType('cb', 'function', values.pop());
  try {
    const result = fs[name](...values);
    if (name === 'existsSync') later(callback, result);
    else if (name === 'readSync' || name === 'writeSync') later(callback, null, result, values[1]);
    else later(callback, null, ...(result === undefined ? [] : [result]));
  } catch (error) {
    // A wrong argument is thrown, as in Node.
    if (error instanceof TypeError) throw error;
    later(callback, error);
  }
}

const promised =
  (act) =>
  (...values) =>
    new Promise((resolve, reject) => {
      try {
        later(resolve, act(...values));
      } catch (error) {
        later(reject, error);
      }
    });

function fileHandleClass(fs) {
  class FileHandle {
    constructor(fd) {
      this.fd = fd;
    }

    async read(target = {}, ...rest) {
      const { buffer = require('buffer').Buffer.alloc(16384) } = ArrayBuffer.isView(target)
        ? { buffer: target }
        : target;
      return {
        bytesRead: await promised(fs.readSync)(this.fd, buffer, ...(buffer === target ? rest : [target])),
        buffer,
      };
    }

    async write(buffer, ...rest) {
      return { bytesWritten: await promised(fs.writeSync)(this.fd, buffer, ...rest), buffer };
    }

    async close() {
      const { fd } = this;
      this.fd = -1;
      if (fd >= 0) await promised(fs.closeSync)(fd);
    }

    [Symbol.asyncDispose]() {
      return this.close();
    }
    createReadStream(options) {
      return fs.createReadStream(undefined, { ...options, fd: this });
    }
    createWriteStream(options) {
      return fs.createWriteStream(undefined, { ...options, fd: this });
    }
    readLines(options) {
      return require('readline').createInterface({ input: this.createReadStream(options) });
    }
  }
  for (const name of [
    'readFile',
    'writeFile',
    'appendFile',
    'stat',
    'chmod',
    'truncate',
    'utimes',
    'sync',
    'datasync',
  ]) {
    const act = promised(fs[`f${name}Sync`] ?? fs[`${name}Sync`]);
    FileHandle.prototype[name] = function (...values) {
      return act(this.fd, ...values);
    };
  }
  return FileHandle;
}

function promises(fs) {
  const FileHandle = fileHandleClass(fs);
  const names = Object.keys(fs).filter(
    (name) => name.endsWith('Sync') && !/^(f|(exists|close|read|write)Sync)/.test(name),
  );
  return {
    ...Object.fromEntries(names.map((name) => [name.slice(0, -'Sync'.length), promised(fs[name])])),
    open: promised((...values) => new FileHandle(fs.openSync(...values))),
    constants: fs.constants,
  };
}

return { call, promises };
