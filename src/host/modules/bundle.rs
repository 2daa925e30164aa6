//! A program's files and how its specifiers resolve, packed for `--compile`.
//!
//! The bytes are keys and values in turn, each after its length as four little-endian bytes. Only the executable that
//! wrote them reads them, being their container.

use std::path::{Path, PathBuf};

use super::resolve::{self, Style, Target};
use super::{Parsed, scan};
use crate::api::{self, Context};
use crate::error;
use crate::host::{Format, Settings};
use crate::runtime::{FastMap, JsResult, Vm};

const FORMATS: [Option<Format>; 4] = [None, Some(Format::CommonJs), Some(Format::Module), Some(Format::Json)];

#[derive(Default)]
pub struct Bundle(FastMap<Vec<u8>, Vec<u8>>);

fn key(parts: &[&str]) -> Vec<u8> {
    parts.join("\0").into_bytes()
}

fn verb(style: Style) -> &'static str {
    if style == Style::Import { "import" } else { "require" }
}

impl Bundle {
    /// Reads what [`bundle`] gave, unless it is cut short.
    pub fn parse(mut bytes: &[u8]) -> Option<Bundle> {
        let mut bundle = Bundle::default();
        while !bytes.is_empty() {
            let mut field = || {
                let len = u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?);
                bytes.split_off(..len as usize).map(<[u8]>::to_vec)
            };
            bundle.0.insert(field()?, field()?);
        }
        Some(bundle)
    }

    /// Whether the file at this real path was packed.
    pub fn contains(&self, path: &Path) -> bool {
        self.0.contains_key(&key(&["text", &path.to_string_lossy()]))
    }

    fn to_bytes(&self) -> Vec<u8> {
        let fields = self.0.iter().flat_map(|(key, value)| [key, value]);
        fields.flat_map(|field| [&(field.len() as u32).to_le_bytes()[..], field].concat()).collect()
    }

    /// Adds a file, and gives the files that it names.
    fn add(&mut self, vm: &mut Vm, path: &str) -> JsResult<Vec<String>> {
        let (format, (source, parsed)) = (resolve::declared_format(vm, path.as_ref())?, super::parse_file(vm, path)?);
        self.0.insert(key(&["text", path]), source.text.clone());
        self.0
            .insert(key(&["format", path]), vec![FORMATS.iter().position(|&known| known == format).unwrap_or(0) as u8]);
        let declared = match &parsed {
            Parsed::Json(_) => return Ok(Vec::new()),
            Parsed::Module(module) => module.code().map_or(&[][..], |code| &code.requests),
            _ => &[],
        };
        let declared = declared.iter().map(|request| (request.specifier.to_string(), Style::Import, true));
        let called =
            |style| scan::calls(&source.text, verb(style)).into_iter().map(move |specifier| (specifier, style, false));
        let mut named = Vec::new();
        for (specifier, style, is_needed) in declared.chain(called(Style::Require)).chain(called(Style::Import)) {
            let result = resolve::resolve(vm, path, &specifier, style);
            match vm.outcome(result)? {
                Ok(Target::File(target)) if !target.ends_with(".node") => {
                    self.0.insert(key(&[verb(style), path, &specifier]), target.clone().into());
                    named.push(target);
                }
                Err(error) if is_needed => return Err(vm.throw(error)),
                // A call may never be reached, or may be for an optional package.
                _ => {}
            }
        }
        Ok(named)
    }
}

/// Packs a file and every module that it names with a literal specifier.
pub fn bundle(context: &mut Context, main: &Path) -> api::Result<Vec<u8>> {
    context.enter(|vm| {
        let found = resolve::find_main(vm, main)?
            .ok_or_else(|| error!(vm, Error, "Cannot find module '{}'", main.display()))?;
        let (mut bundle, mut waiting) = (Bundle::default(), vec![found.to_string_lossy().into_owned()]);
        bundle.0.insert(key(&["main"]), waiting[0].clone().into());
        while let Some(path) = waiting.pop() {
            if !bundle.contains(path.as_ref()) {
                waiting.extend(bundle.add(vm, &path)?);
            }
        }
        Ok(bundle.to_bytes())
    })
}

fn get<'a>(vm: &'a mut Vm, parts: &[&str]) -> Option<&'a [u8]> {
    vm.state::<Settings>().bundle.as_ref()?.0.get(&key(parts)).map(Vec::as_slice)
}

pub fn main(vm: &mut Vm) -> Option<PathBuf> {
    get(vm, &["main"]).map(|path| String::from_utf8_lossy(path).into_owned().into())
}

pub fn text(vm: &mut Vm, path: &str) -> Option<Vec<u8>> {
    get(vm, &["text", path]).map(<[u8]>::to_vec)
}

/// What [`resolve::declared_format`] said of a file that was packed.
pub fn format(vm: &mut Vm, path: &str) -> Option<Option<Format>> {
    FORMATS.get(usize::from(*get(vm, &["format", path])?.first()?)).copied()
}

pub fn target(vm: &mut Vm, referrer: &str, specifier: &str, style: Style) -> Option<String> {
    get(vm, &[verb(style), referrer, specifier]).map(|path| String::from_utf8_lossy(path).into())
}
