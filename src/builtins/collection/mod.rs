//! Keyed collections (section 24), and what the four of them share.

pub(super) mod iterator;
pub(super) mod map;
pub(super) mod set;
pub(super) mod weak;

pub use iterator::{MapIteratorData, SetIteratorData, standard_iteration};

use super::object::read_entry;
use crate::heap::{Trace, Tracer};
use crate::runtime::{
    Args, Entries, HashedKey, Instance, Intrinsic, IteratorRecord, JsResult, Keyed, Member, NativeFn, Object,
    OrderedTable, Payload, Typed, Value, Vm,
};
use crate::{class, throw};

/// The payload of a collection whose table has these flags.
#[repr(transparent)]
pub struct Collection<const FLAGS: u8> {
    pub entries: Entries,
}

pub type SetData = Collection<0>;
pub type MapData = Collection<{ OrderedTable::VALUES }>;
pub type WeakSetData = Collection<{ OrderedTable::WEAK }>;
pub type WeakMapData = Collection<{ OrderedTable::WEAK | OrderedTable::VALUES }>;

class!(SetData, "Set");
class!(MapData, "Map");
class!(WeakSetData, "WeakSet");
class!(WeakMapData, "WeakMap");

impl<const FLAGS: u8> Trace for Collection<FLAGS> {
    fn trace(&self, tracer: &mut Tracer) {
        self.entries.trace(tracer);
    }
}

/// CanBeHeldWeakly.
pub fn can_be_held_weakly(value: Value) -> bool {
    value.is_object() || value.as_symbol().is_some_and(|symbol| !symbol.is_registered())
}

fn is_native(function: Value, native: NativeFn) -> bool {
    function.as_object().and_then(Object::native_spec).is_some_and(|spec| std::ptr::fn_addr_eq(spec.call, native))
}

/// Fills an empty collection from the iterator of one like it, all at once. Else it makes room for a short array.
fn prefill(vm: &mut Vm, owner: Object, entries: &Entries, items: IteratorRecord, flags: u8) -> bool {
    const MOST_RESERVED: u32 = 256;
    let whole = iterator::take_whole(items, flags);
    let expected = items.iterator.as_object().and_then(Object::array_length).filter(|&length| length > 4);
    let table = whole.map(|table| table.duplicate(vm));
    let table = table.or_else(|| expected.map(|length| entries.table().copy(vm, length.min(MOST_RESERVED))));
    table.inspect(|&table| entries.replace(vm, owner, table));
    whole.is_some()
}

impl<const FLAGS: u8> Instance<Collection<FLAGS>>
where
    Collection<FLAGS>: Payload,
{
    /// The value for a key, which in a set is the key.
    #[inline(always)]
    pub fn find(self, vm: &mut Vm, key: Value) -> Option<Value> {
        let key = HashedKey::new(vm, key);
        self.entries.table().find(vm, key)
    }

    /// A set ignores the value.
    #[inline(always)]
    pub fn insert(self, vm: &mut Vm, key: Value, value: Value) -> JsResult<()> {
        let key = Collection::<FLAGS>::admit(vm, key)?;
        self.entries.insert(vm, self.object(), key, value)
    }

    #[inline(always)]
    pub fn remove(self, vm: &mut Vm, key: Value) -> bool {
        let key = HashedKey::new(vm, key);
        self.entries.remove(vm, self.object(), key)
    }

    pub fn count(self) -> u32 {
        self.entries.table().len()
    }
}

