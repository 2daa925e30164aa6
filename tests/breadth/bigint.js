const big = (digits) => 7n ** BigInt(Math.round(digits * 1.18));

each("convert", 5e4, (i) => Number(BigInt(i) + 1n));
each("parse and print", 1e4, (i) => BigInt("12345678901234567890" + i).toString());
whole("modular product", 5e4, (n, _, x = 1n) => times(n, () => (x = (x * 48271n + 11n) % 1000000007n)));
whole("64-bit hash", 5e4, (n, _, x = 1n) =>
  times(n, (i) => (x = BigInt.asUintN(64, (x ^ BigInt(i)) * 0x100000001b3n))),
);
whole("shifts and masks", 3e4, (n, _, x = 1n) =>
  times(n, () => (x = (x ^ (x << 13n) ^ (x >> 7n)) & 0xffffffffffffffffn)),
);
whole("count", 5e4, (n, _, sum = 0n) => {
  for (let i = 0n, end = BigInt(n); i < end; i++) sum += i;
  return sum;
});
whole("2048-bit modular square", 500, (n, _, m = big(617), x = big(600) + 1n) => times(n, () => (x = (x * x) % m)));
each("factorial of 500", 30, (_, x = 1n) => times(500, (i) => (x *= BigInt(i + 1))));
each("Fibonacci of 2000", 20, (_, a = 0n, b = 1n) => times(2000, () => ([a, b] = [b, a + b])));
job("long: multiply", 3e4, big, (x) => x * (x + 1n));
job(
  "long: divide",
  1e4,
  (n) => [big(2 * n), big(n) + 1n],
  ([x, y]) => x / y,
);
job("long: print and parse", 1e4, big, (x) => BigInt(x.toString()));
