// flags: --max-heap 8M
// exit: 3
const value = new Array(1000).fill("x".repeat(1e6));
console.log("the value fits");
JSON.stringify(value);
