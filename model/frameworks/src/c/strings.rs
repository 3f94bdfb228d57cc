//! `string.h`. A search or a comparison of strings reads no further than the byte that decides it.

use std::cell::Cell;

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::frames::{count_instructions, cut_short};
use archeck_objc::memory::peek_byte;
use archeck_objc::{Limit, Run, limits};

use super::allocation::allocate_string;
use super::errno::{ERANGE, describe_error};

const TOKENIZER: &str = "the state of `strtok`";
const UNBOUNDED: u64 = u64::MAX;
const MAX_COMPARISONS: u64 = limits::STEPS * limits::INSTRUCTIONS_PER_STEP;

/// Maps the bytes that compare as equal to the same one.
type Fold = fn(&u8) -> u8;
const EXACT: Fold = |byte| *byte;
const CASELESS: Fold = u8::to_ascii_lowercase;

/// Where `strtok` continues.
#[derive(Default, Hash)]
struct TokenPosition(Pointer);

impl Contents for TokenPosition {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Unowned, "position", self.0);
    }
}

pub fn define(library: &mut Library) {
    define_copies(library);
    define_comparisons(library);
    define_searches(library);
    define_tokenizers(library);
}

/// Writes as much of `text` as fits in `capacity` bytes with a NUL.
pub fn write_truncated(context: &Context, to: Pointer, capacity: u64, text: &[u8]) -> Run {
    let Some(max_length) = capacity.checked_sub(1) else { return Ok(()) };
    context.write_bytes(to, &[&text[..text.len().min(max_length as usize)], &[0]].concat())
}

fn get_length(context: &Context, text: Pointer, max_length: u64) -> Run<u64> {
    context.read_c_string_prefix(text, max_length).map(|it| it.len() as u64)
}

/// Copies at most `max_length` bytes and a NUL. Returns the address of that NUL.
fn copy_string(context: &Context, to: Pointer, from: Pointer, max_length: u64) -> Run<Pointer> {
    let text = context.read_c_string_prefix(from, max_length)?;
    write_truncated(context, to, UNBOUNDED, &text).map(|()| to.offset(text.len() as u64))
}

fn append_string(context: &Context, to: Pointer, from: Pointer, max_length: u64) -> Run<Pointer> {
    let end = to.offset(get_length(context, to, UNBOUNDED)?);
    copy_string(context, end, from, max_length).map(|_| to)
}

fn copy_truncated(context: &Context, to: Pointer, from: Pointer, capacity: u64) -> Run<u64> {
    let text = context.read_c_string(from)?;
    write_truncated(context, to, capacity, &text).map(|()| text.len() as u64)
}

fn define_copies(library: &mut Library) {
    for name in ["memcpy", "memmove"] {
        library.function(name, |context: &Context, to: Pointer, from: Pointer, length: u64| {
            context.copy_bytes(to, from, length).map(|()| to)
        });
    }
    library
        .function("bcopy", |context: &Context, from: Pointer, to: Pointer, length: u64| {
            context.copy_bytes(to, from, length)
        })
        .function("memset", |context: &Context, to: Pointer, byte: u8, length: u64| {
            context.fill_bytes(to, length, byte).map(|()| to)
        })
        .function("bzero", |context: &Context, to: Pointer, length: u64| {
            context.fill_bytes(to, length, 0)
        })
        .function(
            "memset_pattern16",
            |context: &Context, to: Pointer, from: Pointer, length: u64| {
                // This checks `length` before the bytes are generated.
                context.fill_bytes(to, length, 0)?;
                let pattern = context.read_bytes(from, 16)?.into_iter().cycle();
                context.write_bytes(to, &Vec::from_iter(pattern.take(length as usize)))
            },
        )
        .function("strcpy", |context: &Context, to: Pointer, from: Pointer| {
            copy_string(context, to, from, UNBOUNDED).map(|_| to)
        })
        .function("stpcpy", |context: &Context, to: Pointer, from: Pointer| {
            copy_string(context, to, from, UNBOUNDED)
        })
        .function("strncpy", |context: &Context, to: Pointer, from: Pointer, capacity: u64| {
            let text = context.read_c_string_prefix(from, capacity)?;
            context.fill_bytes(to, capacity, 0)?;
            context.write_bytes(to, &text).map(|()| to)
        })
        .function("strlcpy", copy_truncated)
        .function("strcat", |context: &Context, to: Pointer, from: Pointer| {
            append_string(context, to, from, UNBOUNDED)
        })
        .function("strncat", append_string)
        .function("strlcat", |context: &Context, to: Pointer, from: Pointer, capacity: u64| {
            let length = get_length(context, to, capacity)?;
            Ok(length + copy_truncated(context, to.offset(length), from, capacity - length)?)
        })
        .function("strdup", |context: &Context, text: Pointer| {
            allocate_string(context, &context.read_c_string(text)?)
        })
        .function("strndup", |context: &Context, text: Pointer, max_length: u64| {
            allocate_string(context, &context.read_c_string_prefix(text, max_length)?)
        })
        .function("strerror_r", |context: &Context, code: i32, to: Pointer, capacity: u64| {
            let text = describe_error(context, code)?.as_bytes();
            write_truncated(context, to, capacity, text)?;
            Ok(if text.len() as u64 >= capacity { ERANGE } else { 0 })
        });
}

