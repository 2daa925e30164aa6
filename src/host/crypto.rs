//! MD5 (RFC 1321), SHA-1 and SHA-256 (FIPS 180-4), and random bytes, for `js/crypto.js`.

use std::arch::x86_64::*;
use std::array;

use super::output::blocking;
use super::{encoding, system};
use crate::runtime::{Args, JsResult, Member, Object, Value, Vm};
use crate::{class, error, throw, untraced};

const BLOCK: usize = 64;

type Words = [u32; 8];

#[derive(Clone)]
struct Digest {
    compress: fn(&mut Words, &[u8; BLOCK], &[u32; 64]),
    constants: [u32; 64],
    state: Words,
    /// How many words of the state make the result.
    size: usize,
    is_big_endian: bool,
    /// The start of the next block.
    pending: Vec<u8>,
    len: u64,
}

untraced!(Digest);
class!(Digest, "Digest");

pub static NATIVES: &[Member] = &[
    Member::method("start", 1, |vm, args| {
        let name = system::text(vm, "algorithm", args.get(0))?;
        let Some(digest) = Digest::named(&name) else { throw!(vm, Error, "Digest method not supported: {name}") };
        Ok(Object::new(vm, None, digest).into())
    }),
    // (digest, data, encoding)
    Member::method("update", 3, |vm, args| {
        let mut digest = digest(vm, args)?.clone();
        match args.get(1).is_string() {
            true => digest.update(&encoding::encode(vm, args.get(1), args.get(2))?),
            false => digest.update(system::bytes(vm, "data", args.get(1))?.get(vm)),
        }
        *self::digest(vm, args)? = digest;
        Ok(Value::UNDEFINED)
    }),
    Member::method("finish", 2, |vm, args| {
        let bytes = digest(vm, args)?.finish();
        encoding::new_bytes(vm, &bytes, args.get(1).as_object())
    }),
    Member::method("randomize", 1, randomize),
];

fn digest(vm: &mut Vm, args: Args) -> JsResult<&mut Digest> {
    let object = args.get(0).as_object().filter(|object| object.is::<Digest>());
    let object = object.ok_or_else(|| error!(vm, TypeError, "Not a digest"))?;
    Ok(object.data_mut(vm).expect("the class has been checked"))
}

fn randomize(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (span, mut done) = (system::bytes(vm, "buffer", args.get(0))?, 0);
    while done < span.len() {
        let rest = &mut span.get_mut::<u8>(vm)[done..];
        // SAFETY: the pointer and the length are those of a slice.
        let result = blocking(-1, 0, || unsafe { libc::getrandom(rest.as_mut_ptr().cast(), rest.len(), 0) });
        done += result.map_err(|error| system::failed(vm, &error, "getrandom", &[]))?;
    }
    Ok(Value::UNDEFINED)
}

/// The first 32 bits after the point.
fn fraction(number: f64) -> u32 {
    (number.fract() * 2_f64.powi(32)) as u32
}

/// A function of each of the first primes.
fn from_primes<const N: usize>(root: fn(f64) -> f64) -> [u32; N] {
    let mut primes = (2_u32..).filter(|number| (2..=number.isqrt()).all(|divisor| number % divisor != 0));
    array::from_fn(|_| fraction(root(primes.next().unwrap_or(0).into())))
}

impl Digest {
    fn named(name: &str) -> Option<Digest> {
        let state = [0x6745_2301, 0xEFCD_AB89, 0x98BA_DCFE, 0x1032_5476, 0xC3D2_E1F0, 0, 0, 0];
        let base = Digest {
            compress: sha1,
            constants: [0; 64],
            state,
            size: 5,
            is_big_endian: true,
            pending: Vec::new(),
            len: 0,
        };
        Some(match name {
            "sha1" => base,
            "md5" => {
                let constants = array::from_fn(|round| fraction((round as f64 + 1.0).sin().abs()));
                Digest { compress: md5, constants, size: 4, is_big_endian: false, ..base }
            }
            "sha256" => Digest {
                compress: if is_x86_feature_detected!("sha") { sha256_by_processor } else { sha256 },
                constants: from_primes(f64::cbrt),
                state: from_primes(f64::sqrt),
                size: 8,
                ..base
            },
            _ => return None,
        })
    }

    fn update(&mut self, bytes: &[u8]) {
        self.len += bytes.len() as u64;
        let (first, rest) = bytes.split_at(bytes.len().min((BLOCK - self.pending.len()) % BLOCK));
        self.pending.extend_from_slice(first);
        let (blocks, last) = rest.as_chunks();
        for block in self.pending.first_chunk().into_iter().chain(blocks) {
            (self.compress)(&mut self.state, block, &self.constants);
        }
        self.pending.truncate(self.pending.len() % BLOCK);
        self.pending.extend_from_slice(last);
    }

    fn finish(&mut self) -> Vec<u8> {
        let bits = self.len.wrapping_mul(8);
        self.update(&[0x80]);
        self.update(&[0; BLOCK][..(2 * BLOCK - size_of::<u64>() - self.pending.len()) % BLOCK]);
        self.update(&if self.is_big_endian { bits.to_be_bytes() } else { bits.to_le_bytes() });
        let bytes = |word: &u32| if self.is_big_endian { word.to_be_bytes() } else { word.to_le_bytes() };
        self.state[..self.size].iter().flat_map(bytes).collect()
    }
}

fn sum<const N: usize>(terms: [u32; N]) -> u32 {
    terms.into_iter().fold(0, u32::wrapping_add)
}

