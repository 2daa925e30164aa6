// Code from strings, in this realm or in a new one. As in Node, a context is no security boundary.
'use strict';
const native = require('native/realms');

const realms = new WeakMap();
const nameIn = (options) => (typeof options === 'string' ? options : options?.filename);

const isContext = (object) => realms.has(object);

function createContext(context = {}) {
  if (!isContext(context)) {
    const realm = native.create();
    realms.set(context, { realm, builtIn: new Set(Reflect.ownKeys(realm.global)), links: new WeakSet() });
  }
  return context;
}

// Makes each property of the context a global of its realm. One that `var` has fixed in place can only be copied.
function share(context, { realm, links }) {
  for (const key of Reflect.ownKeys(context)) {
    const link = { get: () => context[key], set: (value) => Reflect.set(context, key, value), configurable: true };
    links.add(link.get);
    const enumerable = Object.prototype.propertyIsEnumerable.call(context, key);
    if (!Reflect.defineProperty(realm.global, key, { ...link, enumerable })) Reflect.set(realm.global, key, link.get());
  }
}

// Gives the context the globals that code has made.
function collect(context, { realm, links, builtIn }) {
  for (const key of Reflect.ownKeys(realm.global)) {
    const property = Reflect.getOwnPropertyDescriptor(realm.global, key);
    if (links.has(property.get) || (builtIn.has(key) && !Object.hasOwn(context, key))) continue;
    Reflect.defineProperty(context, key, { ...property, configurable: true });
  }
}

function runInContext(code, context, options) {
  const state = realms.get(context) ?? require('internal/errors').wrongType('context', 'an vm.Context', context);
  share(context, state);
  try {
    return state.realm.evaluate(code, nameIn(options));
  } finally {
    collect(context, state);
    share(context, state);
  }
}

const runInThisContext = (code, options) => native.evaluate(code, nameIn(options));
const runInNewContext = (code, context, options) => runInContext(code, createContext(context), options);

class Script {
  #code;
  #options;

  constructor(code, options) {
    native.check(code, nameIn(options));
    [this.#code, this.#options] = [code, options];
  }

  runInThisContext() {
    return runInThisContext(this.#code, this.#options);
  }
  runInContext(context) {
    return runInContext(this.#code, context, this.#options);
  }
  runInNewContext(context) {
    return runInNewContext(this.#code, context, this.#options);
  }
}

function compileFunction(body, parameters = [], options = {}) {
  const code = `(function (${parameters.join(', ')}) { ${body}\n})`;
  return options.parsingContext ? runInContext(code, options.parsingContext, options) : runInThisContext(code, options);
}

return { Script, isContext, createContext, runInContext, runInNewContext, runInThisContext, compileFunction };
