// Bouncing particles in single-precision arrays that an object holds.
function System(count) {
  this.count = count;
  this.x = new Float32Array(count);
  this.y = new Float32Array(count);
  this.vx = new Float32Array(count);
  this.vy = new Float32Array(count);
  for (var i = 0; i < count; i++) {
    this.x[i] = i % 97;
    this.y[i] = i % 89;
    this.vx[i] = i % 13 - 6;
    this.vy[i] = i % 7 - 3;
  }
}
System.prototype.step = function (dt) {
  for (var i = 0; i < this.count; i++) {
    this.vy[i] -= 9.8 * dt;
    this.x[i] += this.vx[i] * dt;
    this.y[i] += this.vy[i] * dt;
    if (this.y[i] < 0) {
      this.y[i] = -this.y[i];
      this.vy[i] *= -0.95;
    }
  }
};
System.prototype.energy = function () {
  var sum = 0;
  for (var i = 0; i < this.count; i++) sum += 0.5 * (this.vx[i] * this.vx[i] + this.vy[i] * this.vy[i]) + 9.8 * this.y[i];
  return sum;
};
var system = new System(20000), energy = 0;
for (var frame = 0; frame < 2500; frame++) {
  system.step(1 / 60);
  if (frame % 10 === 0) energy += system.energy();
}
console.log(energy.toFixed(0));
