'use strict';
const { percentDecode } = require('internal/search-params');

const escape = (value) =>
  Object(value) === value || value === null || value === undefined ? '' : encodeURIComponent(value);

function parse(query = '', separator, equals) {
  const fields = { __proto__: null };
  for (const field of query.split(separator ?? '&').filter(Boolean)) {
    const [first, ...rest] = field.replaceAll('+', ' ').split(equals ?? '=');
    const [name, value] = [first, rest.join(equals ?? '=')].map(percentDecode);
    if (Array.isArray(fields[name])) fields[name].push(value);
    else fields[name] = name in fields ? [fields[name], value] : value;
  }
  return fields;
}

function stringify(fields, separator, equals) {
  const spell = ([name, values]) => [values].flat().map((value) => escape(name) + (equals ?? '=') + escape(value));
  return Object.entries(fields ?? {})
    .flatMap(spell)
    .join(separator ?? '&');
}

return { parse, stringify, escape, unescape: percentDecode, decode: parse, encode: stringify };
