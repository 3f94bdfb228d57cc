//! Finds what a source text refers to outside itself, in every branch of every `#if`.

use std::ops::Range;

#[derive(Debug, PartialEq, Eq)]
pub enum Reference {
    /// The operand of `#include`, `#import` or `__has_include`.
    Header(String),
    /// `@import Name.Submodule;`, with its top-level name.
    Module { name: String, range: Range<usize> },
    /// An input that scanning cannot determine: a header named by a macro, or the time.
    Unknown,
}

pub fn find_references(text: &[u8]) -> Vec<Reference> {
    let mut scanner = Scanner { text, offset: 0 };
    let mut references = Vec::new();
    let mut previous_word: &[u8] = b"";
    while let Some(byte) = scanner.skip_trivia() {
        let start = scanner.offset;
        let word = scanner.take_word();
        match word {
            b"" => {
                scanner.offset += 1;
                match byte {
                    b'"' | b'\'' => scanner.skip_literal(byte),
                    b'@' => references.extend(scanner.take_module(start)),
                    b'#' => {
                        previous_word = scanner.take_word();
                        if let b"include" | b"include_next" | b"import" | b"embed" = previous_word {
                            references.push(scanner.take_header());
                        }
                    }
                    _ => {}
                }
                continue;
            }
            _ if matches!(previous_word, b"defined" | b"ifdef" | b"ifndef" | b"define") => {}
            b"__has_include" | b"__has_include_next" | b"__has_embed" => {
                let is_call = scanner.take_byte(b'(');
                references.push(if is_call { scanner.take_header() } else { Reference::Unknown });
            }
            b"__DATE__" | b"__TIME__" | b"__TIMESTAMP__" => references.push(Reference::Unknown),
            _ => {}
        }
        previous_word = word;
    }
    references
}

struct Scanner<'a> {
    text: &'a [u8],
    offset: usize,
}

impl<'a> Scanner<'a> {
    fn get_rest(&self) -> &'a [u8] {
        self.text.get(self.offset..).unwrap_or_default()
    }

    fn take_while(&mut self, predicate: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.get_rest();
        let length = rest.iter().take_while(|&&byte| predicate(byte)).count();
        self.offset += length;
        &rest[..length]
    }

    /// Skips white space, line continuations and comments, and returns the next byte.
    fn skip_trivia(&mut self) -> Option<u8> {
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace() || byte == b'\\');
            match self.get_rest() {
                [b'/', b'/', ..] => _ = self.take_while(|byte| !matches!(byte, b'\n' | b'\r')),
                [b'/', b'*', rest @ ..] => {
                    let length = rest.windows(2).position(|pair| pair == b"*/");
                    self.offset += length.unwrap_or(rest.len()) + 4;
                }
                rest => return rest.first().copied(),
            }
        }
    }

    fn skip_literal(&mut self, quote: u8) {
        while let Some(&byte) = self.get_rest().first() {
            self.offset += if byte == b'\\' { 2 } else { 1 };
            if byte == quote || byte == b'\n' {
                break;
            }
        }
    }

    fn take_word(&mut self) -> &'a [u8] {
        self.skip_trivia();
        self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii())
    }

    fn take_byte(&mut self, expected: u8) -> bool {
        let is_present = self.skip_trivia() == Some(expected);
        self.offset += usize::from(is_present);
        is_present
    }

    fn take_header(&mut self) -> Reference {
        let terminator = match self.skip_trivia() {
            Some(b'<') => b'>',
            Some(b'"') => b'"',
            _ => return Reference::Unknown,
        };
        self.offset += 1;
        let name = self.take_while(|byte| byte != terminator && byte != b'\n');
        self.offset += 1;
        str::from_utf8(name).map_or(Reference::Unknown, |name| Reference::Header(name.to_owned()))
    }

    fn take_module(&mut self, start: usize) -> Option<Reference> {
        if self.take_word() != b"import" {
            return None;
        }
        let name = str::from_utf8(self.take_word()).ok()?.to_owned();
        while self.take_byte(b'.') {
            self.take_word();
        }
        self.take_byte(b';').then_some(Reference::Module { name, range: start..self.offset })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skips_comments_and_literals() {
        let text = b"@import A.B; // @import C;\n/* #import <d.h> */ @\"@import E;\" '\"'\n\
            # include /**/ \"f.h\"\n#if defined(__has_include) && __has_include (<G/h.h>)";
        let expected = [
            Reference::Module { name: "A".into(), range: 0..12 },
            Reference::Header("f.h".into()),
            Reference::Header("G/h.h".into()),
        ];
        assert_eq!(find_references(text), expected);
    }

    #[test]
    fn reports_unknown_inputs() {
        for text in ["#include NAME", "#define HAS __has_include", "__has_include(x)", "__TIME__"] {
            assert_eq!(find_references(text.as_bytes()), [Reference::Unknown], "{text}");
        }
        assert_eq!(find_references(b"#define __has_include(x) 0\n/*"), []);
    }
}
