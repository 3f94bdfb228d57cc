//! Static types, the variables in scope, and the context of the code being generated.

use std::mem;

use super::{Features, Generator};
use crate::tree::{Expr, Name, Qualifier, Statement, StatementKind, Storage};

/// What a value is known to be, if it is not nil.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TypeKind {
    /// Any value.
    Any,
    /// An instance of exactly this class, or of its empty subclass.
    Instance(usize),
    /// An array of at least `min_length` items.
    Array { mutable: bool, min_length: u32 },
    /// A string that can be appended to.
    MutableString,
    /// A block, never nil. One with no captures is immortal.
    Block { cost: u32, captures: bool },
}

/// A static type. The rank is exact for an instance or a block, and otherwise an upper bound.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Type {
    pub kind: TypeKind,
    pub rank: u8,
}

impl Type {
    /// Holds anything, so it is for slots that are no edge of the object graph.
    pub const TOP: Self = Self::any(u8::MAX);

    pub const fn any(rank: u8) -> Self {
        Self { kind: TypeKind::Any, rank }
    }

    /// The ranks between those of two classes are for blocks and arrays.
    pub const fn instance(class: usize) -> Self {
        Self { kind: TypeKind::Instance(class), rank: 2 * class as u8 + 2 }
    }

    /// The type of the values that a value of this type may hold in a mutable slot.
    pub const fn content_type(self) -> Self {
        Self::any(self.rank.saturating_sub(1))
    }

    pub fn is_subtype(self, slot: Self) -> bool {
        self == slot || (slot.kind == TypeKind::Any && self.rank <= slot.rank)
    }

    pub fn is_instance(self) -> bool {
        matches!(self.kind, TypeKind::Instance(_))
    }

    pub fn is_block(self) -> bool {
        matches!(self.kind, TypeKind::Block { .. })
    }
}

/// What keeps a variable's value alive.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ValueOwner {
    /// The variable itself; or, if it is weak, each load.
    Variable,
    /// This thread's pending releases.
    Manual,
    /// The current pool.
    Pool,
    /// The scope of a stack block.
    Stack,
    /// A `dealloc` in progress. The value must not escape.
    Dealloc,
    /// Nothing, so the value must not be touched.
    Unowned,
}

#[derive(Clone)]
pub(super) struct Variable {
    pub name: Name,
    pub storage: Storage,
    pub qualifier: Qualifier,
    pub ty: Type,
    pub owner: ValueOwner,
    /// How many releases this thread must still emit.
    pub pending: u32,
    /// Whether this code may not assign to it.
    pub is_const: bool,
    /// Whether it changes only while no other task runs, so that any thread may read it.
    pub frozen: bool,
    /// What was last written to it, if it is weak.
    pub last_stored: Option<Expr>,
    /// The nesting of its declaration.
    pub depth: u32,
}

impl Variable {
    pub fn expr(&self) -> Expr {
        Expr::Variable(self.name.clone())
    }

    pub fn is_weak(&self) -> bool {
        self.qualifier == Qualifier::Weak
    }

    pub fn is_dying(&self) -> bool {
        self.owner == ValueOwner::Dealloc
    }

    pub fn is_local(&self) -> bool {
        self.storage == Storage::Local
    }

    /// Whether it refers to one object, which stays allocated whatever other code does.
    pub fn is_stable(&self) -> bool {
        let kept = match self.owner {
            ValueOwner::Manual => self.pending > 0,
            ValueOwner::Unowned | ValueOwner::Stack => false,
            ValueOwner::Variable | ValueOwner::Pool | ValueOwner::Dealloc => true,
        };
        kept && self.is_local() && !self.is_weak()
    }
}

/// Where the code being written will run.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub kind: CodeKind,
    /// How many of the classes it may instantiate.
    pub classes: usize,
    pub depth: u32,
    /// The depth of the innermost body that may not run exactly once, or 0.
    pub branch_depth: u32,
    /// How many times the open loops run it.
    pub iterations: u32,
    pub holds_guard: bool,
    pub holds_lock: bool,
    /// The greatest queue that cannot proceed until this code ends.
    pub occupied_queue: Queue,
}

