//! Holds the modules to the layers that docs/architecture.md describes, and the crate to its one dependency.

use std::fs;
use std::path::{Path, PathBuf};

/// From the top down. A module may name itself and the modules of lower rows.
const LAYERS: &[&[&str]] = &[
    &["main"],
    &["cli"],
    &["host"],
    &["api"],
    &["trace"],
    &["builtins"],
    &["interpreter"],
    &["runtime"],
    &["bytecode"],
    &["syntax"],
    &["regexp", "bigint", "heap"],
    &["codegen"],
    &["number", "unicode"],
    &["sort"],
];

/// What a module must not name although it lies below.
const HIDDEN: &[(&str, &[&str])] = &[
    ("host", &["trace", "codegen"]),
    ("trace", &["codegen::x64"]),
    ("interpreter", &["codegen"]),
    ("runtime", &["codegen"]),
    ("bytecode", &["heap"]),
    ("syntax", &["heap"]),
];

fn source_files(directory: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    let files = paths.flat_map(|path| if path.is_dir() { source_files(&path) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|extension| extension == "rs")).collect()
}

/// The paths that a use tree at the start of `text` names, and the text after it.
fn expand(text: &str) -> (Vec<String>, &str) {
    let text = text.trim_start();
    if let Some(mut rest) = text.strip_prefix('{') {
        let mut paths = Vec::new();
        while !rest.trim_start().starts_with('}') {
            let (more, after) = expand(rest);
            paths.extend(more);
            rest = after[after.find([',', '}']).unwrap()..].trim_start_matches(',');
        }
        return (paths, &rest.trim_start()[1..]);
    }
    let (name, rest) = text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()));
    let Some((tails, rest)) = rest.strip_prefix("::").map(expand) else { return (vec![name.into()], rest) };
    (tails.iter().map(|tail| format!("{name}::{tail}")).collect(), rest)
}

fn row(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

#[test]
fn each_module_names_only_those_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut faults, mut seen) = (Vec::new(), 0);
    for file in source_files(&root).into_iter().filter(|file| *file != root.join("lib.rs")) {
        let relative = file.strip_prefix(&root).unwrap();
        let module = relative.iter().next().unwrap().to_str().unwrap().trim_end_matches(".rs");
        let own_row = row(module).unwrap_or_else(|| panic!("{module} has no layer"));
        let hidden = HIDDEN.iter().find(|rule| rule.0 == module).map_or(&[][..], |rule| rule.1);
        let text = fs::read_to_string(&file).unwrap();
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        for path in code.split("crate::").skip(1).flat_map(|rest| expand(rest).0) {
            // What is not a module is a macro or a type of the API, at the crate's root.
            let first = path.split("::").next().unwrap();
            let used = if first.starts_with(char::is_uppercase) { "api" } else { first };
            let is_above = used != module && row(used).is_some_and(|used_row| used_row <= own_row);
            if is_above || hidden.iter().any(|prefix| format!("{path}::").starts_with(&format!("{prefix}::"))) {
                faults.push(format!("{} names {path}", relative.display()));
            }
            seen += 1;
        }
    }
    assert!(seen > 500, "only {seen} paths were found");
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn libc_is_the_only_dependency() {
    let packages: Vec<&str> = include_str!("../Cargo.lock").lines().filter(|line| line.starts_with("name =")).collect();
    assert_eq!(packages, [r#"name = "grivet""#, r#"name = "libc""#]);
}
