// A separable blur with a running sum, and an inversion and a sepia tone on RGBA bytes.
class Bitmap {
  constructor(width, height) {
    this.width = width;
    this.height = height;
    this.data = new Uint8ClampedArray(width * height * 4);
  }
  invert() {
    const { data } = this;
    for (let i = 0; i < data.length; i += 4) {
      data[i] = 255 - data[i];
      data[i + 1] = 255 - data[i + 1];
      data[i + 2] = 255 - data[i + 2];
    }
  }
  sepia() {
    const d = this.data;
    for (let p = 0; p < this.width * this.height; p++) {
      const r = d[4 * p], g = d[4 * p + 1], b = d[4 * p + 2];
      d[4 * p] = r * 0.393 + g * 0.769 + b * 0.189;
      d[4 * p + 1] = r * 0.349 + g * 0.686 + b * 0.168;
      d[4 * p + 2] = r * 0.272 + g * 0.534 + b * 0.131;
    }
  }
  blur(target, radius) {
    const { width, height, data } = this, span = 2 * radius + 1;
    for (let y = 0; y < height; y++) {
      for (let channel = 0; channel < 3; channel++) {
        const at = (x) => data[(y * width + Math.min(width - 1, Math.max(0, x))) * 4 + channel];
        let sum = 0;
        for (let x = -radius; x <= radius; x++) sum += at(x);
        for (let x = 0; x < width; x++) {
          target.data[(y * width + x) * 4 + channel] = Math.round(sum / span);
          sum += at(x + radius + 1) - at(x - radius);
        }
      }
    }
  }
}
let front = new Bitmap(480, 360), back = new Bitmap(480, 360), total = 0;
front.data.forEach((_, i) => { front.data[i] = i * 13 % 251; });
for (let round = 0; round < 40; round++) {
  front.sepia();
  front.invert();
  front.blur(back, 2);
  [front, back] = [back, front];
  total += front.data[round * 4004];
}
console.log(total);
