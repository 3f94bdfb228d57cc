//! Statements.

use super::variable::Local;
use super::{Action, Count, Lowerer, Role, Variable, declared_twice};
use crate::Result;
use crate::code::{AccessOrigin, LockOperand, Op, Queue, Register, Site};
use crate::tree::{Condition, Expr, Qualifier, Statement, StatementKind, Storage, Verb};

/// The register in which the main thread keeps the token of its own pool.
const MAIN_POOL: Register = 0;

impl<'a> Lowerer<'a> {
    /// Lowers statements in a scope of their own.
    pub fn lower_scope(&mut self, body: &'a [Statement]) -> Result<()> {
        let (mark, outer) = (self.frame.mark(), self.frame.scopes.open());
        self.lower_statements(body)?;
        self.frame.unwind_to(mark);
        self.frame.scopes.close(outer);
        Ok(())
    }

    pub fn lower_statements(&mut self, body: &'a [Statement]) -> Result<()> {
        let outer = self.frame.span;
        for statement in body {
            self.frame.span = statement.span;
            self.lower_statement(&statement.kind)?;
        }
        self.frame.span = outer;
        Ok(())
    }

    /// Lowers a statement of the main thread that is inside no other.
    pub fn lower_top_level(&mut self, statement: &'a Statement) -> Result<()> {
        self.frame.span = statement.span;
        match &statement.kind {
            StatementKind::Declare { storage: Storage::Global, name, value, .. } => {
                let global = self.find_variable(name)?;
                self.full_expression(|this| {
                    value.iter().try_for_each(|value| this.assign_to(global, value))
                })
            }
            StatementKind::Declare { name, .. } if self.globals.contains_key(&**name) => {
                Err(declared_twice("variable", name))
            }
            kind => self.lower_statement(kind),
        }
    }

    fn lower_statement(&mut self, kind: &'a StatementKind) -> Result<()> {
        use StatementKind::*;
        self.check_size()?;
        match kind {
            Declare { storage: Storage::Global, .. } => {
                Err(self.create_error("a `global` can only be declared at the top level"))
            }
            Declare { storage, qualifier, name, value } => {
                let byref = *storage == Storage::Byref;
                let local = Local { name, qualifier: self.get_effective(*qualifier), byref };
                self.declare(local, value.as_ref())
            }
            Return(value) => self.lower_return(value.as_ref()),
            Scope(body) => self.lower_scope(body),
            Pool(body) => self.lower_pool(body),
            Lock { target, body } => self.lower_lock(target, body),
            Repeat { times, body } => self.lower_repeat(*times, body),
            If { condition, then, otherwise } => self.lower_if(condition, then, otherwise),
            Try { body, catch, finally } => {
                self.lower_try(body, catch.as_deref(), finally.as_deref())
            }
            Thread { bare, body } => self.spawn(*bare, body),
            Join | RunLoop => self.lower_run_loop(*kind == RunLoop),
            Assign { target, value } => self.full_expression(|this| match target {
                Expr::Variable(name) => this.assign_to(this.get_assignable(name)?, value),
                Expr::Property(receiver, name) => this.set(receiver, name, value),
                Expr::Ivar(receiver, name) => this.write_ivar(receiver, name, value),
                _ => Err(this.create_error("only a variable or a property can be assigned to")),
            }),
            Evaluate(expr) => self.full_expression(|this| this.lower_operand(expr).map(drop)),
            _ => self.full_expression(|this| {
                let op = this.lower_operation(kind)?;
                let is_manual = matches!(op, Op::Retain(_) | Op::Release(_) | Op::Autorelease(_));
                let origin =
                    if is_manual { AccessOrigin::ManualCount } else { AccessOrigin::Statement };
                this.with_origin(origin, |this| this.frame.emit(op));
                Ok(())
            }),
        }
    }

