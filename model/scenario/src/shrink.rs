//! Makes a program smaller while it keeps a property, such as failing in some way.
//!
//! Every edit makes the program simpler by some measure, so the passes reach a fixed point, at
//! which no single statement can be removed. An edit may make the program invalid: the test rejects
//! programs that do not lower.

mod counts;
mod edits;
mod names;

use std::time::Instant;
use std::vec::IntoIter;

use crate::tree::{Expr, Name, Program, Statement, StatementKind};
use crate::{Node, NodeMut};

type Edit = Box<dyn FnOnce(&mut Program)>;

/// The result of [`shrink`].
#[derive(Clone, Debug)]
pub struct Shrunk {
    /// The smallest program that passed the test: the last one, or the original if none did.
    pub program: Program,
    /// Whether no edit was left to try. If not, the deadline came first.
    pub minimal: bool,
}

/// Shrinks `program`, which passes `test`, until no edit applies or `deadline` has passed.
///
/// Names that end in a digit, as generated ones do, are replaced by short ones.
pub fn shrink(
    program: Program,
    deadline: Option<Instant>,
    mut test: impl FnMut(&Program) -> bool,
) -> Shrunk {
    let mut shrinker = Shrinker { program, deadline, test: &mut test, accepted: 0 };
    let minimal = shrinker.run().is_some();
    let Shrinker { mut program, .. } = shrinker;
    let mut renamed = program.clone();
    if names::shorten_names(&mut renamed) && test(&renamed) {
        program = renamed;
    }
    Shrunk { program, minimal }
}

/// Its methods return `None` once `deadline` has passed.
struct Shrinker<'a> {
    program: Program,
    deadline: Option<Instant>,
    test: &'a mut dyn FnMut(&Program) -> bool,
    accepted: usize,
}

impl Shrinker<'_> {
    fn run(&mut self) -> Option<()> {
        loop {
            let before = self.accepted;
            self.remove_statements()?;
            self.remove_names()?;
            for edit in edits::list_program_edits(&self.program) {
                self.try_edit(edit)?;
            }
            self.simplify_statements()?;
            self.simplify_expressions()?;
            if self.accepted == before {
                return Some(());
            }
        }
    }

    fn check_deadline(&self) -> Option<()> {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline).then_some(())
    }

    /// Keeps `edit` if the result passes the test, and returns whether it did.
    fn try_edit(&mut self, edit: impl FnOnce(&mut Program)) -> Option<bool> {
        self.check_deadline()?;
        let mut candidate = self.program.clone();
        edit(&mut candidate);
        let passes = candidate != self.program && (self.test)(&candidate);
        if passes {
            self.program = candidate;
            self.accepted += 1;
        }
        Some(passes)
    }

    /// Removes halves, then quarters, and so on, from the end, as uses follow declarations.
    fn remove_statements(&mut self) -> Option<()> {
        let mut index = 0;
        while let Some(mut length) = get_body(&self.program, index).map(Vec::len) {
            self.check_deadline()?;
            let mut chunk = length;
            while chunk > 0 {
                let mut end = length;
                while end > 0 {
                    let start = end.saturating_sub(chunk);
                    let remove = |body: &mut Vec<Statement>| drop(body.drain(start..end));
                    if self.try_edit(|program| edit_body(program, index, remove))? {
                        length -= end - start;
                    }
                    end = start;
                }
                chunk = chunk.min(length.max(2)) / 2;
            }
            index += 1;
        }
        Some(())
    }

    /// Removes a definition with every statement that needs it, or else inlines a variable's value.
    fn remove_names(&mut self) -> Option<()> {
        for (name, _) in names::list_definitions(&self.program).iter().rev() {
            if self.try_edit(|program| names::remove(program, name))? {
                continue;
            }
            for value in list_substitutes(&self.program, name) {
                if self.try_edit(|program| names::substitute(program, name, &value))? {
                    break;
                }
            }
        }
        Some(())
    }

    fn simplify_statements(&mut self) -> Option<()> {
        let (mut index, mut offset) = (0, 0);
        while let Some(statements) = get_body(&self.program, index) {
            self.check_deadline()?;
            if offset >= statements.len() {
                (index, offset) = (index + 1, 0);
                continue;
            }
            let before = self.accepted;
            for (replaced, simpler) in edits::list_statement_edits(&statements[offset..]) {
                let range = offset..offset + replaced;
                let splice = |body: &mut Vec<Statement>| drop(body.splice(range, simpler));
                if self.try_edit(|program| edit_body(program, index, splice))? {
                    break;
                }
            }
            offset += usize::from(self.accepted == before);
        }
        Some(())
    }

    fn simplify_expressions(&mut self) -> Option<()> {
        let mut index = 0;
        while let Some(expr) = get_expr(&self.program, index) {
            self.check_deadline()?;
            let before = self.accepted;
            for simpler in edits::list_simpler_exprs(expr) {
                if self.try_edit(|program| replace_expr(program, index, simpler))? {
                    break;
                }
            }
            index += usize::from(self.accepted == before);
        }
        Some(())
    }
}

