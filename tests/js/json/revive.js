const seen = [];
const result = JSON.parse('{"a":[1.0,"\\u0078",{"b":null}],"c":1,"c":2e0,"d":3,"e":12345678901234567890}', function (key, value, { source }) {
  seen.push(`${key}=${source}`);
  if (key === "c") this.d = 4;
  return key === "b" ? undefined : key === "e" ? JSON.rawJSON(source) : value;
});
console.log(seen.join(" "));
console.log(JSON.stringify(result), JSON.isRawJSON(result.e), Object.isFrozen(result.e));
