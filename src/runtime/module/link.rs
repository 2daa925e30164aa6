//! Loading a graph of modules, and binding its imports.

use std::collections::HashSet;

use super::{Export, Mirror, Module, ModuleStatus, check_attributes};
use crate::bytecode::ModuleCode;
use crate::runtime::{ErrorKind, JsResult, List, Object, Value, Vm};
use crate::sort::Order;
use crate::syntax::ast::Imported;
use crate::syntax::{Span, SyntaxError};
use crate::unicode::Text;

/// What an exported name comes down to.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Binding {
    Variable(Module, u32),
    Namespace(Module),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unresolved {
    Missing,
    Ambiguous,
}

type Resolution = Result<Binding, Unresolved>;

impl Binding {
    /// Gives the mirror the binding's value, now and from now on.
    pub(super) fn feed(self, vm: &mut Vm, mirror: Mirror) -> JsResult<()> {
        let value = match self {
            Binding::Namespace(module) => module.namespace(vm)?.into(),
            Binding::Variable(module, slot) => {
                module.mirrors.borrow_mut()[slot as usize].push(mirror);
                module.touch(vm);
                module.scope.slots()[slot as usize].get()
            }
        };
        if !value.is_hole() {
            mirror.write(vm, value);
        }
        Ok(())
    }
}

impl Module {
    /// LoadRequestedModules and Link. Every import is resolved before any is bound, so a failure leaves no trace.
    pub fn link(self, vm: &mut Vm) -> JsResult<()> {
        let graph = self.load_graph(vm)?;
        let modules = || graph.iter().map(Module::known).filter(|module| module.status() == ModuleStatus::Unlinked);
        let mut bindings = Vec::new();
        for module in modules() {
            let Some(code) = module.code() else { continue };
            for (_, imported) in &code.indirect_exports {
                module.require(vm, code, imported)?;
            }
            for (slot, imported) in &code.imports {
                bindings.push((module.require(vm, code, imported)?, Mirror::Variable(module.scope, *slot)));
            }
        }
        for module in modules() {
            module.code().map(|code| module.call(vm, &code.instantiate)).transpose()?;
        }
        bindings.into_iter().try_for_each(|(binding, mirror)| binding.feed(vm, mirror))?;
        modules().for_each(|module| module.status.set(ModuleStatus::Linked));
        Ok(())
    }

    /// The unlinked modules that this one reaches, each after those that it imports.
    fn load_graph(self, vm: &mut Vm) -> JsResult<List> {
        // The modules on the path are reachable from this one, which the list keeps alive.
        let (graph, mut path, mut seen) =
            (List::from_slice(vm, &[self.into()]), vec![(self, 0)], HashSet::from([Value::from(self)]));
        while let Some((module, index)) = path.pop() {
            let Some(request) = module.code().and_then(|code| code.requests.get(index)) else {
                graph.push(vm, module);
                continue;
            };
            if index == module.requested.borrow().len() {
                check_attributes(vm, request, ErrorKind::SyntaxError)?;
                let loaded = vm.load_module(&module.name, request)?;
                // The loader may have run a script that has loaded this very request.
                if index == module.requested.borrow().len() {
                    module.requested.borrow_mut().push(loaded);
                    module.touch(vm);
                }
            }
            let requested = module.requested.borrow()[index];
            path.push((module, index + 1));
            if requested.status() == ModuleStatus::Unlinked && seen.insert(requested.into()) {
                path.push((requested, 0));
            }
        }
        graph.shift();
        Ok(graph)
    }

    fn require(self, vm: &mut Vm, code: &ModuleCode, imported: &Imported) -> JsResult<Binding> {
        let problem = match self.resolve_import(vm, imported, &mut HashSet::new())? {
            Ok(binding) => return Ok(binding),
            Err(Unresolved::Missing) => "does not provide an export named",
            Err(Unresolved::Ambiguous) => "contains conflicting star exports for name",
        };
        let (specifier, name) =
            (&code.requests[imported.request as usize].specifier, imported.name.clone().unwrap_or_default());
        let span = Span { start: imported.position, end: imported.position };
        let error = SyntaxError::new(span, format!("The requested module '{specifier}' {problem} '{name}'"));
        Err(vm.throw_syntax_error(&error, &code.evaluate.source))
    }

    fn resolve_import(
        self,
        vm: &mut Vm,
        imported: &Imported,
        seen: &mut HashSet<(Object, Text)>,
    ) -> JsResult<Resolution> {
        let exporter = self.requested.borrow()[imported.request as usize];
        imported
            .name
            .as_ref()
            .map_or(Ok(Ok(Binding::Namespace(exporter))), |name| exporter.resolve_export(vm, name, seen))
    }

    /// ResolveExport.
    pub(super) fn resolve_export(
        self,
        vm: &mut Vm,
        name: &Text,
        seen: &mut HashSet<(Object, Text)>,
    ) -> JsResult<Resolution> {
        vm.check_native_stack()?;
        let mut resolution = Err(Unresolved::Missing);
        match self.exports.get(name) {
            Some(&Export::Local(slot)) => return Ok(Ok(Binding::Variable(self, slot))),
            None if name.units() == "default" || self.star_exporters().next().is_none() => return Ok(resolution),
            _ if !seen.insert((self.object(), name.clone())) => return Ok(resolution),
            Some(Export::Indirect(imported)) => return self.resolve_import(vm, imported, seen),
            None => {}
        }
        for exporter in self.star_exporters() {
            match exporter.resolve_export(vm, name, seen)? {
                Err(Unresolved::Missing) => {}
                Ok(binding) if resolution.is_err() || resolution == Ok(binding) => resolution = Ok(binding),
                _ => return Ok(Err(Unresolved::Ambiguous)),
            }
        }
        Ok(resolution)
    }

    fn star_exporters(self) -> impl Iterator<Item = Module> {
        let request = move |index| self.code()?.star_exports.get(index).copied();
        (0..).map_while(request).map(move |request: u32| self.requested.borrow()[request as usize])
    }

    /// GetExportedNames, sorted, and with names that may not resolve.
    pub(super) fn exported_names(self) -> Vec<Text> {
        let (mut names, mut pending, mut seen) = (Vec::new(), vec![self], HashSet::from([self.object()]));
        while let Some(module) = pending.pop() {
            names.extend(module.exports.keys().cloned());
            pending.extend(module.star_exporters().filter(|exporter| seen.insert(exporter.object())));
        }
        names.order_by(|a, b| a.units().cmp(&b.units()));
        names.dedup();
        names
    }
}
