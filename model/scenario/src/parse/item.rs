//! The top level of a file: directives, classes and functions.

use super::Parser;
use super::lex::{self, Kind};
use crate::tree::{Class, Directives, FindingKind, Function, Parameter, Program, Property};
use crate::{Error, Expectation, Result, limits};

/// The directives that may be given only once: all but `schedule`.
pub(super) const SETTINGS: [&str; 8] =
    ["layout", "expect", "tagging", "exceptions", "workers", "sentinel", "fault", "heap"];

impl Parser<'_> {
    pub(super) fn parse_program(&mut self) -> Result<Program> {
        let mut program = Program::default();
        let mut seen = Vec::new();
        loop {
            self.skip_separators();
            if self.token.kind == Kind::End {
                return Ok(program);
            }
            if self.at_item("class") {
                program.classes.push(self.parse_class()?);
            } else if self.at_item("func") {
                program.functions.push(self.parse_function()?);
            } else if self.at_directive() {
                let word = self.token.text;
                if seen.contains(&word) {
                    return Err(Error::new(self.token.span, format!("`{word}` is given twice")));
                }
                seen.extend((word != "schedule").then_some(word));
                self.parse_directive(&mut program.directives)?;
            } else {
                program.body.push(self.parse_statement()?);
            }
            self.end_statement()?;
        }
    }

    /// Whether `[manual] keyword name` starts here.
    pub(super) fn at_item(&self, keyword: &str) -> bool {
        let first = if self.token.text == "manual" { self.peek() } else { self.token };
        first.text == keyword && self.token_after(first).kind == Kind::Word
    }

    pub(super) fn at_directive(&self) -> bool {
        (SETTINGS.contains(&self.token.text) || self.token.text == "schedule") && !self.at_name()
    }

    fn parse_directive(&mut self, directives: &mut Directives) -> Result<()> {
        let directive = self.advance().text;
        self.relex_verbatim();
        match directive {
            "layout" => directives.layout = Some(self.parse_word("layout")?),
            "heap" => directives.heap = Some(self.parse_word("heap policy")?),
            "tagging" => directives.tagging = self.parse_switch("on", "off")?,
            "exceptions" => directives.exceptions_safe = self.parse_switch("safe", "off")?,
            "fault" => directives.fault = Some(self.parse_name("the name of a defect")?),
            "sentinel" => directives.sentinel = Some(self.parse_switch("on", "off")?),
            "expect" => directives.expect = self.parse_expectation()?,
            "workers" => directives.workers = Some(self.parse_count(1, limits::WORKERS)?),
            _ => {
                while !self.at_statement_end() {
                    directives.schedule.push(self.advance().into());
                    self.relex_verbatim();
                }
            }
        }
        Ok(())
    }

    /// Reads `clean`, or kinds of finding separated by `|`.
    fn parse_expectation(&mut self) -> Result<Expectation> {
        let mut expectation = Expectation::CLEAN;
        if self.eat("clean") {
            return Ok(expectation);
        }
        let mut verdicts = [&["clean"], FindingKind::NAMES].concat();
        loop {
            let kind = self.eat_word().ok_or_else(|| self.unknown_word("verdict", &verdicts))?;
            expectation.insert(kind);
            if !self.eat("|") {
                return Ok(expectation);
            }
            self.relex_verbatim();
            if self.token.text == "clean" {
                return Err(Error::new(self.token.span, "`clean` cannot be an alternative"));
            }
            verdicts = FindingKind::NAMES.to_vec();
        }
    }

    /// Rereads the token here as a word that may hold any character.
    fn relex_verbatim(&mut self) {
        if !self.at_statement_end() {
            self.token = lex::scan_verbatim(self.source, self.token);
        }
    }

    fn parse_switch(&mut self, yes: &str, no: &str) -> Result<bool> {
        if ![yes, no].contains(&self.token.text) {
            return Err(self.unknown_word("setting", &[yes, no]));
        }
        Ok(self.advance().text == yes)
    }

    fn parse_class(&mut self) -> Result<Class> {
        let manual = self.eat("manual");
        self.advance();
        let mut class = Class { manual, name: self.parse_name("a name")?, ..Class::default() };
        if self.eat(":") {
            class.superclass = Some(self.parse_name("a superclass")?);
        }
        if self.eat("counts") {
            class.counts = Some(self.parse_word("place for the count")?);
        }
        self.parse_braces(|parser| parser.parse_member(&mut class))?;
        Ok(class)
    }

    fn parse_member(&mut self, class: &mut Class) -> Result<()> {
        let span = self.token.span;
        if self.eat("property") {
            let name = self.parse_name("a name")?;
            self.expect(":")?;
            let attribute = self.parse_word("attribute")?;
            let atomic = self.at_statement_end() || self.parse_switch("atomic", "nonatomic")?;
            class.properties.push(Property { name, attribute, atomic });
        } else if !self.eat("dealloc") {
            return Err(self.unknown_word("member", &["property", "dealloc"]));
        } else if class.dealloc.replace(self.parse_body()?).is_some() {
            return Err(Error::new(span, "this class already has a `dealloc`"));
        }
        Ok(())
    }

    fn parse_function(&mut self) -> Result<Function> {
        let manual = self.eat("manual");
        self.advance();
        let name = self.parse_binding()?;
        let parameters =
            self.parse_parenthesized(|parser| parser.parse_list(Self::parse_parameter))?;
        Ok(Function { name, manual, parameters, body: self.parse_body()? })
    }

    fn parse_parameter(&mut self) -> Result<Parameter> {
        let marked = self.peek().kind == Kind::Word;
        let passing = marked.then(|| self.parse_word("parameter qualifier")).transpose()?;
        Ok(Parameter { passing, name: self.parse_binding()? })
    }
}
