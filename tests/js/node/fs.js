const fs = require('fs');
const { tmpdir } = require('os');
const { pipeline } = require('stream/promises');
const { log } = console;

function attempt(act) {
  try {
    log(act());
  } catch ({ code, errno, syscall, message }) {
    log(code, errno, syscall, message);
  }
}

const root = fs.mkdtempSync(`${tmpdir()}/grivet-`);
process.on('exit', () => fs.rmSync(root, { recursive: true }));
process.chdir(root);

fs.mkdirSync('a/b', { recursive: true });
fs.writeFileSync('a/é.txt', 'héllo\n');
fs.appendFileSync('a/é.txt', Buffer.from('more'));
fs.symlinkSync('é.txt', 'a/link');
log(fs.readFileSync('a/link', 'utf8'), fs.readFileSync('a/é.txt'), fs.readlinkSync('a/link'), fs.existsSync('z'));
log(fs.statSync('a/link').size, fs.lstatSync('a/link').isSymbolicLink(), fs.statSync('z', { throwIfNoEntry: false }));
log(fs.readdirSync('a', { withFileTypes: true }).map((entry) => [entry.name, entry.isDirectory(), entry.isFile()]));
fs.cpSync('a', 'c', { recursive: true });
fs.renameSync('c/é.txt', 'c/b/moved');
fs.copyFileSync('c/b/moved', 'c/b/moved');
fs.utimesSync('c/b/moved', 1, new Date(2000));
fs.chmodSync('c/b/moved', 0o600);
const { mtime, mode, size } = fs.statSync('c/b/moved');
log(fs.readdirSync('c', { recursive: true }).sort(), mtime, mode.toString(8), size);

const [fd, bytes] = [fs.openSync('f', 'w+'), Buffer.alloc(4)];
log(fs.writeSync(fd, 'abcdef'), fs.writeSync(fd, Buffer.from('XYZ'), 1, 2, 0), fs.readSync(fd, bytes, 1, 3, 1), bytes);
fs.ftruncateSync(fd, 3);
fs.closeSync(fd);
fs.writeSync(1, `${fs.readFileSync('f')}\n`);

attempt(() => fs.readFileSync('missing'));
attempt(() => fs.readFileSync('a'));
attempt(() => fs.mkdirSync('a'));
attempt(() => fs.mkdirSync('f/g', { recursive: true }));
attempt(() => fs.rmdirSync('a'));
attempt(() => fs.renameSync('missing', 'b'));
attempt(() => fs.writeFileSync('f', '', { flag: 'wx' }));
attempt(() => fs.writeFileSync('f', 5));
attempt(() => fs.statSync({}));

fs.readFile('f', 'utf8', async (error, text) => {
  log(error, text);
  await fs.promises.writeFile('p', 'one\ntwo\n');
  await fs.promises.access('missing').catch(({ code }) => log(code));
  const handle = await fs.promises.open('p');
  log((await handle.stat()).size);
  for await (const line of handle.readLines()) log(line);
  await pipeline(fs.createReadStream('p', { start: 1, end: 5, highWaterMark: 2 }), fs.createWriteStream('q'));
  log(await fs.promises.readFile('q', { encoding: 'utf8' }));
  fs.createReadStream('missing').on('error', ({ code }) => log(code));
});
log('end of script');
