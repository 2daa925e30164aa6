//! Arguments and errors, in Node's terms.

use std::io;

use super::inspect::{self, Options};
use crate::runtime::{Attrs, ErrorKind, JsResult, Object, Property, Span, Throw, TypedArray, Value, Vm};

/// Each error number with its name and the text that Node has for it.
macro_rules! error_numbers {
    ($($name:ident $text:literal)*) => { &[$((libc::$name, stringify!($name), $text)),*] };
}

static ERRORS: &[(i32, &str, &str)] = error_numbers! {
    E2BIG "argument list too long" EACCES "permission denied" EAGAIN "resource temporarily unavailable"
    EBADF "bad file descriptor" EBUSY "resource busy or locked" EEXIST "file already exists" EFBIG "file too large"
    EINVAL "invalid argument" EIO "i/o error" EISDIR "illegal operation on a directory"
    ELOOP "too many symbolic links encountered" EMFILE "too many open files" EMLINK "too many links"
    ENAMETOOLONG "name too long" ENFILE "file table overflow" ENOBUFS "no buffer space available"
    ENODEV "no such device" ENOENT "no such file or directory" ENOEXEC "exec format error" ENOMEM "not enough memory"
    ENOSPC "no space left on device" ENOSYS "function not implemented" ENOTDIR "not a directory"
    ENOTEMPTY "directory not empty" ENOTSUP "operation not supported on socket" ENOTTY "inappropriate ioctl for device"
    ENXIO "no such device or address" EPERM "operation not permitted" EPIPE "broken pipe" EROFS "read-only file system"
    ESPIPE "invalid seek" ESRCH "no such process" ETIMEDOUT "connection timed out" ETXTBSY "text file is busy"
    EXDEV "cross-device link not permitted"
};

/// An array that has `[number, name, text]` for each error.
pub fn error_table(vm: &mut Vm) -> Value {
    let table = vm.new_array(&[]);
    for &(number, name, text) in ERRORS {
        let row = [number.into(), vm.string(name).into(), vm.string(text).into()];
        let row = vm.new_array(&row);
        table.push_dense(vm, row.into());
    }
    table.into()
}

fn add_text(vm: &mut Vm, object: Object, name: &'static str, text: &str) {
    let text = vm.string(text);
    object.add(vm, name, Property::data(text, Attrs::ALL));
}

/// Throws an error that has a `code`.
pub fn coded(vm: &mut Vm, kind: ErrorKind, code: &str, message: &str) -> Throw {
    let message = vm.string(message);
    let error = vm.new_error(kind, message);
    add_text(vm, error, "code", code);
    vm.throw(error)
}

/// Throws the error for a system call that failed on up to two paths.
pub fn failed(vm: &mut Vm, error: &io::Error, call: &str, paths: &[&str]) -> Throw {
    let number = error.raw_os_error().unwrap_or(libc::EINVAL);
    let (_, code, text) = ERRORS.iter().find(|row| row.0 == number).unwrap_or(&(0, "UNKNOWN", "unknown error"));
    let subject = if paths.is_empty() { String::new() } else { format!(" '{}'", paths.join("' -> '")) };
    let message = vm.string(&format!("{code}: {text}, {call}{subject}"));
    let error = vm.new_error(ErrorKind::Error, message);
    error.add(vm, "errno", Property::data(-number, Attrs::ALL));
    add_text(vm, error, "code", code);
    add_text(vm, error, "syscall", call);
    ["path", "dest"].into_iter().zip(paths).for_each(|(name, path)| add_text(vm, error, name, path));
    vm.throw(error)
}

/// The outcome of a libc call that gives -1 and sets `errno` when it fails.
pub fn check(result: i32) -> io::Result<i32> {
    if result == -1 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// `expected` completes "must be", as in `of type string`.
pub fn wrong_type(vm: &mut Vm, name: &str, expected: &str, value: Value) -> Throw {
    let received = match value.as_object() {
        Some(function) if function.is_callable() => {
            format!(
                "function {}",
                function.peek(vm, "name").and_then(Value::as_string).map(|name| name.to_rust(vm)).unwrap_or_default()
            )
        }
        Some(object) => format!("an instance of {}", object.constructor_name(vm)),
        None => match inspect::inspect(vm, value, Options { max_string_length: 28.0, ..Options::default() }) {
            Ok(text) if value.is_nullish() => text,
            Ok(text) => format!("type {} ({text})", value.type_name().text()),
            Err(throw) => return throw,
        },
    };
    let message = format!("The \"{name}\" argument must be {expected}. Received {received}");
    coded(vm, ErrorKind::TypeError, "ERR_INVALID_ARG_TYPE", &message)
}

pub fn callback(vm: &mut Vm, value: Value) -> JsResult<Value> {
    if value.is_callable() { Ok(value) } else { Err(wrong_type(vm, "callback", "of type function", value)) }
}

pub fn text(vm: &mut Vm, name: &str, value: Value) -> JsResult<String> {
    value.as_string().map(|text| text.to_rust(vm)).ok_or_else(|| wrong_type(vm, name, "of type string", value))
}

/// The bytes of a typed array.
pub fn bytes(vm: &mut Vm, name: &str, value: Value) -> JsResult<Span> {
    let array =
        TypedArray::of(value).ok_or_else(|| wrong_type(vm, name, "an instance of Buffer or Uint8Array", value))?;
    array.checked_span(vm)
}

/// An array of strings.
pub fn strings<S: AsRef<str>>(vm: &mut Vm, texts: impl IntoIterator<Item = S>) -> Value {
    let array = vm.new_array(&[]);
    for text in texts {
        let text = vm.string(text.as_ref());
        array.push_dense(vm, text.into());
    }
    array.into()
}
