// The methods written in JavaScript cannot be told from native ones.
const { map, reduce } = Array.prototype;
console.log(String(map), map.name, map.length, reduce.length, Array.from.length, "prototype" in map);
try {
  new map(() => {});
} catch (error) {
  console.log(error.name);
}

const call = Function.prototype.call;
Function.prototype.call = () => "replaced";
const scaled = [1, 2].map(function (value) { return value * this.factor; }, { factor: 3 });
Function.prototype.call = call;
console.log(scaled.join());

class Stack extends Array {}
console.log([Stack.of(1, 2).map(String), Stack.from("ab").filter(Boolean)].map((s) => s.constructor.name).join());

const growing = [1, 2, 3];
console.log(growing.map((value) => growing.push(value)).join(), growing.length);
console.log(Array.from({ length: 3 }, (_, index) => index * 2).join(), [1, , 3].map(String).hasOwnProperty(1));
console.log([].reduce(() => 1, undefined), [, 5].reduce(() => 1), ["a", "b"].reduceRight((a, b) => a + b));

for (const misuse of [() => [].reduce(() => 0), () => [].forEach(), () => map.call(null)]) {
  try {
    misuse();
  } catch (error) {
    console.log(error.message);
  }
}

// A setter that appears half way must not see the result's elements.
const result = [1, 2].map((value) => {
  Object.defineProperty(Array.prototype, 1, { set() { throw new Error("assigned"); }, configurable: true });
  return value;
});
delete Array.prototype[1];
console.log(result.join());

const cycle = [1];
cycle.push([2, cycle]);
console.log(String(cycle));
