const path = require('path');
const samples = ['', '.', '..', '/', '//', 'a', '/a', '//a', 'a/', 'a//b//', '/a/b.c.d', '.a', 'a.', '../../a/../b/', '/../a', 'a/..'];
for (const sample of samples) {
  const results = ['normalize', 'dirname', 'basename', 'extname', 'isAbsolute', 'parse'].map((name) => path[name](sample));
  console.log(JSON.stringify([sample, ...results, path.join('x', sample), path.resolve('/r/s', sample)]));
}
console.log(path.relative('/a/b/c', '/a/d'), path.relative('/a', '/a'), path.basename('a.js', '.js'), path.resolve() === process.cwd());
console.log(path.format({ dir: 'a', name: 'b', ext: 'c' }), path.format({ root: '/', base: 'b' }), path.posix.sep);
