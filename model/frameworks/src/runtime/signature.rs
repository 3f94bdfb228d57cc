//! `NSMethodSignature`.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::memory::reserve_contents;

use super::encoding::Type;
use super::handles::{intern_text, read_name};
use crate::exceptions::raise_invalid_argument;

/// The bytes that an arm64 frame reserves for the argument registers.
const REGISTER_AREA_SIZE: u64 = 224;

/// The result's type, and then each argument's.
#[derive(Default, Hash)]
struct Signature(Vec<Type>);

impl Contents for Signature {}

pub fn define(library: &mut Library) {
    library
        .function("NSGetSizeAndAlignment", get_size_and_alignment)
        .class("NSMethodSignature", Some("NSObject"))
        .class_method("signatureWithObjCTypes:", |context: &Context, _: Id, types: Pointer| {
            return_signature(context, &read_name(context, types)?)
        })
        .method("numberOfArguments", |context: &Context, this: Id| {
            Ok(read_types(context, this)?.len() as u64 - 1)
        })
        .method("getArgumentTypeAtIndex:", |context: &Context, this: Id, index: u64| {
            let types = read_types(context, this)?;
            let argument = types[1..].get(index as usize).ok_or_else(|| {
                raise_invalid_argument(context, format!("the signature has no argument {index}"))
            })?;
            intern_text(context, &argument.text)
        })
        .method("methodReturnType", |context: &Context, this: Id| {
            intern_text(context, &read_types(context, this)?[0].text)
        })
        .method("methodReturnLength", |context: &Context, this: Id| {
            Ok(read_types(context, this)?[0].layout.size)
        })
        .method("frameLength", |context: &Context, this: Id| {
            let types = read_types(context, this)?;
            let stacked =
                types[1..].iter().enumerate().filter(|(index, it)| *index >= 8 || it.is_indirect());
            Ok(REGISTER_AREA_SIZE
                + stacked.map(|(_, it)| it.layout.size.next_multiple_of(8)).sum::<u64>())
        })
        .method("isOneway", |context: &Context, this: Id| {
            Ok(read_types(context, this)?[0].text.starts_with('V'))
        })
        .method("hash", |context: &Context, this: Id| Ok(read_types(context, this)?.len() as u64))
        .method("isEqual:", |context: &Context, this: Id, other: Id| {
            Ok(context.is_kind_of(other, context.get_library_class("NSMethodSignature"))?
                && read_types(context, this)? == read_types(context, other)?)
        });
}

/// An autoreleased signature for a method's type encoding.
pub fn return_signature(context: &Context, encoding: &str) -> Run<Id> {
    let types = Type::parse_list(encoding).ok_or_else(|| {
        raise_invalid_argument(context, format!("`{encoding}` is not a valid method signature"))
    })?;
    reserve_contents(context.host, (types.len() * size_of::<Type>()) as u64)?;
    let signature = context.create_library_instance("NSMethodSignature")?;
    context.write(signature, Sharing::Immutable, |it| *it = Signature(types))?;
    context.autorelease(signature)
}

/// The result's type, and then each argument's.
pub fn read_types(context: &Context, signature: Id) -> Run<Vec<Type>> {
    let types = context.read(signature, Sharing::Immutable, |it: &Signature| it.0.clone())?;
    if types.is_empty() {
        let reason = format!("{} is not a method signature", context.get_label(signature));
        return Err(raise_invalid_argument(context, reason));
    }
    Ok(types)
}

/// Stores the layout of the first type in `encoding`, and returns the address of the next type.
fn get_size_and_alignment(
    context: &Context,
    encoding: Pointer,
    size: Pointer,
    alignment: Pointer,
) -> Run<Pointer> {
    let text = read_name(context, encoding)?;
    let Some(first) = Type::take(&mut &text[..]).filter(|it| !it.layout.is_opaque) else {
        return Err(context.report_unsupported(format!("the size of the type `{text}`")));
    };
    for (address, value) in [(size, first.layout.size), (alignment, first.layout.alignment)] {
        if !address.is_null() {
            context.store(address, value)?;
        }
    }
    Ok(encoding.offset(first.text.len() as u64))
}
