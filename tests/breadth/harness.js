// What the rows of the breadth benchmark share. `scripts/breadth.py` joins this file, one family of rows and a call of
// `measure`, so that each row has a process to itself.
const rows = new Map();

/** A job on data of the given size. Only `job` is timed, and it may be async. */
function job(name, size, prepare, job) {
  rows.set(name, { size, prepare, job });
}

/** A job that makes its own data. */
function whole(name, size, work) {
  job(name, size, (n) => n, work);
}

/** A small operation, done `count` times. */
function each(name, count, operation) {
  whole(name, count, (n) => {
    let sum = 0;
    let last;
    for (let i = 0; i < n; i++) {
      last = operation(i);
      sum += typeof last === "number" ? last : typeof last === "string" ? last.length : last ? 1 : 0;
    }
    return [sum, last];
  });
}

function times(count, action) {
  let last;
  for (let i = 0; i < count; i++) last = action(i);
  return last;
}

function list(count, make) {
  const items = [];
  for (let i = 0; i < count; i++) items.push(make(i));
  return items;
}

const scatter = (i) => Math.imul(i ^ (i >>> 7), 0x9e3779b1) >>> 8;
const integers = (n) => list(n, scatter);
const doubles = (n) => list(n, (i) => scatter(i) / 977);
const word = (i) => "w" + scatter(i).toString(36);
const words = (n) => list(n, word);
const prose = (n) => list(n, (i) => word(i % 5000) + (i % 12 === 11 ? ".\n" : " ")).join("");
const record = (i) => ({ id: i, name: word(i), score: scatter(i) / 64, active: i % 3 === 0, tags: ["a", "b"] });
const records = (n) => list(n, record);

const WORDS = words(1024);
const RECORDS = records(1024);
const LINES = list(1024, (i) => `  ${word(i)},${i},Some Text-${i % 7},${word(i + 1)} `);
const SHORT = list(64, (i) => list(8, (j) => scatter(8 * i + j) % 100));
const aWord = (i) => WORDS[i & 1023];
const aRecord = (i) => RECORDS[i & 1023];
const aLine = (i) => LINES[i & 1023];
const aList = (i) => SHORT[i & 63];

/** A hash of a result, for comparing engines. Their `Math` functions may differ in the last digits. */
function digest(result) {
  const text = JSON.stringify([result], (_, value) => {
    if (typeof value === "bigint") return value.toString(16);
    if (typeof value === "number") return Number.isInteger(value) ? value : value.toPrecision(10);
    return value instanceof Map || value instanceof Set || ArrayBuffer.isView(value) ? Array.from(value) : value;
  });
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

async function measure(name, factor) {
  const { size, prepare, job } = rows.get(name);
  const data = prepare(size * factor);
  performance.now();
  const start = performance.now();
  const result = await job(data, size * factor);
  const time = performance.now() - start;
  console.error(time, digest(result));
}
