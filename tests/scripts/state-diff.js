// Applies immutable updates to a state tree, and computes, replays and checks the patches between versions.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

const isObject = (value) => typeof value === "object" && value !== null;

function setIn(tree, [key, ...rest], value) {
  const child = rest.length > 0 ? setIn(tree[key], rest, value) : value;
  return Array.isArray(tree) ? Object.assign([...tree], { [key]: child }) : { ...tree, [key]: child };
}

function* diff(before, after, path = []) {
  if (Object.is(before, after)) return;
  if (!isObject(before) || !isObject(after)) return yield { path: path.join("/"), value: after };
  for (const key of new Set([...Object.keys(before), ...Object.keys(after)])) {
    yield* diff(before[key], after[key], [...path, key]);
  }
}

function clone(value) {
  if (Array.isArray(value)) return value.map(clone);
  return isObject(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, clone(item)])) : value;
}

function equal(a, b) {
  if (!isObject(a) || !isObject(b)) return a === b;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && equal(a[key], b[key]));
}

const card = (id) => ({ id, title: `Card ${id}`, done: false, votes: 0, owner: { name: pick(["Ada", "Bo", "Cy"]) } });
const board = (id) => [`board${id}`, { name: `Board ${id}`, cards: Array.from({ length: 20 }, (_, id) => card(id)) }];
const actions = {
  toggle: (card) => ({ ...card, done: !card.done }),
  vote: ({ votes, ...card }) => ({ ...card, votes: votes + 1 }),
  assign: (card) => setIn(card, ["owner", "name"], pick(["Di", "Ed"])),
};

let state = { boards: Object.fromEntries(Array.from({ length: 12 }, (_, id) => board(id))), version: 0 };
let replica = clone(state);
let [patches, agreements] = [0, 0];
for (let step = 1; step <= 12_000; step++) {
  const [name, position] = [pick(Object.keys(state.boards)), random(20)];
  const changed = pick(Object.values(actions))(state.boards[name].cards[position]);
  const next = { ...setIn(state, ["boards", name, "cards", position], changed), version: step };
  for (const { path, value } of diff(state, next)) {
    replica = setIn(replica, path.split("/"), value);
    patches++;
  }
  state = next;
  if (step % 100 === 0 && equal(clone(state), replica)) agreements++;
}
console.log(patches, agreements, JSON.stringify(replica.boards.board3.cards[7]));
