//! Node's algorithms for finding the file that a specifier names.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use super::{bundle, commonjs, exports};
use crate::host::{Format, library, system};
use crate::number::digit_value;
use crate::runtime::{ErrorKind, FastMap, JsResult, Object, Throw, Value, Vm};
use crate::traced;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Extensions and `index.js` may be left out.
    Require,
    /// The specifier is a URL, and names its file exactly.
    Import,
}

#[derive(Clone)]
pub enum Target {
    Builtin(&'static str),
    /// An absolute path without symbolic links.
    File(String),
}

traced! {
    #[derive(Default)]
    struct Packages {
        /// For each directory that has been looked at, its `package.json` if it has one.
        manifests: FastMap<String, Option<Object>>,
    }
}

/// Removes `.` and `..` from an absolute path, without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir { _ = normal.pop() } else { normal.push(component) }
    }
    normal
}

/// The directory from which a source's specifiers are resolved: the current one, if the source is no file.
pub fn directory_of(referrer: &str) -> PathBuf {
    let mut path =
        normalize(&std::path::absolute(if referrer.is_empty() { "-" } else { referrer }).unwrap_or_default());
    path.pop();
    path
}

pub fn file_url(path: &str) -> String {
    let spell = |byte: u8| match byte {
        ..=b' '
        | 0x7F..
        | b'"'
        | b'#'
        | b'%'
        | b'<'
        | b'>'
        | b'?'
        | b'\\'
        | b'^'
        | b'`'
        | b'{'..=b'~'
        | b'['
        | b']' => format!("%{byte:02X}"),
        _ => char::from(byte).into(),
    };
    format!("file://{}", path.bytes().map(spell).collect::<String>())
}

/// The path in a URL, or in a reference relative to one.
pub fn url_path(url: &str) -> PathBuf {
    let url = url.strip_prefix("file://").map_or(url, |rest| rest.trim_start_matches("localhost"));
    let (mut rest, mut path) = (url.split(['?', '#']).next().unwrap_or_default().as_bytes(), Vec::new());
    while let Some((byte, len)) = match *rest {
        [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
            Some(((digit_value(high) * 16 + digit_value(low)) as u8, 3))
        }
        _ => rest.first().map(|&byte| (byte, 1)),
    } {
        path.push(byte);
        rest = &rest[len..];
    }
    OsString::from_vec(path).into()
}

fn manifest(vm: &mut Vm, directory: &Path) -> JsResult<Option<Object>> {
    let name = directory.to_string_lossy();
    if let Some(&known) = vm.state::<Packages>().manifests.get(&*name) {
        return Ok(known);
    }
    let manifest = match super::read_source(vm, &directory.join("package.json")) {
        Ok(source) => commonjs::json_value(vm, &source)?.as_object(),
        Err(_) => None,
    };
    vm.state::<Packages>().manifests.insert(name.into(), manifest);
    Ok(manifest)
}

fn text_field(vm: &mut Vm, manifest: Object, name: &'static str) -> Option<String> {
    manifest.peek(vm, name)?.as_string().map(|text| text.to_rust(vm))
}

/// The package that a directory is in: its root and its manifest.
fn enclosing_package<'a>(vm: &mut Vm, directory: &'a Path) -> JsResult<Option<(&'a Path, Object)>> {
    for root in directory.ancestors().take_while(|root| !root.ends_with("node_modules")) {
        if let Some(manifest) = manifest(vm, root)? {
            return Ok(Some((root, manifest)));
        }
    }
    Ok(None)
}

/// What a file's extension or its package says it is.
pub fn declared_format(vm: &mut Vm, path: &Path) -> JsResult<Option<Format>> {
    if let Some(format) = bundle::format(vm, &path.to_string_lossy()) {
        return Ok(format);
    }
    Ok(match path.extension().and_then(|extension| extension.to_str()) {
        Some("cjs") => Some(Format::CommonJs),
        Some("mjs") => Some(Format::Module),
        Some("json") => Some(Format::Json),
        _ => match enclosing_package(vm, path.parent().unwrap_or(path))?
            .and_then(|(_, manifest)| text_field(vm, manifest, "type"))
            .as_deref()
        {
            Some("commonjs") => Some(Format::CommonJs),
            Some("module") => Some(Format::Module),
            _ => None,
        },
    })
}

fn with_extension(path: &Path) -> Option<PathBuf> {
    let candidates = ["", ".js", ".json", ".node"].map(|extension| [path.as_os_str(), extension.as_ref()]);
    candidates.into_iter().map(|parts| PathBuf::from(OsString::from_iter(parts))).find(|path| path.is_file())
}

/// The file that stands for a directory.
fn entry_point(vm: &mut Vm, directory: &Path) -> JsResult<Option<PathBuf>> {
    let main = manifest(vm, directory)?.and_then(|manifest| text_field(vm, manifest, "main"));
    let candidates = main
        .map(|main| normalize(&directory.join(main)))
        .into_iter()
        .flat_map(|main| [main.clone(), main.join("index")]);
    Ok(candidates.chain([directory.join("index")]).find_map(|path| with_extension(&path)))
}

/// Follows a relative or absolute path from a directory.
fn find(vm: &mut Vm, directory: &Path, path: &str, style: Style) -> JsResult<Option<PathBuf>> {
    if style == Style::Import {
        return Ok(Some(normalize(&directory.join(url_path(path)))));
    }
    let is_directory = matches!(path.rsplit('/').next(), Some("" | "." | ".."));
    let path = normalize(&directory.join(path));
    match with_extension(&path).filter(|_| !is_directory) {
        Some(file) => Ok(Some(file)),
        None => entry_point(vm, &path),
    }
}

