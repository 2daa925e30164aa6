// The hosts of URLs, after the WHATWG URL Standard. Each parser gives the normal form, or `undefined`.
'use strict';
const { percentEncode, percentDecode } = require('internal/search-params');

function parseIpv4(text) {
  const numberOf = (part) =>
    /^(0x[\da-f]*|0[0-7]*|[1-9]\d*)$/.test(part) ? Number(part.replace(/^0(?=\d)/, '0o').replace(/x$/, '')) : NaN;
  const parts = text.replace(/\.$/, '').split('.').map(numberOf);
  const last = parts.pop();
  if (parts.length > 3 || !parts.every((part) => part < 256) || !(last < 256 ** (4 - parts.length))) return undefined;
  const address = parts.reduce((sum, part, index) => sum + part * 256 ** (3 - index), last);
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join('.');
}

function parseIpv6(text) {
  const pair = (high, low) => (high < 256 && low < 256 ? (high * 256 + Number(low)).toString(16) : '?');
  const groups = text.replace(/(?<=:)(\d+)\.(\d+)\.(\d+)\.(\d+)$/, (_, a, b, c, d) => `${pair(a, b)}:${pair(c, d)}`);
  const [head, tail, extra] = groups.split('::').map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - head.length - (tail?.length ?? 0);
  if (extra || (tail ? missing < 1 : missing !== 0)) return undefined;
  const pieces = [...head, ...Array(missing).fill('0'), ...(tail ?? [])];
  if (!pieces.every((piece) => /^[\da-f]{1,4}$/i.test(piece))) return undefined;
  const full = pieces.map((piece) => parseInt(piece, 16).toString(16)).join(':');
  const [longest] = [...full.matchAll(/\b0(?::0)+\b/g)].sort((a, b) => b[0].length - a[0].length);
  if (!longest) return `[${full}]`;
  return `[${full.slice(0, longest.index) || ':'}${full.slice(longest.index + longest[0].length) || ':'}]`;
}

// RFC 3492, with its parameters for domain names.
function punycode(label) {
  const points = Array.from(label, (letter) => letter.codePointAt(0));
  const digit = (value) => 'abcdefghijklmnopqrstuvwxyz0123456789'[value];
  let text = label.replace(/[^\0-\x7f]/g, '');
  const basic = text.length;
  let [done, previous, delta, bias] = [basic, 0x80, 0, 72];
  if (basic > 0) text += '-';
  for (const next of new Set(points.filter((point) => point >= 0x80).sort((a, b) => a - b))) {
    delta += (next - previous) * (done + 1);
    for (const point of points) {
      if (point < next) delta++;
      if (point !== next) continue;
      let rest = delta;
      for (let k = 36, threshold; rest >= (threshold = Math.min(Math.max(k - bias, 1), 26)); k += 36) {
        text += digit(threshold + ((rest - threshold) % (36 - threshold)));
        rest = Math.floor((rest - threshold) / (36 - threshold));
      }
      text += digit(rest);
      delta = Math.floor(delta / (done === basic ? 700 : 2));
      delta += Math.floor(delta / ++done);
      for (bias = 0; delta > 455; bias += 36) delta = Math.floor(delta / 35);
      bias += Math.floor((36 * delta) / (delta + 38));
      delta = 0;
    }
    delta++;
    previous = next + 1;
  }
  return `xn--${text}`;
}

return function parseHost(text, isSpecial) {
  if (text[0] === '[') return text.endsWith(']') ? parseIpv6(text.slice(1, -1)) : undefined;
  if (!isSpecial) return /[\0 #/:<>?@[\\\]^|]/.test(text) ? undefined : percentEncode(text, /[^ -~]+/g);
  if (/^(?:[a-z\d-]+\.)*[a-z][a-z\d-]*$/.test(text)) return text;
  const labels = percentDecode(text).normalize('NFKC').toLowerCase().split(/[.。]/);
  if (text === '' || labels.some((label) => /[\0- #%/:<>?@[\\\]^|\x7f\ufffd]/.test(label))) return undefined;
  const domain = labels.map((label) => (/[^\0-\x7f]/.test(label) ? punycode(label) : label)).join('.');
  return /(^|\.)(\d+|0x[\da-f]*)\.?$/.test(domain) ? parseIpv4(domain) : domain;
};
