'use strict';
const { Buffer } = require('buffer');

const buffer = async (stream) => Buffer.concat(await Array.fromAsync(stream, (chunk) => Buffer.from(chunk)));
const text = async (stream) => (await buffer(stream)).toString().replace(/^\ufeff/, '');

return {
  buffer,
  text,
  arrayBuffer: async (stream) => (await buffer(stream)).buffer,
  json: async (stream) => JSON.parse(await text(stream)),
};
