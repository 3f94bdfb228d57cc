//! Simpler replacements for a statement, an expression or a definition.

use super::Edit;
use super::counts::{as_run, list_cancellations};
use crate::tree::*;
use crate::{Node, NodeMut};

/// Edits of directives, of classes and functions, and of many statements at once.
pub(super) fn list_program_edits(program: &Program) -> Vec<Edit> {
    let mut edits: Vec<Edit> = vec![
        Box::new(|it| it.directives.tagging = true),
        Box::new(|it| it.directives.exceptions_safe = false),
        Box::new(|it| it.directives.workers = None),
        Box::new(|it| it.directives.sentinel = None),
    ];
    for (index, class) in program.classes.iter().enumerate() {
        let class_edits: [fn(&mut Class); 5] = [
            |it| it.dealloc = None,
            |it| it.superclass = None,
            |it| it.counts = None,
            |it| it.manual = false,
            |it| (it.manual, it.dealloc) = (false, None),
        ];
        for edit in class_edits {
            edits.push(Box::new(move |it| edit(&mut it.classes[index])));
        }
        edits.push(Box::new(move |it| use_superclass(it, index)));
        for property in 0..class.properties.len() {
            edits.push(Box::new(move |it| it.classes[index].properties[property].atomic = true));
            edits.push(Box::new(move |it| {
                it.classes[index].properties[property].attribute = Attribute::Strong;
            }));
        }
    }
    for (index, function) in program.functions.iter().enumerate() {
        edits.push(Box::new(move |it| it.functions[index].manual = false));
        edits.push(Box::new(move |it| inline_function(it, index)));
        for parameter in (0..function.parameters.len()).rev() {
            edits.push(Box::new(move |it| remove_parameter(it, index, parameter)));
        }
    }
    edits.extend(list_cancellations(program));
    for definition in 0..program.bodies().count() - 1 {
        edits.push(Box::new(move |it| hoist_body(it, definition)));
    }
    edits
}

/// Moves the statements of a `dealloc` or a function to the end of the main thread's.
fn hoist_body(program: &mut Program, definition: usize) {
    let definitions = program.bodies().count() - 1;
    let statements = program.bodies_mut().take(definitions).nth(definition).map(std::mem::take);
    program.body.extend(statements.into_iter().flatten());
}

fn use_superclass(program: &mut Program, class: usize) {
    let Class { name, superclass: Some(superclass), .. } = program.classes[class].clone() else {
        return;
    };
    program.walk_mut(|node| match node {
        NodeMut::Expr(Expr::New(class)) if *class == name => *class = superclass.clone(),
        _ => {}
    });
}

/// Moves a function's body to the first call whose result is discarded or only used.
fn inline_function(program: &mut Program, function: usize) {
    let name = program.functions[function].name.clone();
    let mut body = Some(std::mem::take(&mut program.functions[function].body));
    program.walk_mut(|node| {
        if let NodeMut::Statement(Statement { kind, .. }) = node
            && let StatementKind::Evaluate(call) | StatementKind::Do(Verb::Use, call) = kind
            && matches!(call, Expr::Call(callee, _) if *callee == name)
            && let Some(body) = body.take_if(|body| !body.is_empty())
        {
            *kind = StatementKind::Scope(body);
        }
    });
}

fn remove_parameter(program: &mut Program, function: usize, index: usize) {
    program.functions[function].parameters.remove(index);
    let function = program.functions[function].name.clone();
    program.walk_mut(|node| {
        if let NodeMut::Expr(Expr::Call(name, arguments)) = node
            && *name == function
            && index < arguments.len()
        {
            arguments.remove(index);
        }
    });
}

/// Replacements for the start of `list`: how many statements to remove, and what to insert.
pub(super) fn list_statement_edits(list: &[Statement]) -> Vec<(usize, Vec<Statement>)> {
    let first = &list[0];
    let with_span = |kind| vec![Statement { kind, span: first.span }];
    let mut edits = Vec::new();
    Node::Statement(first).children(&mut |node| match node {
        Node::Body(body) => edits.push((1, body.clone())),
        Node::Expr(Expr::Block(body) | Expr::StackBlock(body)) => edits.push((1, body.clone())),
        _ => {}
    });
    edits.extend(list_simpler_kinds(first).into_iter().map(|kind| (1, with_span(kind))));
    edits.extend(merge_statements(list));
    edits
}

