//! The monitor: it enters trees, and decides when to record, to back off, to fuse and to discard.

use std::rc::Rc;

use super::Jit;
use super::exit::{HotExit, Pending};
use super::record::{Failure, Recorder};
use super::report::{Phase, add};
use super::tree::{Anchor, ExitKind, Tree};
use crate::bytecode::{Op, Reg};
use crate::heap::{Trace, Tracer};
use crate::interpreter;
use crate::runtime::{Assumption, Flow, Frame, Instr, Link, Value, Vm};

/// How many recordings of one anchor may be suspended in calls at a time.
const MAX_NESTED_RECORDINGS: u32 = 4;
/// A tree of this many LIR instructions waits one more `hot-fuse` before it is fused.
const FUSE_SIZE_STEP: usize = 150;
const MAX_PARDONS: u32 = 16;
const MAX_NESTED_FUSIONS: u32 = 5;
const MAX_RENEWALS: u32 = 2;

pub fn hot_loop(vm: &mut Vm, frame: Frame, header: *const Instr) -> Flow {
    // Fuel is counted at the interpreter's safepoints, each of which a trace would leave for.
    if vm.fuel().is_some() {
        return Flow::Resume(frame, header.wrapping_add(1));
    }
    let jit = Jit::of(vm);
    jit.counters.during(Phase::Monitor, || {
        let anchor = jit.anchor(vm, frame, Some(header));
        jit.visit(vm, &anchor, frame, false).unwrap_or(Flow::Resume(frame, header.wrapping_add(1)))
    })
}

pub fn hot_function(vm: &mut Vm, frame: Frame, start: *const Instr) -> Flow {
    if vm.fuel().is_some() {
        return Flow::Resume(frame, start);
    }
    let jit = Jit::of(vm);
    let entry = frame.code().entry.get();
    if entry != 0 && entry != jit.interpreter_entry.get() && has_stack_for_traces(vm) {
        return jit.enter(vm, frame, entry, false);
    }
    jit.counters.during(Phase::Monitor, || {
        let anchor = jit.anchor(vm, frame, None);
        jit.visit(vm, &anchor, frame, false).unwrap_or(Flow::Resume(frame, start))
    })
}

/// Every `await` and every step of a generator that is not inlined comes here, so the usual way is short.
pub fn hot_resume(vm: &mut Vm, frame: Frame, resume: *const Instr) -> Flow {
    let jit = Jit::of(vm);
    let entry = {
        let (key, anchor) = &mut *jit.last_resumed.borrow_mut();
        if *key != resume as usize || anchor.is_none() {
            (*key, *anchor) = (resume as usize, jit.anchors.borrow().get(&(resume as usize)).cloned());
        }
        anchor.as_ref().map_or(0, |anchor| anchor.own_entry.get())
    };
    if entry > 0 && entry != jit.interpreter_entry.get() && has_stack_for_traces(vm) {
        return jit.enter(vm, frame, entry, false);
    }
    hot_loop(vm, frame, resume)
}

pub fn invalidate(vm: &mut Vm, id: u32, broken: Assumption) {
    let jit = Jit::of(vm);
    let tree = jit.trees.borrow().get(&id).cloned();
    if let Some(tree) = tree.filter(|tree| !tree.is_dead()) {
        jit.log("invalidate", tree.anchor.line(), format_args!("tree {id}: {broken}"));
        add(&jit.counters.invalidated, 1);
        tree.anchor.invalidations.update(|count| count + 1);
        jit.kill(&tree);
        tree.anchor.wait(jit.back_off(tree.anchor.invalidations.get() - 1));
    }
}

pub fn discard(vm: &mut Vm) {
    let jit = Jit::of(vm);
    jit.discard_all(vm, "the heap is full");
    jit.free_dead_trees(vm);
}

/// Kills the trees of code that no script can reach, so that the next major collection frees that too. Whatever the
/// JIT refers to is tenured when it does, so a minor collection need not look.
///
/// # Safety
/// `jit` must be the monitor's data.
pub unsafe fn trace_trees(jit: *mut (), tracer: &mut Tracer) {
    // SAFETY: as the caller promised.
    let jit: &Jit = unsafe { &*jit.cast() };
    jit.last_resumed.take();
    let is_reachable = |anchor: &Anchor| tracer.is_marked(anchor.code.raw());
    jit.trees.borrow().values().filter(|tree| !is_reachable(&tree.anchor)).for_each(|tree| jit.kill(tree));
    jit.anchors.borrow_mut().retain(|_, anchor| is_reachable(anchor) || Rc::strong_count(anchor) > 1);
    jit.anchors.borrow().values().for_each(|anchor| anchor.code.trace(tracer));
    jit.trees.borrow().values().for_each(|tree| tree.roots.trace(tracer));
}

