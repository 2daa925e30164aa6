// Joins, groups and ranks orders, and prints a table.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const keyBy = (items, key) => Object.fromEntries(items.map((item) => [item[key], item]));
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

const regions = ["North", "South", "East", "West"];
const customers = Array.from({ length: 3_000 }, (_, id) => ({
  id,
  name: `Customer ${random(1e6)}`,
  region: pick(regions),
}));
const products = Array.from({ length: 300 }, (_, id) => ({ sku: `P-${id}`, price: (100 + random(9_900)) / 100 }));
const orders = Array.from({ length: 80_000 }, (_, id) => ({
  id,
  customerId: random(customers.length),
  date: `2024-${String(1 + random(12)).padStart(2, "0")}-${String(1 + random(28)).padStart(2, "0")}`,
  lines: Array.from({ length: 1 + random(4) }, () => ({ sku: pick(products).sku, quantity: 1 + random(5) })),
}));

const [customerById, productBySku] = [keyBy(customers, "id"), keyBy(products, "sku")];
const sales = orders.flatMap(({ lines, customerId, ...order }) =>
  lines.map((line) => ({
    ...order,
    ...line,
    customer: customerById[customerId],
    quarter: `Q${Math.floor(new Date(order.date).getUTCMonth() / 3) + 1}`,
    total: line.quantity * productBySku[line.sku].price,
  })),
);

const revenue = (group) => Math.round(sum(group.map(({ total }) => total)));
const byRegion = Object.groupBy(sales, ({ customer }) => customer.region);
const pivot = mapValues(byRegion, (group) =>
  mapValues(
    Object.groupBy(group, ({ quarter }) => quarter),
    revenue,
  ),
);
for (const region of Object.keys(pivot).sort()) {
  const cells = Object.keys(pivot[region])
    .sort()
    .map((quarter) => pivot[region][quarter].toLocaleString("en-US"));
  console.log(region.padEnd(6) + cells.map((cell) => cell.padStart(12)).join(""));
}

const ranking = [...Map.groupBy(sales, ({ customer }) => customer)]
  .map(([{ name }, group]) => ({ name, spent: revenue(group), kinds: new Set(group.map(({ sku }) => sku)).size }))
  .sort((a, b) => b.kinds - a.kinds || a.name.localeCompare(b.name));
console.log(JSON.stringify(ranking.slice(0, 2)));
