//! `NSCharacterSet` and `NSMutableCharacterSet`.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::memory::reserve_contents;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use super::methods::{is_kind_of, require_object};
use crate::text::{get_sharing, has_library_storage, read_units};
use crate::types::Range;

type MembershipTest = fn(char) -> bool;

/// Each standard set's selector, which also names its singleton, and its membership test.
const STANDARD_SETS: [(&str, MembershipTest); 15] = [
    ("controlCharacterSet", |it| {
        matches!(it.general_category(), GeneralCategory::Control | GeneralCategory::Format)
    }),
    ("whitespaceCharacterSet", is_whitespace),
    ("whitespaceAndNewlineCharacterSet", |it| is_whitespace(it) || is_newline(it)),
    ("newlineCharacterSet", is_newline),
    ("decimalDigitCharacterSet", |it| it.general_category() == GeneralCategory::DecimalNumber),
    ("letterCharacterSet", is_letter),
    ("lowercaseLetterCharacterSet", |it| it.general_category() == GeneralCategory::LowercaseLetter),
    ("uppercaseLetterCharacterSet", |it| {
        let category = it.general_category();
        matches!(category, GeneralCategory::UppercaseLetter | GeneralCategory::TitlecaseLetter)
    }),
    ("alphanumericCharacterSet", |it| is_letter(it) || it.is_numeric()),
    ("punctuationCharacterSet", |it| {
        it.general_category_group() == GeneralCategoryGroup::Punctuation
    }),
    ("symbolCharacterSet", |it| it.general_category_group() == GeneralCategoryGroup::Symbol),
    ("URLHostAllowedCharacterSet", |it| is_allowed_in_url(it, ":;[]")),
    ("URLPathAllowedCharacterSet", is_allowed_in_path),
    ("URLQueryAllowedCharacterSet", |it| is_allowed_in_url(it, "/:;?@")),
    ("URLFragmentAllowedCharacterSet", |it| is_allowed_in_url(it, "/:;?@")),
];

fn is_whitespace(character: char) -> bool {
    matches!(character, '\t' | '\u{200b}')
        || character.general_category() == GeneralCategory::SpaceSeparator
}

