//! A function's bytecode, linked to the heap, with its caches and profiles.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use super::{CellType, JsBigInt, JsResult, Realm, ScopeInfo, Shape, Site, Value, Vm};
use crate::bigint;
use crate::bytecode::{self, Bytecode, Constant, FunctionInfo, FunctionKind, Liveness, Op, Reg};
use crate::heap::{Gc, Header, Trace, Tracer};
use crate::sort::Order;
use crate::syntax::Source;
use crate::unicode::Units;

/// Longer string constants are unlikely to be keys, and are not interned.
const LONGEST_INTERNED: usize = 128;

/// An instruction, and what the interpreter has seen there.
#[repr(C)]
pub struct Instr {
    pub op: Op,
    /// A countdown at a loop header, two counts at a branch, and elsewhere [`Seen`] flags.
    pub profile: Cell<u32>,
}

/// The flags of an instruction's profile.
pub struct Seen;

impl Seen {
    /// The first or second operand was a double, or int32 operands gave a result that is not one.
    pub const DOUBLE_A: u32 = 1;
    pub const DOUBLE_B: u32 = 2;
    pub const OVERFLOW: u32 = 4;
    /// The instruction took its slow path.
    pub const SLOW: u32 = 8;
    /// An element was a hole or out of range.
    pub const ABSENT: u32 = 16;
    /// The variable that the instruction assigns is known to be no constant.
    pub const VARYING: u32 = 32;
    /// What a branch adds when it is taken, and when it is not.
    pub const TAKEN: u32 = 1 << 8;
    pub const NOT_TAKEN: u32 = 1 << 20;
    /// The flags that tell which kinds of dense elements an access has met.
    pub const ELEMENTS: u32 = 0xFF << 8;

    #[inline(always)]
    pub fn elements(kind: super::ElementsKind) -> u32 {
        1 << 8 << (kind.0 & 7)
    }
}

impl Instr {
    #[inline(always)]
    pub fn note(&self, flags: u32) {
        self.profile.set(self.profile.get() | flags);
    }

    #[inline(always)]
    pub fn has_seen(&self, flags: u32) -> bool {
        self.profile.get() & flags != 0
    }

    /// How often a branch was taken, and how often not. The counts wrap.
    pub fn branch_counts(&self) -> (u32, u32) {
        (self.profile.get() % Seen::NOT_TAKEN / Seen::TAKEN, self.profile.get() / Seen::NOT_TAKEN)
    }
}

/// What all the closures of one function share. It is tenured, so storing it needs no barrier.
#[repr(C)]
pub struct Code {
    header: Header,
    /// Where generated code enters this function, or zero.
    pub entry: Cell<usize>,
    /// The stack that a call needs. Until the function is compiled, more than there is.
    pub frame_bytes: Cell<usize>,
    pub start: Cell<*const Instr>,
    /// Copies of pointers into the body, which save the interpreter a load.
    pub sites: Cell<*const Site>,
    pub constants: Cell<*const Cell<Value>>,
    pub realm: Realm,
    pub parameter_count: Cell<u32>,
    /// Calls to go until the monitor hears of this function.
    pub countdown: Cell<u32>,
    /// As a callback: how many elements it has been given, and then built-in methods each with its copy for it.
    pub callback_heat: Cell<u32>,
    pub method_copies: Cell<Option<super::List>>,
    pub is_constructor: bool,
    /// Whether calling it without `new` is an error.
    pub is_class: bool,
    pub is_derived: bool,
    pub info: Rc<FunctionInfo>,
    pub(super) closure_shape: Cell<Option<Gc<Shape>>>,
    body: OnceCell<Box<Body>>,
}

pub struct Body {
    pub bytecode: Bytecode,
    pub instrs: Box<[Instr]>,
    /// Constants that are not primitives start as the hole, and then cache whatever their instruction wants.
    pub constants: Box<[Cell<Value>]>,
    pub sites: Box<[Site]>,
    functions: Box<[Cell<Option<Gc<Code>>>]>,
    pub scopes: Box<[Gc<ScopeInfo>]>,
    liveness: OnceCell<Liveness>,
}

