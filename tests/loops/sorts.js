// Quicksort, merge sort and heapsort on plain arrays.
function quicksort(a, low, high) {
  while (low < high) {
    const pivot = a[low + high >> 1];
    let i = low, j = high;
    while (i <= j) {
      while (a[i] < pivot) i++;
      while (a[j] > pivot) j--;
      if (i <= j) {
        [a[i], a[j]] = [a[j], a[i]];
        i++;
        j--;
      }
    }
    quicksort(a, low, j);
    low = i;
  }
  return a;
}
function mergesort(a) {
  if (a.length < 2) return a;
  const middle = Math.floor(a.length / 2), left = mergesort(a.slice(0, middle)), right = mergesort(a.slice(middle)), out = [];
  let i = 0, j = 0;
  while (i < left.length && j < right.length) out.push(left[i] <= right[j] ? left[i++] : right[j++]);
  while (i < left.length) out.push(left[i++]);
  while (j < right.length) out.push(right[j++]);
  return out;
}
function sift(a, root, end) {
  for (let child; (child = 2 * root + 1) < end; root = child) {
    if (child + 1 < end && a[child] < a[child + 1]) child++;
    if (a[root] >= a[child]) return;
    const t = a[root];
    a[root] = a[child];
    a[child] = t;
  }
}
function heapsort(a) {
  for (let i = a.length >> 1; i--;) sift(a, i, a.length);
  for (let end = a.length - 1; end > 0; end--) {
    const t = a[0];
    a[0] = a[end];
    a[end] = t;
    sift(a, 0, end);
  }
  return a;
}
let x = 12345, sum = 0;
const random = () => (x ^= x << 13, x ^= x >>> 17, x ^= x << 5, (x >>> 0) % 1000000);
for (let round = 0; round < 6; round++) {
  const input = Array.from({ length: 80000 }, random);
  sum += quicksort(input.slice(), 0, input.length - 1)[1000] + mergesort(input)[2000] + heapsort(input)[3000];
}
console.log(sum);
