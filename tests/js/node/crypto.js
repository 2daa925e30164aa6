const { createHash, createHmac, hash, randomBytes, randomInt } = require('crypto');
const { log } = console;
for (const name of ['md5', 'sha1', 'sha256']) {
  const all = createHash(name);
  for (let length = 0; length < 140; length++) all.update(hash(name, 'x'.repeat(length), 'buffer')).update('é');
  log(hash(name, 'abc'), all.digest('base64'), createHmac(name, 'k'.repeat(100)).update('message').digest('hex'));
}
log(randomBytes(32).equals(randomBytes(32)), randomInt(5, 6), /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab]/.test(crypto.randomUUID()));
