const frames = (error) => error.stack.split("\n").slice(1, 3).map((line) => line.trim().split(" ")[1]).join();

class HttpError extends Error {}
function inner() { return new HttpError("gone", { cause: 410 }); }
function outer() { return inner(); }
const error = outer();
console.log(error.stack.split("\n")[0], frames(error), error.cause, Reflect.ownKeys(error).join());

function capture(target) { Error.captureStackTrace(target, capture); return target; }
function first() { return capture({ name: "Plain", message: "object" }); }
function second() { return first(); }
console.log(second().stack.split("\n")[0], frames(second()), Error.isError(second()), Error.isError(error));

Error.stackTraceLimit = 0;
console.log(new RangeError("bare").stack, String(new AggregateError([1, 2], "both").errors));
console.log(Error.prototype.toString.call({ name: "", message: "only" }), String(new TypeError()));
