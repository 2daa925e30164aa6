// A collection is copied from one like it all at once, which must look like iterating over it.
const show = (collection) => JSON.stringify([...collection]);
const set = new Set([1, "a", 2, 3, 4, 5]);
const map = new Map(set.entries());
console.log(show(new Set(set)), show(new Map(map)), show(new Set(map)), show(new Set(map.keys())));
console.log(show(new Set(set.entries())));

const copy = new Set(set).add(6);
copy.delete(1);
console.log(show(set), show(new Set(copy)), copy.has("a"), new Set(copy).has(6));

const [fresh, begun] = [set.values(), set.values()];
begun.next();
console.log(show(new Set(fresh)), fresh.next().done, show(new Set(begun)), begun.next().done);

let early;
class Primed extends Set {
  get add() {
    early = this.values();
    return super.add;
  }
}
new Primed(set);
console.log(show(early));

// An iterator that falls behind follows every table that has replaced its own.
const churned = new Set([0]);
const behind = churned.values();
for (let i = 1; i < 100; i++) churned.add(i).delete(i - 2);
console.log(show(behind), show([...[1, , 2], ...new Array(2)]), Array.from([, 0.5]).includes(undefined));
