//! The cleanups that run when control leaves a statement or a scope.
//!
//! Cleanups form a stack. Each is emitted at most three times: on the normal path, on the chain
//! that every `return` shares, and on the chain that every exception shares. So the code stays
//! linear in the size of the source.

use super::Lowerer;
use super::frame::{Action, Cleanup, Frame};
use crate::code::{AccessOrigin, Label, Op, Place, Register};
use crate::{Result, Span};

/// A height of the stacks of cleanups and registers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    cleanups: usize,
    top: Register,
}

impl Frame<'_> {
    pub fn mark(&self) -> Mark {
        Mark { cleanups: self.cleanups.len(), top: self.top }
    }

    pub fn get_handler(&self) -> Option<Label> {
        self.cleanups.last().and_then(|cleanup| cleanup.handler)
    }

    /// Jumps out of every scope.
    pub fn emit_exit(&mut self) {
        let fresh = self.create_label();
        let exit = self.cleanups.last_mut().map_or(&mut self.exit, |cleanup| &mut cleanup.exit);
        let exit = *exit.get_or_insert(fresh);
        self.emit(Op::Jump(exit));
    }

    pub fn emit_cleanup(&mut self, action: Action, span: Span) {
        let outer = (self.span, self.origin, self.top);
        let is_temporary = matches!(action, Action::Temporary(_));
        self.span = span;
        self.origin = if is_temporary { AccessOrigin::Statement } else { AccessOrigin::Cleanup };
        match action {
            Action::Temporary(value) | Action::Release(value) => self.emit(Op::Release(value)),
            Action::ReleaseField(record, field) => {
                let value = self.read(Place::Field(record, field));
                self.emit(Op::Release(value));
            }
            Action::DestroyField(base, it) => self.emit(Op::DestroyWeak(Place::Field(base, it))),
            Action::ReleaseCell(cell) => self.emit(Op::ReleaseCell(cell)),
            Action::Close(record) => self.emit(Op::Close(record)),
            Action::PopPool(token) => self.emit(Op::PopPool(token)),
            Action::Unlock(lock) => self.emit(Op::Unlock(lock)),
            Action::Finally(link, body) => self.emit(Op::JumpAndLink(link, body)),
            Action::Catch(_) => {}
        }
        (self.span, self.origin, self.top) = outer;
    }

    /// Emits and pops the cleanups above `mark`, innermost first.
    pub fn unwind_to(&mut self, mark: Mark) {
        while let Some(cleanup) = self.pop_above(mark) {
            self.top = cleanup.top;
            self.emit_cleanup(cleanup.action, cleanup.span);
            if let Some(exit) = cleanup.exit {
                self.emit_cold(exit, |frame| {
                    frame.emit_cleanup(cleanup.action, cleanup.span);
                    frame.emit_exit();
                });
            }
        }
        self.top = mark.top;
    }

    /// Emits and pops the cleanups above `mark`, and moves `value` to the first free register.
    pub fn unwind_keeping(&mut self, mark: Mark, value: Register) -> Register {
        while let Some(cleanup) = self.pop_above(mark) {
            self.emit_cleanup(cleanup.action, cleanup.span);
        }
        self.collapse(mark.top, value)
    }

    fn pop_above(&mut self, mark: Mark) -> Option<Cleanup> {
        if self.cleanups.len() > mark.cleanups { self.cleanups.pop() } else { None }
    }
}

impl Lowerer<'_> {
    pub fn defer(&mut self, action: Action) {
        self.defer_at(action, self.frame.span);
    }

    pub fn defer_at(&mut self, action: Action, span: Span) {
        let runs_for_exceptions = match action {
            Action::Temporary(_) | Action::Release(_) | Action::ReleaseField(..) => {
                self.program.directives.exceptions_safe
            }
            Action::PopPool(_) => false,
            _ => true,
        };
        let frame = &mut self.frame;
        let mut handler = frame.get_handler();
        if let Action::Catch(label) = action {
            handler = Some(label);
        } else if runs_for_exceptions && self.uses.try_blocks {
            let (pad, outer) = (frame.create_label(), handler);
            frame.emit_cold(pad, |frame| {
                frame.emit_cleanup(action, span);
                frame.emit(outer.map_or(Op::Throw { again: true }, Op::Jump));
            });
            handler = Some(pad);
        }
        frame.cleanups.push(Cleanup { action, span, top: frame.top, handler, exit: None });
    }

    /// Lowers a full expression that leaves no value.
    pub fn full_expression(&mut self, code: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let mark = self.frame.mark();
        code(self)?;
        self.end_expression(mark, None);
        Ok(())
    }

    /// Ends a full expression that began at a mark. Its temporaries are released, its stack
    /// blocks stay until their scope ends, and `kept` moves to the register above those.
    pub fn end_expression(&mut self, mark: Mark, mut kept: Option<Register>) {
        let mut remaining = Vec::new();
        while let Some(cleanup) = self.frame.pop_above(mark) {
            match cleanup.action {
                Action::Temporary(_) => self.frame.emit_cleanup(cleanup.action, cleanup.span),
                _ => remaining.push(cleanup),
            }
        }
        if !remaining.is_empty() {
            kept = kept.map(|value| self.frame.duplicate(value));
        }
        let (mut free, mut literal) = (mark.top, mark.top);
        for Cleanup { action, span, .. } in remaining.into_iter().rev() {
            let action = match action {
                Action::Close(from) => {
                    (literal, free) = (free, free + 1);
                    self.frame.emit(Op::Move { to: literal, from });
                    Action::Close(literal)
                }
                Action::ReleaseField(_, field) => Action::ReleaseField(literal, field),
                Action::DestroyField(_, field) => Action::DestroyField(literal, field),
                _ => unreachable!("only a stack block outlives its expression"),
            };
            let top = std::mem::replace(&mut self.frame.top, free);
            self.defer_at(action, span);
            self.frame.top = top;
        }
        match kept {
            Some(value) => _ = self.frame.collapse(free, value),
            None => self.frame.top = free,
        }
    }
}
