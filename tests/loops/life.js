// Conway's game on a torus, as an array of arrays.
function next(grid) {
  const rows = grid.length, columns = grid[0].length, result = [];
  for (let r = 0; r < rows; r++) {
    const row = new Array(columns).fill(0);
    for (let c = 0; c < columns; c++) {
      let neighbours = 0;
      for (let dr = -1; dr <= 1; dr++) {
        for (let dc = -1; dc <= 1; dc++) {
          if (dr !== 0 || dc !== 0) neighbours += grid[(r + dr + rows) % rows][(c + dc + columns) % columns];
        }
      }
      row[c] = neighbours === 3 || (neighbours === 2 && grid[r][c] === 1) ? 1 : 0;
    }
    result.push(row);
  }
  return result;
}
let seed = 7;
const random = () => (seed = (seed * 1103515245 + 12345) & 0x7fffffff) / 0x7fffffff;
let grid = Array.from({ length: 120 }, () => Array.from({ length: 160 }, () => random() < 0.3 ? 1 : 0));
for (let generation = 0; generation < 250; generation++) grid = next(grid);
console.log(grid.flat().reduce((a, b) => a + b));
