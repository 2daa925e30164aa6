const values = [0, -0.0004, 0.5, 1.005, -1234.5678, 99999, 999999.9996, 1e21, Infinity, NaN, -12345678901234567890n];
for (const options of [
  undefined,
  { minimumFractionDigits: 2 },
  { maximumFractionDigits: 0 },
  { minimumFractionDigits: 2, maximumFractionDigits: 2, useGrouping: false },
  { minimumIntegerDigits: 4 },
  { maximumSignificantDigits: 3 },
  { minimumSignificantDigits: 4 },
  { style: "percent" },
  { style: "currency", currency: "USD" },
  { style: "currency", currency: "eur", maximumFractionDigits: 0 },
  { notation: "compact" },
  { notation: "compact", maximumFractionDigits: 1 },
  { signDisplay: "exceptZero" },
]) {
  console.log(values.map((value) => value.toLocaleString("en-US", options)).join(" "));
}
