// The callback and promise forms of `fs`. Each does its work at once, and reports in a later turn of the loop.
'use strict';
const { expectType, unsupported } = require('internal/errors');

const later = setImmediate;

// Runs the synchronous call `name`, given the arguments of its callback form.
function call(fs, name, values) {
  if (name === 'closeSync' && values.length < 2) values.push(() => {});
  const callback = expectType('cb', 'function', values.pop());
  try {
    const result = fs[name](...values);
    if (name === 'existsSync') later(callback, result);
    else if (/^(read|writev?)Sync/.test(name)) later(callback, null, result, values[1]);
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

// A directory whose entries have all been read already.
class Dir {
  #entries;

  constructor(path, entries) {
    this.path = path;
    this.#entries = entries.values();
  }

  readSync() {
    return this.#entries.next().value ?? null;
  }
  closeSync() {
    this.#entries = [].values();
  }
  read(callback) {
    return callback ? call(this, 'readSync', [callback]) : promised(() => this.readSync())();
  }
  close(callback) {
    return callback ? call(this, 'closeSync', [callback]) : promised(() => this.closeSync())();
  }

  async *[Symbol.asyncIterator]() {
    yield* this.#entries;
  }
}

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
    'chown',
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

// The promise forms also take their data as an iterable or a stream.
const withChunks = (write) => async (file, data, options) => {
  const isSeries =
    typeof data === 'object' && !ArrayBuffer.isView(data) && (data?.[Symbol.asyncIterator] ?? data?.[Symbol.iterator]);
  if (!isSeries) return write(file, data, options);
  const { Buffer } = require('buffer');
  const encoding = typeof options === 'string' ? options : options?.encoding;
  return write(file, Buffer.concat(await Array.fromAsync(data, (chunk) => Buffer.from(chunk, encoding))), options);
};

function promises(fs) {
  const FileHandle = fileHandleClass(fs);
  const names = Object.keys(fs).filter(
    (name) => name.endsWith('Sync') && !/^(f|(exists|close|read|writev?)Sync)/.test(name),
  );
  return {
    ...Object.fromEntries(names.map((name) => [name.slice(0, -'Sync'.length), promised(fs[name])])),
    open: promised((...values) => new FileHandle(fs.openSync(...values))),
    writeFile: withChunks(promised(fs.writeFileSync)),
    appendFile: withChunks(promised(fs.appendFileSync)),
    watch: unsupported('fs.watch'),
    async *glob(patterns, options) {
      yield* fs.globSync(patterns, options);
    },
    constants: fs.constants,
  };
}

return { Dir, call, promises };
