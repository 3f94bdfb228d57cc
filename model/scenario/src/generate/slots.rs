//! Declaring, storing and loading: variables and properties.

use super::definitions::{PropertyPlan, Role};
use super::values::{Value, builtin};
use super::{Attempt, Features, Generator, Type, TypeKind, ValueOwner, Variable, ensure};
use crate::tree::{
    Attribute, Builtin, Comparison, Condition, Expr, Qualifier, StatementKind, Verb,
};

/// A property of some object.
pub(super) struct Member {
    pub receiver: Variable,
    pub property: PropertyPlan,
    /// Whether it is reached with no accessor.
    pub direct: bool,
}

impl Member {
    pub fn expr(&self) -> Expr {
        let access = if self.direct { Expr::Ivar } else { Expr::Property };
        access(Box::new(self.receiver.expr()), self.property.tree.name.clone())
    }
}

impl Generator<'_, '_> {
    pub fn assign(&mut self, target: Expr, value: Expr) {
        self.emit(StatementKind::Assign { target, value });
    }

    /// Emits a condition whose result only the judge checks.
    pub fn emit_probe(&mut self, condition: Condition) {
        self.emit(build_probe(condition));
    }

    pub fn build_use(&self, value: Expr) -> StatementKind {
        if self.has(Features::MESSAGES) {
            StatementKind::Do(Verb::Use, value)
        } else {
            build_probe(Condition::Compare(value, Comparison::Equal, Expr::Nil))
        }
    }

    pub fn emit_use(&mut self, value: Expr) {
        self.emit(self.build_use(value));
    }

    /// Uses `value`, or stores it in a variable for later operations.
    pub fn use_or_store(&mut self, value: Value) {
        if self.rng.draw_bool(1, 3) {
            self.emit_local(Qualifier::Strong, value.ty, value.expr);
        } else {
            self.emit_use(value.expr);
        }
    }

    pub fn use_value(&mut self) -> Attempt {
        let value = self.draw_value(Type::TOP);
        self.emit_use(value.expr);
        Some(())
    }

    pub fn use_array(&mut self) -> Attempt {
        self.draw_array(Type::TOP).map(|value| self.use_or_store(value))
    }

    pub fn declare_strong(&mut self) -> Attempt {
        let value = self.draw_value(Type::TOP);
        self.emit_local(Qualifier::Strong, value.ty, value.expr);
        Some(())
    }

    /// A value for a strong slot whose address no other code can free meanwhile.
    pub fn draw_value_or_call(&mut self, slot: Type, copies: bool) -> Value {
        let special = match self.rng.draw_below(16) {
            0 => self.draw_call(slot),
            1 if copies && self.has(Features::BLOCKS_AS_OBJECTS) => self.draw_block(slot, true),
            _ => None,
        };
        special.unwrap_or_else(|| self.draw_value(slot))
    }

    /// Whether `variable` can change its type: every later use of it runs after this point.
    fn can_retype(&self, variable: &Variable) -> bool {
        variable.is_local() && variable.depth == self.context.depth
    }

    fn choose_strong_target(&mut self) -> Option<usize> {
        self.choose_index(|this, it| {
            it.qualifier == Qualifier::Strong
                && this.is_assignable(it)
                && (this.can_retype(it) || !it.ty.is_block())
        })
    }

    pub fn store_variable(&mut self) -> Attempt {
        let index = self.choose_strong_target()?;
        let target = self.variables[index].clone();
        let can_retype = self.can_retype(&target);
        let slot = if can_retype { Type::TOP } else { target.ty };
        // Assigning a child of the old value exposes a store that releases before it retains.
        let is_child = |it: &PropertyPlan| it.role == Role::Strong && it.ty.is_subtype(slot);
        let child =
            self.rng.draw_bool(1, 3).then(|| self.choose_member_of(target.clone(), is_child));
        let value = match child.flatten() {
            Some(member) => Value { expr: member.expr(), ty: member.property.ty },
            None => self.draw_value_or_call(slot, true),
        };
        if can_retype {
            self.variables[index].ty = value.ty;
        }
        self.assign(target.expr(), value.expr);
        Some(())
    }

    pub fn clear_any_variable(&mut self) -> Attempt {
        let index = self.choose_strong_target()?;
        self.clear_variable(index);
        Some(())
    }

    fn clear_variable(&mut self, index: usize) {
        self.assign(self.variables[index].expr(), Expr::Nil);
        if self.can_retype(&self.variables[index]) {
            // Operations on nil would be wasted.
            let variable = &mut self.variables[index];
            (variable.owner, variable.is_const) = (ValueOwner::Unowned, true);
        }
    }

    /// Clears each strong local from index `first` on, with a probability of 1 / `one_in`.
    pub fn clear_locals(&mut self, first: usize, one_in: u32) {
        for index in first..self.variables.len() {
            let it = &self.variables[index];
            let strong = it.qualifier == Qualifier::Strong && self.can_retype(it);
            if strong && self.is_assignable(it) && self.rng.draw_bool(1, one_in) {
                self.clear_variable(index);
            }
        }
    }

