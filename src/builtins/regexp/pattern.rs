//! Compiled patterns, which RegExp objects share, and what a VM keeps for all of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::legacy::LastMatch;
use crate::heap::{Gc, Trace, Tracer};
use crate::regexp::{Flags, Matcher, Regexp};
use crate::runtime::{
    ArrayData, Attrs, Class, Intrinsic, JsResult, JsString, Object, Payload, Property, Realm, Shape, Value, Vm,
};
use crate::unicode::Units;
use crate::{class, error, traced, untraced};

/// The cache has this many sets of two patterns.
const CACHE_SETS: usize = 128;

pub struct Compiled {
    pub regexp: Regexp,
    /// The VM's one matcher. It holds the groups of a match until the next search, so they are read before any script
    /// runs.
    pub matcher: Rc<RefCell<Matcher>>,
}

untraced!(Rc<RefCell<Matcher>>);

impl Trace for Rc<Compiled> {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.weigh(self.regexp.size());
    }
}

traced! {
    /// Its first slot is `lastIndex`.
    pub struct RegExpData {
        pub(super) pattern: Pattern,
    }

    /// An object that no script sees. It alone needs a finalizer, so that RegExp objects are cheap.
    #[derive(Clone, Copy)]
    pub(super) struct Pattern {
        holder: Object,
    }

    struct PatternData {
        source: JsString,
        compiled: Rc<Compiled>,
        /// That of the `groups` objects, once one has been made and has not become a dictionary.
        groups_shape: Option<Gc<Shape>>,
    }

    #[derive(Clone, Copy)]
    pub(super) struct Shapes {
        realm: Realm,
        /// Of a RegExp object that has nothing but a writable `lastIndex`.
        pub regexp: Gc<Shape>,
        /// Of an array with `index`, `input` and `groups`.
        pub result: Gc<Shape>,
    }

    #[derive(Default)]
    pub(super) struct State {
        matcher: Option<Rc<RefCell<Matcher>>>,
        /// The more recently used of each set comes first.
        cache: Vec<[Option<Pattern>; 2]>,
        shapes: Option<Shapes>,
        pub last_match: Option<LastMatch>,
        /// `RegExp.input`.
        pub input: Option<JsString>,
    }
}

class!(RegExpData, "RegExp");
class!(PatternData, "Pattern");

/// The matcher that runs all of the VM's patterns, and holds their machine code.
pub fn shared_matcher(vm: &mut Vm) -> Rc<RefCell<Matcher>> {
    let (settings, max_memory) = (vm.regexp_settings, vm.max_scratch());
    let new = || {
        let mut matcher = Matcher::new(settings);
        matcher.max_memory = max_memory;
        Rc::new(RefCell::new(matcher))
    };
    Rc::clone(vm.state::<State>().matcher.get_or_insert_with(new))
}

impl Shapes {
    /// Those of the current realm.
    #[inline(always)]
    pub fn current(vm: &mut Vm) -> Shapes {
        let realm = vm.realm;
        vm.state::<State>().shapes.filter(|shapes| shapes.realm == realm).unwrap_or_else(|| Shapes::new(vm))
    }

    #[cold]
    fn new(vm: &mut Vm) -> Shapes {
        let mut shape = |class: &'static Class, prototype, names: &[&'static str], attrs| {
            let prototype = vm.intrinsic(prototype);
            names.iter().fold(Shape::initial(vm, class, Some(prototype), names.len()), |shape, &name| {
                let key = vm.key(name);
                Shape::extended(shape, vm, key, attrs).expect("objects get these properties before any others")
            })
        };
        let regexp = shape(RegExpData::class(), Intrinsic::RegExpPrototype, &["lastIndex"], Attrs::WRITABLE);
        let result = shape(ArrayData::class(), Intrinsic::ArrayPrototype, &["index", "input", "groups"], Attrs::ALL);
        let shapes = Shapes { realm: vm.realm, regexp, result };
        *vm.state::<State>().shapes.insert(shapes)
    }
}

impl Pattern {
    /// The pattern of a RegExp object.
    #[inline(always)]
    pub fn of(vm: &Vm, value: Value) -> Option<Pattern> {
        Some(value.as_object()?.data::<RegExpData>(vm)?.pattern)
    }

    /// The conversions and checks of RegExpInitialize.
    pub fn from_values(vm: &mut Vm, source: Value, flags: Value) -> JsResult<Pattern> {
        let mut convert = |value: Value| value.defined().map_or(Ok(vm.names.empty), |value| value.to_string(vm));
        let (source, flags) = (convert(source)?, convert(flags)?);
        let flags = flags.units(vm);
        Pattern::new(vm, source, flags)
    }

