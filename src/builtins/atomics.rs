//! The Atomics object (§25.4). A VM is one agent, whose memory nothing else sees, so plain accesses are atomic.

use std::time::{Duration, Instant};

use crate::runtime::{
    Args, ArrayBuffer, Builtin, ElementType, JsResult, Member, NativeSpec, Promise, Span, TypedArray, Value, Vm,
};
use crate::{error, throw, traced, untraced};

/// How long `wait` sleeps before it looks for an interrupt.
const WAIT_SLICE: Duration = Duration::from_millis(5);
/// A timeout of more than a century is none.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(1 << 32);

pub static ATOMICS: Builtin = Builtin::object(&[
    Member::method("load", 2, |vm, args| Place::new(vm, args)?.update(vm, &|old| old)),
    Member::method("store", 3, store),
    Member::method("add", 3, |vm, args| combine(vm, args, u64::wrapping_add)),
    Member::method("sub", 3, |vm, args| combine(vm, args, u64::wrapping_sub)),
    Member::method("and", 3, |vm, args| combine(vm, args, |old, operand| old & operand)),
    Member::method("or", 3, |vm, args| combine(vm, args, |old, operand| old | operand)),
    Member::method("xor", 3, |vm, args| combine(vm, args, |old, operand| old ^ operand)),
    Member::method("exchange", 3, |vm, args| combine(vm, args, |_, operand| operand)),
    Member::method("compareExchange", 4, compare_exchange),
    Member::method("isLockFree", 1, |vm, args| Ok([1.0, 2.0, 4.0, 8.0].contains(&args.get(0).to_integer(vm)?).into())),
    Member::method("wait", 4, wait),
    Member::method("waitAsync", 4, wait_async),
    Member::method("notify", 3, notify),
    Member::method("pause", 0, pause),
    Member::tag("Atomics"),
]);

/// An element of an integer array.
#[derive(Clone, Copy)]
struct Place {
    array: TypedArray,
    index: usize,
}

impl Place {
    fn new(vm: &mut Vm, args: Args) -> JsResult<Place> {
        let is_integer =
            |array: TypedArray| !array.element().is_float() && array.element() != ElementType::Uint8Clamped;
        Place::in_array(vm, args, is_integer, "an integer typed array")
    }

    #[inline]
    fn in_array(vm: &mut Vm, args: Args, fits: fn(TypedArray) -> bool, what: &str) -> JsResult<Place> {
        let array =
            TypedArray::of(args.get(0)).filter(|&array| fits(array)).ok_or_else(|| args.get(0).is_not(vm, what))?;
        let (len, index) = (array.checked_len(vm)?, args.get(1).to_index(vm, "atomic access index")? as usize);
        if index >= len {
            throw!(vm, RangeError, "Invalid atomic access index");
        }
        Ok(Place { array, index })
    }

    /// Where the element is in its buffer.
    fn offset(self) -> usize {
        self.array.byte_offset() + self.index * self.array.element().size()
    }

    /// Converts an operand to the element's bits.
    fn encode(self, vm: &mut Vm, operand: Value) -> JsResult<u64> {
        self.array.element().encode(vm, operand)
    }

    /// RevalidateAtomicAccess: the element's bytes, and their value.
    #[inline(always)]
    fn read(self, vm: &mut Vm) -> JsResult<(Span, u64)> {
        let size = self.array.element().size();
        let span = self.array.checked_span(vm)?.clip(self.index * size..usize::MAX);
        Ok((span, span.load(vm, 0, size).ok_or_else(|| error!(vm, RangeError, "Invalid atomic access index"))?))
    }

    /// Changes the element, and gives its old value.
    fn update(self, vm: &mut Vm, change: &dyn Fn(u64) -> u64) -> JsResult<Value> {
        let ((span, old), element) = (self.read(vm)?, self.array.element());
        span.store(vm, 0, element.size(), change(old));
        Ok(element.decode(vm, old))
    }
}

fn combine(vm: &mut Vm, args: Args, operation: fn(u64, u64) -> u64) -> JsResult<Value> {
    let place = Place::new(vm, args)?;
    let operand = place.encode(vm, args.get(2))?;
    place.update(vm, &|old| operation(old, operand))
}

fn store(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let (place, value) = (Place::new(vm, args)?, args.get(2));
    let value =
        if place.array.element().is_bigint() { value.to_bigint(vm)?.into() } else { value.to_integer(vm)?.into() };
    let bits = place.encode(vm, value)?;
    place.update(vm, &|_| bits).map(|_| value)
}

