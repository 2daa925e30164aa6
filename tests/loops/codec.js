// Base64 and run-length coding, and an open-addressed table of the words.
const ALPHABET = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
function base64(bytes) {
  const out = new Uint8Array(bytes.length / 3 * 4);
  for (let i = 0, o = 0; i < bytes.length; i += 3) {
    const word = bytes[i] << 16 | bytes[i + 1] << 8 | bytes[i + 2];
    out[o++] = ALPHABET.charCodeAt(word >> 18);
    out[o++] = ALPHABET.charCodeAt(word >> 12 & 63);
    out[o++] = ALPHABET.charCodeAt(word >> 6 & 63);
    out[o++] = ALPHABET.charCodeAt(word & 63);
  }
  return out;
}
function runs(bytes) {
  const out = [];
  for (let i = 0; i < bytes.length;) {
    let length = 1;
    while (i + length < bytes.length && bytes[i + length] === bytes[i] && length < 255) length++;
    out.push(length, bytes[i]);
    i += length;
  }
  return out;
}
function distinct(bytes) {
  const view = new DataView(bytes.buffer), table = new Int32Array(1 << 16).fill(-1);
  let count = 0;
  for (let i = 0; i + 4 <= bytes.length; i += 4) {
    const key = view.getInt32(i, true);
    let slot = Math.imul(key, 0x9e3779b1) >>> 16;
    while (table[slot] !== -1 && table[slot] !== key) slot = slot + 1 & 0xffff;
    if (table[slot] === -1) {
      table[slot] = key;
      count++;
    }
  }
  return count;
}
const bytes = Uint8Array.from({ length: 300000 }, (_, i) => Math.floor(Math.sqrt(i) * 150) * 37);
let total = 0;
for (let round = 0; round < 110; round++) {
  bytes[round * 5]++;
  total += distinct(base64(bytes)) + runs(bytes).length;
}
console.log(total);
