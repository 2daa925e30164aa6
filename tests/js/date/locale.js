const date = new Date(Date.UTC(2020, 0, 5, 15, 4, 5, 67));
for (const parts of [
  {},
  { month: "long", day: "numeric", year: "numeric" },
  { month: "short", year: "2-digit" },
  { weekday: "long" },
  { weekday: "short", day: "numeric" },
  { weekday: "short", month: "numeric", day: "2-digit" },
  { year: "numeric", day: "numeric" },
  { dateStyle: "full", timeStyle: "full" },
  { dateStyle: "long", timeStyle: "long" },
  { dateStyle: "medium", timeStyle: "medium" },
  { dateStyle: "short", timeStyle: "short" },
  { hour: "2-digit", minute: "2-digit" },
  { hour: "numeric" },
  { hour: "numeric", hour12: false },
  { minute: "numeric" },
  { minute: "numeric", second: "numeric" },
  { hour12: false },
  { month: "long", day: "numeric", hour: "numeric" },
  { month: "short", day: "numeric", hour: "numeric" },
  { weekday: "long", hour: "numeric", minute: "numeric" },
  { weekday: "long", month: "short", day: "numeric", hour: "numeric" },
  { timeZoneName: "short" },
  { timeZone: "UTC", timeZoneName: "long" },
  { month: "narrow" },
  { second: "numeric", fractionalSecondDigits: 2 },
  { weekday: "long", year: "numeric" },
  { weekday: "long", month: "long" },
]) {
  const options = { timeZone: "UTC", ...parts };
  const methods = parts.dateStyle ? ["toLocaleString"] : ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"];
  console.log(methods.map((method) => date[method]("en-US", options)).join(" | "));
}
console.log(new Date(2020, 11, 31, 0, 7).toLocaleString());
