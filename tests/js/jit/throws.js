// A throw is followed into its handler, across inlined frames and through `finally`.
function check(value) {
  if (value % 3 === 0) throw value;
  return 1;
}
function guarded(value, log) {
  try {
    return check(value);
  } finally {
    log.count++;
  }
}
const log = { count: 0 };
let total = 0;
for (let i = 0; i < 3000; i++) {
  try {
    total += guarded(i, log);
  } catch (thrown) {
    total += thrown;
  }
}
console.log(total, log.count);

// The stack names the same frames on trace as in the interpreter.
const inner = (i) => (i === 2999 ? new Error("late").stack : "");
const outer = (i) => inner(i);
let stack;
for (let i = 0; i < 3000; i++) stack = outer(i);
console.log(stack.match(/at (inner|outer)/g).join());

// An inner loop leaves what it throws in a register that the outer loop has used for something else.
function throwFromInnerLoop(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) {
    sum = (sum + (i & 1) * ((i & 2) + (i & 4))) | 0;
    try {
      for (let j = 0; j < 9; j++) if (j === 7) throw j;
    } catch (thrown) {
      sum += thrown;
    }
  }
  return sum;
}
console.log(throwFromInnerLoop(3000));
