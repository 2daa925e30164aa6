// A long string is edited at both ends in place, which none of its earlier versions may notice.
for (const filler of ["ab", "a€"]) {
  let seed = 1;
  const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  let [text, model] = [filler.repeat(700), [...filler.repeat(700)]];
  const versions = [];
  for (let step = 0; step < 600; step++) {
    const piece = random(200) === 0 ? "λ" : `${step}`;
    const edit = random(5);
    if (edit < 2) [text] = [piece + text, model.unshift(...piece)];
    else if (edit === 2) [text] = [text + piece, model.push(...piece)];
    else if (edit === 3) text = text.slice(0, (model.length -= 1 + random(4)));
    else if (text[0] !== model[0]) console.log("wrong start at", step);
    if (step % 20 === 0) versions.push([text, model.join("")], ["fork" + text, `fork${model.join("")}`]);
  }
  console.log(text.length, versions.filter(([actual, expected]) => actual === expected).length, versions.length);
}
console.log("abc".repeat(20).indexOf("šb"), "abc".repeat(20).indexOf("€cab".repeat(9).slice(1, 4)));

for (const text of ["abcabd".repeat(9), "ab€abd".repeat(9)]) {
  const starts = (needle) => Array.from({ length: 8 }, (_, step) => text.lastIndexOf(needle, 8 * step)).join();
  console.log(["abd", "d", "bda", "€ab", "šbd", text].map(starts).join(" "));
}
