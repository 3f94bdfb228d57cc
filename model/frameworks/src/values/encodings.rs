//! Converts between strings and bytes.

use archeck_llvm::{ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::Sharing;

use super::data::{read_data, return_data};
use super::methods::{create_c_string, raise_in_method};
use super::strings::define_constructor;
use crate::text::{Characters, encode_units, has_library_storage, read_units, store_units};

pub const ASCII: u64 = 1;
pub const UTF8: u64 = 4;
pub const LATIN1: u64 = 5;
pub const UTF16: u64 = 10;
pub const MAC_ROMAN: u64 = 30;
const UTF16_BIG_ENDIAN: u64 = 0x9000_0100;
const UTF16_LITTLE_ENDIAN: u64 = 0x9400_0100;
const UTF32_BIG_ENDIAN: u64 = 0x9800_0100;
const UTF32_LITTLE_ENDIAN: u64 = 0x9c00_0100;

pub fn define(library: &mut Library) {
    let class = &mut library.category("NSString");
    define_decoding(class);
    for selector in ["UTF8String", "fileSystemRepresentation"] {
        class.method(selector, |context: &Context, this: Id| get_c_string(context, this, UTF8));
    }
    class
        .class_method("defaultCStringEncoding", |_: &Context, _: Id| Ok(MAC_ROMAN))
        .method("cStringUsingEncoding:", get_c_string)
        .method("dataUsingEncoding:", |context: &Context, this: Id, encoding: u64| {
            return_encoded_data(context, this, encoding, false)
        })
        .method("dataUsingEncoding:allowLossyConversion:", return_encoded_data)
        .method("canBeConvertedToEncoding:", |context: &Context, this: Id, encoding: u64| {
            Ok(encode_string(context, this, encoding)?.is_some())
        })
        .method("lengthOfBytesUsingEncoding:", |context: &Context, this: Id, encoding: u64| {
            Ok(encode_string(context, this, encoding)?.map_or(0, |bytes| bytes.len() as u64))
        })
        .method(
            "maximumLengthOfBytesUsingEncoding:",
            |context: &Context, this: Id, encoding: u64| {
                Ok(read_units(context, this)?.len() as u64 * get_max_unit_size(context, encoding)?)
            },
        )
        .method(
            "getCString:maxLength:encoding:",
            |context: &Context, this: Id, buffer: Pointer, size: u64, encoding: u64| {
                let bytes = encode_c_string(context, &read_units(context, this)?, encoding)?;
                match bytes.filter(|bytes| (bytes.len() as u64) < size) {
                    Some(bytes) => context.write_bytes(buffer, &[&bytes[..], &[0]].concat())?,
                    None => return Ok(false),
                }
                Ok(true)
            },
        );
}

fn define_decoding(class: &mut ClassBuilder) {
    define_constructor(
        class,
        Some("stringWithUTF8String:"),
        "initWithUTF8String:",
        |context, address| decode_c_string(context, (address, UTF8)),
    );
    define_constructor(
        class,
        Some("stringWithCString:encoding:"),
        "initWithCString:encoding:",
        decode_c_string,
    );
    define_constructor(class, None, "initWithData:encoding:", |context, (data, encoding)| {
        decode_bytes(context, &read_data(context, data)?, encoding)
    });
    define_constructor(
        class,
        None,
        "initWithBytes:length:encoding:",
        |context, (address, length, encoding)| {
            decode_bytes(context, &context.read_bytes(address, length)?, encoding)
        },
    );
    // Foundation also may copy the bytes, and then frees them at once.
    define_constructor(
        class,
        None,
        "initWithBytesNoCopy:length:encoding:freeWhenDone:",
        |context, (address, length, encoding, frees): (Pointer, u64, u64, bool)| {
            let units = decode_bytes(context, &context.read_bytes(address, length)?, encoding)?;
            context.free(if frees && units.is_some() { address } else { Pointer::NULL })?;
            Ok(units)
        },
    );
}

fn report_encoding<T>(context: &Context, encoding: u64) -> Run<T> {
    Err(context.report_unsupported(format!("the string encoding {encoding:#x}")))
}

/// The most bytes that one UTF-16 code unit needs in `encoding`.
pub fn get_max_unit_size(context: &Context, encoding: u64) -> Run<u64> {
    match encoding {
        ASCII | LATIN1 | MAC_ROMAN => Ok(1),
        UTF16 | UTF16_BIG_ENDIAN | UTF16_LITTLE_ENDIAN => Ok(2),
        UTF8 => Ok(3),
        UTF32_BIG_ENDIAN | UTF32_LITTLE_ENDIAN => Ok(4),
        _ => report_encoding(context, encoding),
    }
}

fn decode_c_string(
    context: &Context,
    (address, encoding): (Pointer, u64),
) -> Run<Option<Vec<u16>>> {
    if address.is_null() {
        return Err(raise_in_method(context, "NSInvalidArgumentException", "NULL cString"));
    }
    decode_bytes(context, &context.read_c_string(address)?, encoding)
}

/// Gives nothing if `bytes` are invalid in `encoding`.
fn decode_bytes(context: &Context, bytes: &[u8], encoding: u64) -> Run<Option<Vec<u16>>> {
    let decode_utf16 = |bytes: &[u8], convert: fn([u8; 2]) -> u16| {
        Some(bytes.as_chunks().0.iter().map(|&unit| convert(unit)).collect())
    };
    let decode_utf32 = |convert: fn([u8; 4]) -> u32| {
        let characters = bytes.as_chunks().0.iter().map(|&unit| char::from_u32(convert(unit)));
        characters.collect::<Option<String>>().map(|text| encode_units(&text))
    };
    Ok(match (encoding, bytes) {
        (MAC_ROMAN, _) if !bytes.is_ascii() => return report_encoding(context, encoding),
        (ASCII | LATIN1 | MAC_ROMAN, _) => Some(bytes.iter().map(|&byte| byte.into()).collect()),
        (UTF8, [0xef, 0xbb, 0xbf, bytes @ ..] | bytes) => {
            str::from_utf8(bytes).ok().map(encode_units)
        }
        (UTF16, [0xff, 0xfe, bytes @ ..]) | (UTF16_LITTLE_ENDIAN, bytes) => {
            decode_utf16(bytes, u16::from_le_bytes)
        }
        (UTF16, [0xfe, 0xff, bytes @ ..]) | (UTF16 | UTF16_BIG_ENDIAN, bytes) => {
            decode_utf16(bytes, u16::from_be_bytes)
        }
        (UTF32_BIG_ENDIAN, _) => decode_utf32(u32::from_be_bytes),
        (UTF32_LITTLE_ENDIAN, _) => decode_utf32(u32::from_le_bytes),
        _ => return report_encoding(context, encoding),
    })
}

/// Gives nothing if `encoding` cannot represent `units`.
fn encode_bytes(context: &Context, units: &[u16], encoding: u64) -> Run<Option<Vec<u8>>> {
    let encode_narrow = |limit: u16| units.iter().map(move |&it| (it < limit).then_some(it as u8));
    let encode_utf32 = |convert: fn(u32) -> [u8; 4]| {
        let text = String::from_utf16(units).ok()?;
        Some(text.chars().flat_map(|it| convert(it.into())).collect())
    };
    Ok(match encoding {
        ASCII => encode_narrow(0x80).collect(),
        LATIN1 => encode_narrow(0x100).collect(),
        MAC_ROMAN if units.iter().all(|&unit| unit < 0x80) => encode_narrow(0x80).collect(),
        UTF8 => String::from_utf16(units).ok().map(String::into_bytes),
        UTF16 | UTF16_LITTLE_ENDIAN => Some(units.iter().flat_map(|it| it.to_le_bytes()).collect()),
        UTF16_BIG_ENDIAN => Some(units.iter().flat_map(|it| it.to_be_bytes()).collect()),
        UTF32_BIG_ENDIAN => encode_utf32(u32::to_be_bytes),
        UTF32_LITTLE_ENDIAN => encode_utf32(u32::to_le_bytes),
        _ => return report_encoding(context, encoding),
    })
}

fn encode_string(context: &Context, string: Id, encoding: u64) -> Run<Option<Vec<u8>>> {
    encode_bytes(context, &read_units(context, string)?, encoding)
}

fn encode_c_string(context: &Context, units: &[u16], encoding: u64) -> Run<Option<Vec<u8>>> {
    match encoding {
        ASCII | LATIN1 | MAC_ROMAN | UTF8 => encode_bytes(context, units, encoding),
        _ => report_encoding(context, encoding),
    }
}

fn return_encoded_data(context: &Context, this: Id, encoding: u64, is_lossy: bool) -> Run<Id> {
    let byte_order_mark: &[u8] = if encoding == UTF16 { &[0xff, 0xfe] } else { &[] };
    match encode_string(context, this, encoding)? {
        Some(bytes) => return_data(context, &[byte_order_mark, &bytes].concat()),
        None if is_lossy => Err(context.report_unsupported("a lossy conversion of a string")),
        None => Ok(Id::NIL),
    }
}

/// As in Foundation, ASCII text that is not tagged has an inner pointer, which is valid until the
/// string is mutated or deallocated. Any other pointer is valid until the pool drains.
pub fn get_c_string(context: &Context, string: Id, encoding: u64) -> Run<Pointer> {
    let units = read_units(context, string)?;
    let Some(bytes) = encode_c_string(context, &units, encoding)? else { return Ok(Pointer::NULL) };
    let is_stored = string.is_counted() || context.find_literal_text(string).is_some();
    let is_inner = is_stored
        && bytes.is_ascii()
        && has_library_storage(context, string, "NSString", "length")?;
    let owner = match is_inner {
        true => string,
        false => {
            let owner = context.create_library_instance("NSString")?;
            context.autorelease(store_units(context, owner, units)?)?
        }
    };
    // Filling this cache needs no ordering: only the address depends on which thread does it.
    let cached = context.read(owner, Sharing::Immutable, |it: &Characters| it.c_string)?;
    if !cached.is_null() {
        return Ok(cached);
    }
    let buffer = create_c_string(context, &bytes)?;
    let cached = context.write(owner, Sharing::Immutable, |it: &mut Characters| {
        it.c_string = if it.c_string.is_null() { buffer } else { it.c_string };
        it.c_string
    })?;
    context.free(if cached == buffer { Pointer::NULL } else { buffer }).map(|()| cached)
}
