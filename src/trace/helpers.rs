//! The functions that generated code calls, each with its signature and effects.
//!
//! One that may run a script takes the tree's frame and a site, which it publishes, and gives zero if it throws.

use super::layout::{CAPACITY, ELEMENT, ELEMENTS_KIND, ELEMENTS_POINTER, LENGTH, STRING, TABLE};
use super::report::Phase;
use crate::builtins::collection::{MapData, can_be_held_weakly};
use crate::builtins::math::Random;
use crate::bytecode::{BinaryOp, Op};
use crate::codegen::lir::Type::{F64, I32, I64, Void};
use crate::codegen::lir::{Effects, Helper};
use crate::heap::Gc;
use crate::interpreter;
use crate::runtime::{
    Args, Code, ElementsKind, Frame, Instance, Instr, JsResult, JsString, Link, MAX_STRING_LENGTH, Object, Position,
    Promise, Shape, Site, Symbol, TraceSite, Value, Vm,
};

pub struct CallSite {
    pub frames: TraceSite,
    /// The instruction, and where its frame is.
    pub instr: *const Instr,
    pub base: usize,
}

impl CallSite {
    #[inline(always)]
    fn publish(&self, vm: &mut Vm, tree_frame: Frame) -> (Frame, &Instr) {
        (vm.frame, vm.position) = (tree_frame, Position::on_trace(&self.frames));
        // SAFETY: the tree keeps the instruction's code alive.
        (tree_frame.plus(self.base), unsafe { &*self.instr })
    }

    /// The inline cache of an instruction that reads or writes a private member.
    #[inline(always)]
    fn private_cache<'a>(&self) -> &'a Site {
        let (code, pc) = self.frames.frames[self.frames.frames.len() - 1];
        match code.body().instrs[pc as usize].op {
            Op::GetPrivate { site, .. } | Op::SetPrivate { site, .. } => &code.get().body().sites[site as usize],
            _ => unreachable!("no other instruction calls these helpers"),
        }
    }
}

fn bits(result: JsResult<Value>) -> u64 {
    result.map_or(0, Value::bits)
}

fn status(result: JsResult<()>) -> u64 {
    result.is_ok().into()
}

#[inline(never)]
fn get_uncached(vm: &mut Vm, frame: Frame, site: &CallSite, cache: &Site, object: Value) -> u64 {
    site.publish(vm, frame);
    bits(vm.get_cached(cache, object).and_then(|access| access.complete(vm, object, &[])))
}

