//! `NSData`, whose bytes are in the program's memory.

use archeck_llvm::{ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::methods::{
    check_options, check_range, compute_hash, define_default_factory, define_equality,
    define_factory, is_kind_of, require_object, require_text, run_initializer,
};
use super::searching::{BACKWARDS, convert_match, list_matches};
use crate::text::{get_sharing, has_library_storage, return_string};
use crate::types::Range;

#[derive(Clone, Copy, Default, Hash)]
pub struct Data {
    pub address: Pointer,
    pub length: u64,
    pub capacity: u64,
    /// Whether `dealloc` leaves the bytes to the program or to `deallocator`.
    pub is_borrowed: bool,
    pub deallocator: Id,
}

impl Contents for Data {
    fn visit_references(&self, references: &mut References<'_>) {
        let strength = if self.is_borrowed { Strength::Unowned } else { Strength::Buffer };
        references.add(strength, "bytes", self.address);
        references.add(Strength::Strong, "deallocator", self.deallocator);
    }
}

pub fn read_stored(context: &Context, data: Id) -> Run<Data> {
    context.read(data, get_sharing(context, data, "NSMutableData")?, |it: &Data| *it)
}

/// The address and the length of any data. An object with its own storage is sent the primitives.
fn get_region(context: &Context, data: Id) -> Run<(Pointer, u64)> {
    match !data.is_nil() && has_library_storage(context, data, "NSData", "bytes")? {
        true => read_stored(context, data).map(|it| (it.address, it.length)),
        false => Ok((context.send(data, "bytes", ())?, context.send(data, "length", ())?)),
    }
}

/// The bytes of any data. Those of nil are empty.
pub fn read_data(context: &Context, data: Id) -> Run<Vec<u8>> {
    get_region(context, data).and_then(|(address, length)| context.read_bytes(address, length))
}

fn read_range(context: &Context, data: Id, range: Range) -> Run<Vec<u8>> {
    let (address, length) = get_region(context, data)?;
    check_range(context, range, length as usize)?;
    context.read_bytes(address.offset(range.location), range.length)
}

/// Initializes `data` with `length` zeros.
pub fn allocate_storage(context: &Context, data: Id, length: u64, capacity: u64) -> Run<Pointer> {
    let address = if capacity == 0 { Pointer::NULL } else { context.allocate_buffer(capacity)? };
    let contents = Data { address, length, capacity, ..Data::default() };
    context.write(data, Sharing::Immutable, |it| *it = contents).map(|()| address)
}

fn store_bytes(context: &Context, data: Id, bytes: &[u8]) -> Run<Id> {
    let length = bytes.len() as u64;
    context.write_bytes(allocate_storage(context, data, length, length)?, bytes).map(|()| data)
}

fn create_data(context: &Context, class: &str, bytes: &[u8]) -> Run<Id> {
    store_bytes(context, context.create_library_instance(class)?, bytes)
}

/// An autoreleased `NSData`.
pub fn return_data(context: &Context, bytes: &[u8]) -> Run<Id> {
    context.autorelease(create_data(context, "NSData", bytes)?)
}

/// Initializes `this` with the program's memory. Mutable data copies that, and disposes of it at once.
fn adopt_bytes(
    context: &Context,
    this: Id,
    region: (Pointer, u64),
    frees: bool,
    block: Id,
) -> Run<Id> {
    let (address, length) = region;
    if is_kind_of(context, this, "NSMutableData")? {
        store_bytes(context, this, &context.read_bytes(address, length)?)?;
        match block {
            Id::NIL => context.free(if frees { address } else { Pointer::NULL })?,
            _ => context.call_block(block, region)?,
        }
        return Ok(this);
    }
    let deallocator = context.copy_block(block)?;
    let contents = Data { address, length, capacity: length, is_borrowed: !frees, deallocator };
    context.write(this, Sharing::Immutable, |it| *it = contents).map(|()| this)
}

/// The text of `description`.
pub fn format_hexadecimal(bytes: &[u8]) -> String {
    let format_group =
        |bytes: &[u8]| bytes.iter().map(|it| format!("{it:02x}")).collect::<String>();
    let format_groups =
        |bytes: &[u8]| bytes.chunks(4).map(format_group).collect::<Vec<_>>().join(" ");
    let digits = match bytes.len() {
        ..=24 => format_group(bytes),
        length => {
            format!("{} ... {} ", format_groups(&bytes[..16]), format_groups(&bytes[length - 8..]))
        }
    };
    format!("{{length = {}, bytes = 0x{digits}}}", bytes.len())
}

pub fn define(library: &mut Library) {
    let class = &mut library.class("NSData", Some("NSObject"));
    define_creation(class);
    define_access(class);
    define_base64(class);
}

fn define_creation(class: &mut ClassBuilder) {
    type Region = (Pointer, u64);
    define_default_factory(class, "data");
    define_factory::<Id>(class, "dataWithData:", "initWithData:");
    define_factory::<Region>(class, "dataWithBytes:length:", "initWithBytes:length:");
    define_factory::<Region>(class, "dataWithBytesNoCopy:length:", "initWithBytesNoCopy:length:");
    define_factory::<(Region, bool)>(
        class,
        "dataWithBytesNoCopy:length:freeWhenDone:",
        "initWithBytesNoCopy:length:freeWhenDone:",
    );
    class
        .protocol("NSCopying")
        .protocol("NSMutableCopying")
        .method("initWithData:", |context: &Context, this: Id, data: Id| {
            run_initializer(context, this, || {
                store_bytes(context, this, &read_data(context, data)?)
            })
        })
        .method(
            "initWithBytes:length:",
            |context: &Context, this: Id, bytes: Pointer, length: u64| {
                store_bytes(context, this, &context.read_bytes(bytes, length)?)
            },
        )
        .method("initWithBytesNoCopy:length:", |context: &Context, this: Id, region: Region| {
            adopt_bytes(context, this, region, true, Id::NIL)
        })
        .method(
            "initWithBytesNoCopy:length:freeWhenDone:",
            |context: &Context, this: Id, region: Region, frees: bool| {
                adopt_bytes(context, this, region, frees, Id::NIL)
            },
        )
        .method(
            "initWithBytesNoCopy:length:deallocator:",
            |context: &Context, this: Id, region: Region, block: Id| {
                adopt_bytes(context, this, region, false, block)
            },
        )
        .method("dealloc", |context: &Context, this: Id| {
            let data = context.read(this, Sharing::Immutable, |it: &Data| *it)?;
            if !data.deallocator.is_nil() {
                context.call_block::<()>(data.deallocator, (data.address, data.length))?;
            }
            let (class, selector) =
                (context.get_library_class("NSObject"), context.get_selector("dealloc"));
            context.send_from::<()>(this, class, selector, ())
        })
        .method("copyWithZone:", |context: &Context, this: Id, _: Pointer| {
            let is_plain = context.get_class(this)? == context.get_library_class("NSData");
            let owns_bytes = |data: Data| !data.is_borrowed || !data.deallocator.is_nil();
            match is_plain && owns_bytes(read_stored(context, this)?) {
                true => context.retain(this),
                false => create_data(context, "NSData", &read_data(context, this)?),
            }
        })
        .method("mutableCopyWithZone:", |context: &Context, this: Id, _: Pointer| {
            create_data(context, "NSMutableData", &read_data(context, this)?)
        });
}

fn define_access(class: &mut ClassBuilder) {
    define_equality(class, "NSData", Some("isEqualToData:"), |context, this, other| {
        Ok(read_data(context, this)? == read_data(context, other)?)
    });
    class
        .method("length", |context: &Context, this: Id| Ok(read_stored(context, this)?.length))
        .method("bytes", |context: &Context, this: Id| Ok(read_stored(context, this)?.address))
        .method("hash", |context: &Context, this: Id| Ok(compute_hash(read_data(context, this)?)))
        .method("description", |context: &Context, this: Id| {
            return_string(context, &format_hexadecimal(&read_data(context, this)?))
        })
        .method("getBytes:length:", |context: &Context, this: Id, buffer: Pointer, size: u64| {
            let (address, length) = get_region(context, this)?;
            context.write_bytes(buffer, &context.read_bytes(address, length.min(size))?)
        })
        .method("getBytes:range:", |context: &Context, this: Id, buffer: Pointer, range: Range| {
            context.write_bytes(buffer, &read_range(context, this, range)?)
        })
        .method("subdataWithRange:", |context: &Context, this: Id, range: Range| {
            return_data(context, &read_range(context, this, range)?)
        })
        .method("enumerateByteRangesUsingBlock:", |context: &Context, this: Id, block: Id| {
            match get_region(context, this)? {
                (_, 0) => Ok(()),
                (address, length) => context.with_local(1, |stop| {
                    context.call_block(block, (address, Range { location: 0, length }, stop))
                }),
            }
        })
        .method("rangeOfData:options:range:", find_data);
}

fn find_data(context: &Context, this: Id, pattern: Id, options: u64, range: Range) -> Run<Range> {
    check_options(context, options, 3)?;
    let widen = |bytes: Vec<u8>| bytes.into_iter().map(u16::from).collect::<Vec<_>>();
    let pattern = widen(read_data(context, require_object(context, pattern)?)?);
    let units = widen(read_data(context, this)?);
    let indexes = check_range(context, range, units.len())?;
    // Data's two options are those of strings, shifted.
    let options = options * BACKWARDS;
    Ok(convert_match(list_matches(context, &units, &pattern, options, indexes)?.first()))
}

fn encode_base64(context: &Context, this: Id, options: u64) -> Run<String> {
    check_options(context, options, 0)?;
    Ok(BASE64_STANDARD.encode(read_data(context, this)?))
}

fn decode_base64(context: &Context, this: Id, mut text: Vec<u8>, options: u64) -> Run<Id> {
    const IGNORE_UNKNOWN_CHARACTERS: u64 = 1;
    if options & IGNORE_UNKNOWN_CHARACTERS != 0 {
        text.retain(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(byte));
    }
    BASE64_STANDARD.decode(text).map_or(Ok(Id::NIL), |bytes| store_bytes(context, this, &bytes))
}

fn define_base64(class: &mut ClassBuilder) {
    class
        .method("base64EncodedStringWithOptions:", |context: &Context, this: Id, options: u64| {
            return_string(context, &encode_base64(context, this, options)?)
        })
        .method("base64EncodedDataWithOptions:", |context: &Context, this: Id, options: u64| {
            return_data(context, encode_base64(context, this, options)?.as_bytes())
        })
        .method(
            "initWithBase64EncodedString:options:",
            |context: &Context, this: Id, string: Id, options: u64| {
                run_initializer(context, this, || {
                    decode_base64(context, this, require_text(context, string)?.into(), options)
                })
            },
        )
        .method(
            "initWithBase64EncodedData:options:",
            |context: &Context, this: Id, data: Id, options: u64| {
                run_initializer(context, this, || {
                    let text = read_data(context, require_object(context, data)?)?;
                    decode_base64(context, this, text, options)
                })
            },
        );
}
