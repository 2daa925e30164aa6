var a = [1, 2.5, , "x"], t = new Int32Array(16), s = "";
outer: for (let i = 0; i < 20; i++) {
  for (var j in a) { if (j == 2) continue outer; t[i & 15] += a[j] * i >>> 1; }
  switch (i % 3) { case 0: s += i; default: a.push(-i); }
}
