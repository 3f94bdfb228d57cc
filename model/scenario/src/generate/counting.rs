//! Manual counting: runs of retains and releases, and the releases that remain pending.

use super::{Attempt, Features, Generator, Type, TypeKind, ValueOwner, Variable, builtin, ensure};
use crate::tree::{
    Builtin, Comparison, Condition, Expr, Layout, Measure, Qualifier, StatementKind, Verb,
};

/// The most pending releases for one variable, far below the count at which a block saturates.
const MAX_PENDING: u32 = 1024;

impl Generator<'_, '_> {
    pub fn is_tiny(&self) -> bool {
        matches!(self.layout, Layout::Tiny | Layout::TinyModern)
    }

    fn allows_long_runs(&self) -> bool {
        let runs_once = self.context.iterations == 1 && self.context.depth <= 2;
        self.size > 2 && runs_once && self.has(Features::LONG_RUNS)
    }

    pub fn is_modern(&self) -> bool {
        matches!(self.layout, Layout::Arm64e | Layout::TinyModern)
    }

    /// How many counts a spill moves, or 2 if this program cannot reach a real spill.
    fn get_spill_size(&mut self) -> u32 {
        match self.layout {
            Layout::X86_64 | Layout::Arm64e if self.allows_long_runs() => 1 << 7,
            _ => 2,
        }
    }

    /// A repeat count. A run longer than the spill size crosses a boundary from any count, between
    /// two steps of another thread.
    fn draw_run_length(&mut self) -> u32 {
        let half = self.get_spill_size();
        match self.rng.draw_below(8) {
            _ if self.size == 1 || !self.directed => 1,
            0..4 => 1,
            4 => 2,
            5 | 6 => half + 1,
            _ if self.size == 2 => 2,
            _ => 2 * half + self.rng.draw_below(2),
        }
    }

    pub fn emit_run(&mut self, times: u32, statement: StatementKind) {
        match times {
            0 => {}
            1 => self.emit(statement),
            _ => self.emit(StatementKind::Repeat { times, body: vec![statement.into()] }),
        }
    }

    /// Retains or releases the variable at `index` until it has `pending` releases left.
    pub fn set_pending(&mut self, index: usize, pending: u32) {
        let variable = &mut self.variables[index];
        let before = std::mem::replace(&mut variable.pending, pending);
        if pending != before {
            let verb = if pending > before { Verb::Retain } else { Verb::Release };
            let statement = StatementKind::Do(verb, variable.expr());
            self.emit_run(pending.abs_diff(before), statement);
        }
    }

    pub fn emit_pending_releases(&mut self, first: usize) {
        for index in first..self.variables.len() {
            self.set_pending(index, 0);
        }
    }

    fn is_countable(&self, variable: &Variable) -> bool {
        variable.is_stable() && (!variable.is_dying() || self.has(Features::DYING_OBJECTS))
    }

    /// How many releases may be emitted here. A branch keeps an outer variable's object alive.
    pub fn count_releasable(&self, variable: &Variable) -> u32 {
        let needed =
            variable.owner == ValueOwner::Manual && variable.depth < self.context.branch_depth;
        variable.pending.saturating_sub(u32::from(needed))
    }

    /// Moves a count to where the next retain spills, or the next release borrows, or is the last
    /// of an object that has spilled.
    pub fn move_count_to_boundary(&mut self, index: usize) {
        // That takes a million steps, as long as thousands of other programs.
        let is_wide = self.layout == Layout::Arm64 && !self.concurrent && self.size > 2;
        let spills = is_wide && self.has(Features::LONG_RUNS) && self.rng.draw_bool(1, 1024);
        // A block's count would saturate first, and the block would leak.
        let is_instance = self.variables[index].ty.is_instance();
        let half = if spills && is_instance { 1 << 18 } else { self.get_spill_size() };
        let pending = self.variables[index].pending;
        // From a count of 1. The other holders of the object are not known, hence the slack.
        let full = 2 * half - 1 - u32::from(self.is_modern());
        let slack = self.rng.choose(&[0, 0, 0, 1, 1, 2]);
        let (up, down) = match self.rng.draw_below(8) {
            0..4 => (full.saturating_sub(slack), 0),
            4 | 5 => (full + 1, half.saturating_sub(slack)),
            6 => (full + 1 + half, half + slack),
            _ => (full + 1, full + 1 - slack),
        };
        self.set_pending(index, pending + up);
        self.set_pending(index, pending + up - down);
    }

