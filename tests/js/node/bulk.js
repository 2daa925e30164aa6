// The host's short cuts for comparing, hashing and copying, at the edges where they give way.
const { isDeepStrictEqual } = require('util');
const crypto = require('crypto');

const far = (value) => Object.assign([1], { 4e9: value });
const pairs = [
  [[1, , 3], [1, undefined, 3]],
  [[1, , 3], [1, , 3]],
  [[1, , 3], [1, , 4]],
  [far(1), far(1)],
  [far(1), far(2)],
  [Object.assign([1], { a: 1 }), [1]],
  [{ a: 1, b: 2 }, { b: 2, a: 1 }],
  [{ a: undefined }, { b: undefined }],
  [{ [Symbol.iterator]: 1 }, {}],
  [Float64Array.of(0), Float64Array.of(-0)],
  [Buffer.from('ab'), Buffer.from('ab')],
  [Object.assign(Buffer.from('ab'), { a: 1 }), Buffer.from('ab')],
];
console.log(pairs.map(([a, b]) => +isDeepStrictEqual(a, b)).join(''));

for (const algorithm of ['md5', 'sha1', 'sha256']) {
  const hash = crypto.createHash(algorithm);
  for (const size of [0, 1, 63, 64, 65, 127, 200]) hash.update('é'.repeat(size), 'latin1').update('€');
  console.log(hash.digest('hex'));
}
const ids = Array.from({ length: 600 }, () => crypto.randomUUID());
console.log(new Set(ids).size, ids.every((id) => /^\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$/.test(id)));

const bytes = Buffer.from('abcdefgh');
console.log(bytes.copy(bytes, 2, 0, 4), bytes.copy(bytes, 7), bytes.copy(bytes, 9), bytes.copy(bytes, 0, 5, 2), `${bytes}`);
for (const text of ['YQ', 'YQ==', ' Y Q\n', 'YQ=', 'Y', 'YQ-_', 'YQ==YQ', 'Y€']) {
  let decoded;
  try {
    decoded = atob(text);
  } catch (error) {
    decoded = error.name;
  }
  console.log(decoded, Buffer.from(text, 'base64').toString('hex'), Buffer.from(text, 'base64url').toString('hex'));
}

process.cwd();
process.chdir('/');
console.log(process.cwd());
