// `super`, private brands, symbols as keys, tagged templates, spread arguments and comparisons with short texts.
class A { get twice() { return 2 * this.x; } f() { return 1; } }
class B extends A {
  #brand;
  constructor(x) { super(); this.x = x; }
  g() { return super.f() + super.twice + (super.absent ?? 0); }
  static isB(object) { return #brand in object; }
}
class C extends B { constructor(...all) { super(...all); } }
const keys = [Symbol(), Symbol(), Symbol()], table = { [keys[0]]: 1, [keys[1]]: 10 };
const count = (...all) => all.length + (all[1] ?? 0), pass = (...all) => count(7, ...all), tag = (parts) => parts;
const templates = new Set();
let sum = 0, text = '';
for (let i = 0; i < 2000; i++) {
  if (i === 1200) A.prototype.f = () => 100;
  if (i === 1500) Object.setPrototypeOf(B.prototype, { f: () => 5, twice: 1, absent: 2 });
  sum += new C(i).g() + B.isB(i % 5 ? new C(0) : table) + (table[keys[i < 900 ? 0 : i % 3]] ?? 0);
  sum += pass(...[[1], [1.5, 2], [], [, 3], 'ab'.length ? [4, 5, 6, 7, 8, 9] : []][i < 700 ? 0 : i % 5]);
  templates.add(tag`a${i}`);
  text = `${i % 3 === 0}${i & 1 ? null : undefined}`;
  sum += text.length;
}
console.log(sum, templates.size, text);

const words = ['', 'a', 'ab', 'abc\0', 'abcdefgh', 'abcdefgi', 'abcdefghi', 'abcdefghijklmnop', 'abcdefghijklmnoq', 'abcdefghijklmnopqrstuvwx', 'abcdefghijklmnopqrstuvwxy', 'é'];
const hits = Array(8).fill(0);
for (let i = 0; i < 2400; i++) {
  const word = words[i % 12], cut = i % 7;
  const copy = i < 1800 ? word.slice(0, cut) + word.slice(cut) : ('€'.repeat(30) + word + word).slice(30, 30 + word.length);
  switch (copy) {
    case 'ab': hits[0]++; break;
    case 'abc': hits[1]++; break;
    case 'abcdefgh': hits[2]++; break;
    case 'abcdefghi': hits[3]++; break;
    case 'abcdefghijklmnop': hits[4]++; break;
    case 'abcdefghijklmnopqrstuvwx': hits[5]++; break;
    default: hits['é' !== copy ? 6 : 7]++;
  }
}
console.log(hits.join());
