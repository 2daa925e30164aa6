import "./parts/waits.mjs";
import "./parts/sibling.mjs";

export function hoisted() { return "hoisted"; }
export const late = "late";
console.log("main");
