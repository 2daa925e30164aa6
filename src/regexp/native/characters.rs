//! Translates the tests of characters. The character at hand is in `eax`; `rcx` and `rdx` are scratch.

use super::generate::{Generator, LENGTH, POSITION, TEXT};
use crate::codegen::x64::Gpr::{Rax, Rcx, Rdx};
use crate::codegen::x64::Size::{Byte, Dword, Qword};
use crate::codegen::x64::Xmm::{X0, X1, X2};
use crate::codegen::x64::{
    Addr, Alu, BitScan, Cc, Data, Encoding::Sse, Extend, Gpr, Label, Shift, Size, ToGpr, VectorBinary, VectorUnary,
};
use crate::regexp::filter::Filter;
use crate::regexp::program::{Op, Run};
use crate::regexp::set::{CharSet, MAX_POINT};
use crate::regexp::tree::Assertion;

/// Beyond Latin-1, a set of more ranges is looked up in a bitmap.
const MAX_COMPARED_RANGES: usize = 8;
/// A run that only this many code units can stop is scanned with vectors.
const MAX_STOPS: usize = 4;
const SHARED_TABLES: usize = 32;

impl Generator<'_> {
    fn max_character(&self, points: bool) -> u32 {
        if points { MAX_POINT } else { (1 << (8 * self.width)) - 1 }
    }

    fn members(&self, class: u32) -> CharSet {
        let class = &self.program.classes[class as usize];
        class.narrow.to_set().union(&class.wide)
    }

    pub(super) fn address(&self, offset: i32) -> Addr {
        Addr::indexed(TEXT, POSITION, self.width, offset * i32::from(self.width))
    }

    fn load(&mut self, into: Gpr, offset: i32) {
        self.asm.extend(
            if self.width == 1 { Extend::Zero8 } else { Extend::Zero16 },
            Dword,
            into,
            self.address(offset),
        );
    }

    pub(super) fn advance(&mut self, units: i32) {
        self.asm.alu_imm(Alu::Add, Dword, POSITION, units);
    }

    fn at_end(&mut self, target: Label) {
        self.asm.alu(Alu::Cmp, Dword, POSITION, LENGTH);
        self.asm.jcc(Cc::Ae, target);
    }

    fn at_start(&mut self, target: Label) {
        self.asm.test(Dword, POSITION, POSITION);
        self.asm.jcc(Cc::E, target);
    }

    fn table(&mut self, set: &CharSet, contents: impl FnOnce() -> Vec<u8>) -> Data {
        if let Some(known) = self.tables.iter().rev().take(SHARED_TABLES).find(|known| known.0 == *set) {
            return known.1;
        }
        let data = self.asm.data(&contents(), 4);
        self.tables.push((set.clone(), data));
        data
    }

    /// Points `rcx` to a byte for each Latin-1 character: 1 for the members of `narrow`, else 0.
    fn byte_table(&mut self, narrow: &CharSet) -> Addr {
        let table = self.table(narrow, || {
            let mut bytes = vec![0; 256];
            narrow.ranges().iter().for_each(|&(low, high)| bytes[low as usize..=high as usize].fill(1));
            bytes
        });
        self.asm.lea(Qword, Rcx, table.into());
        Addr::indexed(Rcx, Rax, 1, 0)
    }

    /// Compares `value` with a range, and gives the condition for lying within it.
    fn within(&mut self, value: Gpr, (low, high): (u32, u32)) -> Cc {
        if low == high {
            self.asm.alu_imm(Alu::Cmp, Dword, value, low as i32);
            return Cc::E;
        }
        self.asm.lea(Dword, Rcx, Addr::at(value, -(low as i32)));
        self.asm.alu_imm(Alu::Cmp, Dword, Rcx, (high - low) as i32);
        Cc::Be
    }

    fn jump_if_in(&mut self, set: &CharSet, points: bool, target: Label) {
        let max = self.max_character(points);
        let (members, others) = (set.clipped(0, max), set.complement().clipped(0, max));
        match (members.ranges(), others.ranges()) {
            ([], _) => {}
            (_, []) => self.asm.jmp(target),
            (&[range], _) => {
                let within = self.within(Rax, range);
                self.asm.jcc(within, target);
            }
            (_, &[range]) => {
                let within = self.within(Rax, range);
                self.asm.jcc(within.negated(), target);
            }
            _ => {
                let done = self.asm.new_label();
                if max > 0xFF {
                    self.branch_if_wide([(members.clipped(0x100, max), target), (others.clipped(0x100, max), done)]);
                }
                let entry = self.byte_table(&members.clipped(0, 0xFF));
                self.asm.alu_imm(Alu::Cmp, Byte, entry, 0);
                self.asm.jcc(Cc::Ne, target);
                self.asm.bind(done);
            }
        }
    }

    /// A character beyond Latin-1 goes to the label of the set that has it. The two sets divide them all.
    fn branch_if_wide(&mut self, [a, b]: [(CharSet, Label); 2]) {
        let reach = |set: &CharSet| set.ranges().last().map(|range| range.1);
        let ((lower, inside), (_, outside)) = if reach(&a.0) < reach(&b.0) { (a, b) } else { (b, a) };
        self.asm.alu_imm(Alu::Cmp, Dword, Rax, 0xFF);
        let Some(last) = reach(&lower) else { return self.asm.jcc(Cc::A, outside) };
        let narrow = self.asm.new_label();
        self.asm.jcc(Cc::Be, narrow);
        self.asm.alu_imm(Alu::Cmp, Dword, Rax, last as i32);
        self.asm.jcc(Cc::A, outside);
        if lower.ranges().len() <= MAX_COMPARED_RANGES {
            for &range in lower.ranges() {
                let within = self.within(Rax, range);
                self.asm.jcc(within, inside);
            }
        } else {
            let bitmap = self.table(&lower, || {
                let mut bits = vec![0; 4 * (last as usize / 32 + 1)];
                lower.points().for_each(|point| bits[point as usize / 8] |= 1 << (point % 8));
                bits
            });
            self.asm.bt(Dword, bitmap, Rax);
            self.asm.jcc(Cc::B, inside);
        }
        self.asm.jmp(outside);
        self.asm.bind(narrow);
    }

    /// Goes to `otherwise` unless the filter admits what stands at the position.
    pub(super) fn require(&mut self, filter: Filter, otherwise: Label) {
        let done = self.asm.new_label();
        let wide = CharSet::new(filter.wide.then_some((0x100, 0xFFFF)).into_iter().collect());
        if filter != Filter::ALL {
            self.at_end(if filter.end { done } else { otherwise });
            self.load(Rax, 0);
            self.jump_if_in(&filter.narrow.to_set().union(&wide).complement(), false, otherwise);
        }
        self.asm.bind(done);
    }

    /// If the instruction accepts one code unit, or two that differ in a bit: that bit, and the unit with it set.
    fn as_masked(&self, op: Op) -> Option<(u32, u32)> {
        match op {
            Op::Unit(unit) => Some((0, unit.into())),
            Op::Class(class) => match self.members(class).points().take(3).collect::<Vec<_>>()[..] {
                [only] => Some((0, only)),
                [a, b] if (a ^ b).is_power_of_two() => Some((a ^ b, b)),
                _ => None,
            },
            _ => None,
        }
    }

    /// Consumes a code unit for each instruction.
    pub(super) fn units(&mut self, ops: &[Op], fail: Label) {
        self.asm.lea(Dword, Rdx, Addr::at(POSITION, ops.len() as i32));
        self.asm.alu(Alu::Cmp, Dword, Rdx, LENGTH);
        self.asm.jcc(Cc::A, fail);
        let mut index = 0;
        while index < ops.len() {
            let fitting = ops[index..].iter().take(4 / usize::from(self.width));
            let mut masked: Vec<_> = fitting.map_while(|&op| self.as_masked(op)).collect();
            if let ([], Op::Class(class)) = (&masked[..], ops[index]) {
                self.load(Rax, index as i32);
                self.jump_if_in(&self.members(class).complement(), false, fail);
                index += 1;
                continue;
            }
            masked.truncate(1 << masked.len().ilog2());
            let bits = 8 * self.width;
            let (mask, value) = masked.iter().rfold((0, 0), |all, one| (all.0 << bits | one.0, all.1 << bits | one.1));
            let address = self.address(index as i32);
            match Size::from_bytes(masked.len() as u8 * self.width) {
                Byte => self.asm.extend(Extend::Zero8, Dword, Rax, address),
                Size::Word => self.asm.extend(Extend::Zero16, Dword, Rax, address),
                _ => self.asm.mov(Dword, Rax, address),
            }
            if mask != 0 {
                self.asm.alu_imm(Alu::Or, Dword, Rax, mask as i32);
            }
            self.asm.alu_imm(Alu::Cmp, Dword, Rax, value as i32);
            self.asm.jcc(Cc::Ne, fail);
            index += masked.len();
        }
        self.asm.mov(Dword, POSITION, Rdx);
    }

    /// Goes to `otherwise` unless `unit` is a surrogate of the block that starts at `first`.
    fn require_surrogate(&mut self, unit: Gpr, first: u32, otherwise: Label) {
        let within = self.within(unit, (first, first + 0x3FF));
        self.asm.jcc(within.negated(), otherwise);
    }

    /// Consumes a member of the class, or leaves the position as it is and fails. It is not at the end.
    pub(super) fn consume(&mut self, class: u32, points: bool, fail: Label) {
        self.load(Rax, 0);
        if !points {
            self.jump_if_in(&self.members(class).complement(), false, fail);
            return self.advance(1);
        }
        let decoded = self.asm.new_label();
        self.asm.lea(Dword, Rdx, Addr::at(POSITION, 1));
        self.require_surrogate(Rax, 0xD800, decoded);
        self.asm.alu(Alu::Cmp, Dword, Rdx, LENGTH);
        self.asm.jcc(Cc::Ae, decoded);
        self.load(Rcx, 1);
        self.require_surrogate(Rcx, 0xDC00, decoded);
        // The comparison has left the low ten bits of the trail in `ecx`.
        self.asm.shift_imm(Shift::Shl, Dword, Rax, 10);
        self.asm.lea(Dword, Rax, Addr::indexed(Rax, Rcx, 1, 0x10000 - (0xD800 << 10)));
        self.asm.alu_imm(Alu::Add, Dword, Rdx, 1);
        self.asm.bind(decoded);
        self.jump_if_in(&self.members(class).complement(), true, fail);
        self.asm.mov(Dword, POSITION, Rdx);
    }

    pub(super) fn consume_backward(&mut self, class: u32, fail: Label) {
        self.at_start(fail);
        self.advance(-1);
        self.load(Rax, 0);
        self.jump_if_in(&self.members(class).complement(), false, fail);
    }

    /// Consumes the code units of a group once more, if it is set.
    pub(super) fn consume_again(&mut self, [start, end]: [Addr; 2], fail: Label) {
        let done = self.asm.new_label();
        self.asm.mov(Dword, Rcx, start);
        self.asm.mov(Dword, Rdx, end);
        // Either end may be unset, which is -1.
        self.asm.test(Dword, Rcx, Rcx);
        self.asm.jcc(Cc::S, done);
        let again = self.asm.here();
        self.asm.alu(Alu::Cmp, Dword, Rcx, Rdx);
        self.asm.jcc(Cc::Ge, done);
        self.at_end(fail);
        self.load(Rax, 0);
        self.asm.alu(Alu::Cmp, Size::from_bytes(self.width), Rax, Addr::indexed(TEXT, Rcx, self.width, 0));
        self.asm.jcc(Cc::Ne, fail);
        self.advance(1);
        self.asm.alu_imm(Alu::Add, Dword, Rcx, 1);
        self.asm.jmp(again);
        self.asm.bind(done);
    }

    /// Goes to `target` if the position is between the halves of a surrogate pair.
    pub(super) fn jump_if_within_pair(&mut self, target: Label) {
        let done = self.asm.new_label();
        for (offset, first) in [(0, 0xDC00), (-1, 0xD800)] {
            self.load_neighbour(offset, done);
            self.require_surrogate(Rax, first, done);
        }
        self.asm.jmp(target);
        self.asm.bind(done);
    }

    /// Steps back over a character that has been consumed.
    pub(super) fn give_back(&mut self, points: bool) {
        let again = self.asm.here();
        self.advance(-1);
        if points {
            self.jump_if_within_pair(again);
        }
    }

    /// Consumes members of the run's class up to `limit`.
    pub(super) fn skip_members(&mut self, run: Run, limit: Gpr) {
        let members = self.members(run.class);
        let others = members.complement().clipped(0, self.max_character(run.points));
        let stops: Vec<_> = others.points().take(MAX_STOPS + 1).collect();
        if stops.is_empty() {
            return self.asm.mov(Dword, POSITION, limit);
        }
        let done = self.asm.new_label();
        // Where no half of a pair can stop the run, code units do as well as code points.
        let few_stops = stops.len() <= MAX_STOPS && stops.iter().all(|&stop| stop < 0xD800);
        if few_stops {
            self.skip_vectors(&stops, limit, done);
        }
        if run.points && !few_stops {
            let again = self.asm.here();
            self.at_end(done);
            self.consume(run.class, true, done);
            self.asm.jmp(again);
        } else {
            self.advance(-1);
            let again = self.asm.here();
            self.advance(1);
            self.asm.alu(Alu::Cmp, Dword, POSITION, limit);
            self.asm.jcc(Cc::Ae, done);
            self.load(Rax, 0);
            self.jump_if_in(&members, false, again);
        }
        self.asm.bind(done);
    }

    /// Goes to `found` at the first of `stops`, or falls through when less than a vector is left.
    fn skip_vectors(&mut self, stops: &[u32], limit: Gpr, found: Label) {
        let lanes = 16 / i32::from(self.width);
        let compare = if self.width == 1 { VectorBinary::Pcmpeqb } else { VectorBinary::Pcmpeqw };
        let tail = self.asm.new_label();
        self.advance(-lanes);
        let again = self.asm.here();
        self.advance(lanes);
        self.asm.lea(Dword, Rax, Addr::at(POSITION, lanes));
        self.asm.alu(Alu::Cmp, Dword, Rax, limit);
        self.asm.jcc(Cc::A, tail);
        self.asm.vector_unary(Sse, VectorUnary::Movdqu, X0, self.address(0));
        for (index, stop) in stops.iter().enumerate() {
            let splat = self.asm.shared_data(&stop.to_le_bytes()[..self.width.into()].repeat(lanes as usize));
            let equal = if index == 0 { X1 } else { X2 };
            self.asm.vector_unary(Sse, VectorUnary::Movaps, equal, splat);
            self.asm.vector(Sse, compare, equal, equal, X0);
            if index > 0 {
                self.asm.vector(Sse, VectorBinary::Por, X1, X1, X2);
            }
        }
        self.asm.vector_to_gpr(Sse, ToGpr::Pmovmskb, Dword, Rax, X1);
        self.asm.test(Dword, Rax, Rax);
        self.asm.jcc(Cc::E, again);
        self.asm.bit_scan(BitScan::Bsf, Dword, Rax, Rax);
        if self.width == 2 {
            self.asm.shift_imm(Shift::Shr, Dword, Rax, 1);
        }
        self.asm.alu(Alu::Add, Dword, POSITION, Rax);
        self.asm.jmp(found);
        self.asm.bind(tail);
    }

    /// Skips to `outside` if there is no code unit at `offset`, which is -1 or 0, and else loads it.
    fn load_neighbour(&mut self, offset: i32, outside: Label) {
        if offset < 0 {
            self.at_start(outside)
        } else {
            self.at_end(outside)
        }
        self.load(Rax, offset);
    }

    pub(super) fn assertion(&mut self, assertion: Assertion, fail: Label) {
        let done = self.asm.new_label();
        match assertion {
            Assertion::TextStart => {
                self.asm.test(Dword, POSITION, POSITION);
                self.asm.jcc(Cc::Ne, fail);
            }
            Assertion::TextEnd => {
                self.asm.alu(Alu::Cmp, Dword, POSITION, LENGTH);
                self.asm.jcc(Cc::Ne, fail);
            }
            Assertion::LineStart | Assertion::LineEnd => {
                self.load_neighbour(-i32::from(assertion == Assertion::LineStart), done);
                self.jump_if_in(&CharSet::line_terminators().complement(), false, fail);
            }
            Assertion::WordBoundary { negated, .. } => {
                self.asm.mov_imm(Rdx, negated.into());
                for offset in [-1, 0] {
                    let no_word = self.asm.new_label();
                    self.load_neighbour(offset, no_word);
                    if self.width == 2 {
                        self.asm.alu_imm(Alu::Cmp, Dword, Rax, 0xFF);
                        self.asm.jcc(Cc::A, no_word);
                    }
                    let is_word = self.byte_table(&CharSet::word_characters());
                    self.asm.alu(Alu::Xor, Byte, Rdx, is_word);
                    self.asm.bind(no_word);
                }
                self.asm.test(Byte, Rdx, Rdx);
                self.asm.jcc(Cc::E, fail);
            }
        }
        self.asm.bind(done);
    }
}
