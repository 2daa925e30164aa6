//! `Iterator.zip` and `Iterator.zipKeyed`.

use super::helper::{Advance, Helper, HelperData, close_all, with_record};
use super::{choose, open_flattenable};
use crate::runtime::{Args, Attrs, IteratorRecord, JsResult, List, Object, Property, Value, Vm};
use crate::throw;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

const MODES: [Mode; 3] = [Mode::Shortest, Mode::Longest, Mode::Strict];

/// What a zip is made of. The keys stay empty for `zip`, and the padding may be shorter than the iterators.
#[derive(Clone, Copy)]
struct Parts {
    iterators: List,
    keys: List,
    padding: List,
}

impl Parts {
    fn add(self, vm: &mut Vm, source: Value) -> JsResult<()> {
        let IteratorRecord { iterator, next } = open_flattenable(vm, source)?;
        self.iterators.as_array().extend_dense(vm, &[iterator, next]);
        Ok(())
    }
}

/// Reads the iterables, and the padding if there is any.
type Gather = fn(&mut Vm, Parts, Object, Option<Object>) -> JsResult<()>;

fn start(vm: &mut Vm, args: Args, gather: Gather, advance: Advance) -> JsResult<Value> {
    let (iterables, mut mode, mut padding) = (args.get(0).expect_object(vm)?, 0, None);
    if let Some(options) = args.get(1).defined() {
        let name = options.expect_object(vm)?.get(vm, "mode")?;
        mode = choose(vm, name, &["shortest", "longest", "strict"])?;
        if MODES[mode] == Mode::Longest {
            padding = options.get(vm, "padding")?.defined().map(|padding| padding.expect_object(vm)).transpose()?;
        }
    }
    let parts = Parts { iterators: List::new(vm), keys: List::new(vm), padding: List::new(vm) };
    if let Err(throw) = gather(vm, parts, iterables, padding) {
        close_all(vm, parts.iterators, Err(throw))?;
    }
    let lists = List::from_slice(vm, &[parts.keys, parts.padding].map(|list| list.as_array().into()));
    let helper = HelperData::new(IteratorRecord::default(), advance).with(lists.as_array(), mode as f64);
    helper.with_others(parts.iterators).finish(vm)
}

fn parts_of(helper: Helper) -> Parts {
    let list = |index| List::from_value(List::from_value(helper.argument)?.get(index)?);
    let parts = || Some(Parts { iterators: helper.others?, keys: list(0)?, padding: list(1)? });
    parts().expect("a zip has its lists")
}

pub fn zip(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let gather: Gather = |vm, parts, iterables, padding| {
        let mut input = IteratorRecord::open(vm, iterables.into())?;
        while let Some(source) = input.step(vm)? {
            parts.add(vm, source).or_else(|throw| {
                close_all(vm, parts.iterators, Err(throw)).map_err(|throw| input.close_after(vm, throw))
            })?;
            vm.poll()?;
        }
        let Some(padding) = padding else { return Ok(()) };
        let mut padding = IteratorRecord::open(vm, padding.into())?;
        for _ in 0..parts.iterators.len() / 2 {
            let value = padding.step(vm)?;
            parts.padding.push(vm, value.unwrap_or_default());
        }
        padding.close(vm)
    };
    start(vm, args, gather, |vm, helper| Ok(next_row(vm, helper)?.map(|row| row.as_array().into())))
}

pub fn zip_keyed(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let gather: Gather = |vm, parts, iterables, padding| {
        for key in iterables.own_keys(vm)?.keys() {
            if iterables.get_own_property(vm, key)?.is_some_and(Property::is_enumerable)
                && let Some(source) = iterables.get(vm, key)?.defined()
            {
                parts.keys.push_key(vm, key);
                parts.add(vm, source)?;
            }
        }
        let Some(padding) = padding else { return Ok(()) };
        parts.keys.keys().try_for_each(|key| padding.get(vm, key).map(|value| parts.padding.push(vm, value)))
    };
    start(vm, args, gather, |vm, helper| {
        let Some(row) = next_row(vm, helper)? else { return Ok(None) };
        let record = Object::new(vm, None, ());
        for (key, value) in parts_of(helper).keys.keys().zip(row.iter()) {
            record.add(vm, key, Property::data(value, Attrs::ALL));
        }
        Ok(Some(record.into()))
    })
}

/// One turn of IteratorZip.
fn next_row(vm: &mut Vm, helper: Helper) -> JsResult<Option<List>> {
    let (Parts { iterators, padding, .. }, mode) = (parts_of(helper), MODES[helper.count.get() as usize]);
    let count = iterators.len() / 2;
    let (row, mut has_value) = (List::with_capacity(vm, count), false);
    for index in 0..count {
        let value = with_record(vm, iterators, index, IteratorRecord::step)?;
        match (value, mode) {
            (Some(_), _) => has_value = true,
            (None, Mode::Longest) => {}
            (None, Mode::Shortest) => return close_all(vm, iterators, Ok(())).map(|()| None),
            (None, Mode::Strict) => {
                for other in 1..count {
                    if index > 0 || with_record(vm, iterators, other, IteratorRecord::skip)? {
                        throw!(vm, TypeError, "The iterators have different lengths");
                    }
                }
                return Ok(None);
            }
        }
        row.push(vm, value.or(padding.get(index)).unwrap_or_default());
    }
    Ok(has_value.then_some(row))
}
