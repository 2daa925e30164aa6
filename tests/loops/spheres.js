// A ray caster whose vectors are object literals.
const vec = (x, y, z) => ({ x, y, z });
const add = (a, b) => vec(a.x + b.x, a.y + b.y, a.z + b.z);
const sub = (a, b) => vec(a.x - b.x, a.y - b.y, a.z - b.z);
const scale = (a, k) => vec(a.x * k, a.y * k, a.z * k);
const dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;
const unit = (a) => scale(a, 1 / Math.sqrt(dot(a, a)));
const spheres = Array.from({ length: 12 }, (_, i) => ({ centre: vec(i % 4 * 2.2 - 3.3, (i >> 2) * 2.1 - 2.1, 8.5 + i % 3), radius: 0.9 }));
const light = unit(vec(-1, 1, -1));
function intersect(origin, direction, sphere) {
  const offset = sub(sphere.centre, origin), along = dot(offset, direction);
  const gap = sphere.radius * sphere.radius - dot(offset, offset) + along * along;
  return gap < 0 || along < 0 ? Infinity : along - Math.sqrt(gap);
}
function shade(origin, direction, depth) {
  let nearest = null, distance = Infinity;
  for (const sphere of spheres) {
    const t = intersect(origin, direction, sphere);
    if (t > 1e-6 && t < distance) {
      distance = t;
      nearest = sphere;
    }
  }
  if (!nearest) return 0.1;
  const point = add(origin, scale(direction, distance)), normal = unit(sub(point, nearest.centre));
  const diffuse = Math.max(0, dot(normal, light));
  return depth ? diffuse + 0.5 * shade(point, sub(direction, scale(normal, 2 * dot(direction, normal))), depth - 1) : diffuse;
}
let sum = 0;
for (let y = 0; y < 1200; y++) {
  for (let x = 0; x < 1200; x++) sum += shade(vec(0, 0, 0), unit(vec(x / 1200 - 0.5, y / 1200 - 0.5, 1)), 3);
}
console.log(sum.toFixed(3));
