const attempt = (run) => { try { return run(); } catch (error) { return error.name; } };
let factorial = 1n;
for (let i = 2n; i <= 300n; i++) factorial *= i;
console.log(factorial.toString(36).slice(0, 40), String(factorial).length, String(factorial % (2n ** 127n - 1n)));
const huge = 7n ** 30000n;
console.log(BigInt(String(huge)) === huge, (huge * huge) / huge === huge, String(huge).slice(-12));
for (const x of [0n, -1n, 2n ** 63n, -(2n ** 64n), 2n ** 64n - 1n]) {
  console.log([~x, -x, x >> 1n, x << -70n, x & -256n, x | 255n, x / -7n, x % 7n, BigInt.asIntN(64, x), BigInt.asUintN(65, x)].join(" "));
}
console.log(2n ** 53n + 1n > 2 ** 53, 1n == "1", 1n < "x", 0n == -0, String(BigInt(1e21)), String(BigInt(" 0xff ")));
console.log([() => 1n / 0n, () => 2n ** -1n, () => 1n << (1n << 40n), () => BigInt(0.5), () => BigInt("1n"), () => 1n + 1].map(attempt).join(" "));

// Around 2^127 the arithmetic changes from the processor's to limbs.
const edges = [0n, -1n, 3n, 2n ** 64n - 1n, 2n ** 126n, 2n ** 127n - 1n, 1n - 2n ** 127n, -(2n ** 127n)];
for (const a of edges) {
  const results = edges.flatMap((b) => [a + b, a - b, a * b, b && a / b, b && a % b, a & b, a ^ b]);
  results.push(a << 1n, a << 127n, a >> 127n, a >> 128n, BigInt.asIntN(1, a), BigInt.asUintN(33, a));
  console.log(String(results.reduce((hash, x) => (hash * 31n + x) % 10n ** 60n)));
}
