'use strict';

function check(value, name = 'path') {
  return typeof value === 'string' ? value : require('internal/errors').expectType(name, 'string', value);
}

// The segments that remain once `.` and `..` are applied.
function segments(text, isRooted) {
  const kept = [];
  for (const segment of text.split('/')) {
    if (segment === '..' && kept.length > 0 && kept.at(-1) !== '..') kept.pop();
    else if (segment !== '' && segment !== '.' && !(segment === '..' && isRooted)) kept.push(segment);
  }
  return kept;
}

// Where the last segment starts and ends, slashes after it aside.
function lastSegment(text) {
  let end = check(text).length;
  while (text[end - 1] === '/') end--;
  return [end === 0 ? 0 : text.lastIndexOf('/', end - 1) + 1, end];
}

const isAbsolute = (text) => check(text)[0] === '/';

function normalize(text) {
  const [isRooted, body] = [isAbsolute(text), segments(text, isAbsolute(text)).join('/')];
  if (isRooted && body === '') return '/';
  return (isRooted ? '/' : '') + (body || '.') + (text.endsWith('/') ? '/' : '');
}

const join = (...parts) => normalize(parts.filter((part) => check(part) !== '').join('/'));

function resolve(...parts) {
  const first = parts.findLastIndex((part, index) => check(part, `paths[${index}]`)[0] === '/');
  const whole = first < 0 ? [require('process').cwd(), ...parts] : parts.slice(first);
  return `/${segments(whole.join('/'), true).join('/')}`;
}

function relative(from, to) {
  const [source, target] = [check(from, 'from'), check(to, 'to')].map((text) => segments(resolve(text), true));
  let shared = 0;
  while (shared < source.length && source[shared] === target[shared]) shared++;
  return [...source.slice(shared).fill('..'), ...target.slice(shared)].join('/');
}

function dirname(text) {
  const [start] = lastSegment(text);
  if (start <= 1) return isAbsolute(text) ? '/' : '.';
  return start === 2 && isAbsolute(text) ? '//' : text.slice(0, start - 1);
}

function basename(text, suffix = '') {
  const name = check(text).slice(...lastSegment(text));
  const isCut = check(suffix, 'suffix') !== '' && name.endsWith(suffix) && (name !== suffix || text === suffix);
  return isCut ? name.slice(0, -suffix.length) : name;
}

function extname(text) {
  const name = basename(text);
  return name.lastIndexOf('.') > 0 && name !== '..' ? name.slice(name.lastIndexOf('.')) : '';
}

function parse(text) {
  const [[start], base, ext, root] = [lastSegment(text), basename(text), extname(text), isAbsolute(text) ? '/' : ''];
  return {
    root,
    dir: start > 1 ? text.slice(0, start - 1) : root,
    base,
    ext,
    name: base.slice(0, base.length - ext.length),
  };
}

function format({ root = '', dir, base, name = '', ext = '' }) {
  const file = base || name + (ext === '' || ext[0] === '.' ? ext : `.${ext}`);
  return !dir || dir === root ? root + file : `${dir}/${file}`;
}

const path = {
  sep: '/',
  delimiter: ':',
  toNamespacedPath: (text) => text,
  matchesGlob: (text, pattern) => require('internal/glob').matchesGlob(text, pattern),
  isAbsolute,
  normalize,
  join,
  resolve,
  relative,
  dirname,
  basename,
  extname,
  parse,
  format,
};
return require('internal/lazy')(Object.assign(path, { posix: path }), { win32: () => require('internal/path-win32') });
