// Windows paths, and the older functions of `url`.
const { win32 } = require('path');
const url = require('url');

for (const path of ['', '.', 'a/b.c', 'C:', 'c:a', 'C:\\a\\..\\b.txt\\', '\\a', '\\\\host\\share', '//host/share/a/b', '..\\a']) {
  console.log(JSON.stringify(['normalize', 'isAbsolute', 'dirname', 'basename', 'extname'].map((name) => win32[name](path))));
}
console.log(win32.join('C:', 'a', '../b/'), win32.join('/', '/a'), win32.resolve('D:\\x', 'C:\\a', 'b', '..\\c'));
console.log(win32.relative('C:\\a\\B', 'c:\\A\\C\\d'), win32.relative('C:\\a', 'D:\\a'), win32.parse('C:\\a\\b.c'));
console.log(win32.format({ dir: 'C:\\a', name: 'b', ext: 'c' }), win32.toNamespacedPath('C:\\a'));

process.removeAllListeners('warning');
for (const text of ['HTTP://u:p%40@Host:81/a b?x=1&x=2#h', 'https://h', '/a/b?c', '//h/a', 'mailto:a@b.c', 'file:///a', 'git+ssh://git@h/a.git', 'http://[::1]:2/', '#a']) {
  console.log(JSON.stringify(url.parse(text)));
}
console.log(url.parse('?a=1&a=2', true).query, url.format({ protocol: 'https', hostname: 'h', port: 1, pathname: 'a', query: { b: 'é' } }));
console.log([['http://h/a/b', '../c?d'], ['/a/b', 'c'], ['a/b', 'c'], ['a/b', '../../c'], ['a', '//h/b'], ['a.json', '#/b']].map((pair) => url.resolve(...pair)));
