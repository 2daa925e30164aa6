import * as main from "../cycle.mjs";
import { hoisted, late } from "../cycle.mjs";

console.log(hoisted());
for (const read of [() => late, () => main.late, () => main.late]) {
  try { read(); } catch (error) { console.log(error.name); }
}
await 0;
console.log("waited");
setTimeout(() => console.log(late, main.late));
