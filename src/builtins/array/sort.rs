//! `sort` and `toSorted`. They sort a copy, so no comparator can disturb them.

use std::ops::Range;

use super::copy::append_filled;
use super::mutate::write_back;
use super::{reserve, this_and_length};
use crate::builtins::hosted::{Script, hosted, looping};
use crate::runtime::{
    Args, Builtin, ElementsKind, Intrinsic, JsResult, List, MAX_DENSE_LENGTH, Member, NativeSpec, Object, Value, Vm,
};
use crate::throw;

static SORT: Script =
    Script { text: include_str!("sort.js"), helpers: &[hosted!(SORT, "sortRun"), hosted!(SORT, "merge")] };

pub static MERGE_SORT: Builtin = match looping!(SORT, "mergeSort", 3) {
    Member::Method(spec, _) => Builtin::function(spec),
    _ => unreachable!(),
};

/// Sorts an array without holes that no script knows. Gives that array or another.
pub fn merge_sort(vm: &mut Vm, items: Object, comparator: Value) -> JsResult<Object> {
    /// `mergeSort` needs no spare array for this many items.
    const ONE_RUN: usize = 32;
    let (count, spare) = (items.element_storage().len(), vm.new_array(&[]));
    if count > ONE_RUN {
        spare.extend_dense_from(vm, items, 0..count);
    }
    let (sort, ends) = (vm.intrinsic(Intrinsic::MergeSort), vm.new_array(&[]));
    ends.resize_dense(vm, count / ONE_RUN + 2);
    ends.fill_dense(vm, 0..count / ONE_RUN + 2, Value::int(0));
    // The receiver only tells how much work there is.
    vm.call(sort, items, &[items.into(), spare.into(), ends.into(), comparator])?.expect_object(vm)
}

/// Orders integers as their decimal texts: by sign, by the digits padded on the right, and by their number.
fn decimal_order(int: i32) -> u64 {
    let digits = int.unsigned_abs().checked_ilog10().unwrap_or(0);
    u64::from(int >= 0) << 63 | (u64::from(int.unsigned_abs()) * 10u64.pow(9 - digits)) << 4 | u64::from(digits)
}

/// Sorts ever longer runs, so that an interrupt waits for one merge at most. `sort` must make use of sorted runs.
fn in_stages(vm: &mut Vm, len: usize, sort: &mut dyn FnMut(&mut Vm, Range<usize>)) -> JsResult<()> {
    for width in (17..).map(|stage| 1 << stage) {
        for start in (0..len).step_by(width) {
            sort(vm, start..len.min(start + width));
            vm.check_interrupt()?;
        }
        if width >= len {
            break;
        }
    }
    Ok(())
}

/// The default order as a comparator, each call of which is followed by a safepoint.
static COMPARE_AS_STRINGS: NativeSpec = NativeSpec::new("", 2, |vm, args| {
    let (a, b) = (args.get(0).to_string(vm)?, args.get(1).to_string(vm)?);
    Ok(Value::int(a.units(vm).cmp(&b.units(vm)) as i32))
});

fn sort_as_strings(vm: &mut Vm, items: Object) -> JsResult<Object> {
    /// Strings can share their text, so this many code units to compare need little memory.
    const MOST_UNPOLLED: usize = 1 << 27;
    let len = items.element_storage().len();
    if items.elements_kind().content() == ElementsKind::INT32 {
        let key = |item: &Value| item.as_int().map_or(0, decimal_order);
        return in_stages(vm, len, &mut |vm, run| items.rearrange_dense(vm)[run].sort_by_cached_key(key))
            .map(|()| items);
    }
    let (names, mut units) = (List::with_capacity(vm, len), 0);
    for item in (0..).map_while(|index| items.dense_element(index)) {
        let name = item.to_string(vm)?;
        names.push(vm, name);
        units += name.len();
        vm.poll()?;
    }
    if units > MOST_UNPOLLED.min(vm.heap.limit()) {
        let comparator = vm.new_native(&COMPARE_AS_STRINGS, [Value::UNDEFINED; 2]);
        return merge_sort(vm, items, comparator.into());
    }
    // Most comparisons are settled by the first few code units, which lie beside the item.
    let mut keyed = Vec::with_capacity(names.len());
    for (name, item) in names.iter().filter_map(Value::as_string).zip(items.element_storage().cells()) {
        let units = name.units(vm);
        let prefix = (0..4).fold(0, |prefix, index| prefix << 16 | u64::from(units.get(index).unwrap_or(0)));
        keyed.push(((prefix, units), item.get()));
    }
    in_stages(vm, len, &mut |_, run| keyed[run].sort_by(|a, b| a.0.cmp(&b.0)))?;
    items.rearrange_dense(vm).iter_mut().zip(keyed).for_each(|(place, (_, item))| *place = item);
    Ok(items)
}

/// SortIndexedProperties. Holes are dropped, or else read as `undefined`.
fn sorted(vm: &mut Vm, object: Object, length: u64, comparator: Value, skip_holes: bool) -> JsResult<Object> {
    let mut items = reserve(vm, if skip_holes { object.element_storage().len() as u64 } else { length })?;
    let mut undefined = 0;
    if object.is_packed_array(vm) && !object.dense_elements(vm).contains(&Value::UNDEFINED) {
        append_filled(vm, items, object, 0..length)?;
    } else {
        for index in 0..length {
            match if skip_holes { object.get_if_present(vm, index)? } else { Some(object.get(vm, index)?) } {
                Some(_) if items.element_storage().len() + undefined == MAX_DENSE_LENGTH => {
                    throw!(vm, RangeError, "Invalid array length")
                }
                Some(Value::UNDEFINED) => undefined += 1,
                Some(item) => items.push_dense(vm, item),
                None => {}
            }
            vm.poll()?;
        }
    }
    match comparator.defined() {
        _ if items.element_storage().len() < 2 => {}
        Some(comparator) => items = merge_sort(vm, items, comparator)?,
        None => items = sort_as_strings(vm, items)?,
    }
    (0..undefined).for_each(|_| items.push_dense(vm, Value::UNDEFINED));
    Ok(items)
}

fn comparator(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let comparator = args.get(0);
    if !comparator.is_undefined() && !comparator.is_callable() {
        let found = comparator.describe(vm);
        throw!(vm, TypeError, "The comparison function must be either a function or undefined: {found}");
    }
    Ok(comparator)
}

pub fn sort(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (comparator, (object, length)) = (comparator(vm, args)?, this_and_length(vm, args)?);
    let items = sorted(vm, object, length, comparator, true)?;
    write_back(vm, object, length, items).map(|()| object.into())
}

pub fn to_sorted(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (comparator, (object, length)) = (comparator(vm, args)?, this_and_length(vm, args)?);
    sorted(vm, object, length, comparator, false).map(Value::from)
}
