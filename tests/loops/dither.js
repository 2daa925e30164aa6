// Error diffusion, and erosion by the least of five neighbours.
function dither(gray, w, h) {
  const error = Float32Array.from(gray), out = new Uint8Array(w * h);
  for (let y = 0; y < h - 1; y++) {
    for (let x = 1; x < w - 1; x++) {
      const i = x + y * w, level = error[i] < 128 ? 0 : 255, rest = error[i] - level;
      out[i] = level;
      error[i + 1] += rest * 7 / 16;
      error[i + w - 1] += rest * 3 / 16;
      error[i + w] += rest * 5 / 16;
      error[i + w + 1] += rest / 16;
    }
  }
  return out;
}
function erode(image, w) {
  const out = new Uint8Array(image.length);
  let i = image.length - w;
  while (--i >= w) out[i] = Math.min(image[i], image[i - 1], image[i + 1], image[i - w], image[i + w]);
  return out;
}
const w = 600, h = 400;
let image = Uint8Array.from({ length: w * h }, (_, i) => 160 + 90 * Math.sin(i / 977)), total = 0;
for (let round = 0; round < 45; round++) {
  image = erode(image, w).map((value) => value + 2);
  total += dither(image, w, h).reduce((a, b) => a + b, 0);
}
console.log(total);
