//! The static tables from which built-in objects are made.

use super::{Attrs, Intrinsic, MakeValue, NativeFn, NativeSpec, Object, Property, Typed, Value, Vm};

pub struct Builtin {
    pub base: Base,
    /// The object's prototype.
    pub parent: Option<Intrinsic>,
    pub members: &'static [Member],
}

pub enum Base {
    Object,
    Function(NativeSpec),
    Constructor(NativeSpec),
    /// Makes the object, given its prototype.
    Custom(fn(&mut Vm, Option<Object>) -> Object),
}

/// A property. A name such as `"[Symbol.iterator]"` stands for the well-known symbol.
#[derive(Clone, Copy)]
pub enum Member {
    Method(NativeSpec, Attrs),
    /// The getter is named `"get x"`, and the setter `"set x"`.
    Getter(NativeSpec),
    Accessor(&'static [NativeSpec; 2]),
    /// An accessor that always throws.
    Restricted(&'static str),
    /// A constant.
    Number(&'static str, f64),
    Text(&'static str, &'static str, Attrs),
    Intrinsic(&'static str, Intrinsic, Attrs),
    /// The first name gets the value of the earlier member with the second.
    Alias(&'static str, &'static str),
    /// Made on first use, from the name's position in the table.
    Lazy(&'static str, MakeValue, Attrs),
}

impl Builtin {
    /// An ordinary object that inherits from `Object.prototype`.
    pub const fn object(members: &'static [Member]) -> Builtin {
        Builtin { base: Base::Object, parent: Some(Intrinsic::ObjectPrototype), members }
    }

    pub const fn function(spec: NativeSpec) -> Builtin {
        Builtin { base: Base::Function(spec), parent: Some(Intrinsic::FunctionPrototype), members: &[] }
    }

    pub const fn constructor(spec: NativeSpec, members: &'static [Member]) -> Builtin {
        Builtin { base: Base::Constructor(spec), parent: Some(Intrinsic::FunctionPrototype), members }
    }

    pub const fn inheriting(mut self, parent: Option<Intrinsic>) -> Builtin {
        self.parent = parent;
        self
    }

    pub const fn made_by(mut self, make: fn(&mut Vm, Option<Object>) -> Object) -> Builtin {
        self.base = Base::Custom(make);
        self
    }
}

impl Member {
    pub const fn method(name: &'static str, length: u8, call: NativeFn) -> Member {
        Member::Method(NativeSpec::new(name, length, call), Attrs::HIDDEN)
    }

    /// A method that traces or `for-of` can use without a generic call.
    pub const fn typed(name: &'static str, length: u8, call: NativeFn, typed: Typed) -> Member {
        Member::Method(NativeSpec::new(name, length, call).typed(typed), Attrs::HIDDEN)
    }

    /// `name` includes the prefix: `"get size"`.
    pub const fn getter(name: &'static str, call: NativeFn) -> Member {
        Member::Getter(NativeSpec::new(name, 0, call))
    }

    pub const fn typed_getter(name: &'static str, call: NativeFn, typed: Typed) -> Member {
        Member::Getter(NativeSpec::new(name, 0, call).typed(typed))
    }

    pub const fn prototype(which: Intrinsic) -> Member {
        Member::Intrinsic("prototype", which, Attrs::NONE)
    }

    pub const fn constructor(which: Intrinsic) -> Member {
        Member::Intrinsic("constructor", which, Attrs::HIDDEN)
    }

    pub const fn tag(text: &'static str) -> Member {
        Member::Text("[Symbol.toStringTag]", text, Attrs::CONFIGURABLE)
    }

    pub const SPECIES: Member = Member::getter("get [Symbol.species]", |_, args| Ok(args.this()));

    fn instantiate(&'static self, vm: &mut Vm, holder: Object, position: usize) -> (&'static str, Property) {
        let function = |vm: &mut Vm, spec| Value::from(vm.new_native(spec, [Value::UNDEFINED; 2]));
        let accessor = |vm: &mut Vm, getter: &'static NativeSpec, setter: Option<&'static NativeSpec>| {
            let (get, set) = (function(vm, getter), setter.map(|setter| function(vm, setter)).unwrap_or_default());
            (&getter.name["get ".len()..], Property::accessor(vm, get, set, Attrs::CONFIGURABLE))
        };
        match *self {
            Member::Method(ref spec, attrs) => (spec.name, Property::data(function(vm, spec), attrs)),
            Member::Getter(ref getter) => accessor(vm, getter, None),
            Member::Accessor([getter, setter]) => accessor(vm, getter, Some(setter)),
            Member::Restricted(name) => {
                let thrower = vm.intrinsic(Intrinsic::ThrowTypeError).into();
                (name, Property::accessor(vm, thrower, thrower, Attrs::CONFIGURABLE))
            }
            Member::Number(name, number) => (name, Property::data(number, Attrs::NONE)),
            Member::Text(name, text, attrs) => (name, Property::data(vm.string(text), attrs)),
            Member::Intrinsic(name, which, attrs) => {
                let make: MakeValue =
                    |vm, which| vm.intrinsic(Intrinsic::ALL[which.as_int().unwrap_or(0) as usize]).into();
                (name, Property::lazy(vm, make, Value::int(which as i32), attrs))
            }
            Member::Alias(name, original) => {
                let original = vm.key(original);
                (name, holder.ordinary_get_own_property(vm, original).expect("an alias follows its original"))
            }
            Member::Lazy(name, make, attrs) => (name, Property::lazy(vm, make, position.into(), attrs)),
        }
    }
}

impl Object {
    /// Adds the members, none of which the object has yet.
    pub fn add_members(self, vm: &mut Vm, members: &'static [Member]) {
        self.reserve_properties(vm, members.len());
        for (position, member) in members.iter().enumerate() {
            let (name, property) = member.instantiate(vm, self, position);
            self.add(vm, name, Property { attrs: property.attrs | Attrs::ORIGINAL, ..property });
        }
    }
}

impl Vm {
    #[cold]
    pub(super) fn make_intrinsic(&mut self, which: Intrinsic) -> Object {
        let builtin = (self.hooks.define)(which);
        let parent = builtin.parent.map(|parent| self.intrinsic(parent));
        // Making the parent's methods may have needed this very object.
        if let Some(object) = self.existing_intrinsic(which) {
            return object;
        }
        let object = match &builtin.base {
            Base::Object => Object::new(self, parent, ()),
            Base::Function(spec) | Base::Constructor(spec) => self.new_native_inheriting(spec, parent),
            Base::Custom(make) => make(self, parent),
        };
        if let Base::Constructor(_) = builtin.base {
            object.make_constructor();
        }
        self.register_intrinsic(which, object);
        if which != Intrinsic::Global {
            object.header().add(Object::BUILTIN);
        }
        object.add_members(self, builtin.members);
        object.watch(self);
        object
    }
}