    /// Evaluates the operands of a statement that is one operation, and gives that operation.
    fn lower_operation(&mut self, kind: &'a StatementKind) -> Result<Op> {
        use StatementKind::*;
        Ok(match kind {
            Do(verb, expr) => self.lower_verb(*verb, expr)?,
            Assert(condition) => Op::Assert(self.lower_condition(condition)?),
            Throw => Op::Throw { again: false },
            Append { receiver, item } => Op::Append {
                receiver: self.lower_operand(receiver)?,
                item: self.lower_operand(item)?,
            },
            Associate { owner, key, policy, value } => {
                let (owner, key) = (self.lower_operand(owner)?, self.intern(key));
                Op::Associate { owner, key, value: self.lower_operand(value)?, policy: *policy }
            }
            SetClass { object, class } => {
                Op::SetClass { object: self.lower_operand(object)?, class: self.find_class(class)? }
            }
            Sync { queue, block } => {
                Op::Sync { queue: self.resolve_queue(queue), block: self.lower_operand(block)? }
            }
            Async { queue, block } => {
                Op::Async { queue: self.resolve_queue(queue), block: self.copied_block(block)? }
            }
            _ => unreachable!("not one operation"),
        })
    }

    fn lower_verb(&mut self, verb: Verb, expr: &'a Expr) -> Result<Op> {
        let consumes = matches!(verb, Verb::Release | Verb::Autorelease);
        let value = if consumes { self.consume(expr) } else { self.lower_operand(expr) }?;
        Ok(match verb {
            Verb::Use => Op::Use(value),
            Verb::Retain => Op::Retain(value),
            Verb::Release => Op::Release(value),
            Verb::Autorelease => Op::Autorelease(value),
            Verb::Call => Op::CallBlock(value),
            Verb::Invalidate => Op::Invalidate(value),
            Verb::PopPool => Op::PopPool(value),
            Verb::RemoveAssociations => Op::RemoveAssociations(value),
        })
    }

    fn copied_block(&mut self, expr: &'a Expr) -> Result<Register> {
        // The queue can have the count of a new block: a copy and a release would cancel out.
        if matches!(expr, Expr::Block(_)) && !self.frame.manual {
            return self.consume(expr);
        }
        let value = self.lower_operand(expr)?;
        Ok(self.frame.emit_value(|to| Op::CopyBlock { to, value }))
    }

    fn resolve_queue(&mut self, name: &'a str) -> Queue {
        match name {
            "main" => Queue::Main,
            "global" => Queue::Global,
            _ => Queue::Serial(self.intern(name)),
        }
    }

    fn lower_return(&mut self, expr: Option<&'a Expr>) -> Result<()> {
        match (self.frame.role, expr) {
            (Role::Main, _) => return Err(self.create_error("there is no function to return from")),
            (Role::Procedure, Some(_)) => {
                return Err(self.create_error("only a `func` returns a value"));
            }
            (Role::Procedure, None) => {}
            (Role::Function { result: to, uses_handshake }, _) => self.full_expression(|this| {
                let value = this.lower_value(expr.unwrap_or(&Expr::Nil))?;
                let is_plain = value.count == Count::Borrowed && !value.stack;
                if uses_handshake && is_plain && this.frame.cleanups.is_empty() {
                    // With nothing between the retain and the autorelease, Clang fuses them.
                    this.frame.emit(Op::RetainAutoreleaseReturn(value.register, Site::Caller));
                    this.frame.emit(Op::Return(Some(value.register)));
                    return Ok(());
                }
                let frame = &mut this.frame;
                let from = if frame.manual { value.register } else { frame.retain_or_copy(value) };
                frame.emit(Op::Move { to, from });
                Ok(())
            })?,
        }
        self.frame.emit_exit();
        Ok(())
    }

    pub fn push_pool(&mut self) {
        let token = self.frame.emit_value(|to| Op::PushPool { to });
        self.defer(Action::PopPool(token));
    }

    fn lower_pool(&mut self, body: &'a [Statement]) -> Result<()> {
        let mark = self.frame.mark();
        self.push_pool();
        self.frame.pools += 1;
        self.lower_scope(body)?;
        self.frame.pools -= 1;
        self.frame.unwind_to(mark);
        Ok(())
    }

    fn lower_lock(&mut self, target: &'a Expr, body: &'a [Statement]) -> Result<()> {
        let mark = self.frame.mark();
        let is_pointer = |variable: Variable| variable.qualifier != Qualifier::Scalar;
        let lock = match target {
            Expr::Variable(name) if !self.lookup(name).is_some_and(is_pointer) => {
                self.named_locks.push(name);
                LockOperand::Named(self.intern(name))
            }
            _ => LockOperand::Object(self.hold_lock_target(target)?),
        };
        self.frame.emit(Op::Lock(lock));
        self.defer(Action::Unlock(lock));
        self.lower_scope(body)?;
        self.frame.unwind_to(mark);
        Ok(())
    }

