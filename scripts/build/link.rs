//! The linker's arguments. They are given here since `cargo install --git` reads no `.cargo/config.toml`.

use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// The shared libraries that `std` asks for, and the archives that stand in for each.
const ARCHIVES: [(&str, &str); 7] = [
    ("gcc_s", "-l:libgcc_eh.a -l:libgcc.a"),
    ("c", "-l:libc.a -l:libgcc_eh.a -l:libgcc.a"),
    ("m", "-l:libm.a"),
    ("dl", "-l:libdl.a"),
    ("pthread", "-l:libpthread.a"),
    ("rt", "-l:librt.a"),
    ("util", "-l:libutil.a"),
];

pub fn configure(out: &Path) -> io::Result<()> {
    println!("cargo::rustc-check-cfg=cfg(trimmed)");
    // Cargo tells a build script next to nothing of the profile, but names the directory after it.
    if !out.ancestors().nth(3).is_some_and(|profile| profile.ends_with("release")) {
        return Ok(());
    }
    let scripts = format!("-L{}/scripts/build", env::current_dir()?.display());
    if !env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static")) {
        for (name, archives) in ARCHIVES {
            fs::write(out.join(format!("lib{name}.so")), format!("GROUP({archives})"))?;
        }
        offer(out, &[&format!("-L{}", out.display()), "-static", "-no-pie"])?;
    }
    // No two statics whose addresses are compared have the same contents.
    offer(out, &["-Wl,--icf=all,--ignore-data-address-equality,-O2"])?;
    offer(out, &[&scripts, "-Wl,-T,layout.ld"])?;
    if offer(out, &[&scripts, "-Wl,-T,discard.ld,--no-eh-frame-hdr,-z,muldefs"])? {
        println!("cargo::rustc-cfg=trimmed");
    }
    Ok(())
}

/// Uses the arguments if they link a trivial program. Not every linker knows them, nor every system has `libc.a`.
fn offer(out: &Path, arguments: &[&str]) -> io::Result<bool> {
    let variable = |name| env::var(name).unwrap_or_default();
    fs::write(out.join("trial.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.current_dir(out).args(["trial.rs", "-Cpanic=abort", "-Cstrip=symbols", "--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1F').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    let is_usable =
        rustc.args(arguments.iter().map(|argument| format!("-Clink-arg={argument}"))).output()?.status.success();
    arguments.iter().filter(|_| is_usable).for_each(|argument| println!("cargo::rustc-link-arg-bins={argument}"));
    Ok(is_usable)
}
