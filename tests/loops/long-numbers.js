// Schoolbook multiplication and a spigot for the digits of pi.
function multiply(a, b) {
  const out = new Array(a.length + b.length).fill(0);
  for (let i = 0; i < a.length; i++) {
    let carry = 0;
    for (let j = 0; j < b.length; j++) {
      const value = out[i + j] + a[i] * b[j] + carry;
      carry = Math.floor(value / 1e7);
      out[i + j] = value % 1e7;
    }
    out[i + b.length] = carry;
  }
  while (out.length > 1 && out[out.length - 1] === 0) out.pop();
  return out;
}
function pi(count) {
  const length = Math.floor(count * 10 / 3), rests = new Int32Array(length).fill(2);
  let sum = 0;
  for (let digit = 0; digit < count; digit++) {
    let carry = 0;
    for (let i = length - 1; i > 0; i--) {
      const x = rests[i] * 10 + carry;
      rests[i] = x % (2 * i + 1);
      carry = (x / (2 * i + 1) | 0) * i;
    }
    const x = rests[0] * 10 + carry;
    rests[0] = x % 10;
    sum += x / 10 | 0;
  }
  return sum;
}
let power = [7];
for (let i = 0; i < 16; i++) power = multiply(power, power);
console.log(power.length, power[100], pi(1300));
