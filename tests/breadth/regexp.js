each("test", 5e4, (i) => /^\s*\w+,\d*7,/.test(aLine(i)));
each("exec", 2e4, (i) => /(\w+),(\d+)/.exec(aLine(i)));
each("named groups", 2e4, (i) => aLine(i).match(/(?<key>\w+),(?<id>\d+)/).groups.id);
each("indices", 5e3, (i) => /(\d+),S/d.exec(aLine(i)).indices);
each("match all", 1e4, (i) => aLine(i).match(/\w+/g));
each("matchAll", 5e3, (i) => [...aLine(i).matchAll(/\w+/g)].length);
each("search", 5e4, (i) => aLine(i).search(/text/i));
each("replace", 2e4, (i) => aLine(i).replace(/(\w+),(\d+)/, "$2:$1"));
each("replace with a function", 1e4, (i) => aLine(i).replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
each("split", 1e4, (i) => aLine(i).split(/\s*,\s*/));
each("new, repeated", 1e4, (i) => new RegExp(aWord(i & 15), "i").test(aLine(i)));
each("new, distinct", 500, (i) => new RegExp(`^${word(i)}[a-z]+(\\d|-)$`).test(aLine(i)));
each("escape, source, flags", 1e4, (i) => RegExp.escape(aWord(i)) + /a/gi.source + /a/gi.flags);
job("long: words", 2e4, prose, (text) => text.match(/\b\w+\b/g).length);
job("long: Unicode letters", 2e4, prose, (text) => (text + "λ").match(/\p{L}+/gu).length);
job("long: lines", 5e4, prose, (text) => text.replace(/^(.*)$/gm, "> $1"));
job("long: alternatives", 5e4, prose, (text) => text.match(/error|warning|fatal|w1a/gi).length);
job("long: lookaround", 2e4, prose, (text) => text.replace(/(?<=\d)(?=[a-z])/g, "-"));
job("sticky tokens", 2e4, prose, (text, count) => {
  for (const token = /\s+|\w+|./y; token.exec(text);) count++;
  return count;
});
job("consume by slice", 1e4, prose, (text, count) => {
  for (let found; (found = /^(?:\s+|\w+|.)/.exec(text)); count++) text = text.slice(found[0].length);
  return count;
});
job("consume by replace", 1e3, prose, (text, count) => {
  for (; text; count++) text = text.replace(/^\S+\s*/, "");
  return count;
});
