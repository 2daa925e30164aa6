// Whatever a script can redefine, the methods must notice, also after they have run many times.
const show = (...values) => console.log(JSON.stringify(values));
const all = (regexp) => [regexp.test("a-b"), "a-b".match(regexp), "a-b".replace(regexp, "+"), "a-b".split(regexp), "a-b".search(regexp)];
for (let round = 0; round < 100; round++) all(/-/g);
show(all(/-/g));

let calls = 0;
class Counted extends RegExp {
  exec(text) {
    calls++;
    return super.exec(text);
  }
}
show(all(new Counted("-", "g")), calls);
show(all(Object.assign(/-/, { exec: () => null })));
show("aa".replace(Object.defineProperty(/a/g, "flags", { value: "" }), "b"));

const converting = /a/g;
converting.lastIndex = { valueOf: () => (converting.compile("b", "g"), 1) };
show(converting.exec("abab").index);
const late = /a/g;
show("aa".replace(late, { toString: () => ((late.exec = () => null), "b") }));
try {
  Object.freeze(/a/g).test("a");
} catch (error) {
  console.log(error.name);
}

const { exec } = RegExp.prototype;
RegExp.prototype.exec = function (text) {
  return exec.call(this, text.replaceAll("-", "_"));
};
show(all(/-/g));
