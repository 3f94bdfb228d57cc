//! Instructions, other than calls and those that are also constant expressions.

use super::Parser;
use super::operators::{get_ordering, get_rmw_operator};
use crate::error::{Error, Result};
use crate::lexer::Token;
use crate::module::{AtomicOrdering, BlockId, Instruction, Operation, Value};
use crate::types::Type;

pub(super) fn is_terminator(operation: &Operation) -> bool {
    match operation {
        Operation::Call(call) => call.successors.is_some(),
        Operation::Br(_)
        | Operation::CondBr { .. }
        | Operation::Switch { .. }
        | Operation::Ret(_)
        | Operation::Resume(_)
        | Operation::Unreachable => true,
        _ => false,
    }
}

impl Parser<'_> {
    /// Returns `None` for an instruction that is dropped.
    pub(super) fn parse_instruction(&mut self) -> Result<Option<Instruction>> {
        self.count_node()?;
        if self.cursor.token == Token::DebugRecord {
            return self.parse_debug_record();
        }
        let offset = self.cursor.offset;
        let mut result = None;
        if self.cursor.token == Token::Local {
            let (name, _) = self.parse_name(Token::Local)?;
            result = Some(self.locals.define(name, offset, ())?);
            self.cursor.expect("=")?;
        }
        let mut operation = match self.cursor.expect_token(Token::Word, "an instruction")? {
            opcode @ ("call" | "invoke" | "tail" | "musttail" | "notail") => {
                self.parse_call(opcode)?
            }
            "fence" => self.parse_fence()?,
            opcode => Some(self.parse_operation(opcode)?),
        };
        if result.is_some() && !operation.as_ref().is_some_and(|it| self.has_result(it)) {
            return Err(Error::new(offset, "the instruction has no result to name"));
        }
        if matches!(operation, Some(Operation::Unsupported(_))) {
            self.skip_operands()?;
        }
        let options = self.parse_options()?;
        if let Some(Operation::Alloca { alignment, .. }) = &mut operation {
            *alignment = options.alignment;
        }
        let location = options.debug_info;
        Ok(operation.map(|operation| Instruction { result, operation, location }))
    }

    fn has_result(&self, operation: &Operation) -> bool {
        match operation {
            Operation::Call(call) => *self.module.types.get(call.result_type) != Type::Void,
            Operation::Store { .. } | Operation::Fence(_) | Operation::DebugDeclare { .. } => false,
            _ => !is_terminator(operation),
        }
    }

    /// Skips to the attachments. The successors of a `callbr` are on a second line, after `to`.
    fn skip_operands(&mut self) -> Result<()> {
        while !self.cursor.is_at_line_end() || self.cursor.text == "to" {
            if self.cursor.token == Token::Comma && self.cursor.peek().token == Token::MetadataName
            {
                break;
            }
            self.cursor.skip_item()?;
        }
        Ok(())
    }

    fn parse_operation(&mut self, opcode: &str) -> Result<Operation> {
        Ok(match opcode {
            "load" => {
                let is_atomic = self.parse_flag("atomic")?;
                let type_id = self.parse_type()?;
                let address = self.parse_next_operand()?;
                let ordering = is_atomic.then(|| self.parse_ordering()).transpose()?;
                Operation::Load { type_id, address, ordering }
            }
            "store" => {
                let is_atomic = self.parse_flag("atomic")?;
                let (value, address) = (self.parse_operand()?, self.parse_next_operand()?);
                let ordering = is_atomic.then(|| self.parse_ordering()).transpose()?;
                Operation::Store { value, address, ordering }
            }
            "alloca" => {
                self.parse_keywords(drop)?;
                let type_id = self.parse_type()?;
                let count = self.eat_operand_comma().then(|| self.parse_operand()).transpose()?;
                Operation::Alloca { type_id, count, alignment: 0 }
            }
            "atomicrmw" => self.parse_atomic_rmw()?,
            "cmpxchg" => Operation::CmpXchg {
                is_weak: self.parse_flag("weak")?,
                address: self.parse_operand()?,
                expected: self.parse_next_operand()?,
                new: self.parse_next_operand()?,
                ordering: self.parse_ordering()?,
                failure_ordering: self.parse_ordering()?,
            },
            "fneg" => {
                self.parse_keywords(drop)?;
                Operation::FNeg(self.parse_operand()?)
            }
            "select" => {
                self.parse_keywords(drop)?;
                Operation::Select {
                    condition: self.parse_operand()?,
                    if_true: self.parse_next_operand()?,
                    if_false: self.parse_next_operand()?,
                }
            }
            "phi" => self.parse_phi()?,
            "freeze" => Operation::Freeze(self.parse_operand()?),
            "extractvalue" => Operation::ExtractValue {
                aggregate: self.parse_operand()?,
                indices: self.parse_indices()?,
            },
            "insertvalue" => Operation::InsertValue {
                aggregate: self.parse_operand()?,
                element: self.parse_next_operand()?,
                indices: self.parse_indices()?,
            },
            "va_arg" => {
                let list = self.parse_operand()?;
                self.cursor.expect(",")?;
                Operation::VaArg { list, type_id: self.parse_type()? }
            }
            "landingpad" => self.parse_landing_pad()?,
            "br" if self.cursor.text == "label" => Operation::Br(self.parse_successor(&[])?),
            "br" => Operation::CondBr {
                condition: self.parse_operand()?,
                if_true: self.parse_successor(&[","])?,
                if_false: self.parse_successor(&[","])?,
            },
            "switch" => self.parse_switch()?,
            // `void ()*` starts an operand.
            "ret" if self.cursor.text == "void" && self.cursor.peek().text != "(" => {
                self.cursor.advance();
                Operation::Ret(None)
            }
            "ret" => Operation::Ret(Some(self.parse_operand()?)),
            "resume" => Operation::Resume(self.parse_operand()?),
            "unreachable" => Operation::Unreachable,
            _ => self.parse_expression(opcode, false)?,
        })
    }

    /// Skips the flags before a type, and returns whether `flag` is one of them.
    fn parse_flag(&mut self, flag: &str) -> Result<bool> {
        let mut is_present = false;
        self.parse_keywords(|keyword| is_present |= keyword == flag)?;
        Ok(is_present)
    }

    fn parse_ordering(&mut self) -> Result<AtomicOrdering> {
        if self.cursor.text == "syncscope" {
            self.cursor.skip_keyword()?;
        }
        self.cursor.expect_with("an atomic ordering", get_ordering)
    }

    /// Drops a signal fence: it orders nothing between threads, so a `Fence` would hide races.
    fn parse_fence(&mut self) -> Result<Option<Operation>> {
        let is_signal_fence = self.cursor.peek().peek().text == "\"singlethread\"";
        let ordering = self.parse_ordering()?;
        Ok((!is_signal_fence).then_some(Operation::Fence(ordering)))
    }

    fn parse_atomic_rmw(&mut self) -> Result<Operation> {
        let mut name = "";
        self.parse_keywords(|keyword| name = keyword)?;
        let Some(operator) = get_rmw_operator(name) else {
            return Ok(Operation::Unsupported(format!("atomicrmw {name}")));
        };
        Ok(Operation::AtomicRmw {
            operator,
            address: self.parse_operand()?,
            value: self.parse_next_operand()?,
            ordering: self.parse_ordering()?,
        })
    }

    fn parse_indices(&mut self) -> Result<Vec<u32>> {
        self.cursor.expect(",")?;
        let mut indices = Vec::new();
        while indices.is_empty() || self.eat_operand_comma() {
            indices.push(self.cursor.expect_with("an index", |text| text.parse().ok())?);
        }
        Ok(indices)
    }

    fn parse_phi(&mut self) -> Result<Operation> {
        self.parse_keywords(drop)?;
        let type_id = self.parse_type()?;
        let mut incoming = Vec::new();
        // A `phi` in a block without predecessors has no operands.
        while self.cursor.eat("[") {
            let value = self.parse_value(type_id)?;
            self.cursor.expect(",")?;
            incoming.push((value, self.parse_block_name()?));
            self.cursor.expect("]")?;
            self.eat_operand_comma();
        }
        Ok(Operation::Phi { type_id, incoming })
    }

    fn parse_landing_pad(&mut self) -> Result<Operation> {
        let type_id = self.parse_type()?;
        let is_cleanup = self.cursor.eat("cleanup");
        let (mut catches, mut has_filter) = (Vec::new(), false);
        while matches!(self.cursor.text, "catch" | "filter") {
            has_filter |= self.cursor.advance() == "filter";
            catches.push(self.parse_constant_operand()?);
        }
        Ok(match has_filter {
            true => Operation::Unsupported("landingpad filter".to_owned()),
            false => Operation::LandingPad { type_id, is_cleanup, catches },
        })
    }

    fn parse_switch(&mut self) -> Result<Operation> {
        let value = self.parse_operand()?;
        let default = self.parse_successor(&[","])?;
        if matches!(self.module.types.get(value.type_id), Type::Unsupported(..)) {
            return Ok(Operation::Unsupported("switch".to_owned()));
        }
        self.cursor.expect("[")?;
        let mut cases = Vec::new();
        while !self.cursor.eat("]") {
            let offset = self.cursor.offset;
            let Value::Integer(case) = self.parse_constant_operand()?.value else {
                return Err(Error::new(offset, "a case of a `switch` must be an integer"));
            };
            cases.push((case, self.parse_successor(&[","])?));
        }
        Ok(Operation::Switch { value, default, cases })
    }

    /// Parses the tokens of `prefix`, and `label %name`.
    pub(super) fn parse_successor(&mut self, prefix: &[&str]) -> Result<BlockId> {
        prefix.iter().try_for_each(|text| self.cursor.expect(text))?;
        self.cursor.expect("label")?;
        self.parse_block_name()
    }

    fn parse_block_name(&mut self) -> Result<BlockId> {
        let (name, offset) = self.parse_name(Token::Local)?;
        Ok(self.blocks.intern(name, offset))
    }
}