fn list_simpler_kinds(statement: &Statement) -> Vec<StatementKind> {
    use {StatementKind::*, Storage::Local};
    let mut kinds = match statement.kind.clone() {
        // Steps of halving size, so that the minimum count takes few tests.
        Repeat { times, body } => (0..u32::BITS)
            .map(|shift| times.saturating_sub(2) >> shift)
            .map(|step| Repeat { times: times - step, body: body.clone() })
            .collect(),
        Declare { storage, qualifier, name, value } => vec![
            Declare { storage: Local, qualifier, name: name.clone(), value: value.clone() },
            Declare { storage, qualifier: Qualifier::Strong, name: name.clone(), value },
            Declare { storage, qualifier, name, value: None },
        ],
        Associate { owner, key, value, .. } => {
            vec![Associate { owner, key, policy: Policy::Retain, value }]
        }
        Thread { body, .. } => vec![Thread { bare: false, body }],
        Try { body, catch, .. } => vec![Try { body, catch, finally: None }],
        If { condition: Condition::Not(inner), then, otherwise } => {
            vec![If { condition: *inner, then, otherwise }]
        }
        _ => Vec::new(),
    };
    kinds.retain(|kind| *kind != statement.kind);
    match &statement.kind {
        Pool(body) | Lock { body, .. } | Repeat { body, .. } | Thread { body, .. } => {
            kinds.push(Scope(body.clone()));
        }
        Async { block: Expr::Block(body) | Expr::StackBlock(body), .. } => {
            kinds.push(Thread { bare: false, body: body.clone() });
        }
        Do(Verb::Use, _) => {}
        _ => Node::Statement(statement).children(&mut |child| {
            if let Node::Expr(operand) = child {
                kinds.push(Do(Verb::Use, operand.clone()));
            }
        }),
    }
    kinds
}

/// Merges the first statement of `list` with a later one.
fn merge_statements(list: &[Statement]) -> Option<(usize, Vec<Statement>)> {
    let [first, second, ..] = list else { return None };
    if let StatementKind::Declare { name, value: None, .. } = &first.kind {
        // The declaration moves down to the first assignment.
        let (index, assigned) = list.iter().enumerate().find_map(|(index, it)| match &it.kind {
            StatementKind::Assign { target: Expr::Variable(target), value } if target == name => {
                Some((index, value))
            }
            _ => None,
        })?;
        let mut declaration = first.clone();
        if let StatementKind::Declare { value, .. } = &mut declaration.kind {
            *value = Some(assigned.clone());
        }
        return Some((index + 1, list[1..index].iter().cloned().chain([declaration]).collect()));
    }
    let ((times, step), (more, next)) = (as_run(first), as_run(second));
    // A loop is a statement too, so two plain ones gain nothing.
    let is_shorter = step == next && (step != first || next != second);
    let times = times.checked_add(more).filter(|_| is_shorter)?;
    let kind = StatementKind::Repeat { times, body: vec![step.clone()] };
    Some((2, vec![Statement { kind, span: first.span }]))
}

pub(super) fn list_simpler_exprs(expr: &Expr) -> Vec<Expr> {
    let mut simpler = Vec::new();
    Node::Expr(expr).children(&mut |child| {
        if let Node::Expr(operand) = child {
            simpler.push(operand.clone());
        }
    });
    let plain = Expr::New("Object".into());
    match expr {
        Expr::Nil => return simpler,
        Expr::Variable(_) => {}
        Expr::StackBlock(body) => simpler.extend([plain, Expr::Block(body.clone())]),
        Expr::Array(items) | Expr::MutableArray(items) if !items.is_empty() => {
            simpler.push(plain);
            let array =
                if matches!(expr, Expr::Array(_)) { Expr::Array } else { Expr::MutableArray };
            let without = |index: usize| array([&items[..index], &items[index + 1..]].concat());
            simpler.extend((0..items.len()).map(without));
        }
        _ => simpler.push(plain),
    }
    simpler.push(Expr::Nil);
    simpler
}
