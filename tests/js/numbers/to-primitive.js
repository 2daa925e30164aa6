// Conversions remember where they found their methods, and must notice when those change.
class Money { valueOf() { return 1; } }
const money = new Money(), date = new Date(5), boxed = new String("s");
const show = () => console.log(money + 1, date - 1, boxed + "!", JSON.stringify(money));
show();
show();
Money.prototype.valueOf = () => 2;
Date.prototype.valueOf = () => 50;
String.prototype.valueOf = () => "t";
Money.prototype.toJSON = () => "inherited";
show();
Object.defineProperty(Object.prototype, Symbol.toPrimitive, { get: () => () => 7, configurable: true });
money.toJSON = () => "own";
show();
delete Object.prototype[Symbol.toPrimitive];
Object.setPrototypeOf(money, { valueOf: () => 9 });
show();

// So do typed arrays, for their species.
const bytes = new Uint8Array(2);
console.log(bytes.slice().constructor.name);
Object.defineProperty(Uint8Array, Symbol.species, { value: Int16Array });
console.log(bytes.slice().constructor.name);
