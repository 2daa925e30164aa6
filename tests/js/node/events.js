const EventEmitter = require('node:events');
const { inherits } = require('util');
const { log } = console;

function Old() { EventEmitter.call(this); }
inherits(Old, EventEmitter);
const emitter = new Old();
const second = (...values) => log('second', values);
emitter.on('a', () => emitter.off('a', second).on('a', () => log('added')));
emitter.on('a', second).prependOnceListener('a', function () { log('first', this === emitter); });
log(emitter.emit('a', 1, 2), emitter.listenerCount('a'), emitter.eventNames(), emitter.emit('b'));
log(emitter.removeAllListeners().eventNames());
for (const value of [new RangeError('thrown'), 'text']) {
  try {
    emitter.emit('error', value);
  } catch (error) {
    log(error.message, error.code);
  }
}

const target = new EventTarget();
target.addEventListener('x', (event) => log(event.type, event.detail), { once: true });
target.dispatchEvent(new CustomEvent('x', { detail: 1 }));
target.dispatchEvent(new Event('x'));
log(AbortSignal.abort().reason.name, AbortSignal.any([AbortSignal.abort(3)]).reason);

(async () => {
  setImmediate(() => emitter.emit('ready', 1, 2));
  log(await EventEmitter.once(emitter, 'ready'));
  setImmediate(() => [1, 2, 3].forEach((n) => emitter.emit('n', n)));
  for await (const [n] of EventEmitter.on(emitter, 'n')) if (log(n) ?? n === 2) break;
  log(emitter.listenerCount('n'));
})();
