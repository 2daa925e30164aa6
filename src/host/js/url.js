'use strict';
const { URL, URLSearchParams } = require('internal/url');

function refuse(code, message) {
  throw require('internal/errors').coded(TypeError, code, message);
}

function fileURLToPath(given) {
  const { protocol, hostname, pathname } = new URL(given);
  if (protocol !== 'file:') refuse('ERR_INVALID_URL_SCHEME', 'The URL must be of scheme file');
  if (hostname !== '') refuse('ERR_INVALID_FILE_URL_HOST', 'File URL host must be "localhost" or empty on linux');
  if (/%2f/i.test(pathname)) refuse('ERR_INVALID_FILE_URL_PATH', 'File URL path must not include encoded / characters');
  return decodeURIComponent(pathname);
}

function pathToFileURL(path) {
  const absolute = require('path').resolve(path);
  const escaped = require('internal/search-params').percentEncode(absolute, /[\0- %\\?#[\]|~]/g);
  return new URL(`file://${escaped}${path.endsWith('/') && absolute !== '/' ? '/' : ''}`);
}

const legacy =
  (name) =>
  (...values) =>
    require('internal/url-legacy')[name](...values);
const domainToASCII = (domain) => URL.parse(`http://${domain}`)?.hostname ?? '';

return require('internal/lazy')(
  {
    URL,
    URLSearchParams,
    fileURLToPath,
    pathToFileURL,
    domainToASCII,
    parse: legacy('parse'),
    format: legacy('format'),
    resolve: legacy('resolve'),
  },
  { Url: () => require('internal/url-legacy').Url },
);
