//! Edits of every occurrence of a name. They compare names as text, and ignore scopes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::tree::{Expr, Name, Program, Qualifier, Statement, StatementKind};
use crate::{Node, NodeMut};

/// Every class, property, function, parameter and variable, with the short names that suit it.
pub(super) fn list_definitions(program: &Program) -> Vec<(Name, &'static [&'static str])> {
    const VARIABLES: &[&str] = &["a", "b", "c", "d", "e", "h", "i", "j", "k"];
    let mut all: Vec<(Name, &[&str])> = Vec::new();
    for class in &program.classes {
        all.push((class.name.clone(), &["A", "B", "C", "D"]));
        all.extend(class.properties.iter().map(|it| (it.name.clone(), &["p", "q", "r"][..])));
    }
    for function in &program.functions {
        // The start of a function's name decides what it returns.
        let owning = function.name.starts_with("new");
        all.push((function.name.clone(), if owning { &["newThing"] } else { &["f", "g"] }));
        all.extend(function.parameters.iter().map(|it| (it.name.clone(), &["x", "y", "z"][..])));
    }
    program.walk(|node| {
        if let Node::Statement(statement) = node
            && let StatementKind::Declare { name, qualifier, .. } = &statement.kind
        {
            let weak = *qualifier == Qualifier::Weak;
            all.push((name.clone(), if weak { &["w", "v", "u"] } else { VARIABLES }));
        }
    });
    all
}

/// The name in a node itself, for either a `Node` or a `NodeMut`.
macro_rules! get_name {
    ($Node:ident, $node:expr) => {
        match $node {
            $Node::Statement(Statement {
                kind: StatementKind::Declare { name, .. } | StatementKind::SetClass { class: name, .. },
                ..
            })
            | $Node::Expr(
                Expr::Variable(name)
                | Expr::Address(name)
                | Expr::Property(_, name)
                | Expr::Ivar(_, name)
                | Expr::Call(name, _)
                | Expr::New(name),
            ) => Some(name),
            _ => None,
        }
    };
}

/// Whether a node mentions the name outside the statement lists in it.
fn has_name(node: Node<'_>, name: &Name) -> bool {
    let mut found = get_name!(Node, node) == Some(name);
    node.children(&mut |child| found |= matches!(child, Node::Expr(_)) && has_name(child, name));
    found
}

fn retain_statements(program: &mut Program, mut keep: impl FnMut(&Statement) -> bool) {
    program.walk_mut(|node| {
        if let NodeMut::Body(body) = node {
            body.retain(&mut keep);
        }
    });
}

/// Removes a definition, the statements that mention it, and so on for what those declared.
pub(super) fn remove(program: &mut Program, name: &Name) {
    program.functions.retain(|function| function.name != *name);
    program.classes.retain(|class| class.name != *name);
    for class in &mut program.classes {
        class.superclass.take_if(|superclass| superclass == name);
        class.properties.retain(|property| property.name != *name);
    }
    let mut worklist = vec![name.clone()];
    while let Some(name) = worklist.pop() {
        retain_statements(program, |statement| {
            let is_removed = has_name(Node::Statement(statement), &name);
            if let StatementKind::Declare { name: declared, .. } = &statement.kind {
                worklist.extend((is_removed && *declared != name).then(|| declared.clone()));
            }
            !is_removed
        });
    }
}

/// Removes the declaration and assignments of `variable`, and replaces its reads with `value`.
pub(super) fn substitute(program: &mut Program, variable: &Name, value: &Expr) {
    let is_variable = |expr: &Expr| matches!(expr, Expr::Variable(name) if name == variable);
    let mut recursive = false;
    Node::Expr(value)
        .walk(&mut |node| recursive |= matches!(node, Node::Expr(it) if is_variable(it)));
    if recursive {
        return;
    }
    retain_statements(program, |statement| match &statement.kind {
        StatementKind::Declare { name, .. } => name != variable,
        StatementKind::Assign { target, .. } => !is_variable(target),
        _ => true,
    });
    program.walk_mut(|node| match node {
        NodeMut::Expr(expr) if is_variable(expr) => *expr = value.clone(),
        _ => {}
    });
}

/// Replaces the names that end in a digit, and returns whether there were any.
pub(super) fn shorten_names(program: &mut Program) -> bool {
    let (numbered, kept): (Vec<_>, Vec<_>) = list_definitions(program)
        .into_iter()
        .partition(|(name, _)| name.ends_with(|last: char| last.is_ascii_digit()));
    let kept: FxHashSet<Name> = kept.into_iter().map(|(name, _)| name).collect();
    let mut used_counts: FxHashMap<&[&str], usize> = FxHashMap::default();
    let mut renamed: FxHashMap<Name, Name> = FxHashMap::default();
    for (name, choices) in numbered {
        let count = used_counts.entry(choices).or_default();
        while !renamed.contains_key(&name) {
            *count += 1;
            let short = match choices.get(*count - 1) {
                Some(short) => Name::from(*short),
                None => format!("{}{count}", choices[0]).into(),
            };
            if !kept.contains(&short) {
                renamed.insert(name.clone(), short);
            }
        }
    }
    let rename = |name: &mut Name| *name = renamed.get(name).unwrap_or(name).clone();
    for class in &mut program.classes {
        let properties = class.properties.iter_mut().map(|property| &mut property.name);
        properties.chain(&mut class.superclass).chain([&mut class.name]).for_each(rename);
    }
    for function in &mut program.functions {
        let parameters = function.parameters.iter_mut().map(|parameter| &mut parameter.name);
        parameters.chain([&mut function.name]).for_each(rename);
    }
    program.walk_mut(|node| get_name!(NodeMut, node).into_iter().for_each(rename));
    !renamed.is_empty()
}
