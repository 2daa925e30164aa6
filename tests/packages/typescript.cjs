// Checks and compiles a small project with tsc, which has to find the errors in one of its files.
const { spawnSync } = require('child_process');
const fs = require('fs');

fs.rmSync('built', { recursive: true, force: true });
const run = (...command) => {
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: 'utf8' });
  console.log(status, stdout, stderr);
};
run(require.resolve('typescript/bin/tsc'), '--project', 'project', '--pretty');
for (const file of fs.readdirSync('built').sort()) console.log(file, fs.readFileSync(`built/${file}`, 'utf8'));
run('built/main.js');
