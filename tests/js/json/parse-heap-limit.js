// flags: --max-heap 8M
// exit: 3
const text = "[".repeat(1e6);
console.log("the text fits");
JSON.parse(text);
