//! The meaning of each pure operation, shared by the constant folder and the evaluator.

use super::{Boxing, Cond, FloatCond, Op, Type};
use crate::number;

/// The bits of the NaN that `Canonicalize` gives.
pub const CANONICAL_NAN: u64 = 0x7ff8_0000_0000_0000;

/// Applies `op` to the bits of its operands, of which the first has type `ty`. Gives `None` for an operation that is
/// not a function of its operands, and for a division that would trap.
pub fn fold(op: &Op, ty: Type, operands: &[u64], boxing: &Boxing) -> Option<u64> {
    let a = *operands.first()?;
    let b = operands.get(1).copied().unwrap_or(0);
    let (sa, sb) = (ty.signed(a), ty.signed(b));
    let (x, y) = (f64::from_bits(a), f64::from_bits(b));
    let count = b as u32 % ty.bits();
    let overflows = |exact: Option<i64>| u64::from(exact.is_none_or(|n| ty.signed(n as u64) != n));
    let quotient = || sa.checked_div(sb).filter(|&n| ty.signed(n as u64) == n);
    Some(match *op {
        Op::Add => ty.mask(a.wrapping_add(b)),
        Op::Sub => ty.mask(a.wrapping_sub(b)),
        Op::Mul => ty.mask(a.wrapping_mul(b)),
        Op::Div => ty.mask(quotient()? as u64),
        Op::Rem => ty.mask((sa - quotient()? * sb) as u64),
        Op::UDiv => a.checked_div(b)?,
        Op::URem => a.checked_rem(b)?,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => ty.mask(a << count),
        Op::Shr => a >> count,
        Op::Sar => ty.mask((sa >> count) as u64),
        Op::Rol if ty == Type::I32 => (a as u32).rotate_left(count).into(),
        Op::Rol => a.rotate_left(count),
        Op::Neg => ty.mask(a.wrapping_neg()),
        Op::Not => ty.mask(!a),
        Op::Clz => (a.leading_zeros() + ty.bits() - 64).into(),
        Op::AddOverflows => overflows(sa.checked_add(sb)),
        Op::SubOverflows => overflows(sa.checked_sub(sb)),
        Op::MulOverflows => overflows(sa.checked_mul(sb)),
        Op::Select => operands[if a != 0 { 1 } else { 2 }],
        Op::SignExtend8 => ty.mask(a as i8 as u64),
        Op::SignExtend16 => ty.mask(a as i16 as u64),
        Op::SignExtend => sa as u64,
        Op::ZeroExtend | Op::FloatToBits | Op::BitsToFloat => a,
        Op::Truncate => Type::I32.mask(a),
        Op::FAdd => (x + y).to_bits(),
        Op::FSub => (x - y).to_bits(),
        Op::FMul => (x * y).to_bits(),
        Op::FDiv => (x / y).to_bits(),
        Op::FMin => number::min(x, y).to_bits(),
        Op::FMax => number::max(x, y).to_bits(),
        Op::FNeg => (-x).to_bits(),
        Op::FAbs => x.abs().to_bits(),
        Op::FSqrt => x.sqrt().to_bits(),
        Op::FFloor => x.floor().to_bits(),
        Op::FCeil => x.ceil().to_bits(),
        Op::FTrunc => x.trunc().to_bits(),
        Op::FRoundToF32 => f64::from(x as f32).to_bits(),
        Op::Canonicalize if x.is_nan() => CANONICAL_NAN,
        Op::Canonicalize => a,
        Op::IntToFloat => (sa as f64).to_bits(),
        Op::FloatToI32 if x < 2_147_483_648.0 => (x as i32 as u32).into(),
        Op::FloatToI32 => 1 << 31,
        Op::FloatToI64 if x < 9_223_372_036_854_775_808.0 => x as i64 as u64,
        Op::FloatToI64 => 1 << 63,
        Op::WrapToI32 => (number::to_int32(x) as u32).into(),
        Op::Cmp(cond) => compare(cond, sa, sb).into(),
        Op::FCmp(cond) => compare_floats(cond, x, y).into(),
        Op::Is(kind) => boxing.is(kind, a).into(),
        Op::Unbox(kind) => boxing.unboxed(kind, a),
        Op::Box(kind) => boxing.boxed(kind, a),
        _ => return None,
    })
}

/// Sign extension keeps the unsigned order too, so this serves both widths.
fn compare(cond: Cond, a: i64, b: i64) -> bool {
    match cond {
        Cond::Eq => a == b,
        Cond::Lt => a < b,
        Cond::Gt => a > b,
        Cond::ULt => (a as u64) < b as u64,
        Cond::UGt => a as u64 > b as u64,
        _ => !compare(cond.negated(), a, b),
    }
}

fn compare_floats(cond: FloatCond, x: f64, y: f64) -> bool {
    match cond {
        FloatCond::Eq => x == y,
        FloatCond::Lt => x < y,
        FloatCond::Gt => x > y,
        FloatCond::Le => x <= y,
        FloatCond::Ge => x >= y,
        _ => !compare_floats(cond.negated(), x, y),
    }
}
