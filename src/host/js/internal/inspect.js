// `util.inspect`, around the formatter in Rust.
'use strict';
const native = require('native/console');

function inspect(value, options, depth, colors) {
  const isPositional = typeof options === 'boolean' || arguments.length > 2;
  return native.inspect(value, isPositional ? { showHidden: options, depth, colors } : options);
}

inspect.custom = Symbol.for('nodejs.util.inspect.custom');

const hues = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];
// prettier-ignore
inspect.colors = {
  __proto__: null,
  reset: [0, 0], bold: [1, 22], dim: [2, 22], italic: [3, 23], underline: [4, 24], blink: [5, 25], inverse: [7, 27],
  hidden: [8, 28], strikethrough: [9, 29], gray: [90, 39], grey: [90, 39], bgGray: [100, 49],
};
hues.forEach((hue, index) => {
  const background = `bg${hue[0].toUpperCase()}${hue.slice(1)}`;
  inspect.colors[hue] = [30 + index, 39];
  inspect.colors[background] = [40 + index, 49];
  inspect.colors[`${hue}Bright`] = [90 + index, 39];
  inspect.colors[`${background}Bright`] = [100 + index, 49];
});

// prettier-ignore
inspect.styles = {
  __proto__: null,
  special: 'cyan', number: 'yellow', bigint: 'yellow', boolean: 'yellow', undefined: 'grey', null: 'bold',
  string: 'green', symbol: 'green', date: 'magenta', regexp: 'red', module: 'underline',
};

Object.defineProperty(inspect, 'defaultOptions', {
  get: () => new Proxy(native.defaults(), { set: (_, name, value) => native.defaults({ [name]: value }) }),
  set: native.defaults,
});

function paint(text, color) {
  const codes = inspect.colors[color];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
}

return { inspect, paint, stylize: (text, style) => paint(text, inspect.styles[style]), plain: (text) => text };