/// Traces leave the last part of the native stack to the interpreter, whose calls need none of it, so that how deep a
/// script may recurse does not depend on the JIT.
pub fn stack_reserve(vm: &Vm) -> usize {
    vm.config.native_stack / 2
}

#[inline]
fn has_stack_for_traces(vm: &Vm) -> bool {
    crate::runtime::stack_pointer() > vm.native_limit + stack_reserve(vm) + 4096
}

impl Jit {
    /// The anchor for a loop header or a `Resume`, or else for the frame's function.
    pub fn anchor(&self, vm: &mut Vm, frame: Frame, header: Option<*const Instr>) -> Rc<Anchor> {
        if self.dead_trees.borrow().len() > self.running_dead_trees.get() {
            self.free_dead_trees(vm);
        }
        let code = frame.code();
        let key = header.map_or(code.start.get() as usize + 1, |header| header as usize);
        let make = || {
            vm.heap.tenure(code.raw());
            Rc::new(Anchor::new(code, header.map(|header| code.index_of(header))))
        };
        self.anchors.borrow_mut().entry(key).or_insert_with(make).clone()
    }

    /// Runs or records a tree from its anchor. Gives `None` if it did neither.
    fn visit(&self, vm: &mut Vm, anchor: &Rc<Anchor>, frame: Frame, is_needed: bool) -> Option<Flow> {
        // An exit can leave inlined frames past the limit. The next call must then be the interpreter's, which throws.
        if !has_stack_for_traces(vm) || frame.address() + anchor.code.frame_bytes.get() > vm.stack.limit() {
            return None;
        }
        if anchor.has_tree() {
            anchor.wait(0);
            return Some(self.enter(vm, frame, anchor.entry().get(), anchor.body.is_some()));
        }
        self.record_tree(vm, anchor, frame, is_needed)
    }

    #[inline(always)]
    fn enter(&self, vm: &mut Vm, frame: Frame, entry: usize, is_loop: bool) -> Flow {
        let trampoline = self.backend.borrow().trampoline().expect("code has been installed");
        // SAFETY: the entry is that of a tree for the position that this frame is at.
        let result = self.counters.during(Phase::Native, || unsafe {
            trampoline.enter((&raw mut *vm).cast(), frame.address() as *mut u8, entry)
        });
        match result {
            0 => self.proceed(vm, self.pending.take().expect("a side exit says where to go on")),
            instr if is_loop => Flow::Resume(frame, instr as *const Instr),
            // SAFETY: a function's tree returns a value.
            value => Flow::Return(frame, unsafe { Value::from_bits(value) }),
        }
    }

    /// Acts on a side exit, once the interpreter's state is whole again.
    #[inline(always)]
    pub fn proceed(&self, vm: &mut Vm, Pending { flow, hot }: Pending) -> Flow {
        match hot {
            Some(hot) if !hot.unit.tree.is_dead() => self.grow(vm, hot, flow),
            _ => flow,
        }
    }

    #[inline(never)]
    fn grow(&self, vm: &mut Vm, hot: HotExit, flow: Flow) -> Flow {
        let (tree, stub) = (&hot.unit.tree, &hot.unit.stubs.stubs[hot.stub as usize]);
        let exit = &stub.trace.exits[stub.index as usize];
        match exit.kind {
            ExitKind::Tick => self.tick(vm, tree),
            _ if !has_stack_for_traces(vm) => {}
            _ if stub.nest.is_some() => {
                let can_grow = exit.kind != ExitKind::Mismatch && exit.branch.get().is_none();
                let flow = if can_grow { self.record_branch(vm, &hot, flow) } else { flow };
                exit.count.set(0);
                self.refuse(vm, tree, exit.kind == ExitKind::Mismatch);
                return flow;
            }
            ExitKind::Mismatch => {
                exit.count.set(0);
                return self.record_tree(vm, &tree.anchor, hot.frame, true).unwrap_or(flow);
            }
            _ => match exit.branch.get() {
                Some(branch) => self.stitch(vm, &hot.unit, hot.id, branch),
                None if tree.anchor.recordings.get() < MAX_NESTED_RECORDINGS => {
                    return self.record_branch(vm, &hot, flow);
                }
                None => {}
            },
        }
        flow
    }

