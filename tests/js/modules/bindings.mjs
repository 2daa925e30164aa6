import * as all from "./parts/again.mjs";
import { count, increase, renamed } from "./parts/again.mjs";

let sum = 0;
for (let i = 0; i < 1000; i++) {
  if (i % 300 === 0) increase();
  sum += count + all.count + renamed + all.counter.count;
}
console.log(sum, Object.keys(all).join(), String(all[Symbol.toStringTag]));
console.log(Reflect.set(all, "count", 0), Reflect.deleteProperty(all, "count"), Object.isExtensible(all));
for (let i = 0; i < 3; i++) {
  try { all.count = i; } catch (error) { console.log(error.name, all.count); }
}
console.log((await import("./parts/again.mjs")) === all);
await import("./parts/broken.mjs").catch((error) => console.log(error.name, error.message));
