// SHA-1's compression function, MurmurHash3 and a polynomial hash of strings.
const K = [0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6];
const rotl = (x, n) => (x << n) | (x >>> (32 - n));
function compress(H, words, offset) {
  const W = new Array(80);
  for (let t = 0; t < 16; t++) W[t] = words[offset + t];
  for (let t = 16; t < 80; t++) W[t] = rotl(W[t - 3] ^ W[t - 8] ^ W[t - 14] ^ W[t - 16], 1);
  let [a, b, c, d, e] = H;
  for (let t = 0; t < 80; t++) {
    const s = Math.floor(t / 20);
    const f = s === 0 ? (b & c) ^ (~b & d) : s === 2 ? (b & c) ^ (b & d) ^ (c & d) : b ^ c ^ d;
    const next = (rotl(a, 5) + f + e + K[s] + W[t]) >>> 0;
    e = d;
    d = c;
    c = rotl(b, 30);
    b = a;
    a = next;
  }
  [a, b, c, d, e].forEach((x, i) => { H[i] = (H[i] + x) >>> 0; });
}
function murmur(words, h) {
  for (let k of words) {
    k = Math.imul(rotl(Math.imul(k, 0xcc9e2d51), 15), 0x1b873593);
    h = (rotl(h ^ k, 13) * 5 + 0xe6546b64) | 0;
  }
  return h;
}
function hashString(text) {
  let hash = 5381;
  for (let i = 0; i < text.length; i++) hash = ((hash << 5) + hash + text.charCodeAt(i)) >>> 0;
  return hash;
}
const words = Int32Array.from({ length: 1 << 15 }, (_, i) => i * 40503), text = words.join(' ');
const H = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0];
for (let round = 0; round < 60; round++) {
  for (let offset = 0; offset < words.length; offset += 16) compress(H, words, offset);
  words[round] = murmur(words, round) ^ hashString(text);
}
console.log(H.join());
