//! `NSNumberFormatter` with no style or the decimal style, in US English.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};

use super::numbers::{Number, read_number};
use crate::text::{read_text, return_string};

const NO_STYLE: u64 = 0;
const DECIMAL_STYLE: u64 = 1;
/// The decimal digits that a `double` always preserves.
const EXACT_DIGIT_COUNT: usize = 15;

#[derive(Default, Hash)]
struct Style(u64);

impl Contents for Style {}

pub fn define(library: &mut Library) {
    library
        .class("NSNumberFormatter", Some("NSFormatter"))
        .method("numberStyle", get_style)
        .method("setNumberStyle:", |context: &Context, this: Id, style: u64| {
            if !matches!(style, NO_STYLE | DECIMAL_STYLE) {
                return Err(context.report_unsupported(format!("the number style {style}")));
            }
            context.write(this, Sharing::Synchronized, |it| *it = Style(style))
        })
        .method("stringFromNumber:", format_number)
        .method("numberFromString:", parse_number);
}

fn get_style(context: &Context, this: Id) -> Run<u64> {
    context.read(this, Sharing::Synchronized, |it: &Style| it.0)
}

fn format_number(context: &Context, this: Id, number: Id) -> Run<Id> {
    if number.is_nil() {
        return Ok(Id::NIL);
    }
    let is_decimal = get_style(context, this)? == DECIMAL_STYLE;
    let text = match read_number(context, number)? {
        Number::Boolean(value) => u8::from(value).to_string(),
        Number::Integer(_, value) => value.to_string(),
        // Foundation rounds the shortest decimal form, and not the binary value.
        Number::Real(_, bits) => match f64::from_bits(bits) {
            value if value.abs() < 1e12 => {
                let scale = if is_decimal { 3 } else { 0 };
                let scaled: f64 = format!("{value}e{scale}").parse().expect("it is finite");
                (scaled.round_ties_even() / 10f64.powi(scale)).to_string()
            }
            value => return Err(context.report_unsupported(format!("formatting {value:e}"))),
        },
    };
    return_string(context, &if is_decimal { group_digits(&text) } else { text })
}

fn group_digits(text: &str) -> String {
    let mut grouped = text.to_owned();
    let (start, end) = (usize::from(text.starts_with('-')), text.find('.').unwrap_or(text.len()));
    (start + 1..=end).rev().step_by(3).skip(1).for_each(|index| grouped.insert(index, ','));
    grouped
}

fn parse_number(context: &Context, this: Id, string: Id) -> Run<Id> {
    let original = read_text(context, string)?;
    let ungrouped = original.replace(',', "");
    let is_grouped = get_style(context, this)? == DECIMAL_STYLE
        && original.is_ascii()
        && original.len() < 64
        && group_digits(&ungrouped) == original;
    let text = if is_grouped { &ungrouped } else { &original };
    let parts = Vec::from_iter(text.strip_prefix('-').unwrap_or(text).splitn(2, '.'));
    let is_digits = |it: &&str| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_digit());
    let class = context.get_library_class("NSNumber");
    match (text.parse::<i64>(), text.parse::<f64>()) {
        (Ok(value), _) if parts.iter().all(is_digits) => {
            context.send(class, "numberWithLongLong:", value)
        }
        (_, Ok(value))
            if parts.iter().all(is_digits) && parts.concat().len() <= EXACT_DIGIT_COUNT =>
        {
            context.send(class, "numberWithDouble:", value)
        }
        // A number has a digit or is `NaN` or `INF`, and its only other letter is that of an exponent.
        _ if !text.contains(|it: char| it.is_numeric())
            && text.is_ascii()
            && text.parse::<f64>().is_err()
            || text.contains(|it: char| it.is_ascii_alphabetic() && !"AEFINaefin".contains(it)) =>
        {
            Ok(Id::NIL)
        }
        _ => {
            Err(context
                .report_unsupported(format!("parsing `{}` as a number", text.escape_debug())))
        }
    }
}