/// The file that a command line names.
pub fn find_main(vm: &mut Vm, path: &Path) -> JsResult<Option<PathBuf>> {
    if let Some(main) = bundle::main(vm) {
        return Ok(Some(main));
    }
    let file = match with_extension(path) {
        Some(file) => Some(file),
        None => entry_point(vm, path)?,
    };
    Ok(file.and_then(|file| file.canonicalize().ok()))
}

/// The `node_modules` directories that are searched from a directory, nearest first.
pub fn search_paths(directory: &Path) -> impl Iterator<Item = PathBuf> {
    directory.ancestors().filter(|parent| !parent.ends_with("node_modules")).map(|parent| parent.join("node_modules"))
}

fn find_in_package(vm: &mut Vm, directory: &Path, specifier: &str, style: Style) -> JsResult<Option<PathBuf>> {
    let end =
        specifier.match_indices('/').nth(specifier.starts_with('@').into()).map_or(specifier.len(), |(end, _)| end);
    let (name, subpath) = (&specifier[..end], format!(".{}", &specifier[end..]));
    let exports_of =
        |vm: &mut Vm, manifest: Object| manifest.peek(vm, "exports").filter(|exports| !exports.is_nullish());
    if let Some((root, manifest)) = enclosing_package(vm, directory)?
        && text_field(vm, manifest, "name").is_some_and(|own| own == name)
        && let Some(exports) = exports_of(vm, manifest)
    {
        return exports::exported(vm, root, exports, &subpath, style).map(Some);
    }
    let extra = std::env::var_os("NODE_PATH").filter(|_| style == Style::Require).unwrap_or_default();
    let extra = std::env::split_paths(&extra).filter_map(|path| std::path::absolute(path).ok());
    for modules in search_paths(directory).chain(extra).filter(|modules| modules.is_dir()) {
        let root = modules.join(name);
        let found = match manifest(vm, &root)?.and_then(|manifest| exports_of(vm, manifest)) {
            Some(exports) => Some(exports::exported(vm, &root, exports, &subpath, style)?),
            None if style == Style::Import && !root.is_dir() => None,
            None if style == Style::Import && subpath == "." => entry_point(vm, &root)?,
            None => find(vm, &modules, specifier, style)?,
        };
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}

fn builtin(vm: &mut Vm, specifier: &str) -> JsResult<Option<&'static str>> {
    let prefixed = specifier.strip_prefix("node:");
    let found = library::public_names().find(|&name| name == prefixed.unwrap_or(specifier));
    if found.is_none() && prefixed.is_some() {
        let message = format!("No such built-in module: {specifier}");
        return Err(system::coded(vm, ErrorKind::Error, "ERR_UNKNOWN_BUILTIN_MODULE", &message));
    }
    Ok(found)
}

pub fn resolve(vm: &mut Vm, referrer: &str, specifier: &str, style: Style) -> JsResult<Target> {
    if let Some(target) = bundle::target(vm, referrer, specifier, style) {
        return Ok(Target::File(target));
    }
    if let Some(name) = builtin(vm, specifier)? {
        return Ok(Target::Builtin(name));
    }
    let directory = directory_of(referrer);
    let is_path = matches!(specifier.split('/').next(), Some("" | "." | ".."))
        || style == Style::Import && specifier.starts_with("file:");
    let found = if is_path {
        find(vm, &directory, specifier, style)?
    } else if specifier.starts_with('#') {
        let (root, imports) = enclosing_package(vm, &directory)?
            .map_or((&*directory, None), |(root, manifest)| (root, manifest.peek(vm, "imports")));
        match exports::imported(vm, root, imports.unwrap_or(Value::UNDEFINED), specifier, style)? {
            target if target.starts_with("./") => find(vm, root, &target, Style::Import)?,
            target => return resolve(vm, &root.join("package.json").to_string_lossy(), &target, style),
        }
    } else {
        find_in_package(vm, &directory, specifier, style)?
    };
    match found.as_ref().and_then(|path| path.canonicalize().ok()) {
        Some(path) if style == Style::Import && path.is_dir() => {
            let message = format!(
                "Directory import '{}' is not supported resolving ES modules imported from {referrer}",
                path.display()
            );
            Err(system::coded(vm, ErrorKind::Error, "ERR_UNSUPPORTED_DIR_IMPORT", &message))
        }
        Some(path) => Ok(Target::File(path.to_string_lossy().into())),
        None => Err(not_found(vm, referrer, specifier, found, style)),
    }
}

fn not_found(vm: &mut Vm, referrer: &str, specifier: &str, path: Option<PathBuf>, style: Style) -> Throw {
    let (code, message) = match (style, path) {
        (Style::Require, _) => {
            ("MODULE_NOT_FOUND", format!("Cannot find module '{specifier}'\nRequire stack:\n- {referrer}"))
        }
        (_, Some(path)) => {
            ("ERR_MODULE_NOT_FOUND", format!("Cannot find module '{}' imported from {referrer}", path.display()))
        }
        (_, None) => ("ERR_MODULE_NOT_FOUND", format!("Cannot find package '{specifier}' imported from {referrer}")),
    };
    system::coded(vm, ErrorKind::Error, code, &message)
}
