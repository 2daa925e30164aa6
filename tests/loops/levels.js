// Brightness, contrast and thresholds on a gray image.
function adjust(image, gain, bias) {
  var out = new Uint8ClampedArray(image.length);
  for (var i = 0, n = image.length; i < n; i++) out[i] = (image[i] - 128) * gain + 128 + bias;
  return out;
}
function threshold(image, level) {
  var count = 0;
  for (var i = 0; i < image.length; i++) if (image[i] > level) count++;
  return count;
}
function histogram(image) {
  var bins = new Uint32Array(256);
  for (var i = 0; i < image.length; i++) bins[image[i]]++;
  return bins;
}
var image = new Uint8ClampedArray(512 * 512), seed = 1;
for (var i = 0; i < image.length; i++) image[i] = (seed = seed * 16807 % 2147483647) % 256;
var total = 0;
for (var round = 0; round < 150; round++) {
  var adjusted = adjust(image, 0.5 + round / 100, round % 20 - 10);
  total += threshold(adjusted, 140) + histogram(adjusted)[round];
}
console.log(total);
