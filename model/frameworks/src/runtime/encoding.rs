//! Parses type encodings, and converts values between their bytes and the words of an arm64 call.

use archeck_llvm::{Context, Pointer, Words};
use archeck_objc::Run;

use super::handles::unpack_words;

const QUALIFIERS: [char; 8] = ['r', 'n', 'N', 'o', 'O', 'R', 'V', 'A'];
const MAX_DEPTH: u32 = 64;
const MAX_SIZE: u64 = 1 << 20;
/// The largest struct that is passed in integer registers.
const MAX_DIRECT_SIZE: u64 = 16;
const MAX_FLOAT_COUNT: u64 = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Type {
    /// Its encoding, with qualifiers and with no offset.
    pub text: String,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    pub size: u64,
    pub alignment: u64,
    /// The size of its members, if they are all of one floating-point type.
    float_size: Option<u64>,
    /// Whether the encoding omits part of it, as for a bit field or an incomplete struct.
    pub is_opaque: bool,
}

impl Layout {
    fn create_scalar(size: u64, is_float: bool) -> Self {
        Self {
            size,
            alignment: size.max(1),
            float_size: is_float.then_some(size),
            is_opaque: false,
        }
    }

    fn create_opaque() -> Self {
        Self { is_opaque: true, ..Self::create_scalar(0, false) }
    }

    fn repeat(self, count: u64) -> Option<Self> {
        Some(Self { size: self.size.checked_mul(count).filter(|&it| it <= MAX_SIZE)?, ..self })
    }
}

impl Type {
    /// Parses the first type in `text`, and skips it and its offset.
    pub fn take(text: &mut &str) -> Option<Self> {
        let start = *text;
        let mut layout = take_layout(text, 0)?;
        let encoding = &start[..start.len() - text.len()];
        *text = text.trim_start_matches(|it: char| it.is_ascii_digit() || it == '-' || it == '+');
        layout.size = layout.size.next_multiple_of(layout.alignment);
        Some(Self { text: encoding.to_owned(), layout })
    }

    /// Parses a method's result and arguments. Gives nothing unless all their layouts are known.
    pub fn parse_list(mut text: &str) -> Option<Vec<Self>> {
        let mut types = Vec::new();
        while !text.is_empty() {
            let mut next = Self::take(&mut text).filter(|it| !it.layout.is_opaque)?;
            if next.get_code() == '[' {
                // An array parameter is a pointer.
                next.layout = Layout::create_scalar(8, false);
            }
            types.push(next);
        }
        Some(types).filter(|it| !it.is_empty())
    }

    pub fn get_unqualified_text(&self) -> &str {
        self.text.trim_start_matches(QUALIFIERS)
    }

    /// The character that names its kind, such as `@` or `{`.
    pub fn get_code(&self) -> char {
        self.get_unqualified_text().chars().next().unwrap_or('v')
    }

    /// How many of its bytes each word of a call holds, unless it is passed by address.
    fn find_word_width(&self) -> Option<usize> {
        match self.layout {
            Layout { size, float_size: Some(width), .. } if size <= MAX_FLOAT_COUNT * width => {
                Some(width as usize)
            }
            Layout { size, .. } => (size <= MAX_DIRECT_SIZE).then_some(8),
        }
    }

    pub fn is_indirect(&self) -> bool {
        self.find_word_width().is_none()
    }

    /// Takes a value from the front of a call's words.
    pub fn take_value(&self, context: &Context, words: &mut &[u64]) -> Run<Vec<u8>> {
        let mut take_word = || words.split_off_first().copied().unwrap_or(0);
        let Some(width) = self.find_word_width() else {
            return context.read_bytes(Pointer(take_word()), self.layout.size);
        };
        let bytes = std::iter::repeat_with(take_word)
            .flat_map(|it| it.to_le_bytes().into_iter().take(width));
        Ok(bytes.take(self.layout.size as usize).collect())
    }

    /// The words of a value that is not passed by address.
    pub fn split_value(&self, bytes: &[u8]) -> Words {
        unpack_words(bytes, self.find_word_width().unwrap_or(8)).collect()
    }
}

/// Calls `callee` with the words of a call and a result address, and returns the result's bytes.
/// `words` are followed by `arguments`.
pub fn call_with_values(
    context: &Context,
    mut words: Words,
    arguments: &[(&Type, &[u8])],
    result: &Type,
    callee: &dyn Fn(Words, u64) -> Run<Words>,
) -> Run<Vec<u8>> {
    for (index, &(argument, bytes)) in arguments.iter().enumerate() {
        if argument.is_indirect() {
            return context.with_local(argument.layout.size, |copy| {
                context.write_bytes(copy, bytes)?;
                words.push(copy.0);
                call_with_values(context, words, &arguments[index + 1..], result, callee)
            });
        }
        words.extend(argument.split_value(bytes));
    }
    if !result.is_indirect() {
        return result.take_value(context, &mut &callee(words, 0)?[..]);
    }
    context.with_local(result.layout.size, |address| {
        callee(words, address.0)?;
        context.read_bytes(address, result.layout.size)
    })
}