fn accumulate(state: &mut Words, words: &[u32]) {
    state.iter_mut().zip(words).for_each(|(total, word)| *total = total.wrapping_add(*word));
}

fn big_endian_words(block: &[u8; BLOCK]) -> [u32; 16] {
    array::from_fn(|index| u32::from_be_bytes(block.as_chunks().0[index]))
}

fn md5(state: &mut Words, block: &[u8; BLOCK], constants: &[u32; 64]) {
    const SHIFTS: [[u32; 4]; 4] = [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];
    let [mut a, mut b, mut c, mut d, ..] = *state;
    for (round, &constant) in constants.iter().enumerate() {
        let (mixed, index) = match round / 16 {
            0 => (b & c | !b & d, round),
            1 => (d & b | !d & c, 5 * round + 1),
            2 => (b ^ c ^ d, 3 * round + 5),
            _ => (c ^ (b | !d), 7 * round),
        };
        let word = u32::from_le_bytes(block.as_chunks().0[index % 16]);
        (a, b, c, d) =
            (d, b.wrapping_add(sum([a, mixed, constant, word]).rotate_left(SHIFTS[round / 16][round % 4])), b, c);
    }
    accumulate(state, &[a, b, c, d]);
}

fn sha1(state: &mut Words, block: &[u8; BLOCK], _: &[u32; 64]) {
    /// Twenty rounds. Each word of the schedule replaces the one 16 before it, just when it is needed.
    #[inline(always)]
    fn stage(
        working: &mut [u32; 5],
        w: &mut [u32; 16],
        first: usize,
        constant: u32,
        mix: impl Fn(u32, u32, u32) -> u32,
    ) {
        for i in first..first + 20 {
            if i >= 16 {
                w[i % 16] = (w[(i - 3) % 16] ^ w[(i - 8) % 16] ^ w[(i - 14) % 16] ^ w[i % 16]).rotate_left(1);
            }
            let [a, b, c, d, e] = *working;
            *working = [sum([e, constant, w[i % 16], mix(b, c, d), a.rotate_left(5)]), a, b.rotate_left(30), c, d];
        }
    }
    let (mut working, mut words) = (array::from_fn(|index| state[index]), big_endian_words(block));
    stage(&mut working, &mut words, 0, 0x5A82_7999, |b, c, d| b & c | !b & d);
    stage(&mut working, &mut words, 20, 0x6ED9_EBA1, |b, c, d| b ^ c ^ d);
    stage(&mut working, &mut words, 40, 0x8F1B_BCDC, |b, c, d| b & c | b & d | c & d);
    stage(&mut working, &mut words, 60, 0xCA62_C1D6, |b, c, d| b ^ c ^ d);
    accumulate(state, &working);
}

fn sha256(state: &mut Words, block: &[u8; BLOCK], constants: &[u32; 64]) {
    let small = |word: u32, [x, y, z]: [u32; 3]| word.rotate_right(x) ^ word.rotate_right(y) ^ word >> z;
    let big = |word: u32, [x, y, z]: [u32; 3]| word.rotate_right(x) ^ word.rotate_right(y) ^ word.rotate_right(z);
    let (mut working, mut w) = (*state, big_endian_words(block));
    for constants in constants.as_chunks::<16>().0 {
        for (i, &constant) in constants.iter().enumerate() {
            let [a, b, c, d, e, f, g, h] = working;
            let first = sum([h, constant, w[i], e & f ^ !e & g, big(e, [6, 11, 25])]);
            working =
                [sum([first, big(a, [2, 13, 22]), a & b ^ a & c ^ b & c]), a, b, c, d.wrapping_add(first), e, f, g];
            // The word for 16 rounds later takes this one's place.
            w[i] =
                sum([w[i], small(w[(i + 1) % 16], [7, 18, 3]), w[(i + 9) % 16], small(w[(i + 14) % 16], [17, 19, 10])]);
        }
    }
    accumulate(state, &working);
}

/// The processor must have the SHA extensions, which come with SSSE3.
fn sha256_by_processor(state: &mut Words, block: &[u8; BLOCK], constants: &[u32; 64]) {
    #[target_feature(enable = "sha,ssse3")]
    fn rounds([a, b, c, d, e, f, g, h]: Words, words: [u32; 16], constants: &[u32; 64]) -> Words {
        let vector = |[a, b, c, d]: [u32; 4]| _mm_setr_epi32(a as i32, b as i32, c as i32, d as i32);
        let mut halves = [vector([f, e, b, a]), vector([h, g, d, c])];
        let mut w: [__m128i; 4] = array::from_fn(|index| vector(words.as_chunks().0[index]));
        for &constants in constants.as_chunks().0 {
            let terms = _mm_add_epi32(w[0], vector(constants));
            halves[1] = _mm_sha256rnds2_epu32(halves[1], halves[0], terms);
            halves[0] = _mm_sha256rnds2_epu32(halves[0], halves[1], _mm_shuffle_epi32::<0x0E>(terms));
            let partial = _mm_add_epi32(_mm_sha256msg1_epu32(w[0], w[1]), _mm_alignr_epi8::<4>(w[3], w[2]));
            w = [w[1], w[2], w[3], _mm_sha256msg2_epu32(partial, w[3])];
        }
        // SAFETY: any bits are valid words.
        let [f, e, b, a, h, g, d, c] = unsafe { std::mem::transmute::<[__m128i; 2], Words>(halves) };
        [a, b, c, d, e, f, g, h]
    }
    // SAFETY: this function is chosen only where the processor has these features.
    let words = unsafe { rounds(*state, big_endian_words(block), constants) };
    accumulate(state, &words);
}
