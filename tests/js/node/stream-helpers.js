const { Readable, Stream, Writable } = require('stream');

(async () => {
  const numbers = () => Readable.from([1, 2, 3, 4, 5]);
  console.log(await numbers().drop(1).map(async (n) => n * 2).filter((n) => n !== 6).take(2).toArray());
  console.log(await numbers().flatMap((n) => [n, n]).reduce((a, b) => a + b), await numbers().find((n) => n > 3));
  console.log(await numbers().some((n) => n > 5), await numbers().every((n) => n < 6));

  const sink = new Writable({
    construct(done) {
      setTimeout(() => done(void console.log('ready')), 2);
    },
    write: (chunk, _, done) => done(void console.log(`${chunk}`)),
  });
  const old = new Stream();
  old.pipe(sink).on('finish', () => console.log('finished'));
  old.emit('data', 'early');
  old.emit('end');
})();
