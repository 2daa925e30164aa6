const { fileURLToPath, pathToFileURL } = require('url');
const { log } = console;

const base = 'http://user:pw@example.com:8080/a/b/c?q#f';
for (const input of ['', '?x', '#y', 'd', '../../../e/.', '/f\\g', '//other', 'http:h', 'HTTPS://EXAMPLE.com:443', ' ftp://a b', 'file:///x/../é y',
  'mailto:a@b?c d', 'x://H/./a', 'http://0x7f.1', 'http://[0:0::1.2.3.4]:1', 'http://[1:0:0:2:0:0:0:3]', 'http://bücher.example', 'http://a:99999', 'http://1.2.3.256']) {
  log(URL.parse(input, base)?.href, URL.canParse(input));
}
const url = new URL(base);
url.searchParams.append('a b', 'é&');
Object.assign(url, { protocol: 'https', port: 443, pathname: 'p q', hash: '', username: '@', hostname: 'h' });
log(url, JSON.stringify(url));
url.search = 'b=2&a=1&b=%zz+3';
url.searchParams.sort();
url.searchParams.set('c', 4);
log(url.search, url.searchParams.getAll('b'), [...new URLSearchParams({ k: 1 })], url.searchParams.size);
log(pathToFileURL('/a b/#%é/').href, fileURLToPath('file:///a%20b'));
const { parse, stringify } = require('querystring');
log(parse('a=1&a=2&b=c+d%21=&e'), stringify({ a: [1, 2], 'b c': 'é', d: null }));
