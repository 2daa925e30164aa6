// flags: --test262
// Entries live as long as their keys, and no longer. A conservative scan may keep a few strays.
const map = new WeakMap();
const head = {};
const finalized = [];
const registry = new FinalizationRegistry((held) => finalized.push(held));
const references = [];

function build() {
  // A chain whose every link is reachable only through the entry before it, inserted from its end.
  let next = "end";
  for (let i = 0; i < 2000; i++) {
    const key = i === 1999 ? head : {};
    map.set(key, { next });
    next = key;
  }
  for (let i = 0; i < 200; i++) {
    const key = {};
    map.set(key, { key });
    references.push(new WeakRef(key));
    registry.register(key, i, i % 2 ? map : undefined);
  }
}
build();
const kept = new WeakRef(head);
const count = () => references.filter((reference) => reference.deref()).length;
$262.gc();
console.log("within the job", count(), registry.unregister(map), registry.unregister(map));

setTimeout(() => {
  $262.gc();
  let links = 0;
  for (let key = head; key !== "end"; key = map.get(key).next) links++;
  console.log("later", links, kept.deref() === head, count() < 20);
  setTimeout(() => console.log("finalized", finalized.length > 80, finalized.every((held) => held % 2 === 0)), 5);
});
