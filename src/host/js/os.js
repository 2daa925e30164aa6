'use strict';
const native = require('native/process');
const { readFile } = require('native/files');

const env = () => require('process').env;
const numbersIn = (file) => readFile(file, 'utf8').split(' ').map(Number);
const memory = (field) => Number(readFile('/proc/meminfo', 'utf8').match(`${field}: *(\\d+)`)[1]) * 1024;

// In the order of their numbers on x86-64 Linux.
const SIGNALS =
  'HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP ' +
  'TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS';

function cpus() {
  const models = readFile('/proc/cpuinfo', 'utf8').matchAll(/^model name\s*: (.*)[^]*?^cpu MHz\s*: (\d+)/gm);
  const clocks = readFile('/proc/stat', 'utf8').match(/^cpu\d.*/gm);
  return Array.from(models, ([, model, speed], index) => {
    const [, user, nice, sys, idle, , irq] = clocks[index].split(' ').map((ticks) => ticks * 10);
    return { model, speed: Number(speed), times: { user, nice, sys, idle, irq } };
  });
}

function userInfo() {
  const [, , uid, gid] = native.ids();
  const users = readFile('/etc/passwd', 'utf8')
    .split('\n')
    .map((line) => line.split(':'));
  const [username, , , , , homedir, shell] = users.find((fields) => fields[2] === `${uid}`) ?? [env().USER];
  return { __proto__: null, uid, gid, username, homedir, shell };
}

return {
  EOL: '\n',
  devNull: '/dev/null',
  constants: {
    signals: Object.fromEntries(SIGNALS.split(' ').map((name, index) => [`SIG${name}`, index + 1])),
    errno: Object.fromEntries(native.errors().map(([number, name]) => [name, number])),
  },
  platform: () => 'linux',
  arch: () => 'x64',
  endianness: () => 'LE',
  type: () => native.uname()[0],
  hostname: () => native.uname()[1],
  release: () => native.uname()[2],
  version: () => native.uname()[3],
  machine: () => native.uname()[4],
  homedir: () => env().HOME ?? userInfo().homedir,
  tmpdir: () => (env().TMPDIR || env().TMP || env().TEMP || '/tmp').replace(/(.)\/$/, '$1'),
  totalmem: () => memory('MemTotal'),
  freemem: () => memory('MemAvailable'),
  uptime: () => numbersIn('/proc/uptime')[0],
  loadavg: () => numbersIn('/proc/loadavg').slice(0, 3),
  availableParallelism: native.parallelism,
  cpus,
  userInfo,
};
