// Owners, times, open directories, and data in pieces.
const fs = require('fs');
const { promisify, parseEnv, getSystemErrorName } = require('util');

const root = fs.mkdtempSync(`${require('os').tmpdir()}/directories-`);
process.chdir(root);
process.on('exit', () => fs.rmSync(root, { recursive: true }));

(async () => {
  await fs.promises.writeFile('a', ['x', Buffer.from('é')]);
  const fd = fs.openSync('a', 'a+');
  console.log(fs.writevSync(fd, [Buffer.from('y'), Uint8Array.of(122)]), await promisify(fs.read)(fd, Buffer.alloc(5), 0, 5, 0));
  fs.symlinkSync('a', 'link');
  fs.utimesSync('link', 1, new Date(1500));
  fs.lutimesSync('link', 3, 4);
  fs.chownSync('a', process.geteuid(), -1);
  console.log(fs.statSync('link').mtimeMs, fs.lstatSync('link').mtimeMs);
  const entries = await Array.fromAsync(await fs.promises.opendir('.'), (entry) => `${entry.name} ${entry.isFile()}`);
  console.log(entries.sort());

  console.log(fs.mkdirSync('d/e/.f', { recursive: true }), fs.statSync('d', { bigint: true }).isDirectory());
  ['d/1.js', 'd/e/2.js', 'd/e/3.ts', 'd/e/.f/4.js'].forEach((name) => fs.writeFileSync(name, ''));
  for (const pattern of ['**/*.js', 'd/**', '*/e/[!1].{js,ts}', '?', 'd/*/.*/*', 'none/*']) {
    console.log(fs.globSync(pattern).sort().join(), require('path').matchesGlob('d/e/2.js', pattern));
  }

  function Derived(...values) {
    fs.ReadStream.apply(this, values);
  }
  Object.setPrototypeOf(Derived.prototype, fs.ReadStream.prototype);
  console.log(await new Derived('a', 'utf8').toArray());
  console.log(parseEnv('# no\r\nA = 1 # one\nB="x\\ny"\nexport C=\'#\''), getSystemErrorName(-require('constants').ENOENT));
  const decoder = new TextDecoder('utf-16be');
  console.log(decoder.decode(Uint8Array.of(0xfe, 0xff, 0), { stream: true }) + decoder.decode(Uint8Array.of(0xe9)));
})();
