//! The Math object (§21.3).

use std::f64::consts;
use std::hash::{BuildHasher, RandomState};

use crate::bigint::{BigInt, Ref};
use crate::number::{self, libm};
use crate::runtime::{Args, Builtin, Inline, IteratorRecord, JsResult, Member, Typed, Value, Vm};
use crate::traced;

/// A function of one number. `$form` makes its result a value.
macro_rules! unary {
    ($name:literal, $function:expr) => {
        unary!($name, $function, Value::double, Typed::Unary($function))
    };
    ($name:literal, $function:expr, $form:expr, $typed:expr) => {
        Member::typed($name, 1, |vm, args| Ok($form($function(args.get(0).to_number(vm)?))), $typed)
    };
}

macro_rules! binary {
    ($name:literal, $function:expr) => {
        Member::typed(
            $name,
            2,
            |vm, args| Ok($function(args.get(0).to_number(vm)?, args.get(1).to_number(vm)?).into()),
            Typed::Binary($function),
        )
    };
}

pub static MATH: Builtin = Builtin::object(&[
    unary!("abs", f64::abs, Value::number, Typed::Inline(Inline::MathAbs)),
    unary!("acos", libm::acos),
    unary!("acosh", libm::acosh),
    unary!("asin", libm::asin),
    unary!("asinh", libm::asinh),
    unary!("atan", libm::atan),
    unary!("atanh", libm::atanh),
    binary!("atan2", libm::atan2),
    unary!("ceil", f64::ceil, Value::number, Typed::Inline(Inline::MathCeil)),
    unary!("cbrt", libm::cbrt),
    unary!("expm1", libm::expm1),
    Member::typed("clz32", 1, clz32, Typed::Inline(Inline::MathClz32)),
    unary!("cos", libm::cos),
    unary!("cosh", libm::cosh),
    unary!("exp", libm::exp),
    Member::typed("floor", 1, floor, Typed::Inline(Inline::MathFloor)),
    unary!("fround", fround, Value::double, Typed::Inline(Inline::MathFround)),
    Member::typed("hypot", 2, hypot, Typed::Binary(hypot_of_two)),
    Member::typed("imul", 2, imul, Typed::Inline(Inline::MathImul)),
    unary!("log", libm::log),
    unary!("log1p", libm::log1p),
    unary!("log2", libm::log2),
    unary!("log10", libm::log10),
    Member::typed("max", 2, |vm, args| extreme(vm, args, true), Typed::Inline(Inline::MathMax)),
    Member::typed("min", 2, |vm, args| extreme(vm, args, false), Typed::Inline(Inline::MathMin)),
    binary!("pow", number::power),
    Member::typed(
        "random",
        0,
        |vm, _| Ok(Value::computed(vm.state::<Random>().draw())),
        Typed::Inline(Inline::MathRandom),
    ),
    unary!("round", number::round, Value::number, Typed::Inline(Inline::MathRound)),
    unary!("sign", sign, Value::number, Typed::Unary(sign)),
    unary!("sin", libm::sin),
    unary!("sinh", libm::sinh),
    unary!("sqrt", f64::sqrt, Value::double, Typed::Inline(Inline::MathSqrt)),
    unary!("tan", libm::tan),
    unary!("tanh", libm::tanh),
    unary!("trunc", f64::trunc, Value::number, Typed::Inline(Inline::MathTrunc)),
    Member::Number("E", consts::E),
    Member::Number("LN10", consts::LN_10),
    Member::Number("LN2", consts::LN_2),
    Member::Number("LOG10E", consts::LOG10_E),
    Member::Number("LOG2E", consts::LOG2_E),
    Member::Number("PI", consts::PI),
    Member::Number("SQRT1_2", consts::FRAC_1_SQRT_2),
    Member::Number("SQRT2", consts::SQRT_2),
    unary!("f16round", f16round),
    Member::method("sumPrecise", 1, sum_precise),
    Member::tag("Math"),
]);

fn clz32(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.get(0).to_int32(vm)?.leading_zeros().into())
}

fn imul(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Ok(args.get(0).to_int32(vm)?.wrapping_mul(args.get(1).to_int32(vm)?).into())
}

fn floor(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let number = args.get(0).to_number(vm)?;
    // Without SSE4.1, `floor` is a call.
    Ok(if number > 0.0 && number < f64::from(i32::MAX) { Value::int(number as i32) } else { number.floor().into() })
}

