// `process.stdin`, which keeps the program running only while something wants its data.
'use strict';
const { Buffer } = require('buffer');
const { Readable } = require('internal/readable');
const { read } = require('native/files');
const { watchInput } = require('native/loop');
const { windowSize, setRawMode } = require('native/process');

const scratch = Buffer.alloc(1 << 16);
let isWanted = false;

function receive() {
  let count;
  try {
    count = read(0, scratch);
  } catch (error) {
    stdin.destroy(error);
    return;
  }
  want(false);
  stdin.push(count === 0 ? null : Buffer.from(scratch.subarray(0, count)));
}

function want(truth) {
  isWanted = truth;
  watchInput(isWanted && !stdin.isPaused() ? receive : undefined);
}

const stdin = new Readable({
  read: () => want(true),

  destroy(error, done) {
    want(false);
    done(error);
  },
});

stdin.on('pause', () => want(isWanted)).on('resume', () => want(isWanted));
Object.assign(stdin, { fd: 0, ref: () => want(isWanted), unref: () => watchInput(undefined) });
if (windowSize(0)) {
  stdin.isTTY = true;
  stdin.isRaw = false;
  stdin.setRawMode = (isRaw) => {
    setRawMode(isRaw);
    return Object.assign(stdin, { isRaw });
  };
}

return stdin;
