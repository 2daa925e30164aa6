// Shell patterns over paths: `*`, `**`, `?`, `[a-z]` and `{a,b}`. A wildcard matches no leading dot.
'use strict';
const path = require('path');

function expandBraces(pattern) {
  const match = /\{([^{}]*,[^{}]*)\}/.exec(pattern);
  if (!match) return [pattern];
  const [before, after] = [pattern.slice(0, match.index), pattern.slice(match.index + match[0].length)];
  return match[1].split(',').flatMap((choice) => expandBraces(before + choice + after));
}

// `**` and a plain name stand for themselves, and any other segment becomes a regular expression.
function compileSegment(segment) {
  if (segment === '**' || !/[*?[]/.test(segment)) return segment;
  const source = segment.replace(/\[([!^]?)([^\]]+)\]|\*+|[^]/gu, (token, negation, members) => {
    if (members) return `[${negation && '^'}${members.replaceAll('\\', '\\\\')}]`;
    return token[0] === '*' ? '.*' : token === '?' ? '.' : RegExp.escape(token);
  });
  return new RegExp(`^${segment[0] === '.' ? '' : '(?!\\.)'}${source}$`, 'su');
}

const compile = (pattern) => expandBraces(pattern).map((text) => path.normalize(text).split('/').map(compileSegment));
const fits = (name, segment) => (typeof segment === 'string' ? name === segment : segment.test(name));

function matches(names, [segment, ...rest]) {
  if (segment === undefined || names.length === 0) return segment === undefined && names.length === 0;
  if (segment !== '**') return fits(names[0], segment) && matches(names.slice(1), rest);
  if (matches(names, rest)) return true;
  return names[0][0] !== '.' && (names.length === 1 ? rest.length === 0 : matches(names.slice(1), [segment, ...rest]));
}

const matchesGlob = (text, pattern) =>
  compile(pattern).some((segments) => matches(path.normalize(text).split('/'), segments));

function glob(patterns, { cwd = '.', exclude = [] } = {}) {
  const fs = require('fs');
  const root = cwd.href ? require('url').fileURLToPath(cwd) : cwd;
  const isExcluded =
    typeof exclude === 'function' ? exclude : (text) => exclude.some((other) => matchesGlob(text, other));
  const found = new Set();

  function visit(place, [segment, ...rest]) {
    const status = !isExcluded(place) && fs.statSync(path.resolve(root, place), { throwIfNoEntry: false });
    if (!status) return;
    if (segment === undefined) found.add(place);
    if (segment === undefined || !status.isDirectory()) return;
    if (segment === '') return visit(place, rest);
    if (typeof segment === 'string' && segment !== '**') return visit(path.join(place, segment), rest);
    if (segment === '**') visit(place, rest);
    for (const entry of fs.readdirSync(path.resolve(root, place), { withFileTypes: true })) {
      const inner = path.join(place, entry.name);
      if (segment !== '**') {
        if (segment.test(entry.name)) visit(inner, rest);
      } else if (entry.name[0] !== '.') {
        if (entry.isDirectory()) visit(inner, [segment, ...rest]);
        else if (rest.length === 0) visit(inner, rest);
      }
    }
  }

  [patterns]
    .flat()
    .flatMap(compile)
    .forEach((segments) => visit(segments[0] === '' ? '/' : '.', segments));
  return [...found];
}

return { matchesGlob, glob };
