//! Associated objects.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::calls::call_runtime;
use archeck_objc::operations::get_association_key;
use archeck_reference::{Call, Holding, Value};

/// The runtime knows only objects and tagged pointers. So any other value that is assigned, such as an
/// integer or a selector, is stored as the payload of a tagged pointer that no object uses.
const RAW_TAG: u64 = 0b1110 << 60 | 0b111;
const RAW_PAYLOAD_MASK: u64 = ((1 << 57) - 1) << 3;

pub fn define(library: &mut Library) {
    library
        .function("objc_setAssociatedObject", set_associated)
        .function("objc_getAssociatedObject", |context: &Context, owner: Id, key: Pointer| {
            let (owner, key) = (context.get_value(owner), get_association_key(context.host, key.0));
            call_runtime(context.host, Call::GetAssociated { owner, key })
                .map(|it| decode_raw(context.get_id(it)))
        })
        .function("objc_removeAssociatedObjects", |context: &Context, owner: Id| {
            call_runtime(context.host, Call::RemoveAssociations(context.get_value(owner))).map(drop)
        });
}

fn set_associated(context: &Context, owner: Id, key: Pointer, value: Id, policy: u64) -> Run {
    let (holding, atomic) = match policy {
        0 => (Holding::Assign, false),
        1 | 0o1401 => (Holding::Retain, policy != 1),
        3 | 0o1403 => (Holding::Copy, policy != 3),
        _ => return Err(context.report_unsupported(format!("the association policy {policy:#o}"))),
    };
    // The runtime would count it with no message.
    if holding != Holding::Assign && context.has_custom_counting(value) {
        return Err(
            context.report_unsupported("an associated object that overrides `retain` or `release`")
        );
    }
    let value = match context.get_value(value) {
        Value::Wild if holding == Holding::Assign => context.get_value(encode_raw(context, value)?),
        value => value,
    };
    let owner = context.get_value(owner);
    let key = get_association_key(context.host, key.0);
    call_runtime(context.host, Call::SetAssociated { owner, key, value, holding, atomic }).map(drop)
}

fn encode_raw(context: &Context, value: Id) -> Run<Id> {
    let encoded = Id(RAW_TAG | value.0 << 3);
    match decode_raw(encoded) == value {
        true => Ok(encoded),
        false => Err(context.report_unsupported(format!("the associated value {:#x}", value.0))),
    }
}

fn decode_raw(value: Id) -> Id {
    if value.0 & !RAW_PAYLOAD_MASK == RAW_TAG {
        Id((value.0 & RAW_PAYLOAD_MASK) >> 3)
    } else {
        value
    }
}
