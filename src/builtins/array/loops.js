// The array methods that call back in a loop. `loops.rs` has their helpers. Each spells out its first steps, so that
// the usual call makes none into Rust.

function lengthOf(object) {
  const length = object.length;
  return typeof length === "number" && (length & 0x7fffffff) === length ? length | 0 : toLength(length);
}

function forEach(callback, thisArg = undefined) {
  const object = isArray(this) ? this : toObject(this, "forEach");
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = 0; index < length; index++) {
    if (index in object) callback(object[index], index, object);
  }
}

function every(callback, thisArg = undefined) {
  const object = isArray(this) ? this : toObject(this, "every");
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = 0; index < length; index++) {
    if (index in object && !callback(object[index], index, object)) return false;
  }
  return true;
}

function some(callback, thisArg = undefined) {
  const object = isArray(this) ? this : toObject(this, "some");
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = 0; index < length; index++) {
    if (index in object && callback(object[index], index, object)) return true;
  }
  return false;
}

function find(callback, thisArg = undefined) {
  const object = isArray(this) ? this : toObject(this, "find");
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = 0; index < length; index++) {
    const element = object[index];
    if (callback(element, index, object)) return element;
  }
}

function findIndex(callback, thisArg = undefined) {
  const object = isArray(this) ? this : toObject(this, "findIndex");
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = 0; index < length; index++) {
    if (callback(object[index], index, object)) return index;
  }
  return -1;
}

function findLast(callback, thisArg = undefined) {
  const object = isArray(this) ? this : toObject(this, "findLast");
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = length - 1; index >= 0; index--) {
    const element = object[index];
    if (callback(element, index, object)) return element;
  }
}

function findLastIndex(callback, thisArg = undefined) {
  const object = isArray(this) ? this : toObject(this, "findLastIndex");
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  for (let index = length - 1; index >= 0; index--) {
    if (callback(object[index], index, object)) return index;
  }
  return -1;
}

function map(callback, thisArg = undefined) {
  const object = isArray(this) ? this : toObject(this, "map");
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  const sink = openSpecies(object, length);
  for (let index = 0; index < length; index++) {
    if (index in object) sink[index] = callback(object[index], index, object);
  }
  return close(sink, length);
}

function filter(callback, thisArg = undefined) {
  return gather(isArray(this) ? this : toObject(this, "filter"), callback, thisArg, true);
}

function flatMap(callback, thisArg = undefined) {
  return gather(isArray(this) ? this : toObject(this, "flatMap"), callback, thisArg, false);
}

// Gathers the elements that the callback `selects`, or else what it gives, flattened once.
function gather(object, callback, thisArg, selects) {
  const length = lengthOf(object);
  if (typeof callback !== "function" || thisArg !== undefined) callback = bindCallback(callback, thisArg);
  const sink = openSpecies(object, 0);
  let count = 0;
  for (let index = 0; index < length; index++) {
    if (!(index in object)) continue;
    const element = object[index];
    const result = callback(element, index, object);
    if (selects) {
      if (result) sink[count++] = element;
    } else if (isArray(result)) {
      count = appendAll(sink, count, result);
    } else {
      sink[count++] = result;
    }
  }
  return close(sink, count);
}

function reduce(callback, ...initial) {
  const object = isArray(this) ? this : toObject(this, "reduce");
  const length = lengthOf(object);
  if (typeof callback !== "function") bindCallback(callback);
  let index = 0;
  let result;
  if (initial.length > 0) {
    result = initial[0];
  } else {
    while (index < length && !(index in object)) index++;
    if (index >= length) throw new TypeError("Reduce of empty array with no initial value");
    result = object[index++];
  }
  for (; index < length; index++) {
    if (index in object) result = callback(result, object[index], index, object);
  }
  return result;
}

function reduceRight(callback, ...initial) {
  const object = isArray(this) ? this : toObject(this, "reduceRight");
  const length = lengthOf(object);
  if (typeof callback !== "function") bindCallback(callback);
  let index = length - 1;
  let result;
  if (initial.length > 0) {
    result = initial[0];
  } else {
    while (index >= 0 && !(index in object)) index--;
    if (index < 0) throw new TypeError("Reduce of empty array with no initial value");
    result = object[index--];
  }
  for (; index >= 0; index--) {
    if (index in object) result = callback(result, object[index], index, object);
  }
  return result;
}

function from(items, callback = undefined, thisArg = undefined) {
  if (callback !== undefined) callback = bindCallback(callback, thisArg);
  const iterable = iterableOf(items, false);
  if (iterable !== undefined) {
    const sink = openConstructed(this);
    if (callback === undefined) return close(sink, drain(sink, iterable), true);
    let count = 0;
    for (const item of iterable) sink[count] = callback(item, count++);
    return close(sink, count, true);
  }
  const object = toObject(items);
  const length = lengthOf(object);
  const sink = openConstructed(this, length);
  for (let index = 0; index < length; index++) {
    sink[index] = callback === undefined ? object[index] : callback(object[index], index);
  }
  return close(sink, length, true);
}

function fromAsync(items, callback = undefined, thisArg = undefined) {
  return collectAsync(this, items, callback, thisArg);
}

async function collectAsync(constructor, items, callback, thisArg) {
  if (callback !== undefined) callback = bindCallback(callback, thisArg);
  const iterable = iterableOf(items, true);
  if (iterable !== undefined) {
    const sink = openConstructed(constructor);
    let count = 0;
    for await (const item of iterable) {
      sink[count] = callback === undefined ? item : await callback(item, count);
      count++;
    }
    return close(sink, count, true);
  }
  const object = toObject(items);
  const length = lengthOf(object);
  const sink = openConstructed(constructor, length);
  for (let index = 0; index < length; index++) {
    const item = await object[index];
    sink[index] = callback === undefined ? item : await callback(item, index);
  }
  return close(sink, length, true);
}
