// Solves a sudoku, runs the game of life on a set of cells, and tries every seating of some guests.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;

const range = (length) => [...Array(length).keys()];
const box = (cell) => Math.floor(cell / 27) * 3 + Math.floor((cell % 9) / 3);
const sees = (a, b) => a % 9 === b % 9 || Math.floor(a / 9) === Math.floor(b / 9) || box(a) === box(b);
const PEERS = range(81).map((cell) => range(81).filter((other) => other !== cell && sees(cell, other)));

function solve(board) {
  const open = range(81).filter((cell) => board[cell] === 0);
  if (open.length === 0) return board;
  const { cell, options } = open
    .map((cell) => {
      const taken = new Set(PEERS[cell].map((peer) => board[peer]));
      return { cell, options: range(10).filter((digit) => digit > 0 && !taken.has(digit)) };
    })
    .reduce((best, next) => (next.options.length < best.options.length ? next : best));
  for (const digit of options) {
    const solved = solve(board.with(cell, digit));
    if (solved) return solved;
  }
  return null;
}

function generation(alive) {
  const counts = new Map();
  for (const cell of alive) {
    const [x, y] = cell.split(",").map(Number);
    for (const dx of [-1, 0, 1]) {
      for (const dy of [-1, 0, 1]) {
        const key = [x + dx, y + dy].join();
        if (dx || dy) counts.set(key, (counts.get(key) || 0) + 1);
      }
    }
  }
  return new Set(
    [...counts].filter(([key, count]) => count === 3 || (count === 2 && alive.has(key))).map(([key]) => key),
  );
}

function* permutations(items) {
  if (items.length <= 1) return yield items;
  for (const [index, first] of items.entries()) {
    for (const rest of permutations(items.filter((_, other) => other !== index))) yield [first, ...rest];
  }
}

const sudoku = "100007090030020008009600500005300900010080002600004000300000010040000007007000300";
console.log(solve([...sudoku].map(Number)).join(""));

const soup = new Set(range(1_500).map(() => `${random(60)},${random(60)}`));
console.log(range(60).reduce(generation, soup).size);

const liking = range(8).map(() => range(8).map(() => random(200) - 100));
const happiness = (seats) => seats.reduce((sum, guest, seat) => sum + liking[guest][seats.at(seat - 1)], 0);
console.log(
  permutations(range(8))
    .map(happiness)
    .reduce((a, b) => Math.max(a, b)),
);
