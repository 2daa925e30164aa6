'use strict';
const { now } = require('native/loop');

let entries = [];

function record(entryType, name, startTime, duration, detail = null) {
  entries.push({ name, entryType, startTime, duration, detail });
  return entries.at(-1);
}

function timeOf(mark) {
  if (typeof mark !== 'string') return mark;
  const entry = entries.findLast(({ name, entryType }) => entryType === 'mark' && name === mark);
  if (entry) return entry.startTime;
  throw new (require('internal/errors').DOMException)(`The "${mark}" performance mark has not been set`, 'SyntaxError');
}

const matches = (entry, name, type) =>
  (name ?? entry.name) === entry.name && (type ?? entry.entryType) === entry.entryType;

function clear(type, name) {
  entries = entries.filter((entry) => !matches(entry, name, type));
}

const performance = {
  now,
  timeOrigin: Date.now() - now(),
  mark: (name, options) => record('mark', name, options?.startTime ?? now(), 0, options?.detail),
  getEntries: () => [...entries],
  getEntriesByName: (name, type) => entries.filter((entry) => matches(entry, name, type)),
  getEntriesByType: (type) => entries.filter((entry) => matches(entry, undefined, type)),
  clearMarks: (name) => clear('mark', name),
  clearMeasures: (name) => clear('measure', name),

  measure(name, first, last) {
    const { start = 0, end = now(), detail } = typeof first === 'object' ? first : { start: first, end: last };
    return record('measure', name, timeOf(start), timeOf(end) - timeOf(start), detail);
  },
};

return { performance };
