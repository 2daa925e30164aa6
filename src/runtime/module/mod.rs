//! Module records.
//!
//! An import is a copy of the exporter's variable, in the importer's own scope, so it is read like any other
//! variable. An assignment to an exported variable *publishes* the value to all its copies, namespaces included.

mod evaluate;
mod import;
mod link;
mod namespace;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

pub use namespace::NamespaceData;

use super::{
    Code, ErrorKind, FastMap, Instance, JsResult, Object, Promise, PropertyKey, Realm, Scope, ScopeInfo, Value, Vm,
};
use crate::bytecode::{FunctionInfo, ModuleCode, ScopeLayout, compile_module};
use crate::heap::{Gc, Trace, Tracer};
use crate::syntax::Source;
use crate::syntax::ast::Imported;
pub use crate::syntax::ast::ModuleRequest;
use crate::unicode::Text;
use crate::{class, traced, untraced};

/// What the host does for modules.
pub struct ModuleLoader {
    /// HostLoadImportedModule, given the name of the importing source. The same request must give the same module.
    pub load: fn(&mut Vm, referrer: &str, &ModuleRequest) -> JsResult<Module>,
    /// Fills in a module's `import.meta`.
    pub import_meta: fn(&mut Vm, Module, Object) -> JsResult<()>,
}

/// Gives a synthetic module's exports their values, through [`Module::set_export`].
pub type SyntheticSteps = fn(&mut Vm, Module, data: Value) -> JsResult<()>;

enum Body {
    Source(Box<ModuleCode>),
    Synthetic(SyntheticSteps, Value),
}

impl Trace for Body {
    fn trace(&self, tracer: &mut Tracer) {
        if let Body::Synthetic(_, data) = self {
            data.trace(tracer);
        }
    }
}

#[derive(Clone)]
enum Export {
    Local(u32),
    Indirect(Imported),
}

/// A place that mirrors an exported variable.
#[derive(Clone, Copy)]
enum Mirror {
    Variable(Gc<Scope>, u32),
    Property(Object, PropertyKey),
}

impl Mirror {
    fn write(self, vm: &mut Vm, value: Value) {
        match self {
            Mirror::Variable(scope, slot) => _ = scope.assign(vm, slot, value),
            Mirror::Property(namespace, key) => {
                _ = namespace.find(vm, key).map(|slot| namespace.write(vm, key, slot, value))
            }
        }
    }
}

