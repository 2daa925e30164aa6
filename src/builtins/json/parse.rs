//! JSON text to values.
//!
//! The parser keeps its own stack, so nesting has no limit, and reaches no safepoint, so that stack can be a `Vec`.
//! Documents repeat a few kinds of object. A hash of an object's keys so far, its *path*, predicts the next key,
//! which is then only compared; and the whole path finds the shape, so that an object is made in one step.

use std::ops::Range;

use super::scan::{ESCAPES, Unit, is_space};
use super::syntax_error::{self, Problem};
use crate::heap::Gc;
use crate::number;
use crate::runtime::{
    Attrs, Intrinsic, JsResult, Object, Payload, Property, PropertyKey, Shape, Termination, Value, Vm,
};
use crate::unicode::{Text, Units};
use crate::{traced, with_units};

/// How many code units are read between looks at the limits of time and memory.
const CHECK_INTERVAL: usize = 1 << 15;
const PREDICTION_BITS: u32 = 9;
const LAYOUT_BITS: u32 = 7;
/// An object with more keys than this is taken for a table, whose keys will not come again.
const MAX_LAYOUT_KEYS: usize = 128;

traced! {
    struct Layout {
        shape: Gc<Shape>,
        keys: Vec<PropertyKey>,
    }

    /// What the parser has learnt. It outlasts a call, since programs parse many small documents.
    struct Memory {
        /// Keys that are written without escapes.
        predictions: [Option<PropertyKey>; 1 << PREDICTION_BITS],
        layouts: [Option<Box<Layout>>; 1 << LAYOUT_BITS],
    }
}

/// Where a value came from. The records of a document are in the order in which the values end.
pub struct Record {
    pub value: Value,
    /// Its name, if it is a member of an object.
    pub key: Option<PropertyKey>,
    pub source: Range<usize>,
    /// The index of the first record inside this one, or of this one itself.
    pub first: usize,
}

/// An array or object that is still open.
#[derive(Clone, Copy)]
struct Open {
    is_object: bool,
    /// Where its contents start in the parser's `values` and `records`.
    values: usize,
    records: usize,
    path: u64,
}

struct Parser<'a, U> {
    vm: &'a mut Vm,
    memory: &'a mut Memory,
    text: &'a [U],
    position: usize,
    values: Vec<Value>,
    keys: Vec<PropertyKey>,
    /// The contents of the latest string that had escapes.
    unescaped: Text,
    records: Option<&'a mut Vec<Record>>,
}

type Parsed<T> = Result<T, Problem>;

/// `JSON.parse` without a reviver.
pub fn parse_json(vm: &mut Vm, text: Units) -> JsResult<Value> {
    parse_recording(vm, text, None)
}

pub fn parse_recording(vm: &mut Vm, text: Units, records: Option<&mut Vec<Record>>) -> JsResult<Value> {
    let mut memory = vm
        .state::<Option<Box<Memory>>>()
        .take()
        .unwrap_or_else(|| Box::new(Memory { predictions: [None; _], layouts: [const { None }; _] }));
    let result = with_units!(text, |text| {
        let (values, keys) = (Vec::with_capacity(64), Vec::with_capacity(64));
        let mut parser =
            Parser { vm, memory: &mut memory, text, position: 0, values, keys, unescaped: Text::new(), records };
        parser.document().map_err(|problem| (parser.position, problem))
    });
    *vm.state() = Some(memory);
    result.map_err(|(position, problem)| syntax_error::throw(vm, text, position, problem))
}

