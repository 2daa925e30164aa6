// What packages ask in order to learn that they are on the main thread. There are no other threads.
'use strict';
const { unsupported } = require('internal/errors');

return {
  isMainThread: true,
  threadId: 0,
  parentPort: null,
  workerData: null,
  SHARE_ENV: Symbol.for('nodejs.worker_threads.SHARE_ENV'),
  Worker: unsupported('worker_threads.Worker'),
  MessageChannel: unsupported('worker_threads.MessageChannel'),
};
