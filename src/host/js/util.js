'use strict';
const native = require('native/console');
const { nextTick } = require('native/loop');
const { inspect, paint } = require('internal/inspect');

const errors = () => require('internal/errors');
const isClass =
  (...names) =>
  (value) =>
    names.includes(native.classOf(value));
const isTagged =
  (...tags) =>
  (value) =>
    tags.includes(value?.[Symbol.toStringTag]);

// Only a real wrapper survives its class's `valueOf`.
const isWrapperOf =
  (...classes) =>
  (value) =>
    typeof value === 'object' &&
    classes.some((Class) => {
      try {
        return Class.prototype.valueOf.call(value) !== undefined;
      } catch {
        return false;
      }
    });

const types = {
  isNativeError: isClass('Error'),
  isAnyArrayBuffer: (value) => types.isArrayBuffer(value) || types.isSharedArrayBuffer(value),
  isArrayBuffer: isTagged('ArrayBuffer'),
  isSharedArrayBuffer: isTagged('SharedArrayBuffer'),
  isArrayBufferView: ArrayBuffer.isView,
  isTypedArray: (value) => ArrayBuffer.isView(value) && !types.isDataView(value),
  isArgumentsObject: (value) => Object.prototype.toString.call(value) === '[object Arguments]',
  isAsyncFunction: isTagged('AsyncFunction', 'AsyncGeneratorFunction'),
  isGeneratorFunction: isTagged('GeneratorFunction', 'AsyncGeneratorFunction'),
  isGeneratorObject: isTagged('Generator', 'AsyncGenerator'),
  isMapIterator: isTagged('Map Iterator'),
  isSetIterator: isTagged('Set Iterator'),
  isModuleNamespaceObject: isTagged('Module'),
  isExternal: () => false,
  isBoxedPrimitive: isWrapperOf(Number, String, Boolean, BigInt, Symbol),
};
for (const name of ['Date', 'RegExp', 'Map', 'Set', 'WeakMap', 'WeakSet', 'Promise', 'Proxy', 'DataView']) {
  types[`is${name}`] = isClass(name);
}
for (const Class of [Number, String, Boolean, BigInt, Symbol]) types[`is${Class.name}Object`] = isWrapperOf(Class);
for (const name of 'Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64'.split(
  ' ',
)) {
  types[`is${name}Array`] = isTagged(`${name}Array`);
}

function promisify(original) {
  if (errors().expectType('original', 'function', original)[promisify.custom]) return original[promisify.custom];
  if (original === setTimeout || original === setImmediate) return require('timers').promises[original.name];
  function promised(...values) {
    return new Promise((resolve, reject) => {
      original.call(this, ...values, (error, result) => (error ? reject(error) : resolve(result)));
    });
  }
  return Object.defineProperty(promised, 'name', { value: original.name });
}
promisify.custom = Symbol.for('nodejs.util.promisify.custom');

function callbackify(original) {
  return function (...values) {
    const callback = errors().expectType('last argument', 'function', values.pop()).bind(this);
    const failure = (reason) =>
      reason || errors().coded(Error, 'ERR_FALSY_VALUE_REJECTION', 'Promise was rejected with falsy value');
    original.apply(this, values).then(
      (result) => nextTick(callback, null, result),
      (reason) => nextTick(callback, failure(reason)),
    );
  };
}

function inherits(child, parent) {
  Object.defineProperty(child, 'super_', { value: parent, writable: true, configurable: true });
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

function deprecate(original, message, code) {
  let hasWarned = false;
  function deprecated(...values) {
    if (!hasWarned) require('process').emitWarning(message, 'DeprecationWarning', code);
    hasWarned = true;
    return new.target ? Reflect.construct(original, values, new.target) : original.apply(this, values);
  }
  deprecated.prototype = original.prototype;
  return Object.setPrototypeOf(deprecated, original);
}

function debuglog(section) {
  const { env, pid } = require('process');
  const enabled = (env.NODE_DEBUG ?? '')
    .toUpperCase()
    .split(',')
    .some((name) => name === '*' || name === section.toUpperCase());
  const log = (...values) => enabled && native.log(2, `${section.toUpperCase()} ${pid}: ${format(...values)}`);
  return Object.assign(log, { enabled });
}

function styleText(styles, text, { validateStream = true, stream } = {}) {
  const names = [styles].flat();
  names.forEach((name) => name === 'none' || inspect.colors[name] || errors().wrongValue('format', name));
  errors().expectType('text', 'string', text);
  return validateStream && !native.hasColors(stream?.fd) ? text : names.reduceRight(paint, text);
}

function parseEnv(text) {
  const setting = /^[ \t]*(?:export +)?([^\s#=]+)[ \t]*=[ \t]*(?:(["'`])([^]*?)\2|([^#\n]*))/gm;
  const settings = Array.from(text.replaceAll('\r', '').matchAll(setting), ([, name, quote, quoted, bare]) => [
    name,
    quote === '"' ? quoted.replaceAll('\\n', '\n') : (quoted ?? bare.trim()),
  ]);
  return { __proto__: null, ...Object.fromEntries(settings) };
}

const getSystemErrorMap = () =>
  new Map(
    require('native/process')
      .errors()
      .map(([number, ...texts]) => [-number, texts]),
  );
const systemError = (part) => (number) => getSystemErrorMap().get(number)?.[part] ?? `Unknown system error ${number}`;

const format = (...values) => native.format(undefined, ...values);

return {
  inspect,
  format,
  types,
  promisify,
  callbackify,
  inherits,
  deprecate,
  debuglog,
  debug: debuglog,
  parseEnv,
  aborted: (signal) => new Promise((resolve) => require('events').addAbortListener(signal, resolve)),
  getSystemErrorMap,
  getSystemErrorName: systemError(0),
  getSystemErrorMessage: systemError(1),
  _extend: Object.assign,
  styleText,
  formatWithOptions: native.format,
  isArray: Array.isArray,
  isDeepStrictEqual: (a, b) => require('internal/equal').isDeepStrictEqual(a, b),
  parseArgs: (config) => require('internal/parse-args')(config),
  toUSVString: (text) => `${text}`.toWellFormed(),
  stripVTControlCharacters: (text) => text.replace(/\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g, ''),
  get TextEncoder() {
    return require('internal/encoding').TextEncoder;
  },
  get TextDecoder() {
    return require('internal/encoding').TextDecoder;
  },
};
