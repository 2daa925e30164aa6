// The typed array methods that call back in a loop. `loops.rs` has their helpers, and takes `find` and its like
// from arrays.

function forEach(callback, thisArg = undefined) {
  const length = validLength(this);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = 0; index < length; index++) {
    callback(this[index], index, this);
  }
}

function every(callback, thisArg = undefined) {
  const length = validLength(this);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = 0; index < length; index++) {
    if (!callback(this[index], index, this)) return false;
  }
  return true;
}

function some(callback, thisArg = undefined) {
  const length = validLength(this);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = 0; index < length; index++) {
    if (callback(this[index], index, this)) return true;
  }
  return false;
}

function map(callback, thisArg = undefined) {
  const length = validLength(this);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  const result = createOfLength(this, length);
  for (let index = 0; index < length; index++) {
    result[index] = callback(this[index], index, this);
  }
  return result;
}

function filter(callback, thisArg = undefined) {
  const length = validLength(this);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  const kept = newList();
  let count = 0;
  for (let index = 0; index < length; index++) {
    const element = this[index];
    if (callback(element, index, this)) kept[count++] = element;
  }
  return createFromList(this, kept);
}

function reduce(callback, ...initial) {
  const length = validLength(this);
  if (typeof callback !== "function") bindCallback(callback);
  if (initial.length === 0 && length === 0) throw new TypeError("Reduce of empty array with no initial value");
  let index = 0;
  let result = initial.length > 0 ? initial[0] : this[index++];
  for (; index < length; index++) result = callback(result, this[index], index, this);
  return result;
}

function reduceRight(callback, ...initial) {
  const length = validLength(this);
  if (typeof callback !== "function") bindCallback(callback);
  if (initial.length === 0 && length === 0) throw new TypeError("Reduce of empty array with no initial value");
  let index = length - 1;
  let result = initial.length > 0 ? initial[0] : this[index--];
  for (; index >= 0; index--) result = callback(result, this[index], index, this);
  return result;
}

function from(source, callback = undefined, thisArg = undefined) {
  expectConstructor(this);
  if (callback !== undefined) callback = bindCallback(callback, thisArg);
  const items = collect(source);
  const length = lengthOf(items);
  const result = create(this, length);
  if (callback === undefined) return copyAll(result, items, length);
  for (let index = 0; index < length; index++) result[index] = callback(items[index], index);
  return result;
}
