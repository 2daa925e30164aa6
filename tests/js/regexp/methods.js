const show = (...values) => console.log(JSON.stringify(values));

const date = /(?<year>\d{4})-(?<month>\d\d)(-\d\d)?/d.exec("on 2024-05, late");
show(date, date.index, date.input, date.groups, date.indices, date.indices.groups);
show(/(?<x>a)|(?<x>b)/.exec("b").groups, "ab".replace(/(?<x>a)|(?<x>b)/g, "[$<x>]"));

const global = /a/g;
show(global.test("aba"), global.lastIndex, global.test("aba"), global.lastIndex, global.test("aba"), global.lastIndex);
const sticky = /b/y;
sticky.lastIndex = 1;
show("abb".replace(sticky, "x"), sticky.lastIndex, "bbab".replace(/b/gy, "x"), "ab".search(sticky), sticky.lastIndex);

show("a1b22".match(/\d+/g), "ab".match(/\d/g), "😀".match(/(?:)/gu).length, "😀".match(/(?:)/g).length);
show("x".repeat(70).match(/x/g).length, [..."a1b22".matchAll(/[a-z](\d+)/g)].map((match) => [match.index, match[1]]));
show("a, b;c".split(/([,;])\s*/), "abc".split(/(?:)/, 2), "".split(/x/), "".split(/(?:)/), "ab".split(/a*?/), "ab".split(/a*/));

show("abc".replace(/(b)/, "[$$|$&|$`|$'|$1|$01|$10|$2|$0|$<x>|$]"), "abc".replace(/(?<x>b)/, "$<x>$<y>$<x"));
show("a-b".replace(/(\w)(x)?/g, (...parts) => `<${parts}>`), "ab".replace(/(?<n>a)/, (...parts) => parts.pop().n + parts.length));
show("abcdefghijklmnop".replace(/(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)(.)/, (...parts) => parts.length + parts[16]));
show("a b".replace(/\w/g, (letter) => "xyx".replace(/x/g, letter) + "é€"), "aXb".replaceAll(/x/gi, "$&$&"));

/(b)(c)?/.test("abd");
/nothing/.test("else");
show(RegExp.$1, RegExp.$2, RegExp.$9, RegExp.lastMatch, RegExp["$+"], RegExp["$`"], RegExp["$'"], RegExp.input);
show("a1b".replace(/(\d)/g, () => RegExp.$1 * 2), RegExp.$1);

show(String(new RegExp("/\n[/]", "yig")), new RegExp("").source, new RegExp(/a/g, "i").flags, String(/a/.compile("b", "m")));
show(RegExp.escape("1.5 (a-b)\n\ud800"));
for (const attempt of [() => new RegExp("(", "g"), () => new RegExp("a", "gg"), () => "a".replaceAll(/a/, "")]) {
  try {
    attempt();
  } catch (error) {
    console.log(`${error}`);
  }
}
