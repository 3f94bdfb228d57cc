//! Weak variables and properties.

use super::definitions::Role;
use super::{Attempt, Features, Generator, Type, TypeKind, Variable, builtin, ensure};
use crate::tree::{Builtin, Expr, Qualifier};

impl Generator<'_, '_> {
    /// A value for a weak slot: usually an object that other code can free.
    pub fn draw_weak_value(&mut self, slot: Type) -> Expr {
        let or_nil = self.has(Features::WEAK_OR_NIL);
        let dying = self.choose_var(|_, it| or_nil && it.is_dying() && slot == Type::TOP);
        let value = match (self.rng.draw_below(8), dying) {
            (0..5, Some(dying)) => return builtin(Builtin::OrNil, dying.expr()),
            (3, _) => return Expr::Nil,
            (4, _) if self.has(Features::VALUES) && slot.kind == TypeKind::Any => {
                return self.draw_literal().map_or(Expr::Nil, |it| it.expr);
            }
            (draw, _) => {
                let stable = self.choose_value(slot, Variable::is_stable).filter(|_| draw > 0);
                stable.unwrap_or_else(|| self.draw_held_value(slot)).expr
            }
        };
        if or_nil && self.rng.draw_bool(1, 8) { builtin(Builtin::OrNil, value) } else { value }
    }

    /// Usually an object other than the one in `slot`, since storing that again tests little.
    fn draw_new_referent(&mut self, slot: &Variable) -> Expr {
        let differs = |it: &Variable| it.is_stable() && Some(it.expr()) != slot.last_stored;
        let in_dealloc = self.choose_var(|_, it| it.is_dying()).is_some();
        let other = (!in_dealloc && self.draw_directed(3, 4)).then(|| {
            let held = self.choose_value(slot.ty, differs).filter(|_| self.rng.draw_bool(1, 2));
            held.or_else(|| self.draw_instance(slot.ty))
        });
        other.flatten().map_or_else(|| self.draw_weak_value(slot.ty), |it| it.expr)
    }

    pub fn declare_weak(&mut self) -> Attempt {
        let source = self.choose_var(|_, it| it.is_weak());
        let (ty, value) = match (self.rng.draw_below(3), source) {
            (0, Some(source)) => (source.ty, source.expr()),
            _ => (Type::TOP, self.draw_weak_value(Type::TOP)),
        };
        self.emit_local(Qualifier::Weak, ty, value);
        Some(())
    }

    pub fn move_weak(&mut self) -> Attempt {
        // A classic move is three steps, which another thread's store could come between.
        let is_atomic = self.is_modern() && self.has(Features::SHARED_WEAK_MOVES);
        let source = self.choose_var(|this, it| {
            it.is_weak() && !it.is_const && (is_atomic || it.is_local() || this.is_exclusive())
        })?;
        let moved = builtin(Builtin::MoveWeak, source.expr());
        let destination = self.emit_local(Qualifier::Weak, source.ty, moved).expr();
        for slot in [destination, source.expr()] {
            if self.rng.draw_bool(1, 2) {
                self.emit_use(slot);
            }
        }
        Some(())
    }

    pub fn store_weak(&mut self) -> Attempt {
        let member =
            self.rng.draw_bool(1, 3).then(|| self.choose_member(|it| it.role == Role::Weak));
        if let Some(member) = member.flatten() {
            let value = self.draw_held_value(member.property.ty);
            self.assign(member.expr(), value.expr);
        } else {
            let index = self.choose_index(|this, it| it.is_weak() && this.is_assignable(it))?;
            let target = self.variables[index].clone();
            let value = self.draw_new_referent(&target);
            self.variables[index].last_stored = Some(value.clone());
            self.assign(target.expr(), value);
        }
        Some(())
    }

    pub fn load_weak(&mut self) -> Attempt {
        self.choose_value(Type::TOP, Variable::is_weak).map(|value| self.use_or_store(value))
    }

    pub fn load_weak_variables(&mut self, first: usize) {
        let first = first.max(self.variables.len().saturating_sub(u64::BITS as usize));
        for index in first..self.variables.len() {
            if self.variables[index].is_weak() {
                self.emit_use(self.variables[index].expr());
            }
        }
    }

    /// Fills a weak table or one of its entries, empties it in two passes, and loads every slot.
    pub fn fill_weak_table(&mut self) -> Attempt {
        ensure(self.size > 3 && self.context.iterations == 1 && self.context.depth <= 1)?;
        self.spend_budget(self.size)?;
        self.emit_in_scope(|this| {
            let first = this.variables.len();
            let (slots, one_in) = (this.rng.draw_range(3, 16), this.rng.choose(&[1, 1, 3, 64]));
            let mut object = Expr::Nil;
            for slot in 0..slots {
                if slot == 0 || this.rng.draw_bool(1, one_in) {
                    object = this.declare_object(Qualifier::Strong);
                }
                this.emit_local(Qualifier::Weak, Type::TOP, object.clone());
            }
            for clear_one_in in [2, 1] {
                for index in first..this.variables.len() {
                    if this.variables[index].is_weak() && this.rng.draw_bool(1, 4) {
                        let value = this.draw_weak_value(Type::TOP);
                        this.assign(this.variables[index].expr(), value);
                    }
                }
                this.clear_locals(first, clear_one_in);
            }
            this.load_weak_variables(first);
        });
        Some(())
    }
}
