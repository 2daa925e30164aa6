//! Turns a tree into a program.

use std::ops::Range;

use super::filter::Class;
use super::program::{Op, Program, Run, RunMode, UNSET};
use super::set::{CharSet, MAX_POINT};
use super::tree::{Assertion, Node, Quantifier, Tree, UNBOUNDED};
use super::{analysis, scan::Scanner};

/// A required character is spelled out up to this many times.
const MAX_UNROLLED: u32 = 8;

/// Compiles for UTF-16 input if `wide`, and else for Latin-1.
pub fn compile(tree: &Tree, unicode: bool, wide: bool) -> Program {
    let (min_length, max_length) = tree.root.length();
    let program = Program {
        ops: Vec::new(),
        classes: Vec::new(),
        firsts: Vec::new(),
        group_count: tree.group_count,
        register_count: 2 * tree.group_count,
        pairs: unicode && wide,
        min_length,
        anchored: tree.root.requires(Assertion::TextStart),
        max_distance_to_end: if tree.root.requires(Assertion::TextEnd) { max_length } else { UNBOUNDED },
        scanner: None,
        heat: Default::default(),
        native: Default::default(),
    };
    let max_character = match (wide, unicode) {
        (false, _) => 0xFF,
        (true, false) => 0xFFFF,
        (true, true) => MAX_POINT,
    };
    let mut compiler = Compiler { tree, program, max_character };
    compiler.node(&tree.root, Context { backward: false, once: tree.references.is_empty() });
    compiler.emit(Op::Match);
    let mut program = compiler.program;
    analysis::refine(&mut program);
    if !program.anchored {
        program.scanner = Scanner::new(&analysis::prefix(&program));
    }
    program
}

#[derive(Clone, Copy)]
struct Context {
    backward: bool,
    /// Whether every match passes here exactly once, and no back reference looks at the groups on the way. Such a
    /// group need not be restored when backtracking: it will be set again.
    once: bool,
}

impl Context {
    fn conditional(self) -> Context {
        Context { once: false, ..self }
    }
}

struct Compiler<'a> {
    tree: &'a Tree,
    program: Program,
    max_character: u32,
}

