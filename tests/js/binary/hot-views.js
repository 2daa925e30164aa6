// Every accessor of DataView in a hot loop, at each alignment, beside a typed array over the same bytes.
const bytes = new Uint8Array(40), view = new DataView(bytes.buffer, 3);
for (const type of ["Int8", "Uint8", "Int16", "Uint16", "Int32", "Uint32", "Float16", "Float32", "Float64"]) {
  const results = ["", ", true", ", i & 2"].map((order) => new Function("view", "bytes", `
    let text = "", hash = 0;
    try {
      for (let i = 0; ; i++) {
        const offset = i < 200 ? i % 29 : i - 200;
        view.set${type}(offset, i * i * -123457.25 ${order});
        bytes[offset + 4] ^= i;
        text = String(view.get${type}(offset ${order}));
        for (let k = 0; k < text.length; k++) hash = (hash * 31 + text.charCodeAt(k) + bytes[offset + 3]) | 0;
      }
    } catch (error) {
      return hash + " " + error.name;
    }`)(view, bytes));
  console.log(type, results.join(" "));
}

// Once one buffer is detached, each access checks its own.
new ArrayBuffer(1).transfer();
for (const round of [0, 1]) {
  const array = new Int32Array(2);
  let sum = 0, words;
  try {
    for (let i = 0; i < 400; i++) {
      if (i === 100) words = new DataView(array.buffer);
      if (i === 300) array.buffer.transfer();
      array[1] = i;
      sum += (array[1] ?? -1) + array.length;
      if (round === 1 && words) sum += words.getInt32(4, true);
    }
  } catch (error) {
    sum += error.name;
  }
  console.log(sum);
}

const draws = new Set();
for (let i = 0; i < 300; i++) draws.add(Math.random() - Math.random());
console.log(draws.size);
