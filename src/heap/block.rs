//! Blocks, their size classes and their mark bits, which live in a table beside the heap.

use super::GRANULE;
use super::region::Region;

pub const BLOCK_SIZE: usize = 16 << 10;
pub const CARD_SIZE: usize = BLOCK_SIZE / 32;
pub const LARGEST_CLASS: usize = 8192;
pub const CLASS_COUNT: usize = 30;
/// Every multiple of the granule up to 256, then sizes that waste little of a block.
pub const CLASS_SIZES: [u16; CLASS_COUNT] = [
    16, 32, 48, 64, 80, 96, 112, 128, 144, 160, 176, 192, 208, 224, 240, 256, 320, 384, 448, 544, 672, 816, 1088, 1360,
    1632, 2048, 2720, 4096, 5456, 8192,
];

/// Up to this size there is a class for each number of granules, so finding one needs no table.
pub const LARGEST_EXACT: usize = 256;
const _: () = assert!(CLASS_SIZES[LARGEST_EXACT / GRANULE - 1] as usize == LARGEST_EXACT);

const CLASS_BY_GRANULES: [u8; LARGEST_CLASS / GRANULE + 1] = {
    let mut table = [0; LARGEST_CLASS / GRANULE + 1];
    let (mut granules, mut class) = (0, 0);
    while granules < table.len() {
        if granules * GRANULE > CLASS_SIZES[class] as usize {
            class += 1;
        }
        table[granules] = class as u8;
        granules += 1;
    }
    table
};

/// What would otherwise take a division.
struct Geometry {
    /// The granules at which cells start.
    starts: Bits,
    /// Where the last cell ends.
    end: u32,
    /// 2^32 over the size, rounded up, which is exact enough for offsets in a block.
    reciprocal: u32,
}

static GEOMETRY: [Geometry; CLASS_COUNT] = {
    let mut table = [const { Geometry { starts: [0; _], end: 0, reciprocal: 0 } }; CLASS_COUNT];
    let mut class = 0;
    while class < CLASS_COUNT {
        let (row, size) = (&mut table[class], CLASS_SIZES[class] as u32);
        row.reciprocal = (1u64 << 32).div_ceil(size as u64) as u32;
        while row.end + size <= BLOCK_SIZE as u32 {
            let granule = row.end as usize / GRANULE;
            row.starts[granule / 64] |= 1 << (granule % 64);
            row.end += size;
        }
        class += 1;
    }
    table
};

#[inline(always)]
pub const fn class_of(size: usize) -> usize {
    CLASS_BY_GRANULES[size.div_ceil(GRANULE)] as usize
}

#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Free,
    /// Cells of this class.
    Small(u8),
    /// The start of one cell of this many blocks.
    Large(u32),
    /// A later part of the large cell that starts at this block.
    Tail(u32),
}

/// A bit for each granule of a block.
pub type Bits = [u64; BLOCK_SIZE / GRANULE / 64];

pub struct Block {
    pub usage: Usage,
    /// Unmarked cells below this offset were allocated since the last collection. Those above it are free.
    pub fresh_limit: u32,
    pub cards: u32,
    /// The bytes that the last collection found alive in a block of small cells.
    pub live: u16,
}

pub struct Blocks {
    pub region: Region,
    pub table: Vec<Block>,
    pub marks: Vec<Bits>,
    /// A bit for each free block. Taking the lowest keeps the young space in the same cache lines.
    free: Vec<u64>,
    /// No word of `free` below this has a bit set.
    first_free: usize,
}

impl Blocks {
    pub fn new() -> std::io::Result<Blocks> {
        Ok(Blocks { region: Region::new()?, table: Vec::new(), marks: Vec::new(), free: Vec::new(), first_free: 0 })
    }

    #[inline(always)]
    pub fn address(&self, index: u32) -> usize {
        self.region.start + index as usize * BLOCK_SIZE
    }

    /// The block that an address lies in, which may not exist, and the offset in it.
    #[inline(always)]
    pub fn locate(&self, address: usize) -> (usize, usize) {
        let offset = address.wrapping_sub(self.region.start);
        (offset / BLOCK_SIZE, offset % BLOCK_SIZE)
    }

    /// Takes consecutive blocks. Also tells whether they were never used before, and so are zero.
    pub fn take(&mut self, count: u32, usage: Usage) -> Option<(u32, bool)> {
        let first = self.find_free(count as usize);
        let (known, end) = (self.table.len(), first + count as usize);
        if end > known {
            self.region.grow_to(end * BLOCK_SIZE)?;
            self.table.resize_with(end, || Block { usage: Usage::Free, fresh_limit: 0, cards: 0, live: 0 });
            self.marks.resize(end, Bits::default());
            self.free.resize(end.div_ceil(64), 0);
        }
        for index in first..end {
            self.free[index / 64] &= !(1 << (index % 64));
            self.table[index].usage = Usage::Tail(first as u32);
        }
        self.table[first] = Block { usage, fresh_limit: BLOCK_SIZE as u32, cards: 0, live: 0 };
        Some((first as u32, first >= known))
    }

