//! Selects the instructions for a kernel's conditions, which are held as masks.

use super::Operand;
use super::select::{SIGN, Selected, Selector, splat32, splat64, unsupported};
use crate::codegen::lir::{Cond, FloatCond, Kind, Op, Type, Val};
use crate::codegen::x64::Encoding::{self, Avx256};
use crate::codegen::x64::Packed::*;

/// Each lane has all its bits set or none.
#[derive(Clone, Copy)]
pub(super) struct Mask {
    pub bits: Operand,
    /// Whether its lanes have 64 bits.
    is_wide: bool,
    /// Whether the bits are set where the condition is false.
    pub is_negated: bool,
}

impl Mask {
    fn new(bits: Operand, is_wide: bool) -> Mask {
        Mask { bits, is_wide, is_negated: false }
    }

    pub fn negated(self) -> Mask {
        Mask { is_negated: !self.is_negated, ..self }
    }
}

impl Selector<'_> {
    /// Whether a value is best computed as a mask.
    pub fn is_condition(&self, val: Val) -> bool {
        match (self.graph.op(val), self.graph.args(val)) {
            (Op::Cmp(_) | Op::FCmp(_) | Op::Is(_) | Op::AddOverflows | Op::SubOverflows | Op::MulOverflows, _) => true,
            (Op::And | Op::Or, &[a, b]) => {
                [a, b].iter().all(|&part| !matches!(self.graph.op(part), Op::And | Op::Or) && self.is_condition(part))
            }
            _ => false,
        }
    }

    fn mask_width(&self, is_wide: bool) -> Encoding {
        if is_wide { Avx256 } else { self.narrow }
    }

    /// Bits that are set where the condition is true.
    pub fn plain(&mut self, mask: Mask) -> Operand {
        if mask.is_negated {
            self.binary(Pxor, self.mask_width(mask.is_wide), mask.bits, splat32(u32::MAX))
        } else {
            mask.bits
        }
    }

    pub fn resized(&mut self, mask: Mask, is_wide: bool) -> Mask {
        let bits = match (mask.is_wide, is_wide) {
            (false, true) => self.unary(Pmovsxdq, Avx256, mask.bits),
            (true, false) => self.narrowed(mask.bits),
            _ => mask.bits,
        };
        Mask { bits, is_wide, ..mask }
    }

    pub fn mask(&mut self, cond: Val) -> Selected<Mask> {
        if let Some(known) = self.masks[cond.index()] {
            return Ok(known);
        }
        let (op, args) = (*self.graph.op(cond), self.graph.args(cond));
        let mask = match (op, args) {
            _ if !self.is_condition(cond) => {
                let value = self.value(cond)?;
                self.compare(Cond::Ne, false, value, splat32(0))
            }
            (Op::Is(kind), &[value]) => {
                let value = self.value(value)?;
                self.is_kind(kind, value)?
            }
            (Op::And | Op::Or, &[a, b]) => {
                let (a, b) = (self.mask(a)?, self.mask(b)?);
                let b = self.resized(b, a.is_wide);
                let (left, right) = (self.plain(a), self.plain(b));
                let combine = if op == Op::And { Pand } else { Por };
                Mask::new(self.binary(combine, self.mask_width(a.is_wide), left, right), a.is_wide)
            }
            (_, &[a, b]) => {
                let (is_wide, a, b) = (self.graph.ty(a) != Type::I32, self.value(a)?, self.value(b)?);
                match op {
                    Op::Cmp(test) => self.compare(test, is_wide, a, b),
                    Op::FCmp(test) => Mask::new(self.binary_with(Cmppd, Avx256, a, b, Some(predicate(test))), true),
                    _ if is_wide => return Err(unsupported(op)),
                    Op::MulOverflows => self.product_overflows(a, b),
                    _ => self.sum_overflows(op == Op::AddOverflows, a, b),
                }
            }
            _ => return Err(unsupported(op)),
        };
        Ok(*self.masks[cond.index()].insert(mask))
    }

    fn compare(&mut self, test: Cond, is_wide: bool, mut a: Operand, mut b: Operand) -> Mask {
        let width = self.mask_width(is_wide);
        if test.is_unsigned() {
            let sign = if is_wide { splat64(SIGN) } else { splat32(1 << 31) };
            (a, b) = (self.binary(Pxor, width, a, sign), self.binary(Pxor, width, b, sign));
        }
        let (equal, greater) = if is_wide { (Pcmpeqq, Pcmpgtq) } else { (Pcmpeqd, Pcmpgtd) };
        let bits = match test.unsigned() {
            Cond::Eq | Cond::Ne => self.binary(equal, width, a, b),
            Cond::UGt | Cond::ULe => self.binary(greater, width, a, b),
            _ => self.binary(greater, width, b, a),
        };
        Mask { bits, is_wide, is_negated: matches!(test.unsigned(), Cond::Ne | Cond::ULe | Cond::UGe) }
    }

    pub fn is_kind(&mut self, kind: Kind, value: Operand) -> Selected<Mask> {
        let tag = splat64(self.boxing.number_tag);
        let top = self.binary(Pand, Avx256, value, tag);
        Ok(match kind {
            Kind::Int32 => self.compare(Cond::Eq, true, top, tag),
            Kind::Number => self.compare(Cond::Ne, true, top, splat64(0)),
            Kind::Double => {
                let (all, none) =
                    (self.binary(Pcmpeqq, Avx256, top, tag), self.binary(Pcmpeqq, Avx256, top, splat64(0)));
                Mask::new(self.binary(Por, Avx256, all, none), true).negated()
            }
            Kind::Bool => {
                let rest = self.binary(Pand, Avx256, value, splat64(!1));
                self.compare(Cond::Eq, true, rest, splat64(self.boxing.false_value))
            }
            _ => return Err("it works on values that are not numbers"),
        })
    }

    /// A sum has wrapped if it lies on the wrong side of its first operand.
    fn sum_overflows(&mut self, adds: bool, a: Operand, b: Operand) -> Mask {
        let width = self.narrow;
        let sum = self.binary(if adds { Paddd } else { Psubd }, width, a, b);
        let has_fallen = self.binary(Pcmpgtd, width, a, sum);
        let (left, right) = if adds { (splat32(0), b) } else { (b, splat32(0)) };
        let should_fall = self.binary(Pcmpgtd, width, left, right);
        Mask::new(self.binary(Pxor, width, has_fallen, should_fall), false)
    }

    /// A product fits if its upper half is the sign of its lower half. `vpmuldq` multiplies the even lanes.
    fn product_overflows(&mut self, a: Operand, b: Operand) -> Mask {
        let (width, half) = (self.narrow, splat64(32));
        let even = self.binary(Pmuldq, width, a, b);
        let even = self.binary(Psrlvq, width, even, half);
        let (odd_a, odd_b) = (self.binary(Psrlvq, width, a, half), self.binary(Psrlvq, width, b, half));
        let odd = self.binary(Pmuldq, width, odd_a, odd_b);
        let upper = self.binary_with(Pblendd, width, even, odd, Some(0b1010_1010));
        let lower = self.binary(Pmulld, width, a, b);
        let sign = self.binary(Psravd, width, lower, splat32(31));
        self.compare(Cond::Ne, false, upper, sign)
    }
}

/// The immediate of `vcmppd`.
fn predicate(test: FloatCond) -> u8 {
    match test {
        FloatCond::Eq => 0,
        FloatCond::Lt => 1,
        FloatCond::Le => 2,
        FloatCond::Ne => 4,
        FloatCond::NotLt => 5,
        FloatCond::NotLe => 6,
        FloatCond::NotGe => 9,
        FloatCond::NotGt => 10,
        FloatCond::Ge => 13,
        FloatCond::Gt => 14,
    }
}
