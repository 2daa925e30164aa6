// Insertion, selection and counting sorts, with and without a comparator.
function insertion(items, compare) {
  for (let i = 1; i < items.length; i++) {
    const item = items[i];
    let j = i - 1;
    while (j >= 0 && compare(items[j], item) > 0) items[j + 1] = items[j--];
    items[j + 1] = item;
  }
  return items;
}
function selection(a) {
  for (let i = 0; i < a.length - 1; i++) {
    let least = i;
    for (let j = i + 1; j < a.length; j++) if (a[j] < a[least]) least = j;
    [a[i], a[least]] = [a[least], a[i]];
  }
  return a;
}
function counting(a, range) {
  const counts = new Array(range).fill(0), out = [];
  for (const x of a) counts[x]++;
  counts.forEach((count, x) => { while (count-- > 0) out.push(x); });
  return out;
}
let seed = 5, total = 0;
const list = (length) => Array.from({ length }, () => (seed = (seed * 75 + 74) % 65537) % 1000);
for (let round = 0; round < 8; round++) {
  total += insertion(list(3000).map((key) => ({ key })), (a, b) => a.key - b.key)[1500].key;
  total += selection(list(4000))[2000] + counting(list(200000), 1000)[100000];
}
console.log(total);