    /// Evaluates the operand of `@synchronized`, which ARC retains until the statement ends.
    fn hold_lock_target(&mut self, target: &'a Expr) -> Result<Register> {
        let mark = self.frame.mark();
        let value = self.lower_value(target)?;
        let register =
            if self.frame.manual { value.register } else { self.frame.ensure_retained(value) };
        self.end_expression(mark, Some(register));
        let register = self.frame.top - 1;
        if !self.frame.manual {
            self.defer(Action::Release(register));
        }
        Ok(register)
    }

    fn lower_repeat(&mut self, times: u32, body: &'a [Statement]) -> Result<()> {
        let (again, done) = (self.frame.create_label(), self.frame.create_label());
        let counter = self.frame.emit_scalar(times.into());
        self.frame.bind_label(again);
        self.frame.emit(Op::CountDown(counter, done));
        self.lower_scope(body)?;
        self.frame.emit(Op::Jump(again));
        self.frame.bind_label(done);
        self.frame.top = counter;
        Ok(())
    }

    fn lower_if(
        &mut self,
        condition: &'a Condition,
        then: &'a [Statement],
        otherwise: &'a [Statement],
    ) -> Result<()> {
        let (mark, second, done) =
            (self.frame.mark(), self.frame.create_label(), self.frame.create_label());
        let test = self.lower_condition(condition)?;
        self.end_expression(mark, Some(test));
        self.frame.emit(Op::JumpIfNil(self.frame.top - 1, second));
        self.frame.top -= 1;
        self.lower_scope(then)?;
        if !otherwise.is_empty() {
            self.frame.emit(Op::Jump(done));
        }
        self.frame.bind_label(second);
        self.lower_scope(otherwise)?;
        self.frame.bind_label(done);
        Ok(())
    }

    fn lower_try(
        &mut self,
        body: &'a [Statement],
        catch: Option<&'a [Statement]>,
        finally: Option<&'a [Statement]>,
    ) -> Result<()> {
        let (mark, handler, done) =
            (self.frame.mark(), self.frame.create_label(), self.frame.create_label());
        match (catch, finally) {
            (None, None) => return Err(self.create_error("`try` needs a `catch` or a `finally`")),
            (Some(catch), None) => {
                self.defer(Action::Catch(handler));
                self.lower_scope(body)?;
                self.frame.unwind_to(mark);
                self.frame.emit(Op::Jump(done));
                self.frame.bind_label(handler);
                self.lower_scope(catch)?;
            }
            (_, Some(finally)) => {
                let link = self.frame.emit_nil();
                self.defer(Action::Finally(link, handler));
                if catch.is_some() {
                    self.lower_try(body, catch, None)
                } else {
                    self.lower_scope(body)
                }?;
                self.frame.unwind_to(mark);
                self.frame.emit(Op::Jump(done));
                self.frame.bind_label(handler);
                self.frame.reserve();
                self.lower_scope(finally)?;
                self.frame.emit(Op::JumpBack(link));
                self.frame.top = link;
            }
        }
        self.frame.bind_label(done);
        Ok(())
    }

    /// Lowers `runloop`, or else `join`.
    fn lower_run_loop(&mut self, is_run_loop: bool) -> Result<()> {
        if self.frame.role != Role::Main {
            let word = if is_run_loop { "runloop" } else { "join" };
            let error =
                self.create_error(format!("`{word}` belongs to the main thread's own code"));
            return Err(error.or_help("it cannot be in a function, block, thread or `dealloc`"));
        }
        self.frame.emit(if is_run_loop { Op::RunLoop } else { Op::Join });
        if is_run_loop && self.frame.pools == 0 {
            self.drain_main_pool();
        }
        Ok(())
    }

    pub fn drain_main_pool(&mut self) {
        self.frame.emit_cleanup(Action::PopPool(MAIN_POOL), self.frame.span);
        self.frame.emit(Op::PushPool { to: MAIN_POOL });
    }
}
