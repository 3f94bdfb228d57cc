//! Core Foundation's reference counting, and its value types as bridges to Foundation's.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library, Pointer, Variable, Variadic, Words};
use archeck_objc::Run;

use super::encodings::{ASCII, LATIN1, MAC_ROMAN, UTF8, UTF16, get_max_unit_size};
use super::logging::write_line;
use super::methods::{create_object, is_kind_of};
use super::numbers::read_number;
use crate::format::format_units;
use crate::text::{create_from_units, create_string, read_text};

/// Each `CFStringEncoding` with its `NSStringEncoding`.
const ENCODINGS: [(u32, u64); 5] =
    [(0, MAC_ROMAN), (0x100, UTF16), (0x201, LATIN1), (0x600, ASCII), (0x0800_0100, UTF8)];

/// The bridged classes, subclasses first, each with its `CFTypeID` and the function that returns that.
const TYPES: [(&str, u64, &str); 9] = [
    ("NSString", 7, "CFStringGetTypeID"),
    ("__NSCFBoolean", 21, "CFBooleanGetTypeID"),
    ("NSNumber", 22, "CFNumberGetTypeID"),
    ("NSData", 20, "CFDataGetTypeID"),
    ("NSDate", 42, "CFDateGetTypeID"),
    ("NSNull", 16, "CFNullGetTypeID"),
    ("NSArray", 19, "CFArrayGetTypeID"),
    ("NSDictionary", 18, "CFDictionaryGetTypeID"),
    ("NSSet", 17, "CFSetGetTypeID"),
];

pub fn define(library: &mut Library) {
    define_base(library);
    define_bridges(library);
    define_strings(library);
    define_numbers(library);
}

/// Core Foundation crashes on a null `object`, where a message would do nothing.
fn check_object(context: &Context, function: &str, object: Id) -> Run<Id> {
    match object {
        Id::NIL => {
            Err(context.report_fault(FindingKind::Crash, format!("`{function}` is given NULL")))
        }
        _ => Ok(object),
    }
}

/// Defines a function whose first argument is an object that must not be null.
fn define_checked(library: &mut Library, name: &'static str, body: fn(&Context, Id) -> Run<u64>) {
    library.function(name, move |context: &Context, object: Id| {
        body(context, check_object(context, name, object)?)
    });
}

fn create_value(context: &Context, class: &str, initializer: &str, arguments: &[u64]) -> Run<Id> {
    create_object(context, context.get_library_class(class), initializer, arguments.into())
}

fn define_base(library: &mut Library) {
    for name in ["kCFAllocatorDefault", "kCFAllocatorSystemDefault", "kCFAllocatorMalloc"] {
        library.variable(name, Variable::Bits(0));
    }
    for (_, type_id, function) in TYPES {
        library.function(function, move |_: &Context| Ok(type_id));
    }
    define_checked(library, "CFRetain", |context, it| Ok(context.retain(it)?.0));
    define_checked(library, "CFRelease", |context, it| context.release(it).map(|()| 0));
    define_checked(library, "CFAutorelease", |context, it| Ok(context.autorelease(it)?.0));
    define_checked(library, "CFGetRetainCount", |context, it| {
        Ok(context.send::<u64>(it, "retainCount", ())?.min(i64::MAX as u64))
    });
    define_checked(library, "CFGetTypeID", get_type_id);
    library
        .function("CFAllocatorGetDefault", |_: &Context| Ok(Pointer::NULL))
        .function("CFEqual", |context: &Context, first: Id, second: Id| {
            let first = check_object(context, "CFEqual", first)?;
            context.send::<bool>(first, "isEqual:", check_object(context, "CFEqual", second)?)
        })
        .function("CFCopyDescription", |context: &Context, object: Id| {
            context.send::<Id>(context.send(object, "description", ())?, "copy", ())
        })
        .function("CFShow", |context: &Context, object: Id| {
            let text = read_text(context, context.send(object, "description", ())?)?;
            write_line(context, if object.is_nil() { b"(null)" } else { text.as_bytes() });
            Ok(())
        });
}

fn get_type_id(context: &Context, object: Id) -> Run<u64> {
    const GENERIC_TYPE_ID: u64 = 1;
    for (class, type_id, _) in TYPES {
        if is_kind_of(context, object, class)? {
            return Ok(type_id);
        }
    }
    Ok(GENERIC_TYPE_ID)
}

