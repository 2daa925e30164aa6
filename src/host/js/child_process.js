'use strict';
const { Buffer } = require('buffer');
const { signals } = require('os').constants;
const process = require('process');
const { run } = require('native/process');

// The error numbers for which a child is stopped.
const PROBLEMS = { 105: 'ENOBUFS', 110: 'ETIMEDOUT' };

const withoutArguments = (args, options) => (Array.isArray(args) ? [args, options ?? {}] : [[], args ?? options ?? {}]);

function streamsOf({ stdio = 'pipe', input }) {
  return [0, 1, 2].map((fd) => {
    const choice = (typeof stdio === 'string' ? stdio : stdio[fd]) ?? 'pipe';
    return fd === 0 && input !== undefined ? 'pipe' : choice === 'inherit' ? fd : (choice.fd ?? choice);
  });
}

// What the host needs in order to start a child.
function commandOf(name, given, options) {
  const { shell, cwd, env = process.env } = options;
  const [file, ...args] = shell
    ? [shell === true ? '/bin/sh' : shell, '-c', [name, ...given].join(' ')]
    : [name, ...given];
  return {
    file,
    args: args.map(String),
    stdio: streamsOf(options),
    cwd: cwd?.href ? require('url').fileURLToPath(cwd) : cwd || undefined,
    env: Object.entries(env)
      .filter(([, value]) => value !== undefined)
      .map((pair) => pair.join('=')),
  };
}

const failureIn =
  (call, { file, args }) =>
  (code, errno) => {
    const details = { errno, code, syscall: `${call} ${file}`, path: file, spawnargs: args };
    return Object.assign(new Error(`${call} ${file} ${code}`), details);
  };

function spawn(name, ...rest) {
  const [args, options] = withoutArguments(...rest);
  const command = commandOf(name, args, options);
  return new (require('internal/spawn').ChildProcess)(command, options, failureIn('spawn', command));
}

function spawnSync(name, ...rest) {
  const [args, options] = withoutArguments(...rest);
  const { input = '', encoding = 'buffer', killSignal = 'SIGTERM', timeout, maxBuffer = 1 << 20 } = options;
  const command = commandOf(name, args, options);
  const failure = failureIn('spawnSync', command);
  let result;
  try {
    const limits = { timeout, maxBuffer, killSignal: signals[killSignal] ?? killSignal };
    result = run({ ...command, ...limits, input: Buffer.from(input), prototype: Buffer.prototype });
  } catch (error) {
    if (!error.errno) throw error;
    return { error: failure(error.code, error.errno), status: null, signal: null, output: null, pid: 0 };
  }
  const { pid, status, problem } = result;
  const [stdout, stderr] = [result.stdout, result.stderr].map((bytes, index) => {
    if (command.stdio[index + 1] !== 'pipe') return null;
    return encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes;
  });
  const signal = Object.keys(signals).find((name) => signals[name] === result.signal) ?? null;
  const error = problem && { error: failure(PROBLEMS[problem], -problem) };
  return { ...error, status, signal, output: [null, stdout, stderr], pid, stdout, stderr };
}

function execFileSync(command, ...rest) {
  const [args, options] = withoutArguments(...rest);
  const { error, ...result } = spawnSync(command, args, options);
  if (!options.stdio && result.stderr) process.stderr.write(result.stderr);
  if (!error && result.status === 0) return result.stdout;
  const complaint = result.stderr?.length > 0 ? `\n${result.stderr}` : '';
  throw Object.assign(error ?? new Error(`Command failed: ${[command, ...args].join(' ')}${complaint}`), result);
}

function execFile(command, ...rest) {
  const callback = typeof rest.at(-1) === 'function' ? rest.pop() : () => {};
  const [args, options] = withoutArguments(...rest);
  const [child, cmd] = [spawn(command, args, { ...options, stdio: 'pipe' }), [command, ...args].join(' ')];
  require('internal/spawn').gather(child, options, (problem, code, signal, stdout, stderr) => {
    const failed = () =>
      Object.assign(new Error(`Command failed: ${cmd}\n${stderr}`), { code, killed: child.killed, signal });
    callback(problem || code !== 0 ? Object.assign(problem ?? failed(), { cmd }) : null, stdout, stderr);
  });
  return child;
}

const inShell = (options) => ({ ...options, shell: options?.shell || true });
const execSync = (command, options) => execFileSync(command, inShell(options));
const exec = (command, ...rest) => execFile(command, inShell(rest[0]), rest.at(-1));

for (const start of [exec, execFile]) {
  start[Symbol.for('nodejs.util.promisify.custom')] = (...values) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    const child = start(...values, (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
    );
    return Object.assign(promise, { child });
  };
}

const fork = require('internal/errors').unsupported('child_process.fork');

return require('internal/lazy')(
  { spawn, spawnSync, execSync, execFileSync, exec, execFile, fork },
  { ChildProcess: () => require('internal/spawn').ChildProcess },
);