    /// Retains or autoreleases an object whose `dealloc` has begun.
    pub fn retain_dying(&mut self) -> Attempt {
        let index = self.choose_index(|_, it| it.is_dying())?;
        let poolable = self.choose_poolable_self();
        match poolable.filter(|_| self.has(Features::POOLS) && self.rng.draw_bool(1, 2)) {
            Some(dying) => self.emit_use(builtin(Builtin::Autoreleased, dying)),
            None => {
                self.require(Features::MANUAL_COUNTS)?;
                let times = self.draw_run_length() + self.draw_run_length();
                self.set_pending(index, self.variables[index].pending + times);
            }
        }
        Some(())
    }

    pub fn declare_manual(&mut self) -> Attempt {
        let value = self.draw_value(Type::TOP);
        let expr = match value.expr {
            Expr::New(_) => value.expr,
            other => builtin(Builtin::BridgeRetained, other),
        };
        self.emit_local(Qualifier::Manual, value.ty, expr).pending = 1;
        Some(())
    }

    pub fn emit_retains(&mut self) -> Attempt {
        let index = self.choose_index(Self::is_countable)?;
        let times = self.draw_run_length();
        ensure(self.variables[index].pending + times <= MAX_PENDING)?;
        if self.is_tiny() {
            // The budget keeps a header count below its limit.
            self.spend_budget(times / 2)?;
        }
        self.set_pending(index, self.variables[index].pending + times);
        Some(())
    }

    pub fn emit_releases(&mut self) -> Attempt {
        let index = self.choose_index(|this, it| this.count_releasable(it) > 0)?;
        let variable = self.variables[index].clone();
        let releasable = self.count_releasable(&variable);
        let is_manual = variable.qualifier == Qualifier::Manual;
        match self.rng.draw_below(16) {
            0 if is_manual && variable.owner == ValueOwner::Manual => {
                self.variables[index].pending -= 1;
                let value = builtin(Builtin::BridgeTransfer, variable.expr());
                self.emit_local(Qualifier::Strong, variable.ty, value);
            }
            0..4 => self.set_pending(index, variable.pending - releasable),
            _ => {
                let times = self.draw_run_length().min(releasable);
                self.set_pending(index, variable.pending - times);
            }
        }
        Some(())
    }

    /// Fills pool pages, with one object or with many.
    pub fn emit_autoreleases(&mut self) -> Attempt {
        if self.allows_long_runs() && !self.is_tiny() && self.draw_directed(1, 4) {
            return self.overflow_real_page();
        }
        let times = self.draw_run_length().min(self.rng.draw_range(5, 10));
        let can_release =
            |this: &Self, it: &Variable| this.count_releasable(it) > 0 && !it.is_dying();
        if let Some(index) = self.choose_index(can_release).filter(|_| self.rng.draw_bool(1, 2)) {
            let times = times.min(self.count_releasable(&self.variables[index]));
            self.variables[index].pending -= times;
            let statement = StatementKind::Do(Verb::Autorelease, self.variables[index].expr());
            self.emit_run(times, statement);
            return Some(());
        }
        let times = if self.context.iterations > 1 { 1 } else { times };
        self.spend_budget(times)?;
        self.context.iterations *= times;
        let value = self.draw_autoreleased(Type::TOP).expr;
        self.context.iterations /= times;
        let statement = self.build_use(value);
        self.emit_run(times, statement);
        Some(())
    }

    /// `self`, if a pool would skip it: only the modern scheme does, and only for a packed isa.
    fn choose_poolable_self(&mut self) -> Option<Expr> {
        self.require(Features::DYING_AUTORELEASE)?;
        ensure(self.is_modern())?;
        let packed = |this: &Self, it: &Variable| match (it.owner, it.ty.kind) {
            (ValueOwner::Dealloc, TypeKind::Instance(class)) => this.stays_packed(class),
            _ => false,
        };
        self.choose_var(packed).map(|dying| dying.expr())
    }

    pub fn observe_count(&mut self) -> Attempt {
        let variable = self.choose_var(Self::is_usable)?;
        self.emit_probe(Condition::Measure(Measure::Count(variable.expr()), Comparison::Equal, 1));
        Some(())
    }

    pub fn change_class(&mut self) -> Attempt {
        let has_subclass = |this: &Self, it: &Variable| match it.ty.kind {
            TypeKind::Instance(class) => this.classes[class].subclass.is_some(),
            _ => false,
        };
        // The modern scheme ignores retains of a dying object, which a raw isa would then lack.
        let balanced = |it: &Variable| !it.is_dying() || it.pending == 0;
        let variable = self
            .choose_var(|this, it| this.is_usable(it) && has_subclass(this, it) && balanced(it))?;
        let TypeKind::Instance(class) = variable.ty.kind else { return None };
        let plan = &self.classes[class];
        let class =
            if self.rng.draw_bool(3, 4) { &plan.subclass.as_ref()?.name } else { &plan.name };
        self.emit(StatementKind::SetClass { object: variable.expr(), class: class.clone() });
        Some(())
    }
}
