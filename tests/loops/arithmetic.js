// Collatz chains, greatest common divisors, modular powers and digit sums.
function collatz(n) {
  var steps = 0;
  while (n !== 1) {
    n = n % 2 === 0 ? n / 2 : 3 * n + 1;
    steps++;
  }
  return steps;
}
function gcd(a, b) {
  while (b) {
    var t = a % b;
    a = b;
    b = t;
  }
  return a;
}
function power(base, exponent, modulus) {
  var result = 1;
  for (; exponent > 0; exponent = Math.floor(exponent / 2)) {
    if (exponent % 2 === 1) result = result * base % modulus;
    base = base * base % modulus;
  }
  return result;
}
function digits(n) {
  var sum = 0;
  do sum += n % 10; while ((n = Math.floor(n / 10)) > 0);
  return sum;
}
var total = 0;
for (var i = 1; i <= 130000; i++) total += collatz(i) + gcd(i, 720720) + power(i, 65537, 9999991) + digits(i * 7919);
console.log(total);
