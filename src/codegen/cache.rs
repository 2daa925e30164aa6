//! The code cache: one reservation of address space, whose pages are never writable and executable at once.
//!
//! ```text
//! | code: r-x, or rw- during `install` | unused: --- | constants: rw- | unused: --- |
//! ```

use std::ops::Range;
use std::ptr::{self, NonNull};

use super::Error;
use super::journal::Journal;
use super::x64::Assembler;
use crate::sort::Order;

const PAGE: usize = 4096;
/// Of every piece of code, and of its constants: enough for loops and for the widest vector.
const ALIGNMENT: usize = 32;
/// How much of the constant area is made accessible at a time.
const DATA_STEP: usize = 16 * PAGE;
/// Writes that are further apart than this get a change of protection each, as its cost grows with its range.
const FLIP_GAP: usize = 32 * PAGE;
/// The size of each area, at most. Both together stay well within a 32-bit displacement.
const MAX_AREA: usize = 512 << 20;

/// Where a piece of code and its constants lie.
#[derive(Clone, PartialEq, Eq, Default, Debug)]
pub struct Code {
    pub instructions: Range<usize>,
    pub constants: Range<usize>,
}

/// Hands out parts of a range of addresses, first fit.
#[derive(Default)]
struct Area {
    bounds: Range<usize>,
    /// Nothing from here on is in use.
    top: usize,
    /// Sorted, and not adjacent to each other or to `top`.
    holes: Vec<Range<usize>>,
}

impl Area {
    fn new(bounds: Range<usize>) -> Area {
        Area { top: bounds.start, bounds, holes: Vec::new() }
    }

    fn allocate(&mut self, size: usize) -> Option<Range<usize>> {
        if size == 0 {
            return Some(0..0);
        }
        let rounded = size.next_multiple_of(ALIGNMENT);
        let start = match self.holes.iter().position(|hole| hole.len() >= rounded) {
            Some(index) if self.holes[index].len() == rounded => self.holes.remove(index).start,
            Some(index) => {
                self.holes[index].start += rounded;
                self.holes[index].start - rounded
            }
            None if self.top + rounded <= self.bounds.end => {
                self.top += rounded;
                self.top - rounded
            }
            None => return None,
        };
        Some(start..start + size)
    }

    fn release(&mut self, range: Range<usize>) {
        if range.is_empty() {
            return;
        }
        let mut hole = range.start..range.end.next_multiple_of(ALIGNMENT);
        let mut index = self.holes.partition_point(|other| other.start < hole.start);
        if self.holes.get(index).is_some_and(|next| next.start == hole.end) {
            hole.end = self.holes.remove(index).end;
        }
        if index > 0 && self.holes[index - 1].end == hole.start {
            index -= 1;
            hole.start = self.holes.remove(index).start;
        }
        if hole.end == self.top {
            self.top = hole.start;
        } else {
            self.holes.insert(index, hole);
        }
    }
}

/// Address space that is unmapped when dropped.
struct Mapping {
    start: NonNull<u8>,
    size: usize,
}

impl Mapping {
    fn reserve(size: usize) -> Result<Mapping, Error> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new anonymous mapping at an address of the kernel's choice disturbs nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), size, libc::PROT_NONE, flags, -1, 0) };
        let start = NonNull::new(start.cast::<u8>()).filter(|_| start != libc::MAP_FAILED).ok_or(Error::Refused)?;
        Ok(Mapping { start, size })
    }

    fn pointer(&self, range: &Range<usize>) -> *mut u8 {
        let start = self.start.addr().get();
        assert!(start <= range.start && range.end <= start + self.size);
        self.start.as_ptr().with_addr(range.start)
    }

    /// Changes the protection of the pages that `range` touches.
    fn protect(&self, range: Range<usize>, protection: i32) -> Result<(), Error> {
        let pages = range.start & !(PAGE - 1)..range.end.next_multiple_of(PAGE);
        // SAFETY: the pages are this mapping's, and no reference into them is held.
        let status = unsafe { libc::mprotect(self.pointer(&pages).cast(), pages.len(), protection) };
        if status == 0 { Ok(()) } else { Err(Error::Refused) }
    }

    /// # Safety
    /// The bytes must be writable.
    unsafe fn write(&self, address: usize, bytes: &[u8]) {
        // SAFETY: the destination is within the mapping and writable, and the source is outside it.
        unsafe { self.pointer(&(address..address + bytes.len())).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's alone.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.size) };
    }
}

/// Holds generated code. Writes wait for `install`, so that one change of protection serves many.
pub struct CodeCache {
    mapping: Option<Mapping>,
    code: Area,
    data: Area,
    /// The end of the accessible part of the constant area.
    data_end: usize,
    capacity: usize,
    used: usize,
    /// Each waiting write: its address, and where its bytes are in `staged`.
    pending: Vec<(usize, Range<usize>)>,
    staged: Vec<u8>,
    journal: Option<Journal>,
}

impl CodeCache {
    /// A cache for `capacity` bytes of instructions. It maps nothing until it is used.
    pub fn new(capacity: usize) -> CodeCache {
        let (code, data, pending, staged) = Default::default();
        let capacity = capacity.min(MAX_AREA);
        CodeCache { mapping: None, code, data, data_end: 0, capacity, used: 0, pending, staged, journal: None }
    }

