const util = require('util');
const { log } = console;

const options = { name: { type: 'string', short: 'n' }, all: { type: 'boolean', short: 'a' }, tag: { type: 'string', multiple: true, default: [] } };
log(util.parseArgs({ args: ['-anx', '--tag=1', '--tag', '2', 'file', '--', '-z'], options, allowPositionals: true }));
for (const args of [['--other'], ['--name'], ['--all=1'], ['file']]) {
  try {
    util.parseArgs({ args, options });
  } catch (error) {
    log(error.code, error.message);
  }
}

const samples = [new Date(), /a/, new Map(), new Set(), new WeakMap(), Promise.resolve(), new Proxy({}, {}), new Error(), Object(1), new Uint8Array(),
  new DataView(new ArrayBuffer()), new ArrayBuffer(), async () => {}, function* () {}, {}];
const checks = ['Date', 'RegExp', 'Map', 'Set', 'WeakMap', 'Promise', 'Proxy', 'NativeError', 'BoxedPrimitive', 'TypedArray', 'Uint8Array',
  'DataView', 'AnyArrayBuffer', 'AsyncFunction', 'GeneratorFunction'];
for (const sample of samples) log(checks.filter((name) => util.types[`is${name}`](sample)).join());

log([util.styleText(['bold', 'red'], 'x', { validateStream: false }), util.stripVTControlCharacters('\x1b[1mplain\x1b[22m')]);
util.promisify((a, callback) => callback(null, a * 2))(21).then(log);
util.callbackify(async () => { throw new Error('failed'); })((error) => log(error.message));
performance.mark('start');
log(performance.measure('span', 'start').entryType, typeof process.hrtime.bigint(), require('os').type());
