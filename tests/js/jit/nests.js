// Loops inside loops, which fusing takes into one graph.

// An inner loop in an inlined frame that ends in several places, each leaving another value behind.
function find(list, wanted) {
  for (let i = 0; i < list.length; i++) {
    if (list[i] === wanted) return i + 0.5;
    if (list[i] > 40) break;
  }
  return -1;
}
const list = [3, 9, 27, 41, 5];
let sum = 0;
for (let i = 0; i < 60000; i++) sum += find(list, i % 30);
console.log(sum);

// An inner loop whose guard starts to fail long after the nest was fused.
function total(rows) {
  let sum = 0;
  for (let round = 0; round < 50000; round++) {
    if (round === 45000) rows[1] = 0.25;
    for (let i = 0; i < rows.length; i++) sum += rows[i];
  }
  return sum;
}
console.log(total([1, 2, 3]));

// Loops that recurse through inlined calls, without end.
function even(depth) {
  for (let i = 0; i < 2; i++) if (depth !== 0) odd(depth - 1);
}
function odd(depth) {
  for (let i = 0; i < 2; i++) if (depth !== 0) even(depth - 1);
}
even(12);
try {
  even(-1);
} catch (error) {
  console.log(error.name);
}