    /// Starts to keep a journal, before the first use. Freed code then stays in place, so an address has one meaning.
    pub fn keep_journal(&mut self) {
        self.journal.get_or_insert_default();
    }

    pub fn journal(&self) -> Option<&Journal> {
        self.journal.as_ref()
    }

    pub fn journal_mut(&mut self) -> Option<&mut Journal> {
        self.journal.as_mut()
    }

    /// The bytes of instructions that are in use.
    pub fn used(&self) -> usize {
        self.used
    }

    /// Readies an assembler for code that will go in this cache.
    pub fn begin(&mut self, asm: &mut Assembler) -> Result<(), Error> {
        if self.mapping.is_none() {
            let size = if self.journal.is_some() { MAX_AREA } else { self.capacity.next_multiple_of(DATA_STEP) };
            let start = self.mapping.insert(Mapping::reserve(2 * size)?).start.addr().get();
            self.code = Area::new(start..start + size);
            self.data = Area::new(start + size..start + 2 * size);
            self.data_end = self.data.top;
        }
        let span = i32::MAX as usize - PAGE;
        asm.begin(self.code.bounds.end.saturating_sub(span)..self.code.bounds.start + span);
        Ok(())
    }

    /// Places an assembler's code. It may run once `install` has succeeded.
    pub fn add(&mut self, asm: &mut Assembler) -> Result<Code, Error> {
        // Padding leaves no byte between pieces that is not an instruction.
        asm.align(ALIGNMENT as u8);
        let size = asm.lay_out();
        if self.used + size > self.capacity {
            return Err(Error::Full);
        }
        let instructions = self.code.allocate(size).ok_or(Error::Full)?;
        let constants = self.allocate_data(asm.data_size()).inspect_err(|_| self.code.release(instructions.clone()))?;
        let start = self.staged.len();
        let data = asm.link(instructions.start, constants.start, &mut self.staged);
        if let (Some(mapping), false) = (&self.mapping, data.is_empty()) {
            // SAFETY: `allocate_data` has made the range writable.
            unsafe { mapping.write(constants.start, data) };
        }
        self.pending.push((instructions.start, start..self.staged.len()));
        self.used += size;
        let code = Code { instructions, constants };
        if let Some(journal) = &mut self.journal {
            journal.add(&code);
        }
        Ok(code)
    }

    fn allocate_data(&mut self, size: usize) -> Result<Range<usize>, Error> {
        let range = self.data.allocate(size).ok_or(Error::Full)?;
        if let Some(mapping) = self.mapping.as_ref().filter(|_| range.end > self.data_end) {
            let end = self.data_end + (range.end - self.data_end).next_multiple_of(DATA_STEP);
            let protection = libc::PROT_READ | libc::PROT_WRITE;
            mapping.protect(self.data_end..end, protection).inspect_err(|_| self.data.release(range.clone()))?;
            self.data_end = end;
        }
        Ok(range)
    }

    /// Redirects the long jump that ends at `jump_end`, from the next `install`.
    pub fn patch_jump(&mut self, jump_end: usize, target: usize) {
        let start = self.staged.len();
        self.staged.extend_from_slice(&(target.wrapping_sub(jump_end) as u32).to_le_bytes());
        self.pending.push((jump_end - 4, start..start + 4));
    }

    /// Carries out the waiting writes. No other thread may be running this cache's code.
    pub fn install(&mut self) -> Result<(), Error> {
        let Some(mapping) = &self.mapping else { return Ok(()) };
        self.pending.order_by_key(|write| write.0);
        for group in self.pending.chunk_by_mut(|a, b| b.0 - a.0 <= a.1.len() + FLIP_GAP) {
            let range = group[0].0..group.iter().map(|(address, bytes)| address + bytes.len()).max().unwrap_or(0);
            // Where writes overlap, the later one wins.
            group.order_by_key(|write| write.1.start);
            mapping.protect(range.clone(), libc::PROT_READ | libc::PROT_WRITE)?;
            for (address, bytes) in group {
                // SAFETY: the group's whole range has just been made writable.
                unsafe { mapping.write(*address, &self.staged[bytes.clone()]) };
            }
            mapping.protect(range, libc::PROT_READ | libc::PROT_EXEC)?;
        }
        self.pending.clear();
        self.staged.clear();
        if let Some(journal) = &mut self.journal {
            journal.mark_installed();
        }
        Ok(())
    }

    /// Frees code that will never run again.
    pub fn free(&mut self, code: Code) {
        self.used -= code.instructions.len();
        if self.journal.is_none() {
            self.pending.retain(|write| !code.instructions.contains(&write.0));
            self.code.release(code.instructions);
            self.data.release(code.constants);
        }
    }

    /// The bytes of installed code, or of its constants.
    pub(super) fn read(&self, range: &Range<usize>) -> &[u8] {
        match &self.mapping {
            // SAFETY: callers pass ranges that were installed, which stay readable; writing takes `&mut self`.
            Some(mapping) if !range.is_empty() => unsafe {
                std::slice::from_raw_parts(mapping.pointer(range), range.len())
            },
            _ => &[],
        }
    }
}