    fn new(vm: &mut Vm, source: JsString, flags: Units) -> JsResult<Pattern> {
        let flags = Flags::parse(flags).map_err(|error| error!(vm, SyntaxError, "{error}"))?;
        let index = (source.hash_code(vm) as usize + usize::from(flags.0)) % CACHE_SETS;
        let cache = &mut vm.state::<State>().cache;
        cache.resize(CACHE_SETS, [None; 2]);
        let set = cache[index];
        let mut fits =
            |way: Option<Pattern>| way.filter(|way| way.flags(vm) == flags && way.source(vm).equals(vm, source));
        if let Some(pattern) = fits(set[0]) {
            return Ok(pattern);
        }
        let pattern = fits(set[1]).map_or_else(|| Pattern::compile(vm, source, flags), Ok)?;
        // A full cache takes an eighth of the heap at most.
        if pattern.data(vm).compiled.regexp.size() * 2 * CACHE_SETS <= vm.heap.limit() / 8 {
            vm.state::<State>().cache[index] = [Some(pattern), set[0]];
        }
        Ok(pattern)
    }

    fn compile(vm: &mut Vm, source: JsString, flags: Flags) -> JsResult<Pattern> {
        let (units, is_refused) = (source.units(vm), Cell::new(false));
        let permit = |size| {
            is_refused.set(size > vm.max_scratch() || vm.is_interrupted());
            !is_refused.get()
        };
        let regexp = Regexp::with_permit(units, flags, &permit)
            .map_err(|error| if is_refused.get() { vm.exhausted() } else { error!(vm, SyntaxError, "{error}") })?;
        vm.heap.charge(regexp.size());
        let compiled = Rc::new(Compiled { regexp, matcher: shared_matcher(vm) });
        Ok(Pattern { holder: Object::new(vm, None, PatternData { source, compiled, groups_shape: None }) })
    }

    #[inline(always)]
    fn data(self, vm: &Vm) -> &PatternData {
        self.holder.data(vm).expect("a pattern holds its data")
    }

    pub fn source(self, vm: &Vm) -> JsString {
        self.data(vm).source
    }

    pub fn flags(self, vm: &Vm) -> Flags {
        self.data(vm).compiled.regexp.flags()
    }

    #[inline(always)]
    pub fn compiled(self, vm: &Vm) -> Rc<Compiled> {
        Rc::clone(&self.data(vm).compiled)
    }

    /// An object without a prototype, with a slot for each group name.
    pub fn new_groups(self, vm: &mut Vm) -> Object {
        const BLANKS: [Value; 32] = [Value::UNDEFINED; 32];
        if let Some(shape) = self.data(vm).groups_shape
            && let Some(blanks) = BLANKS.get(..shape.slot_count() as usize)
        {
            return Object::with_slots(&mut vm.heap, shape, (), blanks);
        }
        let object = Object::new(vm, None, ());
        for named in self.compiled(vm).regexp.names() {
            let key = vm.intern(named.name.units());
            object.add(vm, key, Property::data(Value::UNDEFINED, Attrs::ALL));
        }
        if let Some(data) = self.holder.data_mut::<PatternData>(vm) {
            data.groups_shape = Some(object.shape()).filter(|shape| !shape.is_dictionary);
        }
        object
    }

    /// A new RegExp object.
    #[inline]
    pub fn instantiate(self, vm: &mut Vm) -> Object {
        let shape = Shapes::current(vm).regexp;
        Object::with_slots(&mut vm.heap, shape, RegExpData { pattern: self }, &[Value::int(0)])
    }

    pub fn instantiate_inheriting(self, vm: &mut Vm, prototype: Object) -> Object {
        if prototype == vm.intrinsic(Intrinsic::RegExpPrototype) {
            return self.instantiate(vm);
        }
        let object = Object::new(vm, Some(prototype), RegExpData { pattern: self });
        object.add(vm, "lastIndex", Property::data(0, Attrs::WRITABLE));
        object
    }
}

pub fn compile_literal(vm: &mut Vm, source: Units, flags: Units) -> JsResult<Object> {
    let source = vm.string(source);
    Ok(Pattern::new(vm, source, flags)?.instantiate(vm))
}

/// `template` came from [`compile_literal`].
pub fn clone_literal(vm: &mut Vm, template: Object) -> Object {
    let pattern = Pattern::of(vm, template.into()).expect("a template is a RegExp object");
    Object::with_slots(&mut vm.heap, template.shape(), RegExpData { pattern }, &[Value::int(0)])
}
