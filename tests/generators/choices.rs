//! The source of a generator's choices: a seed in tests, and the fuzzer's bytes under `fuzz/`.

pub struct Random {
    state: u64,
    /// Choices are taken from these, last first, until they run out.
    bytes: Vec<u8>,
    /// Of the bytes taken. It seeds what follows them, so that short inputs do not all end alike.
    digest: u64,
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random::with_bytes(seed, &[])
    }

    /// A small change to the bytes makes a small change to what they generate.
    pub fn with_bytes(seed: u64, bytes: &[u8]) -> Random {
        Random { state: seed, bytes: bytes.iter().rev().copied().collect(), digest: 0 }
    }

    /// The first `count` seeds, or those that `GRIVET_SEEDS=start..end` names.
    #[cfg(test)]
    pub fn seeds(count: u64) -> std::ops::Range<u64> {
        let Ok(range) = std::env::var("GRIVET_SEEDS") else { return 0..count };
        let (start, end) = range.split_once("..").expect("GRIVET_SEEDS=start..end");
        start.parse().unwrap()..end.parse().unwrap()
    }

    fn byte(&mut self) -> Option<u8> {
        let byte = self.bytes.pop()?;
        self.digest = (self.digest ^ u64::from(byte)).wrapping_add(1).wrapping_mul(0x100_0000_01b3);
        self.state ^= if self.bytes.is_empty() { self.digest } else { 0 };
        Some(byte)
    }

    /// SplitMix64.
    pub fn bits(&mut self) -> u64 {
        let byte = self.byte().map_or(0, u64::from);
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ byte;
        let z = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        let byte = if limit <= 256 { self.byte() } else { None };
        byte.map_or_else(|| self.bits() as usize, usize::from) % limit
    }

    pub fn one_in(&mut self, chance: usize) -> bool {
        self.below(chance) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
