// Reads CSV with quoted fields, infers the types, and writes nested JSON.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

const quote = (field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);
const csv = [
  "id,customer.name,customer.city,item,price,paid,note",
  ...Array.from({ length: 50_000 }, (_, id) =>
    [
      id,
      `${pick(["Zoë", "Ann", "Bo"])} ${random(999)}`,
      pick(["Oslo", "Washington, D.C.", "Łódź"]),
      `SKU-${random(400)}`,
    ]
      .concat(random(100_000) / 100, random(2) === 0, pick(["", 'said "soon"', "two\nlines"]))
      .map(String)
      .map(quote)
      .join(","),
  ),
].join("\r\n");

function* parse(text) {
  let [row, field, quoted] = [[], "", false];
  for (let i = 0; i < text.length; i++) {
    const character = text[i];
    if (quoted) {
      if (character !== '"') field += character;
      else if (text[i + 1] === '"') field += text[++i];
      else quoted = false;
    } else if (character === '"') {
      quoted = true;
    } else if (character === "," || character === "\n") {
      row.push(field);
      field = "";
      if (character === "\n") yield row.splice(0);
    } else if (character !== "\r") {
      field += character;
    }
  }
  yield [...row, field];
}

function infer(text) {
  if (text.trim() === "") return null;
  if (["true", "false"].includes(text.toLowerCase())) return text === "true";
  return isNaN(text) ? text : Number(text);
}

function assign(target, path, value) {
  const keys = path.split(".");
  const last = keys.pop();
  keys.reduce((object, key) => (object[key] ??= {}), target)[last] = value;
  return target;
}

const [header, ...rows] = parse(csv);
const records = rows.map((row) =>
  header.reduce((record, name, column) => assign(record, name, infer(row[column])), {}),
);
const json = JSON.stringify(records, null, 2);
console.log(json.length, JSON.stringify(JSON.parse(json).at(-1)));
