const a = new Set([1, 2, 3, 4]);
const b = new Set([5, 4, 3]);
for (const name of ["union", "intersection", "difference", "symmetricDifference"]) {
  console.log(name, [...a[name](b)].join(), "|", [...b[name](a)].join());
}
console.log(a.isSubsetOf(b), a.isSupersetOf(new Set([2])), a.isDisjointFrom(new Map([[9, 1]])));

const evens = { size: Infinity, has: (n) => n % 2 === 0, keys() { throw new Error("endless"); } };
console.log([...a.intersection(evens)].join(), [...a.difference(evens)].join());

const closing = { size: 2, has() {}, *keys() { try { yield 7; yield 8; } finally { console.log("closed"); } } };
console.log(a.isSupersetOf(closing));