    /// Fuses a tree that has run for long enough, in traces that are not fused yet, to pay for it.
    fn tick(&self, vm: &mut Vm, tree: &Rc<Tree>) {
        tree.ticks.set(self.options.hot_fuse);
        let is_outgrown = tree.anchor.body.is_some() && tree.review(self.options.hot_fuse);
        if is_outgrown && tree.anchor.renewals.get() < MAX_RENEWALS {
            self.log("invalidate", tree.anchor.line(), format_args!("tree {}: its data has changed form", tree.id));
            tree.anchor.renewals.update(|renewals| renewals + 1);
            return self.kill(tree);
        }
        if tree.spared_calls.get() > 0 {
            self.log("invalidate", tree.anchor.line(), format_args!("tree {}: it has earned more inlining", tree.id));
            tree.anchor.is_proven.set(true);
            return self.kill(tree);
        }
        tree.laps.update(|laps| laps.saturating_add(1));
        let needed = (1 + tree.size.get() / FUSE_SIZE_STEP) << tree.fusions.get().min(16);
        if tree.laps.get() as usize >= needed && tree.fused_size.replace(tree.size.get()) != tree.size.get() {
            tree.laps.set(0);
            tree.fusions.update(|fusions| fusions + 1);
            self.fuse(vm, tree);
        }
    }

    /// Fuses a tree again, in the end without its inner trees, because an exit of one of those keeps being taken.
    fn refuse(&self, vm: &mut Vm, tree: &Rc<Tree>, is_hopeless: bool) {
        tree.laps.update(|laps| laps + 1);
        if !tree.is_dead()
            && tree.laps.get() as usize >= (2 + tree.size.get() / FUSE_SIZE_STEP) << tree.fusions.get().min(16)
        {
            tree.takes_in_trees.update(|takes| takes && !is_hopeless && tree.fusions.get() < MAX_NESTED_FUSIONS);
            tree.laps.set(0);
            tree.fusions.update(|fusions| fusions + 1);
            self.fuse(vm, tree);
        }
    }

    fn recording<R>(&self, anchor: &Anchor, work: impl FnOnce() -> R) -> R {
        anchor.recordings.update(|count| count + 1);
        let result = self.counters.during(Phase::Record, work);
        anchor.recordings.update(|count| count - 1);
        result
    }

    /// If the tree `is_needed` now, even an iteration that leaves the loop will do as its trunk.
    fn record_tree(&self, vm: &mut Vm, anchor: &Rc<Anchor>, frame: Frame, is_needed: bool) -> Option<Flow> {
        if anchor.is_blacklisted.get() || self.is_refused.get() {
            anchor.wait(u32::MAX);
            return None;
        }
        let peers = anchor.peers.borrow().len();
        if peers == 0 {
            let threshold = if anchor.body.is_some() { self.options.hot_loop } else { self.options.hot_call };
            anchor.wait(threshold);
            anchor.visits.update(|visits| visits.saturating_add(threshold));
            if !is_needed && anchor.visits.get().saturating_add(threshold / 2) < self.raised(threshold) {
                return None;
            }
        }
        if anchor.recordings.get() >= MAX_NESTED_RECORDINGS {
            return None;
        }
        let tree =
            Rc::new(Tree::new(self.next_tree.replace(self.next_tree.get() + 1), anchor.clone(), self.options.hot_fuse));
        self.trees.borrow_mut().insert(tree.id, tree.clone());
        for &slot in anchor.doubles.borrow().iter() {
            let reg = Reg(slot as u16);
            frame.get(reg).as_int().inspect(|&int| frame.set(reg, Value::double(int.into())));
        }
        let is_patient = !is_needed && anchor.failures.get() < 2;
        let (flow, recorded) = self.recording(anchor, || Recorder::trunk(vm, self, &tree, frame, is_patient));
        match recorded {
            // A recording inside one of this one's calls has got there first.
            Ok(_) if anchor.peers.borrow().len() != peers => self.bury(&tree),
            Ok((trunk, mut typemap)) => {
                if peers + 1 >= self.options.max_peers as usize {
                    typemap.clear();
                }
                let newest = anchor.peers.borrow().last().and_then(|id| self.trees.borrow().get(id).cloned());
                newest.into_iter().for_each(|peer| _ = tree.older_peer.set(peer));
                let (trunk, _) = tree.trunk.get_or_init(|| (trunk, typemap));
                self.compile_trunk(vm, &tree, trunk).inspect(|&entry| self.plant(&tree, entry));
            }
            Err(failure) => self.fail(&tree, failure),
        }
        Some(flow)
    }

