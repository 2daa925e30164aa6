// Reshapes the words of lodash's own source.
const _ = require('lodash');
const fp = require('lodash/fp');
const cloneDeep = require('lodash/cloneDeep');

const words = _.words(require('fs').readFileSync(require.resolve('lodash'), 'utf8'));
const rows = _(words)
  .map(_.toLower)
  .countBy()
  .map((count, word) => ({ word, count, shape: { length: word.length, first: word[0] } }))
  .orderBy(['count', 'word'], ['desc', 'asc'])
  .value();
console.log(_.take(rows, 50));
console.log(_.mapValues(_.groupBy(rows, 'shape.length'), (group) => _.round(_.meanBy(group, 'count'), 3)));
console.log(_.template('<% _.forEach(rows, (row) => { %><li><%- row.word %> ${row.count}\n<% }) %>')({ rows }));
console.log(fp.flow(fp.map('word'), fp.chunk(3), fp.map(fp.flow(fp.join(' '), fp.camelCase)), fp.uniq)(rows).join());

const mixed = { rows, date: new Date(0), map: new Map([[1, new Set('ab')]]), bytes: Buffer.from('é'), re: /a/gi };
mixed.self = mixed;
const copy = cloneDeep(mixed);
console.log(_.isEqual(copy, mixed), _.omit(copy, 'rows', 'self'), _.merge({ a: [{ b: 1 }] }, { a: [{ c: 2 }, 3] }));
console.log(_.deburr('déjà vu'), _.truncate('😀'.repeat(40)), _.isNative(Array.prototype.map), _.isNative(_.map));
const debounced = _.debounce(console.log, 5);
_.times(3, debounced);
