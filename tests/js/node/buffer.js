const { StringDecoder } = require('string_decoder');
const { log } = console;
const attempt = (act) => { try { log(act()); } catch (error) { log(error.name, error.code); } };

const text = 'aé€😀';
for (const encoding of ['utf8', 'utf16le', 'latin1']) log(Buffer.from(text, encoding), Buffer.byteLength(text, encoding));
const bytes = Buffer.from(text);
for (const encoding of ['utf8', 'hex', 'base64', 'base64url', 'latin1', 'ascii', 'ucs2']) {
  const decoder = new StringDecoder(encoding);
  log(JSON.stringify([bytes.toString(encoding), [...bytes].map((byte) => decoder.write(Buffer.of(byte))).join('') + decoder.end()]));
}
log(Buffer.from('YW Jj\nZA', 'base64'), Buffer.from('-_8', 'base64'), Buffer.from('61zz', 'hex'), Buffer.from([0xff, 0xe2, 0x82]).toString());
log(Buffer.concat([bytes, Buffer.alloc(2, 1)], 11), Buffer.alloc(5, 'ab'), Buffer.alloc(60), JSON.stringify(Buffer.from([1])));
log(bytes.indexOf('€'), bytes.lastIndexOf(0x61), bytes.includes('z'), bytes.toString('utf8', 1, 3), bytes.equals(bytes.slice()));
log(Buffer.compare(Buffer.from('a'), Buffer.from('b')), Buffer.isBuffer(bytes.subarray(1)), bytes instanceof Uint8Array);

const numbers = Buffer.alloc(8);
log(numbers.writeInt16BE(-2), numbers.writeUInt32LE(0xdeadbeef, 2), numbers, numbers.readUint16LE(), numbers.readIntBE(0, 3));
log(numbers.writeDoubleBE(Math.PI), numbers.readBigUInt64BE(), numbers.readFloatLE(4), numbers.swap32());
log(numbers.write('aaaaaa€'), numbers.copy(numbers, 4, 0, 2), numbers.fill(7, 1, 3));
attempt(() => numbers.readUInt32BE(5));
attempt(() => numbers.writeUInt8(256));
attempt(() => Buffer.from(1));
attempt(() => Buffer.from('', 'klingon'));

const decoder = new TextDecoder('utf-8', { fatal: true });
log(new TextEncoder().encode(text), new TextEncoder().encodeInto(text, new Uint8Array(5)));
log(decoder.decode(Buffer.from('\ufeffa€').subarray(0, 5), { stream: true }), decoder.decode(Buffer.from('€').subarray(1)));
log(new TextDecoder('utf-16le').decode(Buffer.from(text, 'utf16le')), new TextDecoder().decode(new Uint8Array([97]).buffer));
attempt(() => decoder.decode(Buffer.from([0xff])));
log(btoa('é!'), atob('6SE='));
attempt(() => atob('*'));
attempt(() => btoa('€'));
