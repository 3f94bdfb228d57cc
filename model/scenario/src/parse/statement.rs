//! Statements.

use super::Parser;
use super::item::SETTINGS;
use super::lex::Kind;
use crate::tree::{Builtin, Expr, Qualifier, Statement, StatementKind, Storage, Verb};
use crate::{Error, Result, Span, limits};

const COMPOUND: [&str; 7] = ["pool", "repeat", "if", "try", "thread", "bare_thread", "lock"];
const STORAGE: [&str; 2] = ["global", "byref"];
const WITH_RECEIVER: [&str; 3] = ["append", "associate", "set_class"];
const SIMPLE: [&str; 7] = ["return", "assert", "throw", "async", "sync", "join", "runloop"];

impl Parser<'_> {
    pub(super) fn parse_body(&mut self) -> Result<Vec<Statement>> {
        let mut body = Vec::new();
        self.parse_braces(|parser| parser.parse_statement().map(|statement| body.push(statement)))?;
        Ok(body)
    }

    pub(super) fn parse_statement(&mut self) -> Result<Statement> {
        self.parse_nested(|parser| {
            let start = parser.token;
            if start.text == "{" || (COMPOUND.contains(&start.text) && !parser.at_name()) {
                return parser.parse_compound();
            }
            let kind = parser.parse_simple()?;
            Ok(Statement { kind, span: parser.first_line(start.span) })
        })
    }

    fn first_line(&self, start: Span) -> Span {
        let text = &self.source[start.start as usize..self.previous_end as usize];
        let line = text.split(['\n', '\r']).next().unwrap_or(text).trim_end();
        Span { end: start.start + line.len() as u32, ..start }
    }

    fn parse_compound(&mut self) -> Result<Statement> {
        use StatementKind::*;
        let start = self.token;
        let mut span = start.span;
        if start.text != "{" {
            self.advance();
        }
        let mut body = |parser: &mut Self| {
            span = parser.first_line(span);
            parser.parse_body()
        };
        let kind = match start.text {
            "{" => Scope(self.parse_body()?),
            "pool" => Pool(self.parse_body()?),
            "repeat" => Repeat { times: self.parse_count(0, limits::COUNT)?, body: body(self)? },
            "lock" => Lock { target: self.parse_lock_target()?, body: body(self)? },
            "if" => {
                let condition = self.parse_condition(true)?;
                If { condition, then: body(self)?, otherwise: self.parse_else()? }
            }
            "try" => self.parse_try(start.span)?,
            word => Thread { bare: word == "bare_thread", body: self.parse_body()? },
        };
        Ok(Statement { kind, span })
    }

    fn parse_lock_target(&mut self) -> Result<Expr> {
        if self.token.text == "{" {
            return Err(self.report_expected("a pointer or a lock's name"));
        }
        self.before_body = true;
        let target = self.parse_expr()?;
        self.before_body = false;
        Ok(target)
    }

    /// Takes a word that continues a compound statement, on this line or a later one.
    fn eat_continuation(&mut self, word: &str) -> bool {
        let saved = self.token;
        self.skip_lines();
        let found = self.token.text == word && !self.at_name() && self.eat(word);
        if !found {
            self.token = saved;
        }
        found
    }

    fn parse_else(&mut self) -> Result<Vec<Statement>> {
        if !self.eat_continuation("else") {
            Ok(Vec::new())
        } else if self.token.text == "if" {
            Ok(vec![self.parse_nested(Self::parse_compound)?])
        } else {
            self.parse_body()
        }
    }

    fn parse_try(&mut self, span: Span) -> Result<StatementKind> {
        let body = self.parse_body()?;
        let catch = self.eat_continuation("catch").then(|| self.parse_body()).transpose()?;
        let finally = self.eat_continuation("finally").then(|| self.parse_body()).transpose()?;
        if catch.is_none() && finally.is_none() {
            self.end_statement()?;
            return Err(Error::new(span, "`try` needs a `catch` or a `finally`"));
        }
        Ok(StatementKind::Try { body, catch, finally })
    }

    fn parse_simple(&mut self) -> Result<StatementKind> {
        let word = self.token.text;
        if self.at_item("class") || self.at_item("func") || self.at_directive() {
            let message = "classes, functions and directives belong at the top level";
            Err(Error::new(self.token.span, message))
        } else if self.at_name() {
            self.parse_assignment_or_call()
        } else if let Some(verb) = self.eat_word::<Verb>() {
            Ok(StatementKind::Do(verb, self.parse_expr()?))
        } else if STORAGE.contains(&word) || Qualifier::NAMES.contains(&word) {
            self.parse_declaration()
        } else if SIMPLE.contains(&word) || WITH_RECEIVER.contains(&word) {
            self.advance();
            self.parse_after_keyword(word)
        } else {
            self.parse_assignment_or_call()
        }
    }

    fn parse_after_keyword(&mut self, keyword: &str) -> Result<StatementKind> {
        Ok(match keyword {
            "throw" => StatementKind::Throw,
            "join" => StatementKind::Join,
            "runloop" => StatementKind::RunLoop,
            "assert" => StatementKind::Assert(self.parse_condition(false)?),
            "return" if self.at_statement_end() => StatementKind::Return(None),
            "return" => StatementKind::Return(Some(self.parse_expr()?)),
            "async" => StatementKind::Async {
                queue: self.parse_name("a queue")?,
                block: self.parse_expr()?,
            },
            "sync" => StatementKind::Sync {
                queue: self.parse_name("a queue")?,
                block: self.parse_expr()?,
            },
            _ => self.parse_with_receiver(keyword)?,
        })
    }

    fn parse_with_receiver(&mut self, keyword: &str) -> Result<StatementKind> {
        let first = self.parse_argument()?;
        Ok(match keyword {
            "append" => StatementKind::Append { receiver: first, item: self.parse_expr()? },
            "set_class" => {
                StatementKind::SetClass { object: first, class: self.parse_name("a class")? }
            }
            _ => {
                let key = self.parse_name("a key")?;
                self.expect_comma()?;
                let policy = self.parse_word("policy")?;
                self.expect("=")?;
                StatementKind::Associate { owner: first, key, policy, value: self.parse_expr()? }
            }
        })
    }

    fn parse_declaration(&mut self) -> Result<StatementKind> {
        let storage = if self.eat("global") {
            Storage::Global
        } else if self.eat("byref") {
            Storage::Byref
        } else {
            Storage::Local
        };
        let qualifier = self.parse_word("qualifier")?;
        let name = self.parse_binding()?;
        let value = self.eat("=").then(|| self.parse_expr()).transpose()?;
        Ok(StatementKind::Declare { storage, qualifier, name, value })
    }

    fn parse_assignment_or_call(&mut self) -> Result<StatementKind> {
        let start = self.token;
        if !matches!(start.kind, Kind::Word | Kind::Text | Kind::Number) && start.text != "(" {
            return Err(self.report_expected("a statement"));
        }
        let target = self.parse_expr()?;
        let span = self.span_since(start.span);
        match target {
            Expr::Variable(_) | Expr::Property(..) | Expr::Ivar(..) if self.eat("=") => {
                Ok(StatementKind::Assign { target, value: self.parse_expr()? })
            }
            _ if self.token.text == "=" => {
                Err(Error::new(span, "only a variable or a property can be assigned to"))
            }
            Expr::Call(..) | Expr::Builtin(Builtin::Claim | Builtin::Timer, _) => {
                Ok(StatementKind::Evaluate(target))
            }
            Expr::Variable(word) => {
                let statements = [&SIMPLE[..], &WITH_RECEIVER, &COMPOUND, &STORAGE, Verb::NAMES];
                let others = [Qualifier::NAMES, &SETTINGS, &["schedule", "class", "func"]];
                let words = statements.into_iter().chain(others).flatten().copied();
                Err(Error::unknown(span, "statement", &word, words))
            }
            _ => Err(Error::new(span, "this value is not a statement")
                .or_help("assign it, or write `use` before it")),
        }
    }
}
