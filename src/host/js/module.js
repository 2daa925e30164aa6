'use strict';
const { createRequire, builtinModules, cache } = require('native/modules');

const isBuiltin = (name) => builtinModules.includes(`${name}`.replace(/^node:/, ''));

const Module = { createRequire, builtinModules, isBuiltin, _cache: cache };
return Object.assign(Module, { Module });
