//! Metadata nodes and attachments.

use super::Parser;
use crate::error::{Error, Result};
use crate::lexer::Token;
use crate::limits::MAX_METADATA_ID;
use crate::literals::decode_integer;
use crate::module::{Metadata, MetadataId, Value};

impl Parser<'_> {
    pub(super) fn parse_metadata_definition(&mut self) -> Result<()> {
        let offset = self.cursor.offset;
        let id = self.parse_metadata_id()?;
        self.cursor.expect("=")?;
        let node = self.parse_metadata()?;
        match self.module.metadata.insert(id, node) {
            Some(_) => Err(Error::new(offset, format!("metadata `!{id}` is defined twice"))),
            None => Ok(()),
        }
    }

    /// Parses `!name !N`, and stores the first `!dbg` in `debug_info`.
    pub(super) fn parse_attachment(&mut self, debug_info: &mut Option<MetadataId>) -> Result<()> {
        let name = self.cursor.advance();
        let id = self.parse_metadata_id()?;
        if name == "!dbg" {
            debug_info.get_or_insert(id);
        }
        Ok(())
    }

    /// Parses a reference, or an inline node, which gets an id that no reference has.
    pub(super) fn parse_metadata_id(&mut self) -> Result<MetadataId> {
        if self.cursor.token == Token::MetadataId {
            let offset = self.cursor.offset;
            let id = self.cursor.advance()[1..].parse().ok().filter(|&id| id <= MAX_METADATA_ID);
            return id.ok_or_else(|| {
                Error::new(
                    offset,
                    format!("the metadata id exceeds the limit of {MAX_METADATA_ID}"),
                )
            });
        }
        if !self.cursor.text.starts_with('!') {
            return self.cursor.fail_expecting("a metadata node");
        }
        let node = self.parse_metadata()?;
        self.last_inline_id += 1;
        self.module.metadata.insert(self.last_inline_id, node);
        Ok(self.last_inline_id)
    }

    pub(super) fn parse_metadata(&mut self) -> Result<Metadata> {
        self.cursor.eat("distinct");
        self.cursor.eat("!");
        match (self.cursor.token, self.cursor.text) {
            (Token::MetadataId, _) => self.parse_metadata_id().map(Metadata::Reference),
            (Token::MetadataName, _) => self.parse_metadata_node(),
            (Token::String, _) => self.parse_string().map(Metadata::String),
            (Token::Open, "{") => self.parse_list("{}", Self::parse_metadata).map(Metadata::Tuple),
            (Token::Word, "null") => self.cursor.skip_item().map(|()| Metadata::Null),
            _ if self.cursor.is_at_type() => Ok(match self.parse_constant_operand()?.value {
                Value::Integer(value) => Metadata::Integer(value),
                _ => Metadata::Null,
            }),
            (Token::Word | Token::Number, _) => self.parse_metadata_scalar(),
            _ => self.cursor.fail_expecting("a metadata value"),
        }
    }

    fn parse_metadata_node(&mut self) -> Result<Metadata> {
        let kind = self.cursor.advance()[1..].to_owned();
        let start = self.field_stack.len();
        self.parse_list("()", |parser| {
            let key = parser.eat_label().map(|key| key.into_owned()).unwrap_or_default();
            let value = parser.parse_metadata()?;
            parser.field_stack.push((key, value));
            Ok(())
        })?;
        Ok(Metadata::Node { kind, fields: self.field_stack.drain(start..).collect() })
    }

    /// Parses an integer, or keywords joined by `|`.
    fn parse_metadata_scalar(&mut self) -> Result<Metadata> {
        let first = self.cursor.advance();
        if self.cursor.text != "|"
            && let Some(value) = decode_integer(first)
        {
            return Ok(Metadata::Integer(value));
        }
        let mut keywords = first.to_owned();
        while self.cursor.eat("|") {
            if !matches!(self.cursor.token, Token::Word | Token::Number) {
                return self.cursor.fail_expecting("a flag");
            }
            keywords.extend([" | ", self.cursor.advance()]);
        }
        Ok(Metadata::Keywords(keywords))
    }
}
