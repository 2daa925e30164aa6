// Letters, words and brackets counted in a text, and a rolling hash.
function survey(text) {
  const letters = new Array(26).fill(0);
  let words = 0, inWord = false, depth = 0, deepest = 0;
  for (let i = 0; i < text.length; i++) {
    const c = text[i];
    if (c >= 'a' && c <= 'z') {
      letters[c.charCodeAt(0) - 97]++;
      if (!inWord) words++;
      inWord = true;
      continue;
    }
    inWord = false;
    if (c === '(') deepest = Math.max(deepest, ++depth);
    else if (c === ')') depth--;
  }
  return words + deepest + letters[4];
}
function rolling(text, width, wanted) {
  let hash = 0, top = 1, hits = 0;
  for (let i = 1; i < width; i++) top = top * 256 % 1000003;
  for (let i = 0; i < text.length; i++) {
    if (i >= width) hash = (hash + 1000003 - text.charCodeAt(i - width) * top % 1000003) % 1000003;
    hash = (hash * 256 + text.charCodeAt(i)) % 1000003;
    if (hash % 1000 === wanted) hits++;
  }
  return hits;
}
const vocabulary = 'the quick (brown fox) jumps, over a (very (lazy) old) dog. then it rests'.split(' ');
const text = Array.from({ length: 50000 }, (_, i) => vocabulary[i * i % 10007 % vocabulary.length]).join(' ');
let total = 0;
for (let round = 0; round < 50; round++) total += survey(text) + rolling(text, 5 + round, round);
console.log(total);