    /// Declares a variable whose value only the current pool holds.
    pub fn declare_pooled(&mut self) -> Attempt {
        let pooled = match self.rng.draw_below(3) {
            _ if !self.allowed.contains(Features::MANUAL_COUNTS) => None,
            0 => self.choose_value(Type::TOP, Variable::is_weak),
            1 => self.choose_member(|it| it.role == Role::Strong && it.tree.atomic).map(|member| {
                Value { ty: member.property.ty, expr: Member { direct: false, ..member }.expr() }
            }),
            _ => None,
        };
        let qualifier = if pooled.is_some() { Qualifier::Manual } else { Qualifier::Autoreleasing };
        let value = pooled.unwrap_or_else(|| self.draw_value(Type::TOP));
        self.emit_local(qualifier, value.ty, value.expr).owner = ValueOwner::Pool;
        Some(())
    }

    pub fn choose_member(&mut self, test: impl Fn(&PropertyPlan) -> bool) -> Option<Member> {
        let receiver = self.choose_var(|this, it| match it.ty.kind {
            TypeKind::Instance(class) => {
                this.is_usable(it) && this.classes[class].properties.iter().any(&test)
            }
            _ => false,
        })?;
        self.choose_member_of(receiver, test)
    }

    pub fn choose_member_of(
        &mut self,
        receiver: Variable,
        test: impl Fn(&PropertyPlan) -> bool,
    ) -> Option<Member> {
        let TypeKind::Instance(class) = receiver.ty.kind else { return None };
        let (exclusive, is_guarded) = (self.is_exclusive(), self.is_guarded());
        let is_safe = |it: &PropertyPlan| match it.role {
            Role::Weak => true,
            Role::Strong | Role::Dependent => it.tree.atomic || is_guarded,
            Role::Unowned | Role::Scalar | Role::Owner => is_guarded,
        };
        let properties = self.classes[class].properties.iter();
        let property =
            self.rng.choose_from(properties.filter(|it| test(it) && is_safe(it)))?.clone();
        let may_bypass =
            !property.manual && (exclusive || property.role == Role::Weak || !property.tree.atomic);
        Some(Member { receiver, direct: self.rng.draw_bool(1, 3) && may_bypass, property })
    }

    pub fn draw_getter(&mut self, slot: Type) -> Option<Value> {
        let readable = |it: &PropertyPlan| matches!(it.role, Role::Strong | Role::Weak);
        let member = self.choose_member(|it| readable(it) && it.ty.is_subtype(slot))?;
        Some(Value { expr: member.expr(), ty: member.property.ty })
    }

    pub fn load_property(&mut self) -> Attempt {
        let value = self.draw_getter(Type::TOP)?;
        let accessor = matches!(value.expr, Expr::Property(..));
        if accessor && self.has(Features::CLAIMS) && self.rng.draw_bool(1, 8) {
            self.emit(StatementKind::Evaluate(builtin(Builtin::Claim, value.expr)));
        } else {
            self.use_or_store(value);
        }
        Some(())
    }

    pub fn store_property(&mut self) -> Attempt {
        let member = self.choose_member(|it| it.role == Role::Strong)?;
        let copies = member.property.tree.attribute == Attribute::Copy && !member.direct;
        let value = match self.rng.draw_below(8) {
            0 => Expr::Nil,
            1 if self.rng.draw_bool(1, 2) => member.expr(),
            _ if member.receiver.is_stable() => {
                self.draw_value_or_call(member.property.ty, copies).expr
            }
            _ => self.draw_value(member.property.ty).expr,
        };
        self.assign(member.expr(), value);
        Some(())
    }

    /// Stores a pointer that is never dereferenced.
    pub fn store_unowned(&mut self) -> Attempt {
        let value = self.choose_value(Type::TOP, |_| true)?.expr;
        match self.choose_member(|it| it.role == Role::Unowned) {
            Some(member) => self.assign(member.expr(), value),
            None => _ = self.emit_local(Qualifier::Unsafe, Type::TOP, value),
        }
        Some(())
    }

    pub fn store_scalar(&mut self) -> Attempt {
        let variable =
            self.choose_var(|this, it| it.qualifier == Qualifier::Scalar && this.is_assignable(it));
        let member = self.choose_member(|it| it.role == Role::Scalar).map(|member| member.expr());
        match member.or(variable.map(|it| it.expr())) {
            Some(target) => {
                let sum = Expr::Add(Box::new(target.clone()), Box::new(Expr::Integer(1)));
                self.assign(target, sum);
            }
            None => _ = self.emit_local(Qualifier::Scalar, Type::any(0), Expr::Integer(1)),
        }
        Some(())
    }

    /// Changes an array or a string, which any thread may be copying.
    pub fn emit_append(&mut self) -> Attempt {
        ensure(self.is_exclusive())?;
        let mutable = |it: &Variable| {
            matches!(it.ty.kind, TypeKind::MutableString | TypeKind::Array { mutable: true, .. })
        };
        let receiver = self.choose_value(Type::TOP, mutable).unwrap_or_else(|| {
            let kind = TypeKind::Array { mutable: true, min_length: 0 };
            let ty = Type { kind, rank: self.draw_rank(Type::TOP) };
            self.emit_local(Qualifier::Strong, ty, Expr::MutableArray(Vec::new())).clone().into()
        });
        let item = self.draw_instance(receiver.ty.content_type());
        let item = item.map_or(Expr::Constant("abc".into()), |item| item.expr);
        self.emit(StatementKind::Append { receiver: receiver.expr, item });
        Some(())
    }
}

fn build_probe(condition: Condition) -> StatementKind {
    StatementKind::If { condition, then: Vec::new(), otherwise: Vec::new() }
}
