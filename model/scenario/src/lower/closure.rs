//! Blocks and threads, and what they capture.

use super::scope::{Origin, Slot, Variable, free_names};
use super::{Action, Count, Frame, Lowerer, Value};
use crate::code::{
    AccessOrigin, Field, FunctionId, Helpers, Op, Ownership, Place, RecordKind, Register,
};
use crate::tree::{Qualifier, Statement};
use crate::{Node, Result};

type Capture<'a> = (&'a str, Variable);

/// How a heap block holds a capture, in the order in which Clang lays captures out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum CaptureKind {
    Object,
    Cell,
    Weak,
    Bits,
}

impl Variable {
    fn capture_kind(self) -> CaptureKind {
        match self.qualifier {
            _ if self.byref => CaptureKind::Cell,
            Qualifier::Strong | Qualifier::Manual => CaptureKind::Object,
            Qualifier::Weak => CaptureKind::Weak,
            _ => CaptureKind::Bits,
        }
    }

    fn captured_in(self, slot: Slot) -> Self {
        let origin = if self.origin == Origin::Receiver { self.origin } else { Origin::Captured };
        Self { slot, origin, ..self }
    }
}

impl<'a> Lowerer<'a> {
    fn find_captures(&mut self, body: &'a Vec<Statement>) -> Vec<Capture<'a>> {
        let names = free_names(Node::Body(body)).into_iter();
        let captures = names.filter_map(|name| Some((name, self.frame.scopes.get(name)?)));
        let captures: Vec<_> = captures.collect();
        self.frame.size += captures.len();
        captures
    }

    pub fn heap_block(&mut self, body: &'a Vec<Statement>) -> Result<Value> {
        let mark = self.frame.mark();
        let literal = self.stack_block(body)?;
        if !literal.stack {
            return Ok(Value::owned(literal.register));
        }
        let copy = self.frame.emit_value(|to| Op::CopyBlock { to, value: literal.register });
        Ok(Value::owned(self.frame.unwind_keeping(mark, copy)))
    }

    pub fn stack_block(&mut self, body: &'a Vec<Statement>) -> Result<Value> {
        let captures = self.find_captures(body);
        let invoke = self.add_function(1, self.frame.manual, |this| {
            for (field, &(name, variable)) in (0..).zip(&captures) {
                let slot = Slot::Memory(Place::Field(0, field));
                this.frame.scopes.bind(name, variable.captured_in(slot));
            }
            this.lower_scope(body)
        })?;
        if captures.is_empty() {
            return Ok(Value::borrowed(self.open(RecordKind::GlobalBlock { invoke }, Vec::new())));
        }
        Ok(Value { stack: true, ..Value::borrowed(self.initialize_literal(invoke, &captures)) })
    }

    fn initialize_literal(&mut self, invoke: FunctionId, captures: &[Capture<'a>]) -> Register {
        let fields = captures.iter().map(|&(name, variable)| {
            let ownership = match variable.capture_kind() {
                CaptureKind::Object | CaptureKind::Cell => Ownership::Strong,
                CaptureKind::Weak | CaptureKind::Bits => variable.qualifier.into(),
            };
            Field { name: self.intern(name), ownership, style: 0 }
        });
        let fields = fields.collect();
        let helpers = self.block_helpers(captures);
        let literal = self.open(RecordKind::Block { invoke, helpers }, fields);
        self.defer(Action::Close(literal));
        for (field, &(_, variable)) in (0..).zip(captures) {
            let place = Place::Field(literal, field);
            if variable.capture_kind() == CaptureKind::Weak {
                let from = self.frame.locate_weak(variable);
                self.frame.emit(Op::CopyWeak { to: place, from });
            } else {
                let value = self.frame.fetch(variable.slot);
                if variable.qualifier == Qualifier::Strong && !variable.byref {
                    self.frame.emit(Op::Retain(value));
                }
                self.frame.emit(Op::Write { place, value });
            }
            self.frame.top = literal + 1;
            let action = Action::for_field(variable.qualifier, literal, field);
            if let Some(action) = action.filter(|_| !variable.byref) {
                self.defer(action);
            }
        }
        literal
    }

    fn block_helpers(&mut self, captures: &[Capture<'a>]) -> Helpers {
        let mut fields: Vec<_> = (0..).zip(captures.iter().map(|capture| capture.1)).collect();
        fields.sort_by_key(|(_, variable)| variable.capture_kind());
        let stack = self.uses.stack_blocks;
        let copy = self.add_helper(2, |frame| {
            for &(field, variable) in &fields {
                copy_capture(frame, field, variable.capture_kind(), stack);
                frame.top = 2;
            }
        });
        let dispose = self.add_helper(1, |frame| {
            frame.origin = AccessOrigin::Cleanup;
            for &(field, variable) in fields.iter().rev() {
                let action = match variable.capture_kind() {
                    CaptureKind::Object => Action::ReleaseField(0, field),
                    CaptureKind::Cell => Action::ReleaseCell(frame.read(Place::Field(0, field))),
                    CaptureKind::Weak => Action::DestroyField(0, field),
                    CaptureKind::Bits => continue,
                };
                frame.emit_cleanup(action, variable.span);
                frame.top = 1;
            }
        });
        Helpers { copy, dispose }
    }

    pub fn spawn(&mut self, bare: bool, body: &'a Vec<Statement>) -> Result<()> {
        let captures = self.find_captures(body);
        let function = self.add_function(captures.len(), self.frame.manual, |this| {
            this.begin_thread(bare, &captures);
            this.lower_scope(body)
        })?;
        let top = self.frame.top;
        let arguments = captures.iter().map(|&capture| self.pass_to_thread(capture)).collect();
        self.frame.emit(Op::Spawn { function, arguments });
        self.frame.top = top;
        Ok(())
    }

    fn pass_to_thread(&mut self, (name, variable): Capture<'a>) -> Register {
        if variable.capture_kind() == CaptureKind::Weak {
            let from = self.frame.locate_weak(variable);
            let storage = self.open_variable(name, Qualifier::Weak, false);
            self.frame.emit(Op::CopyWeak { to: Place::Field(storage, 0), from });
            return storage;
        }
        let value = self.frame.fetch(variable.slot);
        if variable.byref {
            self.frame.emit_value(|to| Op::RetainCell { to, cell: value })
        } else if variable.qualifier == Qualifier::Strong {
            self.frame.retain_or_copy(self.unknown_value(value, Count::Borrowed))
        } else {
            value
        }
    }

    fn begin_thread(&mut self, bare: bool, captures: &[Capture<'a>]) {
        if !bare {
            self.push_pool();
        }
        for (register, &(name, variable)) in (0..).zip(captures) {
            let slot = if variable.byref {
                self.defer(Action::ReleaseCell(register));
                Slot::Register(register)
            } else {
                self.add_local(register, variable.qualifier, false).slot
            };
            self.frame.scopes.bind(name, variable.captured_in(slot));
        }
    }
}

/// Copies one field from the literal in register 1 to the heap block in register 0.
fn copy_capture(frame: &mut Frame<'_>, field: u32, kind: CaptureKind, stack: bool) {
    let (to, from) = (Place::Field(0, field), Place::Field(1, field));
    match kind {
        CaptureKind::Object => {
            let original = frame.read(from);
            let value = frame.retain_or_copy(Value { stack, ..Value::borrowed(original) });
            if value != original {
                frame.emit(Op::Write { place: to, value });
            }
        }
        CaptureKind::Cell => {
            let cell = frame.read(from);
            let value = frame.emit_value(|to| Op::RetainCell { to, cell });
            frame.emit(Op::Write { place: to, value });
        }
        CaptureKind::Weak => frame.emit(Op::CopyWeak { to, from }),
        CaptureKind::Bits => {}
    }
}
