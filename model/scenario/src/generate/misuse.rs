//! The faulty operations of racy programs. None can cause an infinite loop.

use super::operations::{ALWAYS, Operation, operation};
use super::structure::{LOCK, name_lock};
use super::{Attempt, Features, Generator, Type, ValueOwner, ensure};
use crate::tree::{Expr, Qualifier, StatementKind, Verb};

pub(super) const OPERATIONS: &[Operation] = &[
    operation(4, Features::MANUAL_COUNTS, |it| it.emit_unbalanced_count()),
    operation(3, ALWAYS, |it| it.declare_dangling_alias()),
    operation(8, Features::WEAK, |it| it.store_dying_weakly()),
    operation(6, Features::POOL_TOKENS, |it| it.pop_stale_token()),
    operation(3, Features::LOCKS, |it| it.take_two_locks()),
    operation(1, Features::QUEUES.union(Features::BLOCKS), |it| it.emit_unordered_sync()),
    operation(1, Features::BLOCKS, |it| it.emit_escaping_block()),
    operation(1, ALWAYS, |it| it.declare_unranked_alias()),
    operation(1, ALWAYS, |it| it.emit_faulty_statement()),
];

impl Generator<'_, '_> {
    /// Emits a retain or release with no counterpart.
    fn emit_unbalanced_count(&mut self) -> Attempt {
        let variable = self.choose_var(|_, it| it.qualifier != Qualifier::Scalar)?;
        let verb =
            self.rng.choose(&[Verb::Release, Verb::Release, Verb::Autorelease, Verb::Retain]);
        ensure(verb != Verb::Autorelease || self.has(Features::POOLS))?;
        self.emit(StatementKind::Do(verb, variable.expr()));
        Some(())
    }

    /// Lets later operations use a pointer that nothing retains.
    fn declare_dangling_alias(&mut self) -> Attempt {
        let variable =
            self.choose_var(|_, it| it.is_local() && it.qualifier != Qualifier::Scalar)?;
        ensure(!variable.ty.is_block())?;
        let alias = self.emit_local(Qualifier::Unsafe, variable.ty, variable.expr());
        (alias.owner, alias.is_const) = (ValueOwner::Variable, true);
        Some(())
    }

    fn store_dying_weakly(&mut self) -> Attempt {
        let dying = self.choose_var(|_, it| it.is_dying())?;
        match self.choose_var(|this, it| it.is_weak() && this.is_assignable(it)) {
            Some(slot) => self.assign(slot.expr(), dying.expr()),
            None => _ = self.emit_local(Qualifier::Weak, Type::TOP, dying.expr()),
        }
        Some(())
    }

    /// Pops a pool that an earlier pop has closed, with the stack of entries in any state.
    fn pop_stale_token(&mut self) -> Attempt {
        self.check_depth()?;
        let outer = self.push_pool();
        let inner = self.push_pool();
        for token in [self.rng.choose(&[outer, inner.clone()]), inner] {
            if self.has(Features::POOLS) && self.rng.draw_bool(1, 2) {
                self.emit_autoreleases();
            }
            self.emit(StatementKind::Do(Verb::PopPool, token));
        }
        Some(())
    }

    fn take_two_locks(&mut self) -> Attempt {
        self.check_depth()?;
        let names = self.rng.choose(&[[LOCK, "other"], ["other", LOCK]]);
        let [outer, inner] = names.map(|name| match self.rng.draw_bool(1, 3) {
            true => self.draw_held_value(Type::TOP).expr,
            false => name_lock(name),
        });
        let body = self.build_body(|this| this.emit_operations(u32::from(this.size > 1)));
        let body = vec![StatementKind::Lock { target: inner, body }.into()];
        self.emit(StatementKind::Lock { target: outer, body });
        Some(())
    }

    fn emit_unordered_sync(&mut self) -> Attempt {
        let queue = self.rng.choose(&["work", "main"]).into();
        let block = self.draw_block(Type::TOP, true)?.expr;
        self.emit(StatementKind::Sync { queue, block });
        Some(())
    }

    fn emit_escaping_block(&mut self) -> Attempt {
        self.check_depth()?;
        let saved = self.emit_local(Qualifier::Unsafe, Type::TOP, Expr::Nil).expr();
        self.variables.pop();
        self.emit_in_scope(|this| {
            let block = this.draw_block(Type::TOP, true).map_or(Expr::Nil, |block| block.expr);
            this.assign(saved.clone(), block);
        });
        self.emit(StatementKind::Do(Verb::Call, saved));
        Some(())
    }

    /// Allows an object to be stored in any slot, including its own.
    fn declare_unranked_alias(&mut self) -> Attempt {
        let variable = self.choose_var(|_, it| it.is_stable() && it.ty.is_instance())?;
        self.emit_local(Qualifier::Strong, Type::any(0), variable.expr());
        Some(())
    }

    /// A statement that is a finding by itself, or nearly.
    fn emit_faulty_statement(&mut self) -> Attempt {
        let object = self.new_object();
        let last = self.classes.len() - 1;
        let statement = match self.rng.draw_below(7) {
            0 => self.build_use(Expr::Wild),
            1 if self.has(Features::BLOCKS) => StatementKind::Do(Verb::Call, Expr::Nil),
            2 if self.has(Features::EXCEPTIONS) => StatementKind::Throw,
            3 if self.has(Features::VALUES) => {
                StatementKind::Append { receiver: Expr::Array(vec![object.clone()]), item: object }
            }
            4 if self.has(Features::CLASS_CHANGES) && !self.classes[last].properties.is_empty() => {
                StatementKind::SetClass { object, class: self.classes[last].name.clone() }
            }
            5 => {
                let property =
                    self.classes[last].properties.iter().find(|it| it.ty != Type::TOP)?;
                self.build_use(Expr::Property(Box::new(object), property.tree.name.clone()))
            }
            _ => StatementKind::Assert(self.draw_condition()?),
        };
        self.emit(statement);
        Some(())
    }
}
