//! Operands, constants, and the operations that are both instructions and constant expressions.

use super::Parser;
use super::operators::{
    get_binary_operator, get_cast_operator, get_float_predicate, get_integer_predicate,
};
use crate::error::{Error, Result, quote_text};
use crate::lexer::Token;
use crate::literals::{decode_bytes, decode_float, decode_integer};
use crate::module::{CastOperator, Operand, Operation, Value};
use crate::types::{Type, TypeId};

fn get_keyword_value(word: &str) -> Option<Value> {
    Some(match word {
        "null" | "zeroinitializer" => Value::Zero,
        "undef" | "poison" => Value::Undefined,
        "true" => Value::Integer(1),
        "false" => Value::Integer(0),
        _ => return None,
    })
}

fn is_expression_opcode(word: &str) -> bool {
    matches!(word, "getelementptr" | "icmp" | "fcmp")
        || get_cast_operator(word).is_some()
        || get_binary_operator(word).is_some()
}

impl Parser<'_> {
    pub(super) fn parse_operand(&mut self) -> Result<Operand> {
        let type_id = self.parse_type()?;
        Ok(Operand { type_id, value: self.parse_value(type_id)? })
    }

    /// Parses a comma and an operand.
    pub(super) fn parse_next_operand(&mut self) -> Result<Operand> {
        self.cursor.expect(",")?;
        self.parse_operand()
    }

    pub(super) fn parse_constant_operand(&mut self) -> Result<Operand> {
        let type_id = self.parse_type()?;
        Ok(Operand { type_id, value: self.parse_constant(type_id)? })
    }

    pub(super) fn parse_value(&mut self, type_id: TypeId) -> Result<Value> {
        if self.cursor.token != Token::Local {
            return self.parse_constant(type_id);
        }
        let (name, offset) = self.parse_name(Token::Local)?;
        Ok(Value::Local(self.locals.intern(name, offset)))
    }

    /// Whether the current token is a word that starts a constant with a form in [`Value`].
    pub(super) fn is_at_constant_keyword(&self) -> bool {
        get_keyword_value(self.cursor.text).is_some() || is_expression_opcode(self.cursor.text)
    }

    pub(super) fn parse_constant(&mut self, type_id: TypeId) -> Result<Value> {
        match (self.cursor.token, self.cursor.text) {
            (Token::Global, _) => {
                let (name, offset) = self.parse_name(Token::Global)?;
                Ok(Value::Symbol(self.symbols.intern(name, offset)))
            }
            (Token::Number, _) => self.parse_number(type_id),
            (Token::Bytes, _) => Ok(Value::Bytes(decode_bytes(&self.cursor.advance()[1..]))),
            (Token::Open, "[") => self.parse_aggregate("[]"),
            (Token::Open, "{") => self.parse_aggregate("{}"),
            (Token::Open, "<") if self.cursor.peek().text == "{" => {
                self.cursor.advance();
                let aggregate = self.parse_aggregate("{}")?;
                self.cursor.expect(">").map(|()| aggregate)
            }
            (Token::Open, "<") => {
                self.cursor.skip_item().map(|()| Value::Unsupported("vector".to_owned()))
            }
            (Token::Word, word) => match get_keyword_value(word) {
                Some(value) => self.cursor.skip_item().map(|()| value),
                None if is_expression_opcode(word) => {
                    self.parse_nested(self.cursor.offset, Self::parse_constant_expression)
                }
                None => self.parse_unsupported_constant(),
            },
            _ => self.cursor.fail_expecting("a constant"),
        }
    }

    fn parse_aggregate(&mut self, brackets: &str) -> Result<Value> {
        self.parse_list(brackets, Self::parse_constant_operand).map(Value::Aggregate)
    }

    fn parse_number(&mut self, type_id: TypeId) -> Result<Value> {
        let offset = self.cursor.offset;
        let text = self.cursor.advance();
        let mut payload = None;
        if text.ends_with("nan") && self.cursor.eat("(") {
            payload = Some(self.cursor.expect_token(Token::Number, "a NaN payload")?);
            self.cursor.expect(")")?;
        }
        let value = match self.module.types.get(type_id) {
            Type::Integer(_) => decode_integer(text).map(Value::Integer),
            Type::Float => decode_float(text, payload, true).map(Value::Float),
            Type::Double => decode_float(text, payload, false).map(Value::Float),
            Type::Unsupported(name, _) => Some(Value::Unsupported(name.clone())),
            _ => None,
        };
        value.ok_or_else(|| {
            Error::new(offset, format!("{} is not a constant of its type", quote_text(text)))
        })
    }

    fn parse_unsupported_constant(&mut self) -> Result<Value> {
        let has_symbol = matches!(self.cursor.text, "dso_local_equivalent" | "no_cfi");
        if !(has_symbol || self.cursor.text == "none" || self.cursor.peek().text == "(") {
            return self.cursor.fail_expecting("a constant");
        }
        let keyword = self.cursor.skip_keyword()?;
        if has_symbol {
            self.parse_name(Token::Global)?;
        }
        Ok(Value::Unsupported(keyword.to_owned()))
    }

    fn parse_constant_expression(&mut self) -> Result<Value> {
        let opcode = self.cursor.advance();
        let operation = self.parse_expression(opcode, true)?;
        self.cursor.expect(")")?;
        let is_pointer = |id| *self.module.types.get(id) == Type::Pointer;
        Ok(match operation {
            Operation::Cast { operator: CastOperator::BitCast, value, type_id }
                if is_pointer(value.type_id) && is_pointer(type_id) =>
            {
                value.value
            }
            operation => Value::Expression(Box::new(operation)),
        })
    }

    /// Parses what follows `opcode`, except for the `)` of a constant expression.
    pub(super) fn parse_expression(
        &mut self,
        opcode: &str,
        is_constant: bool,
    ) -> Result<Operation> {
        if !is_expression_opcode(opcode) {
            return Ok(Operation::Unsupported(opcode.to_owned()));
        }
        let offset = self.cursor.offset;
        let (mut is_nsw, mut last_keyword) = (false, "");
        let mut visit = |keyword| {
            is_nsw |= keyword == "nsw";
            last_keyword = keyword;
        };
        let parse_operand = if is_constant {
            // The parenthesis after the last flag holds the operands, so it is not skipped.
            while self.cursor.token == Token::Word {
                visit(match self.cursor.text {
                    "inrange" => self.cursor.skip_keyword()?,
                    _ => self.cursor.advance(),
                });
            }
            self.cursor.expect("(")?;
            Self::parse_constant_operand
        } else {
            self.parse_keywords(visit)?;
            Self::parse_operand
        };
        if opcode == "getelementptr" {
            return self.parse_element_pointer(parse_operand);
        }
        let left = parse_operand(self)?;
        if let Some(operator) = get_cast_operator(opcode) {
            self.cursor.expect("to")?;
            return Ok(Operation::Cast { operator, value: left, type_id: self.parse_type()? });
        }
        self.cursor.expect(",")?;
        let right = match is_constant {
            true => parse_operand(self)?,
            false => Operand { type_id: left.type_id, value: self.parse_value(left.type_id)? },
        };
        let operation = match get_binary_operator(opcode) {
            Some(operator) => Some(Operation::Binary { operator, left, right, is_nsw }),
            None if opcode == "icmp" => get_integer_predicate(last_keyword)
                .map(|predicate| Operation::ICmp { predicate, left, right }),
            None => get_float_predicate(last_keyword).map(|predicate| Operation::FCmp {
                predicate,
                left,
                right,
            }),
        };
        operation.ok_or_else(|| Error::new(offset, format!("expected a predicate of `{opcode}`")))
    }

    fn parse_element_pointer(
        &mut self,
        parse_operand: fn(&mut Self) -> Result<Operand>,
    ) -> Result<Operation> {
        let type_id = self.parse_type()?;
        self.cursor.expect(",")?;
        let base = parse_operand(self)?;
        let mut indices = Vec::with_capacity(2);
        while self.eat_operand_comma() {
            self.cursor.eat("inrange");
            indices.push(parse_operand(self)?);
        }
        Ok(Operation::GetElementPtr { type_id, base, indices })
    }

    /// Consumes a comma if an operand follows it, and not an option or an attachment.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        if self.cursor.token != Token::Comma {
            return false;
        }
        let next = self.cursor.peek();
        let is_operand = next.is_at_type() || next.token == Token::Number || next.text == "inrange";
        if is_operand {
            self.cursor = next;
        }
        is_operand
    }
}