#[inline(always)]
fn extend_path(path: u64, bits: u64) -> u64 {
    (path.rotate_left(29) ^ bits).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl<U: Unit> Parser<'_, U> {
    /// The next code unit. The end of the text reads as a control character, and a wide one as some other.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.get(self.position).map_or(0, |unit| unit.unit().min(0xFF) as u8)
    }

    #[inline(always)]
    fn skip(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        // Not `+= usize::from(found)`: once this is inlined, rustc 1.95 drops the comparison from under that use.
        if found {
            self.position += 1;
        }
        found
    }

    /// Skips white space, and peeks.
    #[inline(always)]
    fn token(&mut self) -> u8 {
        if self.peek() <= b' ' {
            self.position += self.text[self.position..].iter().take_while(|unit| is_space(unit.unit())).count();
        }
        self.peek()
    }

    #[inline(always)]
    fn skip_token(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte || self.token() == byte;
        if found {
            self.position += 1;
        }
        found
    }

    fn document(&mut self) -> Parsed<Value> {
        let mut stack: Vec<Open> = Vec::new();
        let (initial_heap, mut checkpoint) = (self.vm.heap.size(), CHECK_INTERVAL);
        loop {
            if self.position >= checkpoint {
                checkpoint = self.position + CHECK_INTERVAL;
                self.check_limits(initial_heap, &stack)?;
            }
            let token = self.token();
            let start = self.position;
            let mut first = self.records.as_ref().map_or(0, |records| records.len());
            let mut value = match token {
                b'"' => {
                    let plain = self.string()?;
                    self.vm.string(plain.map_or(self.unescaped.units(), |range| U::units(&self.text[range]))).into()
                }
                b'-' | b'0'..=b'9' => self.number()?,
                b'[' | b'{' => {
                    self.position += 1;
                    let (is_object, path) = (token == b'{', extend_path(0, stack.len() as u64));
                    let mut open = Open { is_object, values: self.values.len(), records: first, path };
                    if !self.skip_token(if is_object { b'}' } else { b']' }) {
                        if is_object {
                            open.path = self.key(path, "Expected property name or '}' in")?;
                        }
                        stack.push(open);
                        continue;
                    }
                    if is_object { self.vm.new_object() } else { self.vm.new_array_with_capacity(0) }.into()
                }
                b't' => self.word(b"true", Value::TRUE)?,
                b'f' => self.word(b"false", Value::FALSE)?,
                b'n' => self.word(b"null", Value::NULL)?,
                _ => return Err(Problem::Unexpected),
            };
            // Close what ends after this value.
            loop {
                if let Some(records) = &mut self.records {
                    records.push(Record { value, key: self.keys.last().copied(), source: start..self.position, first });
                }
                let Some(open) = stack.last_mut() else { return self.end(value) };
                self.values.push(value);
                if self.skip_token(b',') {
                    if open.is_object {
                        open.path = self.key(open.path, "Expected double-quoted property name in")?;
                    }
                    break;
                }
                value = self.close(*open)?.into();
                first = open.records;
                stack.pop();
            }
        }
    }

    /// Nothing is collected meanwhile, so only what this parse holds counts toward the heap limit.
    #[cold]
    fn check_limits(&self, initial_heap: usize, stack: &[Open]) -> Parsed<()> {
        let records = self.records.as_ref().map_or(0, |records| size_of_val(&records[..]));
        let outside = size_of_val(stack) + size_of_val(&self.values[..]) + size_of_val(&self.keys[..]) + records;
        if self.vm.is_interrupted() {
            Err(Problem::Stopped(Termination::Interrupted))
        } else if self.vm.heap.size() + outside > initial_heap + self.vm.heap.limit() {
            Err(Problem::Stopped(Termination::OutOfMemory))
        } else {
            Ok(())
        }
    }

    fn end(&mut self, value: Value) -> Parsed<Value> {
        self.token();
        if self.position < self.text.len() {
            Err(Problem::Described("Unexpected non-whitespace character after"))
        } else {
            Ok(value)
        }
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8], value: Value) -> Parsed<Value> {
        if word.iter().all(|&letter| self.skip(letter)) { Ok(value) } else { Err(Problem::Unexpected) }
    }

    /// Reads a member's name and colon, and gives the path that includes it.
    #[inline]
    fn key(&mut self, path: u64, expected: &'static str) -> Parsed<u64> {
        if self.token() != b'"' {
            return Err(Problem::Described(expected));
        }
        let slot = (path >> (64 - PREDICTION_BITS)) as usize;
        let predicted = self.memory.predictions[slot].filter(|&key| self.skip_quoted(key));
        let key = predicted.map_or_else(|| self.unpredicted_key(slot), Ok)?;
        self.keys.push(key);
        if self.skip_token(b':') {
            Ok(extend_path(path, key.bits()))
        } else {
            Err(Problem::Described("Expected ':' after property name in"))
        }
    }

    #[inline(always)]
    fn skip_quoted(&mut self, key: PropertyKey) -> bool {
        let Some(name) = key.as_atom().map(|atom| atom.units(self.vm)) else { return false };
        let (start, end) = (self.position + 1, self.position + 1 + name.len());
        let found = self.text.get(end) == Some(&b'"'.into()) && U::units(&self.text[start..end]) == name;
        if found {
            self.position = end + 1;
        }
        found
    }

    #[inline(never)]
    fn unpredicted_key(&mut self, slot: usize) -> Parsed<PropertyKey> {
        Ok(match self.string()? {
            Some(plain) => *self.memory.predictions[slot].insert(self.vm.intern(U::units(&self.text[plain]))),
            None => self.vm.intern(self.unescaped.units()),
        })
    }

    /// Reads a string from its opening quote. Gives where its contents are, unless they are in `unescaped`.
    #[inline(always)]
    fn string(&mut self) -> Parsed<Option<Range<usize>>> {
        let start = self.position + 1;
        let end = start + U::plain_run(&self.text[start..]);
        self.position = end;
        if self.skip(b'"') { Ok(Some(start..end)) } else { self.unescape(start).map(|()| None) }
    }

    #[inline(never)]
    fn unescape(&mut self, mut start: usize) -> Parsed<()> {
        self.unescaped.clear();
        loop {
            self.unescaped.push_units(U::units(&self.text[start..self.position]));
            let unit = match self.peek() {
                b'"' => {
                    self.position += 1;
                    return Ok(());
                }
                b'\\' => self.escape()?,
                _ if self.position == self.text.len() => return Err(Problem::Described("Unterminated string in")),
                ..b' ' => return Err(Problem::Described("Bad control character in string literal in")),
                _ => self.text[self.position].unit(),
            };
            self.unescaped.push(unit);
            start = self.position + 1;
            self.position = start + U::plain_run(&self.text[start..]);
        }
    }

    /// Reads an escape, and stops at its last character.
    fn escape(&mut self) -> Parsed<u16> {
        self.position += 1;
        if self.peek() == b'u' {
            return (0..4).try_fold(0, |unit, _| {
                self.position += 1;
                let digit = char::from(self.peek()).to_digit(16).ok_or(Problem::Described("Bad Unicode escape in"))?;
                Ok(unit << 4 | digit as u16)
            });
        }
        match ESCAPES.iter().find(|escape| escape.0 == self.peek()) {
            Some(escape) => Ok(escape.1.into()),
            None if self.position == self.text.len() => Err(Problem::Unexpected),
            None => Err(Problem::Described("Bad escaped character in")),
        }
    }

    /// Appends one digit or more to `mantissa`, modulo 2^64, and counts them.
    #[inline(always)]
    fn digits(&mut self, mantissa: &mut u64, missing: &'static str) -> Parsed<usize> {
        let count = number::accumulate_digits(&self.text[self.position..], mantissa);
        self.position += count;
        if count == 0 { Err(Problem::Described(missing)) } else { Ok(count) }
    }

    #[inline]
    fn number(&mut self) -> Parsed<Value> {
        let (start, negative) = (self.position, self.skip(b'-'));
        let (mut mantissa, starts_with_zero) = (0, self.peek() == b'0');
        let whole = self.digits(&mut mantissa, "No number after minus sign in")?;
        if starts_with_zero && whole > 1 {
            self.position -= whole - 1;
            return Err(Problem::Unexpected);
        }
        let places = match self.peek() {
            b'.' => {
                self.position += 1;
                self.digits(&mut mantissa, "Unterminated fractional number in")?
            }
            b'e' | b'E' => 0,
            _ if whole <= 9 && !negative => return Ok(Value::int(mantissa as i32)),
            _ => 0,
        };
        if self.skip(b'e') || self.skip(b'E') {
            _ = self.skip(b'-') || self.skip(b'+');
            self.digits(&mut 0, "Exponent part is missing a number in")?;
        } else if let Some(magnitude) = number::short_decimal_value(mantissa, whole, places) {
            return Ok(Value::number(if negative { -magnitude } else { magnitude }));
        }
        Ok(number::parse_literal(&U::units(&self.text[start..self.position]).saturated_bytes()).into())
    }

    #[inline]
    fn close(&mut self, open: Open) -> Parsed<Object> {
        if !self.skip(if open.is_object { b'}' } else { b']' }) {
            let expected =
                ["Expected ',' or ']' after array element in", "Expected ',' or '}' after property value in"];
            return Err(Problem::Described(expected[usize::from(open.is_object)]));
        }
        let values = &self.values[open.values..];
        let object = if open.is_object {
            let first = self.keys.len() - values.len();
            let layout = &mut self.memory.layouts[(open.path >> (64 - LAYOUT_BITS)) as usize];
            let object = make_object(self.vm, layout, &self.keys[first..], values);
            self.keys.truncate(first);
            object
        } else {
            self.vm.new_array(values)
        };
        self.values.truncate(open.values);
        Ok(object)
    }
}

