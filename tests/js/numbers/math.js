const show = (...numbers) => console.log(numbers.map((n) => (Object.is(n, -0) ? "-0" : n)).join(" "));
for (const x of [-0, 0.49999999999999994, 0.5, -0.5, -2.5, 2147483647.5, -2147483648, 2 ** 52 + 1, NaN, "7.5"]) {
  show(Math.floor(x), Math.ceil(x), Math.round(x), Math.trunc(x), Math.abs(x), Math.sign(x), Math.clz32(x), Math.fround(x));
}
show(Math.max(), Math.min(), Math.max(-0, 0), Math.min(0, -0), Math.max(1, NaN, 3), Math.min(3, "2", 2.5));
show(Math.hypot(), Math.hypot(3, 4), Math.hypot(1, 2, 2), Math.hypot(NaN, -Infinity), Math.hypot(NaN, 0), Math.hypot(3e300, 4e300));
show(Math.pow(2, -1074), Math.pow(-3, 33), Math.pow(-1, Infinity), Math.pow(-8, 1 / 3), Math.imul(0xffffffff, 5));
show(Math.f16round(1.337), Math.f16round(65520), Math.acosh(1e308).toFixed(9), Math.log2(8), Math.log10(1000), Math.cbrt(-8));
show(5.5 % 2, -5.5 % 2, -4 % 2, 1e300 % 7, 2 ** 53 % 1e9, 1 % 0);

const draws = Array.from({ length: 500 }, Math.random);
console.log(draws.every((x) => x >= 0 && x < 1), new Set(draws).size);
