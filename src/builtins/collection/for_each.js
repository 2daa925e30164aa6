// `forEach` of maps and sets. `iterator.rs` has the helpers, whose iterators no script can alter.

function forEach(callback, thisArg = undefined) {
  const entries = entriesOf(this);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (const entry of entries) callback(entry[1], entry[0], this);
}
