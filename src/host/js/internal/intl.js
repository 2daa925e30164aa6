// The parts of `Intl` that packages reach for, in American English. Most are the `toLocale` methods by another name,
// and refuse the same locales and options.
'use strict';

const checkLocale = (locales) => ''.localeCompare('', locales);

function choose(options, name, ...values) {
  const value = options[name] ?? values[0];
  if (!values.includes(value)) throw new RangeError(`Unsupported value for ${name}: ${value}`);
  return value;
}

// A class of which `make` gives an instance's methods, and more for `resolvedOptions` to show.
function service(name, make, resolved) {
  function Service(locales, options = {}) {
    const resolvedOptions = () => ({ locale: 'en-US', ...resolved?.(), ...options });
    return Object.assign(Object.create(Service.prototype), make(options, locales), { resolvedOptions });
  }
  Service.supportedLocalesOf = (locales = []) => [locales].flat().filter((tag) => /^en(-US)?$/i.test(tag));
  return Object.defineProperty(Service, 'name', { value: name });
}

function timeZone() {
  const { existsSync, realpathSync } = require('fs');
  const name = require('process').env.TZ ?? (existsSync('/etc/localtime') ? realpathSync('/etc/localtime') : '');
  return name.replace(/^:|^.*zoneinfo\//, '').replace(/^(Etc\/UTC|\/.*)?$/, 'UTC');
}

// An extended grapheme cluster, after Unicode's Annex 29, from the properties that regular expressions know.
function graphemes() {
  const [L, V, T] = ['[\u1100-\u115f\ua960-\ua97c]', '[\u1160-\u11a7\ud7b0-\ud7c6]', '[\u11a8-\u11ff\ud7cb-\ud7fb]'];
  const syllable = `${L}*(?:[\uac00-\ud7a3]|${V})${V}*${T}*|${L}+|${T}+`;
  const extend = '[\\p{Grapheme_Extend}\\p{Emoji_Modifier}\u200d]';
  const emoji = `\\p{ExtPict}(?:${extend}*\u200d\\p{ExtPict})*`;
  const conjunct = `\\p{Lo}(?:${extend}*[\u094d\u09cd\u0acd\u0b4d\u0c4d\u0d4d]${extend}*(?=[\u0915-\u0d3a])\\p{Lo})+`;
  const core = `${syllable}|\\p{RI}{2}|${emoji}|${conjunct}|${extend}|[^\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]`;
  return new RegExp(`\r\n|(?:${core})(?:${extend}|[\\p{Mc}\u0e33\u0eb3])*|[^]`, 'gu');
}

const ORDINALS = { 1: 'one', 2: 'two', 3: 'few' };
const NEAR = {
  day: ['yesterday', 'today', 'tomorrow'],
  second: [null, 'now'],
  minute: [null, 'this minute'],
  hour: [null, 'this hour'],
};
let grapheme;

const Intl = {
  Collator: service('Collator', (options, locales) => ({
    compare: (a, b) => `${a}`.localeCompare(b, locales, options),
  })),

  NumberFormat: service('NumberFormat', (options, locales) => ({
    format: (value) => (typeof value === 'bigint' ? value : Number(value)).toLocaleString(locales, options),
  })),

  DateTimeFormat: service(
    'DateTimeFormat',
    (options, locales) => {
      const hasTime = ['hour', 'minute', 'second', 'timeStyle'].some((name) => options[name]);
      return {
        format: (time = Date.now()) =>
          new Date(+time)[hasTime ? 'toLocaleString' : 'toLocaleDateString'](locales, options),
      };
    },
    () => ({ calendar: 'gregory', numberingSystem: 'latn', timeZone: timeZone() }),
  ),

  PluralRules: service('PluralRules', (options, locales) => {
    checkLocale(locales);
    const ordinal = (count) => (Math.floor((count % 100) / 10) !== 1 && ORDINALS[count % 10]) || 'other';
    const isOrdinal = choose(options, 'type', 'cardinal', 'ordinal') === 'ordinal';
    return { select: (count) => (isOrdinal ? ordinal(Math.abs(count)) : Math.abs(count) === 1 ? 'one' : 'other') };
  }),

  ListFormat: service('ListFormat', (options, locales) => {
    checkLocale(locales);
    const style = choose(options, 'style', 'long', 'short');
    const words = { conjunction: style === 'long' ? ' and' : ' &', disjunction: ' or' };
    const word = words[choose(options, 'type', ...Object.keys(words))];
    const join = (items, last) =>
      items.length === 0 ? last : `${items.join(', ')}${items.length > 1 ? ',' : ''}${word} ${last}`;
    return { format: ([...items]) => join(items.slice(0, -1), items.at(-1) ?? '') };
  }),

  RelativeTimeFormat: service('RelativeTimeFormat', (options, locales) => {
    checkLocale(locales);
    choose(options, 'style', 'long');
    const usesWords = choose(options, 'numeric', 'always', 'auto') === 'auto';
    function format(count, units) {
      const unit = units.replace(/s$/, '');
      const near = usesWords && (NEAR[unit] ?? ['last', 'this', 'next'].map((word) => `${word} ${unit}`))[count + 1];
      const amount = `${Math.abs(count).toLocaleString()} ${unit}${Math.abs(count) === 1 ? '' : 's'}`;
      return near || (1 / count < 0 ? `${amount} ago` : `in ${amount}`);
    }
    return { format };
  }),

  // Graphemes are the same in every locale.
  Segmenter: service('Segmenter', (options) => {
    choose(options, 'granularity', 'grapheme');
    function* segments(input) {
      for (const { 0: segment, index } of input.matchAll((grapheme ??= graphemes()))) yield { segment, index, input };
    }
    return {
      segment: (text) => ({
        [Symbol.iterator]: () => segments(`${text}`),
        containing: (at = 0) =>
          segments(`${text}`).find(({ segment, index }) => index <= at && at < index + segment.length),
      }),
    };
  }),
};

return { Intl: Object.defineProperty(Intl, Symbol.toStringTag, { value: 'Intl', configurable: true }) };
