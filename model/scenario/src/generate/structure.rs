//! Statements that hold others: scopes, pools, branches, exceptions and locks.

use super::{Attempt, CodeKind, Features, Generator, Type, ValueOwner, Variable, builtin, ensure};
use crate::tree::{
    Builtin, Comparison, Condition, Expr, IsaField, Measure, Predicate, Qualifier, StatementKind,
    Verb,
};

/// The lock that guards nonatomic slots. Some programs declare a global object of this name.
pub(super) const LOCK: &str = "guard";

pub(super) fn name_lock(name: &str) -> Expr {
    Expr::Variable(name.into())
}

impl Generator<'_, '_> {
    pub fn check_depth(&self) -> Attempt {
        let extra_depth = u32::from(self.concurrent || self.context.kind != CodeKind::Main);
        ensure(self.context.depth < self.size.min(3) + extra_depth)
    }

    pub fn emit_in_scope(&mut self, write: impl FnOnce(&mut Self)) {
        let body = self.build_body(write);
        self.emit(StatementKind::Scope(body));
    }

    pub fn emit_scope(&mut self) -> Attempt {
        self.check_depth().map(|()| self.emit_in_scope(Self::emit_short_body))
    }

    /// An empty pool tests little, so the body usually autoreleases.
    pub fn emit_pool(&mut self) -> Attempt {
        self.check_depth()?;
        let body = self.build_body(|this| {
            let should_fill = this.has(Features::POOLS) && this.draw_directed(3, 4);
            if !should_fill || this.emit_autoreleases().is_none() || this.rng.draw_bool(1, 2) {
                this.emit_short_body();
            }
        });
        self.emit(StatementKind::Pool(body));
        Some(())
    }

    /// Pushes a pool, and returns the variable that holds its token.
    pub fn push_pool(&mut self) -> Expr {
        let token = self.emit_local(Qualifier::Unsafe, Type::TOP, Expr::PushPool).expr();
        self.variables.pop();
        token
    }

    pub fn emit_token_pool(&mut self) -> Attempt {
        self.check_depth()?;
        let token = self.push_pool();
        // Otherwise it is left for an outer pop, or the thread's exit.
        if self.rng.draw_bool(2, 3) {
            let body = self.build_branch(Self::emit_short_body);
            self.emit(StatementKind::Scope(body));
            self.emit(StatementKind::Do(Verb::PopPool, token));
        }
        Some(())
    }

    pub fn emit_repeat(&mut self) -> Attempt {
        self.check_depth()?;
        let times = self.rng.draw_range(2, self.size.min(6));
        ensure(self.context.iterations * times <= 12)?;
        let body = self.build_branch(|this| {
            this.context.iterations *= times;
            this.emit_short_body();
        });
        self.emit(StatementKind::Repeat { times, body });
        Some(())
    }

    pub fn emit_if(&mut self) -> Attempt {
        self.check_depth()?;
        let condition = self.draw_condition()?;
        let then = self.build_branch(Self::emit_short_body);
        let otherwise = self.rng.draw_bool(1, 4).then(|| self.build_branch(Self::emit_short_body));
        let otherwise = otherwise.unwrap_or_default();
        self.emit(StatementKind::If { condition, then, otherwise });
        Some(())
    }

    pub fn emit_any_probe(&mut self) -> Attempt {
        self.draw_condition().map(|condition| self.emit_probe(condition))
    }

