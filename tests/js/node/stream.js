const { Readable, Writable, Transform, PassThrough, pipeline, promises } = require('stream');
const { once } = require('events');
const { log } = console;

(async () => {
  const upper = new Transform({
    transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()),
    flush: (done) => done(null, '!'),
  });
  const slow = new Writable({ highWaterMark: 1, write: (chunk, _, done) => setImmediate(done, log(`${chunk}`)) });
  await promises.pipeline(Readable.from(['a', 'b', 'c']), upper, slow);

  let next = 0;
  const counter = new Readable({ objectMode: true, read() { this.push(next < 500 ? next++ : null); } });
  const halves = async function* (source) { for await (const n of source) yield n / 2; };
  log(await promises.pipeline(counter, halves, async (source) => (await Array.fromAsync(source)).length));

  const through = new PassThrough().setEncoding('utf8');
  const events = [];
  for (const name of ['data', 'end', 'close']) through.on(name, (value) => events.push(value ?? name));
  through.write(Buffer.from('€').subarray(0, 1));
  through.end(Buffer.from('€').subarray(1));
  await once(through, 'close');
  log(events, through instanceof Writable);

  const pulled = new Readable({ read() {} }).on('readable', () => {
    for (let piece; (piece = pulled.read(2)) !== null;) log(piece);
  });
  ['abc', 'de', null].forEach((chunk) => pulled.push(chunk));
  await once(pulled, 'end');

  const failing = new Transform({ transform: (_, __, done) => done(new Error('refused')) });
  pipeline(Readable.from('x'), failing, new PassThrough(), (error) => {
    log(error.message);
    Readable.from(['piped\n']).pipe(process.stdout);
  });
})();
