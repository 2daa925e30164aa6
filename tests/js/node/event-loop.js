// exit: 5
const { log } = console;
const { setTimeout: sleep } = require('timers/promises');

process.on('exit', (code) => log('exit', code));
process.once('beforeExit', () => setImmediate(log, 'revived'));
process.on('uncaughtException', (error, origin) => log('caught', error.message, origin));
process.once('unhandledRejection', (reason) => log('rejected', reason));
process.exitCode = 5;

process.nextTick(log, 'tick', 1);
Promise.resolve().then(() => {
  log('job');
  process.nextTick(log, 'tick after jobs');
});
queueMicrotask(() => log('microtask'));
Promise.reject('nobody listens');
clearTimeout(setTimeout(log, 1, 'cleared'));
clearTimeout(+setTimeout(log, 1, 'cleared by number'));
setTimeout(log, 1e6, 'unreferenced').unref();

async function main() {
  await sleep(1);
  setTimeout(log, 0, 'timeout');
  setImmediate(() => {
    log('immediate');
    process.nextTick(log, 'between immediates');
  });
  setImmediate(() => { throw new Error('in an immediate'); });
  await sleep(5);
  await new Promise((resolve) => {
    let count = 0;
    const timer = setInterval(() => {
      log('interval', ++count);
      if (count === 3) resolve(clearInterval(timer));
    }, 1);
  });
  const controller = new AbortController();
  setImmediate(() => controller.abort());
  await sleep(1e6, 0, { signal: controller.signal }).catch((error) => log(error.name, error.code));
  try {
    setTimeout('code');
  } catch (error) {
    log(error.code, error.message);
  }
}
main();
log('end of script');
