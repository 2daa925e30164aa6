// Floyd and Warshall's shortest paths, then breadth-first searches of a maze.
var n = 300, dist = [];
for (var i = 0; i < n; i++) {
  dist.push([]);
  for (var j = 0; j < n; j++) dist[i].push(i === j ? 0 : 1 + (i * 131 + j * j * 71) % 997);
}
for (var k = 0; k < n; k++) {
  for (var i = 0; i < n; i++) {
    for (var j = 0; j < n; j++) {
      if (dist[i][k] + dist[k][j] < dist[i][j]) dist[i][j] = dist[i][k] + dist[k][j];
    }
  }
}
var DX = [1, 0, -1, 0], DY = [0, 1, 0, -1];
function search(walls, size, start) {
  var steps = new Int32Array(size * size).fill(-1), queue = [start], head = 0;
  steps[start] = 0;
  while (head < queue.length) {
    var at = queue[head++], x = at % size, y = Math.floor(at / size);
    for (var d = 0; d < 4; d++) {
      var nx = x + DX[d], ny = y + DY[d];
      if (nx < 0 || ny < 0 || nx >= size || ny >= size) continue;
      var to = ny * size + nx;
      if (walls[to] || steps[to] >= 0) continue;
      steps[to] = steps[at] + 1;
      queue.push(to);
    }
  }
  return steps[at];
}
var walls = new Uint8Array(256 * 256).map(function (_, i) { return i * i % 1013 % 5 === 0; }), total = dist[7][200];
for (var round = 0; round < 60; round++) total += search(walls, 256, round * 1001);
console.log(total);
