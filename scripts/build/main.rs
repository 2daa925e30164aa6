//! Cargo's build script. It packs the host's JavaScript, and links the executable to be small and quick to start.
//! docs/footprint.md has the reasons.

mod link;
mod pack;

use std::path::PathBuf;
use std::{env, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/host/js");
    println!("cargo::rerun-if-changed=scripts/build");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo names a directory"));
    pack::directory("src/host/js".as_ref(), &out.join("js"))?;
    link::configure(&out)
}
