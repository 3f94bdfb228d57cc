//! `NSCoding` for the values and the collections, through any keyed coder's public methods.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::memory::reserve_contents;

use super::data::read_data;
use super::methods::{is_kind_of, return_array, run_initializer};
use super::numbers::{Number, read_number};
use crate::concurrency::properties::list_items;
use crate::text::{read_units, return_string};

/// Takes the receiver and the coder.
type Encode = fn(&Context, Id, Id) -> Run;
type Decode = fn(&Context, Id, Id) -> Run<Id>;

const CODINGS: [(&str, Encode, Decode); 9] = [
    ("NSString", encode_string, decode_string),
    ("NSNumber", encode_number, decode_number),
    (
        "NSData",
        |context, this, coder| encode_bytes(context, coder, &read_data(context, this)?),
        |context, this, coder| {
            context.send(this, "initWithBytes:length:", decode_bytes(context, coder)?)
        },
    ),
    (
        "NSDate",
        |context, this, coder| {
            let time: f64 = context.send(this, "timeIntervalSinceReferenceDate", ())?;
            context.send(coder, "encodeDouble:forKey:", (time, context.get_literal(VALUE_KEY)))
        },
        |context, this, coder| {
            let time: f64 =
                context.send(coder, "decodeDoubleForKey:", context.get_literal(VALUE_KEY))?;
            context.send(this, "initWithTimeIntervalSinceReferenceDate:", time)
        },
    ),
    (
        "NSNull",
        |_, _, _| Ok(()),
        |context, this, _| {
            context.release(this)?;
            context.send(context.get_library_class("NSNull"), "null", ())
        },
    ),
    (
        "NSArray",
        |context, this, coder| encode_array(context, coder, "NS.object", this),
        decode_elements,
    ),
    (
        "NSOrderedSet",
        |context, this, coder| {
            encode_array(context, coder, "NS.object", context.send(this, "array", ())?)
        },
        decode_elements,
    ),
    ("NSSet", encode_set, decode_elements),
    ("NSDictionary", encode_dictionary, decode_dictionary),
];

/// The classes whose subclasses are archived as them, unless they override `classForCoder`.
const CLUSTER_CLASSES: [&str; 15] = [
    "NSString",
    "NSMutableString",
    "NSNumber",
    "NSData",
    "NSMutableData",
    "NSDate",
    "NSArray",
    "NSMutableArray",
    "NSSet",
    "NSMutableSet",
    "NSCountedSet",
    "NSOrderedSet",
    "NSMutableOrderedSet",
    "NSDictionary",
    "NSMutableDictionary",
];

const VALUE_KEY: &str = "NS.value";

pub fn define(library: &mut Library) {
    library.literal(VALUE_KEY);
    library
        .category("NSObject")
        .class_method("classForKeyedUnarchiver", |_: &Context, class: Id| Ok(class))
        .method("classForCoder", |context: &Context, this: Id| {
            context.send::<Id>(this, "class", ())
        })
        .method("classForKeyedArchiver", |context: &Context, this: Id| {
            context.send::<Id>(this, "classForCoder", ())
        })
        .method("replacementObjectForCoder:", |_: &Context, this: Id, _: Id| Ok(this))
        .method("replacementObjectForKeyedArchiver:", |context: &Context, this: Id, coder: Id| {
            context.send::<Id>(this, "replacementObjectForCoder:", coder)
        })
        .method("awakeAfterUsingCoder:", |_: &Context, this: Id, _: Id| Ok(this));
    for name in CLUSTER_CLASSES {
        let get_class = move |context: &Context, _: Id| Ok(context.get_library_class(name));
        library.category(name).method("classForCoder", get_class);
    }
    for (name, encode, decode) in CODINGS {
        library
            .category(name)
            .protocol("NSSecureCoding")
            .class_method("supportsSecureCoding", |_: &Context, _: Id| Ok(true))
            .method("encodeWithCoder:", encode)
            .method("initWithCoder:", decode);
    }
}

fn encode_bytes(context: &Context, coder: Id, bytes: &[u8]) -> Run {
    let (length, key) = (bytes.len() as u64, context.get_literal(VALUE_KEY));
    context.with_local(length.max(1), |address| {
        context.write_bytes(address, bytes)?;
        context.send(coder, "encodeBytes:length:forKey:", (address, length, key))
    })
}

