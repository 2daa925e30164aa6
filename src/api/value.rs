//! Values as embedders see them, and the roots that keep their cells alive.

use std::fmt;
use std::rc::{Rc, Weak};

use super::{Error, Result};
use crate::heap::{Trace, Tracer};
use crate::runtime::{self, JsResult, Unpacked, Vm};

/// A JavaScript value. Numbers and strings are copies; the rest are handles into their engine.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Undefined,
    Null,
    Bool(bool),
    Number(f64),
    /// A lone surrogate becomes U+FFFD.
    String(String),
    Symbol(Handle),
    BigInt(Handle),
    /// Any object, which includes arrays and functions.
    Object(Handle),
}

/// Keeps a value alive in its engine. `==` compares identities, and any other engine refuses the handle.
#[derive(Clone, PartialEq)]
pub struct Handle(Rc<Root>);

struct Root {
    /// Meaningful only to the engine that has the same token.
    value: runtime::Value,
    token: Rc<()>,
}

impl PartialEq for Root {
    fn eq(&self, other: &Root) -> bool {
        self.value == other.value && Rc::ptr_eq(&self.token, &other.token)
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:#x}", self.0.value.bits())
    }
}

#[derive(Default)]
struct Roots {
    token: Rc<()>,
    roots: Vec<Weak<Root>>,
}

impl Trace for Roots {
    fn trace(&self, tracer: &mut Tracer) {
        self.roots.iter().filter_map(Weak::upgrade).for_each(|root| root.value.trace(tracer));
    }
}

impl Handle {
    fn new(vm: &mut Vm, value: runtime::Value) -> Handle {
        let Roots { token, roots } = vm.state();
        if roots.len() == roots.capacity() {
            roots.retain(|root| root.strong_count() > 0);
            roots.reserve(roots.len());
        }
        let root = Rc::new(Root { value, token: token.clone() });
        roots.push(Rc::downgrade(&root));
        Handle(root)
    }
}

impl Value {
    pub fn as_bool(&self) -> Option<bool> {
        if let Value::Bool(truth) = *self { Some(truth) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Value::Number(number) = *self { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Value::String(text) = self { Some(text) } else { None }
    }

    pub(super) fn export(vm: &mut Vm, value: runtime::Value) -> Value {
        match value.unpack() {
            Unpacked::Undefined => Value::Undefined,
            Unpacked::Null => Value::Null,
            Unpacked::Bool(truth) => Value::Bool(truth),
            Unpacked::Number(number) => Value::Number(number),
            Unpacked::String(string) => Value::String(string.to_rust(vm)),
            Unpacked::Symbol(_) => Value::Symbol(Handle::new(vm, value)),
            Unpacked::BigInt(_) => Value::BigInt(Handle::new(vm, value)),
            Unpacked::Object(_) => Value::Object(Handle::new(vm, value)),
        }
    }

    /// Fails if the value is a handle into another engine.
    pub(super) fn check(&self, vm: &mut Vm) -> Result<Checked<'_>> {
        match self {
            Value::Symbol(handle) | Value::BigInt(handle) | Value::Object(handle)
                if !Rc::ptr_eq(&handle.0.token, &vm.state::<Roots>().token) =>
            {
                Err(Error::ForeignHandle)
            }
            _ => Ok(Checked(self)),
        }
    }
}

/// A value that may enter the engine for which it was checked.
#[derive(Clone, Copy)]
pub(super) struct Checked<'a>(&'a Value);

impl Checked<'_> {
    pub fn import(self, vm: &mut Vm) -> JsResult<runtime::Value> {
        Ok(match self.0 {
            Value::Undefined => runtime::Value::UNDEFINED,
            Value::Null => runtime::Value::NULL,
            Value::Bool(truth) => (*truth).into(),
            Value::Number(number) => (*number).into(),
            Value::String(text) => {
                vm.check_string_length(text.len())?;
                vm.string(text).into()
            }
            Value::Symbol(handle) | Value::BigInt(handle) | Value::Object(handle) => handle.0.value,
        })
    }
}

macro_rules! conversions {
    ($($($type:ty),* => |$from:pat_param| $value:expr;)*) => {$($(
        impl From<$type> for Value {
            fn from($from: $type) -> Value {
                $value
            }
        }
    )*)*};
}

conversions! {
    () => |()| Value::Undefined;
    bool => |truth| Value::Bool(truth);
    f64 => |number| Value::Number(number);
    i32, u32 => |int| Value::Number(int.into());
    &str => |text| Value::String(text.to_owned());
    String => |text| Value::String(text);
    &Value => |value| value.clone();
}
