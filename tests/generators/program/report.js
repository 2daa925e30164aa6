console.log(sum);
out.push(calls, map.size, [g0, g1, g2, l0, c0(0), kept[0](), kept[3]()].map(show).join());
for (var o of [o0, o1, o2, table]) out.push(Object.keys(o).map((key) => key + show(o[key])).join());
for (var a of [a0, a1, a2, a3, t0, t1, t2, t3, elastic, doubles, d2]) { for (var k = 0; k < a.length; k++) note(a[k]); out.push(a.length + ' ' + sum); }
out.push(weigh(root), weigh(o0.link), weigh(o1.link), weigh(a2[9]));
console.log(out.join('\n'));
