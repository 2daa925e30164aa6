//! Translates a [`Scanner`] to AVX2, with each probe in the cheapest form that it allows.

use super::generate::{Generator, POSITION};
use crate::codegen::x64::Encoding::Avx256;
use crate::codegen::x64::Gpr::{Rax, Rdx};
use crate::codegen::x64::Size::{Dword, Qword};
use crate::codegen::x64::VectorBinary::{self, Pand, Pcmpeqb, Pminuw, Pmulhuw, Por, Pshufb};
use crate::codegen::x64::Xmm::{self, X0, X1, X2, X3};
use crate::codegen::x64::{Addr, Alu, BitScan, Cc, Label, Shift, ToGpr, VectorUnary};
use crate::regexp::scan::{BIT_OF_HALF, MAX_PREFIX, Probe, Scanner};

const VECTOR: i32 = 32;
const PAGE: i32 = 4096;

/// If the probe's bytes, with the bits of `fold` set, are ASCII and differ in their low halves: each by its low half.
fn by_low_half(probe: &Probe, fold: u8) -> Option<[u8; 16]> {
    const NONE: u8 = 0x80;
    let mut table = [NONE; 16];
    for byte in probe.bytes.iter().map(|byte| byte | fold) {
        let old = std::mem::replace(&mut table[usize::from(byte & 15)], byte);
        if !byte.is_ascii() || old != NONE && old != byte {
            return None;
        }
    }
    Some(table)
}

impl Generator<'_> {
    /// Moves the position, which is at most `last_start`, on to a candidate, or goes to `exhausted`.
    ///
    /// The last vectors reach beyond the text, though never into another page; what they find there is ignored.
    pub(super) fn scan(&mut self, scanner: &Scanner, last_start: Addr, exhausted: Label) {
        let lanes = VECTOR / i32::from(self.width);
        let [next, probes, tail, found, done] = std::array::from_fn(|_| self.asm.new_label());
        self.asm.mov(Dword, Rdx, last_start);
        self.asm.alu_imm(Alu::Sub, Qword, Rdx, lanes - 1);
        self.asm.alu(Alu::Cmp, Qword, POSITION, Rdx);
        self.asm.jcc(Cc::G, tail);

        self.asm.bind(probes);
        // One branch decides on the first two probes together, which keeps it predictable.
        for (index, probe) in scanner.probes.iter().enumerate() {
            self.probe(probe, if index == 0 { X0 } else { X1 });
            if index > 0 {
                self.asm.vector(Avx256, Pand, X0, X0, X1);
            }
            let is_last = index + 1 == scanner.probes.len();
            if index == 1 || is_last {
                self.asm.vector_to_gpr(Avx256, ToGpr::Pmovmskb, Dword, Rax, X0);
                // In UTF-16 the high bytes have been probed too, to no purpose.
                self.asm.alu_imm(Alu::And, Dword, Rax, if self.width == 1 { -1 } else { 0x5555_5555 });
                if is_last { self.asm.jcc(Cc::Ne, found) } else { self.asm.jcc(Cc::E, next) }
            }
        }
        self.asm.bind(next);
        self.advance(lanes);
        self.asm.alu(Alu::Cmp, Qword, POSITION, Rdx);
        self.asm.jcc(Cc::Le, probes);

        self.asm.bind(tail);
        self.asm.alu(Alu::Cmp, Qword, POSITION, last_start);
        self.asm.jcc(Cc::A, done);
        self.asm.lea(Dword, Rax, self.address(0));
        self.asm.alu_imm(Alu::And, Dword, Rax, PAGE - 1);
        self.asm.alu_imm(Alu::Cmp, Dword, Rax, PAGE - VECTOR - MAX_PREFIX as i32 * i32::from(self.width));
        self.asm.jcc(Cc::Be, probes);
        // So near the end of a page, every position is a candidate.
        self.asm.jmp(done);

        self.asm.bind(found);
        self.asm.bit_scan(BitScan::Bsf, Dword, Rax, Rax);
        if self.width == 2 {
            self.asm.shift_imm(Shift::Shr, Dword, Rax, 1);
        }
        self.asm.alu(Alu::Add, Dword, POSITION, Rax);
        self.asm.bind(done);
        self.asm.vzeroupper();
        self.asm.alu(Alu::Cmp, Qword, POSITION, last_start);
        self.asm.jcc(Cc::A, exhausted);
    }

    /// `into = left op pattern`, with the pattern repeated to fill a vector.
    fn apply(&mut self, op: VectorBinary, into: Xmm, left: Xmm, pattern: &[u8]) {
        let constant = self.asm.shared_data(&pattern.repeat(VECTOR as usize / pattern.len()));
        self.asm.vector(Avx256, op, into, left, constant);
    }

    /// Looks up the low half of each of `indices`, and gives 0 where its top bit is set.
    fn look_up(&mut self, into: Xmm, table: &[u8], indices: Xmm) {
        let table = self.asm.shared_data(&table.repeat(VECTOR as usize / table.len()));
        self.asm.vector_unary(Avx256, VectorUnary::Movdqu, into, table);
        self.asm.vector(Avx256, Pshufb, into, into, indices);
    }

    /// Sets the lanes of `hits` whose starts pass the probe.
    fn probe(&mut self, probe: &Probe, hits: Xmm) {
        self.asm.vector_unary(Avx256, VectorUnary::Movdqu, hits, self.address(probe.offset as i32));
        if self.width == 2 {
            self.apply(Pminuw, hits, hits, &0xFFu16.to_le_bytes());
        }
        if let (1, Some(byte)) = (probe.bytes.count(), probe.bytes.iter().next()) {
            return self.apply(Pcmpeqb, hits, hits, &[byte]);
        }
        match [0, 0x20].into_iter().find_map(|fold| Some((fold, by_low_half(probe, fold)?))) {
            Some((fold, table)) => {
                if fold != 0 {
                    self.apply(Por, hits, hits, &[fold]);
                }
                self.look_up(X2, &table, hits);
            }
            None => {
                self.apply(Pmulhuw, X3, hits, &(1u16 << 12).to_le_bytes());
                self.apply(Pand, X3, X3, &[15]);
                self.look_up(X2, &BIT_OF_HALF, X3);
                self.apply(Pand, X3, hits, &[15]);
                self.look_up(hits, &probe.halves, X3);
                self.asm.vector(Avx256, Pand, hits, hits, X2);
            }
        }
        self.asm.vector(Avx256, Pcmpeqb, hits, hits, X2);
    }
}
