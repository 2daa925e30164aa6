// `url.parse` and its kin, which older packages use, and which also take relative references.
'use strict';
const querystring = require('querystring');
const { URL } = require('internal/url');

const FIELDS = 'protocol slashes auth host port hostname hash search query pathname path href'.split(' ');
const HIERARCHICAL = /^(?:https?|ftp|gopher|file|wss?):$/;
const AUTHORITY = /^(?:([^/?#]*)@)?(\[[^\]]*\]|[^:/?#]*)(?::(\d*))?/;
const escapeAll = (text, pattern) =>
  text.replace(pattern, (letter) => `%${letter.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

function Url() {
  FIELDS.forEach((name) => (this[name] = null));
}

function parse(text, parsesQuery, slashesDenoteHost) {
  if (text instanceof Url) return text;
  const url = new Url();
  const given = require('internal/errors').expectType('url', 'string', text).trim();
  let rest = given.replace(/^[^?#]*/, (start) => start.replaceAll('\\', '/'));
  const take = (pattern) => {
    const match = pattern.exec(rest);
    rest = rest.slice(match?.[0].length);
    return match;
  };
  url.protocol = take(/^[a-z0-9.+-]+:/i)?.[0].toLowerCase() ?? null;
  if ((url.protocol || slashesDenoteHost || /^\/\/[^@/]+@[^@/]/.test(rest)) && take(/^\/\//)) url.slashes = true;
  if (url.protocol !== 'javascript:' && (url.slashes || (url.protocol && !HIERARCHICAL.test(url.protocol)))) {
    const [, auth, name, port] = take(AUTHORITY);
    url.auth = auth === undefined ? null : decodeURIComponent(auth);
    url.port = port || null;
    url.host = name.toLowerCase() + (port ? `:${port}` : '');
    url.hostname = name.toLowerCase().replace(/^\[|\]$/g, '');
  }
  rest = escapeAll(rest, /[\t\n\r "'<>\\^`{|}]/g);
  url.pathname = take(/^[^?#]+/)?.[0] ?? (url.hostname && HIERARCHICAL.test(url.protocol) ? '/' : null);
  url.search = take(/^\?[^#]*/)?.[0] ?? null;
  url.query = parsesQuery ? querystring.parse(url.search?.slice(1)) : (url.search?.slice(1) ?? null);
  url.hash = rest || null;
  url.path = (url.pathname ?? '') + (url.search ?? '') || null;
  url.href = format(url);
  return url;
}

function format(url) {
  if (url instanceof URL) return url.href;
  if (typeof url === 'string') return parse(url).href;
  const marked = (mark, text) => (!text ? '' : text[0] === mark ? text : mark + text);
  const protocol = url.protocol ? url.protocol.replace(/:?$/, ':') : '';
  const name = url.hostname?.includes(':') ? `[${url.hostname}]` : url.hostname;
  const host = url.host || (name ? name + (url.port ? `:${url.port}` : '') : '');
  const auth = host && url.auth ? `${encodeURIComponent(url.auth).replaceAll('%3A', ':')}@` : '';
  const hasSlashes = url.slashes || (host && HIERARCHICAL.test(protocol)) || protocol === 'file:';
  const path = escapeAll(url.pathname ?? '', /[#?]/g);
  const search = url.search || (typeof url.query === 'object' ? querystring.stringify(url.query) : '');
  const start = hasSlashes ? `//${auth}${host}${marked('/', path)}` : auth + host + path;
  return protocol + start + escapeAll(marked('?', search), /#/g) + marked('#', url.hash);
}

// A base without a scheme borrows one, and a relative base borrows a root as well, deep enough for any `..`.
function resolve(from, to) {
  const root = `/${'-/'.repeat(`${from}/${to}`.split('..').length)}`;
  const { protocol, host, pathname, search, hash, href } = new URL(to, new URL(from, `relative://${root}`));
  if (protocol !== 'relative:') return href;
  if (host !== '') return href.slice(protocol.length);
  if (from[0] === '/' || to[0] === '/') return pathname + search + hash;
  const kept = /^\/(?:-\/)*/.exec(pathname)[0].slice(0, root.length);
  return '../'.repeat((root.length - kept.length) / 2) + pathname.slice(kept.length) + search + hash;
}

Object.assign(Url.prototype, {
  format() {
    return format(this);
  },
  resolve(to) {
    return resolve(format(this), to);
  },
});

return { Url, parse, format, resolve };
