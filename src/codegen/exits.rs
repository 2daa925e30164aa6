//! What is kept of a unit's exits: where each leaves its values, and which jumps lead to it.

use super::emit::Emitter;
use super::lir::{Boxing, Builder, Graph, Kind, Op, Range, Type, Val};
use super::lower::{Mir, Run};
use super::machine::{CONTEXT, FRAME, Loc, MAX_SLOTS};
use super::x64::Assembler;
use crate::sort::Order;

/// The registers at an exit. The exit routine builds this on the stack, just below the unit's native frame.
#[repr(C, align(16))]
pub struct SavedRegisters {
    pub(super) registers: [u64; Loc::REGISTERS],
    /// The address of the frame's return address, below which the slots lie.
    pub(super) top: *const u64,
    padding: u64,
    pub(super) frame_bytes: usize,
    pub(super) exit_index: usize,
}

impl SavedRegisters {
    #[inline]
    fn get(&self, loc: Loc) -> u64 {
        let Some(number) = loc.as_slot() else { return self.registers[loc.index()] };
        assert!(number < self.frame_bytes / 8, "the registers were saved by another exit");
        // SAFETY: the slot is within the native frame, which outlives the handler that this was lent to.
        unsafe { self.top.sub(number + 1).read() }
    }
}

#[derive(Clone, Copy)]
enum Value {
    /// An index into the table's constants.
    Constant(u32),
    /// A place, and the box that what is there lacks.
    Held(Loc, Option<Kind>),
}

struct Record {
    client_id: u32,
    /// The stub's offset in the unit.
    stub: u32,
    values: Run,
}

pub(super) struct ExitTable {
    records: Box<[Record]>,
    values: Box<[Value]>,
    constants: Box<[u64]>,
    /// Each patchable jump: its exit, and the offset of its end. Sorted.
    sites: Box<[(u32, u32)]>,
}

impl ExitTable {
    /// Call it once the code has been laid out.
    pub fn new(graph: &Graph, mir: &Mir, emitter: &Emitter, asm: &Assembler, boxing: &Boxing) -> ExitTable {
        let (mut values, mut constants) = (Vec::with_capacity(mir.held.len()), Vec::new());
        let records = emitter.exits.iter().map(|&(exit, stub)| {
            let first = values.len();
            values.extend(mir.snapshot(exit).iter().map(|held| match graph.constant(held.val) {
                Some(bits) => {
                    let bits = held.kind.map_or(bits, |kind| boxing.boxed(kind, bits));
                    let recent = constants.iter().rev().take(8).position(|&other| other == bits);
                    let back = recent.unwrap_or_else(|| {
                        constants.push(bits);
                        0
                    });
                    Value::Constant((constants.len() - 1 - back) as u32)
                }
                None => Value::Held(held.loc, held.kind),
            }));
            let values = Run::new(first, values.len());
            Record { client_id: graph.exit_id(exit), stub: asm.offset_of(stub) as u32, values }
        });
        let records = records.collect();
        let mut sites: Box<[_]> = emitter.sites.iter().map(|&(exit, end)| (exit, asm.offset_of(end) as u32)).collect();
        sites.order();
        ExitTable { records, values: values.into(), constants: constants.into(), sites }
    }

    pub fn count(&self) -> u32 {
        self.records.len() as u32
    }

    #[inline]
    pub fn client_id(&self, index: u32) -> u32 {
        self.records[index as usize].client_id
    }

    pub fn stub(&self, index: u32) -> usize {
        self.records[index as usize].stub as usize
    }

    pub fn sites(&self, index: u32) -> impl Iterator<Item = usize> {
        let first = self.sites.partition_point(|site| site.0 < index);
        self.sites[first..].iter().take_while(move |site| site.0 == index).map(|site| site.1 as usize)
    }

    fn values(&self, index: u32) -> &[Value] {
        &self.values[self.records[index as usize].values.range()]
    }

    pub fn read(&self, index: u32, saved: &SavedRegisters, boxing: &Boxing, out: &mut Vec<u64>) {
        out.clear();
        out.extend(self.values(index).iter().map(|&value| match value {
            Value::Constant(constant) => self.constants[constant as usize],
            Value::Held(loc, None) => saved.get(loc),
            Value::Held(loc, Some(kind)) => boxing.boxed(kind, saved.get(loc)),
        }));
    }

    /// The parameters of a unit that is attached to an exit: each place that holds a value, once, with its type.
    pub fn places(&self, index: u32) -> impl Iterator<Item = (Loc, Type)> {
        let mut seen = [0u64; (Loc::REGISTERS + MAX_SLOTS).div_ceil(64)];
        self.values(index).iter().filter_map(move |&value| {
            let Value::Held(loc, kind) = value else { return None };
            let (word, bit) = (&mut seen[loc.index() / 64], 1 << (loc.index() % 64));
            let is_new = *word & bit == 0 && pinned(loc).is_none();
            *word |= bit;
            // An `I32` is held zero-extended, so one place may serve both as that and as an `I64`.
            is_new.then(|| (loc, kind.map_or(Type::I64, Kind::unboxed_type)))
        })
    }

    pub fn begin(&self, index: u32, builder: &mut Builder, out: &mut Vec<Val>) {
        let (places, types): (Vec<Loc>, Vec<Type>) = self.places(index).unzip();
        let params = builder.begin(&types);
        let mut param_at = vec![Val::NONE; places.iter().map(|loc| loc.index() + 1).max().unwrap_or(0)];
        places.iter().zip(params.iter()).for_each(|(loc, param)| param_at[loc.index()] = param);
        out.clear();
        out.extend(self.values(index).iter().map(|&value| match value {
            Value::Constant(constant) => builder.u64(self.constants[constant as usize]),
            Value::Held(loc, kind) => {
                let mut val = pinned(loc).unwrap_or_else(|| param_at[loc.index()]);
                match (builder.ty(val), kind.map_or(Type::I64, Kind::unboxed_type)) {
                    (Type::I32, Type::I64) => val = builder.unary(Op::ZeroExtend, val),
                    (Type::I64, Type::I32) => val = builder.unary(Op::Truncate, val),
                    _ => {}
                }
                if kind == Some(Kind::Bool) {
                    builder.assume_range(val, Range::BOOL);
                }
                if kind == Some(Kind::Number) {
                    val = builder.unary(Op::Canonicalize, val);
                    return builder.boxed(Kind::Double, val);
                }
                kind.map_or(val, |kind| builder.boxed(kind, val))
            }
        }));
    }
}

fn pinned(loc: Loc) -> Option<Val> {
    [(CONTEXT, Val::CONTEXT), (FRAME, Val::FRAME)]
        .into_iter()
        .find(|&(reg, _)| loc == Loc::gpr(reg))
        .map(|(_, val)| val)
}
