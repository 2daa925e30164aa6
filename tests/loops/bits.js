// Population counts, reversals and sets of bits; and queens on a bitboard.
function popcount(v) {
  v -= (v >>> 1) & 0x55555555;
  v = (v & 0x33333333) + ((v >>> 2) & 0x33333333);
  return Math.imul((v + (v >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
function reverse(v) {
  let r = 0;
  for (let i = 0; i < 32; i++) {
    r = r << 1 | v & 1;
    v >>>= 1;
  }
  return r >>> 0;
}
class BitSet {
  constructor(size) { this.words = new Uint32Array(size + 31 >>> 5); }
  add(i) { this.words[i >>> 5] |= 1 << (i & 31); }
  shared(other) {
    let count = 0;
    for (let i = 0; i < this.words.length; i++) count += popcount(this.words[i] & other.words[i]);
    return count;
  }
}
function queens(all, columns, left, right) {
  if (columns === all) return 1;
  let count = 0;
  for (let free = all & ~(columns | left | right); free; free &= free - 1) {
    const bit = free & -free;
    count += queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
  }
  return count;
}
const sets = Array.from({ length: 100 }, () => new BitSet(1 << 17));
sets.forEach((set, s) => { for (let i = 0; i < 15000; i++) set.add(reverse(i * (2 * s + 1)) >>> 15); });
let total = queens(4095, 0, 0, 0);
for (const a of sets) for (const b of sets) total += a.shared(b);
console.log(total);
