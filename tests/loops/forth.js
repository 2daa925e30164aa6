// A stack language whose words are closures in a table, and a matcher of wildcards.
function compile(source, stack) {
  const binary = (f) => () => { const b = stack.pop(); stack.push(f(stack.pop(), b)); };
  const words = {
    '+': binary((a, b) => a + b), '*': binary((a, b) => a * b), mod: binary((a, b) => a % b), xor: binary((a, b) => a ^ b),
    dup: () => { stack.push(stack[stack.length - 1]); },
    swap: () => { const b = stack.pop(), a = stack.pop(); stack.push(b, a); },
    over: () => { stack.push(stack[stack.length - 2]); },
  };
  return source.split(' ').map((word) => words[word] ?? ((n) => () => { stack.push(n); })(Number(word)));
}
function matches(pattern, text, p = 0, t = 0) {
  for (; p < pattern.length; p++, t++) {
    if (pattern[p] === '*') {
      for (let rest = t; rest <= text.length; rest++) if (matches(pattern, text, p + 1, rest)) return true;
      return false;
    }
    if (t >= text.length || (pattern[p] !== '?' && pattern[p] !== text[t])) return false;
  }
  return t === text.length;
}
const stack = [1, 2], code = compile('swap over + 10007 mod dup dup * 3 + xor 10007 mod', stack);
for (let i = 0; i < 1000000; i++) for (let pc = 0; pc < code.length; pc++) code[pc]();
let found = 0;
for (let i = 0; i < 100000; i++) if (matches('*/mod*1?/*.js', `src/lib/module${i % 1000}/index${i}.js`)) found++;
console.log(stack.join(), found);
