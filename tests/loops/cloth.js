// Verlet integration of points that springs join.
const points = [], springs = [], side = 30;
for (let y = 0; y < side; y++) {
  for (let x = 0; x < side; x++) {
    const point = { x, y, oldX: x, oldY: y, pinned: y === 0 && x % 5 === 0 };
    if (x > 0) springs.push({ a: point, b: points[points.length - 1], length: 1 });
    if (y > 0) springs.push({ a: point, b: points[points.length - side], length: 1 });
    points.push(point);
  }
}
function relax({ a, b, length }) {
  const dx = b.x - a.x, dy = b.y - a.y, distance = Math.sqrt(dx * dx + dy * dy), pull = (distance - length) / distance / 2;
  if (!a.pinned) { a.x += dx * pull; a.y += dy * pull; }
  if (!b.pinned) { b.x -= dx * pull; b.y -= dy * pull; }
}
for (let frame = 0; frame < 1500; frame++) {
  for (const p of points) {
    if (p.pinned) continue;
    const { x, y } = p;
    p.x += (x - p.oldX) * 0.99;
    p.y += (y - p.oldY) * 0.99 + 0.005;
    p.oldX = x;
    p.oldY = y;
  }
  for (let pass = 0; pass < 4; pass++) springs.forEach(relax);
}
console.log(points.at(-1).y.toFixed(3));
