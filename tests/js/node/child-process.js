const { spawnSync, execSync, execFileSync, exec } = require('child_process');
const { log } = console;

log(execSync('echo "$WORD"; pwd', { env: { WORD: 'hi' }, cwd: '/', encoding: 'utf8' }), execFileSync('echo', ['$HOME; a']));
log(spawnSync('cat', { input: 'x'.repeat(300_000) }).stdout.length);
const { status, signal, stdout, stderr } = spawnSync('sh', ['-c', 'echo out; echo err >&2; exit 3'], { encoding: 'utf8' });
log(status, signal, stdout, stderr);
log(spawnSync('./no-such-program').error.code, spawnSync('yes', { maxBuffer: 100 }).error.code);
const late = spawnSync('sleep', ['60'], { timeout: 10 });
log(late.error.code, late.signal, late.status);
spawnSync('echo', ['in order'], { stdio: 'inherit' });
try {
  execSync('exit 2');
} catch (error) {
  log(error.message, error.status);
}
process.env.ADDED = 1;
require('util').promisify(exec)('echo $ADDED').then(log);
