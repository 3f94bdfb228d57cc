//! Accessors and instance variables, inlined with one arm for each way that a name is declared.

use super::{Count, Lowerer, Pending, Slot, Value, Variable};
use crate::code::{AccessOrigin, Op, Place, Register, Site};
use crate::tree::{Attribute, Expr, Name, Qualifier};
use crate::{Error, Result};

/// Everything about a property that its accessors depend on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    pub attribute: Attribute,
    pub atomic: bool,
    /// Whether its class is compiled without ARC.
    pub manual: bool,
}

/// The styles in which a scenario declares one name, as a set of their numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Styles(u32);

impl Style {
    pub fn get_number(self) -> u8 {
        (self.attribute as u8) << 2 | u8::from(self.atomic) << 1 | u8::from(self.manual)
    }

    fn from_number(number: u8) -> Self {
        let attribute = Attribute::ALL[usize::from(number >> 2)];
        Self { attribute, atomic: number & 2 != 0, manual: number & 1 != 0 }
    }

    pub fn holds_count(self) -> bool {
        matches!(self.attribute, Attribute::Strong | Attribute::Retain | Attribute::Copy)
    }

    /// The qualifier of its instance variable.
    pub fn get_qualifier(self) -> Qualifier {
        match self.attribute {
            Attribute::Weak => Qualifier::Weak,
            Attribute::Scalar => Qualifier::Scalar,
            _ if self.manual => Qualifier::Manual,
            Attribute::Assign => Qualifier::Unsafe,
            _ => Qualifier::Strong,
        }
    }

    fn is_weak(self) -> bool {
        self.attribute == Attribute::Weak
    }

    /// Whether its getter returns through the handshake.
    fn uses_handshake(self) -> bool {
        self.is_weak() || (self.atomic && self.holds_count())
    }
}

impl Styles {
    pub fn insert(&mut self, style: Style) {
        self.0 |= 1 << style.get_number();
    }

    pub fn iter(self) -> impl Iterator<Item = Style> {
        let numbers = self.0.trailing_zeros()..u32::BITS - self.0.leading_zeros();
        numbers.filter(move |number| self.0 >> number & 1 != 0).map(|n| Style::from_number(n as u8))
    }

    pub fn is_scalar(self) -> bool {
        self.iter().any(|style| style.attribute == Attribute::Scalar)
    }
}

impl<'a> Lowerer<'a> {
    pub fn find_styles(&self, name: &Name) -> Result<Styles> {
        self.properties.get(&**name).copied().ok_or_else(|| {
            Error::unknown(name.span, "property", name, self.properties.keys().copied())
        })
    }

    /// Emits `arm` for each style of a property, with its instance variable, and once with
    /// nothing for a nil receiver. Each arm must leave as many registers in use.
    fn dispatch(
        &mut self,
        receiver: Register,
        name: &'a Name,
        mut arm: impl FnMut(&mut Self, Option<(Variable, Style)>),
    ) -> Result<()> {
        let (styles, property) = (self.find_styles(name)?, self.intern(name));
        let arms: Box<[_]> =
            styles.iter().map(|style| (style.get_number(), self.frame.create_label())).collect();
        let (nil, done, top) =
            (self.frame.create_label(), self.frame.create_label(), self.frame.top);
        self.frame.emit(Op::Dispatch { receiver, property, arms: arms.clone(), nil });
        let slot = Slot::Memory(Place::Property(receiver, property));
        for (style, (_, label)) in styles.iter().zip(arms) {
            self.frame.bind_label(label);
            arm(self, Some((Variable::new(style.get_qualifier(), slot, name.span), style)));
            self.frame.emit(Op::Jump(done));
            self.frame.top = top;
        }
        self.frame.bind_label(nil);
        arm(self, None);
        self.frame.bind_label(done);
        Ok(())
    }

    /// Dispatches to arms that each give a value. A nil receiver gives nil.
    pub fn select(
        &mut self,
        receiver: Register,
        name: &'a Name,
        mut arm: impl FnMut(&mut Self, Variable, Style) -> Register,
    ) -> Result<Register> {
        let result = self.frame.top;
        self.dispatch(receiver, name, |this, property| {
            let value = match property {
                Some((ivar, style)) => arm(this, ivar, style),
                None => this.frame.emit_nil(),
            };
            this.frame.collapse(result, value);
        })?;
        Ok(result)
    }

