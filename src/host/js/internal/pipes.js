// Streams over descriptors that the event loop watches.
'use strict';
const { Buffer } = require('buffer');
const { Readable } = require('internal/readable');
const { read, write, close } = require('native/files');
const { watch } = require('native/loop');

// A pipe that is ready takes this much without blocking.
const PIPE_BUF = 4096;
const scratch = Buffer.alloc(1 << 16);

// The stream keeps the program running only while something wants its data. Standard input stays open.
function reader(fd) {
  let [isWanted, keepsAlive] = [false, true];

  function receive() {
    let count;
    try {
      count = read(fd, scratch);
    } catch (error) {
      stream.destroy(error);
      return;
    }
    want(false);
    stream.push(count === 0 ? null : Buffer.from(scratch.subarray(0, count)));
  }

  function want(truth, isReferenced = keepsAlive) {
    [isWanted, keepsAlive] = [truth, isReferenced];
    if (!stream.destroyed) watch(fd, isWanted && !(fd === 0 && stream.isPaused()) ? receive : undefined, keepsAlive);
    return stream;
  }

  const stream = new Readable({
    read: () => want(true),

    destroy(error, done) {
      watch(fd);
      if (fd !== 0) close(fd);
      done(error);
    },
  });
  stream.on('pause', () => want(isWanted)).on('resume', () => want(isWanted));
  return Object.assign(stream, { fd, ref: () => want(isWanted, true), unref: () => want(isWanted, false) });
}

function writer(fd) {
  function send(chunk, done) {
    watch(fd);
    try {
      write(fd, chunk.subarray(0, PIPE_BUF));
    } catch (error) {
      done(error);
      return;
    }
    if (chunk.length > PIPE_BUF) sendWhenReady(chunk.subarray(PIPE_BUF), done);
    else done();
  }

  const sendWhenReady = (chunk, done) => watch(fd, () => send(chunk, done), true, true);

  return new (require('internal/writable').Writable)({
    write: (chunk, _, done) => sendWhenReady(chunk, done),

    destroy(error, done) {
      watch(fd);
      close(fd);
      done(error);
    },
  });
}

return { reader, writer };