impl Body {
    /// Roughly its bytes outside the heap.
    fn size(&self) -> usize {
        size_of::<Body>()
            + self.instrs.len() * (size_of::<Instr>() + size_of::<Op>() + size_of::<u32>())
            + self.constants.len() * 2 * size_of::<Constant>()
            + self.functions.len() * (size_of::<FunctionInfo>() + 48)
            + size_of_val(&*self.sites)
    }
}

impl Trace for Code {
    fn trace(&self, tracer: &mut Tracer) {
        (self.realm, self.closure_shape.get()).trace(tracer);
        self.method_copies.trace(tracer);
        tracer.weigh_shared(&self.info.source, self.info.source.size());
        if let Some(body) = self.body.get() {
            tracer.weigh(body.size());
            body.constants.trace(tracer);
            body.functions.trace(tracer);
            body.scopes.trace(tracer);
            body.sites.iter().for_each(|site| site.trace(self.realm.0.0.raw(), tracer));
        }
    }
}

impl Code {
    pub fn new(vm: &mut Vm, info: Rc<FunctionInfo>, realm: Realm) -> Gc<Code> {
        if info.kind == FunctionKind::TopLevel {
            vm.heap.charge(info.source.size());
        }
        let is_derived = info.kind == FunctionKind::DerivedConstructor;
        let is_class = is_derived || info.kind == FunctionKind::BaseConstructor;
        let code = Code {
            header: Code::new_header(),
            entry: 0.into(),
            frame_bytes: (usize::MAX / 2).into(),
            start: std::ptr::null::<Instr>().into(),
            sites: std::ptr::null::<Site>().into(),
            constants: std::ptr::null::<Cell<Value>>().into(),
            realm,
            parameter_count: 0.into(),
            countdown: vm.monitor.map_or(u32::MAX, |monitor| monitor.function_threshold).into(),
            is_constructor: is_class || info.kind == FunctionKind::Normal && !info.is_async && !info.is_generator,
            callback_heat: 0.into(),
            method_copies: None.into(),
            is_class,
            is_derived,
            info,
            closure_shape: None.into(),
            body: OnceCell::new(),
        };
        let code = vm.heap.place(code, 0);
        vm.heap.tenure(code.raw());
        code
    }

    pub fn is_compiled(&self) -> bool {
        self.body.get().is_some()
    }

    /// The function must have been compiled.
    #[inline(always)]
    pub fn body(&self) -> &Body {
        self.body.get().expect("the function has been called")
    }

    /// Compiles the function if this is its first call.
    #[inline]
    pub fn prepare(code: Gc<Code>, vm: &mut Vm) -> JsResult<()> {
        if code.is_compiled() { Ok(()) } else { Code::compile(code, vm) }
    }

