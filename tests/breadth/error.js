class NotFound extends Error {
  constructor(key) {
    super(`no ${key}`);
    this.name = "NotFound";
  }
}
function attempt(action) {
  try {
    return action();
  } catch (error) {
    return error.name ?? error;
  }
}
function descend(depth) {
  if (depth === 0) throw new RangeError("bottom");
  return descend(depth - 1) + 1;
}

each("create", 2e3, (i) => new Error(aWord(i), { cause: i }).message);
each("subclass", 2e3, (i) => String(new NotFound(i)));
each("stack", 500, (i) => new Error(aWord(i)).stack.split("\n")[0]);
each("captureStackTrace", 2e3, (i) => Error.captureStackTrace({ i }));
each("throw a number", 3e3, (i) =>
  attempt(() => {
    throw i;
  }),
);
each("throw from the engine", 1e3, (i) => attempt(() => aRecord(i).missing.field));
each("throw from JSON.parse", 500, (i) => attempt(() => JSON.parse(aLine(i))));
each("throw through 20 frames", 500, () => attempt(() => descend(20)));
each("finally", 2e5, (i) => {
  try {
    return i & 7;
  } finally {
    aRecord(i).id++;
  }
});
