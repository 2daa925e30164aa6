// Escape times, in a loop with two exits.
function escape(cr, ci, limit) {
  let zr = 0, zi = 0, n = 0;
  while (n < limit && zr * zr + zi * zi <= 4) {
    const t = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = t;
    n++;
  }
  return n;
}
const size = 900, counts = new Uint16Array(size * size);
for (let y = 0; y < size; y++) {
  for (let x = 0; x < size; x++) counts[y * size + x] = escape(x / size * 3 - 2.1, y / size * 3 - 1.5, 300);
}
console.log(counts.reduce((a, b) => a + b, 0));
