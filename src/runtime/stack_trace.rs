//! Stack traces, which read the same whether the frames are interpreted or inlined in a trace.

use std::fmt::{self, Write};

use super::{Attrs, Code, Intrinsic, List, Object, Position, Property, Value, Vm};
use crate::heap::Gc;
use crate::traced;
use crate::unicode::Text;

pub const DEFAULT_STACK_TRACE_LIMIT: usize = 10;

traced! {
    #[derive(Clone, Copy)]
    pub struct StackFrame {
        pub code: Gc<Code>,
        /// The index of the current instruction.
        pub pc: u32,
    }
}

impl StackFrame {
    /// The byte offset in the function's source.
    pub fn offset(&self) -> u32 {
        self.code.body().bytecode.positions[self.pc as usize]
    }

    pub fn line_column(&self) -> (u32, u32) {
        self.code.info.source.line_column(self.offset())
    }
}

/// `name (file:line:column)`.
impl fmt::Display for StackFrame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (info, at) = (&self.code.info, self.line_column());
        let place = format_args!("{}:{}:{}", info.source.name, at.0, at.1);
        if info.name.is_empty() { write!(out, "{place}") } else { write!(out, "{} ({place})", info.name) }
    }
}

impl Vm {
    /// The frames of scripts, innermost first.
    pub fn stack_frames(&self) -> impl Iterator<Item = StackFrame> + use<> {
        let physical = std::iter::successors(Some((self.frame, self.position)), |&(frame, position)| {
            (position != Position::NONE).then(|| frame.caller())
        });
        physical.take_while(|&(_, position)| position != Position::NONE).flat_map(|(frame, position)| {
            let site = position.trace_site();
            let inlined = site.into_iter().flat_map(|site| site.frames.iter().rev().copied());
            let own = site.is_none().then(|| (frame.code(), frame.code().index_of(position.instr())));
            inlined
                .chain(own)
                .filter(|(code, _)| !code.info.source.is_builtin)
                .map(|(code, pc)| StackFrame { code, pc })
        })
    }

    /// The frames that an error shows: at most `Error.stackTraceLimit`, outside the innermost call of `hidden`.
    pub fn reported_frames(&mut self, hidden: Option<Object>) -> impl Iterator<Item = StackFrame> + use<> {
        let limit = match self.existing_intrinsic(Intrinsic::Error) {
            Some(constructor) => {
                constructor.peek(self, "stackTraceLimit").and_then(Value::as_number).unwrap_or(0.0) as usize
            }
            None => DEFAULT_STACK_TRACE_LIMIT,
        };
        let hidden = hidden.and_then(Object::as_closure).map(|closure| closure.code);
        let skipped =
            hidden.and_then(|code| self.stack_frames().position(|frame| frame.code == code)).map_or(0, |last| last + 1);
        self.stack_frames().skip(skipped).take(limit)
    }
}

impl Object {
    /// Gives the object a `stack` property. As in V8, its text is put together when first read, with the name and the
    /// message of that moment. For `hidden`, see [`Vm::reported_frames`].
    pub fn capture_stack(self, vm: &mut Vm, hidden: Option<Object>) {
        let record = List::from_slice(vm, &[self.into()]);
        for frame in vm.reported_frames(hidden) {
            record.push(vm, Value::cell(frame.code));
            record.push(vm, frame.pc);
        }
        let (key, stack) = (vm.key("stack"), Property::lazy(vm, format_stack, record.as_array().into(), Attrs::HIDDEN));
        match self.shape().find(key) {
            Some(slot) => self.reconfigure(vm, key, slot, stack),
            None => self.add(vm, key, stack),
        }
    }
}

fn format_stack(vm: &mut Vm, record: Value) -> Value {
    let Some(record) = List::from_value(record) else { return Value::UNDEFINED };
    let mut part = |name| Some(Text::from(record.get(0)?.as_object()?.peek(vm, name)?.as_string()?.units(vm)));
    let (mut text, message) = (part("name").unwrap_or_else(|| "Error".into()), part("message").unwrap_or_default());
    if !text.is_empty() && !message.is_empty() {
        text.push_str(": ");
    }
    text.push_units(message.units());
    for pair in record.as_slice(vm)[1..].chunks(2) {
        if let (Some(code), Some(pc)) = (pair[0].downcast(), pair[1].as_int()) {
            _ = write!(text, "\n    at {}", StackFrame { code, pc: pc as u32 });
        }
    }
    vm.string(&text).into()
}