    pub fn get(&mut self, receiver: Register, name: &'a Name) -> Result<Pending> {
        let place = Place::Property(receiver, self.intern(name));
        let site = Site::Here(self.next_site());
        let register = self.select(receiver, name, |Self { frame, .. }, _, style| {
            if style.is_weak() {
                let value = frame.emit_value(|to| Op::LoadWeak { to, place, retained: true });
                frame.emit(Op::AutoreleaseReturn(value, site));
                value
            } else if style.uses_handshake() {
                frame.emit_value(|to| Op::GetProperty { to, place, site })
            } else {
                frame.read(place)
            }
        })?;
        let site = self.find_styles(name)?.iter().any(Style::uses_handshake).then_some(site);
        Ok(Pending::Result { register, site, outs: Vec::new() })
    }

    pub fn read_ivar(&mut self, receiver: Register, name: &'a Name) -> Result<Pending> {
        let (styles, place) =
            (self.find_styles(name)?, Place::Property(receiver, self.intern(name)));
        let some_weak = styles.iter().any(Style::is_weak);
        let count =
            (some_weak && !styles.iter().all(Style::is_weak)).then(|| self.frame.emit_nil());
        let register = self.select(receiver, name, |Self { frame, .. }, _, style| {
            if !style.is_weak() {
                return frame.read(place);
            }
            let from = frame.emit_value(|to| Op::LoadWeak { to, place, retained: true });
            if let Some(to) = count {
                frame.emit(Op::Move { to, from });
            }
            from
        })?;
        Ok(match some_weak {
            true => Pending::Loaded { register, count: count.unwrap_or(register) },
            false => Pending::Ready(self.unknown_value(register, Count::Borrowed)),
        })
    }

    pub fn set(&mut self, receiver: &'a Expr, name: &'a Name, expr: &'a Expr) -> Result<()> {
        let receiver = self.lower_operand(receiver)?;
        let value = if self.find_styles(name)?.is_scalar() {
            Value::borrowed(self.lower_scalar(expr)?)
        } else {
            let value = self.lower_value(expr)?;
            Value { register: self.make_temporary(value), count: Count::Borrowed, ..value }
        };
        let place = Place::Property(receiver, self.intern(name));
        self.dispatch(receiver, name, |Self { frame, .. }, property| {
            let Some((ivar, style)) = property else { return };
            let Style { attribute, atomic, manual } = style;
            let copy = attribute == Attribute::Copy;
            let set = |value| Op::SetProperty { place, value, atomic, copy };
            if !style.holds_count() || !(copy || atomic || manual) {
                frame.store(ivar, value, false);
            } else if attribute == Attribute::Strong && value.stack {
                let block = frame.copy_if_on_stack(value);
                frame.emit_branch(block, |frame, copied| {
                    frame.emit(set(if copied { block } else { value.register }));
                    if copied {
                        frame.emit(Op::Release(block));
                    }
                });
            } else {
                frame.emit(set(value.register));
            }
        })
    }

    pub fn write_ivar(&mut self, receiver: &'a Expr, name: &'a Name, expr: &'a Expr) -> Result<()> {
        let (receiver, styles) = (self.lower_operand(receiver)?, self.find_styles(name)?);
        let (expr, or_nil) = super::variable::strip_or_nil(expr, styles.iter().all(Style::is_weak));
        let pending = self.lower_typed(expr, styles.is_scalar())?;
        self.dispatch(receiver, name, |this, property| {
            let mark = this.frame.mark();
            match property {
                Some((ivar, _)) => this.with_origin(AccessOrigin::DirectIvar, |this| {
                    this.assign(ivar, &pending, or_nil);
                }),
                None if styles.is_scalar() => {}
                None => {
                    let value = this.resolve(&pending, this.get_consumer());
                    this.frame.discard(value);
                }
            }
            this.frame.unwind_to(mark);
        })
    }
}
