// An interpreter that switches on characters.
function run(source) {
  const jumps = [], stack = [], tape = new Uint8Array(1000);
  for (let i = 0; i < source.length; i++) {
    if (source[i] === '[') stack.push(i);
    else if (source[i] === ']') jumps[jumps[i] = stack.pop()] = i;
  }
  let output = 0, pointer = 0;
  for (let pc = 0; pc < source.length; pc++) {
    switch (source[pc]) {
      case '+': tape[pointer]++; break;
      case '-': tape[pointer]--; break;
      case '>': pointer++; break;
      case '<': pointer--; break;
      case '.': output = (output * 31 + 1 + tape[pointer]) | 0; break;
      case '[': if (tape[pointer] === 0) pc = jumps[pc]; break;
      case ']': if (tape[pointer] !== 0) pc = jumps[pc]; break;
    }
  }
  return output;
}
console.log(run('+'.repeat(70) + '[>-[>-[>+++>+<<-]>>+.<<<-]<-]'));
