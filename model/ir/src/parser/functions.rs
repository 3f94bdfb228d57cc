//! Function headers, and the blocks of their bodies.

use std::borrow::Cow;

use super::Parser;
use super::globals::get_linkage;
use super::instructions::is_terminator;
use crate::error::{Error, Result};
use crate::lexer::Token;
use crate::module::{
    BlockId, Body, Function, Instruction, Linkage, Operation, Parameter, Symbol, SymbolKind,
};

/// Replaces each block id in `operation` with its entry in `indices`.
fn renumber_blocks(operation: &mut Operation, indices: &[BlockId]) {
    let renumber = |block: &mut BlockId| *block = indices[*block as usize];
    match operation {
        Operation::Br(target) => renumber(target),
        Operation::CondBr { if_true, if_false, .. } => {
            [if_true, if_false].into_iter().for_each(renumber);
        }
        Operation::Switch { default, cases, .. } => {
            cases.iter_mut().map(|(_, block)| block).chain([default]).for_each(renumber);
        }
        Operation::Phi { incoming, .. } => {
            incoming.iter_mut().map(|(_, block)| block).for_each(renumber);
        }
        Operation::Call(call) => {
            call.successors.iter_mut().flat_map(|(normal, pad)| [normal, pad]).for_each(renumber);
        }
        _ => {}
    }
}

impl<'a> Parser<'a> {
    pub(super) fn parse_function(&mut self) -> Result<()> {
        let is_definition = self.cursor.advance() == "define";
        let (mut linkage, mut debug_info) = (Linkage::External, None);
        while self.cursor.token == Token::MetadataName {
            self.parse_attachment(&mut debug_info)?;
        }
        self.parse_keywords(|keyword| linkage = get_linkage(keyword).unwrap_or(linkage))?;
        let result_type = self.parse_type()?;
        let (name, offset) = self.parse_name(Token::Global)?;
        let mut function =
            Function { result_type, parameters: Vec::new(), is_variadic: false, body: None };
        let next_number = self.parse_parameters(&mut function, is_definition)?;
        while !self.cursor.is_at_line_end() && self.cursor.text != "{" {
            match (self.cursor.token, self.cursor.text) {
                (Token::MetadataName, _) => self.parse_attachment(&mut debug_info)?,
                (_, "prefix" | "prologue") => {
                    self.cursor.advance();
                    self.parse_constant_operand()?;
                }
                _ => self.cursor.skip_item()?,
            }
        }
        if is_definition {
            function.body = Some(self.parse_body(next_number)?);
        }
        let kind = SymbolKind::Function(function);
        let symbol = Symbol { name: String::new(), linkage, debug_info, kind };
        self.symbols.define(name, offset, symbol).map(drop)
    }

    /// Returns the number of numbered parameters, which is the name of an unlabeled entry block.
    fn parse_parameters(&mut self, function: &mut Function, is_definition: bool) -> Result<usize> {
        let mut next_number = 0;
        self.parse_list("()", |parser| {
            if parser.cursor.eat("...") {
                function.is_variadic = true;
                return match parser.cursor.text {
                    ")" => Ok(()),
                    _ => parser.cursor.fail_expecting("`)`"),
                };
            }
            let type_id = parser.parse_type()?;
            let (attributes, _) = parser.parse_attributes()?;
            function.parameters.push(Parameter { type_id, attributes });
            let (name, offset) = match parser.cursor.token {
                Token::Local => parser.parse_name(Token::Local)?,
                _ => (next_number.to_string().into(), parser.cursor.offset),
            };
            next_number += usize::from(name.bytes().all(|byte| byte.is_ascii_digit()));
            if is_definition {
                parser.locals.define(name, offset, ())?;
            }
            Ok(())
        })?;
        Ok(next_number)
    }

    fn parse_body(&mut self, entry_number: usize) -> Result<Body> {
        self.cursor.expect("{")?;
        let mut blocks = Vec::new();
        // One buffer serves every block, so that each block is allocated once.
        let mut instructions = Vec::new();
        while blocks.is_empty() || !self.cursor.eat("}") {
            let offset = self.cursor.offset;
            let label = match self.eat_label() {
                Some(label) => label,
                None if blocks.is_empty() => Cow::Owned(entry_number.to_string()),
                None => return self.cursor.fail_expecting("a label or `}` after a terminator"),
            };
            self.blocks.define(label, offset, blocks.len() as BlockId)?;
            self.parse_block(&mut instructions)?;
            let mut block = Vec::with_capacity(instructions.len());
            block.append(&mut instructions);
            blocks.push(block);
        }
        let local_names = self.locals.take_definitions(|name, ()| name.to_owned())?;
        let indices = self.blocks.take_definitions(|_, index| index)?;
        for instruction in blocks.iter_mut().flatten() {
            renumber_blocks(&mut instruction.operation, &indices);
        }
        Ok(Body { local_names, blocks })
    }

    fn parse_block(&mut self, instructions: &mut Vec<Instruction>) -> Result<()> {
        loop {
            let is_at_end = self.cursor.token == Token::Label || self.cursor.text == "}";
            match instructions.last().map(|instruction| &instruction.operation) {
                Some(operation) if is_terminator(operation) => return Ok(()),
                Some(Operation::Unsupported(_)) if is_at_end => return Ok(()),
                _ if is_at_end => {
                    return Err(Error::new(self.cursor.offset, "the block has no terminator"));
                }
                _ => instructions.extend(self.parse_instruction()?),
            }
        }
    }
}
