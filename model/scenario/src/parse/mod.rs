//! Text to tree, by recursive descent.
//!
//! Only `nil` is reserved. Any other word is a keyword when the token after it fits, and a
//! scenario's own functions hide built-in ones of the same name.

mod expression;
mod item;
mod lex;
mod queue_names;
mod statement;

use std::str::FromStr;

use rustc_hash::FxHashSet;

use self::lex::{Kind, Token};
use crate::tree::{Name, Program};
use crate::{Error, Result, Span, UnknownWord, limits, quote};

/// Reads a scenario. Names are resolved later, by [`lower`](crate::lower).
///
/// # Errors
///
/// The first syntax error, probable mistake in a queue name, or violation of the [`limits`].
pub fn parse(source: &str) -> Result<Program> {
    if source.len() > limits::SOURCE_BYTES {
        let message = format!("the file is larger than {} MiB", limits::SOURCE_BYTES >> 20);
        return Err(Error::new(Span::default(), message));
    }
    let (token, functions) = (lex::scan_token(source, 0), find_function_names(source));
    let mut parser = Parser { source, token, functions, ..Parser::default() };
    let program = parser.parse_program()?;
    // A saved failure must open whatever its queues are named.
    if program.directives.schedule.is_empty() {
        queue_names::validate_queue_names(&program)?;
    }
    Ok(program)
}

fn find_function_names(source: &str) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    let mut token = lex::scan_token(source, 0);
    while token.kind != Kind::End {
        let next = lex::scan_token(source, token.span.end);
        if token.text == "func" && lex::scan_token(source, next.span.end).text == "(" {
            names.insert(next.text);
        }
        token = next;
    }
    names
}

#[derive(Default)]
struct Parser<'a> {
    source: &'a str,
    token: Token<'a>,
    /// The end offset of the last consumed token.
    previous_end: u32,
    functions: FxHashSet<&'a str>,
    /// How many nodes enclose this point.
    depth: u32,
    /// The depth of the deepest node of the expression being read.
    max_depth: u32,
    parentheses: u32,
    /// Whether a `{` here opens an `if` or `lock` body, so that `block` before it is a variable.
    before_body: bool,
}

impl<'a> Parser<'a> {
    fn token_after(&self, token: Token<'a>) -> Token<'a> {
        lex::scan_token(self.source, token.span.end)
    }

    fn peek(&self) -> Token<'a> {
        self.token_after(self.token)
    }

