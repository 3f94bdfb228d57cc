//! Rejects queue names that are probably mistakes. Any unknown word would name a serial queue, and
//! a serial queue hides the races that the intended queue has.

use rustc_hash::FxHashMap;

use crate::scopes::Scopes;
use crate::tree::{Name, Program, StatementKind};
use crate::{Error, Node, Result, quote};

#[derive(Default)]
struct Validator<'a> {
    variables: Scopes<'a, ()>,
    /// The first spelling of each serial queue, by its lowercase name.
    spellings: FxHashMap<String, &'a str>,
}

pub(super) fn validate_queue_names(program: &Program) -> Result<()> {
    let mut validator = Validator::default();
    for (name, ..) in program.iter_globals() {
        validator.variables.bind(name, ());
    }
    for body in program.classes.iter().filter_map(|class| class.dealloc.as_ref()) {
        validator.validate_node(Node::Body(body), &["self"])?;
    }
    for function in &program.functions {
        let parameters: Vec<_> = function.parameters.iter().map(|it| &*it.name).collect();
        validator.validate_node(Node::Body(&function.body), &parameters)?;
    }
    validator.validate_node(Node::Body(&program.body), &[])
}

impl<'a> Validator<'a> {
    fn validate_node(&mut self, node: Node<'a>, parameters: &[&'a str]) -> Result<()> {
        use StatementKind::{Async, Declare, Sync};
        let outer = matches!(node, Node::Body(_)).then(|| self.variables.open());
        parameters.iter().for_each(|name| _ = self.variables.bind(name, ()));
        let mut result = Ok(());
        if let Node::Statement(statement) = node {
            match &statement.kind {
                Async { queue, .. } | Sync { queue, .. } => self.validate_name(queue)?,
                Declare { name, .. } => _ = self.variables.bind(name, ()),
                _ => {}
            }
        }
        node.children(&mut |child| {
            if result.is_ok() {
                result = self.validate_node(child, &[]);
            }
        });
        outer.inspect(|&outer| self.variables.close(outer));
        result
    }

    fn validate_name(&mut self, name: &'a Name) -> Result<()> {
        if matches!(&**name, "main" | "global") {
            return Ok(());
        }
        let error = |reason: &str| {
            Error::new(name.span, format!("the queue {} would be {reason}", quote(name)))
        };
        if let Some(intended) = find_intended_queue(name) {
            return Err(error("a new serial queue").or_help(format!(
                "did you mean `{intended}`? The concurrent queue is `global`, and the main \
                 thread's is `main`; give a serial queue another name"
            )));
        }
        if self.variables.get(name).is_some() {
            let error = error("a new serial queue, unrelated to the variable of that name");
            return Err(error.or_help(
                "a variable cannot hold a queue: write `global`, `main`, or another name for a \
                 serial queue",
            ));
        }
        let first = *self.spellings.entry(name.to_lowercase()).or_insert(name);
        if first != &**name {
            let help = format!("did you mean {}? Queue names are case-sensitive", quote(first));
            return Err(error("a second serial queue").or_help(help));
        }
        Ok(())
    }
}

/// The built-in queue that `name` resembles: in case, by a typo, or as GCD would spell it.
fn find_intended_queue(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase().replace('_', "");
    let name = name.trim_start_matches("dispatch").trim_start_matches("get");
    let name = name.trim_end_matches("queue").trim_end_matches("thread").trim_end_matches('q');
    let is_typo_of =
        |word: &str| name.len().abs_diff(word.len()) <= 1 && strsim::osa_distance(name, word) <= 1;
    if ["global", "concurrent", "parallel"].into_iter().any(is_typo_of) {
        return Some("global");
    }
    // Real words such as `mail` differ from `main` by one letter.
    (is_typo_of("main") && name.chars().all(|letter| "main".contains(letter))).then_some("main")
}
