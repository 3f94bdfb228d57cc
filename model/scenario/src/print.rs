//! Tree to text. Parsing what is printed gives the same tree.

use std::fmt::{self, Display, Formatter, Result, Write};

use crate::Node;
use crate::tree::*;

const SCHEDULE_WORDS_PER_LINE: usize = 20;

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mut sections = vec![self.directives.to_string()];
        sections.extend(self.classes.iter().map(|class| format!("{class}\n")));
        sections.extend(self.functions.iter().map(|function| format!("{function}\n")));
        sections.push(self.body.iter().map(|statement| format!("{statement}\n")).collect());
        sections.retain(|section| !section.is_empty());
        f.write_str(&sections.join("\n"))
    }
}

impl Display for Directives {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let mut line = |directive: &str, value: Option<&str>| match value {
            Some(value) => writeln!(f, "{directive} {value}"),
            None => Ok(()),
        };
        let workers = self.workers.map(|workers| workers.to_string());
        let expect = (!self.expect.is_clean()).then(|| self.expect.to_string());
        line("layout", self.layout.map(|layout| layout.name()))?;
        line("expect", expect.as_deref())?;
        line("tagging", (!self.tagging).then_some("off"))?;
        line("exceptions", self.exceptions_safe.then_some("safe"))?;
        line("workers", workers.as_deref())?;
        line("sentinel", self.sentinel.map(|on| if on { "on" } else { "off" }))?;
        line("fault", self.fault.as_deref())?;
        line("heap", self.heap.map(|heap| heap.name()))?;
        let mut words = self.schedule.iter().map(|word| &**word).peekable();
        while let Some(first) = words.next() {
            let mut text = vec![first];
            // `schedule` before anything but a letter or digit could be read as a variable.
            while let Some(word) = words.next_if(|word| {
                text.len() < SCHEDULE_WORDS_PER_LINE || !word.starts_with(char::is_alphanumeric)
            }) {
                text.push(word);
            }
            line("schedule", Some(&text.join(" ")))?;
        }
        Ok(())
    }
}

impl Display for Class {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}class {}", if self.manual { "manual " } else { "" }, self.name)?;
        if let Some(superclass) = &self.superclass {
            write!(f, ": {superclass}")?;
        }
        if let Some(counts) = self.counts {
            write!(f, " counts {counts}")?;
        }
        if self.properties.is_empty() && self.dealloc.is_none() {
            return f.write_str(" { }");
        }
        f.write_str(" {")?;
        for property in &self.properties {
            let atomicity = if property.atomic { "atomic" } else { "nonatomic" };
            write!(f, "\n  property {}: {} {atomicity}", property.name, property.attribute)?;
        }
        if let Some(body) = &self.dealloc {
            write!(f, "\n  dealloc {}", Indented(1, &body[..]))?;
        }
        f.write_str("\n}")
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}func {}", if self.manual { "manual " } else { "" }, self.name)?;
        write_list(f, &self.parameters)?;
        write!(f, " {}", Indented(0, &self.body[..]))
    }
}

impl Display for Parameter {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.passing {
            Some(passing) => write!(f, "{passing} {}", self.name),
            None => self.name.fmt(f),
        }
    }
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Indented(0, self).fmt(f)
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Indented(0, self).fmt(f)
    }
}

impl Display for Number {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Float(float) => fmt::Debug::fmt(float, f),
        }
    }
}

/// A node on a line that is indented this many levels.
struct Indented<'a, T: ?Sized>(usize, &'a T);

impl Display for Indented<'_, [Statement]> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let &Self(level, body) = self;
        match body {
            [] => f.write_str("{ }"),
            [only] if !has_body(Node::Statement(only)) => write!(f, "{{ {only} }}"),
            _ => {
                f.write_char('{')?;
                for statement in body {
                    write!(f, "\n{:1$}{2}", "", 2 * level + 2, Indented(level + 1, statement))?;
                }
                write!(f, "\n{:1$}}}", "", 2 * level)
            }
        }
    }
}

impl<'a> Display for Indented<'a, Statement> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        use StatementKind::*;
        let &Self(level, statement) = self;
        let e = |expr: &'a Expr| Indented(level, expr);
        let b = |body: &'a Vec<Statement>| Indented(level, &body[..]);
        match &statement.kind {
            Declare { storage, qualifier, name, value } => {
                let storage = match storage {
                    Storage::Local => "",
                    Storage::Byref => "byref ",
                    Storage::Global => "global ",
                };
                write!(f, "{storage}{qualifier} {name}")?;
                value.iter().try_for_each(|value| write!(f, " = {}", e(value)))
            }
            Assign { target, value } => write!(f, "{} = {}", e(target), e(value)),
            Evaluate(expr) => e(expr).fmt(f),
            Return(None) => f.write_str("return"),
            Return(Some(value)) => write!(f, "return {}", e(value)),
            Do(verb, expr) => write!(f, "{verb} {}", e(expr)),
            Append { receiver, item } => write!(f, "append {}, {}", e(receiver), e(item)),
            Associate { owner, key, policy, value } => {
                write!(f, "associate {}, {key}, {policy} = {}", e(owner), e(value))
            }
            SetClass { object, class } => write!(f, "set_class {}, {class}", e(object)),
            Scope(body) => b(body).fmt(f),
            Pool(body) => write!(f, "pool {}", b(body)),
            Repeat { times, body } => write!(f, "repeat {times} {}", b(body)),
            If { condition, then, otherwise } => {
                write!(f, "if {} {}", Indented(level, condition), b(then))?;
                match &otherwise[..] {
                    [] => Ok(()),
                    [next @ Statement { kind: If { .. }, .. }] => {
                        write!(f, " else {}", Indented(level, next))
                    }
                    _ => write!(f, " else {}", b(otherwise)),
                }
            }
            Assert(condition) => write!(f, "assert {}", Indented(level, condition)),
            Try { body, catch, finally } => {
                write!(f, "try {}", b(body))?;
                catch.iter().try_for_each(|body| write!(f, " catch {}", b(body)))?;
                finally.iter().try_for_each(|body| write!(f, " finally {}", b(body)))
            }
            Throw => f.write_str("throw"),
            Thread { bare: false, body } => write!(f, "thread {}", b(body)),
            Thread { bare: true, body } => write!(f, "bare_thread {}", b(body)),
            Async { queue, block } => write!(f, "async {queue} {}", e(block)),
            Sync { queue, block } => write!(f, "sync {queue} {}", e(block)),
            Lock { target, body } if has_body(Node::Expr(target)) => {
                write!(f, "lock ({}) {}", e(target), b(body))
            }
            Lock { target, body } => write!(f, "lock {} {}", e(target), b(body)),
            Join => f.write_str("join"),
            RunLoop => f.write_str("runloop"),
        }
    }
}

