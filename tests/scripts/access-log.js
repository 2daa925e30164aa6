// Parses a web server log, and reports traffic, latency and the busiest clients.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

const pages = ["/", "/login", "/search?q=monkey", "/static/app.js", "/api/users/", "/api/orders/"];
const log = Array.from({ length: 100_000 }, (_, index) => {
  const page = pick(pages);
  const time = new Date(Date.UTC(2024, 2, 1) + index * 2_500).toISOString();
  const request = `${pick(["GET", "GET", "POST"])} ${page.startsWith("/api") ? page + random(5_000) : page} HTTP/1.1`;
  const status = pick([200, 200, 200, 200, 304, 404, 500]);
  return `10.0.${random(20)}.${random(250)} - [${time}] "${request}" ${status} ${random(90_000)} ${random(2_000) / 1_000}`;
}).join("\n");

const LINE =
  /^(?<ip>\S+) - \[(?<time>.+?)\] "(?<method>\w+) (?<url>\S+) [^"]*" (?<status>\d+) (?<bytes>\d+) (?<seconds>\S+)$/;
const entries = log.split("\n").map((line) => {
  const { time, url, status, bytes, seconds, ...rest } = line.match(LINE).groups;
  const route = url.split("?")[0].replace(/\d+$/, ":id");
  return {
    ...rest,
    route,
    time: new Date(time),
    status: Number(status),
    bytes: +bytes,
    ms: parseFloat(seconds) * 1_000,
  };
});

function countBy(items, keyOf) {
  const counts = new Map();
  for (const item of items) counts.set(keyOf(item), (counts.get(keyOf(item)) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a);
}

for (const [route, hits] of Object.entries(Object.groupBy(entries, ({ route }) => route))) {
  const times = hits.map(({ ms }) => ms).sort((a, b) => a - b);
  const errors = hits.filter(({ status }) => status >= 500).length / hits.length;
  const megabytes = hits.reduce((sum, { bytes }) => sum + bytes, 0) / 2 ** 20;
  const p95 = times[Math.floor(times.length * 0.95)];
  console.log(
    `${route.padEnd(18)} p95 ${p95.toFixed(0)} ms, ${(errors * 100).toFixed(1)}% errors, ${megabytes.toFixed(1)} MB`,
  );
}
console.log(
  countBy(entries, ({ ip }) => ip)
    .slice(0, 3)
    .join(" "),
);
console.log(
  countBy(entries, ({ time }) => time.toISOString().slice(0, 13))
    .slice(0, 3)
    .join(" "),
);
console.log(`${new Set(entries.map(({ ip }) => ip)).size} clients`);
