import { createInterface } from 'node:readline';
import { stdin } from 'node:process';

for await (const line of createInterface({ input: stdin, crlfDelay: Infinity })) console.log([line]);
