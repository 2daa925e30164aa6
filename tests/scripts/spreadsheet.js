// Tokenizes, parses and evaluates the formulas of a sheet whose cells depend on each other.
let seed = 1;
const random = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const pick = (items) => items[random(items.length)];

const PRECEDENCE = { "+": 1, "-": 1, "*": 2, "/": 2 };
const OPERATORS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / (b || 1) };
const FUNCTIONS = { MIN: Math.min, MAX: Math.max, AVG: (...all) => all.reduce((a, b) => a + b) / all.length };

function* tokenize(formula) {
  for (const { groups } of formula.matchAll(/(?<number>[\d.]+)|(?<cell>[A-Z]\d+)|(?<name>[A-Z]+)|(?<symbol>\S)/g)) {
    const [type, text] = Object.entries(groups).find(([, text]) => text !== undefined);
    yield { type, text };
  }
}

class Parser {
  constructor(formula) {
    this.tokens = [...tokenize(formula)];
  }

  accept(text) {
    return this.tokens[0]?.text === text && this.tokens.shift();
  }

  expression(least = 1) {
    let left = this.operand();
    while (PRECEDENCE[this.tokens[0]?.text] >= least) {
      const { text: operator } = this.tokens.shift();
      left = { type: "binary", operator, left, right: this.expression(PRECEDENCE[operator] + 1) };
    }
    return left;
  }

  operand() {
    const { type, text } = this.tokens.shift();
    if (type === "number") return { type, value: parseFloat(text) };
    if (type === "cell") return { type, name: text };
    const operands = [];
    this.accept("(");
    do operands.push(this.expression());
    while (this.accept(","));
    if (!this.accept(")")) throw new SyntaxError(`unclosed ${text}`);
    return { type: "call", name: text, operands };
  }
}

class Sheet {
  formulas = new Map();
  values = new Map();

  set(name, formula) {
    this.formulas.set(name, new Parser(formula).expression());
    this.values.clear();
  }

  get(name) {
    if (!this.values.has(name)) this.values.set(name, this.evaluate(this.formulas.get(name)));
    return this.values.get(name);
  }

  evaluate(node) {
    switch (node?.type) {
      case "number":
        return node.value;
      case "cell":
        return this.get(node.name);
      case "binary":
        return OPERATORS[node.operator](this.evaluate(node.left), this.evaluate(node.right)) % 1_000;
      case "call":
        return FUNCTIONS[node.name](...node.operands.map((operand) => this.evaluate(operand)));
      default:
        return 0;
    }
  }
}

const sheet = new Sheet();
for (let row = 1; row <= 1_000; row++) {
  const cell = () => `${pick("ABCDEFGH")}${random(row)}`;
  const term = () =>
    pick([cell, cell, () => random(999) / 10, () => `${pick(["MIN", "MAX", "AVG"])}(${cell()}, ${cell()})`])();
  for (const column of "ABCDEFGH") sheet.set(column + row, `${term()} ${pick("+-*/")} ${term()} + ${term()}`);
}
const totals = Array.from({ length: 20 }, (_, input) => {
  sheet.set("A0", `${input}`);
  return [...sheet.formulas.keys()].reduce((total, name) => total + sheet.get(name), 0);
});
console.log(
  totals
    .slice(-3)
    .map((total) => total.toFixed(3))
    .join(" "),
);
