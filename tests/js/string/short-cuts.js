// Case mapping, normalization and collation skip their tables for common characters, and must give the same results.
const hash = (text) => text.split("").reduce((hash, unit) => (Math.imul(hash, 31) + unit.charCodeAt(0)) | 0, 0);
const units = [];
for (let unit = 0; unit < 0xd800; unit += unit < 0x3500 ? 1 : 97) units.push(unit);
const plain = String.fromCharCode(...units);
console.log(hash(plain.toUpperCase()), hash(plain.replace("Σ", "").toLowerCase()));
for (const form of ["NFC", "NFD", "NFKC", "NFKD"]) {
  console.log(form, hash(plain.normalize(form)), hash(plain.normalize("NFD").normalize(form)));
}

const lists = [
  "ёж Ежи ель Ёлка елка йод иод Иод яр Яр ад zoo",
  "ώρα Ωμέγα ωμέγα άλφα αλφα Βήτα ας ασα",
  "śruba sroka Świt żuk zuch łoś las mak",
  "나무 가방 각 가 갂 가나 개",
];
for (const list of lists) console.log(list.split(" ").sort((a, b) => a.localeCompare(b)).join(" "));

const halves = ["", "€", "\ud83d", "\ude00", "😀", "\ude00\ud83d", "a\ud83db", "€😀\ude00", "\ud83d😀"];
console.log(halves.map((text) => +text.isWellFormed()).join(""));
console.log(["€".repeat(9) + "a", "€".repeat(9), "€".repeat(8) + "₿", "€".repeat(17)].sort().map((x) => x.length).join());
console.log("ab".repeat(3), "".padEnd(35, "abc"), "x".padStart(4, "€$"), String.fromCharCode(65, 0x20ac, 1e5, 66, 67));
