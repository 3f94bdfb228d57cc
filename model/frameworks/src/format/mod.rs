//! Formats text as `printf` and `stringWithFormat:` do.

mod floats;

use archeck_llvm::{Context, Id, Pointer, Variadic};
use archeck_objc::Run;
use archeck_objc::frames::count_instructions;
use archeck_objc::memory::reserve_contents;

pub use self::floats::format_magnitude;
use crate::text::read_units;

/// A longer field counts toward the memory limit.
const MAX_UNRESERVED_LENGTH: usize = 256;
const NULL_TEXT: &[u8] = b"(null)";

/// Expands a format. `%@` is allowed only if it `accepts_objects`. The result is UTF-8 if its parts are.
pub fn format_bytes(
    context: &Context,
    format: &[u8],
    arguments: &mut Variadic,
    accepts_objects: bool,
) -> Run<Vec<u8>> {
    let (words, mut output) = (Vec::new(), Vec::new());
    let mut formatter =
        Formatter { context, rest: format, arguments, words, next_index: 0, accepts_objects };
    while let Some(&byte) = formatter.rest.split_off_first() {
        match byte {
            b'%' => output.extend(formatter.expand_specification()?),
            _ => output.push(byte),
        }
    }
    count_instructions(context.host, output.len() as u64).map(|()| output)
}

/// Expands the string `format` to UTF-16.
pub fn format_units(context: &Context, format: Id, mut arguments: Variadic) -> Run<Vec<u16>> {
    let format = encode_wtf8(&read_units(context, format)?);
    format_bytes(context, &format, &mut arguments, true).map(|bytes| decode_wtf8(&bytes))
}

