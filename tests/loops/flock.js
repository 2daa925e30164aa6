// Boids with immutable vectors, and a chain of 4x4 matrices.
class Vector {
  constructor(x, y) { this.x = x; this.y = y; }
  plus(other) { return new Vector(this.x + other.x, this.y + other.y); }
  minus(other) { return new Vector(this.x - other.x, this.y - other.y); }
  times(k) { return new Vector(this.x * k, this.y * k); }
  get length() { return Math.sqrt(this.x * this.x + this.y * this.y); }
}
const boids = [];
for (let i = 0; i < 250; i++) boids.push({ position: new Vector(i * 37 % 101 + 0.5, i * 53 % 97 + 0.5), velocity: new Vector(0.1, -0.2) });
for (let step = 0; step < 200; step++) {
  for (const boid of boids) {
    let pull = new Vector(0, 0), push = new Vector(0, 0), near = 0;
    for (const other of boids) {
      if (other === boid) continue;
      const offset = other.position.minus(boid.position), distance = offset.length;
      if (distance < 20) {
        pull = pull.plus(offset);
        near++;
      }
      if (distance < 4) push = push.minus(offset);
    }
    if (near > 0) boid.velocity = boid.velocity.times(0.9).plus(pull.times(0.01 / near)).plus(push.times(0.05));
    boid.position = boid.position.plus(boid.velocity);
  }
}
function product(a, b) {
  const out = new Array(16);
  for (let i = 0; i < 4; i++) {
    for (let j = 0; j < 4; j++) {
      let sum = 0;
      for (let k = 0; k < 4; k++) sum += a[i * 4 + k] * b[k * 4 + j];
      out[i * 4 + j] = sum;
    }
  }
  return out;
}
const turn = [0.6, -0.8, 0, 0, 0.8, 0.6, 0, 0, 0, 0, 1, 0.001, 0, 0, 0, 1];
let matrix = turn;
for (let i = 0; i < 700000; i++) matrix = product(matrix, turn);
console.log(boids[0].position.length.toFixed(4), matrix[11].toFixed(4));
