// The ChaCha20 block function, and a stream that it encrypts.
const rotate = (x, n) => x << n | x >>> 32 - n;
function quarter(s, a, b, c, d) {
  s[a] += s[b]; s[d] = rotate(s[d] ^ s[a], 16);
  s[c] += s[d]; s[b] = rotate(s[b] ^ s[c], 12);
  s[a] += s[b]; s[d] = rotate(s[d] ^ s[a], 8);
  s[c] += s[d]; s[b] = rotate(s[b] ^ s[c], 7);
}
function block(state, out) {
  for (let i = 0; i < 16; i++) out[i] = state[i];
  for (let round = 0; round < 10; round++) {
    quarter(out, 0, 4, 8, 12); quarter(out, 1, 5, 9, 13); quarter(out, 2, 6, 10, 14); quarter(out, 3, 7, 11, 15);
    quarter(out, 0, 5, 10, 15); quarter(out, 1, 6, 11, 12); quarter(out, 2, 7, 8, 13); quarter(out, 3, 4, 9, 14);
  }
  for (let i = 0; i < 16; i++) out[i] += state[i];
}
function encrypt(words, state) {
  const stream = new Uint32Array(16);
  for (let offset = 0; offset < words.length; offset += 16) {
    block(state, stream);
    state[12]++;
    for (let i = 0; i < 16; i++) words[offset + i] ^= stream[i];
  }
}
const state = Uint32Array.from({ length: 16 }, (_, i) => 0x9e3779b9 * (i + 1)), words = new Uint32Array(1 << 16);
for (let round = 0; round < 120; round++) encrypt(words, state);
console.log(words[0], words[65535]);