fn make_object(vm: &mut Vm, layout: &mut Option<Box<Layout>>, keys: &[PropertyKey], values: &[Value]) -> Object {
    let prototype = Some(vm.intrinsic(Intrinsic::ObjectPrototype));
    let known = layout.as_ref().filter(|layout| layout.keys == keys && layout.shape.root.prototype == prototype);
    let shape = known.map(|layout| layout.shape).or_else(|| {
        let shape = shared_shape(vm, prototype, keys)?;
        *layout = Some(Box::new(Layout { shape, keys: keys.into() }));
        Some(shape)
    });
    if let Some(shape) = shape {
        return Object::with_slots(&mut vm.heap, shape, (), values);
    }
    let object = vm.new_object();
    if let names @ MAX_LAYOUT_KEYS.. = keys.iter().filter(|key| key.as_index().is_none()).count() {
        object.reserve_properties(vm, names);
    }
    keys.iter().zip(values).for_each(|(&key, &value)| object.put(vm, key, Property::data(value, Attrs::ALL)));
    object
}

/// The shape that a literal with these keys has, if they are few distinct names.
fn shared_shape(vm: &mut Vm, prototype: Option<Object>, keys: &[PropertyKey]) -> Option<Gc<Shape>> {
    let is_new_name = |(index, key): (usize, &PropertyKey)| key.as_index().is_none() && !keys[..index].contains(key);
    if keys.len() > MAX_LAYOUT_KEYS || !keys.iter().enumerate().all(is_new_name) {
        return None;
    }
    let initial = Shape::initial(vm, <()>::class(), prototype, keys.len());
    keys.iter().try_fold(initial, |shape, &key| Shape::extended(shape, vm, key, Attrs::ALL))
}
