const fs = require("fs");
const path = require("path");
const util = require("util");
const BUFFER = Buffer.from(prose(200));
const FILE = path.join(require("os").tmpdir(), `breadth-${process.pid}`);
process.on("exit", () => fs.rmSync(FILE, { force: true }));
const written = (n) => fs.writeFileSync(FILE, prose(n));
const loaded = (name) => () => require(name);

each("console.log of text", 2e3, (i) => console.log(aLine(i)));
each("console.log with a format", 2e3, (i) => console.log("%s is %d", aWord(i), i, true));
each("console.log of objects", 500, (i) => console.log(aRecord(i)));
each("console.table", 30, (i) => console.table([aRecord(i), aRecord(i + 1)]));
each("stdout.write", 2e3, (i) => void process.stdout.write(aWord(i)));
each("util.inspect", 500, (i) => util.inspect(new Map([[i, aRecord(i)]])));
each("util.format", 1e4, (i) => util.format("%s: %j", aWord(i), aList(i)));
each("isDeepStrictEqual", 5e3, (i) => util.isDeepStrictEqual(aRecord(i), record(i & 1023)));
job("assert", 2e4, loaded("assert"), (assert, n) => times(n, (i) => assert.strictEqual(i, i) ?? assert.ok(true)));
job(
  "deepStrictEqual, long",
  5e4,
  (n) => [require("assert"), integers(n), integers(n)],
  ([assert, a, b]) => assert.deepStrictEqual(a, b),
);
each("structuredClone", 1e3, (i) => structuredClone(aRecord(i)));
job("structuredClone, long", 3e3, records, (all) => structuredClone(all));
each("Buffer.from, toString", 1e4, (i) => Buffer.from(aLine(i)).toString());
each("Buffer.alloc", 1e4, () => Buffer.alloc(64).length + Buffer.allocUnsafe(64).length);
each("Buffer numbers", 1e5, (i) => BUFFER.writeUInt32LE(i, i & 255) + BUFFER.readUInt16BE(i & 255));
each("Buffer subarray, concat", 1e4, (i) => Buffer.concat([BUFFER.subarray(0, i & 31), BUFFER.subarray(9, 20)]).length);
each(
  "Buffer indexOf, compare",
  1e4,
  (i) => BUFFER.indexOf("\n", i & 255) + BUFFER.indexOf(10) + BUFFER.compare(BUFFER),
);
each(
  "Buffer write, copy",
  1e4,
  (i) => BUFFER.write(aWord(i), 8) + BUFFER.copy(BUFFER, 99, 0, 32) + Buffer.byteLength(aWord(i)),
);
job(
  "Buffer base64, hex",
  5e4,
  prose,
  (text) => Buffer.from(Buffer.from(text).toString("base64"), "base64").toString("hex").length,
);
job(
  "UTF-8, long",
  5e4,
  (n) => prose(n).replaceAll("e", "€"),
  (text) => Buffer.from(text).toString().length,
);
const [ENCODER, DECODER] = [new TextEncoder(), new TextDecoder()];
each("TextEncoder, TextDecoder", 5e3, (i) => DECODER.decode(ENCODER.encode(aLine(i))));
each("btoa, atob", 1e4, (i) => atob(btoa(aLine(i))));
each("path", 5e3, (i) => path.relative("/a/b", path.join("/a", aWord(i), "../c.txt")) + path.extname(aWord(i)));
each("URL", 3e3, (i) => new URL(`https://example.com/${aWord(i)}/../x?id=${i}#top`).pathname);
each("URLSearchParams", 3e3, (i) => new URLSearchParams(`a=${i}&b=x+y&c=${aWord(i)}`).toString());
each("process.env, hrtime", 1e4, () => process.env.HOME + (process.hrtime.bigint() > 0n));
each("process.cwd", 5e4, () => process.cwd().length > 0);
job("EventEmitter", 1e5, loaded("events"), (Emitter, n, sum = 0, emitter = new Emitter().on("x", (i) => (sum += i))) =>
  times(n, (i) => emitter.emit("x", i) && sum),
);
job("hashes, small", 2e3, loaded("crypto"), (crypto, n) =>
  times(n, (i) => crypto.createHash("md5").update(aLine(i)).digest("hex")),
);
job(
  "SHA-256, long",
  1e5,
  (n) => [require("crypto"), prose(n)],
  ([crypto, text]) => crypto.createHash("sha256").update(text).digest("hex"),
);
job("randomUUID", 1e4, loaded("crypto"), (crypto, n) => times(n, () => crypto.randomUUID().length));
job("readFileSync, long", 1e5, written, () => fs.readFileSync(FILE, "utf8").length);
job("writeFileSync, long", 1e5, prose, (text) => fs.writeFileSync(FILE, text));
job(
  "readFileSync, statSync",
  500,
  () => written(50),
  (_, n) => times(n, () => fs.readFileSync(FILE).length + fs.statSync(FILE).size),
);
each("appendFileSync", 300, (i) => fs.appendFileSync(FILE, aLine(i)));
job("readline", 1e5, written, async (_, count) => {
  for await (const line of require("readline").createInterface({ input: fs.createReadStream(FILE) }))
    count += line.length;
  return count;
});
job("write stream", 5e3, words, (all) => {
  const out = fs.createWriteStream(FILE);
  for (const item of all) out.write(item);
  return new Promise((done) => out.end(() => done(fs.statSync(FILE).size)));
});
job("stream pipeline", 3e3, loaded("stream"), async ({ Readable, PassThrough }, n, count = 0) => {
  for await (const item of Readable.from(words(n)).pipe(new PassThrough({ objectMode: true }))) count += item.length;
  return count;
});
