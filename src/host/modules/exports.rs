//! The `exports` and `imports` maps of a `package.json`.

use std::path::{Path, PathBuf};

use super::resolve::{Style, normalize, url_path};
use crate::host::system;
use crate::runtime::{ErrorKind, JsResult, Value, Vm};

/// The names and values of an object or an array in a manifest, which keeps the values alive.
fn entries(vm: &mut Vm, map: Value) -> JsResult<Vec<(String, Value)>> {
    let Some(map) = map.as_object() else { return Ok(Vec::new()) };
    map.own_keys(vm)?.keys().map(|key| Ok((key.to_string(), map.get(vm, key)?))).collect()
}

/// The string or `null` that the conditions select, if they select anything.
fn select(vm: &mut Vm, target: Value, style: Style) -> JsResult<Option<Value>> {
    vm.check_native_stack()?;
    let Some(object) = target.as_object() else {
        return Ok(Some(target).filter(|target| target.is_string() || target.is_null()));
    };
    let conditions = ["node", "module-sync", "default", if style == Style::Import { "import" } else { "require" }];
    for (condition, target) in entries(vm, target)? {
        if (object.is_array() || conditions.contains(&&*condition))
            && let Some(selected) = select(vm, target, style)?
        {
            return Ok(Some(selected));
        }
    }
    Ok(None)
}

/// The target of the exact key, or else of the most specific pattern.
fn look_up(vm: &mut Vm, entries: &[(String, Value)], key: &str, style: Style) -> JsResult<Option<String>> {
    let matches = entries.iter().filter_map(|(pattern, target)| match pattern.split_once('*') {
        None => (pattern == key).then_some(((usize::MAX, 0), "*", *target)),
        Some((before, after)) => {
            let middle = key.strip_prefix(before)?.strip_suffix(after).filter(|middle| !middle.is_empty())?;
            Some(((before.len(), pattern.len()), middle, *target))
        }
    });
    let Some((_, middle, target)) = matches.max_by_key(|(rank, ..)| *rank) else { return Ok(None) };
    Ok(select(vm, target, style)?.and_then(Value::as_string).map(|target| target.to_rust(vm).replace('*', middle)))
}

/// The file for a subpath, such as `.` or `./parser`, of the package at `root`.
pub fn exported(vm: &mut Vm, root: &Path, exports: Value, subpath: &str, style: Style) -> JsResult<PathBuf> {
    let mut map = entries(vm, exports)?;
    if !map.first().is_some_and(|(key, _)| key.starts_with('.')) {
        map = vec![(".".into(), exports)];
    }
    let manifest = format!("{}/package.json", root.display());
    let (code, message) = match look_up(vm, &map, subpath, style)? {
        Some(target) if target.starts_with("./") && !target.split('/').any(|segment| segment == "..") => {
            return Ok(normalize(&root.join(url_path(&target))));
        }
        Some(target) => {
            ("ERR_INVALID_PACKAGE_TARGET", format!("Invalid \"exports\" target \"{target}\" in {manifest}"))
        }
        None if subpath == "." => {
            ("ERR_PACKAGE_PATH_NOT_EXPORTED", format!("No \"exports\" main defined in {manifest}"))
        }
        None => (
            "ERR_PACKAGE_PATH_NOT_EXPORTED",
            format!("Package subpath '{subpath}' is not defined by \"exports\" in {manifest}"),
        ),
    };
    Err(system::coded(vm, ErrorKind::Error, code, &message))
}

/// What a specifier that starts with `#` stands for: a path from `root`, or another package.
pub fn imported(vm: &mut Vm, root: &Path, imports: Value, specifier: &str, style: Style) -> JsResult<String> {
    let map = entries(vm, imports)?;
    look_up(vm, &map, specifier, style)?.filter(|target| !target.starts_with('#')).ok_or_else(|| {
        let message = format!(
            "Package import specifier \"{specifier}\" is not defined in package {}/package.json",
            root.display()
        );
        system::coded(vm, ErrorKind::TypeError, "ERR_PACKAGE_IMPORT_NOT_DEFINED", &message)
    })
}
