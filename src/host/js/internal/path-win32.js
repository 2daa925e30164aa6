// Windows paths: a drive or a share, and then what the POSIX flavour makes of the rest.
'use strict';
const posix = require('path');
const { expectType } = require('internal/errors');

const ROOT = /^(?:([\\/]{2}[^\\/]+[\\/]+[^\\/]+)|([a-z]:))?/i;
const forward = (text) => text.replaceAll('\\', '/');
const backward = (text) => text.replaceAll('/', '\\');

// The drive or share as it is written, and the rest with forward slashes. A share is always absolute.
function split(text) {
  const [device, share] = ROOT.exec(expectType('path', 'string', text));
  return { device, rest: forward(text.slice(device.length)) || (share ? '/' : '') };
}

const assemble = (device, rest) => backward(device.replace(/(?<=[^\\/])[\\/]+/, '/') + rest);
const isAbsolute = (text) => split(text).rest[0] === '/';

function normalize(text) {
  const { device, rest } = split(text);
  return assemble(device, posix.normalize(rest));
}

function join(...parts) {
  const given = parts.filter((part) => expectType('path', 'string', part) !== '');
  const whole = given.join('\\');
  // Only a first part that starts like a share makes one.
  return normalize(/^[\\/]{2}[^\\/]/.test(given[0]) ? whole : whole.replace(/^[\\/]+/, '\\'));
}

function resolve(...texts) {
  const parts = texts.map(split);
  const { device = '' } = parts.findLast((part) => part.device !== '') ?? {};
  const onDevice = parts.filter((part) => part.device === '' || part.device.toLowerCase() === device.toLowerCase());
  return assemble(device, posix.resolve(...onDevice.map((part) => part.rest)));
}

function relative(from, to) {
  const [source, target] = [from, to].map((text) => split(resolve(text)));
  if (source.device.toLowerCase() !== target.device.toLowerCase()) return resolve(to);
  const steps = posix.relative(source.rest.toLowerCase(), target.rest.toLowerCase()).split('/');
  const names = target.rest.split('/');
  // The steps down keep their case.
  return steps.map((step, index) => (step === '..' || step === '' ? step : names.at(index - steps.length))).join('\\');
}

function parse(text) {
  const { device, rest } = split(text);
  const parts = posix.parse(rest);
  const prefix = (part) => text.slice(0, device.length + part.length);
  return { ...parts, root: prefix(parts.root), dir: prefix(parts.dir) };
}

function format({ root = '', dir, ...name }) {
  return (!dir || dir === root ? root : `${dir}\\`) + posix.format(name);
}

const win32 = {
  sep: '\\',
  delimiter: ';',
  posix,
  isAbsolute,
  normalize,
  join,
  resolve,
  relative,
  parse,
  format,
  dirname: (text) => parse(text).dir || '.',
  basename: (text, suffix) =>
    posix.basename(forward(expectType('path', 'string', text).replace(/^[a-z]:/i, '')), suffix),
  extname: (text) => posix.extname(win32.basename(text)),
  toNamespacedPath: (text) =>
    resolve(text)
      .replace(/^\\\\(?![?.])/, '\\\\?\\UNC\\')
      .replace(/^[a-z]:/i, '\\\\?\\$&'),
};
return Object.assign(win32, { win32 });
