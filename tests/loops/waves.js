// The wave equation on arrays of arrays, and a pendulum by Runge and Kutta.
var N = 130;
function grid() {
  var rows = new Array(N);
  for (var i = 0; i < N; i++) {
    rows[i] = new Array(N);
    for (var j = 0; j < N; j++) rows[i][j] = 0.0;
  }
  return rows;
}
function advance(before, now, after) {
  for (var i = 1; i < N - 1; ++i)
    for (var j = 1; j < N - 1; ++j)
      after[i][j] = 2 * now[i][j] - before[i][j] + 0.2 * (now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1] - 4 * now[i][j]);
}
function rungeKutta(f, y, h) {
  var shifted = function (k, c) { return y.map(function (v, i) { return v + c * k[i]; }); };
  var a = f(y), b = f(shifted(a, h / 2)), c = f(shifted(b, h / 2)), d = f(shifted(c, h));
  return y.map(function (v, i) { return v + h / 6 * (a[i] + 2 * b[i] + 2 * c[i] + d[i]); });
}
var a = grid(), b = grid(), c = grid(), state = [1.5, 0.1];
b[60][70] = 1.5;
for (var t = 0; t < 1500; t++) {
  advance(a, b, c);
  var spare = a;
  a = b;
  b = c;
  c = spare;
}
for (t = 0; t < 300000; t++) state = rungeKutta(function (y) { return [y[1], -y[0] + y[0] * y[0] * y[0] / 6]; }, state, 0.001);
console.log(b[30][30].toFixed(6), state[0].toFixed(6));
