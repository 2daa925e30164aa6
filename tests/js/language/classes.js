function attempt(f) {
  try { return f(); } catch (error) { return `${error.name}: ${error.message}`; }
}

let order = 0;
class Base {
  static count = 0;
  static { Base.ready = this.count + 1; }
  [`field${order++}`] = order;
  #secret = ++Base.count;
  get #double() { return this.#secret * 2; }
  set #double(value) { this.#secret = value / 2; }
  #method() { return this.#double; }
  static owns(object) { return #secret in object; }
  static call(object) { return object.#method(); }
  bump() { this.#double += 2; return this.#method(); }
}
class Derived extends Base {
  own = super.bump();
  constructor(early) {
    const construct = () => super();
    if (early) this;
    construct();
    if (early === 0) super();
  }
  bump() { return (() => super.bump())() + 0.5; }
}
const derived = new Derived();
console.log(Object.keys(derived).join(), derived.own, derived.bump(), Base.ready, Base.owns(derived), Base.owns({}));
console.log(attempt(() => new Derived(true)));
console.log(attempt(() => new Derived(0)));
console.log(attempt(() => Base.call({})));
console.log(attempt(() => new (class extends Object { constructor() { return 1; } })()));
console.log(attempt(() => class extends 1 {}));

// Each evaluation of a class has its own private names.
const make = () => new (class { #x = 1; same(other) { return other.#x; } })();
const [one, two] = [make(), make()];
console.log(one.same(one), attempt(() => one.same(two)), one.same(Object.freeze(one)));

const symbol = Symbol("s");
const named = { [symbol]: class {}, get 1() {}, arrow: () => {}, m() { return super.toString(); } };
console.log(named[symbol].name, Object.getOwnPropertyDescriptor(named, 1).get.name, named.arrow.name, named.m());
console.log(String(class  A { m( ) { } }), String(named.m));
