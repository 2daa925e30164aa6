'use strict';
const { inspect } = require('native/console');

const equality = () => require('internal/equal');
const isRegExp = (value) => value instanceof RegExp;
const show = (value) =>
  inspect(value, { compact: false, depth: 1000, maxArrayLength: null, breakLength: Infinity, sorted: true });

// The longest values, together, that are shown side by side.
const SHORT = 12;

// The most lines, on each side, among which the common ones are looked for.
const LONGEST_DIFF = 1000;

// Marks each line as common to both, or only one's, by way of a longest common subsequence.
function markLines(a, b) {
  const [rows, columns] = [a, b].map((lines) => Math.min(lines.length, LONGEST_DIFF));
  const common = Array.from({ length: rows + 1 }, () => new Uint16Array(columns + 1));
  for (let i = rows - 1; i >= 0; i--) {
    for (let j = columns - 1; j >= 0; j--) {
      common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const lines = [];
  for (let [i, j] = [0, 0]; i < a.length || j < b.length;) {
    if (a[i] === b[j]) lines.push(`  ${a[i++]}`) && j++;
    else if (j === b.length || (i < a.length && !(common[i + 1]?.[j] < common[i]?.[j + 1]))) lines.push(`+ ${a[i++]}`);
    else lines.push(`- ${b[j++]}`);
  }
  return lines;
}

function difference(actual, expected) {
  const [a, b] = [show(actual).split('\n'), show(expected).split('\n')];
  if (a.length === 1 && b.length === 1 && a[0].length + b[0].length <= SHORT + (typeof actual === 'string' ? 4 : 0)) {
    return `\n${a[0]} !== ${b[0]}\n`;
  }
  return `+ actual - expected\n\n${markLines(a, b).join('\n')}\n`;
}

const explanations = {
  __proto__: null,
  strictEqual: (a, b) => `Expected values to be strictly equal:\n${difference(a, b)}`,
  deepStrictEqual: (a, b) => `Expected values to be strictly deep-equal:\n${difference(a, b)}`,
  partialDeepStrictEqual: (a, b) => `Expected values to be partially and strictly deep-equal:\n${difference(a, b)}`,
  deepEqual: (a, b) =>
    `Expected values to be loosely deep-equal:\n\n${show(a)}\n\nshould loosely deep-equal\n\n${show(b)}`,
  notStrictEqual: (a) => `Expected "actual" to be strictly unequal to: ${show(a)}`,
  notDeepStrictEqual: (a) => `Expected "actual" not to be strictly deep-equal to:\n\n${show(a)}\n`,
  notDeepEqual: (a) => `Expected "actual" not to be loosely deep-equal to:\n\n${show(a)}`,
  match: (a, b) => `The input did not match the regular expression ${show(b)}. Input:\n\n${show(a)}\n`,
  doesNotMatch: (a, b) =>
    `The input was expected to not match the regular expression ${show(b)}. Input:\n\n${show(a)}\n`,
};

class AssertionError extends Error {
  constructor({ message, actual, expected, operator }) {
    super(message ?? explanations[operator]?.(actual, expected) ?? `${show(actual)} ${operator} ${show(expected)}`);
    Object.defineProperty(this, 'name', { value: 'AssertionError', writable: true, configurable: true });
    this.stack = this.stack.replace(/^\w*/, 'AssertionError [ERR_ASSERTION]');
    Object.assign(this, { generatedMessage: message === undefined, code: 'ERR_ASSERTION', actual, expected, operator });
  }

  toString() {
    return `${this.name} [${this.code}]: ${this.message}`;
  }
}

// `fallback` is the message to use if the caller gave none.
function raise(operator, actual, expected, message, fallback) {
  if (message instanceof Error) throw message;
  const error = new AssertionError({ operator, actual, expected, message: message ?? fallback });
  throw Object.assign(error, { generatedMessage: message === undefined });
}

function ok(value, message) {
  if (!value) raise('==', value, true, message, 'The expression evaluated to a falsy value');
}

const checker = (operator, test, wanted) => (actual, expected, message) => {
  if (test(actual, expected) !== wanted) raise(operator, actual, expected, message);
};

const isLooselyEqual = (a, b) => a == b || Object.is(a, b);
const isDeepEqual = (a, b) => equality().isDeepEqual(a, b);
const isDeepStrictEqual = (a, b) => equality().isDeepStrictEqual(a, b);

// Whether an error is what a class, a function, a pattern or an object of properties asks for.
function satisfies(error, expected) {
  if (isRegExp(expected)) return expected.test(String(error));
  if (typeof expected === 'function') {
    if (expected.prototype && error instanceof expected) return true;
    return expected !== Error && !(expected.prototype instanceof Error) && expected.call({}, error) === true;
  }
  return (
    Object(error) === error &&
    [...Object.keys(expected), ...(expected instanceof Error ? ['name', 'message'] : [])].every((key) =>
      isRegExp(expected[key]) && typeof error[key] === 'string'
        ? expected[key].test(error[key])
        : isDeepStrictEqual(error[key], expected[key]),
    )
  );
}

function mismatch(error, expected) {
  if (isRegExp(expected)) return explanations.match(String(error), expected);
  if (!(error instanceof Error && expected.prototype instanceof Error)) {
    return `The error does not match ${show(expected)}. Received:\n\n${show(error)}`;
  }
  const classes = `The error is expected to be an instance of "${expected.name}". Received "${error.constructor.name}"`;
  return error.message ? `${classes}\n\nError message:\n\n${error.message}` : classes;
}

// An outcome is `{ error }` after a failure, and otherwise `undefined`.
function expectFailure(operator, noun, outcome, expected, message) {
  if (typeof expected === 'string') [expected, message] = [undefined, expected];
  if (!outcome) {
    const kind = expected?.name ? ` (${expected.name})` : '';
    const text = `Missing expected ${noun}${kind}${message ? `: ${message}` : '.'}`;
    raise(operator, undefined, expected, message instanceof Error ? message : text);
  }
  if (!expected || satisfies(outcome.error, expected)) return;
  raise(operator, outcome.error, expected, message, mismatch(outcome.error, expected));
}

function expectSuccess(operator, noun, outcome, expected, message) {
  if (!outcome) return;
  if (typeof expected === 'string') [expected, message] = [undefined, expected];
  if (expected && !satisfies(outcome.error, expected)) throw outcome.error;
  const text = `Got unwanted ${noun}${message ? `: ${message}` : '.'}\nActual message: "${outcome.error?.message}"`;
  raise(operator, outcome.error, expected, text);
}

function outcomeOf(act) {
  require('internal/errors').expectType('fn', 'function', act);
  try {
    act();
    return undefined;
  } catch (error) {
    return { error };
  }
}

const settled = (act) =>
  (typeof act === 'function' ? act() : act).then(
    () => undefined,
    (error) => ({ error }),
  );

const methods = {
  AssertionError,
  ok,
  fail: (message) => raise('fail', undefined, undefined, message, 'Failed'),
  equal: checker('==', isLooselyEqual, true),
  notEqual: checker('!=', isLooselyEqual, false),
  strictEqual: checker('strictEqual', Object.is, true),
  notStrictEqual: checker('notStrictEqual', Object.is, false),
  deepEqual: checker('deepEqual', isDeepEqual, true),
  notDeepEqual: checker('notDeepEqual', isDeepEqual, false),
  deepStrictEqual: checker('deepStrictEqual', isDeepStrictEqual, true),
  notDeepStrictEqual: checker('notDeepStrictEqual', isDeepStrictEqual, false),
  partialDeepStrictEqual: checker('partialDeepStrictEqual', (a, b) => equality().isPartialDeepStrictEqual(a, b), true),
  match: checker('match', (text, pattern) => typeof text === 'string' && pattern.test(text), true),
  doesNotMatch: checker('doesNotMatch', (text, pattern) => typeof text !== 'string' || pattern.test(text), false),
  throws: (act, ...rest) => expectFailure('throws', 'exception', outcomeOf(act), ...rest),
  doesNotThrow: (act, ...rest) => expectSuccess('doesNotThrow', 'exception', outcomeOf(act), ...rest),
  rejects: async (act, ...rest) => expectFailure('rejects', 'rejection', await settled(act), ...rest),
  doesNotReject: async (act, ...rest) => expectSuccess('doesNotReject', 'rejection', await settled(act), ...rest),

  ifError(value) {
    if (value !== undefined && value !== null)
      raise('ifError', value, null, `ifError got unwanted exception: ${value.message ?? show(value)}`);
  },
};

const strict = Object.assign((...values) => ok(...values), methods, {
  equal: methods.strictEqual,
  notEqual: methods.notStrictEqual,
  deepEqual: methods.deepStrictEqual,
  notDeepEqual: methods.notDeepStrictEqual,
});
strict.strict = strict;

return Object.assign(ok, methods, { strict });
