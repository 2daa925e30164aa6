function mapped(a, b) {
  a = "a";
  arguments[1] = "b";
  const before = [arguments[0], b, arguments.length].join();
  delete arguments[0];
  arguments[0] = "loose";
  return `${before} ${a}`;
}
console.log(mapped(1, 2), mapped(1));
console.log((function (a) { (function (args) { args[0]++; })(arguments); return a; })(1));
console.log((function (a) { (() => { a++; })(); return arguments[0]; })(1));
console.log((function (a, f) { arguments[1](); return a; })(1, function () { this[0] = "through this"; }));
console.log((function (a) { Object.freeze(arguments); a = 2; return arguments[0]; })(1));
console.log((function (a, a) { a = 3; return [...arguments].join(); })(1, 2));
console.log((function (a) { "use strict"; a = 2; return arguments[0]; })(1));
console.log((function (a, ...rest) { a = 2; rest.pop(); return `${[...arguments]} ${rest}`; })(1, 2, 3));
console.log((function (a) { return Reflect.ownKeys(arguments).map(String).join(); })(1, 2));
console.log((function self(a) { return arguments.callee === self; })(1));
