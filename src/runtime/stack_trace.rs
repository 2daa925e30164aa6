//! Stack traces, which read the same whether the frames are interpreted or inlined in a trace.

use std::fmt::{self, Write};

use super::{Attrs, Code, Intrinsic, JsString, List, Object, Position, Property, Value, Vm};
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
}

/// `name (file:line:column)`.
impl fmt::Display for StackFrame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (info, at) = (&self.code.info, self.code.info.source.line_column(self.offset()));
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
}

impl Object {
    /// Gives the object a `stack` property, whose text is put together when first read. `message` stands in for a
    /// property that is yet to be added. The frames from the innermost call of `hidden` inwards are left out.
    pub fn capture_stack(self, vm: &mut Vm, message: Option<JsString>, hidden: Option<Object>) {
        let limit = match vm.existing_intrinsic(Intrinsic::Error) {
            Some(constructor) => {
                constructor.peek(vm, "stackTraceLimit").and_then(Value::as_number).unwrap_or(0.0) as usize
            }
            None => DEFAULT_STACK_TRACE_LIMIT,
        };
        let name = self.peek(vm, "name").unwrap_or_default();
        let message = message.map(Value::from).or_else(|| self.peek(vm, "message")).unwrap_or_default();
        let record = List::from_slice(vm, &[name, message]);
        let hidden = hidden.and_then(Object::as_closure).map(|closure| closure.code);
        let skipped =
            hidden.and_then(|code| vm.stack_frames().position(|frame| frame.code == code)).map_or(0, |last| last + 1);
        for frame in vm.stack_frames().skip(skipped).take(limit) {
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
    let mut part = |index| record.get(index).and_then(Value::as_string).map(|string| Text::from(string.units(vm)));
    let (mut text, message) = (part(0).unwrap_or_else(|| "Error".into()), part(1).unwrap_or_default());
    if !text.is_empty() && !message.is_empty() {
        text.push_str(": ");
    }
    text.push_units(message.units());
    for pair in record.as_slice(vm)[2..].chunks(2) {
        if let (Some(code), Some(pc)) = (pair[0].downcast(), pair[1].as_int()) {
            _ = write!(text, "\n    at {}", StackFrame { code, pc: pc as u32 });
        }
    }
    vm.string(&text).into()
}
