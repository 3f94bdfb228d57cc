//! The ownership of values, and how a store retains them.

use super::{Action, Frame, Lowerer, Slot, Variable};
use crate::code::{Comparison, Op, Place, Register, Site};
use crate::tree::Qualifier;

/// A pointer in a register.
#[derive(Clone, Copy, Debug)]
pub(super) struct Value {
    pub register: Register,
    pub count: Count,
    /// Whether it may be a stack block.
    pub stack: bool,
}

/// The ownership of a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Count {
    /// It is nil, and needs no count.
    Nil,
    /// No count.
    Borrowed,
    /// A count that ARC took for safety, and that stays ARC's.
    Retained,
    /// The count of a +1 expression, which the program may take over.
    Owned,
}

/// An expression up to its last step, which depends on its [`ValueConsumer`].
#[derive(Clone, Debug)]
pub(super) enum Pending {
    /// A value that needs no further step.
    Ready(Value),
    /// A +0 result, with its handshake `site` if it has one, and the write-backs that follow it.
    Result { register: Register, site: Option<Site>, outs: Vec<(Variable, Register)> },
    /// A weak variable, not yet loaded.
    Weak(Place),
    /// An instance variable. `count` is the same value if it was loaded retained, and else nil.
    Loaded { register: Register, count: Register },
}

/// The code that consumes a [`Pending`] value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ValueConsumer {
    Arc,
    Manual,
    Claim,
}

impl Value {
    pub fn owned(register: Register) -> Self {
        Self { register, count: Count::Owned, stack: false }
    }

    pub fn borrowed(register: Register) -> Self {
        Self { register, count: Count::Borrowed, stack: false }
    }

    pub fn is_counted(self) -> bool {
        matches!(self.count, Count::Retained | Count::Owned)
    }
}

impl Frame<'_> {
    pub fn read(&mut self, place: Place) -> Register {
        self.emit_value(|to| Op::Read { to, place })
    }

    pub fn fetch(&mut self, slot: Slot) -> Register {
        match slot {
            Slot::Register(register) => register,
            Slot::Memory(place) => self.read(place),
        }
    }

    pub fn write(&mut self, slot: Slot, value: Register) {
        self.emit(match slot {
            Slot::Register(to) => Op::Move { to, from: value },
            Slot::Memory(place) => Op::Write { place, value },
        });
    }

    /// Where a variable's value is now, which for a cell changes when a block is copied.
    pub fn locate(&mut self, variable: Variable) -> Slot {
        if !variable.byref {
            return variable.slot;
        }
        let cell = self.fetch(variable.slot);
        Slot::Memory(Place::Field(self.emit_value(|to| Op::Forward { to, cell }), 0))
    }

    pub fn locate_weak(&mut self, variable: Variable) -> Place {
        match self.locate(variable) {
            Slot::Memory(place) => place,
            Slot::Register(_) => unreachable!("a weak variable has an address"),
        }
    }

    /// Retains `value` if it is borrowed.
    pub fn ensure_retained(&mut self, value: Value) -> Register {
        if value.count == Count::Borrowed {
            self.emit(Op::Retain(value.register));
        }
        value.register
    }

    /// Returns an owned `value`, or a heap copy if it is a stack block.
    pub fn retain_or_copy(&mut self, value: Value) -> Register {
        if !value.stack {
            return self.ensure_retained(value);
        }
        let copy = self.copy_if_on_stack(value);
        self.emit_branch(copy, |frame, copied| {
            if !copied {
                let from = frame.ensure_retained(value);
                frame.emit(Op::Move { to: copy, from });
            }
        });
        copy
    }

    pub fn copy_if_on_stack(&mut self, value: Value) -> Register {
        self.emit_value(|to| Op::CopyIfOnStack { to, value: value.register })
    }

    /// Releases `value` if it is owned, except in code without ARC.
    pub fn discard(&mut self, value: Value) {
        if self.must_release(value) {
            self.emit(Op::Release(value.register));
        }
    }

    fn must_release(&self, value: Value) -> bool {
        value.is_counted() && !self.manual
    }

    pub fn store_strong(&mut self, slot: Slot, value: Value) {
        if value.is_counted() {
            let value = self.retain_or_copy(value);
            self.exchange(slot, value);
        } else if value.stack {
            let copy = self.copy_if_on_stack(value);
            self.emit_branch(copy, |frame, copied| match copied {
                true => frame.exchange(slot, copy),
                false => frame.store_strong(slot, Value { stack: false, ..value }),
            });
        } else {
            self.retain_into(slot, value);
        }
    }

    /// `objc_storeStrong`, inlined if `slot` is a register.
    fn retain_into(&mut self, slot: Slot, value: Value) {
        let right = value.register;
        match slot {
            Slot::Memory(place) => self.emit(Op::StoreStrong { place, value: right }),
            Slot::Register(left) => {
                let comparison = Comparison::NotEqual;
                let differs = self.emit_value(|to| Op::Compare { to, left, comparison, right });
                let done = self.create_label();
                self.emit(Op::JumpIfNil(differs, done));
                self.top = differs;
                self.ensure_retained(value);
                self.exchange(slot, right);
                self.bind_label(done);
            }
        }
    }

    fn exchange(&mut self, slot: Slot, counted: Register) {
        let old = match slot {
            Slot::Register(register) => self.duplicate(register),
            Slot::Memory(place) => self.read(place),
        };
        self.write(slot, counted);
        self.emit(Op::Release(old));
        self.top = old;
    }

    /// Assigns `value` to `variable`, and transfers or releases its count.
    pub fn store(&mut self, variable: Variable, value: Value, or_nil: bool) {
        if variable.qualifier == Qualifier::Weak {
            let place = self.locate_weak(variable);
            self.emit(Op::StoreWeak { place, value: value.register, fresh: false, or_nil });
            return self.discard(value);
        }
        let slot = self.locate(variable);
        if variable.qualifier == Qualifier::Strong {
            return self.store_strong(slot, value);
        }
        if variable.qualifier == Qualifier::Autoreleasing {
            self.autorelease(value);
        }
        self.write(slot, value.register);
        if variable.qualifier == Qualifier::Unsafe {
            self.discard(value);
        }
    }

    /// Autoreleases `value`, after a retain if it is borrowed.
    pub fn autorelease(&mut self, value: Value) -> Register {
        if value.count != Count::Nil {
            self.ensure_retained(value);
            self.emit(Op::Autorelease(value.register));
        }
        value.register
    }
}

