//! What the methods of several value classes have in common.

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Pointer, Selector, Words};
use archeck_objc::{Exit, Run};

use crate::exceptions::raise;
use crate::text::{read_text, read_units, return_string, return_units};
use crate::types::Range;

/// Defines a `copy` that returns the receiver.
pub fn define_immutable_copy(class: &mut ClassBuilder) {
    class
        .protocol("NSCopying")
        .method("copyWithZone:", |context: &Context, this: Id, _: Pointer| context.retain(this));
}

/// Defines the class method `factory`, which passes its arguments to `initializer` and autoreleases.
pub fn define_factory<A: Abi + 'static>(
    class: &mut ClassBuilder,
    factory: &'static str,
    initializer: &'static str,
) {
    class.class_method(factory, move |context: &Context, class: Id, arguments: A| {
        context.autorelease(create_object(context, class, initializer, arguments.into_words())?)
    });
}

/// The same for `init`.
pub fn define_default_factory(class: &mut ClassBuilder, factory: &'static str) {
    class.class_method(factory, |context: &Context, class: Id| {
        context.autorelease(create_object(context, class, "init", Words::new())?)
    });
}

/// Sends `alloc` and then `initializer`.
pub fn create_object(context: &Context, class: Id, initializer: &str, arguments: Words) -> Run<Id> {
    context.send(context.send(class, "alloc", ())?, initializer, arguments)
}

/// Runs the `body` of an initializer, and releases `this` if that throws or returns nil.
pub fn run_initializer(context: &Context, this: Id, body: impl FnOnce() -> Run<Id>) -> Run<Id> {
    match body() {
        Err(Exit::Throw) => {
            let exception = context.catch_exception();
            context.release(this).and_then(|()| Err(context.resume_exception(exception)))
        }
        Ok(Id::NIL) => context.release(this).map(|()| Id::NIL),
        result => result,
    }
}

/// Defines `isEqual:` and `selector`, which are true for a kind of `class_name` that `is_equal`.
pub fn define_equality(
    class: &mut ClassBuilder,
    class_name: &'static str,
    selector: Option<&'static str>,
    is_equal: fn(&Context, Id, Id) -> Run<bool>,
) {
    for selector in selector.into_iter().chain(["isEqual:"]) {
        class.method(selector, move |context: &Context, this: Id, other: Id| {
            Ok(this == other
                || (is_kind_of(context, other, class_name)? && is_equal(context, this, other)?))
        });
    }
}

pub fn is_kind_of(context: &Context, object: Id, class: &str) -> Run<bool> {
    context.is_kind_of(object, context.get_library_class(class))
}

/// Whether two objects, which may be nil, are equal.
pub fn are_equal(context: &Context, first: Id, second: Id) -> Run<bool> {
    Ok(first == second || context.send(first, "isEqual:", second)?)
}

pub fn compute_hash(items: impl IntoIterator<Item = impl Into<u64>>) -> u64 {
    items.into_iter().fold(0, |hash: u64, item| hash.wrapping_mul(257).wrapping_add(item.into()))
}

/// The running method, as in `-[NSString length]`.
pub fn describe_method(context: &Context) -> Run<String> {
    let (receiver, selector): (Id, Selector) = Abi::take_words(&mut &context.arguments[..]);
    let sign = if context.read_class(receiver, |_, _| ()).is_some() { '+' } else { '-' };
    let class = context.get_class_name(context.get_class(receiver)?);
    Ok(format!("{sign}[{class} {}]", context.get_selector_name(selector)?))
}

/// Raises the exception `name`, with the running method before `reason`.
pub fn raise_in_method(context: &Context, name: &str, reason: &str) -> Exit {
    describe_method(context)
        .map_or_else(|exit| exit, |method| raise(context, name, format!("{method}: {reason}")))
}

/// Raises `NSInvalidArgumentException` if the running method's `argument` is nil.
pub fn require_object(context: &Context, argument: Id) -> Run<Id> {
    match argument {
        Id::NIL => Err(raise_in_method(context, "NSInvalidArgumentException", "nil argument")),
        _ => Ok(argument),
    }
}

/// The code units of a string argument that must not be nil.
pub fn require_units(context: &Context, string: Id) -> Run<Vec<u16>> {
    read_units(context, require_object(context, string)?)
}

/// The same as text.
pub fn require_text(context: &Context, string: Id) -> Run<String> {
    read_text(context, require_object(context, string)?)
}

/// The indexes of `range`. Raises `NSRangeException` unless they are all below `length`.
pub fn check_range(context: &Context, range: Range, length: usize) -> Run<std::ops::Range<usize>> {
    range.find_indexes(length).ok_or_else(|| {
        let Range { location, length: count } = range;
        let reason = format!("Range {{{location}, {count}}} out of bounds; length {length}");
        raise_in_method(context, "NSRangeException", &reason)
    })
}

pub fn convert_to_range(indexes: std::ops::Range<usize>) -> Range {
    Range { location: indexes.start as u64, length: indexes.len() as u64 }
}

/// Ends the execution as inconclusive if `options` has a bit that `supported_options` lacks.
pub fn check_options(context: &Context, options: u64, supported_options: u64) -> Run {
    match options & !supported_options {
        0 => Ok(()),
        bits => {
            let method = describe_method(context)?;
            Err(context.report_unsupported(format!("the options {bits:#x} of `{method}`")))
        }
    }
}

/// An autoreleased string, or nil.
pub fn return_optional_string(context: &Context, text: Option<impl AsRef<str>>) -> Run<Id> {
    text.map_or(Ok(Id::NIL), |text| return_string(context, text.as_ref()))
}

/// An autoreleased array of strings.
pub fn return_strings(context: &Context, strings: Vec<Vec<u16>>) -> Run<Id> {
    let strings = strings.into_iter().map(|units| return_units(context, units));
    return_array(context, &strings.collect::<Run<Vec<_>>>()?)
}

/// An autoreleased array.
pub fn return_array(context: &Context, objects: &[Id]) -> Run<Id> {
    let count = objects.len() as u64;
    context.with_local(8 * count.max(1), |items| {
        for (index, object) in (0..).zip(objects) {
            context.store(items.offset(8 * index), object.0)?;
        }
        let class = context.get_library_class("NSArray");
        context.send(class, "arrayWithObjects:count:", (items, count))
    })
}

/// Library memory that holds `bytes` and then a NUL.
pub fn create_c_string(context: &Context, bytes: &[u8]) -> Run<Pointer> {
    let buffer = context.allocate_buffer(bytes.len() as u64 + 1)?;
    context.write_bytes(buffer, bytes).map(|()| buffer)
}
