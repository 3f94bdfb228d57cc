//! Converts between Rust's strings and `NSString`s.

use std::hash::Hash;

use archeck_llvm::{Context, Id, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::frames::count_instructions;
use archeck_objc::memory::reserve_contents;
use archeck_runtime::Tagged;

/// The longest string that can be tagged.
const MAX_TAGGED_LENGTH: usize = 11;

/// The contents of a string on the heap.
#[derive(Default, Hash)]
pub struct Characters {
    /// UTF-16 code units.
    pub units: Vec<u16>,
    /// The inner pointer that `UTF8String` has returned, or null.
    pub c_string: Pointer,
}

impl Contents for Characters {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Buffer, "UTF8String", self.c_string);
    }

    fn get_text(&self) -> Option<String> {
        Some(String::from_utf16_lossy(&self.units))
    }
}

/// A +1 immutable string, which is tagged if it fits.
pub fn create_string(context: &Context, text: &str) -> Run<Id> {
    create_from_units(context, encode_units(text))
}

/// The same, autoreleased.
pub fn return_string(context: &Context, text: &str) -> Run<Id> {
    return_units(context, encode_units(text))
}

/// The text of any string. That of nil is empty.
pub fn read_text(context: &Context, string: Id) -> Run<String> {
    read_units(context, string).map(|units| String::from_utf16_lossy(&units))
}

pub fn encode_units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

/// As [`create_string`], from UTF-16.
pub fn create_from_units(context: &Context, units: Vec<u16>) -> Run<Id> {
    match find_tagged_string(context, &units) {
        Some(string) => Ok(string),
        None => store_units(context, context.create_library_instance("NSString")?, units),
    }
}

/// As [`return_string`], from UTF-16.
pub fn return_units(context: &Context, units: Vec<u16>) -> Run<Id> {
    context.autorelease(create_from_units(context, units)?)
}

pub fn find_tagged_string(context: &Context, units: &[u16]) -> Option<Id> {
    let text = (units.len() <= MAX_TAGGED_LENGTH).then(|| String::from_utf16_lossy(units))?;
    context.get_tag_codec().string(&text).map(|bits| Id(bits as u64))
}

/// Initializes a new string on the heap, and returns it.
pub fn store_units(context: &Context, string: Id, units: Vec<u16>) -> Run<Id> {
    reserve_contents(context.host, 2 * units.len() as u64)?;
    context.write(string, Sharing::Immutable, |it: &mut Characters| it.units = units)?;
    Ok(string)
}

/// As [`read_text`], in UTF-16. An object that has its own storage is sent the primitive messages.
pub fn read_units(context: &Context, string: Id) -> Run<Vec<u16>> {
    if string.is_nil() || !has_library_storage(context, string, "NSString", "length")? {
        let length: u64 = context.send(string, "length", ())?;
        return (0..length).map(|index| context.send(string, "characterAtIndex:", index)).collect();
    }
    let units = read_stored_units(context, string, <[u16]>::to_vec)?;
    count_instructions(context.host, units.len() as u64).map(|()| units)
}

/// Whether `object` is a kind of the library's `class` that does not override the `primitive` method.
pub fn has_library_storage(
    context: &Context,
    object: Id,
    class: &str,
    primitive: &str,
) -> Run<bool> {
    let (class, actual_class) = (context.get_library_class(class), context.get_class(object)?);
    let is_library_class = |it| context.read_class(it, |info, _| info.is_library) == Some(true);
    let is_inherited = || {
        let method = context.find_method(actual_class, context.get_selector(primitive));
        method.is_some_and(|it| context.is_native(it.implementation))
    };
    Ok(context.iter_ancestry(actual_class).any(|it| it == class)
        && (is_library_class(actual_class) || is_inherited()))
}

/// Reads the code units that the library stores for `string`.
pub fn read_stored_units<T: Hash>(
    context: &Context,
    string: Id,
    reader: impl FnOnce(&[u16]) -> T,
) -> Run<T> {
    if let Some(units) = context.find_literal_text(string) {
        return Ok(reader(units));
    }
    if let Some(Tagged::String(text)) = context.get_tag_codec().decode(string.0 as usize) {
        return Ok(reader(&encode_units(text.as_str())));
    }
    let sharing = get_sharing(context, string, "NSMutableString")?;
    context.read(string, sharing, |it: &Characters| reader(&it.units))
}

/// How threads may use `object`, which is mutable if it is a kind of `mutable_class`.
pub fn get_sharing(context: &Context, object: Id, mutable_class: &str) -> Run<Sharing> {
    let is_mutable = context.is_kind_of(object, context.get_library_class(mutable_class))?;
    Ok(if is_mutable { Sharing::Unsynchronized } else { Sharing::Immutable })
}