impl Trace for Mirror {
    fn trace(&self, tracer: &mut Tracer) {
        match *self {
            Mirror::Variable(scope, _) => scope.trace(tracer),
            Mirror::Property(namespace, key) => (namespace, key).trace(tracer),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum ModuleStatus {
    #[default]
    Unlinked,
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

untraced!(Export, ModuleStatus, &'static ModuleLoader);

traced! {
    pub struct ModuleData {
        /// The name of the source, which is the referrer of the module's requests.
        pub name: String,
        body: Body,
        realm: Realm,
        scope: Gc<Scope>,
        exports: FastMap<Text, Export>,
        /// For each slot of the scope.
        mirrors: RefCell<Vec<Vec<Mirror>>>,
        /// The modules for the requests that have been loaded so far.
        requested: RefCell<Vec<Module>>,
        namespace: Cell<Option<Object>>,
        meta: Cell<Option<Object>>,
        status: Cell<ModuleStatus>,
        evaluation: evaluate::Evaluation,
    }

    #[derive(Default)]
    struct Modules {
        loader: Option<&'static ModuleLoader>,
        /// How many modules have started to evaluate asynchronously.
        async_count: u64,
    }
}

class!(ModuleData, "Module");

pub type Module = Instance<ModuleData>;

impl Module {
    /// ParseModule.
    pub fn parse(vm: &mut Vm, source: Rc<Source>) -> JsResult<Module> {
        let code = compile_module(source.clone(), vm.source_limits())
            .map_err(|error| vm.throw_syntax_error(&error, &source))?;
        let local = code.local_exports.iter().map(|(name, slot)| (name.clone(), Export::Local(*slot)));
        let indirect = code.indirect_exports.iter().map(|(name, from)| (name.clone(), Export::Indirect(from.clone())));
        let (layout, exports) = (code.layout.clone(), local.chain(indirect).collect());
        let module = Module::new(vm, &source.name, Body::Source(Box::new(code)), layout, exports);
        module.scope.assign(vm, 0, module.into());
        Ok(module)
    }

    /// A module with these exports, whose evaluation runs `steps`.
    pub fn synthetic(vm: &mut Vm, name: &str, exports: Vec<Text>, steps: SyntheticSteps, data: Value) -> Module {
        let slots = exports.iter().cloned().zip((0..).map(Export::Local)).collect();
        let layout = ScopeLayout { first_lexical: exports.len() as u32, names: exports };
        Module::new(vm, name, Body::Synthetic(steps, data), Rc::new(layout), slots)
    }

    /// CreateDefaultExportSyntheticModule, as for JSON.
    pub fn with_default_export(vm: &mut Vm, name: &str, value: Value) -> Module {
        let steps: SyntheticSteps = |vm, module, value| {
            module.set_export(vm, &"default".into(), value);
            Ok(())
        };
        Module::synthetic(vm, name, vec!["default".into()], steps, value)
    }

    fn new(vm: &mut Vm, name: &str, body: Body, layout: Rc<ScopeLayout>, exports: FastMap<Text, Export>) -> Module {
        let info = ScopeInfo::new(vm, layout);
        let data = ModuleData {
            name: name.into(),
            body,
            realm: vm.realm,
            scope: Scope::new(vm, info, Value::UNDEFINED),
            exports,
            mirrors: vec![Vec::new(); info.len as usize].into(),
            requested: RefCell::default(),
            namespace: None.into(),
            meta: None.into(),
            status: Cell::default(),
            evaluation: evaluate::Evaluation::default(),
        };
        Module::with_prototype(vm, None, data)
    }

    pub fn status(self) -> ModuleStatus {
        self.status.get()
    }

    /// SetSyntheticModuleExport. A name that the module does not export is ignored.
    pub fn set_export(self, vm: &mut Vm, name: &Text, value: Value) {
        if let Some(&Export::Local(slot)) = self.exports.get(name) {
            self.scope.assign(vm, slot, value);
            self.publish(vm, slot);
        }
    }

    /// Copies an exported variable to its mirrors.
    pub fn publish(self, vm: &mut Vm, slot: u32) {
        let value = self.scope.slots()[slot as usize].get();
        self.mirrors.borrow()[slot as usize].iter().for_each(|mirror| mirror.write(vm, value));
    }

    /// `import.meta`.
    pub fn meta(self, vm: &mut Vm) -> JsResult<Object> {
        if let Some(meta) = self.meta.get() {
            return Ok(meta);
        }
        let meta = Object::new(vm, None, ());
        if let Some(loader) = vm.state::<Modules>().loader {
            (loader.import_meta)(vm, self, meta)?;
        }
        self.store(vm, &self.meta, Some(meta));
        Ok(meta)
    }

    /// Loads, links and evaluates the module and all that it imports.
    pub fn run(self, vm: &mut Vm) -> JsResult<Promise> {
        self.link(vm)?;
        self.evaluate(vm)
    }

    /// The modules that this one asks for, in order. They have been loaded if it is linked.
    pub fn requested(self) -> impl Iterator<Item = Module> {
        (0..).map_while(move |index| self.requested.borrow().get(index).copied())
    }

    fn call(self, vm: &mut Vm, function: &Rc<FunctionInfo>) -> JsResult<Value> {
        let code = Code::new(vm, function.clone(), self.realm);
        let closure = vm.new_closure(code, Value::cell(self.scope));
        vm.call(closure, Value::UNDEFINED, &[])
    }
}

impl ModuleData {
    /// `None` for a synthetic module.
    pub fn code(&self) -> Option<&ModuleCode> {
        match &self.body {
            Body::Source(code) => Some(code),
            Body::Synthetic(..) => None,
        }
    }
}

/// AllImportAttributesSupported. What a `type` may be is up to the loader.
fn check_attributes(vm: &mut Vm, request: &ModuleRequest, kind: ErrorKind) -> JsResult<()> {
    match request.attributes.iter().find(|(key, _)| key.units() != "type") {
        Some((key, value)) => {
            Err(vm.throw_error(kind, &format!("Import attribute \"{key}\" with value \"{value}\" is not supported")))
        }
        None => Ok(()),
    }
}

impl Vm {
    /// Without a loader, every import fails.
    pub fn set_module_loader(&mut self, loader: &'static ModuleLoader) {
        self.state::<Modules>().loader = Some(loader);
    }

    pub fn has_module_loader(&mut self) -> bool {
        self.state::<Modules>().loader.is_some()
    }

    fn load_module(&mut self, referrer: &str, request: &ModuleRequest) -> JsResult<Module> {
        match self.state::<Modules>().loader {
            Some(loader) => (loader.load)(self, referrer, request),
            None => {
                crate::throw!(self, TypeError, "Cannot import '{}': modules cannot be loaded here", request.specifier)
            }
        }
    }
}
