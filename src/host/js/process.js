'use strict';
const EventEmitter = require('events');
const native = require('native/process');
const { nextTick, now } = require('native/loop');

// The release of Node.js whose behaviour is followed. Packages read this to choose their code paths.
const NODE = '26.0.0';

// As in Node, the working directory is asked for again only after `chdir`.
let directory;

const process = Object.create(Object.create(EventEmitter.prototype, { constructor: { value: function process() {} } }));
EventEmitter.call(process);

// A signal has its usual effect only while nothing listens for it.
function relay(name, isWanted) {
  if (typeof name === 'string' && name.startsWith('SIG')) require('internal/signals').relay(process, name, isWanted);
}
process.on('removeListener', (name) => relay(name, process.listenerCount(name) > 0));
process.on('newListener', (name) => relay(name, true));

require('internal/lazy')(process, {
  argv: () => [process.execPath, ...native.arguments()],
  argv0: () => process.execPath,
  execPath: native.execPath,
  env: () => new Proxy(native.environment(), { set: (env, name, value) => Reflect.set(env, name, `${value}`) }),
  pid: () => native.ids()[0],
  ppid: () => native.ids()[1],
  mainModule: () => require('native/modules').main(),
  allowedNodeEnvironmentFlags: () => new Set(),
  stdin: () => require('internal/stdin'),
  stdout: () => new (require('tty').WriteStream)(1),
  stderr: () => new (require('tty').WriteStream)(2),
});

function hrtime([seconds, nanoseconds] = [0, 0]) {
  const elapsed = Math.round(now() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(now() * 1e6));

function memoryUsage() {
  const { peak, heap } = native.usage();
  return { rss: peak, heapTotal: peak, heapUsed: heap, external: 0, arrayBuffers: 0 };
}
memoryUsage.rss = () => native.usage().peak;

let exitCode;
Object.defineProperty(process, 'exitCode', {
  get: () => exitCode,
  set(code) {
    const number = typeof code === 'string' && code !== '' && !Number.isNaN(+code) ? +code : (code ?? undefined);
    if (number !== undefined && !Number.isInteger(number)) require('internal/errors').expectInteger('code', number);
    exitCode = number;
  },
  enumerable: true,
});

return Object.assign(process, {
  title: 'grivet',
  version: `v${NODE}`,
  versions: { node: NODE, grivet: native.version },
  release: { name: 'node' },
  platform: 'linux',
  arch: 'x64',
  execArgv: [],
  features: {},
  config: { variables: {} },
  [Symbol.toStringTag]: 'process',
  cwd: () => (directory ??= native.cwd()),
  chdir(path) {
    directory = undefined;
    native.chdir(path);
  },
  nextTick,
  hrtime,
  memoryUsage,
  uptime: () => now() / 1000,
  getuid: () => native.ids()[2],
  getgid: () => native.ids()[3],
  geteuid: () => native.ids()[4],
  getegid: () => native.ids()[5],
  openStdin: () => process.stdin.resume(),
  abort: () => process.kill(process.pid, 'SIGABRT'),

  exit(code) {
    if (code !== undefined) process.exitCode = code;
    native.exit();
  },

  kill(pid, signal = 'SIGTERM') {
    const number = typeof signal === 'number' ? signal : require('os').constants.signals[signal];
    return native.kill(pid, number ?? require('internal/errors').wrongValue('signal', signal));
  },

  umask(mask) {
    const old = native.umask(typeof mask === 'string' ? parseInt(mask, 8) : mask);
    if (mask === undefined) native.umask(old);
    return old;
  },

  cpuUsage(before = { user: 0, system: 0 }) {
    const { user, system } = native.usage();
    return { user: user - before.user, system: system - before.system };
  },

  resourceUsage() {
    const { user, system, peak } = native.usage();
    return { userCPUTime: user, systemCPUTime: system, maxRSS: peak / 1024 };
  },

  getBuiltinModule(name) {
    return require('module').isBuiltin(name) ? require(name.replace(/^node:/, '')) : undefined;
  },

  loadEnvFile(path = '.env') {
    const settings = require('util').parseEnv(require('fs').readFileSync(path, 'utf8'));
    Object.entries(settings).forEach(([name, value]) => (process.env[name] ??= value));
  },

  emitWarning(message, type, code) {
    const details = typeof type === 'object' ? { name: type.type, code: type.code } : { name: type, code };
    const warning = message instanceof Error ? message : Object.assign(new Error(message), details);
    warning.name ??= 'Warning';
    nextTick(() => {
      process.stderr.write(`(grivet:${process.pid}) ${warning.code ? `[${warning.code}] ` : ''}${warning}\n`);
      process.emit('warning', warning);
    });
  },
});