/// The expressions that could replace `variable`: the values assigned to it, and nil.
fn list_substitutes(program: &Program, variable: &Name) -> Vec<Expr> {
    use {Expr::Variable, StatementKind::*};
    const MAX_COUNT: usize = 3;
    let (mut declared, mut values) = (false, Vec::new());
    let mut uses = 0;
    for node in walk_nodes(program.bodies()) {
        match node {
            Node::Statement(statement) => match &statement.kind {
                Declare { name, value, .. } if name == variable => {
                    declared = true;
                    values.extend(value);
                }
                Assign { target: Variable(name), value } if name == variable => values.push(value),
                _ => {}
            },
            Node::Expr(Variable(name)) if name == variable => uses += 1,
            _ => {}
        }
    }
    // Copying a block would duplicate its declarations.
    let is_flat = |value: &&Expr| !matches!(value, Expr::Block(_) | Expr::StackBlock(_));
    let values = values.into_iter().filter(|value| is_flat(value) || uses == 1).take(MAX_COUNT);
    values.cloned().chain([Expr::Nil]).filter(|_| declared).collect()
}

/// Every node, outer ones first.
fn walk_nodes<'a>(bodies: impl Iterator<Item = &'a Vec<Statement>>) -> IntoIter<Node<'a>> {
    let mut all = Vec::new();
    bodies.for_each(|body| Node::Body(body).walk(&mut |node| all.push(node)));
    all.into_iter()
}

fn get_expr(program: &Program, index: usize) -> Option<&Expr> {
    let as_expr = |node| if let Node::Expr(expr) = node { Some(expr) } else { None };
    walk_nodes(program.bodies()).filter_map(as_expr).nth(index)
}

/// The statement list at `index`. The main thread's lists come first, since removing their
/// statements can leave definitions unused.
fn get_body(program: &Program, index: usize) -> Option<&Vec<Statement>> {
    let as_body = |node| if let Node::Body(body) = node { Some(body) } else { None };
    walk_nodes(program.bodies().rev()).filter_map(as_body).nth(index)
}

fn edit_body(program: &mut Program, index: usize, edit: impl FnOnce(&mut Vec<Statement>)) {
    let (mut seen, mut edit) = (0, Some(edit));
    for body in program.bodies_mut().rev() {
        NodeMut::Body(body).walk(&mut |node| {
            if let NodeMut::Body(body) = node {
                if let Some(edit) = edit.take_if(|_| seen == index) {
                    edit(body);
                }
                seen += 1;
            }
        });
    }
}

fn replace_expr(program: &mut Program, index: usize, simpler: Expr) {
    let (mut seen, mut simpler) = (0, Some(simpler));
    program.walk_mut(|node| {
        if let NodeMut::Expr(expr) = node {
            if let Some(simpler) = simpler.take_if(|_| seen == index) {
                *expr = simpler;
            }
            seen += 1;
        }
    });
}
