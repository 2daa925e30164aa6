// Rotations with arrays as vectors, and complex numbers as objects.
const multiply = ([a, b, c, d], [w, x, y, z]) => [
  a * w - b * x - c * y - d * z, a * x + b * w + c * z - d * y, a * y - b * z + c * w + d * x, a * z + b * y - c * x + d * w,
];
const conjugate = ([w, x, y, z]) => [w, -x, -y, -z];
const rotate = (q, v) => multiply(multiply(q, v), conjugate(q));
function Complex(re, im) { this.re = re; this.im = im; }
Complex.prototype.mul = function (o) { return new Complex(this.re * o.re - this.im * o.im, this.re * o.im + this.im * o.re); };
Complex.prototype.add = function (o) { return new Complex(this.re + o.re, this.im + o.im); };
Complex.prototype.norm = function () { return this.re * this.re + this.im * this.im; };
const turn = [Math.cos(0.01), 0.6 * Math.sin(0.01), 0.48 * Math.sin(0.01), 0.64 * Math.sin(0.01)];
let v = [0.5, 1.5, 0.25, 0.75], steps = 0;
for (let i = 0; i < 4000000; i++) v = rotate(turn, v);
const c = new Complex(-0.8, 0.156);
for (let y = -300; y < 300; y++) {
  for (let x = -400; x < 400; x++) {
    let z = new Complex(x / 250.5, y / 250.5);
    for (let n = 0; n < 200 && z.norm() < 4; n++, steps++) z = z.mul(z).add(c);
  }
}
console.log(v[1].toFixed(5), steps);
