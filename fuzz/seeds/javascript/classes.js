class A { #x = 1; static n = 0; get x() { return this.#x++; } *[Symbol.iterator]() { yield* [this.x, A.n]; } }
class B extends A { constructor(...r) { super(); [this.p, { q: this.q = 3 } = {}] = r; } }
for (let i = 0; i < 9; i++) try { for (const v of new B(i)) v?.toFixed(i); } catch ({ message }) {} finally { A.n++; }
