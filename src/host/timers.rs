//! `setTimeout`, `setInterval` and `setImmediate`.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::{library, system};
use crate::runtime::{Args, Attrs, FastMap, Instance, JsResult, List, Member, NativeSpec, Object, Property, Value, Vm};
use crate::{class, traced, untraced};

/// Node's clock counts milliseconds.
pub const RESOLUTION: Duration = Duration::from_millis(1);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Once(Duration),
    Repeating(Duration),
    Immediate,
}

/// When a timer is due, which for an immediate is `None`, and then the order in which timers were scheduled.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn(Option<Instant>, u64);

#[derive(Default)]
struct Schedule {
    /// Each waiting timer's place in [`Timers::waiting`].
    turns: BTreeMap<Turn, usize>,
    free_places: Vec<usize>,
    /// The waiting timers whose numbers scripts have asked for.
    numbered: FastMap<u64, usize>,
    count: u64,
    /// How many of the waiting timers keep the program running.
    referenced: usize,
    /// Timers that are set together count from the same moment, so that their delays alone decide their order.
    moment: Option<Instant>,
}

untraced!(Kind, Turn, Schedule);

traced! {
    #[derive(Default)]
    struct Timers {
        schedule: Schedule,
        waiting: Option<List>,
        /// Of timeouts and of immediates.
        prototypes: [Option<Object>; 2],
    }

    struct TimerData {
        /// The callback and its arguments.
        call: List,
        kind: Kind,
        number: u64,
        turn: Cell<Option<Turn>>,
        is_referenced: Cell<bool>,
        is_numbered: Cell<bool>,
        is_cleared: Cell<bool>,
    }
}

class!(TimerData, "Timeout");

type Timer = Instance<TimerData>;

static METHODS: &[Member] = &[
    Member::method("ref", 0, |vm, args| change(vm, args, |vm, timer| timer.set_referenced(vm, true))),
    Member::method("unref", 0, |vm, args| change(vm, args, |vm, timer| timer.set_referenced(vm, false))),
    Member::method("refresh", 0, |vm, args| change(vm, args, |vm, timer| timer.schedule(vm))),
    Member::method("close", 0, |vm, args| change(vm, args, |vm, timer| timer.clear(vm))),
    Member::Alias("[Symbol.dispose]", "close"),
    Member::method("hasRef", 0, |vm, args| Ok(Timer::this(vm, args)?.is_referenced.get().into())),
    Member::method("[Symbol.toPrimitive]", 0, |vm, args| {
        let (timer, schedule) = (Timer::this(vm, args)?, schedule(vm));
        timer.is_numbered.set(true);
        schedule.numbered.extend(timer.turn.get().map(|turn| (timer.number, schedule.turns[&turn])));
        Ok(timer.number.into())
    }),
];

fn schedule(vm: &mut Vm) -> &mut Schedule {
    &mut vm.state::<Timers>().schedule
}

fn change(vm: &mut Vm, args: Args, change: fn(&mut Vm, Timer)) -> JsResult<Value> {
    let timer = Timer::this(vm, args)?;
    change(vm, timer);
    Ok(timer.into())
}

fn prototype(vm: &mut Vm, is_immediate: bool) -> Object {
    const fn class(name: &'static str) -> NativeSpec {
        NativeSpec::new(name, 0, |vm, _| crate::throw!(vm, TypeError, "Illegal constructor"))
    }
    static CLASSES: [NativeSpec; 2] = [class("Timeout"), class("Immediate")];
    let index = usize::from(is_immediate);
    vm.state::<Timers>().prototypes[index].unwrap_or_else(|| {
        let (prototype, class) =
            (library::namespace(vm, METHODS), vm.new_native(&CLASSES[index], [Value::UNDEFINED; 2]));
        class.realize(vm);
        class.add(vm, "prototype", Property::data(prototype, Attrs::NONE));
        prototype.add(vm, "constructor", Property::data(class, Attrs::HIDDEN));
        *vm.state::<Timers>().prototypes[index].insert(prototype)
    })
}

impl Timer {
    fn start(vm: &mut Vm, kind: Kind, callback: Value, arguments: &[Value]) -> JsResult<Value> {
        let callback = system::callback(vm, callback)?;
        let call = List::from_slice(vm, &[&[callback], arguments].concat());
        let (prototype, number) = (prototype(vm, kind == Kind::Immediate), schedule(vm).count + 1);
        let [is_referenced, is_numbered, is_cleared] = [true, false, false].map(Cell::new);
        let data = TimerData { call, kind, number, turn: None.into(), is_referenced, is_numbered, is_cleared };
        let timer = Timer::with_prototype(vm, Some(prototype), data);
        timer.schedule(vm);
        Ok(timer.into())
    }

    fn at(vm: &mut Vm, place: usize) -> Timer {
        Timer::known(vm.state::<Timers>().waiting.and_then(|waiting| waiting.get(place)).unwrap_or_default())
    }

