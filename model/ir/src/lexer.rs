//! Tokens, and a cursor over them.

use logos::{Lexer, Logos};

use crate::error::{Error, Result, quote_text};

/// Words, numbers and labels share one alphabet, so that the lexer never backtracks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r]+")]
#[logos(skip(r";[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*([^*\n]|\*+[^*/\n])*\*+/")]
#[logos(subpattern word = r"[-+a-zA-Z$._0-9]")]
#[logos(subpattern string = r#""[^"\n]*""#)]
pub(crate) enum Token {
    #[regex(r"[a-zA-Z$._](?&word)*")]
    Word,
    #[regex(r"([-+0-9]|f0x)(?&word)*", priority = 10)]
    Number,
    /// A block's label, or the key of a metadata field.
    #[regex(r"((?&word)+|(?&string)):")]
    Label,
    #[regex(r"%((?&word)+|(?&string))")]
    Local,
    #[regex(r"@((?&word)+|(?&string))")]
    Global,
    #[regex(r"(?&string)")]
    String,
    #[regex(r"c(?&string)")]
    Bytes,
    #[regex(r"![0-9]+")]
    MetadataId,
    #[regex(r"![-a-zA-Z$._\\][-a-zA-Z$._0-9\\]*")]
    MetadataName,
    #[regex(r"#[0-9]+")]
    AttributeGroup,
    #[regex(r"#dbg_[a-z_]+")]
    DebugRecord,
    #[regex(r"[(\[{<]")]
    Open,
    #[regex(r"[)\]}>]")]
    Close,
    #[token(",")]
    Comma,
    #[regex(r"[=*!|]")]
    Punctuation,
    #[token("\n")]
    Newline,
    Invalid,
    End,
}

/// The current token. Line breaks are not tokens: they set `starts_line`.
#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    lexer: Lexer<'a, Token>,
    pub token: Token,
    pub text: &'a str,
    /// The token's byte offset in the source.
    pub offset: usize,
    pub starts_line: bool,
}

impl<'a> Cursor<'a> {
    /// Starts at `offset`, which is the start of a line of `source`.
    pub fn new(source: &'a str, offset: usize) -> Self {
        let mut lexer = Token::lexer(source);
        lexer.bump(offset);
        let mut cursor = Self { lexer, token: Token::End, text: "", offset, starts_line: true };
        cursor.advance();
        cursor
    }

    /// Moves to the next token, and returns the text of the current one.
    pub fn advance(&mut self) -> &'a str {
        self.starts_line = false;
        self.token = loop {
            match self.lexer.next() {
                Some(Ok(Token::Newline)) => self.starts_line = true,
                Some(token) => break token.unwrap_or(Token::Invalid),
                None => break Token::End,
            }
        };
        let span = self.lexer.span();
        self.offset = span.start;
        std::mem::replace(&mut self.text, self.lexer.source().get(span).unwrap_or(""))
    }

    /// Returns a cursor at the next token.
    pub fn peek(&self) -> Self {
        let mut next = self.clone();
        next.advance();
        next
    }

    #[inline]
    pub fn eat(&mut self, text: &str) -> bool {
        let is_match = self.text == text;
        if is_match {
            self.advance();
        }
        is_match
    }

    #[inline]
    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.fail_expecting(&quote_text(text)) }
    }

    pub fn expect_token(&mut self, token: Token, description: &str) -> Result<&'a str> {
        if self.token == token { Ok(self.advance()) } else { self.fail_expecting(description) }
    }

    /// Consumes the current token if `convert` accepts its text.
    pub fn expect_with<T>(
        &mut self,
        description: &str,
        convert: impl FnOnce(&str) -> Option<T>,
    ) -> Result<T> {
        let Some(value) = convert(self.text) else { return self.fail_expecting(description) };
        self.advance();
        Ok(value)
    }

    /// Whether the statement is complete. A `}` may close a function on the same line.
    pub fn is_at_line_end(&self) -> bool {
        self.starts_line || self.token == Token::End || self.text == "}"
    }

    pub fn expect_line_end(&self) -> Result<()> {
        if self.is_at_line_end() { Ok(()) } else { self.fail_expecting("the end of the line") }
    }

    #[cold]
    pub fn fail_expecting<T>(&self, description: &str) -> Result<T> {
        let found = match self.token {
            Token::End => "the end of the input".to_owned(),
            Token::Invalid if self.text.contains('"') => "an unterminated string".to_owned(),
            _ => quote_text(self.text),
        };
        Err(Error::new(self.offset, format!("expected {description}, found {found}")))
    }

    /// Skips one token, or one bracketed group.
    pub fn skip_item(&mut self) -> Result<()> {
        let mut depth = 0_usize;
        loop {
            match self.token {
                Token::Open => depth += 1,
                Token::Close if depth > 0 => depth -= 1,
                Token::Close | Token::Invalid | Token::End => {
                    return self.fail_expecting(match depth {
                        0 => "a keyword or an operand",
                        _ => "a closing bracket",
                    });
                }
                _ => {}
            }
            self.advance();
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Skips a parenthesized group, if there is one.
    pub fn skip_arguments(&mut self) -> Result<()> {
        if self.text == "(" { self.skip_item() } else { Ok(()) }
    }

    /// Skips an attribute or a flag with its arguments, and returns its name.
    pub fn skip_keyword(&mut self) -> Result<&'a str> {
        let keyword = self.advance();
        let has_argument = match keyword {
            "align" | "cc" => self.token == Token::Number,
            _ => keyword.starts_with('"') && self.eat("="),
        };
        if has_argument { self.skip_item() } else { self.skip_arguments() }?;
        Ok(keyword)
    }

    pub fn skip_line(&mut self) -> Result<()> {
        while !self.is_at_line_end() {
            self.skip_item()?;
        }
        Ok(())
    }
}
