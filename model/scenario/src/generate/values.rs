//! Expressions.
//!
//! Reading a global does not retain it, so an operand must run none of the program's code before
//! its statement takes effect. Calls and block literals do, and appear only where that is safe.

use super::{Features, Generator, Type, TypeKind, Variable, ensure};
use crate::tree::{Builtin, Copying, Expr, Number, Qualifier};

/// An expression whose value is alive and may be stored.
pub(super) struct Value {
    pub expr: Expr,
    pub ty: Type,
}

impl From<Variable> for Value {
    fn from(variable: Variable) -> Self {
        Self { ty: variable.ty, expr: Expr::Variable(variable.name) }
    }
}

pub(super) fn builtin(function: Builtin, argument: Expr) -> Expr {
    Expr::Builtin(function, Box::new(argument))
}

fn is_never_nil(expr: &Expr) -> bool {
    use Expr::*;
    matches!(expr, New(_) | Constant(_) | String(_) | MutableString(_) | Number(_) | Date(_))
}

/// One for each encoding of a tagged string, and one that fits none.
const TEXTS: [&str; 5] = ["abc", "abcdefghi", "eilotrm.apd", "too long for a tag", ""];

impl Generator<'_, '_> {
    /// A value of a subtype of `slot`, or nil if none is found.
    pub fn draw_value(&mut self, slot: Type) -> Value {
        let value = (0..4).find_map(|_| self.try_draw_value(slot));
        value.unwrap_or(Value { expr: Expr::Nil, ty: Type::any(0) })
    }

    /// Usually a value that some variable has already.
    pub fn draw_held_value(&mut self, slot: Type) -> Value {
        let held = self.choose_value(slot, |_| true).filter(|_| self.rng.draw_bool(7, 8));
        held.unwrap_or_else(|| self.draw_value(slot))
    }

    fn try_draw_value(&mut self, slot: Type) -> Option<Value> {
        let value = match self.rng.draw_below(32) {
            0..12 => self.choose_value(slot, |_| true)?,
            12..23 => self.draw_instance(slot)?,
            23..26 => self.draw_getter(slot)?,
            26 => self.draw_association()?,
            27 if self.has(Features::POOLS) => self.draw_autoreleased(slot),
            28 => self.draw_copy(slot)?,
            29 => self.draw_array(slot)?,
            _ => self.draw_literal()?,
        };
        value.ty.is_subtype(slot).then_some(value)
    }

    pub fn choose_value(&mut self, slot: Type, test: impl Fn(&Variable) -> bool) -> Option<Value> {
        let variable = self.choose_var(|this, it| {
            let is_object = !it.ty.is_block() || this.has(Features::BLOCKS_AS_OBJECTS);
            it.ty.is_subtype(slot) && this.is_usable(it) && !it.is_dying() && is_object && test(it)
        });
        variable.map(Value::from)
    }

    /// A new instance. Later classes are likelier, since they have more members.
    pub fn draw_instance(&mut self, slot: Type) -> Option<Value> {
        let classes = (0..self.context.classes).filter(|&it| !self.classes[it].dependent);
        let classes = classes.filter(|&it| Type::instance(it).is_subtype(slot));
        let last = classes.clone().next_back();
        let class = self.rng.choose_from(classes.clone()).max(self.rng.choose_from(classes));
        let class = if self.draw_focused(3, 4) { last } else { class }?;
        self.new_instance(class)
    }

    pub fn new_instance(&mut self, class: usize) -> Option<Value> {
        self.spend_budget(self.classes[class].cost)?;
        Some(Value { expr: Expr::New(self.classes[class].name.clone()), ty: Type::instance(class) })
    }

    pub fn draw_autoreleased(&mut self, slot: Type) -> Value {
        // A `manual` variable would lose a count of its own.
        let held = self.choose_value(slot, |it| it.qualifier != Qualifier::Manual);
        let value = held.filter(|_| self.rng.draw_bool(1, 2)).or_else(|| self.draw_instance(slot));
        let Value { expr, ty } = value.unwrap_or(Value { expr: Expr::Nil, ty: Type::any(0) });
        Value { expr: builtin(Builtin::Autoreleased, expr), ty }
    }

