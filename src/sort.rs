//! Sorting without a copy of the algorithm for each type and order, which would cost about 7 KB of code apiece.
//!
//! Where a script decides how much there is to sort and waits for it, `std`'s own methods are two or three times as fast.

use std::cmp::Ordering;

/// Up to this many items are sorted by insertion, without allocation.
const FEW: usize = 16;

/// Stable sorts.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if self.len() > 1 {
            sort(self.len(), &mut Sorting(self, compare));
        }
    }
}

trait Items {
    fn compare(&self, a: usize, b: usize) -> Ordering;
    fn swap(&mut self, a: usize, b: usize);
}

struct Sorting<'a, T, F>(&'a mut [T], F);

impl<T, F: Fn(&T, &T) -> Ordering> Items for Sorting<'_, T, F> {
    fn compare(&self, a: usize, b: usize) -> Ordering {
        self.1(&self.0[a], &self.0[b])
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.0.swap(a, b);
    }
}

#[inline(never)]
fn sort(len: usize, items: &mut dyn Items) {
    if len <= FEW {
        for mut position in 1..len {
            while position > 0 && items.compare(position - 1, position).is_gt() {
                items.swap(position - 1, position);
                position -= 1;
            }
        }
        return;
    }
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_by(|&a, &b| items.compare(a, b));
    // Follow each cycle of the permutation once, and mark its places as settled.
    for start in 0..len {
        let mut place = start;
        while let source = std::mem::replace(&mut sources[place], place)
            && source != start
            && source != place
        {
            items.swap(place, source);
            place = source;
        }
    }
}
