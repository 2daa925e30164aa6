// An iterative transform, and a filter with a finite response.
function fft(re, im, cos, sin) {
  const n = re.length;
  for (let i = 1, j = 0; i < n; i++) {
    let bit = n >> 1;
    for (; j & bit; bit >>= 1) j ^= bit;
    j ^= bit;
    if (i < j) {
      [re[i], re[j]] = [re[j], re[i]];
      [im[i], im[j]] = [im[j], im[i]];
    }
  }
  for (let size = 2; size <= n; size *= 2) {
    const half = size / 2, stride = n / size;
    for (let start = 0; start < n; start += size) {
      for (let j = start, k = 0; j < start + half; j++, k += stride) {
        const tr = re[j + half] * cos[k] + im[j + half] * sin[k], ti = im[j + half] * cos[k] - re[j + half] * sin[k];
        re[j + half] = re[j] - tr;
        im[j + half] = im[j] - ti;
        re[j] += tr;
        im[j] += ti;
      }
    }
  }
}
function filter(signal, taps) {
  const out = new Float64Array(signal.length);
  for (let i = taps.length; i < signal.length; i++) {
    let sum = 0;
    for (let t = 0; t < taps.length; t++) sum += taps[t] * signal[i - t];
    out[i] = sum;
  }
  return out;
}
const n = 4096, wave = (f) => Float64Array.from({ length: n }, (_, i) => f(2 * Math.PI * i / n));
const cos = wave(Math.cos), sin = wave(Math.sin), signal = wave((t) => Math.sin(50 * t) + Math.cos(300 * t));
const taps = Array.from({ length: 24 }, (_, i) => (i + 1) / 300);
let power = 0;
for (let round = 0; round < 700; round++) {
  const re = filter(signal, taps), im = new Float64Array(n);
  fft(re, im, cos, sin);
  power += Math.hypot(re[50], im[50]);
}
console.log(power.toFixed(0));
