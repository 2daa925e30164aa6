//! Labels, jumps, constants, and the layout that resolves them.
//!
//! Jumps and padding have no size until the end, so they are kept beside the bytes as *gaps*. A place is a byte offset
//! and the number of gaps before it.

use std::ops::Range;

use super::{Cc, Data, Label, Target};

#[derive(Clone, Copy)]
struct Place {
    offset: u32,
    gaps: u32,
}

const UNBOUND: Place = Place { offset: u32::MAX, gaps: u32::MAX };

#[derive(Clone, Copy)]
enum Filling {
    Jump(Option<Cc>, Label),
    Align(u8),
}

struct Gap {
    offset: u32,
    filling: Filling,
    size: u8,
}

/// A 32-bit displacement, which counts from the end of its instruction.
struct Relative {
    field: Place,
    trailing_bytes: u8,
    target: Target,
}

const SHORT_JUMP: u8 = 2;
const TYPICAL_BYTES: usize = 1024;
const RECENT_CONSTANTS: usize = 32;

/// The no-ops that Intel and AMD recommend, by length.
const NOPS: [&[u8]; 9] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0x00],
    &[0x0f, 0x1f, 0x40, 0x00],
    &[0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00],
    &[0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00],
    &[0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
    &[0x66, 0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00],
];

/// Collects one piece of code, and keeps its buffers for the next.
#[derive(Default)]
pub struct Assembler {
    pub(super) bytes: Vec<u8>,
    gaps: Vec<Gap>,
    /// The total size of the gaps before each gap, and then of all.
    shifts: Vec<u32>,
    labels: Vec<Place>,
    relatives: Vec<Relative>,
    data: Vec<u8>,
    /// The words of `data` that hold the address of a label.
    addresses: Vec<(u32, Label)>,
    /// Ranges of `data` by hash, so that a repeated constant is mostly stored once.
    recent: [(u32, u32); RECENT_CONSTANTS],
    reach: Range<usize>,
}

impl Assembler {
    /// Starts a new piece of code, from all of which the addresses in `reach` are within 32 bits.
    pub fn begin(&mut self, reach: Range<usize>) {
        self.bytes.clear();
        self.bytes.reserve(TYPICAL_BYTES);
        self.gaps.clear();
        self.labels.clear();
        self.relatives.clear();
        self.data.clear();
        self.addresses.clear();
        self.recent = Default::default();
        self.reach = reach;
    }

    /// Whether an address can be a `Target::Absolute`.
    pub fn reaches(&self, address: usize) -> bool {
        self.reach.contains(&address)
    }

    fn place(&self) -> Place {
        Place { offset: self.bytes.len() as u32, gaps: self.gaps.len() as u32 }
    }

    pub fn new_label(&mut self) -> Label {
        self.labels.push(UNBOUND);
        Label(self.labels.len() as u32 - 1)
    }

    pub fn bind(&mut self, label: Label) {
        debug_assert_eq!(self.labels[label.0 as usize].offset, UNBOUND.offset, "a label is bound once");
        self.labels[label.0 as usize] = self.place();
    }

    /// A new label, bound here.
    pub fn here(&mut self) -> Label {
        self.labels.push(self.place());
        Label(self.labels.len() as u32 - 1)
    }

    fn gap(&mut self, filling: Filling, size: u8) {
        self.gaps.push(Gap { offset: self.bytes.len() as u32, filling, size });
    }

    /// Pads with no-ops to a multiple of a power of two, up to 32.
    pub fn align(&mut self, bytes: u8) {
        self.gap(Filling::Align(bytes), bytes - 1);
    }

    pub fn jmp(&mut self, target: Label) {
        self.gap(Filling::Jump(None, target), 5);
    }

    pub fn jcc(&mut self, cc: Cc, target: Label) {
        self.gap(Filling::Jump(Some(cc), target), 6);
    }

    /// A jump that always ends in a 32-bit displacement, which can be patched.
    pub fn jump_long(&mut self, cc: Option<Cc>, target: Target) {
        push_long_jump_opcode(&mut self.bytes, cc);
        self.relative(target, 0);
    }

    pub fn call(&mut self, target: Target) {
        self.bytes.push(0xe8);
        self.relative(target, 0);
    }

    /// Calls any address: directly if it is in reach, and else through a constant.
    pub fn call_address(&mut self, address: usize) {
        if self.reaches(address) {
            self.call(Target::Absolute(address));
        } else {
            let pointer = self.constant(address as u64);
            self.call_indirect(pointer);
        }
    }

    pub(super) fn relative(&mut self, target: Target, trailing_bytes: u8) {
        self.relatives.push(Relative { field: self.place(), trailing_bytes, target });
        self.bytes.extend_from_slice(&[0; 4]);
    }

    /// Constant bytes, aligned to a power of two up to 32.
    pub fn data(&mut self, bytes: &[u8], alignment: usize) -> Data {
        self.data.resize(self.data.len().next_multiple_of(alignment), 0);
        self.data.extend_from_slice(bytes);
        Data((self.data.len() - bytes.len()) as u32)
    }

