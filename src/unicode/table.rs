//! The two encodings of the files in `tables/`, which `scripts/unicode_tables.py` writes from the Unicode Character
//! Database (© Unicode, Inc., Unicode License v3).
//!
//! Both are plain bytes. They hold no pointers, so loading the program relocates nothing, and a table that is not
//! used is never paged in.

/// Sorted rows of `WIDTH` bytes, for binary search. Fields are big-endian, and the first is a three-byte code point.
pub(super) struct Table<const WIDTH: usize>(pub &'static [u8]);

impl<const WIDTH: usize> Table<WIDTH> {
    /// The rows from the last one whose code point is at most `point`, or all rows if there is none.
    pub fn rows_from(&self, point: u32) -> &'static [[u8; WIDTH]] {
        let rows = self.0.as_chunks().0;
        &rows[rows.partition_point(|row| field(&row[..3]) <= point).saturating_sub(1)..]
    }

    /// The field of `size` bytes at `offset` in a row, for deriving constants.
    pub const fn field_at(&self, row: usize, offset: usize, size: usize) -> Option<usize> {
        if (row + 1) * WIDTH > self.0.len() {
            return None;
        }
        let (mut value, mut index) = (0, 0);
        while index < size {
            (value, index) = (value << 8 | self.0[row * WIDTH + offset + index] as usize, index + 1);
        }
        Some(value)
    }

    /// The remaining fields of the row that starts with the code points `key`.
    pub fn find<const N: usize>(&self, key: [u32; N]) -> Option<u32> {
        let rows = self.0.as_chunks::<WIDTH>().0;
        let key_of = |row: &[u8; WIDTH]| std::array::from_fn(|index| field(&row[3 * index..][..3]));
        rows.binary_search_by_key(&key, key_of).ok().map(|index| field(&rows[index][3 * N..]))
    }
}

impl Table<4> {
    /// The value at `point`, in a table that has a row wherever the value changes.
    pub fn step(&self, point: u32) -> u8 {
        self.rows_from(point)[0][3]
    }
}

#[inline]
pub(super) fn field(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u32::from(byte))
}

/// A stream of LEB128 numbers.
#[derive(Clone)]
pub(super) struct Varints(pub &'static [u8]);

impl Varints {
    /// Takes a length, and that many bytes.
    pub fn bytes(&mut self) -> Option<&'static [u8]> {
        let length = self.next()? as usize;
        self.0.split_off(..length)
    }
}

impl Iterator for Varints {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        let length = self.0.iter().position(|&byte| byte < 0x80)? + 1;
        Some(self.0.split_off(..length)?.iter().rfold(0, |value, &byte| value << 7 | u32::from(byte & 0x7F)))
    }
}
