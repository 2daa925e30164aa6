//! Division by constants, which is done by multiplying.

use grivet::codegen::lir::{Builder, Filters, Mem, Op, Type, Val};
use grivet::codegen::{Entry, Options};

use crate::client::{BOXING, Client, FIELDS};
use crate::differential::observe;
use crate::random::Random;

/// A quotient is most easily wrong just beside a multiple of the divisor, and at the ends of the range.
#[test]
fn division_by_constants_is_exact() {
    let random = &mut Random::new(1);
    let mut client = Client::new(Options::default());
    let edges = (1..63).flat_map(|shift| [-1, 0, 1].map(|offset| (1i64 << shift) + offset));
    let divisors: Vec<i64> = (1..130).chain(edges).chain((0..100).map(|_| random.integer() as i64)).collect();
    for (ty, mem) in [(Type::I32, Mem::I32), (Type::I64, Mem::I64)] {
        for divisor in divisors.iter().map(|&n| ty.signed(n as u64)).filter(|&n| n != 0 && n != -1) {
            let mut b = Builder::new(BOXING, Filters::NONE);
            b.begin(&[]);
            let dividend = b.load(mem, FIELDS, Val::FRAME, 0);
            for (op, disp) in [Op::Div, Op::Rem, Op::UDiv, Op::URem].into_iter().zip([8, 16, 24, 32]) {
                let result = b.binary_imm(op, dividend, divisor);
                b.store(mem, FIELDS, Val::FRAME, disp, result);
            }
            b.ret(Val::FRAME);
            let unit = client.install(b.graph(), Entry::Function);
            let (magnitude, top) = (divisor.unsigned_abs(), ty.mask(u64::MAX));
            let multiples = [0, magnitude, top / magnitude * magnitude, top / 2 / magnitude * magnitude, top / 2];
            for dividend in multiples.into_iter().flat_map(|n| [n.wrapping_sub(1), n, n.wrapping_add(1)]) {
                for dividend in [dividend, dividend.wrapping_neg()] {
                    let mut input = client.memory().clone();
                    input.frame[0] = dividend;
                    let expected = observe(&mut client, &input, |client| client.evaluate(b.graph()));
                    let actual = observe(&mut client, &input, |client| client.run(unit));
                    assert_eq!(actual.1.frame[..5], expected.1.frame[..5], "{ty:?} by {divisor}");
                }
            }
        }
    }
}
