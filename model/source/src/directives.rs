//! The `// expect:` and `// flags:` comment lines of a source file.

use std::path::Path;

use archeck_base::{Error, Expectation, FindingKind, Span, quote};

use crate::files::has_extension;
use crate::flags::Flag;

/// Parses the `// expect:` line of `text`, or its `; expect:` line if `path` is a `.ll` file.
/// The default is `clean`.
pub fn parse_expectation(path: &Path, text: &str) -> Result<Expectation, Error> {
    let marker = if has_extension(path, "ll") { ";" } else { "//" };
    let mut values = iter_values(text, marker, "expect:");
    let mut expectation = Expectation::CLEAN;
    if let Some(value) = values.next().filter(|&value| value != "clean") {
        for word in value.split('|').map(str::trim) {
            expectation.insert(parse_kind(word, get_span(text, word))?);
        }
    }
    match values.next() {
        Some(value) => Err(Error::new(get_span(text, value), "duplicate `expect:` directive")
            .or_help("write alternatives on one line, as `KIND | KIND`")),
        None => Ok(expectation),
    }
}

pub(crate) fn parse_kind(word: &str, span: Span) -> Result<FindingKind, Error> {
    let choices = FindingKind::NAMES.iter().copied().chain(["clean"]);
    word.parse().map_err(|_| match word {
        "clean" => Error::new(span, "`clean` cannot have alternatives"),
        "" => Error::new(span, "expected a finding kind or `clean`"),
        _ => Error::unknown(span, "finding kind", word, choices)
            .or_help(format!("the kinds are {}", FindingKind::NAMES.join(", "))),
    })
}

/// Parses the `// flags:` lines of `text`, whose paths are relative to `directory`.
///
/// A linked file is often third-party code, so there a line that starts with no option is prose.
pub(crate) fn parse_flags(
    text: &str,
    directory: &Path,
    is_linked: bool,
) -> Result<Vec<Flag>, Error> {
    let mut flags = Vec::new();
    for value in iter_values(text, "//", "flags:") {
        if is_linked && !value.starts_with('-') {
            continue;
        }
        let line_span = get_span(text, value);
        let words = shlex::split(value)
            .ok_or_else(|| Error::new(line_span, "unterminated quote in `flags:`"))?;
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            flags.push(Flag::parse(word, &mut words, directory).ok_or_else(|| {
                let token = value.split_whitespace().find(|&token| token == word);
                let span = token.map_or(line_span, |token| get_span(text, token));
                Error::new(span, format!("{} is not allowed in `flags:`", quote(word))).or_help(
                    "`flags:` takes defines, includes, warnings and language modes, each with \
                     a valid value; pass other options after `--` on the command line",
                )
            })?);
        }
    }
    Ok(flags)
}

/// Yields what follows `marker` and `key` on each line that starts with them.
fn iter_values<'a>(text: &'a str, marker: &str, key: &str) -> impl Iterator<Item = &'a str> {
    text.trim_start_matches('\u{feff}').split(['\n', '\r']).filter_map(move |line| {
        Some(line.trim_start().strip_prefix(marker)?.trim_start().strip_prefix(key)?.trim())
    })
}

/// Returns the range of `slice`, which is a subslice of `text`.
pub(crate) fn get_span(text: &str, slice: &str) -> Span {
    let start = slice.as_ptr().addr() - text.as_ptr().addr();
    Span { start: start as u32, end: (start + slice.len()) as u32 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn get_text(text: &str, span: Span) -> &str {
        &text[span.start as usize..span.end as usize]
    }

    #[test]
    fn parses_expectations() {
        for (path, text, expected) in [
            ("a.m", "int x;", "clean"),
            ("a.c", "// expect: clean", "clean"),
            ("a.m", "\u{feff}//\texpect: leak \r\n", "leak"),
            ("a.ll", "; expect: deadlock", "deadlock"),
        ] {
            assert_eq!(parse_expectation(Path::new(path), text).unwrap().to_string(), expected);
        }
        let both = parse_expectation(Path::new("a.m"), "// expect: leak|deadlock").unwrap();
        assert!(both.contains(FindingKind::Leak) && both.contains(FindingKind::Deadlock));
    }

    #[test]
    fn locates_invalid_expectations() {
        for (text, expected, help) in [
            ("// é\n// expect: leak | dedlock", "dedlock", "`deadlock`"),
            ("// expect: leak | clean", "clean", ""),
            ("// expect: leak |", "", ""),
            ("// expect: clean\n// expect: leak", "leak", "one line"),
        ] {
            let error = parse_expectation(Path::new("a.m"), text).unwrap_err();
            assert_eq!(get_text(text, error.span), expected);
            assert!(error.help.unwrap_or_default().contains(help));
        }
    }

    #[test]
    fn formats_allowed_flags() {
        let text = "// flags: -D N=2 -I 'a b' -Wall\n// flags: -fno-objc-arc -std=c11 -I@x";
        let flags = parse_flags(text, Path::new(""), false).unwrap();
        let arguments: Vec<_> = flags.iter().flat_map(Flag::to_arguments).collect();
        let expected = ["-DN=2", "-I", "a b", "-Wall", "-fno-objc-arc", "-std=c11", "-I", "./@x"];
        assert_eq!(arguments, expected);
    }

    #[test]
    fn refuses_other_flags() {
        let refused = "-Wl,-x|-Wp,-MD,x|-Wa,x|@x|-Xclang -load|-fplugin=x|-fpass-plugin=x|-MF x|\
            -o x|-fmodules|-fmodules-cache-path=x|-O2|-target x|-include-pch x|-D@x|-D @x|-U @x|\
            -I -o|-I|-ivfsoverlay x|--config=x|-Bx|other.m|-ftime-trace|-save-temps";
        for flags in refused.split('|') {
            let text = format!("// flags: -DA {flags}");
            let error = parse_flags(&text, Path::new(""), true).unwrap_err();
            assert_eq!(Some(get_text(&text, error.span)), flags.split(' ').next());
        }
    }

    #[test]
    fn prose_is_ignored_only_in_linked_files() {
        let text = "// flags: the caller's bit mask";
        assert_eq!(parse_flags(text, Path::new(""), true), Ok(vec![]));
        assert!(parse_flags(text, Path::new(""), false).is_err());
    }
}
