// What packages ask of this module in passing. There are no snapshots.
'use strict';
const { unsupported } = require('internal/errors');
const { usage } = require('native/process');

return {
  serialize: unsupported('v8.serialize'),
  deserialize: unsupported('v8.deserialize'),
  startupSnapshot: { isBuildingSnapshot: () => false },
  getHeapStatistics: () => ({ used_heap_size: usage().heap, total_heap_size: usage().peak }),
};
