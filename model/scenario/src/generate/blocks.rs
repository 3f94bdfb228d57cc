//! Blocks and `byref` cells. A plain one holds only scalars, and so has no helpers.

use super::values::Value;
use super::{Attempt, CodeKind, Features, Generator, Type, TypeKind, ValueOwner, Variable, ensure};
use crate::Node;
use crate::tree::{Comparison, Condition, Expr, Qualifier, StatementKind, Storage, Verb};

impl Generator<'_, '_> {
    /// A block literal of a subtype of `slot`.
    pub fn draw_block(&mut self, slot: Type, on_stack: bool) -> Option<Value> {
        self.require(Features::BLOCKS)?;
        ensure(slot.kind == TypeKind::Any)?;
        self.check_depth()?;
        let rank = if self.rng.draw_bool(1, 2) { slot.rank } else { self.draw_rank(slot) };
        let plain_eighths = match self.variables.last().map(|it| it.storage) {
            _ if !self.allowed.contains(Features::SCALARS) => 0,
            // A new cell needs a block to capture it.
            Some(Storage::Byref) => 0,
            Some(Storage::Local) => 1,
            Some(Storage::Global) | None => 6,
        };
        Some(match self.rng.draw_bool(plain_eighths, 8) {
            true => self.build_plain_block(rank, on_stack, Self::emit_block_body),
            false => self.build_block(rank, on_stack, |_| true, Self::emit_block_body),
        })
    }

    /// Declares a scalar, and returns a block literal that captures nothing else.
    pub fn build_plain_block(
        &mut self,
        rank: u8,
        on_stack: bool,
        write: impl FnOnce(&mut Self),
    ) -> Value {
        let scalar = self.emit_local(Qualifier::Scalar, Type::any(0), Expr::Integer(1)).clone();
        let is_captured = |it: &Variable| it.name == scalar.name;
        self.build_block(rank, on_stack, is_captured, |this| {
            this.read_variable(&scalar);
            write(this);
        })
    }

    /// A block literal that may capture the locals that pass `filter` and suit its `rank`.
    pub fn build_block(
        &mut self,
        rank: u8,
        on_stack: bool,
        filter: impl Fn(&Variable) -> bool,
        write: impl FnOnce(&mut Self),
    ) -> Value {
        let is_safe = |it: &Variable| match (it.owner, it.storage) {
            _ if it.is_weak() => true,
            (ValueOwner::Manual, _) => !on_stack && it.pending > 0 && it.ty.rank <= rank,
            (ValueOwner::Unowned, _) => true,
            (_, Storage::Byref) => it.ty.rank < rank,
            _ => it.ty.rank <= rank,
        };
        let mut visible = self.list_captures(|it| filter(it) && is_safe(it));
        // The heap copy retains what it captures.
        for variable in visible.iter_mut().filter(|it| it.owner == ValueOwner::Manual) {
            variable.owner = ValueOwner::Variable;
        }
        let locals = visible.iter().filter(|it| it.storage != Storage::Global);
        let locals: Vec<Expr> = locals.map(Variable::expr).collect();
        let budget = self.budget;
        let body = self.build_routine(CodeKind::Routine, visible, write);
        let mut captures = false;
        Node::Body(&body).walk(&mut |node| {
            captures |= matches!(node, Node::Expr(expr) if locals.contains(expr));
        });
        let cost = budget.saturating_sub(self.budget) / self.context.iterations;
        let expr = if on_stack { Expr::StackBlock(body) } else { Expr::Block(body) };
        Value { expr, ty: Type { kind: TypeKind::Block { cost, captures }, rank } }
    }

    /// Reads a local so that the block captures it, preferably a cell.
    pub fn emit_block_body(&mut self) {
        let is_cell = |this: &Self, it: &Variable| {
            it.storage == Storage::Byref && (it.frozen || this.is_usable(it))
        };
        let cell = self.choose_var(is_cell);
        if let Some(variable) = cell.or_else(|| {
            self.choose_var(|this, it| it.storage != Storage::Global && this.is_usable(it))
        }) {
            self.read_variable(&variable);
        }
        if self.rng.draw_bool(2, 3) && !self.draw_focused(3, 4) {
            self.emit_short_body();
        }
    }

    pub fn read_variable(&mut self, variable: &Variable) {
        match variable.qualifier {
            Qualifier::Scalar => {
                let one = Expr::Integer(1);
                self.emit_probe(Condition::Compare(variable.expr(), Comparison::Equal, one));
            }
            _ => self.emit_use(variable.expr()),
        }
    }

    pub fn declare_block(&mut self) -> Attempt {
        let draw = self.rng.draw_below(4);
        let block = self.draw_block(Type::TOP, draw < 2)?;
        if draw == 0 {
            self.emit_local(Qualifier::Unsafe, block.ty, block.expr).owner = ValueOwner::Stack;
        } else {
            self.emit_local(Qualifier::Strong, block.ty, block.expr);
        }
        Some(())
    }

    /// Chooses a variable that holds a block, and spends the budget for running it.
    pub fn choose_block(&mut self) -> Option<Variable> {
        let is_alive = |it: &Variable| it.is_stable() || it.owner == ValueOwner::Stack;
        let block = self.choose_var(|_, it| it.ty.is_block() && is_alive(it))?;
        let TypeKind::Block { cost, .. } = block.ty.kind else { return None };
        self.spend_budget(cost).map(|()| block)
    }

    pub fn use_block(&mut self) -> Attempt {
        let block = self.choose_block()?;
        if self.rng.draw_bool(1, 3) {
            self.emit_local(Qualifier::Strong, block.ty, block.expr());
        } else {
            self.emit(StatementKind::Do(Verb::Call, block.expr()));
        }
        Some(())
    }

    pub fn declare_byref(&mut self) -> Attempt {
        let ty = Type::any(self.draw_rank(Type::TOP) - 1);
        // If no thread writes it, all may read it.
        let frozen = self.should_narrow();
        match self.rng.draw_below(8) {
            0 | 1 if self.has(Features::WEAK) => {
                let value = self.draw_weak_value(Type::TOP);
                self.declare(Storage::Byref, Qualifier::Weak, Type::TOP, value);
            }
            2 | 3 if self.allowed.contains(Features::SCALARS) => _ = self.declare_scalar_cell(),
            _ => {
                let value = self.draw_value(ty);
                self.declare(Storage::Byref, Qualifier::Strong, ty, value.expr).frozen = frozen;
            }
        }
        // A cell is promoted only if a block captures it.
        self.declare_block().or(Some(()))
    }

    /// Its value is not 0, so a promotion that fails to copy it shows.
    pub fn declare_scalar_cell(&mut self) -> Variable {
        let cell = self.declare(Storage::Byref, Qualifier::Scalar, Type::any(0), Expr::Integer(1));
        cell.frozen = true;
        cell.clone()
    }
}
