// Training a small neural network.
function Layer(inputs, outputs) {
  this.weights = Array.from({ length: outputs }, (_, o) => Float32Array.from({ length: inputs }, (_, i) => Math.sin(o * 31 + i * 7) / 8));
  this.output = new Float32Array(outputs);
  this.blame = new Float32Array(inputs);
}
Layer.prototype.forward = function (input) {
  this.input = input;
  for (var o = 0; o < this.output.length; o++) {
    var row = this.weights[o], sum = 0;
    for (var i = 0; i < row.length; i++) sum += row[i] * input[i];
    this.output[o] = sum > 0 ? sum : 0.01 * sum;
  }
  return this.output;
};
Layer.prototype.backward = function (errors) {
  this.blame.fill(0);
  for (var o = 0; o < errors.length; o++) {
    var row = this.weights[o], delta = errors[o] * (this.output[o] > 0 ? 1 : 0.01);
    for (var i = 0; i < row.length; i++) {
      this.blame[i] += delta * row[i];
      row[i] -= 0.01 * delta * this.input[i];
    }
  }
  return this.blame;
};
var hidden = new Layer(128, 64), last = new Layer(64, 8), input = new Float32Array(128), loss = 0;
for (var n = 0; n < 7000; n++) {
  for (var i = 0; i < 128; i++) input[i] = (i * (n % 8 + 1)) % 11 / 11;
  var errors = last.forward(hidden.forward(input)).map(function (y, o) { return y - (o === n % 8 ? 1 : 0); });
  loss += errors[0] * errors[0];
  hidden.backward(last.backward(errors));
}
console.log(loss.toFixed(3));
