//! The tracing JIT.

mod options;

use crate::runtime::Vm;
pub use options::Options;

pub fn install(_: &mut Vm, _: Options) {}

pub fn statistics(_: &mut Vm) -> String {
    String::new()
}
