// `URL`, after the WHATWG URL Standard. A record's path is an array of segments, or a string if it is opaque.
'use strict';
const parseHost = require('internal/url-host');
const { URLSearchParams, link, percentEncode } = require('internal/search-params');

// The special schemes.
const DEFAULT_PORTS = { __proto__: null, ftp: '21', file: '', http: '80', https: '443', ws: '80', wss: '443' };
const isSpecial = (url) => url.scheme in DEFAULT_PORTS;

const encodeUser = (text) => percentEncode(text, /(?:[^!-~]|["#<>?^`{}/:;=@[\\\]|])+/g);
const encodePath = (text) => percentEncode(text, /(?:[^!-~]|["#<>?^`{}])+/g);
const encodeQuery = (url, text) => percentEncode(text, isSpecial(url) ? /(?:[^!-~]|["#<>'])+/g : /(?:[^!-~]|["#<>])+/g);
const encodeFragment = (text) => percentEncode(text, /(?:[^!-~]|["<>`])+/g);
const clean = (value) => `${value}`.replace(/[\t\n\r]/g, '');

function appendPath(url, start, text) {
  const path = [...start];
  const slashed = isSpecial(url) ? text.replaceAll('\\', '/') : text;
  encodePath(slashed)
    .split('/')
    .forEach((segment, index, all) => {
      const dots = segment.includes('%') ? segment.replace(/%2e/gi, '.') : segment;
      if (dots === '..') path.pop();
      if (dots !== '.' && dots !== '..') path.push(segment);
      else if (index === all.length - 1) path.push('');
    });
  url.path = path;
}

// These two give whether the text was valid.
function setPort(url, digits) {
  const port = digits && `${Number(digits)}`;
  if (port > 65535) return false;
  url.port = port === DEFAULT_PORTS[url.scheme] ? '' : port;
  return true;
}

function setHost(url, text) {
  const [, name, port] = text.match(/^(\[.*\]|[^:]*)(?::(\d*))?$/s) ?? [];
  if (name === undefined || (port !== undefined && (name === '' || url.scheme === 'file'))) return false;
  const host = url.scheme === 'file' && name === '' ? '' : parseHost(name, isSpecial(url));
  if (host === undefined) return false;
  url.host = url.scheme === 'file' && host === 'localhost' ? '' : host;
  return !port || setPort(url, port);
}

function setAuthorityAndPath(url, text) {
  const [, authority, path] = text.match(isSpecial(url) ? /^([^/\\]*)(.*)$/s : /^([^/]*)(.*)$/s);
  const at = authority.lastIndexOf('@');
  const credentials =
    at < 0
      ? ['', '', '']
      : authority
          .slice(0, at)
          .match(/^([^:]*):?(.*)$/s)
          .map(encodeUser);
  [, url.username, url.password] = credentials;
  [url.port, url.path] = ['', []];
  if (path !== '' || isSpecial(url)) appendPath(url, [], path.slice(1));
  return setHost(url, authority.slice(at + 1));
}

function parse(input, base) {
  const trimmed = clean(input).replace(/^[\0- ]+|(?<![\0- ])[\0- ]+$/g, '');
  const [, given, text, query, fragment] = trimmed.match(
    /^(?:([a-z][a-z\d+.-]*):)?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is,
  );
  const scheme = given?.toLowerCase() ?? base?.scheme;
  if (!scheme) return undefined;
  const isRelative = !given || (scheme === base?.scheme && isSpecial(base));
  const url = isRelative
    ? { ...base }
    : { scheme, username: '', password: '', host: scheme === 'file' ? '' : undefined, port: '', path: [] };
  const slashes = text.match(isSpecial(url) ? /^[/\\]*/ : /^\/*/)[0].length;
  const isNetwork = isSpecial(url) && scheme !== 'file';
  if (typeof url.path === 'string') {
    if (trimmed[0] !== '#') return undefined;
  } else if (slashes >= 2 || (isNetwork && !isRelative)) {
    if (!setAuthorityAndPath(url, text.slice(isNetwork ? slashes : 2))) return undefined;
  } else if (slashes === 1) {
    appendPath(url, [], text.slice(1));
  } else if (!isRelative && !isSpecial(url)) {
    url.path = percentEncode(text, /[^ -~]+/g);
  } else if (text !== '' || !isRelative) {
    appendPath(url, url.path.slice(0, -1), text);
  }
  if (text !== '' || query !== undefined) url.query = query && encodeQuery(url, query);
  url.fragment = fragment && encodeFragment(fragment);
  return url;
}

function resolve(input, base) {
  const parsedBase = base === undefined ? undefined : parse(base);
  return base !== undefined && !parsedBase ? undefined : parse(input, parsedBase);
}

function invalid(input) {
  throw Object.assign(require('internal/errors').coded(TypeError, 'ERR_INVALID_URL', 'Invalid URL'), {
    input: `${input}`,
  });
}

const prefixed = (mark, text) => (text === undefined ? '' : mark + text);
const SHOWN = [
  'href',
  'origin',
  'protocol',
  'username',
  'password',
  'host',
  'hostname',
  'port',
  'pathname',
  'search',
  'searchParams',
  'hash',
];

class URL {
  #url;
  #params;

  constructor(input, base) {
    this.#url = resolve(input, base) ?? invalid(input);
  }

  static canParse(input, base) {
    return resolve(input, base) !== undefined;
  }
  static parse(input, base) {
    return URL.canParse(input, base) ? new URL(input, base) : null;
  }

  #linkParams(params) {
    this.#params =
      params &&
      link(params, this.#url.query ?? '', (query) => {
        this.#url.query = query || undefined;
      });
    return params;
  }

  get #isAddressed() {
    return Boolean(this.#url.host) && this.#url.scheme !== 'file';
  }

  get href() {
    const { scheme, username, password, host, query, fragment } = this.#url;
    const user = username || password ? `${username}${password && `:${password}`}@` : '';
    const authority = host !== undefined ? `//${user}${this.host}` : this.pathname.startsWith('//') ? '/.' : '';
    return `${scheme}:${authority}${this.pathname}${prefixed('?', query)}${prefixed('#', fragment)}`;
  }

  get origin() {
    return isSpecial(this.#url) && this.#isAddressed ? `${this.protocol}//${this.host}` : 'null';
  }
  get protocol() {
    return `${this.#url.scheme}:`;
  }
  get username() {
    return this.#url.username;
  }
  get password() {
    return this.#url.password;
  }
  get host() {
    return this.hostname + (this.port && `:${this.port}`);
  }
  get hostname() {
    return this.#url.host ?? '';
  }
  get port() {
    return this.#url.port;
  }
  get pathname() {
    return this.#url.path.map?.((segment) => `/${segment}`).join('') ?? this.#url.path;
  }
  get search() {
    return prefixed('?', this.#url.query || undefined);
  }
  get hash() {
    return prefixed('#', this.#url.fragment || undefined);
  }
  get searchParams() {
    return this.#params ?? this.#linkParams(new URLSearchParams());
  }
  get [Symbol.toStringTag]() {
    return 'URL';
  }

  set username(value) {
    if (this.#isAddressed) this.#url.username = encodeUser(`${value}`);
  }
  set password(value) {
    if (this.#isAddressed) this.#url.password = encodeUser(`${value}`);
  }
  set host(value) {
    if (Array.isArray(this.#url.path)) setHost(this.#url, clean(value).match(/^[^/?#]*/)[0]);
  }
  set hostname(value) {
    if (!/:\d*$/.test(value)) this.host = value;
  }
  set port(value) {
    if (this.#isAddressed && /^(\d|$)/.test(value)) setPort(this.#url, clean(value).match(/^\d*/)[0]);
  }
  set pathname(value) {
    if (Array.isArray(this.#url.path)) appendPath(this.#url, [], clean(value).replace(/^\//, ''));
  }
  set hash(value) {
    this.#url.fragment = `${value}` === '' ? undefined : encodeFragment(clean(value).replace(/^#/, ''));
  }

  set href(value) {
    this.#url = parse(value) ?? invalid(value);
    this.#linkParams(this.#params);
  }

  set search(value) {
    this.#url.query = `${value}` === '' ? undefined : encodeQuery(this.#url, clean(value).replace(/^\?/, ''));
    this.#linkParams(this.#params);
  }

  set protocol(value) {
    const scheme = clean(value)
      .toLowerCase()
      .match(/^[a-z][a-z\d+.-]*(?=:|$)/)?.[0];
    if (!scheme || isSpecial({ scheme }) !== isSpecial(this.#url) || this.#url.host === '') return;
    this.#url.scheme = scheme;
    setPort(this.#url, this.port);
  }

  toString() {
    return this.href;
  }
  toJSON() {
    return this.href;
  }

  [Symbol.for('nodejs.util.inspect.custom')](_, options, inspect) {
    return `URL ${inspect(Object.fromEntries(SHOWN.map((name) => [name, this[name]])), options)}`;
  }
}

return { URL, URLSearchParams };
