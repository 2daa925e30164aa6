// A register machine whose state is in an object, and whose instructions are objects.
const Op = Object.freeze({ SET: 0, ADD: 1, MUL: 2, MOD: 3, LOAD: 4, STORE: 5, JUMP_IF_LESS: 6, HALT: 7 });
class Machine {
  registers = new Array(8).fill(0);
  memory = new Int32Array(1024);
  pc = 0;
  step({ op, a, b, c }) {
    const r = this.registers;
    switch (op) {
      case Op.SET: r[a] = b; break;
      case Op.ADD: r[a] = r[b] + r[c]; break;
      case Op.MUL: r[a] = r[b] * r[c]; break;
      case Op.MOD: r[a] = r[b] % c; break;
      case Op.LOAD: r[a] = this.memory[r[b]]; break;
      case Op.STORE: this.memory[r[b]] = r[a]; break;
      case Op.JUMP_IF_LESS: if (r[a] < r[b]) this.pc = c; break;
      default: return false;
    }
    return true;
  }
  run(program) {
    while (this.step(program[this.pc++]));
    return this.memory.reduce((a, b) => a + b);
  }
}
const program = [
  ['SET', 0, 0], ['SET', 1, 1], ['SET', 2, 4000000], ['SET', 6, 31], ['MOD', 3, 0, 1021], ['LOAD', 4, 3], ['MUL', 4, 4, 6],
  ['ADD', 4, 4, 0], ['MOD', 4, 4, 65537], ['STORE', 4, 3], ['ADD', 0, 0, 1], ['JUMP_IF_LESS', 0, 2, 4], ['HALT'],
].map(([name, a = 0, b = 0, c = 0]) => ({ op: Op[name], a, b, c }));
console.log(new Machine().run(program));
