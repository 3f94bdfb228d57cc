//! `sscanf`.

use archeck_llvm::{Context, Library, Pointer, Variadic};
use archeck_objc::Run;

use super::characters::is_space;
use super::numbers::{parse_float, parse_integer};

const EOF: i32 = -1;

/// The part of a format from after a `%` to its conversion character.
struct Conversion<'a> {
    is_suppressed: bool,
    width: Option<usize>,
    modifier: &'a [u8],
    character: u8,
    /// For `%[`, the text between the brackets.
    set: &'a [u8],
}

pub fn define(library: &mut Library) {
    library.function("sscanf", scan).function(
        "vsscanf",
        |context: &Context, input: Pointer, format: Pointer, list: Pointer| {
            scan(context, input, format, Variadic::from_list(list))
        },
    );
}

/// Removes the longest prefix whose bytes are all accepted, and returns it.
fn take_prefix<'a>(text: &mut &'a [u8], accept: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (prefix, rest) = text.split_at(text.iter().take_while(|it| accept(it)).count());
    *text = rest;
    prefix
}

fn scan(context: &Context, input: Pointer, format: Pointer, mut targets: Variadic) -> Run<i32> {
    let (text, format) = (context.read_c_string(input)?, context.read_c_string(format)?);
    let (mut input, mut format) = (&text[..], &format[..]);
    // The count of assignments, once some conversion has succeeded.
    let mut count = None;
    while let Some(&byte) = format.split_off_first() {
        if is_space(&byte) {
            take_prefix(&mut input, is_space);
            continue;
        }
        let conversion = (byte == b'%').then(|| Conversion::parse(&mut format));
        let character = conversion.as_ref().map(|it| it.character);
        if character.is_some_and(|it| !b"c[n".contains(&it)) {
            take_prefix(&mut input, is_space);
        }
        if input.is_empty() && character != Some(b'n') {
            return Ok(count.unwrap_or(EOF));
        }
        let Some(conversion) = conversion.filter(|it| it.character != b'%') else {
            if input.split_off_first() != Some(&byte) {
                break;
            }
            continue;
        };
        let Some((length, bytes)) = conversion.convert(context, input, text.len() - input.len())?
        else {
            break;
        };
        input = &input[length..];
        if !conversion.is_suppressed {
            context.write_bytes(targets.take_next(context)?, &bytes)?;
        }
        if conversion.character != b'n' {
            *count.get_or_insert(0) += i32::from(!conversion.is_suppressed);
        }
    }
    Ok(count.unwrap_or(0))
}

impl<'a> Conversion<'a> {
    fn parse(format: &mut &'a [u8]) -> Self {
        let is_suppressed = !take_prefix(format, |it| *it == b'*').is_empty();
        let width = parse_integer(take_prefix(format, u8::is_ascii_digit), 10, false);
        let width = width.map(|it| it.value as usize).filter(|&width| width > 0);
        let modifier = take_prefix(format, |it| b"hlLqjzt".contains(it));
        let (character, mut set) = (format.split_off_first().copied().unwrap_or(0), &[][..]);
        if character == b'[' {
            // A bracket that comes first is a member.
            let start = 1 + usize::from(format.starts_with(b"^"));
            let length = format.iter().skip(start).position(|&it| it == b']');
            (set, *format) = format.split_at(length.map_or(format.len(), |it| start + it));
            format.split_off_first();
        }
        Self { is_suppressed, width, modifier, character, set }
    }

    fn is_in_set(&self, byte: u8) -> bool {
        let mut set = self.set.strip_prefix(b"^").unwrap_or(self.set);
        let is_negated = set.len() < self.set.len();
        loop {
            let (range, rest) = match set {
                [first, b'-', last, rest @ ..] if first <= last => (*first..=*last, rest),
                [only, rest @ ..] => (*only..=*only, rest),
                [] => return is_negated,
            };
            if range.contains(&byte) {
                return !is_negated;
            }
            set = rest;
        }
    }

    /// The length of the input that matches, and the bytes to store. `position` is for `%n`.
    fn convert(
        &self,
        context: &Context,
        input: &[u8],
        position: usize,
    ) -> Run<Option<(usize, Vec<u8>)>> {
        let mut field = &input[..input.len().min(self.width.unwrap_or(usize::MAX))];
        let size = match self.modifier {
            b"hh" => 1,
            b"h" => 2,
            b"" if self.character != b'p' => 4,
            _ => 8,
        };
        let encode = |length, bits: u64| (length, bits.to_le_bytes()[..size].to_vec());
        let convert_integer = |base, is_signed| {
            parse_integer(field, base, is_signed).map(|it| encode(it.length, it.value))
        };
        let terminate =
            |text: &[u8]| (!text.is_empty()).then(|| (text.len(), [text, &[0]].concat()));
        Ok(match (self.character, self.modifier) {
            (b'd', _) => convert_integer(10, true),
            (b'i', _) => convert_integer(0, true),
            (b'u', _) => convert_integer(10, false),
            (b'o', _) => convert_integer(8, false),
            (b'x' | b'X' | b'p', _) => convert_integer(16, false),
            (b'a' | b'e'..=b'g' | b'A' | b'E'..=b'G', b"" | b"l" | b"L") => {
                parse_float(field, size == 8).map(|it| encode(it.length, it.value))
            }
            (b'n', _) => Some(encode(0, position as u64)),
            (b'c', b"") => {
                let length = field.len().min(self.width.unwrap_or(1));
                Some((length, field[..length].to_vec()))
            }
            (b's', b"") => terminate(take_prefix(&mut field, |it| !is_space(it))),
            (b'[', b"") => terminate(take_prefix(&mut field, |&it| self.is_in_set(it))),
            (character, modifier) => {
                let (modifier, character) = (modifier.escape_ascii(), character.escape_ascii());
                let name = format!("the `sscanf` conversion `%{modifier}{character}`");
                return Err(context.report_unsupported(name));
            }
        })
    }
}
