//! Types. They are parsed first and resolved second, since a `*` after a type discards it, and
//! only the named structs that remain must be defined and not recursive.

use std::borrow::Cow;

use super::Parser;
use crate::error::{Error, Result, quote_text};
use crate::lexer::{Cursor, Token};
use crate::limits::MAX_INTEGER_WIDTH;
use crate::types::{Type, TypeId, get_integer_size};

pub(super) enum NamedType<'a> {
    Unresolved(StructSyntax<'a>),
    Resolving,
    Resolved(TypeId),
}

#[derive(Default)]
pub(super) struct StructSyntax<'a> {
    fields: Vec<TypeSyntax<'a>>,
    is_packed: bool,
}

struct TypeSyntax<'a> {
    offset: usize,
    form: TypeForm<'a>,
}

enum TypeForm<'a> {
    Leaf(Type),
    Named(Cow<'a, str>),
    Array(u64, Box<TypeSyntax<'a>>),
    Struct(StructSyntax<'a>),
}

/// The type that `word` names, unless it is an integer type.
fn get_keyword_type(word: &str) -> Option<Type> {
    let size = match word {
        "ptr" => return Some(Type::Pointer),
        "void" => return Some(Type::Void),
        "float" => return Some(Type::Float),
        "double" => return Some(Type::Double),
        "label" | "metadata" | "token" | "target" => 0,
        "half" | "bfloat" => 2,
        "fp128" | "x86_fp80" | "ppc_fp128" => 16,
        _ => return None,
    };
    Some(Type::Unsupported(word.to_owned(), size))
}

/// Whether `word` is an integer type such as `i32`, or a byte type such as `b32`.
fn has_width(word: &str) -> bool {
    matches!(word.as_bytes(), [b'i' | b'b', digits @ ..]
        if !digits.is_empty() && digits.iter().all(u8::is_ascii_digit))
}

impl Cursor<'_> {
    pub(super) fn is_at_type(&self) -> bool {
        match self.token {
            Token::Word => has_width(self.text) || get_keyword_type(self.text).is_some(),
            Token::Open => self.text != "(",
            token => token == Token::Local,
        }
    }
}

impl<'a> Parser<'a> {
    /// Records each `%name = type` line of `text`, so that a use may precede its definition.
    pub(super) fn collect_named_types(&mut self, text: &'a str) -> Result<()> {
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            // A definition may span lines, which must not be parsed again.
            let is_unread = offset + line.len() > self.cursor.offset;
            if is_unread && line.trim_ascii_start().starts_with('%') && line.contains("type") {
                self.cursor = Cursor::new(text, offset);
                let (name, name_offset) = self.parse_name(Token::Local)?;
                if self.cursor.eat("=") && self.cursor.eat("type") {
                    let definition = NamedType::Unresolved(self.parse_named_struct()?);
                    if self.named_types.insert(name.clone(), definition).is_some() {
                        let message = format!("type {} is defined twice", quote_text(&name));
                        return Err(Error::new(name_offset, message));
                    }
                }
            }
            offset += line.len();
        }
        self.cursor = Cursor::new(text, 0);
        Ok(())
    }

    /// Checks a definition that `collect_named_types` recorded.
    pub(super) fn parse_type_definition(&mut self) -> Result<()> {
        let (name, offset) = self.parse_name(Token::Local)?;
        self.cursor.expect("=")?;
        self.cursor.expect("type")?;
        self.parse_named_struct()?;
        self.resolve_named_type(name, offset).map(drop)
    }

    /// Parses a type. A function type yields its result type, which is all that a call needs.
    pub(super) fn parse_type(&mut self) -> Result<TypeId> {
        let syntax = self.parse_type_syntax()?;
        self.resolve_type(syntax)
    }

    /// Skips the flags and attributes before a type, and passes the name of each to `visit`.
    pub(super) fn parse_keywords(&mut self, mut visit: impl FnMut(&'a str)) -> Result<()> {
        while matches!(self.cursor.token, Token::Word | Token::String)
            && !self.cursor.starts_line
            && !self.cursor.is_at_type()
        {
            visit(self.cursor.skip_keyword()?);
        }
        Ok(())
    }

    pub(super) fn intern_type(&mut self, new_type: Type, offset: usize) -> Result<TypeId> {
        self.module.types.intern(new_type).map_err(|message| Error::new(offset, message))
    }

    fn parse_type_syntax(&mut self) -> Result<TypeSyntax<'a>> {
        let offset = self.cursor.offset;
        let mut form = match (self.cursor.token, self.cursor.text) {
            (Token::Local, _) => TypeForm::Named(self.parse_name(Token::Local)?.0),
            (Token::Open, "[") => self.parse_nested(offset, Self::parse_array_type)?,
            (Token::Open, "<") if self.cursor.peek().text != "{" => {
                TypeForm::Leaf(self.parse_nested(offset, Self::parse_vector_type)?)
            }
            (Token::Open, "<" | "{") => TypeForm::Struct(self.parse_struct_type()?),
            (_, word) if has_width(word) => TypeForm::Leaf(self.parse_integer_type()?),
            _ => TypeForm::Leaf(self.cursor.expect_with("a type", get_keyword_type)?),
        };
        loop {
            match self.cursor.text {
                "*" => form = TypeForm::Leaf(Type::Pointer),
                "(" | "addrspace" => {}
                _ => return Ok(TypeSyntax { offset, form }),
            }
            self.cursor.skip_item()?;
        }
    }

    fn parse_integer_type(&mut self) -> Result<Type> {
        let offset = self.cursor.offset;
        let word = self.cursor.advance();
        match word[1..].parse() {
            Ok(width @ 1..=128) if word.starts_with('i') => Ok(Type::Integer(width)),
            Ok(width @ 1..=MAX_INTEGER_WIDTH) => {
                Ok(Type::Unsupported(format!("{}{width}", &word[..1]), get_integer_size(width)))
            }
            _ => {
                let message = format!("an integer's width must be 1 to {MAX_INTEGER_WIDTH} bits");
                Err(Error::new(offset, message))
            }
        }
    }

    /// Parses `N x T`, and the bracket `close`.
    fn parse_elements(&mut self, close: &str) -> Result<(u64, TypeSyntax<'a>)> {
        let length = self.cursor.expect_with("an element count", |text| text.parse().ok())?;
        self.cursor.expect("x")?;
        let element = self.parse_type_syntax()?;
        self.cursor.expect(close)?;
        Ok((length, element))
    }

    fn parse_array_type(&mut self) -> Result<TypeForm<'a>> {
        self.cursor.advance();
        let (length, element) = self.parse_elements("]")?;
        Ok(TypeForm::Array(length, Box::new(element)))
    }

    fn parse_vector_type(&mut self) -> Result<Type> {
        self.cursor.advance();
        let scale =
            if self.cursor.eat("vscale") && self.cursor.eat("x") { "vscale x " } else { "" };
        let (length, element) = self.parse_elements(">")?;
        let (name, width) = match element.form {
            TypeForm::Leaf(Type::Integer(width)) => (format!("i{width}"), width.into()),
            TypeForm::Leaf(Type::Float) => ("float".to_owned(), 32),
            TypeForm::Leaf(Type::Double) => ("double".to_owned(), 64),
            TypeForm::Leaf(Type::Pointer) => ("ptr".to_owned(), 64),
            TypeForm::Leaf(Type::Unsupported(name, size)) if !name.starts_with('<') => {
                (name, size * 8)
            }
            _ => return Err(Error::new(element.offset, "a vector's element must be a scalar")),
        };
        let size = length.saturating_mul(width).div_ceil(8).next_power_of_two();
        Ok(Type::Unsupported(format!("<{scale}{length} x {name}>"), size))
    }

    fn parse_named_struct(&mut self) -> Result<StructSyntax<'a>> {
        if self.cursor.eat("opaque") {
            Ok(StructSyntax::default())
        } else {
            self.parse_struct_type()
        }
    }

    fn parse_struct_type(&mut self) -> Result<StructSyntax<'a>> {
        let is_packed = self.cursor.eat("<");
        let fields = self.parse_list("{}", Self::parse_type_syntax)?;
        if is_packed {
            self.cursor.expect(">")?;
        }
        Ok(StructSyntax { fields, is_packed })
    }

    fn resolve_type(&mut self, TypeSyntax { offset, form }: TypeSyntax<'a>) -> Result<TypeId> {
        let new_type = match form {
            TypeForm::Leaf(leaf) => leaf,
            TypeForm::Named(name) => return self.resolve_named_type(name, offset),
            TypeForm::Array(length, element) => {
                Type::Array(length, self.parse_nested(offset, |it| it.resolve_type(*element))?)
            }
            TypeForm::Struct(syntax) => self.resolve_struct(None, syntax, offset)?,
        };
        self.intern_type(new_type, offset)
    }

    fn resolve_struct(
        &mut self,
        name: Option<String>,
        StructSyntax { fields, is_packed }: StructSyntax<'a>,
        offset: usize,
    ) -> Result<Type> {
        let fields = self.parse_nested(offset, |parser| {
            fields.into_iter().map(|field| parser.resolve_type(field)).collect()
        })?;
        Ok(Type::Struct { name, fields, is_packed })
    }

    fn resolve_named_type(&mut self, name: Cow<'a, str>, offset: usize) -> Result<TypeId> {
        let fail = |reason| Err(Error::new(offset, format!("type {} {reason}", quote_text(&name))));
        let Some(state) = self.named_types.get_mut(&name) else { return fail("is not defined") };
        let syntax = match state {
            NamedType::Resolved(id) => return Ok(*id),
            NamedType::Resolving => return fail("contains itself"),
            NamedType::Unresolved(syntax) => std::mem::take(syntax),
        };
        *state = NamedType::Resolving;
        let new_type = self.resolve_struct(Some(name.to_string()), syntax, offset)?;
        let id = self.intern_type(new_type, offset)?;
        self.named_types.insert(name, NamedType::Resolved(id));
        Ok(id)
    }
}
