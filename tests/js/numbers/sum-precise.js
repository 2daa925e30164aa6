const max = Number.MAX_VALUE;
for (const terms of [[], [-0], [1, -1], [0.1, 0.2, 0.3], [1e20, 0.1, -1e20], [max, max, -max], [max, max], [5e-324, 5e-324], [Infinity, -Infinity], [1, 2 ** -53, 2 ** -200]]) {
  const sum = Math.sumPrecise(terms);
  console.log(Object.is(sum, -0) ? "-0" : String(sum));
}
