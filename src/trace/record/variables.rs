//! Globals, and variables in scopes.

use super::{Operand, Recorder};
use crate::bytecode::{Op, Reg, SiteId};
use crate::codegen::lir::{Alias, Mem};
use crate::heap::Gc;
use crate::runtime::{Assumption, Attrs, Closure, Found, Instr, Object, PropertyKey, Scope, ScopeInfo, Slot, Value};
use crate::trace::layout;

impl Recorder<'_> {
    /// Whether a value that has not changed so far may be taken for a constant.
    pub(super) fn may_fold(&self, value: Value) -> bool {
        !value.is_undefined() && !value.is_hole()
    }

    fn global(&mut self, site: SiteId) -> Option<(Object, PropertyKey, Slot)> {
        let key = self.place.context.code.body().sites[site as usize].key;
        let (holder, slot) = self.vm.resolve_global(key)?;
        let lexicals = self.vm.global_lexicals();
        self.assume(Assumption::Layout(lexicals, key));
        self.assume_layout(holder, key);
        Some((holder, key, slot))
    }

    /// A global that a loop around this one assigns is about to change, so folding it would only cost the tree.
    pub(super) fn expect_global_assignments(&mut self) {
        let (body, header) = (self.tree.anchor.code.get().body(), self.tree.anchor.pc() as usize);
        let outermost = body.instrs[..=header].iter().enumerate().find_map(|(start, instr)| match instr.op {
            Op::Loop { length } if start + length as usize > header => Some(start..start + length as usize),
            _ => None,
        });
        for instr in &body.instrs[outermost.unwrap_or_default()] {
            if let Op::SetGlobal { site, .. } = instr.op
                && let key = body.sites[site as usize].key
                && let Some((holder, slot)) = self.vm.resolve_global(key)
                && slot.attrs.has(Attrs::WRITABLE)
                && !slot.attrs.has(Attrs::VARYING)
            {
                holder.set_varying(self.vm, key, slot);
            }
        }
    }

    pub(super) fn record_get_global(&mut self, dst: Reg, site: SiteId) -> Option<()> {
        let Some((holder, key, slot)) = self.global(site) else { return self.record_absent_global(dst, site) };
        let value = self.fixed_property(holder, key, slot);
        self.set(dst, value.val);
        Some(())
    }

    /// `typeof window`, where there is none.
    fn record_absent_global(&mut self, dst: Reg, site: SiteId) -> Option<()> {
        let (key, lexicals) = (self.place.context.code.body().sites[site as usize].key, self.vm.global_lexicals());
        let may_lack = matches!(self.place.instr().op, Op::GetGlobal { or_undefined: true, .. });
        let global = self.vm.global();
        let global = self.constant(global.into());
        (may_lack && lexicals.shape().find(key).is_none() && matches!(self.look_up(global, key)?, Found::Absent))
            .then_some(())?;
        self.assume_layout(lexicals, key);
        self.set_constant(dst, Value::UNDEFINED);
        Some(())
    }

    pub(super) fn record_set_global(&mut self, src: Reg, site: SiteId) -> Option<()> {
        let (holder, key, slot) = self.global(site).filter(|global| global.2.attrs.has(Attrs::WRITABLE))?;
        if !slot.attrs.has(Attrs::VARYING) {
            holder.set_varying(self.vm, key, slot);
        }
        let (owner, value) = (self.constant(holder.into()), self.get(src));
        self.store_slot(owner, key, slot, true, value.val);
        Some(())
    }

    /// The scope `depth` parents above the one that the callee closes over. A scope that exists once is a constant.
    pub(super) fn outer_scope(&mut self, depth: u16) -> Operand {
        let chain: Vec<Value> = std::iter::successors(Some(self.current_frame().closure().scope), |scope| {
            Some(scope.downcast::<Scope>()?.parent)
        })
        .take(usize::from(depth) + 1)
        .collect();
        let target = chain[usize::from(depth)];
        let callee_is_constant = self
            .draft
            .values
            .get(self.slot(Reg::CALLEE) as usize)
            .copied()
            .flatten()
            .and_then(|val| self.b.constant_bits(val))
            .is_some();
        if callee_is_constant || target.downcast::<Scope>().is_none_or(|scope| self.is_singleton(scope)) {
            return self.constant(target);
        }
        let callee = self.get(Reg::CALLEE);
        let first = self.b.load(Mem::I64, Alias::IMMUTABLE, callee.val, Closure::SCOPE_OFFSET);
        let val =
            (0..depth).fold(first, |scope, _| self.b.load(Mem::I64, Alias::IMMUTABLE, scope, Scope::PARENT_OFFSET));
        Operand { val, seen: target }
    }

    fn is_singleton(&mut self, scope: Gc<Scope>) -> bool {
        let is_singleton = scope.info().is_singleton() && self.tree.anchor.invalidations.get() < 8;
        if is_singleton {
            self.assume(Assumption::SingleScope(scope.info()));
        }
        is_singleton
    }

    pub(super) fn record_variable(&mut self, instr: &Instr) -> Option<()> {
        let (mut holder, slot) = match instr.op {
            Op::GetScoped { scope, slot, .. } | Op::SetScoped { scope, slot, .. } => (self.get(scope), slot),
            Op::GetOuter { depth, slot, .. } | Op::SetOuter { depth, slot, .. } => (self.outer_scope(depth), slot),
            _ => return None,
        };
        let scope = holder.seen.downcast::<Scope>()?;
        let (info, seen) = (scope.info(), scope.slots()[slot as usize].get());
        let is_singleton = self.is_singleton(scope);
        if is_singleton {
            holder = self.constant(holder.seen);
        }
        self.root(info);
        let (alias, offset) = (layout::named(info), Scope::SLOTS_OFFSET + slot as i32 * 8);
        // A variable of a known scope that has been initialized stays so.
        let may_be_hole = slot >= info.layout.first_lexical && !self.is_constant(holder);
        let read = |recorder: &mut Self| {
            seen.present()?;
            let value = recorder.b.load(Mem::I64, alias, holder.val, offset);
            if may_be_hole {
                recorder.guard_not_hole(value, "not initialized");
            }
            Some(value)
        };
        match instr.op {
            Op::GetScoped { dst, .. } | Op::GetOuter { dst, .. }
                if is_singleton && !info.is_varying(slot) && self.may_fold(seen) =>
            {
                self.assume(Assumption::Variable(info, slot));
                self.set_constant(dst, seen);
            }
            Op::GetScoped { dst, .. } | Op::GetOuter { dst, .. } => read(self).map(|value| self.set(dst, value))?,
            Op::SetScoped { init, src, .. } | Op::SetOuter { init, src, .. } => {
                if !init {
                    read(self)?;
                }
                ScopeInfo::set_varying(info, self.vm, slot);
                let value = self.get(src);
                self.b.store(Mem::I64, alias, holder.val, offset, value.val);
                self.b.barrier(holder.val, value.val, None);
            }
            _ => {}
        }
        Some(())
    }
}
