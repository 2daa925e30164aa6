const show = (result) => console.log(JSON.stringify(result));
function* inner() {
  try {
    console.log("got", yield 1);
    yield 2;
  } catch (error) {
    yield "caught " + error;
  } finally {
    yield "leaving";
  }
  return "inner result";
}
function* outer() {
  return yield* inner();
}

let generator = outer();
[generator.next(), generator.next("a"), generator.throw("b"), generator.next(), generator.next(), generator.next()].forEach(show);
generator = outer();
[generator.next(), generator.return(5), generator.next()].forEach(show);
generator = outer();
[generator.return(6), generator.next()].forEach(show);

// `yield*` passes result objects on untouched, and for-of reads them.
const result = { get value() { console.log("value read"); return 7; }, done: false };
const passing = function* () { yield* { [Symbol.iterator]: () => ({ next: () => result }) }; };
console.log(passing().next() === result);
for (const value of passing()) { console.log(value); break; }

generator = (function* () { generator.next(); })();
try { generator.next(); } catch (error) { console.log(error.name, generator.next().done); }

function* tree(depth) { if (depth) { yield* tree(depth - 1); yield { depth }; yield* tree(depth - 1); } }
let sum = 0;
for (const node of tree(8)) sum += node.depth;
console.log(sum);

function* endless() { yield* endless(); }
try { endless().next(); } catch (error) { console.log(error.name); }
