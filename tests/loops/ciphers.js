// RC4, XTEA and a CRC-16 without a table.
function rc4(key, data) {
  var s = [], i, j = 0, t;
  for (i = 0; i < 256; i++) s[i] = i;
  for (i = 0; i < 256; i++) {
    j = (j + s[i] + key.charCodeAt(i % key.length)) % 256;
    t = s[i]; s[i] = s[j]; s[j] = t;
  }
  i = j = 0;
  for (var n = 0; n < data.length; n++) {
    i = (i + 1) % 256;
    j = (j + s[i]) % 256;
    t = s[i]; s[i] = s[j]; s[j] = t;
    data[n] ^= s[(s[i] + s[j]) % 256];
  }
}
function xtea(words, key) {
  for (var n = 0; n < words.length; n += 2) {
    var a = words[n], b = words[n + 1], sum = 0;
    for (var round = 0; round < 32; round++) {
      a = a + (((b << 4 ^ b >>> 5) + b) ^ (sum + key[sum & 3])) | 0;
      sum = sum + 0x9e3779b9 | 0;
      b = b + (((a << 4 ^ a >>> 5) + a) ^ (sum + key[sum >>> 11 & 3])) | 0;
    }
    words[n] = a;
    words[n + 1] = b;
  }
}
function crc16(data) {
  var crc = 0xffff;
  for (var i = 0; i < data.length; i++) {
    crc ^= data[i] << 8;
    for (var bit = 0; bit < 8; bit++) crc = crc & 0x8000 ? crc << 1 ^ 0x1021 : crc << 1;
    crc &= 0xffff;
  }
  return crc;
}
var data = new Uint8Array(100000), total = 0;
for (var round = 0; round < 60; round++) {
  rc4('secret' + round, data);
  xtea(new Int32Array(data.buffer), [0xdeadbeef, 0x01234567, 0x89abcdef, round]);
  total += crc16(data);
}
console.log(total);
