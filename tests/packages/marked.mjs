// Renders the documents that come with the packages.
import fs from 'node:fs/promises';
import { Marked, marked } from 'marked';

const loud = new Marked({ async: true, walkTokens: async (token) => token.type === 'heading' && token.depth++ });
for (const name of Object.keys(JSON.parse(await fs.readFile('package.json')).dependencies)) {
  const directory = new URL(`../node_modules/${name}/`, import.meta.url);
  for (const file of (await fs.readdir(directory)).filter((file) => file.endsWith('.md'))) {
    const text = await fs.readFile(new URL(file, directory), 'utf8');
    console.log(marked.parse(text), await loud.parse(text, { breaks: true }));
  }
}