    fn schedule(self, vm: &mut Vm) {
        if self.is_cleared.get() {
            return;
        }
        self.withdraw(vm);
        let waiting = vm.state::<Timers>().waiting.unwrap_or_else(|| List::new(vm));
        vm.state::<Timers>().waiting = Some(waiting);
        let schedule = schedule(vm);
        let due = match self.kind {
            Kind::Immediate => None,
            Kind::Once(delay) | Kind::Repeating(delay) => {
                let now = Instant::now();
                Some(
                    *schedule.moment.insert(schedule.moment.filter(|&moment| now - moment < RESOLUTION).unwrap_or(now))
                        + delay,
                )
            }
        };
        schedule.count += 1;
        let (turn, place) = (Turn(due, schedule.count), schedule.free_places.pop().unwrap_or(waiting.len()));
        schedule.turns.insert(turn, place);
        schedule.numbered.extend(self.is_numbered.get().then_some((self.number, place)));
        schedule.referenced += usize::from(self.is_referenced.get());
        self.turn.set(Some(turn));
        if place < waiting.len() { waiting.set(vm, place, self.into()) } else { waiting.push(vm, self) }
    }

    fn withdraw(self, vm: &mut Vm) {
        let Timers { schedule, waiting, .. } = vm.state();
        let place = self.turn.take().and_then(|turn| schedule.turns.remove(&turn));
        let (Some(place), Some(waiting)) = (place, *waiting) else { return };
        schedule.free_places.push(place);
        schedule.numbered.remove(&self.number);
        schedule.referenced -= usize::from(self.is_referenced.get());
        waiting.set(vm, place, Value::UNDEFINED);
    }

    fn clear(self, vm: &mut Vm) {
        self.is_cleared.set(true);
        self.withdraw(vm);
    }

    fn set_referenced(self, vm: &mut Vm, is_referenced: bool) {
        if self.is_referenced.replace(is_referenced) != is_referenced && self.turn.get().is_some() {
            let count = &mut schedule(vm).referenced;
            *count = if is_referenced { *count + 1 } else { *count - 1 };
        }
    }
}

fn delay(vm: &mut Vm, milliseconds: Value) -> JsResult<Duration> {
    let milliseconds = milliseconds.to_number(vm)?;
    let is_valid = (1.0..=f64::from(i32::MAX)).contains(&milliseconds);
    Ok(if is_valid { Duration::from_millis(milliseconds as u64) } else { RESOLUTION })
}

pub fn set_timeout(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let kind = Kind::Once(delay(vm, args.get(1))?);
    Timer::start(vm, kind, args.get(0), args.rest(2))
}

pub fn set_interval(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let kind = Kind::Repeating(delay(vm, args.get(1))?);
    Timer::start(vm, kind, args.get(0), args.rest(2))
}

/// A timer of the engine's own, which does not keep the program running.
pub fn set_background_timeout(vm: &mut Vm, delay: Duration, callback: Value) -> JsResult<()> {
    let kind = Kind::Once(delay + RESOLUTION);
    Timer::start(vm, kind, callback, &[]).map(|timer| Timer::known(timer).set_referenced(vm, false))
}

pub fn set_immediate(vm: &mut Vm, args: Args) -> JsResult<Value> {
    Timer::start(vm, Kind::Immediate, args.get(0), args.rest(1))
}

pub fn clear(vm: &mut Vm, args: Args) -> JsResult<Value> {
    let handle = args.get(0);
    if let Some(timer) = Timer::from_value(handle) {
        timer.clear(vm);
    } else if handle.is_number() || handle.is_string() {
        let number = handle.to_number(vm)? as u64;
        if let Some(place) = schedule(vm).numbered.get(&number).copied() {
            Timer::at(vm, place).clear(vm);
        }
    }
    Ok(Value::UNDEFINED)
}

/// Whether any timer keeps the program running.
pub fn are_pending(vm: &mut Vm) -> bool {
    schedule(vm).referenced > 0
}

/// How long it is until a timer or an immediate is due, if there are any.
pub fn time_to_next(vm: &mut Vm) -> Option<Duration> {
    let (Turn(due, _), _) = schedule(vm).turns.first_key_value()?;
    Some(due.map_or(Duration::ZERO, |due| due.saturating_duration_since(Instant::now())))
}

/// The timers, or else the immediates, that are due at one moment. Those that are set later wait for another phase.
pub struct Phase {
    first: Turn,
    last: Turn,
}

impl Phase {
    /// Timers that are due within `slack` count as due already.
    pub fn timers(vm: &mut Vm, slack: Duration) -> Phase {
        Phase { first: Turn(None, u64::MAX), last: Turn(Some(Instant::now() + slack), schedule(vm).count) }
    }

    pub fn immediates(vm: &mut Vm) -> Phase {
        Phase { first: Turn(None, 0), last: Turn(None, schedule(vm).count) }
    }

    /// Calls the next callback, if there is one left.
    pub fn step(&self, vm: &mut Vm) -> Option<JsResult<Value>> {
        let schedule = schedule(vm);
        let (_, &place) =
            schedule.turns.range(self.first..=self.last).next().filter(|(turn, _)| turn.1 <= self.last.1)?;
        schedule.moment = None;
        let timer = Timer::at(vm, place);
        if let Kind::Repeating(_) = timer.kind {
            timer.schedule(vm)
        } else {
            timer.withdraw(vm)
        }
        let call: Vec<Value> = timer.call.iter().collect();
        Some(vm.call(call[0], timer, &call[1..]))
    }
}