fn compare_exchange(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let place = Place::new(vm, args)?;
    let (expected, replacement) = (place.encode(vm, args.get(2))?, place.encode(vm, args.get(3))?);
    place.update(vm, &|old| if old == expected { replacement } else { old })
}

fn pause(vm: &mut Vm, args: Args) -> JsResult<Value> {
    match args.get(0).defined() {
        Some(count) if !count.as_number().is_some_and(|count| count.fract() == 0.0) => {
            Err(count.is_not(vm, "an integer"))
        }
        _ => Ok(Value::UNDEFINED),
    }
}

fn is_waitable(array: TypedArray) -> bool {
    matches!(array.element(), ElementType::Int32 | ElementType::BigInt64)
}

/// The start of DoWait: the place and the timeout, if the place has the expected value.
fn start_wait(vm: &mut Vm, args: Args) -> JsResult<Option<(Place, Duration)>> {
    let is_shared =
        |array: TypedArray| is_waitable(array) && array.existing_buffer().is_some_and(ArrayBuffer::is_shared);
    let place = Place::in_array(vm, args, is_shared, "a shared Int32Array or BigInt64Array")?;
    let (expected, seconds) = (place.encode(vm, args.get(2))?, args.get(3).to_number(vm)? / 1000.0);
    let timeout = Duration::try_from_secs_f64(seconds.clamp(0.0, f64::INFINITY)).unwrap_or(Duration::MAX);
    Ok((place.read(vm)?.1 == expected).then_some((place, timeout)))
}

/// With no other agent to notify it, this is a sleep.
fn wait(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let Some((_, timeout)) = start_wait(vm, args)? else { return Ok(vm.static_string("not-equal").into()) };
    let start = Instant::now();
    while let Some(left) = timeout.checked_sub(start.elapsed()) {
        std::thread::sleep(left.min(WAIT_SLICE));
        vm.poll()?;
    }
    Ok(vm.static_string("timed-out").into())
}

/// The host's way to call a function after a delay, without keeping the program running until then.
pub type SetTimer = fn(&mut Vm, Duration, Value) -> JsResult<()>;

untraced!(SetTimer);

traced! {
    #[derive(Clone, Copy)]
    struct Waiter {
        buffer: Option<ArrayBuffer>,
        offset: usize,
        promise: Promise,
    }

    /// The calls of `waitAsync` that have not ended, oldest first.
    #[derive(Default)]
    pub struct Waiters {
        list: Vec<Waiter>,
        /// Without it, nothing times out.
        pub set_timer: Option<SetTimer>,
    }
}

/// Ends the wait of the oldest waiters that are `chosen`, and counts them.
fn wake(vm: &mut Vm, chosen: &dyn Fn(&Waiter) -> bool, most: usize, result: &'static str) -> usize {
    let woken: Vec<Waiter> = vm.state::<Waiters>().list.extract_if(.., |waiter| chosen(waiter)).take(most).collect();
    let result = vm.static_string(result).into();
    woken.iter().for_each(|waiter| waiter.promise.settle(vm, Ok(result)));
    woken.len()
}

static TIME_OUT: NativeSpec = NativeSpec::new("", 0, |vm, args| {
    let [promise, _] = args.data(vm);
    Ok(wake(vm, &|waiter| promise == waiter.promise.into(), 1, "timed-out").into())
});

fn wait_async(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let value = match start_wait(vm, args)? {
        None => vm.static_string("not-equal").into(),
        Some((_, Duration::ZERO)) => vm.static_string("timed-out").into(),
        Some((place, timeout)) => {
            let (promise, waiters) = (Promise::new(vm), vm.state::<Waiters>());
            waiters.list.push(Waiter { buffer: place.array.existing_buffer(), offset: place.offset(), promise });
            if let Some(set_timer) = waiters.set_timer.filter(|_| timeout <= LONGEST_TIMEOUT) {
                let callback = vm.new_native(&TIME_OUT, [promise.into(); 2]);
                set_timer(vm, timeout, callback.into())?;
            }
            Value::from(promise)
        }
    };
    let result = vm.new_object();
    result.create_data_property(vm, "async", value.is_object())?;
    result.create_data_property(vm, "value", value)?;
    Ok(result.into())
}

fn notify(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let place = Place::in_array(vm, args, is_waitable, "an Int32Array or BigInt64Array")?;
    let most = args.get(2).defined().map_or(Ok(f64::INFINITY), |count| count.to_integer(vm))? as usize;
    let is_here = |waiter: &Waiter| waiter.buffer == place.array.existing_buffer() && waiter.offset == place.offset();
    Ok(wake(vm, &is_here, most, "ok").into())
}
