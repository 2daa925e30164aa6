// What packages do to the loader, to stack traces and to strings of code.
const fs = require('fs');
const os = require('os');
const path = require('path');
const vm = require('vm');

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'hooks-'));
process.on('exit', () => fs.rmSync(root, { recursive: true }));
const files = { 'a.txt': 'text', 'b.js': 'exports.n = N', 'c.js': 'module.exports = require("fake")' };
Object.entries(files).forEach(([name, text]) => fs.writeFileSync(path.join(root, name), text));

const Module = module.constructor;
console.log(Module === require('module'), module instanceof Module, Object.keys(require.extensions));
require.extensions['.txt'] = (module, file) => module._compile(`module.exports = '${fs.readFileSync(file)}'`, file);
const { '.js': loadScript } = Module._extensions;
Module._extensions['.js'] = (module, file) => {
  const compile = module._compile;
  module._compile = (code) => compile.call(module, code.replace('N', 5), file);
  loadScript(module, file);
};
const { _load: load } = Module;
Module._load = (request, ...rest) => (request === 'fake' ? 'faked' : load(request, ...rest));
console.log(['a', 'b', 'c'].map((name) => require(path.join(root, name))));

const made = new Module('made', module);
made.filename = path.join(root, 'made.js');
made._compile('exports.b = require("./b"); exports.name = __filename', made.filename);
console.log(made.exports.b, path.basename(made.exports.name), Module._nodeModulePaths('/a/b'));

function callers() {
  Error.prepareStackTrace = (_, sites) => sites;
  const [{ stack }, holder] = [new Error(), {}];
  Error.captureStackTrace(holder, callers);
  const found = [stack[0], holder.stack[0]];
  Error.prepareStackTrace = undefined;
  return found.map((site) => [site.getFunctionName(), site.getFileName() === __filename, site.getLineNumber()]);
}
(function outer() {
  console.log(callers(), typeof new Error().stack);
})();

const renamed = Object.assign(new Error('old'), { name: 'Renamed', message: 'new' });
console.log(renamed.stack.split('\n')[0], process.stdout instanceof require('stream').Writable);

const context = vm.createContext({ count: 1, log: console.log });
console.log(vm.runInContext('var made = ++count; function bump() { count++ } let hidden = 7; typeof require', context));
context.bump();
context.made = 10;
console.log(Object.keys(context).sort(), context.count, new vm.Script('made + hidden').runInContext(context));
console.log(vm.runInNewContext('[]') instanceof Array, vm.runInThisContext('[]') instanceof Array, vm.isContext({}));
console.log(vm.compileFunction('return a + b // sum', ['a', 'b'])(1, 2));
try {
  new vm.Script('let let');
} catch (error) {
  console.log(error.name);
}

process.chdir(root);
new Function('name', 'return import(name)')('./path.js.absent').catch((error) => {
  console.log(error.code, error.message.includes(__dirname));
});
