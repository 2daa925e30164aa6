// `URLSearchParams`, and the percent-encoding that all URLs use.
'use strict';
const native = require('native/encoding');

// Encodes the characters that a global pattern matches, as UTF-8.
const percentEncode = (text, pattern) =>
  text.replace(pattern, (run) => native.decode(native.encode(run), 'hex').toUpperCase().replace(/../g, '%$&'));
const percentDecode = (text) =>
  text.replace(/(?:%[\da-f]{2})+/gi, (run) => native.decode(native.encode(run.replaceAll('%', ''), 'hex')));

const encodeField = (text) => percentEncode(text, /[^\w*.\- ]+/g).replaceAll(' ', '+');
const toText = (value) => `${value}`.toWellFormed();

function parse(query) {
  return query
    .split('&')
    .filter(Boolean)
    .map((field) => {
      const [, name, value] = field.replaceAll('+', ' ').match(/^([^=]*)=?(.*)$/s);
      return [percentDecode(name), percentDecode(value)];
    });
}

// Gives parameters a new query, and the function to tell when they change.
let link;

class URLSearchParams {
  #pairs;
  #changed;

  static {
    link = (params, query, changed) => {
      params.#pairs = parse(query);
      params.#changed = changed;
      return params;
    };
  }

  constructor(from = '') {
    if (Object(from) !== from) this.#pairs = parse(toText(from).replace(/^\?/, ''));
    else
      this.#pairs = Array.from(from[Symbol.iterator] ? from : Object.entries(from), ([name, value]) => [
        toText(name),
        toText(value),
      ]);
  }

  #replace(pairs) {
    this.#pairs = pairs;
    this.#changed?.(this.toString());
  }

  static #matcher(name, value) {
    return (pair) => pair[0] === toText(name) && (value === undefined || pair[1] === toText(value));
  }

  get size() {
    return this.#pairs.length;
  }
  get [Symbol.toStringTag]() {
    return 'URLSearchParams';
  }
  get(name) {
    return this.#pairs.find(URLSearchParams.#matcher(name))?.[1] ?? null;
  }
  getAll(name) {
    return this.#pairs.filter(URLSearchParams.#matcher(name)).map((pair) => pair[1]);
  }
  has(name, value) {
    return this.#pairs.some(URLSearchParams.#matcher(name, value));
  }
  delete(name, value) {
    this.#replace(this.#pairs.filter((pair) => !URLSearchParams.#matcher(name, value)(pair)));
  }
  sort() {
    this.#replace(this.#pairs.sort(([a], [b]) => (a < b ? -1 : Number(a > b))));
  }
  forEach(visit, self) {
    for (const [name, value] of this) visit.call(self, value, name, this);
  }
  keys() {
    return this.entries().map(([name]) => name);
  }
  values() {
    return this.entries().map(([, value]) => value);
  }
  *entries() {
    for (let index = 0; index < this.#pairs.length; index++) yield [...this.#pairs[index]];
  }
  [Symbol.iterator]() {
    return this.entries();
  }
  toString() {
    return this.#pairs.map((pair) => pair.map(encodeField).join('=')).join('&');
  }

  append(name, value) {
    this.#pairs.push([toText(name), toText(value)]);
    this.#replace(this.#pairs);
  }

  set(name, value) {
    const matches = URLSearchParams.#matcher(name);
    const first = this.#pairs.findIndex(matches);
    const others = this.#pairs.filter((pair) => !matches(pair));
    this.#replace(others.toSpliced(first < 0 ? others.length : first, 0, [toText(name), toText(value)]));
  }

  [Symbol.for('nodejs.util.inspect.custom')](_, options, inspect) {
    const entries = this.#pairs.map((pair) => pair.map((text) => inspect(text, options)).join(' => '));
    return entries.length === 0 ? 'URLSearchParams {}' : `URLSearchParams { ${entries.join(', ')} }`;
  }
}

return { URLSearchParams, link, percentEncode, percentDecode };
