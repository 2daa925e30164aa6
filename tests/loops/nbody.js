// Gravity between bodies that are instances of a class.
class Body {
  constructor(x, y, z, mass) {
    Object.assign(this, { x, y, z, mass, vx: 0, vy: 0, vz: 0 });
  }
}
function advance(bodies, dt) {
  for (let i = 0; i < bodies.length; i++) {
    const a = bodies[i];
    for (let j = i + 1; j < bodies.length; j++) {
      const b = bodies[j];
      const dx = a.x - b.x, dy = a.y - b.y, dz = a.z - b.z;
      const squared = dx ** 2 + dy ** 2 + dz ** 2 + 0.01;
      const scale = dt / (squared * Math.sqrt(squared));
      a.vx -= dx * b.mass * scale;
      a.vy -= dy * b.mass * scale;
      a.vz -= dz * b.mass * scale;
      b.vx += dx * a.mass * scale;
      b.vy += dy * a.mass * scale;
      b.vz += dz * a.mass * scale;
    }
  }
  for (const body of bodies) {
    body.x += dt * body.vx;
    body.y += dt * body.vy;
    body.z += dt * body.vz;
  }
}
const bodies = Array.from({ length: 60 }, (_, i) => new Body(i * 7 % 11 + 0.5, i * 5 % 13 - 0.25, i / 7 + 0.1, 1.5 + i % 3));
for (let step = 0; step < 12000; step++) advance(bodies, 0.001);
console.log(bodies[0].x.toFixed(6));