    fn draw_copy(&mut self, slot: Type) -> Option<Value> {
        self.require(Features::COPYING)?;
        let Value { expr, ty } = self.choose_value(slot, |_| true)?;
        let (copying, kind) = match (ty.kind, self.rng.draw_below(3)) {
            (TypeKind::Array { .. }, 0) => (Copying::Deep, TypeKind::Any),
            (TypeKind::Array { min_length, .. }, draw) => {
                let copying = if draw == 1 { Copying::Mutable } else { Copying::Immutable };
                (copying, TypeKind::Array { mutable: draw == 1, min_length })
            }
            (TypeKind::MutableString, 0) => (Copying::Mutable, TypeKind::MutableString),
            (TypeKind::MutableString, _) => (Copying::Immutable, TypeKind::Any),
            (same, _) => (Copying::Immutable, same),
        };
        Some(Value { expr: Expr::Copy(copying, Box::new(expr)), ty: Type { kind, ..ty } })
    }

    /// A new array, or an item of an old one.
    pub fn draw_array(&mut self, slot: Type) -> Option<Value> {
        self.require(Features::VALUES)?;
        // An index past the end throws, so only a racy program risks one.
        let excess = if self.has_races { 2 } else { 0 };
        let index_limit = |ty: Type| match ty.kind {
            TypeKind::Array { min_length, .. } => min_length + excess,
            _ => 0,
        };
        if let Some(array) = self.choose_value(Type::TOP, |it| index_limit(it.ty) > 0) {
            let expr = Expr::Item(Box::new(array.expr), self.rng.draw_below(index_limit(array.ty)));
            return Some(Value { expr, ty: array.ty.content_type() });
        }
        ensure(slot.kind == TypeKind::Any && slot.rank > 0)?;
        let mutable = self.rng.draw_bool(1, 2);
        let rank = self.draw_rank(slot);
        let (length, item_type) = (self.rng.draw_below(4), Type::any(rank).content_type());
        let items: Vec<_> = (0..length).map(|_| self.draw_value(item_type).expr).collect();
        // An array leaves out nil.
        let min_length = items.iter().filter(|item| is_never_nil(item)).count() as u32;
        let ty = Type { kind: TypeKind::Array { mutable, min_length }, rank };
        let expr = if mutable { Expr::MutableArray(items) } else { Expr::Array(items) };
        if self.has(Features::COPYING) && self.rng.draw_bool(1, 3) {
            let expr = Expr::Copy(self.rng.choose(&Copying::ALL), Box::new(expr));
            return Some(Value { expr, ty: Type::any(ty.rank) });
        }
        Some(Value { expr, ty })
    }

    /// A rank within that of `slot`, often low enough to store the value in an object later.
    pub fn draw_rank(&mut self, slot: Type) -> u8 {
        let above = self.rng.draw_range(1, self.classes.len() as u32) as usize;
        slot.rank.min(Type::instance(above).content_type().rank)
    }

    /// A string, number or date: tagged, constant or on the heap.
    pub fn draw_literal(&mut self) -> Option<Value> {
        self.require(Features::VALUES)?;
        let text = self.rng.choose(&TEXTS).into();
        let numbers =
            [Number::Integer(7), Number::Integer(-1), Number::Integer(1 << 60), Number::Float(1.5)];
        let (expr, kind) = match self.rng.draw_below(8) {
            0..3 => (Expr::String(text), TypeKind::Any),
            3 | 4 => (Expr::Constant(text), TypeKind::Any),
            5 => (Expr::MutableString(text), TypeKind::MutableString),
            6 => (Expr::Number(self.rng.choose(&numbers)), TypeKind::Any),
            _ => (Expr::Date(self.rng.choose(&numbers)), TypeKind::Any),
        };
        Some(Value { expr, ty: Type { kind, rank: 0 } })
    }
}