/// The methods that are the same for several classes.
impl<const FLAGS: u8> Collection<FLAGS>
where
    Collection<FLAGS>: Payload,
{
    const HAS_VALUES: bool = FLAGS & OrderedTable::VALUES != 0;

    const GET: Member = Member::typed("get", 1, Self::get, Typed::Keyed(Keyed::Get, Self::class));
    const HAS: Member = Member::typed("has", 1, Self::has, Typed::Keyed(Keyed::Has, Self::class));
    const SET: Member = Member::typed("set", 2, Self::add, Typed::Keyed(Keyed::Add, Self::class));
    const ADD: Member = Member::typed("add", 1, Self::add, Typed::Keyed(Keyed::Add, Self::class));
    const DELETE: Member = Member::typed("delete", 1, Self::delete, Typed::Keyed(Keyed::Delete, Self::class));
    const SIZE: Member = Member::typed_getter("get size", Self::size, Typed::Keyed(Keyed::Size, Self::class));

    pub fn empty(vm: &mut Vm) -> Self {
        Collection { entries: OrderedTable::new(vm, FLAGS).into() }
    }

    #[inline(always)]
    fn admit(vm: &mut Vm, key: Value) -> JsResult<HashedKey> {
        if FLAGS & OrderedTable::WEAK != 0 && !can_be_held_weakly(key) {
            throw!(
                vm,
                TypeError,
                "Invalid value used {}",
                if Self::HAS_VALUES { "as weak map key" } else { "in weak set" }
            );
        }
        Ok(HashedKey::new(vm, key))
    }

    fn construct(vm: &mut Vm, args: Args, prototype: Intrinsic) -> JsResult<Value> {
        let this = Instance::construct(vm, args, prototype, Self::empty)?;
        if args.get(0).is_nullish() {
            return Ok(this.into());
        }
        let adder = this.object().get(vm, if Self::HAS_VALUES { "set" } else { "add" })?.expect_callable(vm)?;
        let is_standard = is_native(adder.into(), Self::add);
        let items = IteratorRecord::open(vm, args.get(0))?;
        if is_standard && this.count() == 0 && prefill(vm, this.object(), &this.entries, items, FLAGS) {
            return Ok(this.into());
        }
        items.for_each(vm, &mut |vm, item| {
            let entry = if Self::HAS_VALUES { read_entry(vm, item)? } else { [item; 2] };
            match is_standard {
                true => this.insert(vm, entry[0], entry[1]),
                false => vm.call(adder, this, &entry[..1 + usize::from(Self::HAS_VALUES)]).map(drop),
            }
        })?;
        Ok(this.into())
    }

    fn get(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Ok(Instance::<Self>::this(vm, args)?.find(vm, args.get(0)).unwrap_or_default())
    }

    fn has(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Ok(Instance::<Self>::this(vm, args)?.find(vm, args.get(0)).is_some().into())
    }

    /// `set` or `add`.
    fn add(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Instance::<Self>::this(vm, args)?.insert(vm, args.get(0), args.get(1)).map(|()| args.this())
    }

    fn delete(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Ok(Instance::<Self>::this(vm, args)?.remove(vm, args.get(0)).into())
    }

    fn size(vm: &mut Vm, args: Args) -> JsResult<Value> {
        Ok(Instance::<Self>::this(vm, args)?.count().into())
    }

    fn clear(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let this = Instance::<Self>::this(vm, args)?;
        this.entries.clear(vm, this.object());
        Ok(Value::UNDEFINED)
    }

    fn get_or_insert(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let this = Instance::<Self>::this(vm, args)?;
        match this.find(vm, args.get(0)) {
            Some(value) => Ok(value),
            None => this.insert(vm, args.get(0), args.get(1)).map(|()| args.get(1)),
        }
    }

    fn get_or_insert_computed(vm: &mut Vm, args: Args) -> JsResult<Value> {
        let this = Instance::<Self>::this(vm, args)?;
        let (key, compute) = (Self::admit(vm, args.get(0))?, args.get(1).expect_callable(vm)?);
        if let Some(value) = this.entries.table().find(vm, key) {
            return Ok(value);
        }
        let value = vm.call(compute, Value::UNDEFINED, &[key.value])?;
        this.entries.insert(vm, this.object(), key, value).map(|()| value)
    }
}