macro_rules! helpers {
    ($($(#[$doc:meta])* $constant:ident: $effects:expr, ($($lir:ident),*) -> $result:ident
        fn $name:ident($($parameter:ident: $type:ty),*) $(-> $output:ty)? $body:block)*) => {$(
        $(#[$doc])*
        pub static $constant: Helper = {
            extern "C" fn $name($($parameter: $type),*) $(-> $output)? $body
            Helper { name: stringify!($name), address: $name as *const (), params: &[$($lir),*], result: $result, effects: $effects }
        };
    )*};
}

helpers! {
    /// Stands in for the tree of a function that has none.
    INTERPRET: Effects::Anything, (I64, I64) -> I64
    fn interpret(vm: &mut Vm, frame: Frame) -> u64 {
        (vm.frame, vm.position) = frame.caller();
        let is_ready = vm.check_native_stack().and_then(|()| Code::prepare(frame.code(), vm));
        bits(is_ready.and_then(|()| super::Jit::of(vm).counters.during(Phase::Interpret, || interpreter::run(vm, frame))))
    }

    /// The generic recording of any instruction.
    EXECUTE: Effects::Anything, (I64, I64, I64) -> I64
    fn execute(vm: &mut Vm, frame: Frame, site: &CallSite) -> u64 {
        let (frame, instr) = site.publish(vm, frame);
        status(interpreter::execute_slowly(vm, frame, instr))
    }

    /// The generic recording of a jump: three if it is taken, and else two.
    TEST: Effects::Anything, (I64, I64, I64) -> I64
    fn test(vm: &mut Vm, frame: Frame, site: &CallSite) -> u64 {
        let (frame, instr) = site.publish(vm, frame);
        interpreter::test_slowly(vm, frame, instr).map_or(0, |taken| 2 + u64::from(taken))
    }

    /// Calls whatever is in the frame that the link describes.
    CALL: Effects::Anything, (I64, I64, I64, I64) -> I64
    fn call(vm: &mut Vm, frame: Frame, site: &CallSite, link: Link) -> u64 {
        site.publish(vm, frame);
        bits(interpreter::call_from_trace(vm, frame.plus(link.distance()), link.argc(), link.has(Link::CONSTRUCT)))
    }

    /// Likewise, for a callee that is known to be a native.
    CALL_NATIVE: Effects::Anything, (I64, I64, I64, I64) -> I64
    fn call_native(vm: &mut Vm, frame: Frame, site: &CallSite, link: Link) -> u64 {
        site.publish(vm, frame);
        bits(vm.call_native(Args::new(frame.plus(link.distance()), link)))
    }

    GET_PROPERTY: Effects::Anything, (I64, I64, I64, I64, I64) -> I64
    fn get_property(vm: &mut Vm, frame: Frame, site: &CallSite, cache: &Site, object: Value) -> u64 {
        match vm.shared_slot(object, cache.key.bits()) {
            Some((_, place)) => place.get().bits(),
            None => get_uncached(vm, frame, site, cache, object),
        }
    }

    SET_PROPERTY: Effects::Anything, (I64, I64, I64, I64, I64, I64) -> I64
    fn set_property(vm: &mut Vm, frame: Frame, site: &CallSite, cache: &Site, object: Value, value: Value) -> u64 {
        let op = site.publish(vm, frame).1.op;
        let (strict, define) = (!matches!(op, Op::SetProperty { strict: false, .. }), matches!(op, Op::DefineProperty { .. }));
        bits(vm.set_cached(cache, object, value, strict, define).and_then(|access| access.complete(vm, object, &[value])))
    }

    /// Zero unless the shared table has an accessor for the object's shape.
    FIND_ACCESSOR: Effects::Reads, (I64, I64, I64) -> I64
    fn find_accessor(vm: &mut Vm, object: Value, tag: u64) -> usize {
        vm.shared_accessor(object, tag).map_or(0, Gc::address)
    }

    GET_PRIVATE: Effects::Anything, (I64, I64, I64, I64, I64) -> I64
    fn get_private(vm: &mut Vm, frame: Frame, site: &CallSite, object: Value, name: Symbol) -> u64 {
        site.publish(vm, frame);
        bits(vm.get_private(site.private_cache(), object, name))
    }

    SET_PRIVATE: Effects::Anything, (I64, I64, I64, I64, I64, I64) -> I64
    fn set_private(vm: &mut Vm, frame: Frame, site: &CallSite, object: Value, name: Symbol, value: Value) -> u64 {
        site.publish(vm, frame);
        status(vm.set_private(site.private_cache(), object, name, value))
    }

    GET_ELEMENT: Effects::Anything, (I64, I64, I64, I64, I64) -> I64
    fn get_element(vm: &mut Vm, frame: Frame, site: &CallSite, object: Value, key: Value) -> u64 {
        site.publish(vm, frame);
        bits(vm.get_element(object, key))
    }

    SET_ELEMENT: Effects::Anything, (I64, I64, I64, I64, I64, I64) -> I64
    fn set_element(vm: &mut Vm, frame: Frame, site: &CallSite, object: Value, key: Value, value: Value) -> u64 {
        let strict = matches!(site.publish(vm, frame).1.op, Op::SetElement { strict: true, .. });
        status(vm.set_element(object, key, value, strict))
    }

    BINARY: Effects::Anything, (I64, I64, I64, I32, I64, I64) -> I64
    fn binary(vm: &mut Vm, frame: Frame, site: &CallSite, op: BinaryOp, a: Value, b: Value) -> u64 {
        site.publish(vm, frame);
        bits(vm.binary(op, a, b))
    }

    /// Zero if the result would be too long.
    CONCAT: Effects::Writes(&[STRING]), (I64, I64, I64) -> I64
    fn concat(vm: &mut Vm, a: JsString, b: JsString) -> u64 {
        if a.len() + b.len() > MAX_STRING_LENGTH { 0 } else { bits(a.concat(vm, b).map(Value::from)) }
    }

    NUMBER_TO_STRING: Effects::Writes(&[STRING]), (I64, I64) -> I64
    fn number_to_string(vm: &mut Vm, number: Value) -> u64 {
        bits(number.to_string(vm).map(Value::from))
    }

    PARSE_NUMBER: Effects::Writes(&[STRING]), (I64, I64) -> I64
    fn parse_number(vm: &mut Vm, text: JsString) -> Value {
        text.to_number(vm).into()
    }

    FLATTEN: Effects::Writes(&[STRING]), (I64, I64) -> Void
    fn flatten(vm: &mut Vm, string: JsString) {
        string.units(vm);
    }

    CHAR_STRING: Effects::Pure, (I64, I32) -> I64
    fn char_string(vm: &mut Vm, unit: u32) -> JsString {
        vm.char_string(unit as u16)
    }

    /// Flattening a rope changes nothing that a trace has already relied on, so these two count as pure.
    STRICT_EQUALS: Effects::Pure, (I64, I64, I64) -> I32
    fn strict_equals(vm: &mut Vm, a: Value, b: Value) -> u32 {
        a.strict_equals(vm, b).into()
    }

    ORDER_STRINGS: Effects::Pure, (I64, I64, I64) -> I32
    fn order_strings(vm: &mut Vm, a: JsString, b: JsString) -> i32 {
        a.units(vm).cmp(&b.units(vm)) as i32
    }

    TO_BOOLEAN: Effects::Pure, (I64) -> I32
    fn to_boolean(value: Value) -> u32 {
        value.to_boolean().into()
    }



    /// Whether the prototype is among the value's ancestors, or two if an exotic object is in the way.
    INHERITS: Effects::Reads, (I64, I64, I64) -> I32
    fn inherits(vm: &mut Vm, value: Value, prototype: Object) -> u32 {
        value.as_object().map_or(0, |object| object.inherits(vm, prototype).map_or(2, u32::from))
    }

    /// A slot whose number is known only on trace, so that it may be of any alias class.
    READ_SLOT: Effects::Reads, (I64, I32) -> I64
    fn read_slot(object: Object, index: u32) -> Value {
        object.slot(index).get()
    }

    /// Adds a slot outside the object. The caller stores the value.
    ADD_SLOT: Effects::Writes(&[super::layout::SHAPE, super::layout::SLOTS_POINTER]), (I64, I64, I64) -> Void
    fn add_slot(vm: &mut Vm, object: Object, shape: Gc<Shape>) {
        object.append_slot(&mut vm.heap, shape, Value::UNDEFINED);
    }

    /// Makes room for one more dense element of an object that is no prototype.
    GROW_ELEMENTS: Effects::Writes(&[ELEMENTS_POINTER, CAPACITY, LENGTH, ELEMENT]), (I64, I64) -> Void
    fn grow_elements(vm: &mut Vm, object: Object) {
        object.reserve_dense(vm, 1);
    }

    WIDEN_ELEMENTS: Effects::Writes(&[ELEMENTS_KIND, ELEMENT]), (I64, I32) -> Void
    fn widen_elements(object: Object, kind: u32) {
        object.widen_elements(ElementsKind(kind as u8));
    }

    /// `new Array(length)`, for a length that is valid.
    NEW_ARRAY: Effects::Writes(&[]), (I64, I32) -> I64
    fn new_array(vm: &mut Vm, length: u32) -> u64 {
        bits(vm.new_array_of_length(length.into(), None).map(Value::from))
    }

    /// An empty array without a prototype, with room for a number of elements that is worth allocating at once.
    NEW_SINK: Effects::Writes(&[]), (I64, I32) -> I64
    fn new_sink(vm: &mut Vm, capacity: u32) -> Object {
        vm.new_array_with_capacity(capacity as usize).into_orphan(vm)
    }

    /// Zero for a generator whose shape is not settled, as finding that may break an assumption.
    NEW_COROUTINE: Effects::Writes(&[]), (I64, I64) -> I64
    fn new_coroutine(vm: &mut Vm, callee: Object) -> usize {
        if callee.is_unsettled_generator() { 0 } else { vm.new_coroutine(callee).address() }
    }

    AWAIT: Effects::Anything, (I64, I64, I64, I64, I64) -> I64
    fn await_value(vm: &mut Vm, frame: Frame, site: &CallSite, coroutine: Value, value: Value) -> u64 {
        site.publish(vm, frame);
        status(vm.wait_for(value, coroutine))
    }

    RESOLVE: Effects::Anything, (I64, I64, I64, I64, I64) -> I64
    fn resolve(vm: &mut Vm, frame: Frame, site: &CallSite, promise: Promise, value: Value) -> u64 {
        site.publish(vm, frame);
        status(promise.complete(vm, Ok(value)))
    }

    /// These four take any keyed collection for a map: all have the same layout, and a table knows its kind.
    TABLE_GET: Effects::Writes(&[STRING]), (I64, I64, I64) -> I64
    fn table_get(vm: &mut Vm, collection: Instance<MapData>, key: Value) -> Value {
        collection.find(vm, key).unwrap_or_default()
    }

    TABLE_HAS: Effects::Writes(&[STRING]), (I64, I64, I64) -> I32
    fn table_has(vm: &mut Vm, collection: Instance<MapData>, key: Value) -> u32 {
        collection.find(vm, key).is_some().into()
    }

    TABLE_DELETE: Effects::Writes(&[STRING, TABLE]), (I64, I64, I64) -> I32
    fn table_delete(vm: &mut Vm, collection: Instance<MapData>, key: Value) -> u32 {
        collection.remove(vm, key).into()
    }

    /// Gives zero, and does nothing, where the method might throw.
    TABLE_ADD: Effects::Writes(&[STRING, TABLE]), (I64, I64, I64, I64) -> I32
    fn table_add(vm: &mut Vm, collection: Instance<MapData>, key: Value, value: Value) -> u32 {
        let table = collection.entries.table();
        let may_throw = table.is_huge() || table.is_weak() && !can_be_held_weakly(key);
        (!may_throw && collection.insert(vm, key, value).is_ok()).into()
    }

    DATE_PART: Effects::Writes(&[]), (I64, I64, I32, I32) -> I64
    fn date_part(vm: &mut Vm, date: Object, is_local: u32, part: u32) -> Value {
        crate::builtins::date::part_of(vm, date, is_local != 0, part as u8)
    }

    RANDOM: Effects::Writes(&[]), (I64) -> F64
    fn random(state: &mut Random) -> f64 {
        state.draw()
    }

    F32_FROM_BITS: Effects::Pure, (I32) -> F64
    fn f32_from_bits(bits: u32) -> f64 {
        f32::from_bits(bits).into()
    }

    F32_TO_BITS: Effects::Pure, (F64) -> I32
    fn f32_to_bits(number: f64) -> u32 {
        (number as f32).to_bits()
    }
}

/// These call the function whose address is their first operand.
pub static UNARY_MATH: Helper =
    Helper { name: "math", address: std::ptr::null(), params: &[F64], result: F64, effects: Effects::Pure };
pub static BINARY_MATH: Helper =
    Helper { name: "math", address: std::ptr::null(), params: &[F64, F64], result: F64, effects: Effects::Pure };
