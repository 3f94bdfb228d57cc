//! Formats and parses Gregorian dates with Unicode date patterns, in US English.

const SECONDS_PER_DAY: i64 = 86_400;
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
/// From the weekday of 2001-01-01.
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/// Foundation uses the Julian calendar for earlier years.
const YEARS: std::ops::RangeInclusive<i64> = 1583..=9999;
const YEAR_OUT_OF_RANGE: &str = "a date outside the years 1583 to 9999";
/// The pattern letters of the numeric fields, from the year to the second.
const FIELD_LETTERS: &str = "yMdHms";

/// The error names what is not supported.
type Supported<T> = Result<T, String>;

#[derive(Clone, Copy)]
enum Token {
    Literal(char),
    /// An index into [`FIELD_LETTERS`], and the minimum number of digits.
    Number(usize, usize),
    /// The number of digits of the fraction of a second.
    Fraction(usize),
    /// With the maximum length of the name.
    Month(usize),
    Weekday(usize),
    Zone {
        is_iso: bool,
    },
}

fn parse_pattern(pattern: &str) -> Supported<Vec<Token>> {
    let (mut tokens, mut is_quoted) = (Vec::new(), false);
    for run in Vec::from_iter(pattern.chars()).chunk_by(char::eq) {
        let (letter, width) = (run[0], run.len());
        if letter == '\'' {
            tokens.extend(vec![Token::Literal(letter); width / 2]);
            is_quoted ^= width % 2 == 1;
        } else if is_quoted || !letter.is_ascii_alphabetic() {
            tokens.extend(vec![Token::Literal(letter); width]);
        } else {
            tokens.push(match (letter, width, FIELD_LETTERS.find(letter)) {
                ('y', 1 | 4, Some(index)) | ('M' | 'd' | 'H' | 'm' | 's', 1 | 2, Some(index)) => {
                    Token::Number(index, width)
                }
                ('S', ..=9, _) => Token::Fraction(width),
                ('M', 3, _) => Token::Month(3),
                ('M', 4, _) => Token::Month(usize::MAX),
                ('E', ..=3, _) => Token::Weekday(3),
                ('E', 4, _) => Token::Weekday(usize::MAX),
                ('Z', ..=3, _) => Token::Zone { is_iso: false },
                ('Z', 5, _) | ('X', 3 | 5, _) => Token::Zone { is_iso: true },
                _ => return Err(format!("the date field `{}`", String::from_iter(run))),
            });
        }
    }
    Ok(tokens)
}

/// The days from 2001-01-01 to the first of `month`, which may be 13.
fn count_days(year: i64, month: i64) -> i64 {
    // A year that starts in March ends with its leap day.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - 730_791
}

fn truncate_name(name: &str, max_length: usize) -> &str {
    &name[..name.len().min(max_length)]
}

/// Formats `seconds` since 2001 in the zone that is `zone_offset` seconds ahead of GMT.
pub fn format_date(pattern: &str, seconds: f64, zone_offset: i64) -> Supported<String> {
    let milliseconds = ((seconds + zone_offset as f64) * 1e3 + 0.5).floor() as i64;
    let (whole, fraction) = (milliseconds.div_euclid(1000), milliseconds.rem_euclid(1000));
    let (day, time) = (whole.div_euclid(SECONDS_PER_DAY), whole.rem_euclid(SECONDS_PER_DAY));
    let contains_day = |year: &i64| (count_days(*year, 1)..count_days(*year, 13)).contains(&day);
    let year = YEARS.into_iter().find(contains_day).filter(|_| !seconds.is_nan());
    let year = year.ok_or(YEAR_OUT_OF_RANGE)?;
    let month = (1..=12).filter(|&it| count_days(year, it) <= day).count() as i64;
    let fields =
        [year, month, day - count_days(year, month) + 1, time / 3600, time / 60 % 60, time % 60];
    let (sign, minutes) = (if zone_offset < 0 { '-' } else { '+' }, zone_offset.abs() / 60);
    let format_token = |token| match token {
        Token::Literal(character) => character.to_string(),
        Token::Number(index, width) => format!("{:0width$}", fields[index]),
        Token::Fraction(width) => format!("{fraction:03}000000")[..width].to_owned(),
        Token::Month(length) => truncate_name(MONTHS[month as usize - 1], length).to_owned(),
        Token::Weekday(length) => {
            truncate_name(WEEKDAYS[day.rem_euclid(7) as usize], length).to_owned()
        }
        Token::Zone { is_iso: true } if zone_offset == 0 => "Z".to_owned(),
        Token::Zone { is_iso } => {
            format!("{sign}{:02}{}{:02}", minutes / 60, if is_iso { ":" } else { "" }, minutes % 60)
        }
    };
    Ok(parse_pattern(pattern)?.into_iter().map(format_token).collect())
}

