//! Formats the magnitude of a finite `double`, in lowercase.

/// A `double` has only zeros beyond this many decimal digits.
const MAX_EXACT_DIGITS: usize = 1_100;
const FRACTION_BITS: u32 = 52;
const FRACTION_DIGITS: usize = 13;

/// `conversion` is one of `aefg`. The result of `a` has no `0x` prefix.
pub fn format_magnitude(
    value: f64,
    conversion: u8,
    precision: Option<usize>,
    is_alternate: bool,
) -> String {
    let (mut digits, exponent) = match conversion {
        b'a' => format_hexadecimal(value, precision),
        b'e' => format_scientific(value, precision.unwrap_or(6)),
        b'f' => format_fixed(value, precision.unwrap_or(6)),
        _ => format_general(value, precision.unwrap_or(6).max(1)),
    };
    if conversion == b'g' && !is_alternate && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    if is_alternate && !digits.contains('.') {
        digits.push('.');
    }
    match exponent {
        Some(exponent) if conversion == b'a' => format!("{digits}p{exponent:+}"),
        Some(exponent) => format!("{digits}e{exponent:+03}"),
        None => digits,
    }
}

/// The digits and the exponent.
type Parts = (String, Option<i64>);

fn format_fixed(value: f64, precision: usize) -> Parts {
    let exact_count = precision.min(MAX_EXACT_DIGITS);
    (format!("{value:.exact_count$}") + &"0".repeat(precision - exact_count), None)
}

fn format_scientific(value: f64, precision: usize) -> Parts {
    let exact_count = precision.min(MAX_EXACT_DIGITS);
    let text = format!("{value:.exact_count$e}");
    let (digits, exponent) = text.split_once('e').expect("the value is finite");
    (digits.to_owned() + &"0".repeat(precision - exact_count), exponent.parse().ok())
}

fn format_general(value: f64, precision: usize) -> Parts {
    match format_scientific(value, precision - 1) {
        (_, Some(exponent)) if (-4..precision as i64).contains(&exponent) => {
            format_fixed(value, (precision as i64 - 1 - exponent) as usize)
        }
        parts => parts,
    }
}

fn format_hexadecimal(value: f64, precision: Option<usize>) -> Parts {
    let (bits, fraction_mask) = (value.to_bits(), (1 << FRACTION_BITS) - 1);
    let (mut significand, exponent) = match bits >> FRACTION_BITS {
        _ if bits == 0 => (0, 0),
        0 => {
            let shift = FRACTION_BITS - bits.ilog2();
            (bits << shift, -1022 - i64::from(shift))
        }
        biased => (bits & fraction_mask | 1 << FRACTION_BITS, biased as i64 - 1023),
    };
    if let Some(precision) = precision.filter(|&it| it < FRACTION_DIGITS) {
        // Rounds half to even.
        let shift = 4 * (FRACTION_DIGITS - precision);
        significand += (1 << (shift - 1)) - 1 + (significand >> shift & 1);
    }
    let mut fraction = format!("{:013x}", significand & fraction_mask);
    let digit_count = precision.unwrap_or(fraction.trim_end_matches('0').len());
    fraction += &"0".repeat(digit_count.saturating_sub(FRACTION_DIGITS));
    let point = if digit_count == 0 { "" } else { "." };
    (format!("{}{point}{}", significand >> FRACTION_BITS, &fraction[..digit_count]), Some(exponent))
}
