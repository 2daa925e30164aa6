// Rule 30 on words of bits, Morton codes, and Langton's ant.
function evolve(cells, next) {
  for (let i = 1; i < cells.length - 1; i++) {
    const left = cells[i] >>> 1 | cells[i - 1] << 31, right = cells[i] << 1 | cells[i + 1] >>> 31;
    next[i] = left ^ (cells[i] | right);
  }
}
function spread(x) {
  x = (x | x << 8) & 0x00ff00ff;
  x = (x | x << 4) & 0x0f0f0f0f;
  x = (x | x << 2) & 0x33333333;
  return (x | x << 1) & 0x55555555;
}
function ant(steps, size) {
  const black = Array.from({ length: size }, () => new Array(size).fill(false));
  let x = size / 2, y = size / 2, dx = 0, dy = 1, count = 0;
  while (steps--) {
    const wasBlack = black[y][x];
    [dx, dy] = wasBlack ? [0 - dy, dx] : [dy, 0 - dx];
    black[y][x] = !wasBlack;
    count += wasBlack ? -1 : 1;
    x = (x + dx + size) % size;
    y = (y + dy + size) % size;
  }
  return count;
}
let cells = new Int32Array(1000), next = new Int32Array(1000), total = ant(6000000, 200);
cells[500] = 1;
for (let t = 0; t < 30000; t++) {
  evolve(cells, next);
  [cells, next] = [next, cells];
  total += cells[500] & 1;
}
for (let y = 0; y < 4000; y++) for (let x = 0; x < 4000; x++) total ^= spread(x) + 3 * spread(y);
console.log(total);
