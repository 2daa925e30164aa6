//! The small built-ins that at most allocate. Each is translated for its usual operands, and called for any others.

use std::mem::offset_of;

use super::calls::Call;
use super::library::MAX_BOUND;
use super::numbers::Number;
use super::{Operand, Recorder};
use crate::builtins::ARRAY_SPECIES;
use crate::builtins::data_view::DataViewData;
use crate::builtins::date::DateData;
use crate::builtins::string::CodePoints;
use crate::codegen::lir::{Alias, Cond, FloatCond, Kind, Mem, Op, Val};
use crate::number::MAX_SAFE_INTEGER;
use crate::runtime::{
    ArrayData, ArrayIterator, Bound, CellKind, ElementsKind, Intrinsic, Object, Payload, Query, TypedView,
};
use crate::trace::helpers;
use crate::trace::layout::{CURSOR, SHAPE, WORD};

impl Recorder<'_> {
    pub(super) fn translate_query(&mut self, which: Query, call: &Call) -> Option<Val> {
        let (this, first, second) = (call.this, call.arguments.first().copied(), call.arguments.get(1).copied());
        let truth = match which {
            Query::ArrayAt => {
                let array = this.seen.as_object().filter(|array| array.is_array())?;
                let length = self.dense(this, false)?.length;
                let (index, position) = self.relative_index(first?, length, array.element_storage().len())?;
                return array.dense_element(position).and_then(|_| self.element_in_range(this, index, position));
            }
            Query::StringAt => {
                let (string, length) = (self.guard_string(this)?, self.string_length(this));
                let (index, position) = self.relative_index(first?, length, string.len())?;
                let index = Operand { val: self.b.boxed(Kind::Int32, index), seen: position.into() };
                return self.code_unit(this, index)?.map(|unit| self.char_string(unit));
            }
            Query::CodePointAt => return self.lone_code_unit(this, first?).map(|unit| self.b.boxed(Kind::Int32, unit)),
            Query::ToNumber if first?.seen.is_string() => return self.parse_number(first?),
            Query::ToNumber => {
                let number = first.filter(|value| value.seen.is_number())?.val;
                self.guard_is(Kind::Number, number, "not a number");
                return Some(number);
            }
            Query::ToString => return self.stringified(first?),
            Query::Bind => return self.bind(this, &call.arguments),
            Query::IterateArray(_) | Query::IterateTyped(_) | Query::IterateString => {
                return self.allocate_cursor(which, this).map(|iterator| iterator.val);
            }
            Query::DatePart { is_local, part } => {
                self.guard_shape(this, this.seen.as_object().filter(|date| date.is::<DateData>())?);
                let operands = [Val::CONTEXT, this.val, self.b.i32(is_local.into()), self.b.i32(part.into())];
                return Some(self.b.call(&helpers::DATE_PART, &operands));
            }
            Query::Extent { is_typed, is_length } => return self.extent(this, is_typed, is_length),
            Query::OpenSink => return self.open_sink(first?, second?),
            Query::CloseSink => return self.close_sink(first?, second?),

            Query::ToBoolean => self.truthiness(first?),
            Query::IsFinite | Query::IsInteger | Query::IsSafeInteger | Query::IsNan => self.classify(which, first?)?,
            Query::SameValue => {
                let (a, b) = first.zip(second).filter(|_| self.retries == 0)?;
                let (a, b) = match a.seen.is_int() && b.seen.is_int() {
                    true => (self.int_operand(a), self.int_operand(b)),
                    false => self.guard_object(a).map(|_| (a.val, b.val))?,
                };
                self.b.cmp(Cond::Eq, a, b)
            }
            Query::HasOwn => self.enumerated_slot(first?, second?).map(|_| self.b.i32(1))?,
            Query::HasOwnProperty => self.enumerated_slot(this, first?).map(|_| self.b.i32(1))?,
        };
        Some(self.b.boxed(Kind::Bool, truth))
    }

    /// An index that counts from the end if it is negative, and its present value, if that is in range.
    fn relative_index(&mut self, key: Operand, length: Val, seen_length: usize) -> Option<(Val, usize)> {
        let seen = key.seen.as_int()? as isize;
        let position =
            (if seen < 0 { seen_length } else { 0 }).checked_add_signed(seen).filter(|&at| at < seen_length)?;
        let index = self.int_operand(key);
        self.guard_imm(if seen < 0 { Cond::Lt } else { Cond::Ge }, index, 0, "another sign");
        Some((if seen < 0 { self.b.binary(Op::Add, length, index) } else { index }, position))
    }

    pub(super) fn parse_number(&mut self, text: Operand) -> Option<Val> {
        self.guard_string(text).map(|_| self.b.call(&helpers::PARSE_NUMBER, &[Val::CONTEXT, text.val]))
    }

    fn classify(&mut self, which: Query, value: Operand) -> Option<Val> {
        let number = self.number(value, self.retries > 0)?;
        if let Number::Int(_) = number {
            return Some(self.b.i32((which != Query::IsNan).into()));
        }
        let double = self.double(number);
        if which == Query::IsNan {
            return Some(self.b.fcmp(FloatCond::Ne, double, double));
        }
        let bound = self.b.f64(if which == Query::IsSafeInteger { MAX_SAFE_INTEGER } else { f64::MAX });
        let magnitude = self.b.unary(Op::FAbs, double);
        let is_in_range = self.b.fcmp(FloatCond::Le, magnitude, bound);
        if which == Query::IsFinite {
            return Some(is_in_range);
        }
        let whole = self.b.unary(Op::FTrunc, double);
        let is_whole = self.b.fcmp(FloatCond::Eq, whole, double);
        Some(self.b.binary(Op::And, is_in_range, is_whole))
    }

    /// The length or the offset in bytes of a view that is neither empty nor huge, over a buffer of fixed size.
    fn extent(&mut self, view: Operand, is_typed: bool, is_length: bool) -> Option<Val> {
        const MOST: usize = 1 << 27;
        let object = view.seen.as_object()?;
        let (size, seen) = match object.data::<DataViewData>(self.vm) {
            Some(data) if !is_typed => (1, data.fixed.len),
            _ => object
                .fixed_typed_view(self.vm)
                .filter(|_| is_typed)
                .map(|(element, view)| (element.size(), view.len))?,
        };
        ((1..=MOST).contains(&seen) && self.retries == 0).then_some(())?;
        if is_typed {
            self.typed_array(view)?;
        } else {
            self.guard_shape(view, object);
            self.guard_attached(view.val);
        }
        let length = self.b.load(Mem::U31, Alias::IMMUTABLE, view.val, TypedView::LEN_OFFSET);
        self.guard_imm(Cond::Gt, length, 0, "an empty view");
        let bytes = if is_length {
            self.guard_imm(Cond::Le, length, MOST as i64, "a huge view");
            self.b.binary_imm(Op::Mul, length, size as i64)
        } else {
            let start = self.b.load(Mem::I64, Alias::IMMUTABLE, view.val, TypedView::START_OFFSET);
            self.guard_imm(Cond::ULe, start, i32::MAX.into(), "a huge offset");
            self.b.unary(Op::Truncate, start)
        };
        Some(self.b.boxed(Kind::Int32, bytes))
    }

    fn store_payload(&mut self, mem: Mem, alias: Alias, object: Val, field: usize, value: Val) {
        self.b.store(mem, alias, object, Object::PAYLOAD_OFFSET + field as i32, value);
    }

    fn bind(&mut self, target: Operand, arguments: &[Operand]) -> Option<Val> {
        let (this, first) = arguments.split_first().filter(|(_, first)| first.len() <= MAX_BOUND)?;
        let function = target.seen.as_object().filter(|function| function.has_initial_length_and_name(self.vm))?;
        if function.shape().root.is_unrealized {
            self.guard_code(target, function.as_closure()?.code);
            self.guard_shape(target, function);
        } else {
            let target = (self.retries == 0).then(|| self.pin(target, "another function"))?;
            for name in ["length", "name"] {
                self.data_property(target, name).filter(|&value| self.is_constant(value))?;
            }
        }
        let first: Vec<Val> = first.iter().map(|argument| argument.val).collect();
        let list = if first.is_empty() { self.b.u64(0) } else { self.allocate_array(ElementsKind::ANY, &first) };
        let sample = self.vm.new_bound(function, function.prototype(), this.seen, &[]);
        let bound = self.allocate_shell(sample.shape(), sample.header(), None);
        let fields = [offset_of!(Bound, target), offset_of!(Bound, this), offset_of!(Bound, arguments)];
        for (field, value) in fields.into_iter().zip([target.val, this.val, list]) {
            self.store_payload(Mem::I64, Alias::IMMUTABLE, bound, field, value);
        }
        Some(bound)
    }

    /// A new iterator for an array, a typed array or a string, with a sample of it.
    pub(super) fn allocate_cursor(&mut self, which: Query, source: Operand) -> Option<Operand> {
        let (sample, part) = match which {
            Query::IterateArray(part) | Query::IterateTyped(part) => {
                if which == Query::IterateTyped(part) {
                    self.typed_array(source)?;
                }
                let array = self.guard_object(source)?;
                (self.vm.new_array_iterator(array, part, 0), Some(part))
            }
            Query::IterateString => {
                let string = self.guard_string(source)?;
                (self.vm.new_instance(Intrinsic::StringIteratorPrototype, CodePoints { string, position: 0 }), None)
            }
            _ => return None,
        };
        let (iterator, zero) = (self.allocate_shell(sample.shape(), sample.header(), None), self.b.i32(0));
        let position = if let Some(part) = part {
            let part = self.b.i32(part as i32);
            self.store_payload(Mem::U8, Alias::IMMUTABLE, iterator, offset_of!(ArrayIterator, part), part);
            self.store_payload(Mem::I64, CURSOR, iterator, offset_of!(ArrayIterator, array), source.val);
            offset_of!(ArrayIterator, index)
        } else {
            self.store_payload(Mem::I64, Alias::IMMUTABLE, iterator, offset_of!(CodePoints, string), source.val);
            offset_of!(CodePoints, position)
        };
        // A step loads the lower half alone, which is forwarded only from a store of its own.
        [position, position + 4]
            .into_iter()
            .for_each(|half| self.store_payload(Mem::I32, CURSOR, iterator, half, zero));
        Some(Operand { val: iterator, seen: sample.into() })
    }

    /// `openSpecies`, for a plain array.
    fn open_sink(&mut self, original: Operand, length: Operand) -> Option<Val> {
        let (plain, most) =
            (self.vm.instance_shape(Intrinsic::ArrayPrototype, ArrayData::class()), self.vm.max_preallocated());
        let array = original.seen.as_object().filter(|array| array.shape() == plain)?;
        (length.seen.as_int()? as usize <= most && self.assume_protector(&ARRAY_SPECIES)).then_some(())?;
        self.guard_shape(original, array);
        let capacity = self.int_operand(length);
        self.guard_imm(Cond::ULe, capacity, most as i64, "a huge array");
        let sink = self.b.call(&helpers::NEW_SINK, &[Val::CONTEXT, capacity]);
        Some(self.note_kind(sink, CellKind::Array))
    }

    /// `close`, for a plain array that has been filled to its length.
    fn close_sink(&mut self, sink: Operand, length: Operand) -> Option<Val> {
        let orphan = self.vm.orphan_shape();
        let array = sink.seen.as_object().filter(|array| array.shape() == orphan)?;
        (length.seen.as_int()? as usize == array.element_storage().len()).then_some(())?;
        self.guard_shape(sink, array);
        let (filled, length) = (self.dense(sink, false)?.length, self.int_operand(length));
        let is_full = self.b.cmp(Cond::Eq, filled, length);
        self.guard(is_full, true, "holes at the end");
        let shape = self.vm.instance_shape(Intrinsic::ArrayPrototype, ArrayData::class());
        self.root(shape);
        self.initialize(Mem::I32, SHAPE, sink.val, WORD, shape.id().into());
        Some(sink.val)
    }
}
