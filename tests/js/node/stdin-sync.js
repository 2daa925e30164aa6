const { readSync, readFileSync } = require('fs');
const first = Buffer.alloc(3);
console.log(readSync(0, first), first, [readFileSync(0, 'utf8')]);
