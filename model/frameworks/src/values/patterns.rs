//! Matches regular expressions. Foundation's syntax is ICU's, so a pattern or a text for which
//! `regex_lite` could give a different result is unsupported.

use std::ops::Range as Indexes;

use archeck_llvm::Context;
use archeck_objc::Run;
use archeck_objc::frames::count_instructions;
use archeck_objc::memory::reserve_contents;
use regex_lite::{Regex, RegexBuilder};

/// The bits of `NSRegularExpressionOptions`.
pub const CASE_INSENSITIVE: u64 = 1;
pub const IGNORE_METACHARACTERS: u64 = 4;
pub const DOT_MATCHES_LINE_SEPARATORS: u64 = 8;
pub const ANCHORS_MATCH_LINES: u64 = 16;

const MAX_COMPILED_SIZE: usize = 1 << 17;
/// ICU's line terminators other than `\n`.
const LINE_TERMINATORS: [char; 6] = ['\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];

/// The UTF-16 indexes of each capture group that matched. Group 0 is the whole match.
pub type Match = Vec<Option<Indexes<usize>>>;

pub struct Pattern {
    regex: Regex,
    sensitivity: Sensitivity,
}

/// The kinds of text that the two syntaxes match differently with one pattern.
#[derive(Default)]
struct Sensitivity {
    non_ascii: bool,
    line_terminators: bool,
    final_newline: bool,
}

impl Pattern {
    pub fn compile(context: &Context, source: &str, options: u64) -> Run<Self> {
        let escaped_source = (options & IGNORE_METACHARACTERS != 0).then(|| escape_pattern(source));
        let source = escaped_source.as_deref().unwrap_or(source);
        count_instructions(context.host, 16 * source.len() as u64)?;
        let pattern = analyze_syntax(source, options).and_then(|sensitivity| {
            let regex = RegexBuilder::new(source)
                .case_insensitive(options & CASE_INSENSITIVE != 0)
                .dot_matches_new_line(options & DOT_MATCHES_LINE_SEPARATORS != 0)
                .multi_line(options & ANCHORS_MATCH_LINES != 0)
                .size_limit(MAX_COMPILED_SIZE)
                .build();
            Some(Self { regex: regex.ok()?, sensitivity })
        });
        pattern
            .ok_or_else(|| context.report_unsupported(format!("the regular expression `{source}`")))
    }

    /// The number of capture groups, without group 0.
    pub fn get_group_count(&self) -> usize {
        self.regex.captures_len() - 1
    }

    /// The first `max_count` matches within `indexes` of `units`. With `is_anchored`, each must start
    /// where the previous one ends.
    pub fn list_matches(
        &self,
        context: &Context,
        units: &[u16],
        indexes: Indexes<usize>,
        is_anchored: bool,
        max_count: usize,
    ) -> Run<Vec<Match>> {
        let text = String::from_utf16(&units[indexes.clone()]).ok().filter(|it| self.supports(it));
        let text = text.ok_or_else(|| {
            context.report_unsupported(format!(
                "the regular expression `{}` on non-ASCII text or on these line terminators",
                self.regex.as_str()
            ))
        })?;
        let convert_offset = |offset: usize| indexes.start + text[..offset].encode_utf16().count();
        let (mut matches, mut offset) = (Vec::new(), 0);
        while matches.len() < max_count && offset <= text.len() {
            let cost = text.len() * (self.regex.as_str().len() + 1) / 16;
            count_instructions(context.host, cost as u64)?;
            let Some(groups) = self.regex.captures_at(&text, offset) else { break };
            let whole = groups.get(0).expect("group 0 always matches");
            if is_anchored && whole.start() != offset {
                break;
            }
            reserve_contents(context.host, 24 * groups.len() as u64)?;
            let convert_group =
                |it: regex_lite::Match| convert_offset(it.start())..convert_offset(it.end());
            matches.push(groups.iter().map(|it| it.map(convert_group)).collect());
            offset = whole.end();
            if whole.is_empty() {
                offset += text[offset..].chars().next().map_or(1, char::len_utf8);
            }
        }
        Ok(matches)
    }

    fn supports(&self, text: &str) -> bool {
        let Sensitivity { non_ascii, line_terminators, final_newline } = self.sensitivity;
        !(non_ascii && !text.is_ascii()
            || line_terminators && text.contains(LINE_TERMINATORS)
            || final_newline && text.ends_with('\n'))
    }
}

/// Returns `None` if `source` has syntax that means something else to `regex_lite`.
fn analyze_syntax(source: &str, options: u64) -> Option<Sensitivity> {
    let is_multiline = options & ANCHORS_MATCH_LINES != 0;
    let mut ignores_case = options & CASE_INSENSITIVE != 0;
    let (mut sensitivity, mut is_in_class) = (Sensitivity::default(), false);
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match character {
            '\\' => match characters.next()? {
                '<' | '>' | 'v' => return None,
                'b' | 'B' if rest[1..].starts_with('{') => return None,
                'b' | 'B' | 'd' | 'D' | 's' | 'S' | 'w' | 'W' => sensitivity.non_ascii = true,
                _ => {}
            },
            '[' if is_in_class || rest.starts_with([':', ']']) || rest.starts_with("^]") => {
                return None;
            }
            '[' | ']' => is_in_class = character == '[',
            _ if is_in_class => {}
            // A possessive quantifier, or two quantifiers.
            '*' | '+' | '?' | '}' if rest.starts_with(['*', '+', '{']) => return None,
            '(' if rest.starts_with("?i)") || rest.starts_with("?i:") => ignores_case = true,
            '(' if rest.starts_with('?') && !rest[1..].starts_with([':', '<']) => return None,
            '.' => sensitivity.line_terminators = true,
            '^' | '$' if character == '$' || is_multiline => {
                sensitivity.line_terminators = true;
                sensitivity.final_newline |= (character == '^') == is_multiline;
            }
            _ => {}
        }
    }
    sensitivity.non_ascii |= ignores_case;
    (!source.is_empty() && (source.is_ascii() || !ignores_case)).then_some(sensitivity)
}

