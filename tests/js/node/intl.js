const pieces = (text) => Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment.length).join('');
console.log(['ae\u0301\r\n\u200b', '👨‍👩‍👧👍🏽🇩🇪🇫🇷🇺', '한\u1112\u1161\u11ab漢', 'नमस्ते', '1\ufe0f\u20e3\n\u0301', 'กำ'].map(pieces));
console.log(new Intl.Segmenter('en', { granularity: 'grapheme' }).segment('a😀b').containing(2));
console.log(['a10', 'B', 'a9', 'á'].sort(new Intl.Collator(undefined, { numeric: true }).compare));
console.log([1234.5, 7n, '3'].map(Intl.NumberFormat('en-US', { style: 'currency', currency: 'USD' }).format));
for (const options of [{}, { dateStyle: 'long' }, { hour: 'numeric' }, { year: 'numeric', month: 'long' }]) {
  console.log(new Intl.DateTimeFormat('en-US', { ...options, timeZone: 'UTC' }).format(1e12).replace(/\s/g, ' '));
}
console.log([1, 2, 11, 23].map((n) => new Intl.PluralRules('en', { type: 'ordinal' }).select(n)));
console.log(['', 'a', 'ab', 'abc'].map((items) => new Intl.ListFormat('en').format([...items])));
for (const numeric of ['always', 'auto']) {
  const relative = new Intl.RelativeTimeFormat('en', { numeric });
  console.log(['days', 'year', 'second'].flatMap((unit) => [-1, 0, 1200].map((n) => relative.format(n, unit))).join());
}