    /// Like `data` for a number of 8, 16 or 32 bytes, which is aligned to its size and may be shared.
    pub fn shared_data(&mut self, bytes: &[u8]) -> Data {
        let word = u64::from_le_bytes(*bytes.first_chunk().expect("at least 8 bytes"));
        let slot = (word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % RECENT_CONSTANTS;
        let (start, end) = self.recent[slot];
        if self.data[start as usize..end as usize] != *bytes {
            self.recent[slot] = (self.data(bytes, bytes.len()).0, self.data.len() as u32);
        }
        Data(self.recent[slot].0)
    }

    pub fn constant(&mut self, bits: u64) -> Data {
        self.shared_data(&bits.to_le_bytes())
    }

    /// A table of the labels' 64-bit addresses.
    pub fn jump_table(&mut self, labels: impl IntoIterator<Item = Label>) -> Data {
        let table = self.data(&[], 8);
        for label in labels {
            self.addresses.push((self.data.len() as u32, label));
            self.data.extend_from_slice(&[0; 8]);
        }
        table
    }

    fn resolve(&self, place: Place) -> usize {
        (place.offset + self.shifts[place.gaps as usize]) as usize
    }

    /// A label's distance from the start, once the code has been laid out.
    pub fn offset_of(&self, label: Label) -> usize {
        self.resolve(self.labels[label.0 as usize])
    }

    /// Sums the gaps. Padding keeps its greatest size unless `exact`.
    fn sum_gaps(&mut self, exact: bool) {
        self.shifts.clear();
        let mut total = 0;
        for gap in &mut self.gaps {
            self.shifts.push(total);
            if let (Filling::Align(bytes), true) = (gap.filling, exact) {
                gap.size = ((gap.offset + total).wrapping_neg() % u32::from(bytes)) as u8;
            }
            total += u32::from(gap.size);
        }
        self.shifts.push(total);
    }

    /// Sizes the gaps, and gives the size of the code.
    pub fn lay_out(&mut self) -> usize {
        // Gaps only shrink, so a jump that is short enough in one round stays so. Later rounds would gain little.
        for _ in 0..2 {
            self.sum_gaps(false);
            for index in 0..self.gaps.len() {
                if let Gap { offset, filling: Filling::Jump(_, label), size: size @ 3.. } = self.gaps[index] {
                    let start = i64::from(offset + self.shifts[index]);
                    let distance = self.offset_of(label) as i64 - start;
                    if i8::try_from(distance - i64::from(if distance > 0 { size } else { SHORT_JUMP })).is_ok() {
                        self.gaps[index].size = SHORT_JUMP;
                    }
                }
            }
        }
        self.sum_gaps(true);
        self.resolve(self.place())
    }

    pub fn data_size(&self) -> usize {
        self.data.len()
    }

    /// Appends the laid-out code to `out`, as it must be at `address`, and gives its constants, for `data_address`.
    pub fn link(&mut self, address: usize, data_address: usize, out: &mut Vec<u8>) -> &[u8] {
        out.reserve(self.resolve(self.place()));
        let start = out.len();
        let mut copied = 0;
        for gap in &self.gaps {
            out.extend_from_slice(&self.bytes[copied..gap.offset as usize]);
            copied = gap.offset as usize;
            let end = out.len() + usize::from(gap.size);
            match gap.filling {
                Filling::Jump(cc, label) => {
                    let distance = self.offset_of(label).wrapping_sub(end - start);
                    if gap.size == SHORT_JUMP {
                        out.extend_from_slice(&[cc.map_or(0xeb, |cc| 0x70 | cc as u8), distance as u8]);
                    } else {
                        push_long_jump_opcode(out, cc);
                        out.extend_from_slice(&(distance as u32).to_le_bytes());
                    }
                }
                Filling::Align(_) => {
                    while out.len() < end {
                        out.extend_from_slice(NOPS[(end - out.len()).min(NOPS.len()) - 1]);
                    }
                }
            }
        }
        out.extend_from_slice(&self.bytes[copied..]);
        for relative in &self.relatives {
            let target = match relative.target {
                Target::Label(label) => address + self.offset_of(label),
                Target::Data(data) => data_address + data.0 as usize,
                Target::Absolute(absolute) => absolute,
            };
            let field = self.resolve(relative.field);
            let distance = target.wrapping_sub(address + field + 4 + usize::from(relative.trailing_bytes));
            let distance = i32::try_from(distance as isize).expect("a target within reach");
            out[start + field..][..4].copy_from_slice(&distance.to_le_bytes());
        }
        for &(offset, label) in &self.addresses {
            let target = address + self.offset_of(label);
            self.data[offset as usize..][..8].copy_from_slice(&target.to_le_bytes());
        }
        &self.data
    }
}

fn push_long_jump_opcode(out: &mut Vec<u8>, cc: Option<Cc>) {
    match cc {
        Some(cc) => out.extend_from_slice(&[0x0f, 0x80 | cc as u8]),
        None => out.push(0xe9),
    }
}
