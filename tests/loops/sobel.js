// Edge detection with two 3x3 kernels, from RGBA bytes to RGBA bytes.
const width = 640, height = 400;
const pixels = new Uint8ClampedArray(width * height * 4);
for (let i = 0; i < pixels.length; i++) pixels[i] = (i * 31 + (i >> 7) * 17) & 255;
const KX = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], KY = [[-1, -2, -1], [0, 0, 0], [1, 2, 1]];
function gray(rgba) {
  const out = new Uint8ClampedArray(rgba.length / 4);
  for (let i = 0, j = 0; i < rgba.length; i += 4, j++) out[j] = 0.299 * rgba[i] + 0.587 * rgba[i + 1] + 0.114 * rgba[i + 2];
  return out;
}
function sobel(source, target) {
  for (let y = 1; y < height - 1; y++) {
    for (let x = 1; x < width - 1; x++) {
      let gx = 0, gy = 0;
      for (let ky = 0; ky < 3; ky++) {
        for (let kx = 0; kx < 3; kx++) {
          const value = source[(y + ky - 1) * width + x + kx - 1];
          gx += value * KX[ky][kx];
          gy += value * KY[ky][kx];
        }
      }
      const at = (y * width + x) * 4;
      target[at] = target[at + 1] = target[at + 2] = Math.sqrt(gx * gx + gy * gy) / 4;
    }
  }
}
let sum = 0;
for (let round = 0; round < 16; round++) {
  sobel(gray(pixels), pixels);
  sum += pixels[(round * 4099 + 2564) * 4];
}
console.log(sum);
