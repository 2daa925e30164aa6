// The built-in JavaScript. A host module is a function's body, as a CommonJS module is.
const { configs } = require('@eslint/js');

const timers = ['setTimeout', 'setInterval', 'setImmediate', 'clearTimeout', 'clearInterval', 'clearImmediate'];

module.exports = [
  configs.recommended,
  { languageOptions: { sourceType: 'commonjs' }, rules: { 'no-control-regex': 'off' } },
  {
    files: ['src/host/**'],
    languageOptions: { globals: Object.fromEntries(timers.map((name) => [name, 'readonly'])) },
  },
  // These functions are cut out by name, and their helpers come from Rust.
  { files: ['src/builtins/**'], rules: { 'no-undef': 'off', 'no-unused-vars': 'off' } },
];
