//! `NSUUID`. New ones are distinct, and the same in every execution.

use std::collections::BTreeMap;

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};

use super::methods::{
    define_default_factory, define_equality, define_immutable_copy, run_initializer,
};
use crate::text::{read_text, return_string};

#[derive(Default, Hash)]
struct Uuid(u128);

impl Contents for Uuid {}

/// How many each thread has generated. A thread uses only its own entry, so they need no ordering.
#[derive(Default, Hash)]
struct Counts(BTreeMap<u64, u32>);

impl Contents for Counts {}

pub fn define(library: &mut Library) {
    let class = &mut library.class("NSUUID", Some("NSObject"));
    define_default_factory(class, "UUID");
    define_immutable_copy(class);
    define_equality(class, "NSUUID", None, |context, this, other| {
        Ok(read_uuid(context, this)? == read_uuid(context, other)?)
    });
    for selector in ["UUIDString", "description"] {
        class.method(selector, |context: &Context, this: Id| {
            return_string(context, &format_uuid(read_uuid(context, this)?))
        });
    }
    class
        .method("init", |context: &Context, this: Id| {
            store_uuid(context, this, generate_uuid(context)?)
        })
        .method("initWithUUIDString:", |context: &Context, this: Id, string: Id| {
            run_initializer(context, this, || {
                let text = read_text(context, string)?.to_ascii_uppercase();
                let bits = u128::from_str_radix(&text.replace('-', ""), 16).ok();
                let bits = bits.filter(|&bits| format_uuid(bits) == text);
                bits.map_or(Ok(Id::NIL), |bits| store_uuid(context, this, bits))
            })
        })
        .method("initWithUUIDBytes:", |context: &Context, this: Id, address: Pointer| {
            let bytes = context.read_bytes(address, 16)?.into_iter();
            store_uuid(context, this, bytes.fold(0, |bits, byte| bits << 8 | u128::from(byte)))
        })
        .method("getUUIDBytes:", |context: &Context, this: Id, buffer: Pointer| {
            context.write_bytes(buffer, &read_uuid(context, this)?.to_be_bytes())
        })
        .method("hash", |context: &Context, this: Id| Ok(read_uuid(context, this)? as u64));
}

fn read_uuid(context: &Context, uuid: Id) -> Run<u128> {
    context.read(uuid, Sharing::Immutable, |it: &Uuid| it.0)
}

fn store_uuid(context: &Context, uuid: Id, bits: u128) -> Run<Id> {
    context.write(uuid, Sharing::Immutable, |it| *it = Uuid(bits)).map(|()| uuid)
}

/// A version 4 UUID.
pub fn generate_uuid(context: &Context) -> Run<u128> {
    const VERSION_MASK: u128 = 0xf << 76 | 0b11 << 62;
    const VERSION: u128 = 4 << 76 | 0b10 << 62;
    // An odd multiplier is a bijection on the low bits, and makes prefixes differ too.
    const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
    let (owner, thread) =
        (context.get_library_class("NSUUID"), context.host.current_thread().into());
    let count = context.write(owner, Sharing::Immutable, |it: &mut Counts| {
        *it.0.entry(thread).and_modify(|count| *count += 1).or_insert(1)
    })?;
    let serial_number = u128::from(thread << 32 | u64::from(count));
    Ok(serial_number.wrapping_mul(MULTIPLIER) & !VERSION_MASK | VERSION)
}

pub fn format_uuid(bits: u128) -> String {
    let mut text = format!("{bits:032X}");
    [8, 13, 18, 23].into_iter().for_each(|index| text.insert(index, '-'));
    text
}
