//! Conversions from text to numbers, and the integer functions of `stdlib.h`.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::Run;

use super::characters::is_space;
use super::errno::{EINVAL, ERANGE, set_errno};

/// A number at the start of some text.
pub struct Parsed<T> {
    pub value: T,
    pub length: usize,
    pub is_out_of_range: bool,
}

pub fn define(library: &mut Library) {
    let signed = ["strtol", "strtoll", "strtoimax"].map(|name| (name, true));
    let unsigned = ["strtoul", "strtoull", "strtoumax"].map(|name| (name, false));
    for (name, is_signed) in signed.into_iter().chain(unsigned) {
        library.function(name, move |context: &Context, text: Pointer, end: Pointer, base: u32| {
            convert_integer(context, text, end, base, is_signed)
        });
    }
    for name in ["atoi", "atol", "atoll"] {
        library.function(name, |context: &Context, text: Pointer| {
            convert_integer(context, text, Pointer::NULL, 10, true)
        });
    }
    for (name, is_double) in [("strtod", true), ("strtold", true), ("strtof", false)] {
        library.function(name, move |context: &Context, text: Pointer, end: Pointer| {
            convert(context, text, end, None, &|text| parse_float(text, is_double))
        });
    }
    for name in ["labs", "llabs", "imaxabs"] {
        library.function(name, |_: &Context, value: i64| Ok(value.wrapping_abs()));
    }
    library
        .function("atof", |context: &Context, text: Pointer| {
            convert(context, text, Pointer::NULL, None, &|text| parse_float(text, true))
        })
        .function("abs", |_: &Context, value: i32| Ok(value.wrapping_abs()))
        .function("ffs", |_: &Context, value: u32| Ok((value.trailing_zeros() + 1) % 33))
        .function("fls", |_: &Context, value: u32| Ok(32 - value.leading_zeros()))
        .function("ldiv", divide)
        .function("lldiv", divide)
        // A `div_t` is returned in one register.
        .function("div", |context: &Context, dividend: i32, divisor: i32| {
            let (quotient, remainder) = divide(context, dividend.into(), divisor.into())?;
            Ok(remainder << 32 | quotient & 0xffff_ffff)
        });
}

fn divide(context: &Context, dividend: i64, divisor: i64) -> Run<(i64, i64)> {
    if divisor == 0 {
        return Err(context.report_fault(FindingKind::Crash, "an integer is divided by zero"));
    }
    Ok((dividend.wrapping_div(divisor), dividend.wrapping_rem(divisor)))
}

fn convert_integer(
    context: &Context,
    text: Pointer,
    end: Pointer,
    base: u32,
    is_signed: bool,
) -> Run<u64> {
    convert(context, text, end, Some(EINVAL), &|text| parse_integer(text, base, is_signed))
}

type Parser<'a> = &'a dyn Fn(&[u8]) -> Option<Parsed<u64>>;

/// Parses the string at `start`, and stores the address after the number in `end`. `syntax_error`
/// is the `errno` for a string with no number.
fn convert(
    context: &Context,
    start: Pointer,
    end: Pointer,
    syntax_error: Option<i32>,
    parse: Parser,
) -> Run<u64> {
    let text = context.read_until(start, u64::MAX, &|text| match text {
        [.., previous, last] if is_space(last) => !is_space(previous),
        [.., last] => !(is_space(last) || last.is_ascii_alphanumeric() || b"+-.".contains(last)),
        [] => false,
    })?;
    let space_count = text.iter().take_while(|it| is_space(it)).count();
    let (value, length, error) = match parse(&text[space_count..]) {
        Some(it) => (it.value, space_count + it.length, it.is_out_of_range.then_some(ERANGE)),
        None => (0, 0, syntax_error),
    };
    error.map_or(Ok(()), |code| set_errno(context, code))?;
    if !end.is_null() {
        context.store(end, start.offset(length as u64).0)?;
    }
    Ok(value)
}

/// Whether the sign is negative, and the text after it.
fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [sign @ (b'+' | b'-'), rest @ ..] => (*sign == b'-', rest),
        _ => (false, text),
    }
}

fn iter_digits(text: &[u8], base: u32) -> impl Iterator<Item = u32> {
    text.iter().map_while(move |&byte| char::from(byte).to_digit(base))
}

