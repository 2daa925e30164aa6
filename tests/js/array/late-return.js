// A loop over a plain array makes no iterator, but a `return` method that is added meanwhile must still get one.
const prototype = Object.getPrototypeOf([].values());
function addReturn(holder) {
  holder.return = function () {
    console.log("return:", String(this), JSON.stringify(this.next()));
    delete holder.return;
    return {};
  };
}

for (const holder of [prototype, Iterator.prototype, Object.prototype]) {
  for (const item of [1, 2, 3]) {
    addReturn(holder);
    break;
  }
}

const [first = addReturn(prototype)] = [undefined, "second"];

try {
  for (const item of [4, 5]) throw (addReturn(prototype), "thrown");
} catch (error) {
  console.log(error);
}

try {
  new Map([{ get 0() { throw (addReturn(prototype), "from an entry"); } }, "next entry"]);
} catch (error) {
  console.log(error);
}

function firstOf(items, round) {
  for (const item of items) {
    if (round === 900) addReturn(prototype);
    return item;
  }
}
let sum = 0;
for (let round = 0; round < 1000; round++) sum += firstOf([round, -round], round);
console.log(sum);