/// The difference between the first unequal bytes, or 0.
fn compare_bytes(left: &[u8], right: &[u8], fold: Fold) -> i32 {
    let mut differences =
        left.iter().zip(right).map(|(a, b)| i32::from(fold(a)) - i32::from(fold(b)));
    differences.find(|&difference| difference != 0).unwrap_or(0)
}

fn compare_strings(
    context: &Context,
    left: Pointer,
    right: Pointer,
    max_length: u64,
    fold: Fold,
) -> Run<i32> {
    loop {
        let left = context.read_until(left, max_length, &|text| {
            let index = text.len() - 1;
            let other = peek_byte(context.host, right.offset(index as u64).0);
            text[index] == 0 || other.map(|it| fold(&it)) != Some(fold(&text[index]))
        })?;
        let right = context.read_until(right, left.len() as u64, &|it| it.ends_with(&[0]))?;
        let difference = compare_bytes(&left, &right, fold);
        // Otherwise another thread has changed `right` since it was peeked at.
        if difference != 0 || left.ends_with(&[0]) || left.len() as u64 == max_length {
            return Ok(difference);
        }
    }
}

fn define_comparisons(library: &mut Library) {
    for name in ["memcmp", "bcmp"] {
        library.function(name, |context: &Context, left: Pointer, right: Pointer, length: u64| {
            let left = context.read_bytes(left, length)?;
            Ok(compare_bytes(&left, &context.read_bytes(right, length)?, EXACT))
        });
    }
    for (name, fold) in [("strcmp", EXACT), ("strcoll", EXACT), ("strcasecmp", CASELESS)] {
        library.function(name, move |context: &Context, left: Pointer, right: Pointer| {
            compare_strings(context, left, right, UNBOUNDED, fold)
        });
    }
    for (name, fold) in [("strncmp", EXACT), ("strncasecmp", CASELESS)] {
        library.function(
            name,
            move |context: &Context, left: Pointer, right: Pointer, max: u64| {
                compare_strings(context, left, right, max, fold)
            },
        );
    }
}

/// The address and the value of the first byte that is a NUL, or whose membership in the string
/// `set` equals `is_member`.
fn find_in_set(
    context: &Context,
    text: Pointer,
    set: Pointer,
    is_member: bool,
) -> Run<(Pointer, u8)> {
    let mut is_match = [!is_member; 256];
    context.read_c_string(set)?.into_iter().for_each(|it| is_match[usize::from(it)] = is_member);
    is_match[0] = true;
    let bytes =
        context.read_until(text, UNBOUNDED, &|it| is_match[usize::from(it[it.len() - 1])])?;
    Ok((text.offset(bytes.len() as u64 - 1), bytes[bytes.len() - 1]))
}

/// The first occurrence of `pattern` in at most `max_length` bytes. If `is_string`, a NUL ends them.
fn find_pattern(
    context: &Context,
    (text, max_length, is_string): (Pointer, u64, bool),
    pattern: &[u8],
    fold: Fold,
) -> Run<Pointer> {
    if pattern.is_empty() {
        return Ok(text);
    }
    // The search takes quadratic time at worst, so its comparisons count against the step limit.
    let compared_count = Cell::new(0);
    let find_suffix = |bytes: &[u8]| {
        let start = bytes.len().checked_sub(pattern.len())?;
        let pairs = bytes[start..].iter().zip(pattern);
        let length = pairs.take_while(|(a, b)| fold(a) == fold(b)).count();
        compared_count.set(compared_count.get() + length as u64);
        (length == pattern.len()).then(|| text.offset(start as u64))
    };
    let bytes = context.read_until(text, max_length, &|bytes| {
        is_string && bytes.ends_with(&[0])
            || compared_count.get() > MAX_COMPARISONS
            || find_suffix(bytes).is_some()
    })?;
    if compared_count.get() > MAX_COMPARISONS {
        return Err(cut_short(context.host, Limit::Steps));
    }
    count_instructions(context.host, compared_count.get())?;
    Ok(find_suffix(&bytes).unwrap_or_default())
}