impl Compiler<'_> {
    fn here(&self) -> u32 {
        self.program.ops.len() as u32
    }

    fn emit(&mut self, op: Op) -> u32 {
        self.program.ops.push(op);
        self.here() - 1
    }

    fn fork(&mut self) -> u32 {
        self.emit(Op::Fork { alternative: 0, guarded: false, exclusive: false })
    }

    /// Points the instruction at `pc` to the next one emitted.
    fn land(&mut self, pc: u32) {
        let here = self.here();
        match &mut self.program.ops[pc as usize] {
            Op::Fork { alternative: target, .. }
            | Op::Jump(target)
            | Op::JumpIfBelow { target, .. }
            | Op::Mark { resume: target, .. } => *target = here,
            op => unreachable!("{op:?} has no target"),
        }
    }

    fn registers(&mut self, count: u32) -> u32 {
        self.program.register_count += count;
        self.program.register_count - count
    }

    /// Adds a class, and tells whether it steps by code points.
    fn class(&mut self, set: &CharSet) -> (u32, bool) {
        let class = Class::new(set, self.max_character);
        let points = self.program.pairs && class.needs_points();
        self.program.classes.push(class);
        (self.program.classes.len() as u32 - 1, points)
    }

    fn node(&mut self, node: &Node, context: Context) {
        match node {
            Node::Char(point) => self.character(*point, context),
            Node::Set(set) => self.set(set, context),
            Node::Sequence(items) if context.backward => items.iter().rev().for_each(|item| self.node(item, context)),
            Node::Sequence(items) => items.iter().for_each(|item| self.node(item, context)),
            Node::Alternatives(branches) => self.alternatives(branches, context.conditional()),
            Node::Capture { group, body } => {
                let (opening, logged) = (2 * group + u32::from(context.backward), !context.once);
                self.emit(Op::Save { register: opening, logged });
                self.node(body, context);
                self.emit(Op::Save { register: opening ^ 1, logged });
            }
            Node::Repeat { quantifier, groups, body } => {
                if context.backward || !self.run(body, *quantifier, context) {
                    self.repeat(body, *quantifier, groups.clone(), context.conditional());
                }
            }
            Node::Look { behind, negated, groups, body } => self.look(body, *behind, *negated, groups.clone()),
            Node::Assert(assertion) => _ = self.emit(Op::Assert(*assertion)),
            Node::BackReference { index, case } => {
                for group in &self.tree.references[*index as usize] {
                    self.emit(Op::BackReference { register: 2 * group, case: *case, backward: context.backward });
                }
            }
        }
    }

    #[inline(never)]
    fn character(&mut self, point: u32, context: Context) {
        match char::from_u32(point) {
            _ if point > self.max_character => _ = self.emit(Op::Fail),
            Some(character) if !context.backward => {
                character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| _ = self.emit(Op::Unit(unit)));
            }
            _ => self.set(&CharSet::single(point), context),
        }
    }

    #[inline(never)]
    fn set(&mut self, set: &CharSet, context: Context) {
        let (class, points) = self.class(set);
        self.emit(match (context.backward, points) {
            (true, _) => Op::Back { class, points },
            (false, true) => Op::Point(class),
            (false, false) => Op::Class(class),
        });
    }

    fn alternatives(&mut self, branches: &[Node], context: Context) {
        let (last, others) = branches.split_last().expect("there are several alternatives");
        let mut exits = Vec::new();
        for branch in others {
            let fork = self.fork();
            self.node(branch, context);
            exits.push(self.emit(Op::Jump(0)));
            self.land(fork);
        }
        self.node(last, context);
        exits.into_iter().for_each(|exit| self.land(exit));
    }

    /// Compiles the repetition of a single character, or returns false.
    #[inline(never)]
    fn run(&mut self, body: &Node, Quantifier { min, max, greedy }: Quantifier, context: Context) -> bool {
        let (class, points) = match body {
            Node::Char(point) => self.class(&CharSet::single(*point)),
            Node::Set(set) => self.class(set),
            _ => return false,
        };
        if points && (min > MAX_UNROLLED || max != min && max != UNBOUNDED) {
            return false;
        }
        let leading = context.once && self.program.ops.iter().all(|op| matches!(op, Op::Save { .. }));
        let run = Run { class, max: min.saturating_sub(MAX_UNROLLED), mode: RunMode::Exact, points, leading: false };
        (run.max..min).for_each(|_| _ = self.emit(if points { Op::Point(class) } else { Op::Class(class) }));
        if run.max > 0 {
            self.emit(Op::Run(run));
        }
        if max > min {
            let mode = if greedy { RunMode::Greedy } else { RunMode::Lazy };
            let leading = leading && greedy && max == UNBOUNDED;
            self.emit(Op::Run(Run { max: if max == UNBOUNDED { max } else { max - min }, mode, leading, ..run }));
        }
        true
    }

    /// `RepeatMatcher`, with only the parts that this quantifier and body need:
    ///
    /// ```text
    ///            count = 0
    /// head:      if count < min goto required
    ///            if count >= max goto exit
    ///            fork exit                       (lazy: the other way round)
    ///            start = position; goto body
    /// required:  start = unset
    /// body:      count += 1; unset the groups; BODY; fail if position == start; goto head
    /// exit:
    /// ```
    fn repeat(&mut self, body: &Node, quantifier: Quantifier, groups: Range<u32>, context: Context) {
        if quantifier.max == 0 {
            return;
        }
        let Loop { head, start, exits } = self.open_loop(body, quantifier);
        if quantifier.max > 1 && (!self.tree.references.is_empty() || body.may_skip_groups()) {
            self.unset(groups);
        }
        self.node(body, context);
        if let Some(start) = start {
            self.emit(Op::Progress(start));
        }
        if quantifier.max > 1 {
            self.emit(Op::Jump(head));
        }
        exits.into_iter().flatten().for_each(|exit| self.land(exit));
    }

    #[inline(never)]
    fn open_loop(&mut self, body: &Node, Quantifier { min, max, greedy }: Quantifier) -> Loop {
        let count = (min > 1 || (2..UNBOUNDED).contains(&max)).then(|| self.registers(1));
        let start = (max > min && body.length().0 == 0).then(|| self.registers(1));
        let mut required = None;
        let mut exits = [None; 2];
        match count {
            Some(register) => _ = self.emit(Op::Set { register, value: 0 }),
            None if min == 1 && max > 1 => required = Some(self.emit(Op::Jump(0))),
            None => {}
        }
        let head = self.here();
        if let Some(register) = count {
            if min > 0 {
                required = Some(self.emit(Op::JumpIfBelow { register, bound: min, target: 0 }));
            }
            if max > min && max != UNBOUNDED {
                self.emit(Op::JumpIfBelow { register, bound: max, target: self.here() + 2 });
            }
            if max == min || max != UNBOUNDED {
                exits[0] = Some(self.emit(Op::Jump(0)));
            }
        }
        if max > min {
            let fork = self.fork();
            exits[1] = Some(if greedy { fork } else { self.emit(Op::Jump(0)) });
            if !greedy {
                self.land(fork);
            }
        }
        if let Some(register) = start {
            self.emit(Op::Save { register, logged: true });
            if let Some(required) = required.take() {
                self.emit(Op::Jump(self.here() + 2));
                self.land(required);
                self.emit(Op::Set { register, value: UNSET });
            }
        }
        required.into_iter().for_each(|jump| self.land(jump));
        count.into_iter().for_each(|register| _ = self.emit(Op::Increment(register)));
        Loop { head, start, exits }
    }

    /// A group's end tells whether it is set. Only a back reference inside the group looks at its start too.
    fn unset(&mut self, groups: Range<u32>) {
        for register in 2 * groups.start..2 * groups.end {
            if register % 2 == 1 || !self.tree.references.is_empty() {
                self.emit(Op::Set { register, value: UNSET });
            }
        }
    }

    fn look(&mut self, body: &Node, behind: bool, negated: bool, groups: Range<u32>) {
        // The cut drops what the body logged, so its groups are logged beneath the mark.
        self.unset(groups);
        let register = self.registers(2);
        let mark = self.emit(Op::Mark { register, resume: 0 });
        let fork = negated.then(|| self.fork());
        self.node(body, Context { backward: behind, once: false });
        self.emit(Op::Cut(register));
        if let Some(fork) = fork {
            self.emit(Op::Fail);
            self.land(fork);
        }
        self.land(mark);
    }
}

struct Loop {
    head: u32,
    /// The register for where the iteration started, if the body can match nothing.
    start: Option<u32>,
    exits: [Option<u32>; 2],
}