    pub fn draw_condition(&mut self) -> Option<Condition> {
        let probes = self.has(Features::PROBES);
        let unowned = |it: &Variable| it.qualifier == Qualifier::Unsafe && it.is_local();
        let any = self.choose_var(|this, it| this.is_usable(it) || unowned(it))?.expr();
        let usable = self.choose_var(Self::is_usable)?.expr();
        let measure = match self.rng.draw_below(16) {
            0..4 if probes => return Some(Condition::Is(self.rng.choose(&Predicate::ALL), any)),
            4 if probes => return Some(Condition::Not(Box::new(Condition::OnMain))),
            5 if probes => self.rng.choose(&[Measure::Peak, Measure::Depth]),
            6 | 7 if self.has(Features::RETAIN_COUNT) => Measure::Count(usable),
            8 if self.has(Features::ISA_PROBES) => Measure::SideCount(usable),
            9..12 if self.has(Features::ISA_PROBES) => {
                Measure::Isa(usable, self.rng.choose(&IsaField::ALL))
            }
            draw => {
                let comparison = self.rng.choose(&[Comparison::Equal, Comparison::NotEqual]);
                let other = if draw % 2 == 0 { Expr::Nil } else { self.draw_value(Type::TOP).expr };
                return Some(Condition::Compare(usable, comparison, other));
            }
        };
        let comparison = self.rng.choose(&Comparison::ALL);
        Some(Condition::Measure(measure, comparison, self.rng.draw_below(4).into()))
    }

    pub fn emit_try(&mut self) -> Attempt {
        self.check_depth()?;
        let mut body = self.build_branch(Self::emit_short_body);
        if !self.exceptions_safe && !self.has_races {
            // Unwinding would skip its strong locals.
            body = vec![StatementKind::Scope(body).into()];
        }
        body.extend(self.build_body(|this| {
            let has_tokens = this.has(Features::POOLS | Features::POOL_TOKENS);
            let throw = vec![StatementKind::Throw.into()];
            let statement = match this.rng.draw_below(6) {
                0 if has_tokens => StatementKind::Pool(throw),
                1 if this.has(Features::LOCKS) => {
                    // Unwinding would leak a count of the guard, if that is an object.
                    StatementKind::Lock { target: name_lock("other"), body: throw }
                }
                2 if has_tokens => StatementKind::Do(Verb::Autorelease, this.push_pool()),
                3 if this.has(Features::VALUES) => {
                    this.build_use(Expr::Item(Box::new(Expr::Array(Vec::new())), 0))
                }
                _ => StatementKind::Throw,
            };
            this.emit(statement);
        }));
        let catch = Some(self.build_branch(|this| this.emit_operations(1)));
        let finally =
            self.rng.draw_bool(1, 2).then(|| self.build_branch(|this| this.emit_operations(1)));
        self.emit(StatementKind::Try { body, catch, finally });
        Some(())
    }

    /// Takes the guard lock or an object's. A legal program takes an object's only when it cannot
    /// be holding another, so that no cycle of waits forms.
    pub fn emit_lock(&mut self) -> Attempt {
        self.check_depth()?;
        let is_outermost = self.context.kind != CodeKind::Routine && !self.context.holds_lock;
        let is_guard = !(is_outermost || self.has_races) || self.rng.draw_bool(1, 2);
        let target = if is_guard { name_lock(LOCK) } else { self.draw_held_value(Type::TOP).expr };
        let body = self.build_body(|this| {
            this.context.holds_lock = true;
            this.context.holds_guard |= is_guard;
            this.emit_short_body();
        });
        self.emit(StatementKind::Lock { target, body });
        Some(())
    }

    /// Runs the run loop once, sometimes with a timer.
    pub fn emit_run_loop(&mut self) -> Attempt {
        ensure(self.context.kind == CodeKind::Main && self.context.can_wait())?;
        // It drains the main pool.
        ensure(self.variables.iter().all(|it| it.owner != ValueOwner::Pool))?;
        let target = self.choose_value(Type::TOP, |it| it.is_stable() && it.ty.is_instance());
        let Some(target) = target.filter(|_| self.rng.draw_bool(1, 2)) else {
            self.emit(StatementKind::RunLoop);
            return Some(());
        };
        let timer = builtin(Builtin::Timer, target.expr);
        let timer = self.emit_local(Qualifier::Strong, Type::TOP, timer).expr();
        self.emit(StatementKind::RunLoop);
        self.emit(StatementKind::Do(Verb::Invalidate, timer));
        Some(())
    }
}
