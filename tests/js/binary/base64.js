const attempt = (run) => { try { return run(); } catch (error) { return error.name; } };
for (let length = 0; length <= 5; length++) {
  const bytes = Uint8Array.from({ length }, (_, i) => 251 + i);
  console.log([bytes.toBase64(), bytes.toBase64({ alphabet: "base64url", omitPadding: true }), bytes.toHex()].join());
}
for (const text of ["Zm9v YmFy", "Zm9vYg", "Zm9vYh==", "Zm9vYg= =\n", "Zm9vYg=", "Zm9vY", "Zm9v=", "Zg==Zg==", "Z\u0161"]) {
  const ways = ["loose", "strict", "stop-before-partial"];
  console.log(ways.map((lastChunkHandling) => attempt(() => Uint8Array.fromBase64(text, { lastChunkHandling }).toHex())).join());
}
const target = new Uint8Array(4);
console.log(JSON.stringify([target.setFromBase64("Zm9vYmFy"), target.setFromBase64("Zm9vYg=="), target.setFromHex("cafeBABE00")]), target.toHex());
console.log(attempt(() => target.setFromHex("00zz")), target.toHex(), attempt(() => Uint8Array.fromHex("abc")));
