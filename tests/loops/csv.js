// Fields with quotes, a search by Knuth, Morris and Pratt, and a Caesar cipher.
function parse(text) {
  const rows = [];
  let row = [], field = '', quoted = false;
  for (const c of text) {
    if (c === '"') quoted = !quoted;
    else if (quoted || (c !== ',' && c !== '\n')) field += c;
    else {
      row.push(field);
      field = '';
      if (c === '\n') {
        rows.push(row);
        row = [];
      }
    }
  }
  return rows;
}
function count(text, pattern) {
  const fallback = [0];
  for (let i = 1, k = 0; i < pattern.length; i++) {
    while (k > 0 && pattern[i] !== pattern[k]) k = fallback[k - 1];
    fallback[i] = pattern[i] === pattern[k] ? ++k : k;
  }
  let found = 0;
  for (let i = 0, k = 0; i < text.length; i++) {
    while (k > 0 && text[i] !== pattern[k]) k = fallback[k - 1];
    if (text[i] === pattern[k] && ++k === pattern.length) {
      found++;
      k = fallback[k - 1];
    }
  }
  return found;
}
function rotate(text, shift) {
  let out = '';
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    out += code >= 97 && code <= 122 ? String.fromCharCode((code - 97 + shift) % 26 + 97) : text[i];
  }
  return out;
}
let text = '', total = 0;
for (let i = 0; i < 4000; i++) text += `${i},item${i * 31 % 977},"large, round and ${i % 3 ? 'green' : 'red'}",${i * 7 % 100}.5\n`;
for (let round = 0; round < 40; round++) total += parse(text)[round][1].length + count(rotate(text, round), 'item1');
console.log(total);
