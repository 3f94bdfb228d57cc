//! Declarations and assignments.

use super::scope::{Slot, Variable, free_names};
use super::{Action, Count, Lowerer, Pending, Value};
use crate::code::{Field, Helpers, Op, Ownership, Place, RecordKind, Register};
use crate::tree::{Builtin, Expr, Name, Qualifier};
use crate::{Error, Node, Result};

/// A local variable as it is declared, with its effective qualifier.
#[derive(Clone, Copy)]
pub(super) struct Local<'a> {
    pub name: &'a Name,
    pub qualifier: Qualifier,
    pub byref: bool,
}

/// Removes `or_nil` from `expr` if the destination is `weak`, and returns whether it was there.
pub(super) fn strip_or_nil(expr: &Expr, weak: bool) -> (&Expr, bool) {
    match expr {
        Expr::Builtin(Builtin::OrNil, inner) if weak => (inner, true),
        _ => (expr, false),
    }
}

impl From<Qualifier> for Ownership {
    fn from(qualifier: Qualifier) -> Self {
        match qualifier {
            Qualifier::Strong => Self::Strong,
            Qualifier::Weak => Self::Weak,
            Qualifier::Scalar => Self::Scalar,
            Qualifier::Unsafe | Qualifier::Autoreleasing | Qualifier::Manual => Self::Unowned,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn assign_to(&mut self, variable: Variable, expr: &'a Expr) -> Result<()> {
        let (expr, or_nil) = strip_or_nil(expr, variable.qualifier == Qualifier::Weak);
        let pending = self.lower_typed(expr, variable.qualifier == Qualifier::Scalar)?;
        self.assign(variable, &pending, or_nil);
        Ok(())
    }

    pub fn assign(&mut self, variable: Variable, pending: &Pending, or_nil: bool) {
        let value = self.resolve(pending, self.get_consumer_for(variable.qualifier));
        self.frame.store(variable, value, or_nil);
    }

    /// What a qualifier means in this function: without ARC, nothing counts by itself.
    pub fn get_effective(&self, qualifier: Qualifier) -> Qualifier {
        match qualifier {
            Qualifier::Strong | Qualifier::Autoreleasing if self.frame.manual => Qualifier::Manual,
            _ => qualifier,
        }
    }

    pub fn declare(&mut self, local: Local<'a>, expr: Option<&'a Expr>) -> Result<()> {
        let Local { name, qualifier, byref } = local;
        // An initializer that names its own variable, and no outer one, finds it nil.
        let is_recursive = |expr| free_names(Node::Expr(expr)).contains(&&**name);
        let later = expr.filter(|&expr| self.lookup(name).is_none() && is_recursive(expr));
        let first = expr.filter(|_| later.is_none());
        let mark = self.frame.mark();
        let register = match qualifier {
            Qualifier::Weak => self.initialize_weak(local, first)?,
            _ => self.initialize(local, first)?,
        };
        self.end_expression(mark, Some(register));
        let variable = self.add_local(self.frame.top - 1, qualifier, byref);
        self.bind(name, variable)?;
        if let Some(expr) = later {
            self.full_expression(|this| this.assign_to(variable, expr))?;
        }
        Ok(())
    }

    /// Gives the first value of a variable, or a cell that holds it.
    fn initialize(&mut self, local: Local<'a>, expr: Option<&'a Expr>) -> Result<Register> {
        let Local { name, qualifier, byref } = local;
        let value = match expr {
            Some(expr) => {
                let pending = self.lower_typed(expr, qualifier == Qualifier::Scalar)?;
                self.resolve(&pending, self.get_consumer_for(qualifier))
            }
            None => Value { register: self.frame.emit_nil(), count: Count::Nil, stack: false },
        };
        let value = match qualifier {
            Qualifier::Strong => self.frame.retain_or_copy(value),
            Qualifier::Autoreleasing => self.frame.autorelease(value),
            Qualifier::Unsafe => self.make_temporary(value),
            _ => value.register,
        };
        if !byref {
            return Ok(value);
        }
        let cell = self.open_variable(name, qualifier, true);
        self.frame.emit(Op::Write { place: Place::Field(cell, 0), value });
        Ok(cell)
    }

    /// Gives the storage or the cell of a weak variable, initialized.
    fn initialize_weak(&mut self, local: Local<'a>, expr: Option<&'a Expr>) -> Result<Register> {
        let open = |this: &mut Self| this.open_variable(local.name, Qualifier::Weak, local.byref);
        let Some(expr) = expr else { return Ok(open(self)) };
        if let Expr::Builtin(Builtin::MoveWeak, source) = expr {
            let from = self.moved_weak(source)?;
            let record = open(self);
            self.frame.emit(Op::MoveWeak { to: Place::Field(record, 0), from });
            return Ok(record);
        }
        let (expr, or_nil) = strip_or_nil(expr, true);
        let pending = self.lower_pointer(expr)?;
        if let (Pending::Weak(from), false) = (&pending, or_nil) {
            let record = open(self);
            self.frame.emit(Op::CopyWeak { to: Place::Field(record, 0), from: *from });
            return Ok(record);
        }
        let value = self.resolve(&pending, self.get_consumer());
        let (value, record) = (self.make_temporary(value), open(self));
        let place = Place::Field(record, 0);
        self.frame.emit(Op::StoreWeak { place, value, fresh: true, or_nil });
        Ok(record)
    }

    fn moved_weak(&mut self, source: &Expr) -> Result<Place> {
        const MESSAGE: &str = "`move_weak` takes a weak variable";
        let Expr::Variable(name) = source else { return Err(self.create_error(MESSAGE)) };
        let variable = self.get_assignable(name)?;
        if variable.qualifier != Qualifier::Weak {
            return Err(Error::new(name.span, MESSAGE));
        }
        Ok(self.frame.locate_weak(variable))
    }

    /// Opens the cell of a `byref` variable, or the storage of a weak one.
    pub fn open_variable(&mut self, name: &'a str, qualifier: Qualifier, byref: bool) -> Register {
        let field = Field { name: self.intern(name), ownership: qualifier.into(), style: 0 };
        let kind = match byref {
            true => RecordKind::Cell(self.cell_helpers(qualifier)),
            false => RecordKind::Storage,
        };
        self.open(kind, vec![field])
    }

    fn cell_helpers(&mut self, qualifier: Qualifier) -> Helpers {
        let (to, from) = (Place::Field(0, 0), Place::Field(1, 0));
        let copy = self.add_helper(2, |frame| {
            if qualifier == Qualifier::Weak {
                return frame.emit(Op::MoveWeak { to, from });
            }
            let value = frame.read(from);
            frame.emit(Op::Write { place: to, value });
            if qualifier == Qualifier::Strong {
                let value = frame.emit_nil();
                frame.emit(Op::Write { place: from, value });
            }
        });
        let dispose = self.add_helper(1, |frame| {
            if let Some(action) = Action::for_field(qualifier, 0, 0) {
                frame.emit_cleanup(action, frame.span);
            }
        });
        Helpers { copy, dispose }
    }

    /// Makes a local of the value or record in `register`, and pushes its cleanups.
    pub fn add_local(&mut self, register: Register, qualifier: Qualifier, byref: bool) -> Variable {
        let mut slot = Slot::Register(register);
        if byref || qualifier == Qualifier::Weak {
            self.defer(Action::Close(register));
            if let Some(action) = Action::for_field(qualifier, register, 0) {
                self.defer(action);
            }
            match byref {
                true => self.defer(Action::ReleaseCell(register)),
                false => slot = Slot::Memory(Place::Field(register, 0)),
            }
        } else if qualifier == Qualifier::Strong {
            self.defer(Action::Release(register));
        }
        Variable { byref, ..Variable::new(qualifier, slot, self.frame.span) }
    }
}
