// A stable merge sort of natural runs. Whatever the comparator answers, every index stays in range and every item is
// kept. As in Node, the comparator gets the later item first.

// `spare` is a copy of the items if there are more than 32, and `ends` has room for the end of each run of 32.
function mergeSort(items, spare, ends, compare) {
  const length = items.length;
  let runs = 0;
  while (ends[runs] < length) {
    ends[runs + 1] = sortRun(items, ends[runs], length, compare);
    runs++;
  }
  while (runs > 1) {
    let merged = 0;
    for (let run = 0; run < runs; run += 2) {
      const end = ends[run + 2 > runs ? runs : run + 2];
      merge(items, spare, ends[run], ends[run + 1], end, compare);
      ends[++merged] = end;
    }
    runs = merged;
    const sorted = spare;
    spare = items;
    items = sorted;
  }
  return items;
}

// Finds the run at `start`, turns it around if it descends, extends it to 32 items by insertion, and gives its end.
function sortRun(items, start, length, compare) {
  let end = start + 1;
  if (end === length) return end;
  const descends = +compare(items[end], items[start]) < 0;
  do end++;
  while (end < length && +compare(items[end], items[end - 1]) < 0 === descends);
  if (descends) {
    for (let low = start, high = end - 1; low < high; low++, high--) {
      const item = items[low];
      items[low] = items[high];
      items[high] = item;
    }
  }
  for (; end < length && end < start + 32; end++) {
    const item = items[end];
    let low = start;
    let high = end;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (+compare(item, items[middle]) < 0) high = middle;
      else low = middle + 1;
    }
    for (let index = end; index > low; index--) items[index] = items[index - 1];
    items[low] = item;
  }
  return end;
}

function merge(from, to, start, middle, end, compare) {
  let left = start;
  let right = middle;
  let next = start;
  if (right < end && +compare(from[right], from[right - 1]) < 0) {
    while (left < middle && right < end) {
      const earlier = from[left];
      const later = from[right];
      if (+compare(later, earlier) < 0) {
        to[next++] = later;
        right++;
      } else {
        to[next++] = earlier;
        left++;
      }
    }
  }
  while (left < middle) to[next++] = from[left++];
  while (right < end) to[next++] = from[right++];
}
