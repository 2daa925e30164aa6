// A tokenizer, a search for a substring, and a count of lines.
const isDigit = (c) => c >= 48 && c <= 57;
const isLetter = (c) => (c >= 97 && c <= 122) || (c >= 65 && c <= 90) || c === 95;
class Scanner {
  constructor(text) { this.text = text; this.at = 0; }
  peek() { return this.text.charCodeAt(this.at); }
  next() {
    while (this.peek() === 32 || this.peek() === 10) this.at++;
    if (this.at >= this.text.length) return null;
    const start = this.at;
    if (isDigit(this.peek())) {
      let value = 0;
      while (isDigit(this.peek())) value = value * 10 + this.text.charCodeAt(this.at++) - 48;
      return { type: 'number', value };
    }
    if (!isLetter(this.peek())) return { type: 'sign', value: this.text[this.at++] };
    while (isLetter(this.peek()) || isDigit(this.peek())) this.at++;
    return { type: 'name', value: this.text.slice(start, this.at) };
  }
}
function occurrences(text, pattern) {
  let count = 0;
  for (let i = 0; i + pattern.length <= text.length; i++) {
    let j = 0;
    while (j < pattern.length && text[i + j] === pattern[j]) j++;
    if (j === pattern.length) count++;
  }
  return count;
}
function lines(text) {
  let count = 0;
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) === 10) count++;
  return count;
}
const text = Array.from({ length: 5000 }, (_, i) => `let total_${i % 50} = (width * ${i * 7919 % 10007} + offset) / count;`).join('\n');
let total = 0;
for (let round = 0; round < 60; round++) {
  const scanner = new Scanner(text);
  for (let token; (token = scanner.next());) total += token.type === 'number' ? token.value : token.value.length;
  total += occurrences(text, 'total_' + round) + lines(text);
}
console.log(total);
