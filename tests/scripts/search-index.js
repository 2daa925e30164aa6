// Builds an inverted index of documents, ranks them for queries, and suggests spellings.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

const syllables = ["ka", "lo", "mi", "ren", "tu", "sha", "é", "vo", "ing", "s"];
const word = () => Array.from({ length: 1 + random(4) }, () => pick(syllables)).join("");
const sentence = () =>
  Array.from({ length: 4 + random(10) }, word)
    .join(" ")
    .replace(/^./, (first) => first.toUpperCase());
const documents = Array.from({ length: 2_000 }, (_, id) => ({
  id,
  text: Array.from({ length: 10 }, sentence).join(". "),
}));

const STOP_WORDS = new Set(["ka", "lo", "s"]);
const tokenize = (text) =>
  (
    text
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[a-z]+/g) ?? []
  )
    .filter((token) => !STOP_WORDS.has(token))
    .map((token) => token.replace(/(?<=..)(ing|s)$/, ""));

const index = {};
for (const { id, text } of documents) {
  const tokens = tokenize(text);
  const counts = tokens.reduce((all, token) => ((all[token] = (all[token] || 0) + 1), all), {});
  for (const [token, count] of Object.entries(counts))
    (index[token] ||= []).push({ id, weight: count / tokens.length });
}

function search(query) {
  const scores = new Map();
  for (const token of new Set(tokenize(query))) {
    const postings = index[token] ?? [];
    const rarity = Math.log(documents.length / (1 + postings.length));
    postings.forEach(({ id, weight }) => scores.set(id, (scores.get(id) ?? 0) + weight * rarity));
  }
  return Array.from(scores, ([id, score]) => ({ id, score }))
    .sort((a, b) => b.score - a.score || a.id - b.id)
    .slice(0, 3);
}

function suggest(typo) {
  const splits = [...typo].map((_, i) => [typo.slice(0, i), typo.slice(i)]);
  const edits = splits.flatMap(([left, right]) =>
    [..."aeiouklmnrstv"].flatMap((letter) => [left + letter + right, left + letter + right.slice(1)]),
  );
  return edits.filter((edit) => edit in index).toSorted((a, b) => index[b].length - index[a].length)[0];
}

const hits = Array.from({ length: 150 }, () => search(sentence()).map(({ id }) => id));
const suggestions = Array.from({ length: 1_000 }, () => suggest(`${word()}x`)).filter(Boolean);
console.log(Object.keys(index).length, hits.slice(-3).join(" "), suggestions.length, suggestions.at(-1));
