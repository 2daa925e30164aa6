const attempt = (run) => { try { return run(); } catch (error) { return error.name; } };
for (const time of [0, -1, 951782400000, -62198755200000, 253402300800000, 8.64e15, -8.64e15]) {
  const date = new Date(time);
  console.log(date.toISOString(), date.toUTCString(), date.getUTCDay(), Date.parse(date.toISOString()) === time);
}
console.log(Date.UTC(99, 12, 0, 25), Date.UTC(2020, -25), Date.UTC(), Date.UTC(1e9), new Date(8.64e15 + 1).getTime());

const date = new Date(2024, 0, 31, 12);
date.setMonth(1);
date.setHours(13, 75);
console.log(date.toDateString(), date.getHours(), date.getMinutes(), date.getYear(), new Date(date.toString()) - date);

const invalid = new Date(NaN);
console.log(String(invalid), invalid.getDay(), invalid.setDate(1), JSON.stringify(invalid), attempt(() => invalid.toISOString()));
console.log(invalid.setUTCFullYear(2000), attempt(() => Date.prototype.getTime.call({})));
