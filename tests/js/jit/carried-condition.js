// flags: --jit-opt hot-loop=2,hot-call=2,hot-exit=2,hot-fuse=8,-inline
// A condition is computed in one split loop and used again in the next, where its operands are no longer at hand.
var word = 2;
for (var round = 0; round < 74; round++) word = round % 5 + 1;
outer: for (var i = -1; ++i !== 19;) {
  for (var k = -1; ++k !== 25;) {
    if (k > 19 && Math.clz32(word) <= 1) break outer;
  }
}
print(i, k);