fn is_newline(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_letter(character: char) -> bool {
    let group = character.general_category_group();
    matches!(group, GeneralCategoryGroup::Letter | GeneralCategoryGroup::Mark)
}

/// Whether every part of a URL allows `character`, or `delimiters` has it.
pub fn is_allowed_in_url(character: char, delimiters: &str) -> bool {
    character.is_ascii_alphanumeric()
        || "!$&'()*+,-.=_~".contains(character)
        || delimiters.contains(character)
}

pub fn is_allowed_in_path(character: char) -> bool {
    is_allowed_in_url(character, "/:@")
}

#[derive(Clone, Hash)]
enum Operation {
    /// An index into [`STANDARD_SETS`].
    Standard(usize),
    Range(Range),
    /// In ascending order.
    Characters(Vec<u32>),
    Invert,
    Union,
    Intersection,
}

/// An expression in postfix order, so that no standard set has to be enumerated.
#[derive(Clone, Hash)]
pub struct CharacterSet(Vec<Operation>);

impl Contents for CharacterSet {}

impl Default for CharacterSet {
    fn default() -> Self {
        Self(vec![Operation::Characters(Vec::new())])
    }
}

impl CharacterSet {
    pub fn contains(&self, character: u32) -> bool {
        let mut stack: Vec<bool> = Vec::new();
        for operation in &self.0 {
            let mut pop_operand = || stack.pop().expect("the expression is well formed");
            let is_member = match operation {
                &Operation::Standard(index) => {
                    char::from_u32(character).is_some_and(STANDARD_SETS[index].1)
                }
                Operation::Range(range) => u64::from(character)
                    .checked_sub(range.location)
                    .is_some_and(|offset| offset < range.length),
                Operation::Characters(characters) => characters.binary_search(&character).is_ok(),
                Operation::Invert => !pop_operand(),
                Operation::Union => pop_operand() | pop_operand(),
                Operation::Intersection => pop_operand() & pop_operand(),
            };
            stack.push(is_member);
        }
        stack == [true]
    }

    fn reserve_memory(&self, context: &Context) -> Run {
        let get_size = |operation: &Operation| match operation {
            Operation::Characters(characters) => size_of::<Operation>() + 4 * characters.len(),
            _ => size_of::<Operation>(),
        };
        reserve_contents(context.host, self.0.iter().map(get_size).sum::<usize>() as u64)
    }
}

/// The indexes and the code point of each character of `units`.
pub fn iter_characters(units: &[u16]) -> impl Iterator<Item = (std::ops::Range<usize>, u32)> {
    char::decode_utf16(units.iter().copied()).scan(0, |end, character| {
        let (start, length) = (*end, character.as_ref().map_or(1, |it| it.len_utf16()));
        *end += length;
        Some((start..*end, character.map_or_else(|it| it.unpaired_surrogate().into(), u32::from)))
    })
}

pub fn read_set(context: &Context, set: Id) -> Run<CharacterSet> {
    if !has_library_storage(context, set, "NSCharacterSet", "characterIsMember:")? {
        // An object of an unrelated class raises an exception here.
        context.send::<bool>(set, "characterIsMember:", 0u16)?;
        return Err(context.report_unsupported("a subclass of `NSCharacterSet`"));
    }
    match STANDARD_SETS
        .iter()
        .position(|it| !set.is_counted() && context.get_singleton(it.0) == set)
    {
        Some(index) => Ok(CharacterSet(vec![Operation::Standard(index)])),
        None => {
            let sharing = get_sharing(context, set, "NSMutableCharacterSet")?;
            context.read(set, sharing, CharacterSet::clone)
        }
    }
}

fn create_set(context: &Context, class: Id, contents: CharacterSet) -> Run<Id> {
    contents.reserve_memory(context)?;
    let set = context.create_instance(class)?;
    context.write(set, Sharing::Immutable, |it| *it = contents).map(|()| set)
}

fn return_set(context: &Context, class: Id, operations: Vec<Operation>) -> Run<Id> {
    context.autorelease(create_set(context, class, CharacterSet(operations))?)
}

fn read_characters(context: &Context, string: Id) -> Run<Operation> {
    let units = read_units(context, string)?;
    let mut characters: Vec<_> = iter_characters(&units).map(|it| it.1).collect();
    characters.sort_unstable();
    Ok(Operation::Characters(characters))
}

fn append_operations(context: &Context, set: Id, operations: &[&[Operation]]) -> Run {
    let suffix = CharacterSet(operations.concat());
    suffix.reserve_memory(context)?;
    context.write(set, Sharing::Unsynchronized, |it: &mut CharacterSet| it.0.extend(suffix.0))
}

pub fn define(library: &mut Library) {
    for (index, (name, _)) in STANDARD_SETS.into_iter().enumerate() {
        library.singleton(name, "NSCharacterSet").category("NSCharacterSet").class_method(
            name,
            move |context: &Context, class: Id| match context.get_library_class("NSCharacterSet") {
                base_class if base_class == class => Ok(context.get_singleton(name)),
                _ => return_set(context, class, vec![Operation::Standard(index)]),
            },
        );
    }
    library
        .class("NSCharacterSet", Some("NSObject"))
        .protocol("NSCopying")
        .protocol("NSMutableCopying")
        .class_method("characterSetWithRange:", |context: &Context, class: Id, range: Range| {
            return_set(context, class, vec![Operation::Range(range)])
        })
        .class_method(
            "characterSetWithCharactersInString:",
            |context: &Context, class: Id, string: Id| {
                return_set(context, class, vec![read_characters(context, string)?])
            },
        )
        .method("invertedSet", |context: &Context, this: Id| {
            let operations = [read_set(context, this)?.0, vec![Operation::Invert]].concat();
            return_set(context, context.get_library_class("NSCharacterSet"), operations)
        })
        .method("characterIsMember:", |context: &Context, this: Id, character: u16| {
            Ok(read_set(context, this)?.contains(character.into()))
        })
        .method("longCharacterIsMember:", |context: &Context, this: Id, character: u32| {
            Ok(read_set(context, this)?.contains(character))
        })
        .method("isEqual:", |context: &Context, this: Id, other: Id| {
            match this != other && is_kind_of(context, other, "NSCharacterSet")? {
                true => Err(context.report_unsupported("comparing two character sets")),
                false => Ok(this == other),
            }
        })
        .method("hash", |_: &Context, _: Id| Ok(0u64));
    for (selector, class) in
        [("copyWithZone:", "NSCharacterSet"), ("mutableCopyWithZone:", "NSMutableCharacterSet")]
    {
        library.category("NSCharacterSet").method(
            selector,
            move |context: &Context, this: Id, _: Pointer| {
                let is_mutable = is_kind_of(context, this, "NSMutableCharacterSet")?;
                if class == "NSCharacterSet" && !is_mutable {
                    return context.retain(this);
                }
                create_set(context, context.get_library_class(class), read_set(context, this)?)
            },
        );
    }
    define_mutable_set(library);
}

fn define_mutable_set(library: &mut Library) {
    const ADD: &[Operation] = &[Operation::Union];
    const REMOVE: &[Operation] = &[Operation::Invert, Operation::Intersection];
    let class = &mut library.class("NSMutableCharacterSet", Some("NSCharacterSet"));
    for (range_selector, string_selector, suffix) in [
        ("addCharactersInRange:", "addCharactersInString:", ADD),
        ("removeCharactersInRange:", "removeCharactersInString:", REMOVE),
    ] {
        class
            .method(range_selector, move |context: &Context, this: Id, range: Range| {
                append_operations(context, this, &[&[Operation::Range(range)], suffix])
            })
            .method(string_selector, move |context: &Context, this: Id, string: Id| {
                append_operations(context, this, &[&[read_characters(context, string)?], suffix])
            });
    }
    for (selector, suffix) in [
        ("formUnionWithCharacterSet:", ADD),
        ("formIntersectionWithCharacterSet:", &[Operation::Intersection]),
    ] {
        class.method(selector, move |context: &Context, this: Id, other: Id| {
            let other = read_set(context, require_object(context, other)?)?;
            append_operations(context, this, &[&other.0, suffix])
        });
    }
    class.method("invert", |context: &Context, this: Id| {
        append_operations(context, this, &[&[Operation::Invert]])
    });
}
