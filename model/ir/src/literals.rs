//! The values of string and number tokens.

use std::borrow::Cow;

fn strip_quotes(text: &str) -> &str {
    text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text)
}

/// Removes the quotes of `text`, and decodes `\\` and `\XX`. Any other backslash stays.
pub(crate) fn decode_bytes(text: &str) -> Vec<u8> {
    let decode_digit = |digit: u8| char::from(digit).to_digit(16).map(|value| value as u8);
    let mut rest = strip_quotes(text).as_bytes();
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (decode_digit(high), decode_digit(low)) {
                (Some(high), Some(low)) => (high << 4 | low, 3),
                _ => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// Decodes a string, or a name without its sigil. Invalid UTF-8 becomes U+FFFD.
pub(crate) fn decode_string(text: &str) -> Cow<'_, str> {
    if text.starts_with('"') && text.contains('\\') {
        String::from_utf8_lossy(&decode_bytes(text)).into_owned().into()
    } else {
        strip_quotes(text).into()
    }
}

/// Decodes a signed or unsigned decimal integer of at most 128 bits.
pub(crate) fn decode_integer(text: &str) -> Option<i128> {
    (text.parse::<i64>().map(i128::from))
        .or_else(|_| text.parse())
        .or_else(|_| text.parse().map(u128::cast_signed))
        .ok()
}

/// Decodes a `float` if `is_single`, and otherwise a `double`. `payload` follows `nan` or `snan`.
pub(crate) fn decode_float(text: &str, payload: Option<&str>, is_single: bool) -> Option<f64> {
    let decode_bits = |digits| u64::from_str_radix(digits, 16).ok();
    if let Some(digits) = text.strip_prefix("0x") {
        // This form has the bits of a `double` for both types.
        return decode_bits(digits).map(f64::from_bits);
    }
    if let Some(digits) = text.strip_prefix("f0x") {
        let bits = decode_bits(digits)?;
        return Some(match is_single {
            true => f32::from_bits(bits.try_into().ok()?).into(),
            false => f64::from_bits(bits),
        });
    }
    if let Some(kind @ ("qnan" | "nan" | "snan")) = text.strip_prefix(['+', '-']) {
        const QUIET_BIT: u64 = 1 << 51;
        let payload = payload.map_or(Some(0), |text| decode_bits(text.strip_prefix("0x")?))?;
        let fraction = payload.checked_mul(if is_single { 1 << 29 } else { 1 })?;
        let sign = u64::from(text.starts_with('-')) << 63;
        let quiet = if kind == "snan" { 0 } else { QUIET_BIT };
        let value = f64::from_bits(sign | f64::INFINITY.to_bits() | quiet | fraction);
        return (fraction < QUIET_BIT && value.is_nan()).then_some(value);
    }
    if is_single { text.parse::<f32>().map(f64::from).ok() } else { text.parse().ok() }
}
