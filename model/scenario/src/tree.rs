//! The syntax tree. Equality ignores spans, and `.into()` makes a [`Name`] or a [`Statement`]
//! that has none.

use std::sync::Arc;

use archeck_base::{Expectation, Span};
pub use archeck_base::{FindingKind, Heap, Layout, Name};

pub use crate::code::{Comparison, Copying, Counts, IsaField, Policy};
pub use crate::words::{Attribute, Builtin, Passing, Predicate, Qualifier, Verb};

/// A scenario.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// How to run it, and what to expect.
    pub directives: Directives,
    /// Its classes, in any order.
    pub classes: Vec<Class>,
    /// Its functions, in any order.
    pub functions: Vec<Function>,
    /// The main thread's statements.
    pub body: Vec<Statement>,
}

/// The directives. The default is a file that has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Directives {
    /// `layout`, if the file names one.
    pub layout: Option<Layout>,
    /// `expect`.
    pub expect: Expectation,
    /// False under `tagging off`.
    pub tagging: bool,
    /// True under `exceptions safe`.
    pub exceptions_safe: bool,
    /// `workers`, if the file bounds the width of the global queue.
    pub workers: Option<u32>,
    /// `sentinel`, if the file says whether strong stores write the store sentinel.
    pub sentinel: Option<bool>,
    /// `fault`. The checker knows which names exist.
    pub fault: Option<Name>,
    /// `heap`, if the file names a policy.
    pub heap: Option<Heap>,
    /// The words of every `schedule` line, in order. The checker knows what they mean.
    pub schedule: Vec<Name>,
}

/// `[manual] class Name [: Super] [counts ..] { .. }`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Class {
    /// Its name.
    pub name: Name,
    /// Whether it is compiled without ARC.
    pub manual: bool,
    /// None means `Object`.
    pub superclass: Option<Name>,
    /// None inherits.
    pub counts: Option<Counts>,
    /// Its own properties.
    pub properties: Vec<Property>,
    /// Its `dealloc` body, in which `self` is a variable.
    pub dealloc: Option<Vec<Statement>>,
}

/// `property name: attribute [atomic | nonatomic]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    /// Its name.
    pub name: Name,
    /// What its setter does.
    pub attribute: Attribute,
    /// False for `nonatomic`.
    pub atomic: bool,
}

/// `[manual] func name(parameters) { .. }`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Function {
    /// Its name, which decides whether it returns +1.
    pub name: Name,
    /// Whether it is compiled without ARC.
    pub manual: bool,
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Its statements.
    pub body: Vec<Statement>,
}

/// A parameter of a [`Function`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name.
    pub name: Name,
    /// None is `strong`, or `manual` in a `manual` function.
    pub passing: Option<Passing>,
}

/// A statement and where it was written.
#[derive(Clone, Debug)]
pub struct Statement {
    /// What it does.
    pub kind: StatementKind,
    /// Its first line, or only the head of a compound statement.
    pub span: Span,
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Storage {
    /// In its scope, and captured by value.
    #[default]
    Local,
    /// `byref`: in a cell that captures share.
    Byref,
    /// `global`.
    Global,
}

/// The sorts of [`Statement`].
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each variant's spelling shows its fields")]
pub enum StatementKind {
    /// `[global | byref] qualifier name [= value]`.
    Declare { storage: Storage, qualifier: Qualifier, name: Name, value: Option<Expr> },
    /// `target = value`. The target is a variable, a property or an instance variable.
    Assign { target: Expr, value: Expr },
    /// `function(arguments)`, `claim(..)` or `timer(..)`, with the result dropped.
    Evaluate(Expr),
    /// `return [value]`.
    Return(Option<Expr>),
    /// `use e`, `retain e`, `call e` and the like.
    Do(Verb, Expr),
    /// `append receiver, item`.
    Append { receiver: Expr, item: Expr },
    /// `associate owner, key, policy = value`.
    Associate { owner: Expr, key: Name, policy: Policy, value: Expr },
    /// `set_class object, class`.
    SetClass { object: Expr, class: Name },
    /// `{ .. }`.
    Scope(Vec<Statement>),
    /// `pool { .. }`.
    Pool(Vec<Statement>),
    /// `repeat times { .. }`.
    Repeat { times: u32, body: Vec<Statement> },
    /// `if condition { then } else { otherwise }`.
    If { condition: Condition, then: Vec<Statement>, otherwise: Vec<Statement> },
    /// `assert condition`.
    Assert(Condition),
    /// `try { body } catch { .. } finally { .. }`.
    Try { body: Vec<Statement>, catch: Option<Vec<Statement>>, finally: Option<Vec<Statement>> },
    /// `throw`.
    Throw,
    /// `thread { .. }`, or `bare_thread { .. }`, which has no pool.
    Thread { bare: bool, body: Vec<Statement> },
    /// `async queue block`.
    Async { queue: Name, block: Expr },
    /// `sync queue block`.
    Sync { queue: Name, block: Expr },
    /// `lock target { .. }`. An [`Expr::Variable`] that is no pointer variable is a named lock.
    Lock { target: Expr, body: Vec<Statement> },
    /// `join`.
    Join,
    /// `runloop`.
    RunLoop,
}

/// A number as it was written. A float is finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// `10`.
    Integer(i64),
    /// `1.5`.
    Float(f64),
}

