//! The form in which the build script stores the files of `js/`, at under half their size.
//!
//! A byte below 0x80 stands for itself. Any other starts a pair that repeats earlier text:
//!
//! ```text
//! 1LLLLDDD DDDDDDDD    L + 3 bytes, from D + 1 bytes back
//! ```

pub fn unpack(mut packed: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(3 * packed.len());
    loop {
        packed = match *packed {
            [high @ 0x80..=0xFF, low, ref rest @ ..] => {
                let start = text.len() - usize::from(u16::from_be_bytes([high & 7, low])) - 1;
                text.extend_from_within(start..start + usize::from(high >> 3 & 15) + 3);
                rest
            }
            [byte, ref rest @ ..] => {
                text.push(byte);
                rest
            }
            [] => return text,
        }
    }
}