impl<'a> Display for Indented<'a, Condition> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let &Self(level, condition) = self;
        let e = |expr: &'a Expr| Indented(level, expr);
        match condition {
            Condition::Not(inner) => write!(f, "not {}", Indented(level, &**inner)),
            Condition::OnMain => f.write_str("on_main"),
            Condition::Is(predicate, expr) => write!(f, "{predicate}({})", e(expr)),
            // Without parentheses, a block's `{` would open the body of an `if`.
            Condition::Compare(left, comparison, right) if has_body(Node::Expr(right)) => {
                write!(f, "{} {comparison} ({})", e(left), e(right))
            }
            Condition::Compare(left, comparison, right) => {
                write!(f, "{} {comparison} {}", e(left), e(right))
            }
            Condition::Measure(measure, comparison, number) => {
                match measure {
                    Measure::Count(expr) => write!(f, "count({})", e(expr)),
                    Measure::SideCount(expr) => write!(f, "side_count({})", e(expr)),
                    Measure::Isa(expr, field) => write!(f, "isa({}, {field})", e(expr)),
                    Measure::Peak => f.write_str("peak"),
                    Measure::Depth => f.write_str("depth"),
                }?;
                write!(f, " {comparison} {number}")
            }
        }
    }
}

impl<'a> Display for Indented<'a, Expr> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let &Self(level, expr) = self;
        let e = |expr: &'a Expr| Indented(level, expr);
        let call = |f: &mut Formatter<'_>, name: &str, arguments: &'a [Expr]| {
            f.write_str(name)?;
            write_list(f, arguments.iter().map(e))
        };
        match expr {
            Expr::Nil => f.write_str("nil"),
            Expr::Variable(name) => name.fmt(f),
            Expr::Address(name) => write!(f, "&{name}"),
            Expr::Property(receiver, name) => write!(f, "{}.{name}", e(receiver)),
            Expr::Ivar(receiver, name) => write!(f, "{}->{name}", e(receiver)),
            Expr::Call(name, arguments) => call(f, name, arguments),
            Expr::New(class) => write!(f, "new {class}"),
            Expr::Constant(text) => Quoted(text).fmt(f),
            Expr::String(text) => write!(f, "string({})", Quoted(text)),
            Expr::MutableString(text) => write!(f, "mutable_string({})", Quoted(text)),
            Expr::Number(number) => write!(f, "number({number})"),
            Expr::Date(number) => write!(f, "date({number})"),
            Expr::Array(items) => call(f, "array", items),
            Expr::MutableArray(items) => call(f, "mutable_array", items),
            Expr::Copy(copying, value) => write!(f, "{copying}({})", e(value)),
            Expr::Item(array, index) => write!(f, "item({}, {index})", e(array)),
            Expr::Associated(owner, key) => write!(f, "associated({}, {key})", e(owner)),
            Expr::Block(body) => write!(f, "block {}", Indented(level, &body[..])),
            Expr::StackBlock(body) => write!(f, "stack_block {}", Indented(level, &body[..])),
            Expr::Builtin(builtin, value) => write!(f, "{builtin}({})", e(value)),
            Expr::PushPool => f.write_str("push_pool()"),
            Expr::Wild => f.write_str("wild()"),
            Expr::Integer(integer) => integer.fmt(f),
            Expr::Add(left, right) if matches!(**right, Expr::Add(..)) => {
                write!(f, "{} + ({})", e(left), e(right))
            }
            Expr::Add(left, right) => write!(f, "{} + {}", e(left), e(right)),
        }
    }
}

struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_char('"')?;
        for character in self.0.chars() {
            if matches!(character, '"' | '\\') || character.is_control() {
                character.escape_default().fmt(f)?;
            } else {
                f.write_char(character)?;
            }
        }
        f.write_char('"')
    }
}

fn write_list(f: &mut Formatter<'_>, items: impl IntoIterator<Item: Display>) -> Result {
    f.write_char('(')?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_char(')')
}

fn has_body(node: Node<'_>) -> bool {
    let mut found = matches!(node, Node::Body(_));
    node.children(&mut |child| found = found || has_body(child));
    found
}
