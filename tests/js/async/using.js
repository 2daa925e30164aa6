const resource = (name, fails) => ({ [Symbol.dispose]() { console.log("dispose", name); if (fails) throw name; } });
const slow = (name) => ({ async [Symbol.asyncDispose]() { await 0; console.log("dispose slowly", name); } });

try {
  using a = resource("a", true), nothing = null, b = resource("b", true);
  throw "body";
} catch (error) {
  console.log(error.name, error.error, error.suppressed.error, error.suppressed.suppressed);
}

for (using each of [resource("x"), resource("y")]) console.log("turn");

const stack = new DisposableStack();
stack.adopt(1, (n) => console.log("adopted", n));
stack.defer(() => console.log("deferred"));
const moved = stack.move();
console.log(stack.disposed, moved.disposed);
moved.dispose();

(async () => {
  {
    await using a = slow("c"), b = resource("d");
    await using later = new AsyncDisposableStack();
    later.use(slow("e"));
    later.defer(() => Promise.reject("late"));
  }
})().catch((error) => console.log("failed", error));
