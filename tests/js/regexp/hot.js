// Each pattern runs often enough to be compiled, on Latin-1 and on UTF-16 text, and its results must not change.
const patterns = [/\b(\w+)@(\w+)\.org\b/g, /"[^"]*"/g, /^\s*|\s*$/g, /(?<!\d)(\d)\1/g, /GAT|TAC[ac]/gi, /\p{Lu}\p{Ll}+?s/gu, /(?:a|bc){2,}/g];
const line = ' Émiles wrote to ann@example.org: "a rather long quotation, 122 and 33", abca gattaca ';
for (const text of [line, line.replace("long", "𝐀𝐚s")]) {
  for (const pattern of patterns) {
    const results = new Set();
    for (let round = 0; round < 300; round++) results.add(text.replace(pattern, "<$&|$1>"));
    console.log(JSON.stringify([...results]));
  }
}
