// Alpha compositing of packed pixels, and bilinear scaling.
function over(target, source) {
  for (let i = 0; i < target.length; i++) {
    const s = source[i], t = target[i], alpha = s >>> 24, rest = 255 - alpha;
    const rb = ((s & 0xff00ff) * alpha + (t & 0xff00ff) * rest) >>> 8 & 0xff00ff;
    const g = ((s & 0xff00) * alpha + (t & 0xff00) * rest) >>> 8 & 0xff00;
    target[i] = 0xff000000 | rb | g;
  }
}
function resize(source, size, factor) {
  const side = Math.floor((size - 1) * factor), out = new Uint8Array(side * side);
  for (let y = 0; y < side; y++) {
    const v = y / factor, top = Math.floor(v), dy = v - top;
    for (let x = 0; x < side; x++) {
      const u = x / factor, left = Math.floor(u), dx = u - left, at = top * size + left;
      const upper = (source[at] & 255) * (1 - dx) + (source[at + 1] & 255) * dx;
      const lower = (source[at + size] & 255) * (1 - dx) + (source[at + size + 1] & 255) * dx;
      out[y * side + x] = upper * (1 - dy) + lower * dy;
    }
  }
  return out;
}
const size = 300, canvas = new Uint32Array(size * size), layer = canvas.map((_, i) => Math.imul(i, 0x9e3779b1));
let total = 0;
for (let round = 0; round < 400; round++) {
  layer[round] = round;
  over(canvas, layer);
  if (round % 5 === 0) total += resize(canvas, size, 1.5)[round * 100];
}
console.log(total);
