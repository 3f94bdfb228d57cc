//! The IR parser on hand-written modules.

mod errors;
mod globals;
mod instructions;
mod invariants;
mod mutations;
mod types;

use archeck_ir::{Body, Module, Symbol, SymbolKind, Variable, parse};

const SAMPLES: [&str; 2] = [include_str!("typed_pointers.ll"), include_str!("opaque_pointers.ll")];

fn parse_valid(text: &str) -> Module {
    let module = parse(text).unwrap_or_else(|error| panic!("{error} in\n{text}"));
    invariants::assert_invariants(&module);
    module
}

fn find_symbol<'a>(module: &'a Module, name: &str) -> &'a Symbol {
    module.symbols.iter().find(|symbol| symbol.name == name).expect("the symbol is defined")
}

fn find_variable<'a>(module: &'a Module, name: &str) -> &'a Variable {
    match &find_symbol(module, name).kind {
        SymbolKind::Variable(variable) => variable,
        kind => panic!("expected a variable, found {kind:?}"),
    }
}

fn find_body<'a>(module: &'a Module, name: &str) -> &'a Body {
    match &find_symbol(module, name).kind {
        SymbolKind::Function(function) => function.body.as_ref().expect("the function has a body"),
        kind => panic!("expected a function, found {kind:?}"),
    }
}

/// The `Debug` form of `node`, with each operand shortened to its value and each type id removed.
fn format_node(node: &impl std::fmt::Debug) -> String {
    let mut text = format!("{node:?}");
    while let Some(start) = text.find("TypeId(") {
        let length = text[start..].find(')').unwrap() + 1;
        text.replace_range(start..start + length, "_");
    }
    text.replace("Operand { type_id: _, value: ", "{ ")
}