/// Defines the functions that only pass their arguments to a method.
fn define_bridges(library: &mut Library) {
    // The receiver is the first argument.
    for (name, selector) in [
        ("CFHash", "hash"),
        ("CFStringGetLength", "length"),
        ("CFStringGetCharacterAtIndex", "characterAtIndex:"),
        ("CFStringCompare", "compare:options:"),
        ("CFStringHasPrefix", "hasPrefix:"),
        ("CFStringHasSuffix", "hasSuffix:"),
        ("CFStringAppend", "appendString:"),
        ("CFBooleanGetValue", "boolValue"),
        ("CFDataGetLength", "length"),
        ("CFDataGetBytePtr", "bytes"),
        ("CFDataGetMutableBytePtr", "mutableBytes"),
        ("CFDataAppendBytes", "appendBytes:length:"),
        ("CFDataSetLength", "setLength:"),
        ("CFDataIncreaseLength", "increaseLengthBy:"),
        ("CFDataReplaceBytes", "replaceBytesInRange:withBytes:length:"),
        ("CFDateGetAbsoluteTime", "timeIntervalSinceReferenceDate"),
        ("CFDateCompare", "compare:"),
    ] {
        library.function(name, move |context: &Context, object: Id, arguments: Words| {
            context.send::<Words>(check_object(context, name, object)?, selector, arguments)
        });
    }
    // A range precedes the buffer.
    for (name, selector) in
        [("CFStringGetCharacters", "getCharacters:range:"), ("CFDataGetBytes", "getBytes:range:")]
    {
        library.function(
            name,
            move |context: &Context, object: Id, range: (u64, u64), buffer: Pointer| {
                context.send::<()>(check_object(context, name, object)?, selector, (buffer, range))
            },
        );
    }
    // An allocator is the first argument.
    for (name, class, initializer) in [
        ("CFStringCreateWithCharacters", "NSString", "initWithCharacters:length:"),
        ("CFStringCreateMutable", "NSMutableString", "initWithCapacity:"),
        ("CFDataCreate", "NSData", "initWithBytes:length:"),
        ("CFDataCreateMutable", "NSMutableData", "initWithCapacity:"),
        ("CFDateCreate", "NSDate", "initWithTimeIntervalSinceReferenceDate:"),
        ("CFUUIDCreate", "NSUUID", "init"),
        ("CFUUIDCreateFromString", "NSUUID", "initWithUUIDString:"),
    ] {
        library.function(name, move |context: &Context, _: Pointer, arguments: Words| {
            create_value(context, class, initializer, &arguments)
        });
    }
    library
        .function("CFDataDeleteBytes", |context: &Context, data: Id, range: (u64, u64)| {
            let data = check_object(context, "CFDataDeleteBytes", data)?;
            context.send::<()>(data, "replaceBytesInRange:withBytes:length:", (range, 0u64, 0u64))
        })
        .function("CFDataCreateMutableCopy", |context: &Context, _: Pointer, _: u64, data: Id| {
            context.send::<Id>(
                check_object(context, "CFDataCreateMutableCopy", data)?,
                "mutableCopy",
                (),
            )
        });
    for name in ["CFStringCreateCopy", "CFDataCreateCopy"] {
        library.function(name, move |context: &Context, _: Pointer, object: Id| {
            context.send::<Id>(check_object(context, name, object)?, "copy", ())
        });
    }
}

fn convert_encoding(context: &Context, encoding: u32) -> Run<u64> {
    let pair = ENCODINGS.iter().find(|it| it.0 == encoding);
    let report = || context.report_unsupported(format!("the `CFStringEncoding` {encoding:#x}"));
    pair.map(|it| it.1).ok_or_else(report)
}

fn create_from_c_string(context: &Context, _: Pointer, address: Pointer, encoding: u32) -> Run<Id> {
    // This reports a null address as a fault, where the initializer would raise an exception.
    let length = context.read_c_string(address)?.len() as u64;
    create_from_bytes(context, Pointer::NULL, address, length, encoding, false)
}

fn create_from_bytes(
    context: &Context,
    _: Pointer,
    address: Pointer,
    length: u64,
    encoding: u32,
    is_external: bool,
) -> Run<Id> {
    match convert_encoding(context, encoding)? {
        UTF16 if !is_external => create_value(
            context,
            "NSString",
            "initWithCharacters:length:",
            &[address.0, length / 2],
        ),
        encoding => {
            let initializer = "initWithBytes:length:encoding:";
            create_value(context, "NSString", initializer, &[address.0, length, encoding])
        }
    }
}

/// Appends the +1 `suffix` to `string`, and releases it.
fn append_and_release(context: &Context, string: Id, suffix: Id) -> Run {
    context.send::<()>(
        check_object(context, "CFStringAppend", string)?,
        "appendString:",
        suffix,
    )?;
    context.release(suffix)
}

