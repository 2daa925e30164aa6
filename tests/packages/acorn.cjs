// Parses large programs, and a wrong one.
const acorn = require('acorn');
const fs = require('fs');

for (const name of ['acorn', 'lodash']) {
  const comments = [];
  const text = fs.readFileSync(require.resolve(name), 'utf8');
  const tree = acorn.parse(text, { ecmaVersion: 'latest', locations: true, onComment: comments });
  console.log(JSON.stringify(tree), comments.length);
}
const module_ = fs.readFileSync(require.resolve('marked'), 'utf8');
console.dir(acorn.parse(module_, { ecmaVersion: 'latest', sourceType: 'module' }), { depth: 7 });
try {
  acorn.parse('let é = /(?<a>.)\\k<b>/u', { ecmaVersion: 'latest' });
} catch (error) {
  console.log(error.name, error.message, error.loc);
}