    fn plant(&self, tree: &Tree, entry: usize) {
        let anchor = &tree.anchor;
        tree.entry.set(entry);
        anchor.entry().set(entry);
        anchor.peers.borrow_mut().push(tree.id);
        anchor.wait(0);
        add(&self.counters.trees, 1);
        if self.options.log {
            let peer = tree.older_peer.get().map(|peer| format!(", a peer of tree {}", peer.id)).unwrap_or_default();
            let what = if anchor.body.is_some() { "loop" } else { "function" };
            self.log(
                "tree",
                anchor.line(),
                format_args!("tree {}, {what}, typemap {}{peer}", tree.id, tree.typemap_text()),
            );
        }
        // A loop that calls one function after another would otherwise have each of their loops compiled.
        let may_pardon =
            |outer: &Rc<Anchor>| outer.pardons.replace(outer.pardons.get().saturating_add(1)) < MAX_PARDONS;
        for outer in anchor.waiting.take().iter().filter_map(std::rc::Weak::upgrade).filter(may_pardon) {
            self.log("forgive", outer.line(), format_args!("its inner loop has tree {}", tree.id));
            outer.failures.update(|failures| failures.saturating_sub(1));
            outer.wait(0);
        }
    }

    fn back_off(&self, failures: u32) -> u32 {
        self.options.back_off.saturating_mul(1 << failures.min(16))
    }

    fn fail(&self, tree: &Tree, failure: Failure) {
        let anchor = &tree.anchor;
        self.bury(tree);
        add(&self.counters.aborts, 1);
        self.log("abort", anchor.line(), format_args!("{failure}"));
        match failure {
            Failure::Unstable => return anchor.wait(0),
            Failure::InnerLoop(inner) => inner.waiting.borrow_mut().push(Rc::downgrade(anchor)),
            _ => {}
        }
        self.count_failure(anchor);
    }

    fn count_failure(&self, anchor: &Anchor) {
        let failures = anchor.failures.replace(anchor.failures.get() + 1);
        if !anchor.has_tree() {
            // An odd wait keeps a loop of a fixed, even length from failing on the same iteration again.
            anchor.wait(self.back_off(failures) + failures);
        }
        if failures + 1 >= self.options.max_attempts && !anchor.is_blacklisted.replace(true) {
            add(&self.counters.blacklisted, 1);
            self.log("blacklist", anchor.line(), format_args!("after {} failed recordings", failures + 1));
        }
    }

    fn record_branch(&self, vm: &mut Vm, hot: &HotExit, flow: Flow) -> Flow {
        let stub = &hot.unit.stubs.stubs[hot.stub as usize];
        let tree = stub.nest.as_ref().map_or(&hot.unit.tree, |nest| &nest.tree);
        let (exit, Flow::Resume(_, instr)) = (&stub.trace.exits[stub.index as usize], flow) else { return flow };
        exit.count.set(0);
        let (flow, recorded) =
            self.recording(&tree.anchor, || Recorder::branch(vm, self, tree, hot.frame, exit, instr));
        match recorded {
            Ok(branch) if exit.branch.set(branch.clone()).is_ok() => {
                tree.branches.update(|branches| branches + 1);
                add(&self.counters.branches, 1);
                self.log(
                    "branch",
                    exit.place.line(),
                    format_args!("tree {}, stitched to the exit for: {}", tree.id, exit.reason),
                );
                if stub.nest.is_none() {
                    self.stitch(vm, &hot.unit, hot.id, &branch);
                }
            }
            Ok(_) => {}
            Err(failure) => {
                add(&self.counters.aborts, 1);
                self.log("abort", exit.place.line(), format_args!("{failure}"));
            }
        }
        flow
    }

