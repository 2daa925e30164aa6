//! BigInt values.

use super::cell::handle;
use super::{CellKind, JsResult, Termination, Vm};
use crate::bigint::{self, BigInt, Poll, Ref};
use crate::error;
use crate::heap::Header;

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

    /// The number, which keeps the cell alive as a handle would.
    #[inline]
    pub fn get<'a>(self) -> Ref<'a> {
        // SAFETY: the limbs follow the structure, and never change.
        let limbs = unsafe { std::slice::from_raw_parts(self.0.as_ptr::<BigIntCell>().add(1).cast(), self.0.len) };
        Ref { negative: self.0.header.aux.get() != 0, limbs }
    }
}

impl Vm {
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