    #[cold]
    fn compile(code: Gc<Code>, vm: &mut Vm) -> JsResult<()> {
        let bytecode =
            code.info.compile(vm.source_limits()).map_err(|error| vm.throw_syntax_error(&error, &code.info.source))?;
        if vm.config.print_bytecode && !code.info.source.is_builtin {
            eprintln!("{}", bytecode.listing(&code.info));
        }
        let countdown = vm.monitor.map_or(u32::MAX, |monitor| monitor.loop_threshold);
        let link = |&op: &Op| Instr {
            op,
            profile: Cell::new(if matches!(op, Op::Loop { .. } | Op::Resume { .. }) { countdown } else { 0 }),
        };
        let constants: Box<[Cell<Value>]> = bytecode
            .constants
            .iter()
            .map(|constant| vm.primitive_constant(constant, &code.info.source).into())
            .collect();
        let name = |id: &u32| constants[*id as usize].get().as_string().expect("a site's name is a string");
        let body = Body {
            instrs: bytecode.ops.iter().map(link).collect(),
            sites: bytecode.sites.iter().map(|id| Site::new(vm.key(name(id)))).collect(),
            functions: vec![Cell::new(None); bytecode.functions.len()].into(),
            scopes: bytecode.scopes.iter().map(|layout| ScopeInfo::new(vm, layout.clone())).collect(),
            liveness: OnceCell::new(),
            constants,
            bytecode,
        };
        vm.heap.charge(body.size());
        vm.heap.touch(code.raw());
        let body = code.body.get_or_init(|| Box::new(body));
        code.start.set(body.instrs.as_ptr());
        code.sites.set(body.sites.as_ptr());
        code.constants.set(body.constants.as_ptr());
        code.parameter_count.set(body.bytecode.parameter_count.into());
        code.frame_bytes.set(usize::from(body.bytecode.register_count) * size_of::<Value>());
        Ok(())
    }

    /// The code of one of the functions written in this one.
    #[inline]
    pub fn inner(&self, vm: &mut Vm, index: u32) -> Gc<Code> {
        let (body, index) = (self.body(), index as usize);
        body.functions[index].get().unwrap_or_else(|| {
            let code = Code::new(vm, body.bytecode.functions[index].clone(), self.realm);
            body.functions[index].set(Some(code));
            code
        })
    }

    #[inline]
    pub fn index_of(&self, instr: *const Instr) -> u32 {
        ((instr as usize - self.start.get() as usize) / size_of::<Instr>()) as u32
    }

    pub fn liveness(&self) -> &Liveness {
        self.body().liveness.get_or_init(|| Liveness::new(&self.body().bytecode))
    }

    /// A guess at how many properties this constructor gives its instances.
    pub(super) fn assigned_fields(&self) -> usize {
        let Some(body) = self.body.get() else { return 0 };
        let assigned = body.bytecode.ops.iter().filter_map(|op| match *op {
            Op::SetProperty { object, site, .. } if object == Reg::THIS || self.is_derived => {
                Some(body.sites[site as usize].key.bits())
            }
            _ => None,
        });
        let mut keys: Vec<u64> = assigned.collect();
        keys.order();
        keys.dedup();
        keys.len()
    }
}

impl Vm {
    /// The hole, for a constant that is not a primitive.
    pub fn primitive_constant(&mut self, constant: &Constant, source: &Source) -> Value {
        match constant {
            Constant::Undefined => Value::UNDEFINED,
            Constant::Null => Value::NULL,
            Constant::Bool(truth) => Value::bool(*truth),
            Constant::Number(number) => Value::number(*number),
            Constant::String(text) if text.len() <= LONGEST_INTERNED => self.interned_string(text.units()).into(),
            Constant::String(text) => self.string(text).into(),
            Constant::Verbatim(span) => self.string(Units::Latin1(&source.text[span.range()])).into(),
            Constant::BigInt { negative, limbs } => {
                JsBigInt::new(self, bigint::Ref { negative: *negative, limbs }).into()
            }
            _ => Value::HOLE,
        }
    }

    /// Compiles and runs a classic script. Its completion value is computed only if needed.
    pub fn run_script(&mut self, source: Rc<Source>, needs_value: bool) -> JsResult<Value> {
        let compiled = bytecode::compile_script(source.clone(), needs_value, self.source_limits());
        let info = compiled.map_err(|error| self.throw_syntax_error(&error, &source))?;
        self.run_top_level(info)
    }

    /// Runs code that closes over nothing, with the global object as `this`.
    pub fn run_top_level(&mut self, info: Rc<FunctionInfo>) -> JsResult<Value> {
        let code = Code::new(self, info, self.realm);
        let (closure, global) = (self.new_closure(code, Value::UNDEFINED), self.global());
        self.call(closure, global, &[])
    }
}
