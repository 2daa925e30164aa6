// The class of CommonJS modules. Packages replace its underscored methods to change how files are found and compiled.
'use strict';
const native = require('native/modules');
const { builtinModules, cache, prototype } = native;

const isBuiltin = (name) => builtinModules.includes(`${name}`.replace(/^node:/, ''));
const extensionOf = (filename) => filename.slice(filename.lastIndexOf('.'));

function Module(id = '', parent = undefined) {
  return Object.setPrototypeOf(native.create(id, parent), new.target?.prototype ?? prototype);
}

function compile(code, filename) {
  return native.execute(this, filename, `${code}`);
}

function loadScript(module, filename) {
  if (module._compile === compile) native.execute(module, filename);
  else module._compile(require('fs').readFileSync(filename, 'utf8'), filename);
}

function resolveFilename(request, parent, _, options) {
  const resolve = (suffix) => native.resolve(parent?.filename ?? '', request + suffix, options);
  try {
    return resolve('');
  } catch (error) {
    const added = error.code === 'MODULE_NOT_FOUND' ? Object.keys(Module._extensions).filter((end) => !usual[end]) : [];
    for (const suffix of [...added, ...added.map((end) => `/index${end}`)]) {
      try {
        return resolve(suffix);
      } catch {
        // The first error names what was asked for.
      }
    }
    throw error;
  }
}

function createRequire(given) {
  const path = `${given}`.startsWith('file:') ? require('url').fileURLToPath(given) : given;
  const module = new Module(path.endsWith('/') ? `${path}index.js` : path);
  return native.requireOf(module, module.filename);
}

Object.defineProperty(prototype, 'constructor', { value: Module, writable: true });
Object.assign(prototype, {
  _compile: compile,
  load(filename) {
    this.filename = filename;
    (Module._extensions[extensionOf(filename)] ?? Module._extensions['.js'])(this, filename);
    this.loaded = true;
  },
});

const loadAsIs = (module, filename) => native.execute(module, filename);
const usual = { '.js': loadScript, '.json': loadAsIs, '.node': loadAsIs };
const wrapper = ['(function (exports, require, module, __filename, __dirname) { ', '\n});'];

return Object.assign(Module, {
  Module,
  prototype,
  builtinModules,
  isBuiltin,
  createRequire,
  wrapper,
  wrap: (code) => wrapper.join(code),
  globalPaths: [],
  _cache: cache,
  _extensions: { __proto__: null, ...usual },
  _nodeModulePaths: native.searchPaths,
  _resolveFilename: resolveFilename,
  _load(request, parent, isMain) {
    const target = isBuiltin(request) ? request : Module._resolveFilename(request, parent, isMain);
    return isBuiltin(target) ? require(target.replace(/^node:/, '')) : native.load(target, parent);
  },
});
