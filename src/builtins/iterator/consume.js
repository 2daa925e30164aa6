// The methods of `Iterator.prototype` that call back in a loop. `consume.rs` has their helpers.

function forEach(callback) {
  let index = 0;
  for (const value of iterableFor(this, callback)) callback(value, index++);
}

function some(callback) {
  let index = 0;
  for (const value of iterableFor(this, callback)) if (callback(value, index++)) return true;
  return false;
}

function every(callback) {
  let index = 0;
  for (const value of iterableFor(this, callback)) if (!callback(value, index++)) return false;
  return true;
}

function find(callback) {
  let index = 0;
  for (const value of iterableFor(this, callback)) if (callback(value, index++)) return value;
}

function reduce(callback, ...initial) {
  let index = 0;
  let result = initial.length > 0 ? initial[0] : undefined;
  for (const value of iterableFor(this, callback)) {
    result = index === 0 && initial.length === 0 ? value : callback(result, value, index);
    index++;
  }
  if (index === 0 && initial.length === 0) throw new TypeError("Reduce of a done iterator with no initial value");
  return result;
}
