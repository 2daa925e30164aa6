//! Where every live value is, at the point that the allocator has reached.

use super::Move;
use super::liveness::DEAD;
use crate::codegen::lir::Val;
use crate::codegen::machine::{Loc, Regs};

/// A value has at most one register and one slot. Only a constant can be live with neither.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Place {
    pub register: Loc,
    pub slot: Loc,
}

impl Place {
    pub const NOWHERE: Place = Place { register: Loc::NONE, slot: Loc::NONE };

    pub fn at(loc: Loc) -> Place {
        match loc.as_slot() {
            Some(_) => Place { slot: loc, ..Place::NOWHERE },
            None if loc.is_register() => Place { register: loc, ..Place::NOWHERE },
            None => Place::NOWHERE,
        }
    }

    /// The best place to read the value from.
    #[inline]
    pub fn source(self) -> Loc {
        match self {
            Place::NOWHERE => Loc::CONSTANT,
            Place { register: Loc::NONE, slot } => slot,
            Place { register, .. } => register,
        }
    }

    #[inline]
    pub fn includes(self, loc: Loc) -> bool {
        self.register == loc || self.slot == loc
    }
}

#[derive(Clone, Copy)]
pub struct Tracked {
    pub place: Place,
    /// The slot that it had last. Using one slot on all paths saves moves where they join.
    pub home: Loc,
    pub next_use: u32,
}

#[derive(Default)]
pub struct State {
    /// By value. An entry means nothing while its value is not live, except that a constant's place is right.
    pub values: Vec<Tracked>,
    occupants: Vec<Val>,
    pub occupied: Regs,
    /// A bit for each slot that is in use.
    taken_slots: Vec<u64>,
    /// How many slots the frame needs.
    pub slot_count: usize,
    pub moves: Vec<Move>,
    /// Counts the times that a live value has lost its register.
    pub evictions: u32,
}

impl State {
    pub fn begin(&mut self, value_count: usize, inherited_slots: usize) {
        self.values.clear();
        self.values.resize(value_count, Tracked { place: Place::NOWHERE, home: Loc::NONE, next_use: DEAD });
        self.occupants.resize(Loc::REGISTERS, Val::NONE);
        self.occupied = Regs::EMPTY;
        self.slot_count = inherited_slots;
        self.moves.clear();
    }

    /// Frees every register and slot.
    pub fn clear(&mut self) {
        for register in self.occupied.iter() {
            self.values[self.occupants[register.index()].index()].place = Place::NOWHERE;
        }
        self.occupied = Regs::EMPTY;
        self.taken_slots.clear();
    }

    #[inline]
    pub fn place(&self, val: Val) -> Place {
        self.values[val.index()].place
    }

    #[inline]
    pub fn next_use(&self, val: Val) -> u32 {
        self.values[val.index()].next_use
    }

    #[inline]
    pub fn occupant(&self, register: Loc) -> Val {
        self.occupants[register.index()]
    }

    /// Starts to track a value, in a place that is free.
    #[inline]
    pub fn put(&mut self, val: Val, place: Place, next_use: u32) {
        self.values[val.index()] = Tracked { place: Place::NOWHERE, next_use, ..self.values[val.index()] };
        if place.register != Loc::NONE {
            self.give_register(val, place.register);
        }
        if let Some(number) = place.slot.as_slot() {
            self.give_slot(val, number);
        }
    }

    #[inline]
    pub fn give_register(&mut self, val: Val, register: Loc) {
        debug_assert!(!self.occupied.contains(register));
        self.occupants[register.index()] = val;
        self.occupied |= Regs::only(register);
        self.values[val.index()].place.register = register;
    }

    #[inline]
    pub fn take_register(&mut self, val: Val) {
        let register = std::mem::replace(&mut self.values[val.index()].place.register, Loc::NONE);
        self.occupied = self.occupied & !Regs::only(register);
    }

    fn give_slot(&mut self, val: Val, number: usize) {
        if self.taken_slots.len() <= number / 64 {
            self.taken_slots.resize(number / 64 + 1, 0);
        }
        self.taken_slots[number / 64] |= 1 << (number % 64);
        self.slot_count = self.slot_count.max(number + 1);
        let tracked = &mut self.values[val.index()];
        (tracked.place.slot, tracked.home) = (Loc::slot(number), Loc::slot(number));
    }

    /// Gives a value a slot, without storing it there.
    pub fn reserve_slot(&mut self, val: Val) {
        let is_free =
            |number: &usize| self.taken_slots.get(number / 64).is_none_or(|word| word >> (number % 64) & 1 == 0);
        let number = self.values[val.index()].home.as_slot().filter(is_free).unwrap_or_else(|| {
            let full = self.taken_slots.iter().take_while(|&&word| word == u64::MAX).count();
            full * 64 + self.taken_slots.get(full).map_or(0, |word| word.trailing_ones() as usize)
        });
        self.give_slot(val, number);
    }

    /// Makes sure that a value which is not a constant is in a slot.
    pub fn store(&mut self, val: Val) {
        if let Place { register, slot: Loc::NONE } = self.place(val) {
            self.reserve_slot(val);
            self.moves.push(Move { from: register, to: self.place(val).slot, val });
        }
    }

    /// Copies a value to a free register, which becomes its only one.
    pub fn load(&mut self, val: Val, register: Loc) {
        let place = self.place(val);
        self.evictions += u32::from(place.register != Loc::NONE);
        self.moves.push(Move { from: place.source(), to: register, val });
        self.take_register(val);
        self.give_register(val, register);
    }

    /// Stops tracking a value that has died.
    #[inline]
    pub fn release(&mut self, val: Val) {
        self.take_register(val);
        if let Some(number) = std::mem::replace(&mut self.values[val.index()].place.slot, Loc::NONE).as_slot() {
            self.taken_slots[number / 64] &= !(1 << (number % 64));
        }
    }
}
