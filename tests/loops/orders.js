// Array methods over records.
const regions = ['north', 'south', 'east', 'west'];
const orders = Array.from({ length: 20000 }, (_, id) => ({
  id, region: regions[id * 7 % 11 % 4], price: id * 37 % 1000 / 10, quantity: 1 + id % 5, paid: id % 7 !== 0,
}));
let total = 0;
for (let round = 0; round < 250; round++) {
  const amounts = orders.filter((order) => order.paid && order.price > round / 5)
    .map(({ region, price, quantity }) => ({ region, amount: price * quantity }));
  const sums = amounts.reduce((sums, { region, amount }) => {
    sums[region] = (sums[region] || 0) + amount;
    return sums;
  }, {});
  total += sums.north + amounts.findIndex((entry) => entry.amount > 490) + (orders.every((order) => order.quantity > 0) ? 1 : 0);
}
console.log(total.toFixed(1));