/// An expression.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// `nil`.
    Nil,
    /// A variable, `self` included.
    Variable(Name),
    /// `&variable`, only as the argument for an `out` parameter.
    Address(Name),
    /// `e.property`.
    Property(Box<Expr>, Name),
    /// `e->property`.
    Ivar(Box<Expr>, Name),
    /// `function(arguments)`.
    Call(Name, Vec<Expr>),
    /// `new Class`.
    New(Name),
    /// `"text"`.
    Constant(Arc<str>),
    /// `string("text")`.
    String(Arc<str>),
    /// `mutable_string("text")`.
    MutableString(Arc<str>),
    /// `number(10)` or `number(1.5)`.
    Number(Number),
    /// `date(0)`.
    Date(Number),
    /// `array(a, b)`.
    Array(Vec<Expr>),
    /// `mutable_array(a, b)`.
    MutableArray(Vec<Expr>),
    /// `copy(e)`, `mutable_copy(e)` or `deep_copy(e)`.
    Copy(Copying, Box<Expr>),
    /// `item(e, index)`.
    Item(Box<Expr>, u32),
    /// `associated(e, key)`.
    Associated(Box<Expr>, Name),
    /// `block { .. }`.
    Block(Vec<Statement>),
    /// `stack_block { .. }`.
    StackBlock(Vec<Statement>),
    /// `autoreleased(e)`, `timer(e)` and the like.
    Builtin(Builtin, Box<Expr>),
    /// `push_pool()`.
    PushPool,
    /// `wild()`.
    Wild,
    /// A scalar literal.
    Integer(i64),
    /// `a + b`, of scalars. Sums group to the left.
    Add(Box<Expr>, Box<Expr>),
}

/// What `if` and `assert` test.
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    /// `not condition`.
    Not(Box<Condition>),
    /// `on_main`.
    OnMain,
    /// `live(e)` and the like.
    Is(Predicate, Expr),
    /// Two pointers by `==` or `!=`, or two scalars by any operator.
    Compare(Expr, Comparison, Expr),
    /// `count(e) == 1` and the like.
    Measure(Measure, Comparison, i64),
}

/// A quantity that a [`Condition`] compares with a number.
#[derive(Clone, Debug, PartialEq)]
pub enum Measure {
    /// `count(e)`.
    Count(Expr),
    /// `side_count(e)`.
    SideCount(Expr),
    /// `isa(e, field)`.
    Isa(Expr, IsaField),
    /// `peak`.
    Peak,
    /// `depth`.
    Depth,
}

impl Default for Directives {
    fn default() -> Self {
        Self {
            layout: None,
            expect: Expectation::CLEAN,
            tagging: true,
            exceptions_safe: false,
            workers: None,
            sentinel: None,
            fault: None,
            heap: None,
            schedule: Vec::new(),
        }
    }
}

impl From<StatementKind> for Statement {
    fn from(kind: StatementKind) -> Self {
        Self { kind, span: Span::default() }
    }
}

impl PartialEq for Statement {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}
