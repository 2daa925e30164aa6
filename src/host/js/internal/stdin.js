// `process.stdin`.
'use strict';
const { windowSize, setRawMode } = require('native/process');

const stdin = require('internal/pipes').reader(0);
if (windowSize(0)) {
  stdin.isTTY = true;
  stdin.isRaw = false;
  stdin.setRawMode = (isRaw) => {
    setRawMode(isRaw);
    return Object.assign(stdin, { isRaw });
  };
}

return stdin;