fn fround(number: f64) -> f64 {
    (number as f32).into()
}

extern "C" fn f16round(number: f64) -> f64 {
    number::from_f16(number::to_f16(number))
}

extern "C" fn sign(number: f64) -> f64 {
    if number == 0.0 { number } else { number.signum() }
}

#[inline]
fn extreme(vm: &mut Vm, args: Args, greatest: bool) -> JsResult<Value> {
    if let [a, b] = args.as_slice()
        && let (Some(a), Some(b)) = (a.as_int(), b.as_int())
    {
        return Ok(Value::int(if greatest { a.max(b) } else { a.min(b) }));
    }
    let mut best = if greatest { f64::NEG_INFINITY } else { f64::INFINITY };
    for argument in args.as_slice() {
        let number = argument.to_number(vm)?;
        best = if greatest { number::max(best, number) } else { number::min(best, number) };
    }
    Ok(best.into())
}

fn hypot(vm: &mut Vm, args: Args) -> JsResult<Value> {
    if args.len() == 2 {
        return Ok(hypot_of_two(args.get(0).to_number(vm)?, args.get(1).to_number(vm)?).into());
    }
    let sides: JsResult<Vec<f64>> = args.as_slice().iter().map(|side| side.to_number(vm)).collect();
    Ok(norm(&sides?).into())
}

extern "C" fn hypot_of_two(a: f64, b: f64) -> f64 {
    norm(&[a, b])
}

/// Scales by the longest side, so that no square overflows, and sums by Kahan's method.
#[inline(always)]
fn norm(sides: &[f64]) -> f64 {
    let longest = sides.iter().fold(0.0, |longest, side| side.abs().max(longest));
    if longest == f64::INFINITY || sides.iter().all(|&side| side == 0.0) {
        return longest;
    }
    let (sum, _) = sides.iter().fold((0.0, 0.0), |(sum, error): (f64, f64), side| {
        let term = (side / longest) * (side / longest) - error;
        (sum + term, ((sum + term) - sum) - term)
    });
    sum.sqrt() * longest
}

traced! {
    /// The state of xoroshiro128+, by Blackman and Vigna.
    pub struct Random {
        words: [u64; 2],
    }
}

impl Default for Random {
    fn default() -> Random {
        let entropy = RandomState::new();
        Random { words: [entropy.hash_one(0), entropy.hash_one(1) | 1] }
    }
}

impl Random {
    #[inline]
    pub fn draw(&mut self) -> f64 {
        let [a, b] = self.words;
        let mixed = a ^ b;
        self.words = [a.rotate_left(24) ^ mixed ^ (mixed << 16), mixed.rotate_left(37)];
        (a.wrapping_add(b) >> 11) as i64 as f64 * number::power_of_two(-53)
    }
}

fn sum_precise(vm: &mut Vm, args: Args) -> JsResult<Value> {
    // Bin `i` counts units of `2^(16 i - 1074)`, with room for more terms than an iterator can give.
    let mut bins = [0i128; 128];
    // The sum of the zeros, infinities and NaNs, in which any other term counts as 0.
    let mut special = -0.0;
    IteratorRecord::open(vm, args.get(0))?.for_each(vm, &mut |vm, term| {
        let term = term.as_number().ok_or_else(|| term.is_not(vm, "a number"))?;
        if term == 0.0 || !term.is_finite() {
            special += term;
        } else {
            let (mantissa, exponent) = number::decompose(term);
            let place = (exponent + 1074) as usize;
            bins[place / 16] += (term.signum() as i128 * i128::from(mantissa)) << (place % 16);
            special += 0.0;
        }
        Ok(())
    })?;
    let total = vm.try_bigint(|_| {
        let mut used = (0u64..).step_by(16).zip(bins).filter(|&(_, bin)| bin != 0);
        used.try_fold(BigInt::default(), |total, (place, bin)| {
            total.as_ref().plus(BigInt::from(bin).as_ref().shift_left(BigInt::from(place).as_ref())?.as_ref())
        })
    })?;
    let is_special = !special.is_finite() || total.as_ref() == Ref::ZERO;
    Ok(if is_special { special } else { total.as_ref().to_f64_scaled(-1074) }.into())
}
