const attempt = (run) => { try { return run(); } catch (error) { return `${error.name}: ${error.message}`; } };
for (const x of [0, -1.5, 2.5, 1.005, 123.456, 1e21, 1e-7, 0.000001, 2 ** 53, 5e-324, NaN]) {
  console.log([x, x.toFixed(0), x.toFixed(2), x.toExponential(), x.toExponential(1), x.toPrecision(1), x.toPrecision(5)].join(" "));
}
console.log((255.5).toString(16), (-0.1).toString(2), (1e21).toString(36), (0.5).toFixed(30), (1e20).toFixed(3));
for (const text of ["", " 12 ", "12px", "-0x1F", "0b11", "1e3", ".5.", "\u2003-Infinity", "1_000", "\u0661"]) {
  console.log([Number(text), parseInt(text), parseInt(text, 36), parseFloat(text)].join(" "));
}
console.log(parseInt(1e21), parseInt(5e-7), parseInt(15.9), parseInt(15.9, 16), Number(2n ** 64n + 1n));
console.log(attempt(() => (1).toFixed(101)));
console.log(attempt(() => (1).toString(1)));
console.log(attempt(() => (1).toPrecision(0)));
