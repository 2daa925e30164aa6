const words = ["zebra", "Äpfel", "apple", "Apple", "résumé", "resume", "Resume", "item10", "item9", "item09", "co-op", "coop", "_x", "Øl", "straße", "strasse", "a b", ""];
for (const options of [undefined, { numeric: true }, { sensitivity: "base" }, { sensitivity: "accent" }, { sensitivity: "case" }, { caseFirst: "upper" }, { ignorePunctuation: true }]) {
  console.log(words.toSorted((a, b) => a.localeCompare(b, "en-US", options)).join());
}
console.log("e\u0301".localeCompare("é"), "a".localeCompare("B"), "B".localeCompare("a"));
