//! Base64 and hexadecimal (RFC 4648).

const INVALID: u8 = 255;

/// The digits of base64, and the value of each byte as one.
pub struct Alphabet {
    digits: [u8; 64],
    values: [u8; 256],
}

pub static BASE64: Alphabet = Alphabet::ending_in(b'+', b'/');
pub static BASE64_URL: Alphabet = Alphabet::ending_in(b'-', b'_');

/// What to do with a final group of fewer than four digits.
#[derive(Clone, Copy, PartialEq)]
pub enum LastChunk {
    /// Padding is optional.
    Loose,
    /// Padding is required, and the bits left over must be zero.
    Strict,
    /// It is left unread, unless it is padded.
    StopBeforePartial,
}

/// The bytes up to the end, the limit or the first error.
pub struct Decoded {
    pub bytes: Vec<u8>,
    /// How much of the text they account for.
    pub read: usize,
    pub is_valid: bool,
}

impl Alphabet {
    const fn ending_in(second_last: u8, last: u8) -> Alphabet {
        let mut digits = *b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789??";
        (digits[62], digits[63]) = (second_last, last);
        let (mut values, mut index) = ([INVALID; 256], 0);
        while index < 64 {
            values[digits[index] as usize] = index as u8;
            index += 1;
        }
        Alphabet { digits, values }
    }

    /// Fills `text`, with padding if it has room for that.
    fn encode(&self, bytes: &[u8], text: &mut [u8]) {
        let spell = |&[a, b, c]: &[u8; 3]| {
            let bits = u32::from_be_bytes([0, a, b, c]) as usize;
            [18, 12, 6, 0].map(|shift| self.digits[bits >> shift & 63])
        };
        let (groups, rest) = bytes.as_chunks();
        let (text, end) = text.split_at_mut(4 * groups.len());
        text.as_chunks_mut().0.iter_mut().zip(groups).for_each(|(digits, group)| *digits = spell(group));
        if let [first, second @ ..] = rest {
            end.fill(b'=');
            end[..=rest.len()]
                .copy_from_slice(&spell(&[*first, second.first().copied().unwrap_or(0), 0])[..=rest.len()]);
        }
    }

    /// FromBase64: gives at most `limit` bytes.
    pub fn decode(&self, text: &[u8], last_chunk: LastChunk, limit: usize) -> Decoded {
        let mut out = Decoded { bytes: Vec::with_capacity(limit.min(text.len() / 4 * 3 + 2)), read: 0, is_valid: true };
        out.is_valid = self.decode_into(&mut out, text, last_chunk, limit).is_some();
        out
    }

    fn decode_into(&self, out: &mut Decoded, text: &[u8], last_chunk: LastChunk, limit: usize) -> Option<()> {
        let skip_space = |from: usize| text.len() - text[from..].trim_ascii_start().len();
        loop {
            self.decode_whole_groups(out, text, limit);
            let room = limit - out.bytes.len();
            if room == 0 {
                return Some(());
            }
            // One group with white space in it, or the last.
            let (mut position, mut bits, mut count) = (out.read, 0u32, 0);
            while count < 4 {
                position = skip_space(position);
                let Some(&digit) = text.get(position).filter(|&&digit| digit != b'=') else { break };
                let value = Some(self.values[usize::from(digit)]).filter(|&value| value != INVALID)?;
                if count > room {
                    return Some(());
                }
                (position, bits, count) = (position + 1, bits | u32::from(value) << (18 - 6 * count), count + 1);
            }
            let (bytes, mut padding) = (&bits.to_be_bytes()[1..], 0);
            while count >= 2 && count + padding < 4 && text.get(position) == Some(&b'=') {
                (position, padding) = (skip_space(position + 1), padding + 1);
            }
            match (count, count + padding == 4, last_chunk) {
                (4, ..) => {}
                _ if position < text.len() => return None,
                (0, ..) => {}
                (_, false, LastChunk::StopBeforePartial) => return Some(()),
                (_, true, LastChunk::Strict) if bytes[count - 1] != 0 => return None,
                (_, true, _) => {}
                (2.., _, LastChunk::Loose) if padding == 0 => {}
                _ => return None,
            }
            out.bytes.extend(&bytes[..count.saturating_sub(1)]);
            out.read = position;
            if count < 4 {
                return Some(());
            }
        }
    }

    /// Reads groups of four digits for as long as nothing else comes between.
    fn decode_whole_groups(&self, out: &mut Decoded, text: &[u8], limit: usize) {
        let (groups, start) = (text[out.read..].as_chunks::<4>().0, out.bytes.len());
        let mut count = 0;
        // Room is made for a few at a time, as white space may come soon.
        for batch in groups[..groups.len().min((limit - start) / 3)].chunks(32) {
            out.bytes.resize(start + 3 * (count + batch.len()), 0);
            for (group, bytes) in batch.iter().zip(out.bytes[start + 3 * count..].as_chunks_mut::<3>().0) {
                let [a, b, c, d] = group.map(|digit| u32::from(self.values[usize::from(digit)]));
                if a | b | c | d == INVALID.into() {
                    break;
                }
                bytes.copy_from_slice(&(a << 18 | b << 12 | c << 6 | d).to_be_bytes()[1..]);
                count += 1;
            }
            if out.bytes.len() > start + 3 * count {
                break;
            }
        }
        out.bytes.truncate(start + 3 * count);
        out.read += 4 * count;
    }
}

/// A way to write bytes as ASCII.
#[derive(Clone, Copy)]
pub enum Notation {
    Hex,
    Base64 { alphabet: &'static Alphabet, pads: bool },
}

impl Notation {
    /// The length of the text for this many bytes.
    pub fn length_for(self, count: usize) -> usize {
        match self {
            Notation::Hex => 2 * count,
            Notation::Base64 { pads: true, .. } => 4 * count.div_ceil(3),
            Notation::Base64 { pads: false, .. } => (4 * count).div_ceil(3),
        }
    }

    /// `text` must have that length.
    pub fn write(self, bytes: &[u8], text: &mut [u8]) {
        let spell = |byte: u8| [byte >> 4, byte & 15].map(|digit| digit + if digit < 10 { b'0' } else { b'a' - 10 });
        match self {
            Notation::Hex => text.as_chunks_mut().0.iter_mut().zip(bytes).for_each(|(pair, &byte)| *pair = spell(byte)),
            Notation::Base64 { alphabet, .. } => alphabet.encode(bytes, text),
        }
    }
}

/// Reads pairs of digits, and gives at most `limit` bytes. A last digit without a partner is left unread.
pub fn decode_hex(text: &[u8], limit: usize) -> Decoded {
    let pairs = text.as_chunks::<2>().0;
    let pairs = &pairs[..limit.min(pairs.len())];
    // Both passes are free of branches, and so become vector code.
    let are_digits = |digits: &[u8]| digits.iter().fold(true, |all, digit| all & digit.is_ascii_hexdigit());
    let valid = if are_digits(pairs.as_flattened()) {
        pairs.len()
    } else {
        pairs.iter().take_while(|pair| are_digits(*pair)).count()
    };
    let value = |digit: u8| (digit & 15) + 9 * (digit >> 6);
    let bytes: Vec<u8> = pairs[..valid].iter().map(|&[high, low]| value(high) << 4 | value(low)).collect();
    Decoded { read: 2 * bytes.len(), is_valid: bytes.len() == pairs.len(), bytes }
}
