//! The generic recording: a call to the same function that the interpreter's slow path calls.

use std::rc::Rc;

use super::{Recorder, Stop};
use crate::bytecode::{Effect, Op, Reg};
use crate::codegen::lir::{self, Cond, Helper, Mem, Val};
use crate::runtime::{Frame, Instr, Link, Position, Seen, TraceSite, Value};
use crate::trace::exit::jump_offset;
use crate::trace::helpers::{self, CallSite};
use crate::trace::layout::{FRAME, JIT};
use crate::trace::slots::offset;
use crate::trace::tree::{Event, ExitKind, Place, RESULT, Slot};

/// Room past a frame for calling an accessor.
const ACCESSOR_FRAME: usize = 6;

impl Recorder<'_> {
    /// Describes a place to whatever walks the stack. The slots up to `extent` are in use, if not more.
    fn call_site(&mut self, place: &Place, extent: usize) -> Rc<CallSite> {
        let mut frames: Box<[_]> = place.chain().map(|place| (place.context.code, place.pc)).collect();
        frames.reverse();
        let base = place.context.base as usize;
        let extent = extent.max(base + usize::from(place.context.code.body().bytecode.register_count) + ACCESSOR_FRAME);
        let site = Rc::new(CallSite { frames: TraceSite { frames, extent }, instr: place.instr(), base });
        self.tree.sites.borrow_mut().push(site.clone());
        site
    }

    /// Fills in the header of a frame that other generated code will run in. The link counts from the tree's frame.
    pub(super) fn link_frame(&mut self, call: &Place, link: Link) {
        let site = self.call_site(call, link.distance() + Reg::FIRST_ARGUMENT.index() + link.argc());
        for (slot, word) in
            [(Frame::CALLER_SLOT, Position::on_trace(&site.frames).0 as u64), (Frame::LINK_SLOT, link.0)]
        {
            let word = self.b.u64(word);
            self.b.store(Mem::I64, FRAME, Val::FRAME, offset((link.distance() + slot) as Slot), word);
        }
    }

    pub(super) fn limit(&mut self) -> Val {
        let address = self.address(self.tree.limit.as_ptr());
        self.b.load(Mem::I64, JIT, address, 0)
    }

    /// One comparison finds both an exception and a broken assumption.
    pub(super) fn check_result(&mut self, result: Val, kind: ExitKind) -> lir::Exit {
        self.write(RESULT, result);
        let limit = self.limit();
        let is_fine = self.b.cmp(Cond::UGt, result, limit);
        let exit = self.new_exit(self.place.clone(), kind, "it threw, or broke an assumption");
        self.b.guard(is_fine, true, exit);
        exit
    }

    /// Calls a helper that may run a script, without checking its result.
    pub(super) fn call_at_site(&mut self, helper: &'static Helper, extent: usize, operands: &[Val]) -> Val {
        let site = self.call_site(&self.place.clone(), extent);
        let arguments = [&[Val::CONTEXT, Val::FRAME, self.address(Rc::as_ptr(&site))], operands].concat();
        self.b.call(helper, &arguments)
    }

    /// Finishes the current instruction with such a helper.
    pub(super) fn finish_with(&mut self, helper: &'static Helper, dst: Option<Reg>, operands: &[Val]) {
        let result = self.call_at_site(helper, 0, operands);
        self.check_result(result, ExitKind::Finished(dst));
        dst.inspect(|&dst| self.set(dst, result));
    }

    pub(super) fn record_generically(&mut self, instr: &Instr) -> Option<Stop> {
        if self.record_with_operands(instr).is_some() {
            return None;
        }
        let (mut written, mut is_jump) = (Vec::new(), false);
        self.event(Event::Flush(self.slot(Reg::CALLEE)));
        instr.op.effects(&mut |effect| match effect {
            Effect::Read(reg) => self.event(Event::Flush(self.slot(reg))),
            Effect::Write(reg) => written.push(self.slot(reg)),
            Effect::Jump(_) => is_jump = true,
        });
        for slot in written {
            // If the instruction throws, a handler may want the old value.
            if self.place.is_live(slot, None) {
                self.event(Event::Flush(slot));
            }
            self.forget(slot, slot + 1);
            self.draft.is_past_entry = true;
        }
        if !is_jump {
            self.finish_with(&helpers::EXECUTE, None, &[]);
            return None;
        }
        let result = self.call_at_site(&helpers::TEST, 0, &[]);
        self.check_result(result, ExitKind::Tested);
        if jump_offset(&instr.op) != 1 {
            let (condition, is_taken) = (self.b.binary_imm(lir::Op::Cmp(Cond::Eq), result, 3), self.execute_jump());
            self.follow(condition, is_taken == Some(true));
        }
        None
    }

    /// Where a site that mostly reads or writes elements meets another key, such as -1, the indices get their own branch.
    fn guard_odd_key(&mut self, key: Reg) {
        let key = self.get(key);
        if self.retries == 0
            && self.place.instr().has_seen(Seen::ELEMENTS)
            && key.seen.as_int().is_none_or(|index| index < 0)
        {
            let offset = self.b.binary_imm(lir::Op::Sub, key.val, Value::int(0).bits() as i64);
            self.guard_imm(Cond::UGt, offset, i32::MAX.into(), "an index");
        }
    }

    /// The commonest slow paths take their operands in registers.
    fn record_with_operands(&mut self, instr: &Instr) -> Option<()> {
        let sites = &self.place.context.code.get().body().sites;
        match instr.op {
            Op::GetProperty { dst, object, site }
            | Op::GetMethod { dst, object, site }
            | Op::GetLength { dst, object, site } => {
                let operands = [self.address(&raw const sites[site as usize]), self.get(object).val];
                if let Op::GetMethod { .. } = instr.op {
                    self.set(dst.plus(1), operands[1]);
                }
                self.finish_with(&helpers::GET_PROPERTY, Some(dst), &operands);
            }
            Op::SetProperty { object, src, site, .. } | Op::DefineProperty { object, src, site } => {
                let operands = [self.address(&raw const sites[site as usize]), self.get(object).val, self.get(src).val];
                self.finish_with(&helpers::SET_PROPERTY, None, &operands);
            }
            Op::GetPrivate { dst, object, name, .. } => {
                let operands = [self.get(object).val, self.get(name).val];
                self.finish_with(&helpers::GET_PRIVATE, Some(dst), &operands);
            }
            Op::SetPrivate { object, name, src, .. } => {
                let operands = [self.get(object).val, self.get(name).val, self.get(src).val];
                self.finish_with(&helpers::SET_PRIVATE, None, &operands);
            }
            Op::GetElement { dst, object, key } => {
                self.guard_odd_key(key);
                let operands = [self.get(object).val, self.get(key).val];
                self.finish_with(&helpers::GET_ELEMENT, Some(dst), &operands);
            }
            Op::SetElement { object, key, src, .. } => {
                self.guard_odd_key(key);
                let operands = [self.get(object).val, self.get(key).val, self.get(src).val];
                self.finish_with(&helpers::SET_ELEMENT, None, &operands);
            }
            op => {
                let (op, dst, a, b) = op.as_binary()?;
                let operands = [self.b.i32(op as i32), self.get(a).val, self.right(b).val];
                self.finish_with(&helpers::BINARY, Some(dst), &operands);
            }
        }
        Some(())
    }
}
