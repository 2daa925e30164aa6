function* naturals(name) {
  try {
    for (let n = 0; ; n++) yield n;
  } finally {
    console.log("closed", name);
  }
}
const show = (iterator) => console.log(JSON.stringify(iterator.toArray()));

show(naturals("a").filter((n) => n % 3 === 0).map((n, i) => n * i).drop(1).take(4));
show(naturals("outer").flatMap((n) => (n < 2 ? [n, n] : naturals("inner"))).take(6));
console.log(naturals("b").find((n) => n > 4), naturals("c").take(5).reduce((sum, n) => sum + n));
show(Iterator.concat([1], new Set([2]), [], [3].values()));
show(Iterator.from({ next: () => ({ value: "x", done: false }) }).take(2));

const reentrant = naturals("d").map(() => reentrant.next());
try {
  reentrant.next();
} catch (error) {
  console.log(error.name, reentrant.next().done);
}
