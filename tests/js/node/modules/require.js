const { log } = console;
log(require('./lib'), require('./lib/data'), require('#data') === require('./lib/data.json'), require('self/own').early);
log(require('plain'), require('@scope/dual'), require('@scope/dual/parts/main'), require('./lib/detected').add());
log(require.main === module, this === exports, module.id, require('path').relative(__dirname, require.resolve('plain')));
const data = require('./lib/data');
delete require.cache[require.resolve('./lib/data')];
log(data === require('./lib/data'));
for (const name of ['./missing', 'missing', 'node:missing', '@scope/dual/src/main.js', './typed/waits']) {
  try {
    require(name);
  } catch (error) {
    log(error.code);
  }
}
import('./typed/waits.js').then(log);
