//! BigInt values.

use super::cell::handle;
use super::{CellKind, JsResult, Termination, Value, Vm};
use crate::bigint::{self, BigInt, Poll, Ref};
use crate::bytecode::BinaryOp;
use crate::heap::Header;
use crate::{error, throw};

/// The sign is the header's `aux`, and the limbs follow.
#[repr(C)]
pub struct BigIntCell {
    header: Header,
    len: usize,
}

crate::untraced!(BigIntCell);
handle!(JsBigInt(BigIntCell));

impl JsBigInt {
    pub fn new(vm: &mut Vm, value: Ref) -> JsBigInt {
        let header = Header::new(CellKind::BigInt as u8, 0, value.negative.into(), 0);
        let cell = vm.heap.place(BigIntCell { header, len: value.limbs.len() }, size_of_val(value.limbs));
        // SAFETY: the cell has room for the limbs.
        unsafe {
            cell.as_ptr::<BigIntCell>().add(1).cast::<u64>().copy_from_nonoverlapping(value.limbs.as_ptr(), cell.len)
        };
        JsBigInt(cell)
    }

    /// As [`JsBigInt::new`], with a cell of one size and no call.
    #[inline]
    pub fn from_i128(vm: &mut Vm, value: i128) -> JsBigInt {
        let magnitude = value.unsigned_abs();
        let limbs = [magnitude as u64, (magnitude >> 64) as u64];
        let len = if limbs[1] != 0 { 2 } else { usize::from(limbs[0] != 0) };
        let header = Header::new(CellKind::BigInt as u8, 0, (value < 0).into(), 0);
        let cell = vm.heap.place(BigIntCell { header, len }, size_of_val(&limbs));
        // SAFETY: the cell has room for the limbs.
        unsafe { cell.as_ptr::<BigIntCell>().add(1).cast::<[u64; 2]>().write(limbs) };
        JsBigInt(cell)
    }

    /// The number, which keeps the cell alive as a handle would.
    #[inline]
    pub fn get<'a>(self) -> Ref<'a> {
        // SAFETY: the limbs follow the structure, and never change.
        let limbs = unsafe { std::slice::from_raw_parts(self.0.as_ptr::<BigIntCell>().add(1).cast(), self.0.len) };
        Ref { negative: self.0.header.aux.get() != 0, limbs }
    }
}

/// The result, if the processor's integers can compute it. Hashes, counters and modular arithmetic stay this small.
#[inline(always)]
fn small_arithmetic(op: BinaryOp, a: i128, b: i128) -> Option<i128> {
    let distance = || u32::try_from(b).ok().filter(|&distance| distance < i128::BITS);
    let narrow = || u64::try_from(a).ok().zip(u64::try_from(b).ok());
    match op {
        BinaryOp::Add => a.checked_add(b),
        BinaryOp::Sub => a.checked_sub(b),
        BinaryOp::Mul => a.checked_mul(b),
        BinaryOp::Div => narrow().map_or_else(|| a.checked_div(b), |(a, b)| a.checked_div(b).map(i128::from)),
        BinaryOp::Rem => narrow().map_or_else(|| a.checked_rem(b), |(a, b)| a.checked_rem(b).map(i128::from)),
        BinaryOp::And => Some(a & b),
        BinaryOp::Or => Some(a | b),
        BinaryOp::Xor => Some(a ^ b),
        BinaryOp::Shl => distance().filter(|&distance| a << distance >> distance == a).map(|distance| a << distance),
        BinaryOp::Sar => distance().map(|distance| a >> distance),
        BinaryOp::Pow => a.checked_pow(distance()?),
        BinaryOp::Shr => None,
    }
}

/// Roughly the bytes that an operation works in, or zero if its result will be refused as too large.
fn scratch_size(op: BinaryOp, a: Ref, b: Ref) -> usize {
    let count = || b.to_i128().map_or(0, |count| count.unsigned_abs().min(u32::MAX.into()) as u64);
    // A long product is a convolution, of pieces that take several times their bits.
    let (bits, growth) = match op {
        BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem if a.limbs.len().min(b.limbs.len()) > 1 => {
            (a.bit_length() + b.bit_length(), 4)
        }
        BinaryOp::Pow if !b.negative => (a.bit_length().saturating_sub(1) * count(), 4),
        BinaryOp::Shl | BinaryOp::Sar if b.negative == (op == BinaryOp::Sar) && !a.limbs.is_empty() => (count(), 1),
        _ => (0, 0),
    };
    if bits > bigint::MAX_BITS { 0 } else { bits as usize / 8 * growth }
}

impl Vm {
    pub fn bigint_arithmetic(&mut self, op: BinaryOp, a: Ref, b: Ref) -> JsResult<Value> {
        match a.to_i128().zip(b.to_i128()).and_then(|(a, b)| small_arithmetic(op, a, b)) {
            Some(result) => Ok(JsBigInt::from_i128(self, result).into()),
            None => self.long_arithmetic(op, a, b),
        }
    }

    #[inline(never)]
    fn long_arithmetic(&mut self, op: BinaryOp, a: Ref, b: Ref) -> JsResult<Value> {
        if op == BinaryOp::Shr {
            throw!(self, TypeError, "BigInts have no unsigned right shift, use >> instead");
        }
        self.check_scratch(scratch_size(op, a, b))?;
        let result = self.new_bigint(|poll| match op {
            BinaryOp::Add => a.plus(b),
            BinaryOp::Sub => a.minus(b),
            BinaryOp::Mul => a.multiply(b, poll),
            BinaryOp::Div => a.divide(b, poll),
            BinaryOp::Rem => a.remainder(b, poll),
            BinaryOp::Pow => a.power(b, poll),
            BinaryOp::And => a.and(b),
            BinaryOp::Or => a.or(b),
            BinaryOp::Xor => a.xor(b),
            BinaryOp::Shl => a.shift_left(b),
            BinaryOp::Sar | BinaryOp::Shr => a.shift_right(b),
        });
        result.map(Value::from)
    }

    /// Runs an operation that may be too large, or take so long that it is interrupted.
    #[inline]
    pub fn try_bigint<T>(&mut self, operation: impl FnOnce(Poll) -> bigint::Result<T>) -> JsResult<T> {
        operation(&|| self.is_interrupted()).map_err(|error| match error {
            bigint::Error::Interrupted => self.terminate(Termination::Interrupted),
            error => error!(self, RangeError, "{}", error.message()),
        })
    }

    #[inline]
    pub fn new_bigint(&mut self, operation: impl FnOnce(Poll) -> bigint::Result<BigInt>) -> JsResult<JsBigInt> {
        let result = self.try_bigint(operation)?;
        Ok(JsBigInt::new(self, result.as_ref()))
    }
}