    fn advance(&mut self) -> Token<'a> {
        let token = self.token;
        self.previous_end = token.span.end;
        self.token = self.token_after(token);
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.token.text == text;
        if found {
            self.advance();
        }
        found
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.report_expected(&format!("`{text}`"))) }
    }

    fn report_expected(&self, noun: &str) -> Error {
        let end = Span { start: self.previous_end, end: self.previous_end };
        let (span, found) = match self.token.kind {
            Kind::End => (end, "the end of the file".to_owned()),
            Kind::LineEnd => (end, "the end of the line".to_owned()),
            _ => (self.token.span, quote(self.token.text)),
        };
        Error::new(span, format!("expected {noun}, found {found}"))
    }

    fn span_since(&self, start: Span) -> Span {
        Span { start: start.start, end: self.previous_end }
    }

    fn skip_lines(&mut self) {
        while self.token.kind == Kind::LineEnd {
            self.token = self.peek();
        }
    }

    fn skip_separators(&mut self) {
        while self.token.kind == Kind::LineEnd || self.token.text == ";" {
            self.token = self.peek();
        }
    }

    fn at_statement_end(&self) -> bool {
        matches!(self.token.kind, Kind::LineEnd | Kind::End) || matches!(self.token.text, ";" | "}")
    }

    fn end_statement(&self) -> Result<()> {
        if self.at_statement_end() {
            return Ok(());
        }
        let error = self.report_expected("the end of the statement");
        Err(error.suggest(self.token.text, ["else", "catch", "finally"]))
    }

    /// Whether the word here starts a call of one of the scenario's functions.
    fn at_user_call(&self) -> bool {
        self.peek().text == "(" && self.functions.contains(self.token.text)
    }

    /// Whether the word here is used as a name, whatever else it could mean.
    fn at_name(&self) -> bool {
        matches!(self.peek().text, "=" | "." | "->" | "+") || self.at_user_call()
    }

    fn parse_name(&mut self, noun: &str) -> Result<Name> {
        if self.token.kind != Kind::Word {
            return Err(self.report_expected(noun));
        }
        Ok(self.advance().into())
    }

    /// The name of a new variable or function.
    fn parse_binding(&mut self) -> Result<Name> {
        if self.token.text == "nil" {
            return Err(Error::new(self.token.span, "`nil` cannot be declared"));
        }
        self.parse_name("a name")
    }

    /// Takes the token here if it is one of a set of words.
    fn eat_word<T: FromStr>(&mut self) -> Option<T> {
        let value = self.token.text.parse().ok()?;
        self.advance();
        Some(value)
    }

    fn parse_word<T: FromStr<Err = UnknownWord>>(&mut self, noun: &str) -> Result<T> {
        let parsed = self.token.text.parse::<T>();
        let value = parsed.map_err(|unknown| self.unknown_word(noun, unknown.choices))?;
        self.advance();
        Ok(value)
    }

    fn unknown_word(&self, noun: &str, choices: &[&str]) -> Error {
        let Token { kind, text, span } = self.token;
        let error = match kind {
            Kind::Word => Error::unknown(span, noun, text, choices.iter().copied()),
            _ => self.report_expected(&format!("the {noun}")),
        };
        error.or_help(format!("write one of: {}", choices.join(", ")))
    }

    /// Reads `{ .. }`, with `entry` for each entry.
    fn parse_braces(&mut self, mut entry: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        self.skip_lines();
        let open = self.token.span;
        self.expect("{")?;
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Ok(());
            }
            if self.token.kind == Kind::End {
                return Err(Error::new(open, "this `{` is never closed"));
            }
            entry(self)?;
            self.end_statement()?;
        }
    }

    /// Reads `( .. )`, which may span lines.
    fn parse_parenthesized<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.parentheses += 1;
        self.check_depth(self.parentheses)?;
        self.expect("(")?;
        self.skip_lines();
        let before_body = std::mem::take(&mut self.before_body);
        let value = inside(self)?;
        self.before_body = before_body;
        self.skip_lines();
        self.expect(")")?;
        self.parentheses -= 1;
        Ok(value)
    }

    fn expect_comma(&mut self) -> Result<()> {
        self.expect(",")?;
        self.skip_lines();
        Ok(())
    }

    /// Reads the elements between the parentheses of a list.
    fn parse_list<T>(&mut self, element: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut elements = Vec::new();
        while self.token.text != ")" {
            elements.push(element(self)?);
            self.skip_lines();
            if self.token.text != ")" {
                self.expect_comma().map_err(|_| self.report_expected("`,` or `)`"))?;
            }
        }
        Ok(elements)
    }

    /// Reads a node that is one level further down the tree.
    fn parse_nested<T>(&mut self, node: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.check_depth(self.depth)?;
        let outer = std::mem::replace(&mut self.max_depth, self.depth);
        let node = node(self);
        self.max_depth = self.max_depth.max(outer);
        self.depth -= 1;
        node
    }

    /// Notes that the expression read so far is about to become the child of a new node.
    fn increase_depth(&mut self) -> Result<()> {
        self.max_depth += 1;
        self.check_depth(self.max_depth)
    }

    fn check_depth(&self, depth: u32) -> Result<()> {
        if depth <= limits::NESTING {
            return Ok(());
        }
        let message = format!("this nests more than {} levels deep", limits::NESTING);
        Err(Error::new(self.token.span, message).or_help("move a part into a variable or function"))
    }
}

impl From<Token<'_>> for Name {
    fn from(token: Token<'_>) -> Self {
        Self { text: token.text.into(), span: token.span }
    }
}