impl Lowerer<'_> {
    /// A value of which nothing is known.
    pub fn unknown_value(&self, register: Register, count: Count) -> Value {
        Value { register, count, stack: self.uses.stack_blocks }
    }

    pub fn get_consumer(&self) -> ValueConsumer {
        if self.frame.manual { ValueConsumer::Manual } else { ValueConsumer::Arc }
    }

    pub fn get_consumer_for(&self, qualifier: Qualifier) -> ValueConsumer {
        match qualifier {
            Qualifier::Manual | Qualifier::Scalar => ValueConsumer::Manual,
            _ => self.get_consumer(),
        }
    }

    pub fn load(&mut self, variable: Variable) -> Pending {
        if variable.qualifier == Qualifier::Weak {
            return Pending::Weak(self.frame.locate_weak(variable));
        }
        let register = match self.frame.locate(variable) {
            // A write-back later in the statement must not change what was read.
            Slot::Register(local) if self.uses.write_backs => self.frame.duplicate(local),
            slot => self.frame.fetch(slot),
        };
        Pending::Ready(self.unknown_value(register, Count::Borrowed))
    }

    pub fn resolve(&mut self, pending: &Pending, consumer: ValueConsumer) -> Value {
        let retained = consumer == ValueConsumer::Arc;
        let count = if retained { Count::Retained } else { Count::Borrowed };
        match *pending {
            Pending::Ready(value) => value,
            Pending::Weak(place) => {
                let register = self.frame.emit_value(|to| Op::LoadWeak { to, place, retained });
                self.unknown_value(register, count)
            }
            Pending::Result { register, site, ref outs } => {
                let frame = &mut self.frame;
                match (consumer, site) {
                    (ValueConsumer::Arc, None) => frame.emit(Op::Retain(register)),
                    (ValueConsumer::Arc, Some(it)) => frame.emit(Op::RetainReturned(register, it)),
                    (ValueConsumer::Claim, Some(it)) => frame.emit(Op::ClaimReturned(register, it)),
                    _ => {}
                }
                self.write_back(outs);
                self.unknown_value(register, count)
            }
            Pending::Loaded { register, count: loaded } => {
                if !retained {
                    self.frame.emit(Op::Autorelease(loaded));
                } else if loaded != register {
                    self.defer(Action::Temporary(loaded));
                    return self.unknown_value(register, Count::Borrowed);
                }
                self.unknown_value(register, count)
            }
        }
    }

    pub fn write_back(&mut self, outs: &[(Variable, Register)]) {
        for &(mut variable, register) in outs {
            // The callee has autoreleased the value already.
            if variable.qualifier == Qualifier::Autoreleasing {
                variable.qualifier = Qualifier::Unsafe;
            }
            let value = self.unknown_value(register, Count::Borrowed);
            self.frame.store(variable, value, false);
        }
    }

    /// Keeps a value until its statement ends.
    pub fn make_temporary(&mut self, value: Value) -> Register {
        if self.frame.must_release(value) {
            self.defer(Action::Temporary(value.register));
        }
        value.register
    }
}