fn define_searches(library: &mut Library) {
    for (name, fold) in [("strstr", EXACT), ("strcasestr", CASELESS)] {
        library.function(name, move |context: &Context, text: Pointer, pattern: Pointer| {
            find_pattern(context, (text, UNBOUNDED, true), &context.read_c_string(pattern)?, fold)
        });
    }
    for (name, is_member) in [("strspn", false), ("strcspn", true)] {
        library.function(name, move |context: &Context, text: Pointer, set: Pointer| {
            find_in_set(context, text, set, is_member).map(|(end, _)| end.0 - text.0)
        });
    }
    library
        .function("strlen", |context: &Context, text: Pointer| get_length(context, text, UNBOUNDED))
        .function("strnlen", get_length)
        .function("memchr", |context: &Context, data: Pointer, byte: u8, length: u64| {
            find_pattern(context, (data, length, false), &[byte], EXACT)
        })
        .function("strchr", |context: &Context, text: Pointer, byte: u8| {
            find_pattern(context, (text, UNBOUNDED, true), &[byte], EXACT)
        })
        .function("strrchr", |context: &Context, text: Pointer, byte: u8| {
            let bytes = [context.read_c_string(text)?, vec![0]].concat();
            let index = bytes.iter().rposition(|&it| it == byte);
            Ok(index.map_or(Pointer::NULL, |index| text.offset(index as u64)))
        })
        .function("strpbrk", |context: &Context, text: Pointer, set: Pointer| {
            let (address, byte) = find_in_set(context, text, set, true)?;
            Ok(if byte == 0 { Pointer::NULL } else { address })
        })
        .function("strnstr", |context: &Context, text: Pointer, pattern: Pointer, length: u64| {
            find_pattern(context, (text, length, true), &context.read_c_string(pattern)?, EXACT)
        })
        .function(
            "memmem",
            |context: &Context, data: Pointer, length: u64, pattern: Pointer, size: u64| {
                // Darwin finds no empty pattern.
                match &context.read_bytes(pattern, size)?[..] {
                    [] => Ok(Pointer::NULL),
                    pattern => find_pattern(context, (data, length, false), pattern, EXACT),
                }
            },
        );
}

/// Ends the field at `text` with a NUL. Returns the address of the next one, or null.
fn split_field(context: &Context, text: Pointer, separators: Pointer) -> Run<Pointer> {
    match find_in_set(context, text, separators, true)? {
        (_, 0) => Ok(Pointer::NULL),
        (end, _) => context.store_integer(end, 1, 0).map(|()| end.offset(1)),
    }
}

/// The first non-empty field at `text`, and the address after it. Either may be null.
fn split_token(context: &Context, text: Pointer, separators: Pointer) -> Run<(Pointer, Pointer)> {
    let start = (!text.is_null()).then(|| find_in_set(context, text, separators, false));
    match start.transpose()? {
        None | Some((_, 0)) => Ok((Pointer::NULL, Pointer::NULL)),
        Some((token, _)) => Ok((token, split_field(context, token, separators)?)),
    }
}

fn define_tokenizers(library: &mut Library) {
    library
        .singleton(TOKENIZER, "NSObject")
        .function("strsep", |context: &Context, position: Pointer, separators: Pointer| {
            let field = Pointer(context.load(position)?);
            if !field.is_null() {
                context.store(position, split_field(context, field, separators)?.0)?;
            }
            Ok(field)
        })
        .function(
            "strtok_r",
            |context: &Context, text: Pointer, separators: Pointer, position: Pointer| {
                let text = if text.is_null() { Pointer(context.load(position)?) } else { text };
                let (token, rest) = split_token(context, text, separators)?;
                context.store(position, rest.0).map(|()| token)
            },
        )
        .function("strtok", |context: &Context, mut text: Pointer, separators: Pointer| {
            let owner = context.get_singleton(TOKENIZER);
            if text.is_null() {
                text = context.read(owner, Sharing::Synchronized, |it: &TokenPosition| it.0)?;
            }
            let (token, rest) = split_token(context, text, separators)?;
            context.write(owner, Sharing::Synchronized, |it: &mut TokenPosition| it.0 = rest)?;
            Ok(token)
        });
}