/// A `base` of 0 is taken from the prefix.
pub fn parse_integer(text: &[u8], base: u32, is_signed: bool) -> Option<Parsed<u64>> {
    let (is_negative, rest) = split_sign(text);
    let (base, digits) = match (base, rest) {
        (0 | 16, [b'0', b'x' | b'X', digit, ..]) if digit.is_ascii_hexdigit() => (16, &rest[2..]),
        (0, [b'0', ..]) => (8, rest),
        (0, _) => (10, rest),
        (2..=36, _) => (base, rest),
        _ => return None,
    };
    let digit_count = Some(iter_digits(digits, base).count()).filter(|&count| count > 0)?;
    let magnitude = iter_digits(digits, base)
        .fold(0i128, |value, digit| (value * i128::from(base) + i128::from(digit)).min(1 << 64));
    let exact = if is_negative { -magnitude } else { magnitude };
    let value = match is_signed {
        true => exact.clamp(i64::MIN.into(), i64::MAX.into()),
        false if magnitude > u64::MAX.into() => u64::MAX.into(),
        false => exact,
    };
    let length = text.len() - digits.len() + digit_count;
    Some(Parsed { value: value as u64, length, is_out_of_range: value != exact })
}

/// The bits of a `double`, or else of a `float`.
pub fn parse_float(text: &[u8], is_double: bool) -> Option<Parsed<u64>> {
    let (is_negative, rest) = split_sign(text);
    let has_prefix = |name: &str| {
        rest.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name.as_bytes()))
    };
    let names = [("infinity", f64::INFINITY), ("inf", f64::INFINITY), ("nan", f64::NAN)];
    let parsed = match names.into_iter().find(|it| has_prefix(it.0)) {
        Some((name, value)) => Parsed { value, length: name.len(), is_out_of_range: false },
        None => {
            let hexadecimal = has_prefix("0x").then(|| parse_finite(&rest[2..], 16, is_double));
            let hexadecimal =
                hexadecimal.flatten().map(|it| Parsed { length: it.length + 2, ..it });
            hexadecimal.or_else(|| parse_finite(rest, 10, is_double))?
        }
    };
    let value = if is_negative { -parsed.value } else { parsed.value };
    Some(Parsed {
        value: if is_double { value.to_bits() } else { (value as f32).to_bits().into() },
        length: text.len() - rest.len() + parsed.length,
        is_out_of_range: parsed.is_out_of_range,
    })
}

/// Digits with an optional point and an optional exponent, rounded to the precision of the type.
fn parse_finite(text: &[u8], base: u32, is_double: bool) -> Option<Parsed<f64>> {
    let mut digits = Vec::from_iter(iter_digits(text, base));
    let (integer_count, has_point) = (digits.len(), text.get(digits.len()) == Some(&b'.'));
    if has_point {
        digits.extend(iter_digits(&text[integer_count + 1..], base));
    }
    let mut length = Some(digits.len()).filter(|&count| count > 0)? + usize::from(has_point);
    let marker = if base == 16 { b'p' } else { b'e' };
    let exponent = text.get(length).filter(|it| it.eq_ignore_ascii_case(&marker));
    let exponent = exponent.and_then(|_| parse_integer(&text[length + 1..], 10, true));
    length += exponent.as_ref().map_or(0, |it| it.length + 1);
    let decimal = || str::from_utf8(&text[..length]).ok();
    let value = match base {
        10 if is_double => decimal()?.parse().ok()?,
        10 => decimal()?.parse::<f32>().ok()?.into(),
        _ => {
            let power = exponent.map_or(0, |it| (it.value as i64).clamp(-1 << 30, 1 << 30));
            let fraction_count = (digits.len() - integer_count) as i64;
            scale_hexadecimal(&digits, power - 4 * fraction_count, is_double)
        }
    };
    let is_normal = if is_double { value.is_normal() } else { (value as f32).is_normal() };
    let is_out_of_range = !is_normal && digits.iter().any(|&digit| digit != 0);
    Some(Parsed { value, length, is_out_of_range })
}

/// The integer with these digits, times 2 to the `power`.
fn scale_hexadecimal(digits: &[u32], mut power: i64, is_double: bool) -> f64 {
    let mut mantissa = 0u64;
    for &digit in digits {
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | u64::from(digit);
        } else {
            // The lowest bit records that the dropped digits are not all 0, for the rounding.
            (mantissa, power) = (mantissa | u64::from(digit != 0), power + 4);
        }
    }
    let power = power.clamp(-5000, 5000) as i32;
    match is_double {
        true => libm::scalbn(mantissa as f64, power),
        false => libm::scalbnf(mantissa as f32, power).into(),
    }
}