/// A pattern that matches only `text`.
pub fn escape_pattern(text: &str) -> String {
    let get_escape = |character| "$()*+./?[\\^{|}".contains(character).then_some('\\');
    text.chars().flat_map(|it| get_escape(it).into_iter().chain([it])).collect()
}

/// `units` with `template` for each of `matches`. In it, `$N` is group N and `\` escapes.
pub fn replace_with_template(
    context: &Context,
    units: &[u16],
    matches: &[Match],
    template: &[u16],
) -> Run<Vec<u16>> {
    let get_digit = |unit: &u16| char::from_u32((*unit).into())?.to_digit(10).map(|it| it as usize);
    let (mut result, mut end) = (Vec::new(), 0);
    for groups in matches {
        let whole = groups[0].clone().expect("group 0 always matches");
        result.extend(&units[end..whole.start]);
        end = whole.end;
        reserve_contents(context.host, 2 * template.len() as u64)?;
        let mut rest = template.iter().peekable();
        while let Some(&unit) = rest.next() {
            if unit == u16::from(b'\\') {
                result.extend(rest.next());
            } else if unit == u16::from(b'$')
                && rest.peek().is_some_and(|it| get_digit(it).is_some())
            {
                // It has at most as many digits as the highest group's number.
                let digits =
                    std::iter::from_fn(|| get_digit(rest.next_if(|it| get_digit(it).is_some())?));
                let digit_count = (groups.len() - 1).to_string().len();
                let number = digits.take(digit_count).fold(0, |number, digit| 10 * number + digit);
                let group = groups.get(number).cloned().flatten().unwrap_or_default();
                reserve_contents(context.host, 2 * group.len() as u64)?;
                result.extend(&units[group]);
            } else {
                result.push(unit);
            }
        }
    }
    result.extend(&units[end..]);
    Ok(result)
}
