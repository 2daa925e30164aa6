// Every child runs to its end before the call returns. `exec` and `execFile` only report later.
'use strict';
const { Buffer } = require('buffer');
const { signals } = require('os').constants;
const process = require('process');
const { spawn } = require('native/process');

// The error numbers for which a child is stopped.
const PROBLEMS = { 105: 'ENOBUFS', 110: 'ETIMEDOUT' };

const withoutArguments = (args, options) => (Array.isArray(args) ? [args, options ?? {}] : [[], args ?? options ?? {}]);

function streamsOf({ stdio = 'pipe', input }) {
  return [0, 1, 2].map((fd) => {
    const choice = (typeof stdio === 'string' ? stdio : stdio[fd]) ?? 'pipe';
    return fd === 0 && input !== undefined ? 'pipe' : choice === 'inherit' ? fd : (choice.fd ?? choice);
  });
}

function spawnSync(command, ...rest) {
  const [given, options] = withoutArguments(...rest);
  const { shell, cwd, env = process.env, input = '', encoding = 'buffer', killSignal = 'SIGTERM' } = options;
  const [file, ...args] = shell
    ? [shell === true ? '/bin/sh' : shell, '-c', [command, ...given].join(' ')]
    : [command, ...given];
  const stdio = streamsOf(options);
  const failure = (code, errno) => {
    const details = { errno, code, syscall: `spawnSync ${file}`, path: file, spawnargs: args };
    return Object.assign(new Error(`spawnSync ${file} ${code}`), details);
  };
  let result;
  try {
    result = spawn({
      file,
      stdio,
      args: args.map(String),
      cwd: cwd?.href ? require('url').fileURLToPath(cwd) : cwd || undefined,
      env: Object.entries(env)
        .filter(([, value]) => value !== undefined)
        .map((pair) => pair.join('=')),
      input: Buffer.from(input),
      timeout: options.timeout,
      maxBuffer: options.maxBuffer ?? 1 << 20,
      killSignal: signals[killSignal] ?? killSignal,
      prototype: Buffer.prototype,
    });
  } catch (error) {
    if (!error.errno) throw error;
    return { error: failure(error.code, error.errno), status: null, signal: null, output: null, pid: 0 };
  }
  const { pid, status, problem } = result;
  const [stdout, stderr] = [result.stdout, result.stderr].map((bytes, index) => {
    if (stdio[index + 1] !== 'pipe') return null;
    return encoding && encoding !== 'buffer' ? bytes.toString(encoding) : bytes;
  });
  const signal = Object.keys(signals).find((name) => signals[name] === result.signal) ?? null;
  const error = problem && { error: failure(PROBLEMS[problem], -problem) };
  return { ...error, status, signal, output: [null, stdout, stderr], pid, stdout, stderr };
}

function failureOf(result, command, args) {
  if (result.error || result.status === 0) return result.error;
  return new Error(
    `Command failed: ${[command, ...args].join(' ')}${result.stderr?.length > 0 ? `\n${result.stderr}` : ''}`,
  );
}

function execFileSync(command, ...rest) {
  const [args, options] = withoutArguments(...rest);
  const { error: problem, ...result } = spawnSync(command, args, options);
  if (!options.stdio && result.stderr) process.stderr.write(result.stderr);
  const error = failureOf({ ...result, error: problem }, command, args);
  if (error) throw Object.assign(error, result);
  return result.stdout;
}

function execFile(command, ...rest) {
  const callback = typeof rest.at(-1) === 'function' ? rest.pop() : () => {};
  const [args, options] = withoutArguments(...rest);
  const result = spawnSync(command, args, { encoding: 'utf8', ...options });
  const error = failureOf(result, command, args) ?? null;
  if (error)
    Object.assign(error, {
      code: error.code ?? result.status,
      signal: result.signal,
      cmd: [command, ...args].join(' '),
    });
  setImmediate(callback, error, result.stdout ?? '', result.stderr ?? '');
}

const inShell = (options) => ({ ...options, shell: options?.shell || true });
const execSync = (command, options) => execFileSync(command, inShell(options));
const exec = (command, options, callback = options) => execFile(command, inShell(options), callback);

for (const run of [exec, execFile]) {
  run[Symbol.for('nodejs.util.promisify.custom')] = (...values) =>
    new Promise((resolve, reject) => {
      run(...values, (error, stdout, stderr) =>
        error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr }),
      );
    });
}

return { spawnSync, execSync, execFileSync, exec, execFile };
