const TEXTS = RECORDS.map((item) => JSON.stringify(item));
const textOf = (make) => (n) => JSON.stringify(make(n));

each("parse, small", 1e4, (i) => JSON.parse(TEXTS[i & 1023]));
each("stringify, small", 1e4, (i) => JSON.stringify(aRecord(i)));
each("stringify a key", 2e4, (i) => JSON.stringify([i, aWord(i)]));
job("parse records", 1e4, textOf(records), (text) => JSON.parse(text));
job("parse numbers", 3e4, textOf(doubles), (text) => JSON.parse(text));
job(
  "parse a table",
  1e4,
  textOf((n) => Object.fromEntries(list(n, (i) => [word(i), i]))),
  (text) => JSON.parse(text),
);
job("parse a long string", 1e5, textOf(prose), (text) => JSON.parse(text).length);
job("parse with a reviver", 1e3, textOf(records), (text) => JSON.parse(text, (_, value) => value));
job("stringify records", 1e4, records, (all) => JSON.stringify(all));
job("stringify indented", 1e4, records, (all) => JSON.stringify(all, null, 2));
job("stringify numbers", 3e4, doubles, (all) => JSON.stringify(all));
job("stringify a long string", 1e5, prose, (text) => JSON.stringify(text).length);
job("stringify with a replacer", 3e3, records, (all) => JSON.stringify(all, (_, value) => value));
job(
  "stringify dates",
  3e3,
  (n) => list(n, (i) => new Date(i * 1e8)),
  (all) => JSON.stringify(all),
);