    /// The lowest run of free blocks that is long enough, or that reaches the end of the table.
    fn find_free(&mut self, count: usize) -> usize {
        while self.free.get(self.first_free) == Some(&0) {
            self.first_free += 1;
        }
        let (mut start, mut index) = (self.first_free * 64, self.first_free * 64);
        while index < self.table.len() && index - start < count {
            let word = self.free[index / 64] >> (index % 64);
            if word & 1 == 0 {
                index += (word.trailing_zeros() as usize).min(64 - index % 64);
                start = index;
            } else {
                index += word.trailing_ones() as usize;
            }
        }
        start.min(self.table.len())
    }

    pub fn give_back(&mut self, first: u32, count: u32) {
        for index in first as usize..(first + count) as usize {
            self.table[index].usage = Usage::Free;
            self.free[index / 64] |= 1 << (index % 64);
        }
        self.first_free = self.first_free.min(first as usize / 64);
    }

    /// Starts allocating from a block of small cells, and gives its first free run.
    pub fn start_allocating(&mut self, index: u32) -> Option<(usize, usize)> {
        self.table[index as usize].fresh_limit = BLOCK_SIZE as u32;
        self.free_run(index as usize, 0)
    }

    /// The next free run in the block of a run that ended at `limit`.
    pub fn free_run_after(&self, limit: usize) -> Option<(usize, usize)> {
        let (index, last) = self.locate(limit - 1);
        self.free_run(index, last + 1)
    }

    /// The addresses that bound the first run of unmarked cells from the cell at `offset` on.
    #[inline]
    pub fn free_run(&self, index: usize, offset: usize) -> Option<(usize, usize)> {
        let Usage::Small(class) = self.table[index].usage else { return None };
        let (geometry, marks) = (&GEOMETRY[class as usize], &self.marks[index]);
        let start = first_set(offset, |word| geometry.starts[word] & !marks[word])?;
        let end = first_set(start, |word| marks[word]).unwrap_or(geometry.end as usize);
        let base = self.address(index as u32);
        Some((base + start, base + end))
    }

    /// About how many runs of unmarked cells a block of this class has.
    pub fn count_holes(&self, index: u32, class: u8) -> usize {
        let step = (usize::from(CLASS_SIZES[usize::from(class)]) / GRANULE).min(63);
        let mut previous = 0;
        let run_starts = |&word: &u64| {
            let follows_mark = word << step | std::mem::replace(&mut previous, word) >> (64 - step);
            (word & !follows_mark).count_ones() as usize
        };
        self.marks[index as usize].iter().map(run_starts).sum()
    }

    /// The start of the cell, alive or not, that contains an address.
    #[inline]
    pub fn cell_containing(&self, address: usize) -> Option<usize> {
        let (index, offset) = self.locate(address);
        match self.table.get(index)?.usage {
            Usage::Free => None,
            Usage::Small(class) => {
                let geometry = &GEOMETRY[class as usize];
                let number = (offset * geometry.reciprocal as usize) >> 32;
                let start = address - offset + number * usize::from(CLASS_SIZES[class as usize]);
                (offset < geometry.end as usize).then_some(start)
            }
            Usage::Large(_) => Some(address - offset),
            Usage::Tail(first) => Some(self.address(first)),
        }
    }

    /// If the address lies in a large cell, dirties its card, and gives its block and whether that was clean.
    pub fn dirty_card(&mut self, address: usize) -> Option<(u32, bool)> {
        let (index, offset) = self.locate(address);
        let block =
            self.table.get_mut(index).filter(|block| matches!(block.usage, Usage::Large(_) | Usage::Tail(_)))?;
        let was_clean = block.cards == 0;
        block.cards |= 1 << (offset / CARD_SIZE);
        Some((index as u32, was_clean))
    }
}

#[inline(always)]
pub fn is_set(bits: &Bits, offset: usize) -> bool {
    bits[offset / GRANULE / 64] >> (offset / GRANULE % 64) & 1 != 0
}

/// The first offset from this one on whose granule has its bit set.
#[inline(always)]
fn first_set(offset: usize, word_at: impl Fn(usize) -> u64) -> Option<usize> {
    let (mut word, mut mask) = (offset / GRANULE / 64, !0 << (offset / GRANULE % 64));
    while word < BLOCK_SIZE / GRANULE / 64 {
        let bits = word_at(word) & mask;
        if bits != 0 {
            return Some((word * 64 + bits.trailing_zeros() as usize) * GRANULE);
        }
        (word, mask) = (word + 1, !0);
    }
    None
}