/// UTF-8, extended to the unpaired surrogates that a string can hold.
fn encode_wtf8(units: &[u16]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for character in char::decode_utf16(units.iter().copied()) {
        match character.map_err(|error| error.unpaired_surrogate()) {
            Ok(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            Err(unit) => {
                bytes.extend([0xed, 0x80 | (unit >> 6) as u8 & 0x3f, 0x80 | unit as u8 & 0x3f])
            }
        }
    }
    bytes
}

fn decode_wtf8(mut bytes: &[u8]) -> Vec<u16> {
    let mut units = Vec::new();
    while let Some(chunk) = bytes.utf8_chunks().next() {
        units.extend(chunk.valid().encode_utf16());
        bytes = match &bytes[chunk.valid().len()..] {
            [0xed, high @ 0xa0..=0xbf, low @ 0x80..=0xbf, rest @ ..] => {
                units.push(0xd000 | u16::from(high & 0x3f) << 6 | u16::from(low & 0x3f));
                rest
            }
            rest => {
                units.extend((!rest.is_empty()).then_some(char::REPLACEMENT_CHARACTER as u16));
                &rest[chunk.invalid().len()..]
            }
        };
    }
    units
}

/// What precedes a conversion character.
#[derive(Default)]
struct Specification {
    position: Option<usize>,
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    /// The size of an integer argument.
    bit_count: u32,
}

impl Specification {
    fn has_flag(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn get_sign(&self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.has_flag(b'+') => "+",
            false if self.has_flag(b' ') => " ",
            false => "",
        }
    }

    /// Fills the width. Zeros go between `prefix` and `body`.
    fn pad_field(&self, prefix: &str, body: &[u8], allows_zeros: bool) -> Vec<u8> {
        let (prefix, count) =
            (prefix.as_bytes(), self.width.saturating_sub(prefix.len() + body.len()));
        if self.has_flag(b'-') {
            [prefix, body, &b" ".repeat(count)].concat()
        } else if allows_zeros && self.has_flag(b'0') {
            [prefix, &b"0".repeat(count), body].concat()
        } else {
            [&b" ".repeat(count), prefix, body].concat()
        }
    }

    fn format_integer(&self, conversion: u8, word: u64) -> Vec<u8> {
        let shift = if conversion == b'p' { 0 } else { 64 - self.bit_count };
        let (unsigned, signed) = (word << shift >> shift, (word << shift) as i64 >> shift);
        let has_prefix = self.has_flag(b'#') && unsigned != 0;
        let (prefix, mut digits) = match conversion {
            b'd' | b'i' => (self.get_sign(signed < 0), signed.unsigned_abs().to_string()),
            b'o' => ("", format!("{unsigned:o}")),
            b'p' => ("0x", format!("{unsigned:x}")),
            b'x' => (if has_prefix { "0x" } else { "" }, format!("{unsigned:x}")),
            b'X' => (if has_prefix { "0X" } else { "" }, format!("{unsigned:X}")),
            _ => ("", unsigned.to_string()),
        };
        if unsigned == 0 && self.precision == Some(0) {
            digits.clear();
        }
        digits.insert_str(0, &"0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())));
        if conversion == b'o' && self.has_flag(b'#') && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad_field(prefix, digits.as_bytes(), self.precision.is_none())
    }

    fn format_float(&self, conversion: u8, value: f64) -> Vec<u8> {
        let (style, sign) =
            (conversion.to_ascii_lowercase(), self.get_sign(value.is_sign_negative()));
        let mut field = if value.is_nan() {
            self.pad_field("", b"nan", false)
        } else if value.is_infinite() {
            self.pad_field(sign, b"inf", false)
        } else {
            let digits = format_magnitude(value.abs(), style, self.precision, self.has_flag(b'#'));
            let prefix = [sign, if style == b'a' { "0x" } else { "" }].concat();
            self.pad_field(&prefix, digits.as_bytes(), true)
        };
        if conversion.is_ascii_uppercase() {
            field.make_ascii_uppercase();
        }
        field
    }
}

struct Formatter<'a> {
    context: &'a Context<'a>,
    /// The part of the format that has not been parsed.
    rest: &'a [u8],
    arguments: &'a mut Variadic,
    /// The arguments that have been taken, for positional specifications.
    words: Vec<u64>,
    next_index: usize,
    accepts_objects: bool,
}

impl Formatter<'_> {
    fn take_argument(&mut self, position: Option<usize>) -> Run<u64> {
        let index = position.map_or(self.next_index, |position| position - 1);
        while self.words.len() <= index {
            self.words.push(self.arguments.take_next(self.context)?);
        }
        self.next_index = index + 1;
        Ok(self.words[index])
    }

    fn take_byte(&mut self, choices: &[u8]) -> Option<u8> {
        self.rest.first().filter(|byte| choices.contains(byte))?;
        self.rest.split_off_first().copied()
    }

    fn parse_number(&mut self) -> usize {
        std::iter::from_fn(|| self.take_byte(b"0123456789"))
            .fold(0, |number, digit| (number * 10 + usize::from(digit - b'0')).min(1 << 40))
    }

    /// Parses `N$`.
    fn parse_position(&mut self) -> Option<usize> {
        let (start, number) = (self.rest, self.parse_number());
        let position = self.take_byte(b"$").map(|_| number).filter(|&it| it > 0);
        self.rest = if position.is_some() { self.rest } else { start };
        position
    }

    /// Parses a width or a precision.
    fn parse_amount(&mut self) -> Run<i64> {
        if self.take_byte(b"*").is_none() {
            return Ok(self.parse_number() as i64);
        }
        let position = self.parse_position();
        self.take_argument(position).map(|word| (word as i32).into())
    }

    /// Skips the privacy annotation of `os_log`, which does not change what a debugger shows.
    fn skip_annotation(&mut self) {
        let mut annotations = ["{public}", "{private}", "{sensitive}"].into_iter();
        let rest = annotations.find_map(|it| self.rest.strip_prefix(it.as_bytes()));
        self.rest = rest.filter(|_| self.accepts_objects).unwrap_or(self.rest);
    }

    fn parse_specification(&mut self) -> Run<Specification> {
        self.skip_annotation();
        let position = self.parse_position();
        let mut flags: Vec<_> = std::iter::from_fn(|| self.take_byte(b"-+ #0'")).collect();
        let width = self.parse_amount()?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = match self.take_byte(b".") {
            Some(_) => usize::try_from(self.parse_amount()?).ok(),
            None => None,
        };
        let modifier: Vec<_> = std::iter::from_fn(|| self.take_byte(b"hlqLjzt")).collect();
        let bit_count = match &modifier[..] {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            _ => 64,
        };
        let width = width.unsigned_abs() as usize;
        Ok(Specification { position, flags, width, precision, bit_count })
    }

    /// Expands what follows a `%`.
    fn expand_specification(&mut self) -> Run<Vec<u8>> {
        let (context, start) = (self.context, self.rest);
        let specification = self.parse_specification()?;
        let Specification { position, width, precision, bit_count, .. } = specification;
        let Some(&conversion) = self.rest.split_off_first() else { return Ok(Vec::new()) };
        let is_text = matches!(conversion, b's' | b'S');
        self.reserve_length(width.max(precision.filter(|_| !is_text).unwrap_or(0)))?;
        let max_length = precision.map_or(u64::MAX, |it| it as u64);
        let is_wide = bit_count == 64 || conversion.is_ascii_uppercase();
        // Foundation's wide characters are `unichar`s, and the C library's are `wchar_t`s.
        let unit_size = if self.accepts_objects { 2 } else { 4 };
        let body = match conversion {
            b'%' => vec![b'%'],
            b'd' | b'i' | b'o' | b'p' | b'u' | b'x' | b'X' => {
                return Ok(specification.format_integer(conversion, self.take_argument(position)?));
            }
            b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                let value = f64::from_bits(self.take_argument(position)?);
                return Ok(specification.format_float(conversion, value));
            }
            b'c' | b'C' => match self.take_argument(position)? {
                word if is_wide => self.encode_wide(&[word])?,
                word => vec![word as u8],
            },
            b's' | b'S' => match Pointer(self.take_argument(position)?) {
                Pointer::NULL => NULL_TEXT.iter().copied().take(max_length as usize).collect(),
                address if is_wide => {
                    let words = (0..max_length)
                        .map(|index| address.offset(index * unit_size))
                        .map(|address| context.load_integer(address, unit_size as usize))
                        .take_while(|word| *word != Ok(0));
                    self.encode_wide(&words.collect::<Run<Vec<_>>>()?)?
                }
                address => context.read_c_string_prefix(address, max_length)?,
            },
            // Foundation does not pad an object.
            b'@' if self.accepts_objects => {
                let object = Id(self.take_argument(position)?);
                return self.describe_object(object);
            }
            _ => {
                let text = String::from_utf8_lossy(&start[..start.len() - self.rest.len()]);
                return Err(context.report_unsupported(format!("the format `%{text}`")));
            }
        };
        self.reserve_length(body.len())?;
        Ok(specification.pad_field("", &body, true))
    }

    fn reserve_length(&self, length: usize) -> Run {
        reserve_contents(self.context.host, length.saturating_sub(MAX_UNRESERVED_LENGTH) as u64)
    }

    fn encode_wide(&self, words: &[u64]) -> Run<Vec<u8>> {
        if !self.accepts_objects && words.iter().any(|&word| word as u32 > 0x7f) {
            return Err(self.context.report_unsupported("formatting a non-ASCII `wchar_t`"));
        }
        Ok(encode_wtf8(&words.iter().map(|&word| word as u16).collect::<Vec<_>>()))
    }

    fn describe_object(&self, object: Id) -> Run<Vec<u8>> {
        let bytes = match self.context.send(object, "description", ())? {
            Id::NIL => NULL_TEXT.to_vec(),
            description => encode_wtf8(&read_units(self.context, description)?),
        };
        self.reserve_length(bytes.len()).map(|()| bytes)
    }
}
