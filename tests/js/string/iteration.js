// Long enough for traces, which step through code units themselves and must leave pairs and the end to the iterator.
function summary(text) {
  let count = 0, sum = 0, spaces = 0;
  for (const character of text) {
    count++;
    sum = (sum * 31 + character.codePointAt(0)) | 0;
    if (character === " ") spaces++;
  }
  return `${count} ${sum} ${spaces}`;
}
for (const piece of ["ab é", "жи ", "a😀 b", "\ud83d \ude00", ""]) console.log(summary(piece.repeat(300)));

const iterator = "x".repeat(500).concat("yz")[Symbol.iterator]();
for (const character of iterator) if (character === "y") break;
console.log(iterator.next().value, iterator.next().done);
