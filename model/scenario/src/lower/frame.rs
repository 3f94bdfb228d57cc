//! Assembles one function: labels, and registers that are allocated as a stack.

use super::scope::Variable;
use crate::Span;
use crate::code::{AccessOrigin, Function, Instruction, Label, LockOperand, Op, Register};
use crate::scopes::Scopes;
use crate::tree::Qualifier;

/// The kind of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    /// The main thread's own.
    Main,
    /// A `func`, with the register in which `return` holds its value.
    Function { result: Register, uses_handshake: bool },
    /// A block, a thread, a `dealloc` or a helper.
    #[default]
    Procedure,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    /// Releases a value when its statement ends.
    Temporary(Register),
    /// Releases a strong local.
    Release(Register),
    /// Releases what a strong field of a record holds.
    ReleaseField(Register, u32),
    /// Unregisters a weak field of a record.
    DestroyField(Register, u32),
    ReleaseCell(Register),
    Close(Register),
    PopPool(Register),
    Unlock(LockOperand),
    /// Runs the `finally` at the label, with the register for its return address.
    Finally(Register, Label),
    /// Catches exceptions, at the label.
    Catch(Label),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cleanup {
    pub action: Action,
    pub span: Span,
    /// The registers that were in use when it was pushed.
    pub top: Register,
    /// Where an exception goes while this is the innermost cleanup.
    pub handler: Option<Label>,
    /// Where a `return` goes while this is the innermost cleanup, if any does.
    pub exit: Option<Label>,
}

impl Action {
    /// The cleanup for `field` of `record`, if `qualifier` needs one.
    pub fn for_field(qualifier: Qualifier, record: Register, field: u32) -> Option<Self> {
        match qualifier {
            Qualifier::Strong => Some(Self::ReleaseField(record, field)),
            Qualifier::Weak => Some(Self::DestroyField(record, field)),
            _ => None,
        }
    }
}

/// A function under construction.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub role: Role,
    /// Whether this is code without ARC.
    pub manual: bool,
    pub scopes: Scopes<'a, Variable>,
    pub cleanups: Vec<Cleanup>,
    /// Where a `return` goes once it has left every scope, if any does.
    pub exit: Option<Label>,
    /// How many `pool` statements enclose this point.
    pub pools: u32,
    /// The first free register.
    pub top: Register,
    /// The span that new instructions get.
    pub span: Span,
    /// The origin that new instructions get.
    pub origin: AccessOrigin,
    /// The size of the whole scenario's code so far, which each frame passes to the next.
    pub size: usize,
    registers: u32,
    /// The normal path, then the paths of exceptions and returns.
    sections: [Vec<Instruction>; 2],
    section: usize,
    /// For each label, its section and its position there.
    labels: Vec<(usize, u32)>,
}

impl Frame<'_> {
    pub fn emit(&mut self, op: Op) {
        let unwind = self.get_handler();
        let instruction =
            Instruction { op, span: self.span, origin: self.origin, unwind, live: self.top };
        self.sections[self.section].push(instruction);
        self.size += 1;
    }

    /// Takes the next register, as it is.
    pub fn reserve(&mut self) -> Register {
        self.top += 1;
        self.registers = self.registers.max(self.top);
        self.top - 1
    }

    /// Emits an operation that fills the next register, which is not live until it has.
    pub fn emit_value(&mut self, op: impl FnOnce(Register) -> Op) -> Register {
        self.emit(op(self.top));
        self.reserve()
    }

    pub fn emit_scalar(&mut self, value: i64) -> Register {
        self.emit_value(|to| Op::Scalar { to, value })
    }

    pub fn emit_nil(&mut self) -> Register {
        self.emit_scalar(0)
    }

    pub fn duplicate(&mut self, from: Register) -> Register {
        self.emit_value(|to| Op::Move { to, from })
    }

    /// Moves a value to `to`, and frees every register above that.
    pub fn collapse(&mut self, to: Register, from: Register) -> Register {
        if to != from {
            self.emit(Op::Move { to, from });
        }
        self.top = to;
        self.reserve()
    }

    pub fn create_label(&mut self) -> Label {
        self.labels.push((0, u32::MAX));
        self.labels.len() as Label - 1
    }

    pub fn bind_label(&mut self, label: Label) {
        self.labels[label as usize] = (self.section, self.sections[self.section].len() as u32);
    }

    /// Emits two alternatives, of which the first runs unless `test` is nil.
    pub fn emit_branch(&mut self, test: Register, mut arm: impl FnMut(&mut Self, bool)) {
        let (otherwise, done, top) = (self.create_label(), self.create_label(), self.top);
        self.emit(Op::JumpIfNil(test, otherwise));
        arm(self, true);
        self.top = top;
        self.emit(Op::Jump(done));
        self.bind_label(otherwise);
        arm(self, false);
        self.top = top;
        self.bind_label(done);
    }

    /// Emits code at a label, away from the normal path.
    pub fn emit_cold(&mut self, label: Label, code: impl FnOnce(&mut Self)) {
        let (section, top) = (std::mem::replace(&mut self.section, 1), self.top);
        self.bind_label(label);
        code(self);
        (self.section, self.top) = (section, top);
    }

    /// Joins the sections and turns labels into positions.
    pub fn assemble(self) -> Function {
        let [mut instructions, mut cold] = self.sections;
        let starts = [0, instructions.len() as u32];
        instructions.append(&mut cold);
        let resolve = |label: &mut Label| {
            let (section, position) = self.labels[*label as usize];
            *label = starts[section] + position;
        };
        for instruction in &mut instructions {
            instruction.unwind.iter_mut().for_each(resolve);
            match &mut instruction.op {
                Op::Jump(label)
                | Op::JumpIfNil(_, label)
                | Op::CountDown(_, label)
                | Op::JumpAndLink(_, label) => resolve(label),
                Op::Dispatch { arms, nil, .. } => {
                    arms.iter_mut().map(|(_, label)| label).chain([nil]).for_each(resolve);
                }
                _ => {}
            }
        }
        Function { registers: self.registers, instructions }
    }
}
