// Backtracking with masks, and Gray codes with their parities.
function solve(cells) {
  const rows = Array(9).fill(0), columns = Array(9).fill(0), boxes = Array(9).fill(0), open = [];
  const toggle = (at, bit) => {
    const r = at / 9 | 0, c = at % 9;
    rows[r] ^= bit;
    columns[c] ^= bit;
    boxes[(r / 3 | 0) * 3 + (c / 3 | 0)] ^= bit;
  };
  cells.forEach((digit, at) => digit ? toggle(at, 1 << digit - 1) : open.push(at));
  let tries = 0;
  (function search(depth) {
    if (depth === open.length) return true;
    const at = open[depth], r = at / 9 | 0, c = at % 9;
    for (let free = 511 & ~(rows[r] | columns[c] | boxes[(r / 3 | 0) * 3 + (c / 3 | 0)]); free !== 0;) {
      const bit = 1 << 31 - Math.clz32(free);
      free ^= bit;
      tries++;
      toggle(at, bit);
      if (search(depth + 1)) return true;
      toggle(at, bit);
    }
    return false;
  })(0);
  return tries;
}
function parities(count) {
  let odd = 0;
  for (let n = 0; n < count; n++) {
    let x = n ^ n >> 1;
    x ^= x >> 16;
    x ^= x >> 8;
    x ^= x >> 4;
    odd += 0x6996 >> (x & 15) & 1;
  }
  return odd;
}
const puzzle = [...'800000000003600000070090200050007000000045700000100030001000068008500010090000400'].map(Number);
let total = parities(40000000);
for (let round = 0; round < 3; round++) total += solve(puzzle.map((digit) => digit && (digit + round) % 9 + 1));
console.log(total);
