//! Expressions, conditions and literals.

use std::sync::Arc;

use super::Parser;
use super::lex::Kind;
use crate::tree::{Comparison, Condition, Expr, Measure, Number, Predicate};
use crate::{Error, Result, limits, quote};

impl Parser<'_> {
    pub(super) fn parse_expr(&mut self) -> Result<Expr> {
        self.parse_nested(Self::parse_sum)
    }

    fn parse_sum(&mut self) -> Result<Expr> {
        let mut sum = self.parse_postfix()?;
        while self.eat("+") {
            self.increase_depth()?;
            sum = Expr::Add(sum.into(), self.parse_nested(Self::parse_postfix)?.into());
        }
        Ok(sum)
    }

    fn parse_postfix(&mut self) -> Result<Expr> {
        let mut expr = self.parse_primary()?;
        while matches!(self.token.text, "." | "->") && !matches!(expr, Expr::Add(..)) {
            self.increase_depth()?;
            let access = if self.advance().text == "." { Expr::Property } else { Expr::Ivar };
            expr = access(expr.into(), self.parse_name("a property")?);
        }
        Ok(expr)
    }

    fn parse_primary(&mut self) -> Result<Expr> {
        let next = self.peek();
        match (self.token.kind, self.token.text) {
            (Kind::Text | Kind::UnterminatedText, _) => self.parse_text().map(Expr::Constant),
            (Kind::Number, _) => self.parse_integer().map(Expr::Integer),
            (_, "(") => self.parse_parenthesized(Self::parse_sum),
            (_, "&" | "nil") => match self.advance().text {
                "&" => self.parse_name("a variable").map(Expr::Address),
                _ => Ok(Expr::Nil),
            },
            (_, "new") if next.kind == Kind::Word => {
                self.advance();
                self.parse_name("a class").map(Expr::New)
            }
            (_, "block" | "stack_block") if next.text == "{" && !self.before_body => {
                let literal =
                    if self.advance().text == "block" { Expr::Block } else { Expr::StackBlock };
                self.parse_body().map(literal)
            }
            (Kind::Word, _) if next.text == "(" => self.parse_call(),
            _ => self.parse_name("an expression").map(Expr::Variable),
        }
    }

    fn parse_call(&mut self) -> Result<Expr> {
        let is_hidden = self.at_user_call();
        let function = self.advance();
        self.parse_parenthesized(|parser| {
            let built_in = if is_hidden { None } else { parser.parse_built_in(function.text)? };
            match built_in {
                Some(expr) => Ok(expr),
                None => Ok(Expr::Call(function.into(), parser.parse_list(Self::parse_expr)?)),
            }
        })
    }

    /// Reads the arguments of a built-in function, if there is one of this name.
    fn parse_built_in(&mut self, name: &str) -> Result<Option<Expr>> {
        Ok(Some(match name {
            "string" => Expr::String(self.parse_text()?),
            "mutable_string" => Expr::MutableString(self.parse_text()?),
            "number" => Expr::Number(self.parse_number()?),
            "date" => Expr::Date(self.parse_number()?),
            "array" => Expr::Array(self.parse_list(Self::parse_expr)?),
            "mutable_array" => Expr::MutableArray(self.parse_list(Self::parse_expr)?),
            "push_pool" => Expr::PushPool,
            "wild" => Expr::Wild,
            "item" => {
                Expr::Item(self.parse_argument()?.into(), self.parse_count(0, limits::COUNT)?)
            }
            "associated" => {
                Expr::Associated(self.parse_argument()?.into(), self.parse_name("a key")?)
            }
            _ => match (name.parse(), name.parse()) {
                (Ok(copying), _) => Expr::Copy(copying, self.parse_expr()?.into()),
                (_, Ok(builtin)) => Expr::Builtin(builtin, self.parse_expr()?.into()),
                _ => return Ok(None),
            },
        }))
    }

    pub(super) fn parse_argument(&mut self) -> Result<Expr> {
        let expr = self.parse_expr()?;
        self.expect_comma()?;
        Ok(expr)
    }

    pub(super) fn parse_condition(&mut self, before_body: bool) -> Result<Condition> {
        if self.token.text == "(" {
            return self.parse_parenthesized(|parser| parser.parse_condition(false));
        }
        let next = self.peek();
        let compared = Comparison::NAMES.contains(&next.text);
        if !compared && !self.at_name() {
            if self.eat("not") {
                let inner = self.parse_nested(|parser| parser.parse_condition(before_body))?;
                return Ok(Condition::Not(inner.into()));
            }
            if self.eat("on_main") {
                return Ok(Condition::OnMain);
            }
            if let Some(predicate) = self.eat_word::<Predicate>() {
                return Ok(Condition::Is(predicate, self.parse_parenthesized(Self::parse_expr)?));
            }
        }
        match self.parse_measure(compared && self.token_after(next).kind == Kind::Number)? {
            Some(measure) => {
                Ok(Condition::Measure(measure, self.parse_comparison()?, self.parse_integer()?))
            }
            None => self.parse_compare(before_body),
        }
    }

    fn parse_measure(&mut self, compared_with_number: bool) -> Result<Option<Measure>> {
        let called = self.peek().text == "(" && !self.at_user_call();
        let arguments: fn(&mut Self) -> Result<Measure> = match self.token.text {
            "peak" if compared_with_number => |_| Ok(Measure::Peak),
            "depth" if compared_with_number => |_| Ok(Measure::Depth),
            "count" if called => |parser| parser.parse_expr().map(Measure::Count),
            "side_count" if called => |parser| parser.parse_expr().map(Measure::SideCount),
            "isa" if called => {
                |parser| Ok(Measure::Isa(parser.parse_argument()?, parser.parse_word("isa field")?))
            }
            _ => return Ok(None),
        };
        self.advance();
        if called { self.parse_parenthesized(arguments) } else { arguments(self) }.map(Some)
    }

    fn parse_compare(&mut self, before_body: bool) -> Result<Condition> {
        let first = self.token.text;
        let left = self.parse_expr()?;
        let comparison = self.parse_comparison().map_err(|error| {
            let words = Predicate::NAMES.iter().copied().chain(["not", "on_main"]);
            error.suggest(first, words).or_help("to test for an object, write `!= nil`")
        })?;
        self.before_body = before_body;
        let right = self.parse_expr()?;
        self.before_body = false;
        Ok(Condition::Compare(left, comparison, right))
    }

    fn parse_comparison(&mut self) -> Result<Comparison> {
        self.eat_word().ok_or_else(|| self.report_expected("a comparison such as `==`"))
    }

    pub(super) fn parse_count(&mut self, min: u32, max: u32) -> Result<u32> {
        let count = self.token.text.parse().ok().filter(|count| (min..=max).contains(count));
        let count =
            count.ok_or_else(|| self.report_expected(&format!("a number from {min} to {max}")));
        self.advance();
        count
    }

    fn parse_integer(&mut self) -> Result<i64> {
        self.eat_word().ok_or_else(|| self.report_expected("a signed 64-bit integer"))
    }

    fn parse_number(&mut self) -> Result<Number> {
        if self.token.kind != Kind::Number {
            return Err(self.report_expected("a number"));
        }
        if !self.token.text.contains(['.', 'e', 'E']) {
            return self.parse_integer().map(Number::Integer);
        }
        let float = self.token.text.parse().ok().filter(|float: &f64| float.is_finite());
        let float = float.ok_or_else(|| self.report_expected("a finite number"))?;
        self.advance();
        Ok(Number::Float(float))
    }

    fn parse_text(&mut self) -> Result<Arc<str>> {
        let span = self.token.span;
        match self.token.kind {
            Kind::Text => {}
            Kind::UnterminatedText => return Err(Error::new(span, "this string is never closed")),
            _ => return Err(self.report_expected("a string")),
        }
        let quoted = self.advance().text;
        let mut rest = &quoted[1..quoted.len() - 1];
        let mut text = String::new();
        while let Some((plain, escape)) = rest.split_once('\\') {
            let (character, after) = unescape(escape).ok_or_else(|| {
                let letter: String = escape.chars().take(1).collect();
                Error::new(span, format!("{} cannot follow a backslash here", quote(&letter)))
                    .or_help(r#"the escapes are \", \\, \n, \r, \t and \u{HEX}"#)
            })?;
            text.push_str(plain);
            text.push(character);
            rest = after;
        }
        Ok((text + rest).into())
    }
}

/// The character that the text after a backslash stands for, and the text after that.
fn unescape(escape: &str) -> Option<(char, &str)> {
    let (letter, rest) = escape.split_at_checked(1)?;
    match letter {
        "\"" => Some(('"', rest)),
        "\\" => Some(('\\', rest)),
        "n" => Some(('\n', rest)),
        "r" => Some(('\r', rest)),
        "t" => Some(('\t', rest)),
        "u" => {
            let (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
            Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, rest))
        }
        _ => None,
    }
}
