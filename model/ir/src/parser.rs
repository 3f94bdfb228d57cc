//! A recursive descent parser. A statement ends with its line, as LLVM prints it, which lets the
//! parser skip keywords and instructions that it does not know.

mod calls;
mod functions;
mod globals;
mod instructions;
mod metadata;
mod operators;
mod types;
mod values;

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::error::{Error, ParseError, Result};
use crate::lexer::{Cursor, Token};
use crate::limits::{MAX_INPUT_SIZE, MAX_METADATA_ID, MAX_NESTING_DEPTH, MAX_NODE_COUNT};
use crate::literals::decode_string;
use crate::module::{BlockId, Metadata, MetadataId, Module, Symbol};
use crate::names::NameTable;

/// Parses a module. It checks that names are defined, but not that operands have the right types.
pub fn parse(text: &str) -> std::result::Result<Module, ParseError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    parse_module(text).map_err(|error| error.locate(text))
}

fn parse_module(text: &str) -> Result<Module> {
    if text.len() > MAX_INPUT_SIZE {
        let message = format!("the input's size exceeds the limit of {MAX_INPUT_SIZE} bytes");
        return Err(Error::new(MAX_INPUT_SIZE, message));
    }
    let mut parser = Parser {
        cursor: Cursor::new(text, 0),
        module: Module::default(),
        depth: 0,
        node_count: 0,
        named_types: FxHashMap::default(),
        symbols: NameTable::new("symbol"),
        locals: NameTable::new("local"),
        blocks: NameTable::new("block"),
        last_inline_id: MAX_METADATA_ID,
        field_stack: Vec::new(),
    };
    parser.collect_named_types(text)?;
    while parser.cursor.token != Token::End {
        parser.parse_top_level_entity()?;
        parser.cursor.expect_line_end()?;
    }
    let symbols = parser.symbols.take_definitions(|name, symbol| Symbol {
        name: strip_mangling(name).to_owned(),
        ..symbol
    })?;
    Ok(Module { symbols, ..parser.module })
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    module: Module,
    depth: usize,
    node_count: usize,
    named_types: FxHashMap<Cow<'a, str>, types::NamedType<'a>>,
    /// A symbol gets its name when the module is complete.
    symbols: NameTable<'a, Symbol>,
    locals: NameTable<'a, ()>,
    /// Each definition is the block's index in the text of the current function.
    blocks: NameTable<'a, BlockId>,
    last_inline_id: MetadataId,
    /// The fields of the unfinished metadata nodes, so that each node is allocated once.
    field_stack: Vec<(String, Metadata)>,
}

impl<'a> Parser<'a> {
    /// Runs `parse` one nesting level deeper. Every recursion passes through here.
    fn parse_nested<T>(
        &mut self,
        offset: usize,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == MAX_NESTING_DEPTH {
            let message = format!("the nesting depth exceeds the limit of {MAX_NESTING_DEPTH}");
            return Err(Error::new(offset, message));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    fn count_node(&mut self) -> Result<()> {
        self.node_count += 1;
        if self.node_count > MAX_NODE_COUNT {
            let message = format!("the node count exceeds the limit of {MAX_NODE_COUNT}");
            return Err(Error::new(self.cursor.offset, message));
        }
        Ok(())
    }

    /// Parses comma-separated items between the two characters of `brackets`.
    fn parse_list<T>(
        &mut self,
        brackets: &str,
        mut parse_item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (open, close) = brackets.split_at(1);
        self.parse_nested(self.cursor.offset, |parser| {
            parser.cursor.expect(open)?;
            let mut items = Vec::new();
            while !parser.cursor.eat(close) {
                if !items.is_empty() && !parser.cursor.eat(",") {
                    return parser.cursor.fail_expecting(&format!("`,` or `{close}`"));
                }
                parser.count_node()?;
                items.push(parse_item(parser)?);
            }
            Ok(items)
        })
    }

    /// Parses a `Local` or a `Global`, and returns its name and its offset.
    fn parse_name(&mut self, token: Token) -> Result<(Cow<'a, str>, usize)> {
        let offset = self.cursor.offset;
        let description = if token == Token::Local { "a `%` name" } else { "an `@` name" };
        Ok((decode_string(&self.cursor.expect_token(token, description)?[1..]), offset))
    }

    /// Consumes a `Label`, and returns its name.
    fn eat_label(&mut self) -> Option<Cow<'a, str>> {
        let is_label = self.cursor.token == Token::Label;
        is_label.then(|| decode_string(self.cursor.advance().trim_end_matches(':')))
    }

    fn parse_string(&mut self) -> Result<String> {
        Ok(decode_string(self.cursor.expect_token(Token::String, "a string")?).into_owned())
    }
}

/// The C name of a symbol. An `asm` label begins with `\01`, and includes Mach-O's underscore.
fn strip_mangling(name: &str) -> &str {
    name.strip_prefix("\u{1}_").or_else(|| name.strip_prefix('\u{1}')).unwrap_or(name)
}
