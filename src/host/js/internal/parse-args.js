// `util.parseArgs`.
'use strict';
const { coded } = require('internal/errors');

function refuse(code, message) {
  throw coded(TypeError, `ERR_PARSE_ARGS_${code}`, message);
}

function tokenize(args, options) {
  const tokens = [];
  for (let index = 0, isPastOptions = false; index < args.length; index++) {
    const [word, start] = [args[index], index];
    const takesValue = (name) => options[name]?.type === 'string';
    const addOption = (name, rawName, inline) => {
      const value = inline ?? (takesValue(name) ? args[++index] : undefined);
      const inlineValue = value === undefined ? undefined : inline !== undefined;
      tokens.push({ kind: 'option', name, rawName, index: start, value, inlineValue });
    };
    if (isPastOptions || word[0] !== '-' || word === '-') {
      tokens.push({ kind: 'positional', index, value: word });
    } else if (word === '--') {
      tokens.push({ kind: 'option-terminator', index });
      isPastOptions = true;
    } else if (word[1] === '-') {
      const [, name, inline] = word.match(/^--(.[^=]*)(?:=(.*))?$/s);
      addOption(name, `--${name}`, inline);
    } else {
      for (let position = 1; position < word.length; position++) {
        const name = Object.keys(options).find((long) => options[long].short === word[position]) ?? word[position];
        addOption(name, `-${word[position]}`, (takesValue(name) && word.slice(position + 1)) || undefined);
        if (takesValue(name)) break;
      }
    }
  }
  return tokens;
}

function checkOption({ name, rawName, value, inlineValue }, option, allowPositionals) {
  if (!option) {
    const advice =
      ". To specify a positional argument starting with a '-', place it at the end of the command after '--'";
    refuse(
      'UNKNOWN_OPTION',
      `Unknown option '${rawName}'${allowPositionals ? `${advice}, as in '-- "${rawName}"` : ''}`,
    );
  }
  const spelling = `${option.short ? `-${option.short}, ` : ''}--${name}`;
  if (option.type === 'boolean') {
    if (value !== undefined) refuse('INVALID_OPTION_VALUE', `Option '${spelling}' does not take an argument`);
  } else if (value === undefined) {
    refuse('INVALID_OPTION_VALUE', `Option '${spelling} <value>' argument missing`);
  } else if (!inlineValue && /^-./.test(value)) {
    refuse('INVALID_OPTION_VALUE', `Option '${rawName}' argument is ambiguous.`);
  }
}

return function parseArgs(config = {}) {
  const { args = require('process').argv.slice(2), strict = true, allowPositionals = !strict, allowNegative } = config;
  const options = { __proto__: null, ...config.options };
  const [tokens, values, positionals] = [tokenize(args, options), { __proto__: null }, []];
  for (const token of tokens) {
    if (token.kind === 'positional') {
      const complaint = `Unexpected argument '${token.value}'. This command does not take positional arguments`;
      if (!allowPositionals) refuse('UNEXPECTED_POSITIONAL', complaint);
      positionals.push(token.value);
    } else if (token.kind === 'option') {
      const isNegated = allowNegative && token.name.startsWith('no-') && !options[token.name];
      if (isNegated) token.name = token.name.slice('no-'.length);
      if (strict) checkOption(token, options[token.name], allowPositionals);
      if (options[token.name]?.multiple) (values[token.name] ??= []).push(token.value ?? !isNegated);
      else values[token.name] = token.value ?? !isNegated;
    }
  }
  for (const [name, option] of Object.entries(options)) {
    if (option.default !== undefined) values[name] ??= option.default;
  }
  return config.tokens ? { values, positionals, tokens } : { values, positionals };
};
