import './lib/first.mjs';
import second, { a, b, plain } from './lib/second.js';
import dual from '@scope/dual';
import data from './lib/data.json' with { type: 'json' };
import * as detected from './lib/detected.js';
import path, { basename } from 'node:path';
import { createRequire } from 'module';

const { log } = console;
const require = createRequire(import.meta.url);
detected.add();
log(second, a, b, plain, dual, data, detected, require('./lib/detected.js').count, path.basename === basename);
log(basename(import.meta.url), basename(import.meta.dirname), import.meta.resolve('./import.mjs') === import.meta.url);
for (const name of ['./lib/second', './lib', 'missing', './lib/data.json']) await import(name).catch((error) => log(error.code));
process.nextTick(log, 'tick');
queueMicrotask(() => log('job'));