fn define_strings(library: &mut Library) {
    library
        .function("CFStringCreateWithCString", create_from_c_string)
        .function("CFStringCreateWithBytes", create_from_bytes)
        .function(
            "CFStringCreateWithFormat",
            |context: &Context, _: (Pointer, Id), format: Id, arguments: Variadic| {
                let format = check_object(context, "CFStringCreateWithFormat", format)?;
                create_from_units(context, format_units(context, format, arguments)?)
            },
        )
        .function(
            "CFStringCreateWithSubstring",
            |context: &Context, _: Pointer, string: Id, range: (u64, u64)| {
                let string = check_object(context, "CFStringCreateWithSubstring", string)?;
                context.with_pool(|| {
                    context.retain(context.send(string, "substringWithRange:", range)?)
                })
            },
        )
        .function(
            "CFStringCreateMutableCopy",
            |context: &Context, _: (Pointer, u64), string: Id| {
                let string = check_object(context, "CFStringCreateMutableCopy", string)?;
                context.send::<Id>(string, "mutableCopy", ())
            },
        )
        .function(
            "CFStringGetCString",
            |context: &Context, string: Id, buffer: Pointer, size: i64, encoding: u32| {
                let string = check_object(context, "CFStringGetCString", string)?;
                let arguments = (buffer, size.max(0), convert_encoding(context, encoding)?);
                context.send::<bool>(string, "getCString:maxLength:encoding:", arguments)
            },
        )
        .function("CFStringGetCStringPtr", |context: &Context, string: Id, encoding: u32| {
            let (encoding, text) =
                (convert_encoding(context, encoding)?, read_text(context, string)?);
            let is_stored = string.is_counted() || context.find_literal_text(string).is_some();
            match is_stored && text.is_ascii() && encoding != UTF16 {
                true => context.send(string, "UTF8String", ()),
                false => Ok(Pointer::NULL),
            }
        })
        .function(
            "CFStringGetMaximumSizeForEncoding",
            |context: &Context, length: i64, encoding: u32| {
                let unit_size = get_max_unit_size(context, convert_encoding(context, encoding)?)?;
                Ok(length.checked_mul(unit_size as i64).unwrap_or(-1))
            },
        )
        .function(
            "CFStringAppendCString",
            |context: &Context, string: Id, address: Pointer, encoding: u32| {
                let suffix = create_from_c_string(context, Pointer::NULL, address, encoding)?;
                append_and_release(context, string, suffix)
            },
        )
        .function("CFStringAppendCharacters", |context: &Context, string: Id, arguments: Words| {
            let suffix =
                create_value(context, "NSString", "initWithCharacters:length:", &arguments)?;
            append_and_release(context, string, suffix)
        })
        .function("CFStringConvertEncodingToNSStringEncoding", convert_encoding)
        .function(
            "CFStringConvertNSStringEncodingToEncoding",
            |context: &Context, encoding: u64| {
                let report =
                    || context.report_unsupported(format!("the string encoding {encoding:#x}"));
                ENCODINGS.iter().find(|it| it.1 == encoding).map(|it| it.0).ok_or_else(report)
            },
        )
        .function("CFUUIDCreateString", |context: &Context, _: Pointer, uuid: Id| {
            let uuid = check_object(context, "CFUUIDCreateString", uuid)?;
            let read_string = || read_text(context, context.send(uuid, "UUIDString", ())?);
            create_string(context, &context.with_pool(read_string)?)
        });
}

/// The first six `CFNumberType`s: each one's `objCType`, size, initializer and accessor.
const NUMBER_TYPES: [(&str, usize, &str, &str); 6] = [
    ("c", 1, "initWithChar:", "charValue"),
    ("s", 2, "initWithShort:", "shortValue"),
    ("i", 4, "initWithInt:", "intValue"),
    ("q", 8, "initWithLongLong:", "longLongValue"),
    ("f", 4, "initWithFloat:", "floatValue"),
    ("d", 8, "initWithDouble:", "doubleValue"),
];

fn get_number_type(
    context: &Context,
    number_type: u64,
) -> Run<(usize, &'static str, &'static str)> {
    const INDEXES: [usize; 16] = [0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 3, 4, 5, 3, 3, 5];
    let report = || context.report_unsupported(format!("the `CFNumberType` {number_type}"));
    let index = INDEXES.get(number_type.wrapping_sub(1) as usize).ok_or_else(report)?;
    let (_, size, initializer, accessor) = NUMBER_TYPES[*index];
    Ok((size, initializer, accessor))
}

fn define_numbers(library: &mut Library) {
    define_checked(library, "CFNumberGetType", |context, number| {
        let name = read_number(context, number)?.get_type().to_ascii_lowercase();
        Ok(NUMBER_TYPES.iter().take_while(|it| it.0 != name).count() as u64 + 1)
    });
    define_checked(library, "CFNumberIsFloatType", |context, number| {
        Ok(matches!(read_number(context, number)?.get_type(), "f" | "d").into())
    });
    library
        .function("CFNumberCreate", |context: &Context, _: Pointer, kind: u64, address: Pointer| {
            let (size, initializer, _) = get_number_type(context, kind)?;
            create_value(context, "NSNumber", initializer, &[context.load_integer(address, size)?])
        })
        .function(
            "CFNumberGetValue",
            |context: &Context, number: Id, kind: u64, buffer: Pointer| {
                let number = check_object(context, "CFNumberGetValue", number)?;
                let (size, initializer, accessor) = get_number_type(context, kind)?;
                let bits = context.send(number, accessor, ())?;
                context.store_integer(buffer, size, bits)?;
                let converted = create_value(context, "NSNumber", initializer, &[bits])?;
                let order = read_number(context, number)?.compare(read_number(context, converted)?);
                context.release(converted).map(|()| order.is_eq())
            },
        );
}
