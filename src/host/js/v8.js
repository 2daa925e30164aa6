// What packages ask of this module in passing. There are no snapshots.
'use strict';
const { usage } = require('native/process');

return {
  startupSnapshot: { isBuildingSnapshot: () => false },
  getHeapStatistics: () => ({ used_heap_size: usage().heap, total_heap_size: usage().peak }),
};
