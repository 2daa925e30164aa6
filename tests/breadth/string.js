const WIDE = list(1024, (i) => `привет${i}, мир ${word(i)}`);
const aWide = (i) => WIDE[i & 1023];

each("at", 2e5, (i) => aLine(i).at(-2));
each("charAt", 2e5, (i) => aLine(i).charAt(i & 15));
each("codePointAt", 2e5, (i) => aLine(i).codePointAt(i & 15));
each("concat", 1e5, (i) => aWord(i).concat("-", aWord(i + 1)));
each("template", 1e5, (i) => `${aWord(i)}: ${i} of ${aWord(i + 1)}`);
each("tagged template", 2e4, (i) => String.raw`${aWord(i)}\n${i}`);
each("startsWith, endsWith", 1e5, (i) => aLine(i).startsWith("  w1") || aLine(i).endsWith("a "));
each("includes", 1e5, (i) => aLine(i).includes("Text-3"));
each("indexOf", 1e5, (i) => aLine(i).indexOf(",", 12));
each("lastIndexOf", 1e5, (i) => aLine(i).lastIndexOf(","));
each("slice", 1e5, (i) => aLine(i).slice(2, -3));
each("substring, substr", 1e5, (i) => aLine(i).substring(2, 20).substr(1, 4));
each("split", 2e4, (i) => aLine(i).split(","));
each("split into characters", 2e4, (i) => aWord(i).split(""));
each("trim", 1e5, (i) => aLine(i).trim());
each("pad", 5e4, (i) => aWord(i).padStart(10, "0").padEnd(14));
each("repeat", 5e4, (i) => "ab".repeat(i & 15));
each("toUpperCase", 5e4, (i) => aLine(i).toUpperCase());
each("toLowerCase of Greek", 2e4, (i) => ("ΑΒΓ ΔΈΛΤΑ" + aWord(i)).toLowerCase());
each("toLocaleLowerCase", 2e4, (i) => aLine(i).toLocaleLowerCase());
each("capitalize", 5e4, (i) => aWord(i)[0].toUpperCase() + aWord(i).slice(1));
each("replace", 5e4, (i) => aLine(i).replace("Text", "[$&]"));
each("replaceAll", 2e4, (i) => aLine(i).replaceAll(",", ";"));
each("compare", 1e5, (i) => aWord(i) < aWord(i + 1));
each("localeCompare", 5e4, (i) => aWord(i).localeCompare(aWord(i + 1)));
each("localeCompare, numeric", 1e3, (i) => aWord(i).localeCompare(aWord(i + 1), "en", { numeric: true }));
each("normalize", 1e4, (i) => ("crème brûlée " + aWord(i)).normalize(i & 1 ? "NFD" : "NFC"));
each("localeCompare of Cyrillic", 2e4, (i) => aWide(i).localeCompare(aWide(i + 1)));
each("normalize Cyrillic", 2e4, (i) => aWide(i).normalize());
each("index past the end", 2e5, (i) => aWord(i)[i & 15]);
each("destructure", 5e4, (i) => (([, second]) => second)(aWord(i)));
each("isWellFormed", 5e4, (i) => ("€" + aWord(i)).isWellFormed());
each("fromCharCode", 1e5, (i) => String.fromCharCode(97 + (i % 26), 48 + (i % 10)));
each("fromCodePoint", 5e4, (i) => String.fromCodePoint(0x1f600 + (i & 63)));
each("String()", 1e5, (i) => String(i & 1 ? i : i % 3 === 0));
each("wrapper objects", 5e4, (i) => {
  const wrapper = new String(aWord(i));
  return wrapper.length + wrapper[1] + wrapper.charAt(2) + wrapper;
});
each("spread", 2e4, (i) => [...aWord(i)].reverse().join(""));
each("encodeURIComponent", 1e4, (i) => decodeURIComponent(encodeURIComponent(aLine(i))));
each("escape", 1e4, (i) => unescape(escape(aLine(i))));
each("switch", 2e5, (i) => {
  switch (aWord(i).slice(0, 2)) {
    case "w1":
      return 1;
    case "w2":
      return 2;
    default:
      return 0;
  }
});

job("long: split and join", 2e4, prose, (text) => text.split(" ").join("_"));
job("long: lines", 1e5, prose, (text) => text.split("\n").length);
job("long: indexOf", 1e5, prose, (text) => times(20, (i) => text.indexOf("w12345" + i)));
job("long: lastIndexOf", 1e5, prose, (text) => times(5, (i) => text.lastIndexOf("w12345" + i)));
job("long: case", 1e5, prose, (text) => text.toUpperCase().toLowerCase() === text);
job("long: replaceAll", 2e4, prose, (text) => text.replaceAll("w1", "<one>"));
job("long: Array.from", 1e4, prose, (text) => Array.from(text).length);
job(
  "long: normalize",
  2e4,
  (n) => prose(n).replaceAll("e", "é"),
  (text) => text.normalize("NFD").normalize().length,
);
job("long: for-of", 2e4, prose, (text) => {
  let count = 0;
  for (const character of text) if (character === " ") count++;
  return count;
});
job("sort by locale", 3e3, words, (items) => items.sort((a, b) => a.localeCompare(b)));

// Each of these is quadratic in a naive engine.
whole("append", 1e5, (n) => {
  let text = "";
  for (let i = 0; i < n; i++) text += aWord(i);
  return text.charCodeAt(n);
});
whole("append and read", 4e3, (n) => {
  let text = "x";
  for (let i = 0; i < n; i++) text += text[text.length - 1] === "a" ? "b" : "a";
  return text;
});
whole("append and endsWith", 2e3, (n) => {
  let text = "";
  for (let i = 0; i < n; i++) if (!text.endsWith("1")) text += aWord(i) + " ";
  return text;
});
whole("prepend", 1e5, (n) => {
  let text = "";
  for (let i = 0; i < n; i++) text = aWord(i) + text;
  return text.charCodeAt(n);
});
whole("prepend and read", 4e3, (n) => {
  let text = "x";
  for (let i = 0; i < n; i++) text = (text[0] === "a" ? "b" : "a") + text;
  return text;
});
whole("append and trim the end", 2e3, (n) => {
  let text = "";
  for (let i = 0; i < n; i++) text = (text + aWord(i) + ",").slice(0, -1);
  return text;
});
whole("append and backspace", 5e3, (n, _, text = "") =>
  times(n, (i) => (text = i % 3 ? text + "ab" : text.slice(0, -1))),
);
whole("wrap", 2e4, (n) => {
  let text = "";
  for (let i = 0; i < n; i++) text = `(${text})`;
  return text.indexOf(")");
});
job("consume by slice", 2e4, prose, (text) => {
  let count = 0;
  for (; text; count++) text = text.slice(text.indexOf("w", 1) >>> 0);
  return count;
});
job("consume by trimStart", 1e4, prose, (text) => {
  let count = 0;
  for (; text; count++) text = text.substring(3).trimStart();
  return count;
});
job("split with a limit", 5e3, prose, (text, n) => times(n, () => text.split(" ", 2)));
job(
  "near misses",
  1e4,
  (n) => "a".repeat(10 * n),
  (text, n) => text.indexOf("a".repeat(n / 10) + "b"),
);
