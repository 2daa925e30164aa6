// Gives an object properties whose values are made when they are first read.
'use strict';

return function defineLazily(object, makers) {
  for (const name of Object.keys(makers)) {
    const settle = (owner, value) =>
      Reflect.defineProperty(owner, name, { value, writable: true, enumerable: true, configurable: true });
    Object.defineProperty(object, name, {
      get() {
        const value = makers[name]();
        settle(object, value);
        return value;
      },
      set(value) {
        settle(this, value);
      },
      enumerable: true,
      configurable: true,
    });
  }
  return object;
};
