const DATES = list(1024, (i) => new Date(1.6e12 + i * 86123456));
const STAMPS = DATES.map((date) => date.toISOString());
const aDate = (i) => DATES[i & 1023];

each("now", 3e4, () => Date.now() > 0 && performance.now() > 0);
each("from a time", 5e4, (i) => new Date(i * 1e7).getTime());
each("from fields", 2e4, (i) => new Date(2020, i % 12, i % 28, 12).getTime() - Date.UTC(2020, 1, i % 28));
each("parse ISO", 2e4, (i) => Date.parse(STAMPS[i & 1023]));
each("parse text", 1e4, (i) => Date.parse(`March ${1 + (i % 28)}, 2021 10:00:00 GMT`));
each(
  "local fields",
  5e4,
  (i) => aDate(i).getFullYear() + aDate(i).getMonth() + aDate(i).getDate() + aDate(i).getHours(),
);
each("UTC fields", 5e4, (i) => aDate(i).getUTCFullYear() + aDate(i).getUTCDay());
each("setDate", 2e4, (i) => aDate(i).setDate(aDate(i).getDate() + 1));
each("subtract", 5e4, (i) => aDate(i) - aDate(i + 1));
each("toISOString", 5e3, (i) => aDate(i).toISOString());
each("toString", 5e3, (i) => aDate(i).toString() + aDate(i).toUTCString());
each("toLocaleDateString", 2e3, (i) => aDate(i).toLocaleDateString("en-US"));
