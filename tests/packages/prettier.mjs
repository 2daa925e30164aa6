// Formats several languages through the API, and then a project through the command line.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import * as prettier from 'prettier';

const files = ['acorn/dist/acorn.mjs', 'acorn/dist/acorn.d.ts', 'acorn/README.md', 'marked/package.json'];
for (const filepath of files.map((file) => `../node_modules/${file}`)) {
  console.log(await prettier.format(fs.readFileSync(filepath, 'utf8'), { filepath, printWidth: 70 }));
}
const samples = {
  css: 'a{color:#FFF;margin:0 -1PX}@media (min-width:1px){.b>c::after{content:"é"}}',
  yaml: 'a:   [1,2,{b: c}]\nd: |\n    text\n? e\n:   - f',
  html: '<!doctype html><style>p{top:0}</style><p>One<b>two</b><script>if(a)b()</script>',
};
for (const [parser, text] of Object.entries(samples)) console.log(await prettier.format(text, { parser }));

for (const flags of [['project'], ['--check', '--use-tabs', 'project/**/*.ts'], ['--parser', 'babel']]) {
  const command = ['../node_modules/prettier/bin/prettier.cjs', '--no-color', '--ignore-path', 'none', ...flags];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { input: 'f( 1,2 )', encoding: 'utf8' });
  console.log(status, stdout, stderr);
}