    /// Marks one tree as dead. Its running traces exit after their current calls.
    fn bury(&self, tree: &Tree) {
        if tree.limit.replace(u64::MAX) == 0 {
            self.dead_trees.borrow_mut().push(tree.id);
            for id in tree.dependents.take() {
                let outer = self.trees.borrow().get(&id).cloned();
                outer.inspect(|outer| self.kill(outer));
            }
        }
    }

    /// Ends a tree, and its peers, which link to one another.
    fn kill(&self, tree: &Tree) {
        self.bury(tree);
        if tree.anchor.peers.borrow().contains(&tree.id) {
            tree.anchor.peers.take().iter().map(|id| self.trees.borrow()[id].clone()).for_each(|peer| self.bury(&peer));
            tree.anchor.entry().set(if tree.anchor.body.is_some() { 0 } else { self.interpreter_entry.get() });
        }
    }

    pub fn abandon(&self, tree: &Tree, reason: &str) {
        self.log("abort", tree.anchor.line(), format_args!("{reason}"));
        add(&self.counters.aborts, 1);
        self.kill(tree);
        self.count_failure(&tree.anchor);
    }

    pub fn discard_all(&self, vm: &mut Vm, reason: &str) {
        let trees: Vec<Rc<Tree>> = self.trees.borrow().values().filter(|tree| !tree.is_dead()).cloned().collect();
        for tree in trees {
            self.log("invalidate", tree.anchor.line(), format_args!("tree {}: {reason}", tree.id));
            self.kill(&tree);
            tree.anchor.invalidations.update(|count| count + 1);
            tree.anchor.wait(self.back_off(tree.anchor.invalidations.get()));
        }
        vm.forget_assumptions();
        self.kept.set(0);
    }

    /// For a recording that has reached an inner loop: runs the loop to its end, on its own trees as far as possible.
    /// Gives `Err` if control has not arrived there.
    pub fn run_loop(&self, vm: &mut Vm, anchor: &Rc<Anchor>, frame: Frame) -> Result<Flow, Flow> {
        let header: *const Instr = &anchor.code.body().instrs[anchor.pc() as usize];
        let mut flow = Flow::Resume(frame, header);
        loop {
            flow = match flow {
                Flow::Resume(deeper, _) | Flow::Throw(deeper, _) | Flow::Return(deeper, _) if deeper != frame => {
                    finish_call(vm, frame, deeper, flow)
                }
                Flow::Resume(_, instr) if instr == header => match interpreter::step(vm, frame, header) {
                    Flow::Resume(..) => self.visit(vm, anchor, frame, true).ok_or(flow)?,
                    thrown => thrown,
                },
                Flow::Resume(_, instr) if anchor.ends_at(anchor.code.index_of(instr)) => return Ok(flow),
                Flow::Resume(_, instr)
                    if matches!(
                        anchor.code.body().instrs[anchor.code.index_of(instr) as usize].op,
                        Op::Loop { .. }
                    ) =>
                {
                    let inner = self.anchor(vm, frame, Some(instr));
                    self.run_loop(vm, &inner, frame)?
                }
                Flow::Resume(_, instr) => {
                    vm.statistics.interpreted += 1;
                    interpreter::step(vm, frame, instr)
                }
                _ => return Err(flow),
            };
        }
    }
}

/// Lets the interpreter finish the call that `frame` is making, which has got as far as `flow` in the frame `deeper`.
pub fn finish_call(vm: &mut Vm, frame: Frame, deeper: Frame, flow: Flow) -> Flow {
    let mut callee = deeper;
    while callee.caller().0 != frame {
        callee = callee.caller().0;
    }
    let (position, link) = (callee.caller().1, callee.link());
    callee.set_caller(position, Link(link.0 | Link::ENTRY));
    match Jit::of(vm).counters.during(Phase::Interpret, || interpreter::finish(vm, flow)) {
        result if link.has(Link::STEP) => interpreter::end_step(vm, callee, result),
        Ok(result) => {
            frame.set(link.destination(), result);
            Flow::Resume(frame, position.instr().wrapping_add(1))
        }
        Err(_) => Flow::Throw(frame, position.instr()),
    }
}
