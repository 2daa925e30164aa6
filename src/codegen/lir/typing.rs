//! The rules for one instruction's operands.

use super::op::Sig;
use super::{Graph, Kind, Mem, Op, Type, Val};

/// The largest size that `Alloc` takes.
pub const MAX_ALLOC: u32 = 256;

impl Graph {
    /// Whether an instruction's operands and payload are what its operation takes.
    pub fn is_well_formed(&self, val: Val) -> bool {
        let types: Vec<Type> = self.args(val).iter().map(|&arg| self.ty(arg)).collect();
        let is_address = |parts: &[Type], scale: u8| {
            matches!(parts, [Type::I64] | [Type::I64, Type::I32 | Type::I64]) && matches!(scale, 1 | 2 | 4 | 8)
        };
        match (*self.op(val), &types[..]) {
            (Op::Select, &[cond, a, b]) => cond == Type::I32 && a == b && a != Type::Void,
            (Op::Box(Kind::Cell | Kind::Number) | Op::Unbox(Kind::Cell | Kind::Wide) | Op::Is(Kind::Wide), _) => false,
            (Op::Box(kind), _) => types == [kind.unboxed_type()],
            (Op::Load(access), parts) => is_address(parts, access.scale),
            (Op::Store(access), [value, parts @ ..]) => {
                let is_narrowed = value.is_int() && access.mem != Mem::F32 && access.mem.size() < 8;
                is_address(parts, access.scale) && (is_narrowed || *value == access.mem.loaded_type())
            }
            (Op::Alloc(bytes), []) => bytes.is_multiple_of(16) && (16..=MAX_ALLOC).contains(&bytes),
            (Op::Call(helper), _) => {
                let target: &[Type] = if helper.address.is_null() { &[Type::I64] } else { &[] };
                let integers = helper.params.iter().filter(|ty| ty.is_int()).count();
                types == [target, helper.params].concat() && integers <= 6 && helper.params.len() - integers <= 2
            }
            (Op::Vector(kernel), [Type::I32, Type::I32, inputs @ ..]) => {
                inputs.len() == self.kernel(kernel).inputs().count() && inputs.iter().all(|&ty| ty == Type::I64)
            }
            (Op::Jump(target), _) => types == self.param_types(target),
            (Op::Branch(then, otherwise), [Type::I32]) => {
                then != otherwise && !self.is_join(then) && !self.is_join(otherwise)
            }
            (Op::Switch(table), [Type::I32]) => {
                !self.table(table).is_empty() && self.table(table).iter().all(|&target| !self.is_join(target))
            }
            (op, _) => {
                let fits = |(&ty, sig): (&Type, &Sig)| match sig {
                    Sig::I32 => ty == Type::I32,
                    Sig::I64 => ty == Type::I64,
                    Sig::F64 => ty == Type::F64,
                    Sig::Int => ty.is_int(),
                    Sig::Same => ty == types[0],
                    Sig::Void | Sig::Own => false,
                };
                types.len() == op.row().operands.len() && types.iter().zip(op.row().operands).all(fits)
            }
        }
    }
}
