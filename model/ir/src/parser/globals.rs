//! The entities of a module, other than types, functions and metadata.

use super::Parser;
use crate::error::Result;
use crate::lexer::Token;
use crate::module::{Linkage, MetadataId, Operand, Symbol, SymbolKind, Value, Variable};
use crate::types::Type;

/// What the options after a variable or an instruction state.
#[derive(Default)]
pub(super) struct Options {
    pub debug_info: Option<MetadataId>,
    section: String,
    pub alignment: u64,
}

pub(super) fn get_linkage(word: &str) -> Option<Linkage> {
    match word {
        "private" | "internal" | "appending" => Some(Linkage::Internal),
        "weak"
        | "weak_odr"
        | "linkonce"
        | "linkonce_odr"
        | "common"
        | "available_externally"
        | "extern_weak" => Some(Linkage::Weak),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn parse_top_level_entity(&mut self) -> Result<()> {
        match (self.cursor.token, self.cursor.text) {
            (Token::MetadataId, _) => return self.parse_metadata_definition(),
            (Token::Local, _) => return self.parse_type_definition(),
            (Token::Global, _) => return self.parse_global(),
            (_, "define" | "declare") => return self.parse_function(),
            (_, "source_filename") => self.module.source_filename = self.parse_property()?,
            (_, "target") => {
                self.cursor.advance();
                match self.cursor.text {
                    "triple" => self.module.target_triple = self.parse_property()?,
                    _ => drop(self.parse_property()?),
                }
            }
            (Token::MetadataName, _) | (_, "attributes" | "module") => self.skip_entity()?,
            (Token::Word, comdat) if comdat.starts_with('$') => self.skip_entity()?,
            _ => return self.cursor.fail_expecting("a declaration or a definition"),
        }
        Ok(())
    }

    /// Parses `key = "value"`, and returns the value.
    fn parse_property(&mut self) -> Result<String> {
        self.cursor.expect_token(Token::Word, "a keyword")?;
        self.cursor.expect("=")?;
        self.parse_string()
    }

    fn skip_entity(&mut self) -> Result<()> {
        self.cursor.advance();
        self.cursor.skip_line()?;
        // The strings of `module asm` may continue on the next lines.
        while self.cursor.token == Token::String {
            self.cursor.advance();
        }
        Ok(())
    }

    fn parse_global(&mut self) -> Result<()> {
        let (name, offset) = self.parse_name(Token::Global)?;
        self.cursor.expect("=")?;
        let mut linkage = Linkage::External;
        let (mut is_declaration, mut is_thread_local) = (false, false);
        while !matches!(self.cursor.text, "global" | "constant" | "alias" | "ifunc") {
            if self.cursor.token != Token::Word || self.cursor.is_at_type() {
                return self.cursor.fail_expecting("`global`, `constant` or `alias`");
            }
            let keyword = self.cursor.skip_keyword()?;
            linkage = get_linkage(keyword).unwrap_or(linkage);
            is_declaration |= matches!(keyword, "external" | "extern_weak");
            is_thread_local |= keyword == "thread_local";
        }
        let keyword = self.cursor.advance();
        let type_id = self.parse_type()?;
        let (kind, debug_info) = if matches!(keyword, "alias" | "ifunc") {
            let mut target = self.parse_alias_target()?;
            if keyword == "ifunc" {
                target.value = Value::Unsupported(keyword.to_owned());
            }
            (SymbolKind::Alias(target), self.parse_options()?.debug_info)
        } else {
            let initializer =
                (!is_declaration).then(|| self.parse_constant(type_id)).transpose()?;
            let Options { debug_info, section, alignment } = self.parse_options()?;
            let is_constant = keyword == "constant";
            let variable =
                Variable { type_id, initializer, is_constant, is_thread_local, section, alignment };
            (SymbolKind::Variable(variable), debug_info)
        };
        let symbol = Symbol { name: String::new(), linkage, debug_info, kind };
        self.symbols.define(name, offset, symbol).map(drop)
    }

    /// LLVM omits the type of a target that is a constant expression.
    fn parse_alias_target(&mut self) -> Result<Operand> {
        self.cursor.expect(",")?;
        if self.cursor.is_at_type() {
            return self.parse_constant_operand();
        }
        let type_id = self.intern_type(Type::Pointer, self.cursor.offset)?;
        Ok(Operand { type_id, value: self.parse_constant(type_id)? })
    }

    /// Parses the options and attachments that end a line, such as `, align 8, !dbg !7 #0`.
    pub(super) fn parse_options(&mut self) -> Result<Options> {
        let mut options = Options::default();
        while !self.cursor.is_at_line_end() {
            if self.cursor.token == Token::AttributeGroup {
                self.cursor.advance();
            } else if !self.cursor.eat(",") {
                self.cursor.expect_line_end()?;
            } else if self.cursor.token == Token::MetadataName {
                self.parse_attachment(&mut options.debug_info)?;
            } else if self.cursor.eat("section") {
                options.section = self.parse_string()?;
            } else if self.cursor.eat("align") {
                let alignment =
                    self.cursor.text.parse().ok().filter(|it: &u64| it.is_power_of_two());
                let Some(alignment) = alignment else {
                    return self.cursor.fail_expecting("an alignment that is a power of two");
                };
                options.alignment = alignment;
                self.cursor.advance();
            } else {
                self.cursor.expect_token(Token::Word, "an option or an attachment")?;
                match self.cursor.token {
                    Token::Number | Token::String => self.cursor.skip_item()?,
                    _ => self.cursor.skip_arguments()?,
                }
            }
        }
        Ok(options)
    }
}
