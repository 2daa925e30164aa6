const show = (...values) => console.log(JSON.stringify(values));
const failure = (attempt) => {
  try {
    attempt();
  } catch (error) {
    return `${error}`;
  }
};

const text = "héllo wörld 😀";
show(text.at(-1) === "\ude00", text.charAt(99), text.charCodeAt(1), text.codePointAt(12), [...text].length);
show(text.slice(-8, -3), text.substring(5, 1), text.substr(-8, 5), text.slice(4, 2));
show(text.indexOf("l"), text.indexOf("l", 4), text.indexOf("", 99), text.lastIndexOf("l"), text.lastIndexOf("l", 2));
show(text.includes("😀"), "abc".includes("š"), text.startsWith("llo", 2), text.endsWith("llo", 5));
show("a,b,,".split(","), "abc".split("", 2), "abc".split(), "".split(""), "".split(","), "a--b".split("--"));
show("a.b.c".replace(".", "$&$&"), "a.b.c".replaceAll(".", (dot, index) => index), "ab".replaceAll("", "-"));
show(" \ufeffa b\n".trim(), " a ".trimStart(), " a ".trimEnd(), "5".padStart(4, "ab"), "5".padEnd(2), "ab".repeat(2));
const long = "abc".repeat(5000).padEnd(25001, "€é");
show(long.length, long.slice(14998, 15003), long.slice(-3));
show("Straße ÿµ".toUpperCase(), "ΟΔΟΣ Σ İ".toLowerCase(), "a-Z".toUpperCase(), "a-Z".toLowerCase(), "a\ud800b".toUpperCase());
show("a\ud800".isWellFormed(), "a\ud800".toWellFormed(), "e\u0301ﬁ".normalize(), "éﬁ".normalize("NFKD").length);
show(String.fromCharCode(65, 65602), String.fromCodePoint(0x1f600), String.raw`\n${1}`, String(Symbol("s")), "x".link('"'));
show(encodeURI("a b/é?😀"), encodeURIComponent("a&b"), decodeURI("%2F%C3%A9"), decodeURIComponent("%2F"), escape("é€+"), unescape("%u20AC%E9%"));
show(failure(() => "x".repeat(2 ** 30)), failure(() => "x".repeat(-1)), failure(() => decodeURI("%C0%80")));
show(failure(() => "".trim.call(null)), failure(() => "a".includes(/a/)), failure(() => String.fromCodePoint(0.5)));