/// The address and the length of bytes that the coder owns.
fn decode_bytes(context: &Context, coder: Id) -> Run<(Pointer, u64)> {
    context.with_local(8, |length| {
        let arguments = (context.get_literal(VALUE_KEY), length);
        let address = context.send(coder, "decodeBytesForKey:returnedLength:", arguments)?;
        Ok((address, context.load(length)?))
    })
}

fn encode_string(context: &Context, this: Id, coder: Id) -> Run {
    let bytes: Vec<_> = read_units(context, this)?.into_iter().flat_map(u16::to_le_bytes).collect();
    encode_bytes(context, coder, &bytes)
}

fn decode_string(context: &Context, this: Id, coder: Id) -> Run<Id> {
    let (address, length) = decode_bytes(context, coder)?;
    context.send(this, "initWithCharacters:length:", (address, length / 2))
}

/// The bytes are the value and then its type encoding.
fn encode_number(context: &Context, this: Id, coder: Id) -> Run {
    let (bits, encoding) = match read_number(context, this)? {
        Number::Boolean(value) => (value.into(), b'B'),
        Number::Integer(_, value) => (value as u64, if value < 0 { b'q' } else { b'Q' }),
        Number::Real(_, bits) => (bits, b'd'),
    };
    encode_bytes(context, coder, &[&bits.to_le_bytes()[..], &[encoding]].concat())
}

fn decode_number(context: &Context, this: Id, coder: Id) -> Run<Id> {
    let (address, _) = decode_bytes(context, coder)?;
    let initializer = match context.load_integer(address.offset(8), 1)? as u8 {
        b'B' => "initWithBool:",
        b'q' => "initWithLongLong:",
        b'Q' => "initWithUnsignedLongLong:",
        _ => "initWithDouble:",
    };
    context.send(this, initializer, context.load(address)?)
}

fn create_key(context: &Context, prefix: &str, index: usize) -> Run<Id> {
    return_string(context, &format!("{prefix}.{index}"))
}

fn encode_objects(context: &Context, coder: Id, prefix: &str, objects: &[Id]) -> Run {
    objects.iter().enumerate().try_for_each(|(index, &object)| {
        context.send(coder, "encodeObject:forKey:", (object, create_key(context, prefix, index)?))
    })
}

fn encode_array(context: &Context, coder: Id, prefix: &str, array: Id) -> Run {
    encode_objects(context, coder, prefix, &list_items(context, array)?)
}

/// An autoreleased array. It releases `this` if decoding throws.
fn decode_array(context: &Context, this: Id, coder: Id, prefix: &str) -> Run<Id> {
    run_initializer(context, this, || {
        let mut objects = Vec::new();
        loop {
            let key = create_key(context, prefix, objects.len())?;
            if !context.send::<bool>(coder, "containsValueForKey:", key)? {
                return return_array(context, &objects);
            }
            match context.send(coder, "decodeObjectForKey:", key)? {
                Id::NIL => return Err(context.report_unsupported("an element that decodes as nil")),
                object => objects.push(object),
            }
        }
    })
}

fn decode_elements(context: &Context, this: Id, coder: Id) -> Run<Id> {
    context.send(this, "initWithArray:", decode_array(context, this, coder, "NS.object")?)
}

/// A counted set's member is repeated as often as its count.
fn encode_set(context: &Context, this: Id, coder: Id) -> Run {
    let (mut objects, is_counted) = (Vec::new(), is_kind_of(context, this, "NSCountedSet")?);
    for member in list_items(context, context.send(this, "allObjects", ())?)? {
        let count: u64 =
            if is_counted { context.send(this, "countForObject:", member)? } else { 1 };
        reserve_contents(context.host, count.saturating_mul(8))?;
        objects.extend(std::iter::repeat_n(member, count as usize));
    }
    encode_objects(context, coder, "NS.object", &objects)
}

fn encode_dictionary(context: &Context, this: Id, coder: Id) -> Run {
    let keys = list_items(context, context.send(this, "allKeys", ())?)?;
    let values = keys.iter().map(|&key| context.send(this, "objectForKey:", key));
    encode_objects(context, coder, "NS.object", &values.collect::<Run<Vec<_>>>()?)?;
    encode_objects(context, coder, "NS.key", &keys)
}

fn decode_dictionary(context: &Context, this: Id, coder: Id) -> Run<Id> {
    let values = decode_array(context, this, coder, "NS.object")?;
    let keys = decode_array(context, this, coder, "NS.key")?;
    context.send(this, "initWithObjects:forKeys:", (values, keys))
}
