// Children that run beside the program, and signals.
const { spawn, exec, execFile } = require('child_process');
const { once } = require('events');
const { text } = require('stream/consumers');
const { promisify } = require('util');

(async () => {
  // More than a pipe holds, in both directions at once.
  const upper = spawn('tr', ['a-z', 'A-Z']);
  upper.stdin.end('é'.repeat(1e5) + 'end');
  const [output, ending] = await Promise.all([text(upper.stdout), once(upper, 'close')]);
  console.log(output.length, output.slice(-5), ending, upper.exitCode);

  const echo = spawn('cat');
  for (const word of ['one', 'two']) {
    echo.stdin.write(word);
    console.log(`${await once(echo.stdout, 'data')}`);
  }
  console.log(echo.kill(), await once(echo, 'close'), echo.killed, echo.kill());

  const missing = spawn('no-such-program');
  missing.on('error', (error) => console.log(error.message, error.code));
  console.log(await new Promise((resolve) => missing.on('close', resolve)));

  console.log(await once(spawn('echo unread; exit 4', { shell: true }), 'close'));
  console.log(await promisify(exec)('echo $A; echo b >&2', { env: { A: 'a' } }));
  for (const [command, options] of [['echo no >&2; exit 3'], ['exec sleep 9', { timeout: 20 }], ['exec yes', { maxBuffer: 3 }]]) {
    const { message, code, signal, killed, stdout } = await promisify(exec)(command, options).catch((error) => error);
    console.log([message, code, signal, killed, stdout]);
  }
  await new Promise((resolve) => execFile('cat', (_, out) => resolve(console.log(out))).stdin.end('fed'));

  const alive = setInterval(() => {}, 1000);
  setImmediate(() => process.kill(process.pid, 'SIGUSR2'));
  console.log(await once(process, 'SIGUSR2'));
  clearInterval(alive);

  // Without a listener, a signal has its usual effect again.
  const code = `process.once('SIGTERM', () => console.log('caught')); console.log('ready'); setInterval(() => {}, 1e3)`;
  const child = spawn(process.execPath, ['-e', code]);
  child.stdout.on('data', (line) => child.kill() && process.stdout.write(line));
  console.log(await once(child, 'close'));
})();