/// The seconds since 2001 of `text`, or `None` if Foundation rejects it too. `zone_offset` applies
/// unless `pattern` has a zone.
pub fn parse_date(pattern: &str, text: &str, mut zone_offset: i64) -> Supported<Option<f64>> {
    let tokens = parse_pattern(pattern)?;
    let (mut fields, mut milliseconds, mut weekday) = ([2000, 1, 1, 0, 0, 0], 0, None);
    let inexact = || format!("a date string that only approximates the pattern `{pattern}`");
    if text.is_empty() || tokens.is_empty() {
        return Err(inexact());
    }
    let mut rest = text;
    for (index, &token) in tokens.iter().enumerate() {
        let (next, has_adjacent_number) = (
            rest.chars().next(),
            matches!(tokens.get(index + 1), Some(Token::Number(..) | Token::Fraction(_))),
        );
        let get_limit = |width| if has_adjacent_number { width } else { 9 };
        let is_match = match token {
            Token::Literal(it) => rest.strip_prefix(it).map(|it| rest = it),
            Token::Number(field, width) => {
                take_digits(&mut rest, get_limit(width)).parse().ok().map(|it| fields[field] = it)
            }
            Token::Fraction(width) => Some(take_digits(&mut rest, get_limit(width)))
                .filter(|digits| !digits.is_empty())
                .and_then(|digits| format!("{digits}00")[..3].parse().ok())
                .map(|it| milliseconds = it),
            Token::Month(_) => take_name(&mut rest, &MONTHS).map(|it| fields[1] = it + 1),
            Token::Weekday(_) => take_name(&mut rest, &WEEKDAYS).map(|it| weekday = Some(it)),
            Token::Zone { .. } => take_zone(&mut rest).map(|it| zone_offset = it),
        };
        // Foundation tolerates other separators, extra white space and other forms of zone.
        match (is_match, token, next) {
            (Some(()), ..) => {}
            (None, Token::Literal(it), Some(_)) if it.is_alphabetic() => return Ok(None),
            (None, Token::Number(..), Some('a'..='z' | 'A'..='Z')) => return Ok(None),
            (None, _, None)
                if tokens[index..].iter().any(|it| !matches!(it, Token::Literal(_))) =>
            {
                return Ok(None);
            }
            (None, Token::Zone { .. }, Some('.')) => return Ok(None),
            _ => return Err(inexact()),
        }
    }
    let [year, month, day, hour, minute, second] = fields;
    if !rest.trim().is_empty()
        || !(1..=12).contains(&month)
        || hour > 23
        || minute > 59
        || second > 59
    {
        return Ok(None);
    } else if !YEARS.contains(&year) {
        return Err(YEAR_OUT_OF_RANGE.into());
    }
    let days = count_days(year, month) + day - 1;
    if day == 0 || days >= count_days(year, month + 1) {
        return Ok(None);
    } else if !rest.is_empty() || weekday.is_some_and(|it| it != days.rem_euclid(7)) {
        return Err(inexact());
    }
    let whole = days * SECONDS_PER_DAY + hour * 3600 + minute * 60 + second - zone_offset;
    Ok(Some((whole * 1000 + milliseconds) as f64 / 1e3))
}

fn take_digits<'a>(text: &mut &'a str, max_count: usize) -> &'a str {
    let digits;
    (digits, *text) =
        text.split_at(text.bytes().take(max_count).take_while(u8::is_ascii_digit).count());
    digits
}

/// The index of the name in `names` that `text` starts with, in full or by three letters.
fn take_name(text: &mut &str, names: &[&str]) -> Option<i64> {
    (0..).zip(names).find_map(|(index, name)| {
        *text = text.strip_prefix(name).or_else(|| text.strip_prefix(&name[..3]))?;
        Some(index)
    })
}

/// The offset in seconds of `Z`, `+hhmm` or `+hh:mm`.
fn take_zone(text: &mut &str) -> Option<i64> {
    let sign = match text.chars().next()? {
        'Z' => 0,
        '+' => 1,
        '-' => -1,
        _ => return None,
    };
    *text = &text[1..];
    if sign == 0 {
        return Some(0);
    }
    let hours: i64 = take_digits(text, 2).parse().ok().filter(|&it| it < 24)?;
    *text = text.strip_prefix(':').unwrap_or(text);
    let minutes: i64 = take_digits(text, 2).parse().ok().filter(|&it| it < 60)?;
    Some(sign * (hours * 3600 + minutes * 60))
}
