//! `ctype.h`, in the C locale.

use archeck_llvm::{Context, Library};

/// Unlike [`u8::is_ascii_whitespace`], it accepts a vertical tab.
pub const fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn define(library: &mut Library) {
    type Predicate = fn(&u8) -> bool;
    let classes: [(&str, Predicate); 15] = [
        ("isalnum", u8::is_ascii_alphanumeric),
        ("isalpha", u8::is_ascii_alphabetic),
        ("isascii", u8::is_ascii),
        ("isblank", |byte| b" \t".contains(byte)),
        ("iscntrl", u8::is_ascii_control),
        ("isdigit", u8::is_ascii_digit),
        ("isgraph", u8::is_ascii_graphic),
        ("ishexnumber", u8::is_ascii_hexdigit),
        ("islower", u8::is_ascii_lowercase),
        ("isnumber", u8::is_ascii_digit),
        ("isprint", |byte| (b' '..=b'~').contains(byte)),
        ("ispunct", u8::is_ascii_punctuation),
        ("isspace", is_space),
        ("isupper", u8::is_ascii_uppercase),
        ("isxdigit", u8::is_ascii_hexdigit),
    ];
    for (name, is_member) in classes {
        library.function(name, move |context: &Context, code: i32| {
            // Darwin looks these up in its Unicode tables.
            if code > 0xff && name != "isascii" {
                return Err(context.report_unsupported(format!("`{name}` of a wide character")));
            }
            Ok(i32::from(u8::try_from(code).is_ok_and(|byte| is_member(&byte))))
        });
    }
    for (name, convert) in
        [("tolower", u8::to_ascii_lowercase as fn(&u8) -> u8), ("toupper", u8::to_ascii_uppercase)]
    {
        library.function(name, move |_: &Context, code: i32| {
            Ok(u8::try_from(code).map_or(code, |byte| convert(&byte).into()))
        });
    }
    library.function("toascii", |_: &Context, code: i32| Ok(code & 0x7f));
}
