//! Name resolution for variables.

use rustc_hash::FxHashSet;

use super::Lowerer;
use crate::code::{Place, Register};
use crate::scopes::Scopes;
use crate::tree::{Expr, Name, Qualifier, Statement, StatementKind};
use crate::{Error, Node, Result, Span, quote};

/// Where a word is kept.
#[derive(Clone, Copy, Debug)]
pub(super) enum Slot {
    Register(Register),
    Memory(Place),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Variable {
    pub qualifier: Qualifier,
    /// Holds the value, or the cell if the variable is `byref`.
    pub slot: Slot,
    pub byref: bool,
    pub origin: Origin,
    /// Its declaration.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Declared,
    Captured,
    /// `self`.
    Receiver,
}

impl Variable {
    pub fn new(qualifier: Qualifier, slot: Slot, span: Span) -> Self {
        Self { qualifier, slot, byref: false, origin: Origin::Declared, span }
    }
}

/// The variables that a node names and does not declare, in order of first use.
pub(super) fn free_names(node: Node<'_>) -> Vec<&str> {
    fn search<'a>(node: Node<'a>, bound: &mut Scopes<'a, ()>, free: &mut Vec<&'a str>) {
        let outer = matches!(node, Node::Body(_)).then(|| bound.open());
        node.children(&mut |child| search(child, bound, free));
        match node {
            Node::Expr(Expr::Variable(name) | Expr::Address(name)) if bound.get(name).is_none() => {
                free.push(name);
            }
            Node::Statement(Statement { kind: StatementKind::Declare { name, .. }, .. }) => {
                bound.bind(name, ());
            }
            _ => outer.into_iter().for_each(|outer| bound.close(outer)),
        }
    }
    let (mut free, mut seen) = (Vec::new(), FxHashSet::default());
    search(node, &mut Scopes::default(), &mut free);
    free.retain(|&name| seen.insert(name));
    free
}

pub(super) fn declared_twice(kind: &str, name: &Name) -> Error {
    Error::new(name.span, format!("the {kind} {} is declared twice", quote(name)))
}

/// Rejects a scalar `name` that a condition could not distinguish from a gauge.
pub(super) fn check_name(name: &Name, qualifier: Qualifier) -> Result<()> {
    if qualifier == Qualifier::Scalar && matches!(&**name, "peak" | "depth") {
        let message = format!("a scalar cannot be named `{name}`, which conditions measure");
        return Err(Error::new(name.span, message));
    }
    Ok(())
}

impl<'a> Lowerer<'a> {
    pub fn bind(&mut self, name: &'a Name, variable: Variable) -> Result<()> {
        check_name(name, variable.qualifier)?;
        self.pointer_names.extend((variable.qualifier != Qualifier::Scalar).then_some(&**name));
        let new = self.frame.scopes.bind(name, variable);
        if new { Ok(()) } else { Err(declared_twice("variable", name)) }
    }

    /// Rejects a named lock that may have been meant as the lock of an object. A saved failure is
    /// exempt, because it must open.
    pub fn check_named_locks(&self) -> Result<()> {
        let is_saved = !self.program.directives.schedule.is_empty();
        let is_pointer = |name: &str| self.pointer_names.contains(name);
        let Some(name) = self.named_locks.iter().find(|name| !is_saved && is_pointer(name)) else {
            return Ok(());
        };
        let error = Error::new(name.span, format!("the variable {} is not in scope", quote(name)));
        Err(error.or_help("pass the object here, or give a named lock a name that no variable has"))
    }

    pub fn lookup(&self, name: &str) -> Option<Variable> {
        self.frame.scopes.get(name).or_else(|| self.globals.get(name).copied())
    }

    pub fn find_variable(&self, name: &Name) -> Result<Variable> {
        self.lookup(name).ok_or_else(|| self.unknown_variable(name))
    }

    pub fn get_assignable(&self, name: &Name) -> Result<Variable> {
        let variable = self.find_variable(name)?;
        match variable.origin {
            Origin::Receiver => Err(Error::new(name.span, "`self` cannot be assigned to")),
            Origin::Captured if !variable.byref => {
                let message = format!("{} is captured by value, so it is constant", quote(name));
                Err(Error::new(name.span, message).or_help("declare it `byref` or `global`"))
            }
            _ => Ok(variable),
        }
    }

    fn unknown_variable(&self, name: &Name) -> Error {
        let top_level = self.program.body.iter().any(|statement| {
            matches!(&statement.kind, StatementKind::Declare { name: local, .. } if local == name)
        });
        if top_level && !self.in_main {
            let message = format!("{} is a local of the main thread", quote(name));
            return Error::new(name.span, message).or_help("declare it `global` to use it here");
        }
        let frames = self.outer_frames.iter().chain([&self.frame]);
        let visible = frames.flat_map(|frame| frame.scopes.iter_names());
        let choices = visible.chain(self.globals.keys()).copied().chain(["nil"]);
        let error = Error::unknown(name.span, "variable", name, choices);
        match &**name {
            "self" => error.or_help("only a `dealloc` has a `self`"),
            "peak" | "depth" if !top_level => {
                error.or_help(format!("a measure comes first, as in `assert {name} == 1`"))
            }
            _ if top_level => error.or_help("a local is visible only after its declaration"),
            _ => error,
        }
    }
}
