//! Associated objects, and dependents, whose `dealloc` accesses their owner.

use super::definitions::Role;
use super::slots::Member;
use super::{Attempt, Features, Generator, Type, TypeKind, Value, ValueOwner, Variable, ensure};
use crate::tree::{Expr, Policy, Qualifier, StatementKind, Verb};

/// Association keys whose values may be read.
pub(super) const KEYS: [&str; 3] = ["first", "first", "second"];
/// A key that is never read, so that any policy is safe under it.
const UNREAD_KEY: &str = "unread";

impl Generator<'_, '_> {
    /// A counted object of known rank, which may own associations.
    fn choose_owner(&mut self) -> Option<Variable> {
        self.require(Features::ASSOCIATIONS)?;
        self.choose_var(|this, it| {
            it.is_stable()
                && match (it.owner, it.ty.kind) {
                    (ValueOwner::Dealloc, _) => this.has(Features::DYING_OBJECTS),
                    (_, TypeKind::Block { captures, .. }) => {
                        captures && it.ty.rank > 0 && this.has(Features::BLOCKS_AS_OBJECTS)
                    }
                    (_, kind) => matches!(kind, TypeKind::Instance(_)),
                }
        })
    }

    fn draw_key(&mut self) -> &'static str {
        if self.should_narrow() { KEYS[0] } else { self.rng.choose(&KEYS) }
    }

    pub fn emit_association(&mut self, owner: &Variable, key: &str, policy: Policy, value: Expr) {
        self.emit(StatementKind::Associate { owner: owner.expr(), key: key.into(), policy, value });
    }

    pub fn store_association(&mut self) -> Attempt {
        if self.has(Features::VALUES) && self.rng.draw_bool(1, 8) {
            // Any value may own a constant, even an immortal value.
            let plain = self.draw_literal().filter(|_| self.rng.draw_bool(3, 4));
            let owner = plain.unwrap_or_else(|| self.draw_value(Type::TOP)).expr;
            let (key, value) = (KEYS[0].into(), Expr::Constant("abc".into()));
            self.emit(StatementKind::Associate { owner, key, policy: Policy::Retain, value });
            return Some(());
        }
        let owner = self.choose_owner()?;
        let policy = match (self.rng.draw_below(8), self.has(Features::COPYING)) {
            (0 | 1, _) if self.should_narrow() => Policy::Retain,
            (0, _) => Policy::Assign,
            (1, _) => Policy::RetainNonatomic,
            (2, true) => Policy::CopyNonatomic,
            (3, true) => Policy::Copy,
            _ => Policy::Retain,
        };
        let readable = match policy {
            Policy::Assign => self.has_races,
            Policy::Retain | Policy::Copy => true,
            Policy::RetainNonatomic | Policy::CopyNonatomic => !self.concurrent || self.has_races,
        };
        let may_read = readable && (self.rng.draw_bool(7, 8) || self.should_narrow());
        let key = if may_read { self.draw_key() } else { UNREAD_KEY };
        let copies = matches!(policy, Policy::Copy | Policy::CopyNonatomic);
        let value = match self.rng.draw_below(8) {
            0 => Expr::Nil,
            _ => self.draw_value_or_call(owner.ty.content_type(), copies).expr,
        };
        self.emit_association(&owner, key, policy, value);
        Some(())
    }

    pub fn draw_association(&mut self) -> Option<Value> {
        let owner = self.choose_owner()?;
        // A dependent has only a lower bound for the rank of its owner.
        let ty = if owner.ty.kind == TypeKind::Any { Type::TOP } else { owner.ty.content_type() };
        Some(Value { expr: Expr::Associated(Box::new(owner.expr()), self.draw_key().into()), ty })
    }

    pub fn load_association(&mut self) -> Attempt {
        self.draw_association().map(|value| self.use_or_store(value))
    }

    pub fn remove_associations(&mut self) -> Attempt {
        let owner = self.choose_owner()?;
        self.emit(StatementKind::Do(Verb::RemoveAssociations, owner.expr()));
        Some(())
    }

    /// Gives an object a dependent: a value with no other owner, so that its `dealloc` runs while
    /// the owner is still allocated, and may access it.
    pub fn emit_owned_dependent(&mut self) -> Attempt {
        let class = (0..self.context.classes).find(|class| self.classes[*class].dependent)?;
        let owner = self.choose_var(|_, it| {
            it.is_stable() && matches!(it.ty.kind, TypeKind::Instance(owner) if owner > class)
        })?;
        let member = self.choose_member_of(owner.clone(), |it| it.role == Role::Dependent);
        ensure(member.is_some() || self.has(Features::ASSOCIATIONS))?;
        let backlink =
            self.classes[class].properties.iter().find(|it| it.role == Role::Owner)?.clone();
        let value = self.new_instance(class)?;
        self.emit_in_scope(|this| {
            let dependent = this.emit_local(Qualifier::Strong, value.ty, value.expr).clone();
            let held = dependent.expr();
            let ivar = Member { receiver: dependent, property: backlink, direct: true };
            this.assign(ivar.expr(), owner.expr());
            match member {
                Some(member) => this.assign(member.expr(), held),
                None => this.emit_association(&owner, UNREAD_KEY, Policy::Retain, held),
            }
        });
        Some(())
    }
}