fn take_number(text: &mut &str) -> Option<u64> {
    let (digits, rest) =
        text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    *text = rest;
    digits.parse().ok()
}

/// Skips a class name or a field name in quotes, if `text` starts with one.
fn skip_name(text: &mut &str) -> Option<()> {
    if let Some(rest) = text.strip_prefix('"') {
        *text = rest.split_once('"')?.1;
    }
    Some(())
}

fn take_layout(text: &mut &str, depth: u32) -> Option<Layout> {
    let mut characters = text.trim_start_matches(QUALIFIERS).chars();
    let code = characters.next().filter(|_| depth < MAX_DEPTH)?;
    *text = characters.as_str();
    let size = match code {
        'v' => 0,
        'c' | 'C' | 'B' => 1,
        's' | 'S' => 2,
        'i' | 'I' | 'l' | 'L' | 'f' => 4,
        'q' | 'Q' | 'd' | 'D' | '*' | '#' | ':' | '?' => 8,
        't' | 'T' => 16,
        '^' => take_layout(text, depth + 1).map(|_| 8)?,
        '@' => skip_object_details(text, depth).map(|()| 8)?,
        'b' => return take_number(text).map(|_| Layout::create_opaque()),
        'j' => return take_layout(text, depth + 1)?.repeat(2),
        '[' => {
            let (count, element) = (take_number(text)?, take_layout(text, depth + 1)?);
            *text = text.strip_prefix(']')?;
            return element.repeat(count);
        }
        '{' => return take_members(text, '}', depth),
        '(' => return take_members(text, ')', depth),
        _ => return None,
    };
    Some(Layout::create_scalar(size, matches!(code, 'f' | 'd' | 'D')))
}

/// Skips what follows `@`: a class name, or a block's `?` and signature.
fn skip_object_details(text: &mut &str, depth: u32) -> Option<()> {
    let Some(rest) = text.strip_prefix('?') else {
        // In a struct, the quotes may instead name the next field, whose type then follows.
        return skip_name(text);
    };
    *text = rest;
    if let Some(signature) = text.strip_prefix('<') {
        *text = signature;
        while !text.starts_with('>') {
            take_layout(text, depth + 1)?;
        }
        *text = &text[1..];
    }
    Some(())
}

/// Parses a struct or a union, from its name to the `closer` that ends it.
fn take_members(text: &mut &str, closer: char, depth: u32) -> Option<Layout> {
    *text = &text[text.find(['=', closer])?..];
    let mut layout = match text.strip_prefix('=') {
        Some(rest) => {
            *text = rest;
            Layout::create_scalar(0, false)
        }
        None => Layout::create_opaque(),
    };
    while !text.starts_with(closer) {
        skip_name(text)?;
        let member = take_layout(text, depth + 1)?;
        let offset = if closer == '}' { layout.size.next_multiple_of(member.alignment) } else { 0 };
        layout = Layout {
            size: layout.size.max(offset + member.size),
            alignment: layout.alignment.max(member.alignment),
            float_size: member
                .float_size
                .filter(|&it| layout.size == 0 || layout.float_size == Some(it)),
            is_opaque: layout.is_opaque || member.is_opaque,
        }
        .repeat(1)?;
    }
    *text = &text[1..];
    Some(Layout { size: layout.size.next_multiple_of(layout.alignment), ..layout })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layouts_follow_the_arm64_rules() {
        for (mut text, size, word_width) in [
            ("{CGRect={CGPoint=dd}{CGSize=dd}}", 32, Some(8)),
            ("{Color=[3f]}", 12, Some(4)),
            ("{Mixed=fd}", 16, Some(8)),
            ("{Five=[5f]}", 20, None),
            ("{Padded=cqc}", 24, None),
            ("(Number=cd)", 8, Some(8)),
            ("{Named=\"object\"@\"count\"i}", 16, Some(8)),
            ("r^{Opaque}", 8, Some(8)),
            ("@?<v@?@\"NSString\">", 8, Some(8)),
        ] {
            let parsed = Type::take(&mut text).unwrap();
            assert_eq!(
                (parsed.layout.size, parsed.find_word_width(), text),
                (size, word_width, "")
            );
        }
    }

    #[test]
    fn malformed_and_opaque_lists_are_rejected() {
        let deep = "^".repeat(1000) + "i";
        for text in
            ["", "{a=i", "[3", "v@:{a=b3}", "é", "[99999999999[99999999999i]]", "@\"a", &deep]
        {
            assert_eq!(Type::parse_list(text), None, "{text}");
        }
    }
}
