//! Edits that remove counts in pairs, so that a program which balanced them still does.

use super::{Edit, walk_nodes};
use crate::tree::{Builtin, Expr, Program, Qualifier, Statement, StatementKind, Verb};
use crate::{Node, NodeMut};

/// How many statements are paired. The other passes shorten a longer program first.
const MAX_CHANGES: usize = 16;

/// The variable whose count a statement changes, and by how much.
fn get_delta(statement: &Statement) -> Option<(&str, i64)> {
    let (times, step) = as_run(statement);
    match &step.kind {
        StatementKind::Do(Verb::Retain, Expr::Variable(name)) => Some((name, times.into())),
        StatementKind::Do(Verb::Release | Verb::Autorelease, Expr::Variable(name)) => {
            Some((name, -i64::from(times)))
        }
        StatementKind::Declare { qualifier: Qualifier::Manual, name, .. } if step == statement => {
            Some((name, 1))
        }
        _ => None,
    }
}

/// For each retaining and each releasing statement: edits that reduce both counts, and one that
/// replaces the pair with autoreleases.
pub(super) fn list_cancellations(program: &Program) -> Vec<Edit> {
    let as_statement = |node| if let Node::Statement(it) = node { Some(it) } else { None };
    let statements = walk_nodes(program.bodies()).filter_map(as_statement);
    let changes = statements.enumerate().filter_map(|(index, it)| Some((index, get_delta(it)?)));
    let changes: Vec<_> = changes.take(MAX_CHANGES).collect();
    let mut edits: Vec<Edit> = Vec::new();
    for &(retain, (name, retains)) in changes.iter().filter(|(_, (_, amount))| *amount > 0) {
        for &(release, (_, delta)) in changes.iter().filter(|(_, it)| it.0 == name && it.1 < 0) {
            let max = retains.min(-delta) as u32;
            for times in (0..=max.ilog2()).map(|shift| max >> shift) {
                edits.push(Box::new(move |it| {
                    edit_statement(it, retain, |statement| reduce_count(statement, times));
                    edit_statement(it, release, |statement| reduce_count(statement, times));
                }));
            }
            if retains <= -delta {
                edits.push(Box::new(move |it| {
                    edit_statement(it, retain, autorelease);
                    edit_statement(it, release, |statement| reduce_count(statement, max));
                }));
            }
        }
    }
    edits
}

/// Edits the statement at `index`. Every edit here keeps the indexes of all statements.
fn edit_statement(program: &mut Program, index: usize, edit: impl Fn(&mut Statement)) {
    let mut seen = 0;
    program.walk_mut(|node| {
        if let NodeMut::Statement(statement) = node {
            if seen == index {
                edit(statement);
            }
            seen += 1;
        }
    });
}

fn reduce_count(statement: &mut Statement, amount: u32) {
    match &mut statement.kind {
        StatementKind::Repeat { times, .. } => *times = times.saturating_sub(amount),
        StatementKind::Declare { qualifier, .. } => *qualifier = Qualifier::Strong,
        StatementKind::Do(Verb::Retain | Verb::Release | Verb::Autorelease, _) => {
            statement.kind = StatementKind::Scope(Vec::new());
        }
        _ => {}
    }
}

/// Turns retains into counts that the pool holds.
fn autorelease(statement: &mut Statement) {
    match &mut statement.kind {
        StatementKind::Repeat { body, .. } => body.iter_mut().for_each(autorelease),
        StatementKind::Do(verb @ Verb::Retain, object) => {
            *verb = Verb::Use;
            *object = Expr::Builtin(Builtin::Autoreleased, Box::new(object.clone()));
        }
        _ => {}
    }
}

/// A statement as a repeat count and a body of one statement.
pub(super) fn as_run(statement: &Statement) -> (u32, &Statement) {
    match &statement.kind {
        StatementKind::Repeat { times, body } if body.len() == 1 => (*times, &body[0]),
        _ => (1, statement),
    }
}