/// A dispatch queue. Legal code waits only for one greater than those it occupies, so that no
/// cycle of waits forms. `Global` is concurrent, and `sync` never waits for it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Queue {
    Global,
    #[default]
    Main,
    Serial,
}

impl Queue {
    /// Those with worker threads come first.
    pub const ALL: [Self; 3] = [Self::Global, Self::Serial, Self::Main];

    /// No variable has such a name, since generated ones end in a digit.
    pub fn name(self) -> &'static str {
        match self {
            Self::Global => "global",
            Self::Main => "main",
            Self::Serial => "work",
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum CodeKind {
    Main,
    /// A thread, or a block that is written for one `async` or `sync`.
    Task,
    /// A function, any other block or a `dealloc`: any thread, at any time.
    #[default]
    Routine,
}

impl Context {
    pub fn new(kind: CodeKind, classes: usize) -> Self {
        Self { kind, classes, iterations: 1, ..Self::default() }
    }

    /// Whether the code may start a thread or wait for one.
    pub fn can_wait(self) -> bool {
        self.kind != CodeKind::Routine && self.branch_depth == 0 && !self.holds_lock
    }
}

impl Generator<'_, '_> {
    /// Whether no other thread can be running.
    pub fn is_exclusive(&self) -> bool {
        !self.concurrent || self.has_races || (self.context.kind == CodeKind::Main && !self.spawned)
    }

    /// Whether nonatomic slots may be accessed.
    pub fn is_guarded(&self) -> bool {
        self.is_exclusive() || self.context.holds_guard
    }

    /// Whether the variable's value may be accessed immediately. It may be deallocating.
    pub fn is_usable(&self, variable: &Variable) -> bool {
        let shared = !variable.is_local() && variable.owner == ValueOwner::Variable;
        variable.is_weak()
            || variable.is_stable()
            || (shared && (variable.frozen || self.is_guarded()))
    }

    pub fn is_assignable(&self, variable: &Variable) -> bool {
        let exclusive = if variable.frozen { self.is_exclusive() } else { self.is_guarded() };
        !variable.is_const
            && variable.pending == 0
            && (variable.is_local() || variable.is_weak() || exclusive)
    }

    /// The index of one of the last 64 variables that passes `test`.
    pub fn choose_index(&mut self, test: impl Fn(&Self, &Variable) -> bool) -> Option<usize> {
        const WINDOW: usize = u64::BITS as usize;
        let first = self.variables.len().saturating_sub(WINDOW);
        let passes = |mask: u64, variable| mask << 1 | u64::from(test(self, variable));
        let mask = self.variables[first..].iter().rev().fold(0, passes);
        let indexes = (0..u64::BITS - mask.leading_zeros()).filter(|bit| mask >> bit & 1 == 1);
        // Prefer a deallocating object, since little code can access one.
        let is_dying = |bit: &u32| self.variables[first + *bit as usize].is_dying();
        let dying = indexes.clone().rfind(is_dying).filter(|_| self.draw_directed(1, 2));
        // Threads conflict if they all choose the oldest variable.
        let oldest = || indexes.clone().next().filter(|_| self.spawned && self.draw_focused(3, 4));
        let biased = dying.or_else(oldest);
        // The newest variable makes an operation depend on the previous one.
        let biased = biased.or_else(|| mask.checked_ilog2().filter(|_| self.draw_directed(1, 4)));
        Some(first + biased.or_else(|| self.rng.choose_from(indexes))? as usize)
    }

    pub fn choose_var(&mut self, test: impl Fn(&Self, &Variable) -> bool) -> Option<Variable> {
        self.choose_index(test).map(|index| self.variables[index].clone())
    }

    /// Adds a variable to the scope, with the defaults for `qualifier`.
    pub fn bind(&mut self, name: Name, qualifier: Qualifier, ty: Type) -> &mut Variable {
        let owner = match qualifier {
            Qualifier::Strong | Qualifier::Weak => ValueOwner::Variable,
            Qualifier::Manual => ValueOwner::Manual,
            Qualifier::Autoreleasing => ValueOwner::Pool,
            Qualifier::Unsafe | Qualifier::Scalar => ValueOwner::Unowned,
        };
        let index = self.variables.len();
        self.variables.push(Variable {
            name,
            storage: Storage::Local,
            qualifier,
            ty,
            owner,
            pending: 0,
            is_const: matches!(owner, ValueOwner::Manual | ValueOwner::Pool),
            frozen: false,
            last_stored: None,
            depth: self.context.depth,
        });
        &mut self.variables[index]
    }

    pub fn declare(
        &mut self,
        storage: Storage,
        qualifier: Qualifier,
        ty: Type,
        value: Expr,
    ) -> &mut Variable {
        let name = self.new_name(&qualifier.name()[..1]);
        let value = (value != Expr::Nil).then_some(value);
        self.emit(StatementKind::Declare { storage, qualifier, name: name.clone(), value });
        let variable = self.bind(name, qualifier, ty);
        variable.storage = storage;
        variable
    }

    pub fn emit_local(&mut self, qualifier: Qualifier, ty: Type, value: Expr) -> &mut Variable {
        self.declare(Storage::Local, qualifier, ty, value)
    }

    /// Builds a nested body that runs exactly once.
    pub fn build_body(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let (context, known) = (self.context, self.variables.len());
        let outer = mem::take(&mut self.body);
        self.context.depth += 1;
        write(self);
        self.emit_pending_releases(known);
        self.variables.truncate(known);
        self.context = context;
        mem::replace(&mut self.body, outer)
    }

    /// Builds a nested body that runs any number of times, and so restores every pending count.
    pub fn build_branch(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Statement> {
        let first = self.variables.len().saturating_sub(u64::BITS as usize);
        let saved_counts: Vec<u32> = self.variables[first..].iter().map(|it| it.pending).collect();
        self.build_body(|this| {
            this.context.branch_depth = this.context.depth;
            write(this);
            for (index, pending) in (first..).zip(saved_counts) {
                this.set_pending(index, pending);
            }
        })
    }

    /// Builds the body of a thread, block, function or `dealloc`, which sees only `visible`.
    pub fn build_routine(
        &mut self,
        kind: CodeKind,
        visible: Vec<Variable>,
        write: impl FnOnce(&mut Self),
    ) -> Vec<Statement> {
        let outer = mem::replace(&mut self.variables, visible);
        let body = self.build_body(|this| {
            let unlocked = Context { holds_guard: false, holds_lock: false, ..this.context };
            this.context = Context { kind, branch_depth: 0, ..unlocked };
            write(this);
            this.emit_pending_releases(0);
        });
        self.variables = outer;
        body
    }

    /// The globals, and the locals that pass `test`, as a block or thread would capture them.
    pub fn list_captures(&self, test: impl Fn(&Variable) -> bool) -> Vec<Variable> {
        let scoped_owners = [ValueOwner::Pool, ValueOwner::Stack, ValueOwner::Dealloc];
        let is_capturable = |it: &Variable| !scoped_owners.contains(&it.owner);
        let recent = &self.variables[self.variables.len().saturating_sub(u64::BITS as usize)..];
        recent
            .iter()
            .filter(|it| it.storage == Storage::Global || (is_capturable(it) && test(it)))
            .map(|it| Variable { pending: 0, is_const: it.is_const || it.is_local(), ..it.clone() })
            .collect()
    }

    /// Emits a few operations and ends their scope.
    pub fn emit_short_body(&mut self) {
        let known = self.variables.len();
        let count =
            self.rng.draw_range(1, self.length.div_ceil(2).min(3) + u32::from(self.size > 2));
        self.emit_operations(count);
        self.end_scope(known);
    }

    /// Emits the pending releases from index `first` on, and sometimes loads the weak slots: a
    /// dangling slot is detected only by a load.
    pub fn end_scope(&mut self, first: usize) {
        self.emit_pending_releases(first);
        if self.size > 2 && self.directed && self.has(Features::WEAK) && self.rng.draw_bool(1, 8) {
            self.clear_locals(first, 1);
            self.load_weak_variables(0);
        }
    }
}
