//! The source of a generator's choices: a seed in tests, and the fuzzer's bytes under `fuzz/`.

pub struct Random {
    state: u64,
    /// Choices are taken from these, last first, until they run out.
    bytes: Vec<u8>,
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random::with_bytes(seed, &[])
    }

    /// A small change to the bytes makes a small change to what is generated.
    pub fn with_bytes(seed: u64, bytes: &[u8]) -> Random {
        Random { state: seed, bytes: bytes.iter().rev().copied().collect() }
    }

    /// The first `count` seeds, or those that `GRIVET_SEEDS=start..end` names.
    #[cfg(test)]
    pub fn seeds(count: u64) -> std::ops::Range<u64> {
        let Ok(range) = std::env::var("GRIVET_SEEDS") else { return 0..count };
        let (start, end) = range.split_once("..").expect("GRIVET_SEEDS=start..end");
        start.parse().unwrap()..end.parse().unwrap()
    }

    /// SplitMix64.
    pub fn bits(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15) ^ self.bytes.pop().map_or(0, u64::from);
        let z = (self.state ^ self.state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn below(&mut self, limit: usize) -> usize {
        let byte = if limit <= 256 { self.bytes.pop() } else { None };
        byte.map_or_else(|| self.bits() as usize, usize::from) % limit
    }

    pub fn one_in(&mut self, chance: usize) -> bool {
        self.below(chance) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}
