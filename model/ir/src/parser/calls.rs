//! Calls, their attributes, and the debug records that replace calls of `llvm.dbg.*`.

use super::Parser;
use crate::error::Result;
use crate::lexer::{Cursor, Token};
use crate::module::{Attributes, Call, Instruction, Operand, Operation, Value};
use crate::types::Type;

/// The number of fixed parameters, if the type from `cursor` to the offset `end` is a variadic function's.
fn find_variadic_start(mut cursor: Cursor<'_>, end: usize) -> Result<Option<usize>> {
    let (mut comma_count, mut is_in_list, mut start) = (0, false, None);
    while cursor.offset < end {
        match cursor.text {
            "(" if !is_in_list => (comma_count, is_in_list, start) = (0, true, None),
            ")" => is_in_list = false,
            "," => comma_count += 1,
            "..." => start = Some(comma_count),
            _ => {
                // A pointer to a function is a result type.
                start = None;
                cursor.skip_item()?;
                continue;
            }
        }
        cursor.advance();
    }
    Ok(start)
}

impl<'a> Parser<'a> {
    /// Parses what follows `opcode`. Returns `None` for a debug intrinsic that is dropped.
    pub(super) fn parse_call(&mut self, opcode: &str) -> Result<Option<Operation>> {
        if opcode.ends_with("tail") {
            self.cursor.expect("call")?;
        }
        self.parse_keywords(drop)?;
        let type_cursor = self.cursor.clone();
        let result_type = self.parse_type()?;
        let variadic_start = find_variadic_start(type_cursor, self.cursor.offset)?;
        if opcode != "invoke" && self.cursor.text.starts_with("@llvm.dbg.") {
            return self.parse_debug_intrinsic();
        }
        let callee = self.parse_callee()?;
        let arguments = self.parse_list("()", Self::parse_argument)?;
        self.skip_call_attributes()?;
        let attached_call = self.parse_operand_bundles()?;
        let successors = match opcode {
            "invoke" => Some((self.parse_successor(&["to"])?, self.parse_successor(&["unwind"])?)),
            _ => None,
        };
        let is_tail = matches!(opcode, "tail" | "musttail");
        let call = Call {
            result_type,
            callee,
            arguments,
            variadic_start,
            is_tail,
            attached_call,
            successors,
        };
        Ok(Some(Operation::Call(Box::new(call))))
    }

    fn parse_callee(&mut self) -> Result<Value> {
        if !self.cursor.eat("asm") {
            let pointer_type = self.intern_type(Type::Pointer, self.cursor.offset)?;
            return self.parse_value(pointer_type);
        }
        while self.cursor.token == Token::Word {
            self.cursor.advance();
        }
        let assembly = self.parse_string()?;
        self.cursor.expect(",")?;
        self.cursor.expect_token(Token::String, "a constraint string")?;
        Ok(Value::Assembly(assembly))
    }

    fn parse_argument(&mut self) -> Result<(Operand, Attributes)> {
        let is_metadata = self.cursor.text == "metadata";
        let type_id = self.parse_type()?;
        if is_metadata {
            while !matches!(self.cursor.token, Token::Comma | Token::Close) {
                self.cursor.skip_item()?;
            }
            let value = Value::Unsupported("metadata".to_owned());
            return Ok((Operand { type_id, value }, Attributes::default()));
        }
        let (attributes, last_keyword) = self.parse_attributes()?;
        let value = match (last_keyword, self.cursor.token) {
            // An unknown constant has the syntax of an attribute, but nothing follows it.
            (Some(keyword), Token::Comma | Token::Close) => Value::Unsupported(keyword.to_owned()),
            _ => self.parse_value(type_id)?,
        };
        Ok((Operand { type_id, value }, attributes))
    }

    /// Parses the attributes of a parameter or an argument. Also returns the name of the last.
    pub(super) fn parse_attributes(&mut self) -> Result<(Attributes, Option<&'a str>)> {
        let (mut attributes, mut last_keyword) = (Attributes::default(), None);
        while matches!(self.cursor.token, Token::Word | Token::String)
            && !self.is_at_constant_keyword()
        {
            last_keyword = Some(self.cursor.text);
            if self.cursor.eat("byval") {
                self.cursor.expect("(")?;
                attributes.byval_type = Some(self.parse_type()?);
                self.cursor.expect(")")?;
            } else {
                let keyword = self.cursor.skip_keyword()?;
                attributes.is_sret |= keyword == "sret";
                attributes.is_signext |= keyword == "signext";
            }
        }
        Ok((attributes, last_keyword))
    }

    fn skip_call_attributes(&mut self) -> Result<()> {
        while matches!(self.cursor.token, Token::AttributeGroup | Token::Word | Token::String)
            && !self.cursor.starts_line
            && self.cursor.text != "to"
        {
            self.cursor.skip_keyword()?;
        }
        Ok(())
    }

    /// Returns the operand of `clang.arc.attachedcall`.
    fn parse_operand_bundles(&mut self) -> Result<Option<Value>> {
        let mut attached_call = None;
        if self.cursor.text == "[" {
            self.parse_list("[]", |parser| {
                let tag = parser.parse_string()?;
                if tag != "clang.arc.attachedcall" {
                    return parser.cursor.skip_arguments();
                }
                let operand = parser.parse_list("()", Self::parse_operand)?.pop();
                attached_call = Some(operand.map_or(Value::Unsupported(tag), |it| it.value));
                Ok(())
            })?;
        }
        Ok(attached_call)
    }

    fn parse_debug_intrinsic(&mut self) -> Result<Option<Operation>> {
        let mut operation = None;
        if self.cursor.advance() == "@llvm.dbg.declare" {
            operation = Some(self.parse_debug_declare()?);
            self.cursor.expect(")")?;
        } else {
            self.cursor.skip_arguments()?;
        }
        self.skip_call_attributes()?;
        Ok(operation)
    }

    pub(super) fn parse_debug_record(&mut self) -> Result<Option<Instruction>> {
        if self.cursor.advance() != "#dbg_declare" {
            return self.cursor.skip_arguments().map(|()| None);
        }
        let operation = self.parse_debug_declare()?;
        self.cursor.expect(",")?;
        let location = Some(self.parse_metadata_id()?);
        self.cursor.expect(")")?;
        Ok(Some(Instruction { result: None, operation, location }))
    }

    /// Parses `(` and three operands. In a call, each operand has the type `metadata`.
    fn parse_debug_declare(&mut self) -> Result<Operation> {
        self.expect_debug_operand("(")?;
        let address = match self.cursor.is_at_type() {
            true => self.parse_operand()?.value,
            // A variable whose storage was deleted has an empty node for its address.
            false => self.parse_metadata().map(|_| Value::Undefined)?,
        };
        self.expect_debug_operand(",")?;
        let variable = self.parse_metadata_id()?;
        self.expect_debug_operand(",")?;
        Ok(Operation::DebugDeclare { address, variable, expression: self.parse_metadata()? })
    }

    fn expect_debug_operand(&mut self, separator: &str) -> Result<()> {
        self.cursor.expect(separator)?;
        self.cursor.eat("metadata");
        Ok(())
    }
}
