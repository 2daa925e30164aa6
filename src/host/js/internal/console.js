// The console's methods beyond plain logging, and consoles for other streams.
'use strict';
const native = require('native/console');
const { now } = require('native/loop');

const [OUT, ERR] = [1, 2];
const isObject = (value) => Object(value) === value;

function duration(milliseconds) {
  if (milliseconds < 1000) return `${Number(milliseconds.toFixed(3))}ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(3)}s`;
  const seconds = ((milliseconds % 60_000) / 1000).toFixed(3).padStart(6, '0');
  return `${Math.floor(milliseconds / 60_000)}:${seconds} (m:ss.mmm)`;
}

function cell(value) {
  const isWide = isObject(value) && !Array.isArray(value) && Object.keys(value).length > 2;
  return native.inspect(value, { depth: isWide ? -1 : 0, maxArrayLength: 3, breakLength: Infinity });
}

// Each column is a heading and an array of texts, which may have holes.
function columnsOf(data, wanted) {
  const kind = native.classOf(data);
  if (kind === 'Map' || kind === 'Set') {
    const values = Array.from(data.values(), cell);
    const keys = kind === 'Map' ? [['Key', Array.from(data.keys(), cell)]] : [];
    return [['(iteration index)', values.map((_, index) => `${index}`)], ...keys, ['Values', values]];
  }
  const [names, columns, values] = [Object.keys(data), { __proto__: null }, []];
  names.forEach((name, row) => {
    const item = data[name];
    if (!isObject(item) && !wanted) values[row] = cell(item);
    for (const key of wanted ?? (isObject(item) ? Object.keys(item) : [])) {
      (columns[key] ??= [])[row] = isObject(item) && Object.hasOwn(item, key) ? cell(item[key]) : '';
    }
  });
  return [['(index)', names], ...Object.entries(columns), ...(values.length > 0 ? [['Values', values]] : [])];
}

function drawTable(columns) {
  const widest = (most, text) => Math.max(most, native.width(text));
  const widths = columns.map(([heading, cells]) => cells.reduce(widest, native.width(heading)));
  const rule = (left, middle, right) => left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const pad = (text, column) => text + ' '.repeat(widths[column] - native.width(text));
  const row = (texts) => `│ ${texts.map(pad).join(' │ ')} │`;
  const body = columns[0][1].map((_, index) => row(columns.map(([, cells]) => cells[index] ?? '')));
  const headings = row(columns.map(([heading]) => heading));
  return [rule('┌', '┬', '┐'), headings, rule('├', '┼', '┤'), ...body, rule('└', '┴', '┘')].join('\n');
}

// `log(fd, ...values)` prints a line, and `indent(change)` moves the margin.
function methods({ log, indent, hasColors }) {
  const [counts, timers] = [new Map(), new Map()];
  const warn = (text) => log(ERR, `Warning: ${text}`);

  function logTime(method, label, values) {
    if (timers.has(label)) log(OUT, '%s: %s', label, duration(now() - timers.get(label)), ...values);
    else warn(`No such label '${label}' for console.${method}()`);
  }

  function group(...labels) {
    if (labels.length > 0) log(OUT, ...labels);
    indent(2);
  }

  return {
    group,
    groupCollapsed: group,
    groupEnd() {
      indent(-2);
    },
    dir(value, options) {
      log(OUT, native.inspect(value, { customInspect: false, colors: hasColors(OUT), ...options }));
    },
    table(data, columns) {
      log(OUT, isObject(data) ? drawTable(columnsOf(data, columns)) : data);
    },
    clear() {
      if (hasColors(OUT)) log(OUT, '\x1b[1;1H\x1b[0J');
    },
    count(label = 'default') {
      log(OUT, `${label}: ${counts.set(label, (counts.get(label) ?? 0) + 1).get(label)}`);
    },
    countReset(label = 'default') {
      if (!counts.delete(label)) warn(`Count for '${label}' does not exist`);
    },
    timeLog(label = 'default', ...values) {
      logTime('timeLog', label, values);
    },

    time(label = 'default') {
      if (timers.has(label)) warn(`Label '${label}' already exists for console.time()`);
      else timers.set(label, now());
    },

    timeEnd(label = 'default') {
      logTime('timeEnd', label, []);
      timers.delete(label);
    },

    assert(condition, ...values) {
      if (condition) return;
      log(ERR, typeof values[0] === 'string' ? `Assertion failed: ${values.shift()}` : 'Assertion failed', ...values);
    },

    trace(...values) {
      const record = { name: 'Trace', message: native.format(undefined, ...values) };
      Error.captureStackTrace(record);
      log(ERR, record.stack);
    },
  };
}

class Console {
  constructor(options, errors) {
    const { stdout, stderr = errors ?? stdout, inspectOptions } = options.write ? { stdout: options } : options;
    let margin = 0;
    const log = (fd, ...values) => {
      const text = native.format(inspectOptions, ...values).replace(/^/gm, ' '.repeat(margin));
      (fd === OUT ? stdout : stderr).write(`${text}\n`);
    };
    const indent = (change) => {
      margin = Math.max(0, margin + change);
    };
    Object.assign(this, methods({ log, indent, hasColors: () => false }));
    this.log = this.info = this.debug = log.bind(null, OUT);
    this.warn = this.error = log.bind(null, ERR);
  }
}

return { Console, standard: methods(native) };
