// Sites that see many shapes: accessors and private fields.
class Base {
  #count = 0;
  get count() { return this.#count; }
  set count(count) { this.#count = count; }
  static peek(object) { return object.#count; }
}
const kinds = Array.from({ length: 9 }, (_, index) => class extends Base { constructor() { super(); this['p' + index] = index; } });
const objects = kinds.map((Kind) => new Kind());
function bump(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) {
    const object = objects[i % objects.length];
    object.count += 1;
    sum += object.count;
  }
  return sum;
}
console.log(bump(900));
Object.defineProperty(kinds[3].prototype, 'count', { get: () => 1000, set() {} });
console.log(bump(900));
Object.defineProperty(objects[4], 'count', { value: 7, writable: true });
objects.push({ count: 0 }, { get count() { return 5; } }, 'text');
console.log(bump(11), bump(900));
let thrown = 0;
for (let i = 0; i < 1200; i++) {
  try { thrown += Base.peek(objects[i % objects.length]) * 0; } catch (error) { thrown += error instanceof TypeError; }
}
console.log(thrown);

// Shapes that agree on a field's slot share one guard, which others must fail.
const records = Array.from({ length: 7 }, (_, index) => ({ tag: 0, size: index, ['only' + index]: 0 }));
function grow(rounds) {
  let sum = 0;
  for (let i = 0; i < rounds; i++) {
    const record = records[i % records.length];
    record.size = (record.size ?? 0) + 1;
    sum += record.size | 0;
  }
  return sum;
}
console.log(grow(700));
const heir = Object.create(records[0]);
const odd = [Object.freeze({ tag: 0, size: 1 }), Object.seal({ tag: 0, size: 2 }), { size: 3, tag: 9 }, { tag: 4 }, { tag: 0, get size() { return 5; } }];
for (const record of [...odd, heir, 'text', [6, 7], Object.assign(() => {}, { tag: 0, size: 8 })]) {
  records.push(record);
  console.log(grow(records.length * 2), record.size);
}
console.log(grow(700), records[0].size, heir.size);
