//! Fast enumeration and `NSEnumerator`.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};

use super::elements::{
    drain_enumerator, find_element, get_count, get_element, list_values, load_item, read_items,
    request_enumerator,
};
use super::entries;
use super::family::{CLASSES, Family, get_kind, raise_mutated};
use super::mutation::return_array;
use crate::exceptions::raise_invalid_argument;

const FAST_ENUMERATION: &str = "countByEnumeratingWithState:objects:count:";
const ENUMERATOR: &str = "__NSCollectionEnumerator";

/// The offsets in `NSFastEnumerationState`, whose `state` is the cursor. The last three are `extra`.
const ITEMS_POINTER: u64 = 8;
const MUTATIONS_POINTER: u64 = 16;
const MUTATION_COUNT: u64 = 24;
const HAS_NEXT: u64 = 32;
const SUBCLASS_ENUMERATOR: u64 = 40;

#[derive(Clone, Copy, Default, PartialEq, Hash)]
enum Mode {
    #[default]
    Elements,
    Values,
    /// It works by index, so the program may remove the elements that it has passed.
    Reverse,
}

#[derive(Clone, Copy, Default, Hash)]
struct Enumerator {
    /// Nil once it is exhausted.
    collection: Id,
    mode: Mode,
    cursor: u64,
    /// The collection's, as of the first element.
    mutation_count: u64,
    has_next: bool,
}

impl Contents for Enumerator {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "collection", self.collection);
    }
}

enum Step {
    /// An element, and its value if it is a key.
    Element(Id, Id),
    Mutated,
    End,
}

pub fn define(library: &mut Library) {
    for (name, superclass, family, _) in CLASSES {
        if superclass != "NSObject" || family == Family::Cache {
            continue;
        }
        let mut class = library.category(name);
        class.method(FAST_ENUMERATION, enumerate_collection);
        let modes: &[_] = match family {
            Family::PointerArray => &[],
            _ if family.has_values() => {
                &[("keyEnumerator", Mode::Elements), ("objectEnumerator", Mode::Values)]
            }
            _ if family.has_indexes() => {
                &[("objectEnumerator", Mode::Elements), ("reverseObjectEnumerator", Mode::Reverse)]
            }
            _ => &[("objectEnumerator", Mode::Elements)],
        };
        for &(selector, mode) in modes {
            class.method(selector, move |context: &Context, this: Id| {
                return_enumerator(context, this, mode)
            });
        }
    }
    library
        .class("NSEnumerator", Some("NSObject"))
        .protocol("NSFastEnumeration")
        .method("nextObject", |context: &Context, _: Id| -> Run<Id> {
            Err(raise_invalid_argument(
                context,
                "a subclass of NSEnumerator must implement nextObject",
            ))
        })
        .method("allObjects", |context: &Context, this: Id| {
            return_array(context, &drain_enumerator(context, this)?)
        })
        .method(FAST_ENUMERATION, yield_next_object);
    library.class(ENUMERATOR, Some("NSEnumerator")).method("nextObject", take_next_object);
    library.function("objc_enumerationMutation", |context: &Context, collection: Id| -> Run {
        Err(raise_mutated(context, collection))
    });
}

impl Enumerator {
    /// Moves forward by one element. As in Foundation, a mutation after the last one is no error.
    fn advance(&mut self, context: &Context) -> Run<Step> {
        let (this, kind) = (self.collection, get_kind(context, self.collection)?);
        loop {
            let cursor = self.cursor as usize;
            if cursor > 0 && !self.has_next {
                return Ok(Step::End);
            }
            let (mutation_count, next_cursor, has_next, pair) = if kind.is_custom {
                let (count, element) = find_element(context, this, &|_| cursor)?;
                (0, cursor + 1, cursor + 1 < count, element.map(|it| (it, Id::NIL)))
            } else if kind.family.has_items() {
                let (mutation_count, count, item) = read_items(context, this, |items| {
                    (items.mutation_count, items.values.len(), items.values.get(cursor).copied())
                })?;
                let element = item.map(|item| load_item(context, this, item)).transpose()?;
                (mutation_count, cursor + 1, cursor + 1 < count, element.map(|it| (it, Id::NIL)))
            } else {
                let (mutation_count, next, has_next) = entries::read(context, this, |table| {
                    let next = table.find_next(cursor);
                    (
                        table.mutation_count,
                        next,
                        next.and_then(|it| table.find_next(it.0)).is_some(),
                    )
                })?;
                let pair =
                    next.map(|(_, entry)| entries::load(context, this, entry)).transpose()?;
                (mutation_count, next.map_or(cursor + 1, |it| it.0), has_next, pair.flatten())
            };
            if std::mem::replace(&mut self.mutation_count, mutation_count) != mutation_count
                && cursor > 0
            {
                return Ok(Step::Mutated);
            }
            (self.cursor, self.has_next) = (next_cursor as u64, has_next);
            if let Some((element, value)) = pair {
                return Ok(Step::Element(element, value));
            }
        }
    }
}

/// Gives one element for each call, so that each iteration is an access to the collection, and
/// copies the collection's mutation count to where the loop compares it.
fn enumerate_collection(
    context: &Context,
    this: Id,
    state: Pointer,
    buffer: Pointer,
    capacity: u64,
) -> Run<u64> {
    let (kind, cursor) = (get_kind(context, this)?, context.load(state)?);
    if kind.is_custom && !kind.family.has_indexes() {
        let address = state.offset(SUBCLASS_ENUMERATOR);
        if cursor == 0 {
            context.store(address, request_enumerator(context, this)?.0)?;
        }
        return yield_next_object(context, Id(context.load(address)?), state, buffer, capacity);
    }
    let mut enumerator = Enumerator { collection: this, cursor, ..Enumerator::default() };
    if cursor > 0 {
        enumerator.mutation_count = context.load(state.offset(MUTATION_COUNT))?;
        enumerator.has_next = context.load(state.offset(HAS_NEXT))? != 0;
    }
    let element = match enumerator.advance(context)? {
        Step::Element(element, _) => element,
        Step::Mutated => Id::NIL,
        Step::End => return Ok(0),
    };
    yield_element(context, enumerator, element, state, buffer, capacity)
}

fn yield_next_object(
    context: &Context,
    source: Id,
    state: Pointer,
    buffer: Pointer,
    capacity: u64,
) -> Run<u64> {
    let enumerator = Enumerator { cursor: 1, ..Enumerator::default() };
    match context.send(source, "nextObject", ())? {
        Id::NIL => Ok(0),
        element => yield_element(context, enumerator, element, state, buffer, capacity),
    }
}

fn yield_element(
    context: &Context,
    enumerator: Enumerator,
    element: Id,
    state: Pointer,
    buffer: Pointer,
    capacity: u64,
) -> Run<u64> {
    if capacity == 0 {
        return Err(context.report_unsupported("fast enumeration with an empty buffer"));
    }
    let words = [
        (0, enumerator.cursor),
        (ITEMS_POINTER, buffer.0),
        (MUTATIONS_POINTER, state.offset(MUTATION_COUNT).0),
        (MUTATION_COUNT, enumerator.mutation_count),
        (HAS_NEXT, enumerator.has_next.into()),
    ];
    words.into_iter().try_for_each(|(offset, word)| context.store(state.offset(offset), word))?;
    context.store(buffer, element.0).map(|()| 1)
}

fn return_enumerator(context: &Context, mut collection: Id, mut mode: Mode) -> Run<Id> {
    let kind = get_kind(context, collection)?;
    if kind.is_custom && mode == Mode::Values {
        (collection, mode) =
            (return_array(context, &list_values(context, collection)?)?, Mode::Elements);
    } else if kind.is_custom && !kind.family.has_indexes() {
        return request_enumerator(context, collection);
    }
    let cursor = if mode == Mode::Reverse { get_count(context, collection)? } else { 0 };
    let state = Enumerator {
        collection: context.retain(collection)?,
        mode,
        cursor,
        ..Enumerator::default()
    };
    let this = context.create_library_instance(ENUMERATOR)?;
    context.write(this, Sharing::Immutable, |it| *it = state)?;
    context.autorelease(this)
}

fn take_next_object(context: &Context, this: Id) -> Run<Id> {
    let mut state = context.read(this, Sharing::Unsynchronized, |it: &Enumerator| *it)?;
    let collection = state.collection;
    let step = match state.mode {
        _ if collection.is_nil() => return Ok(Id::NIL),
        Mode::Reverse if state.cursor == 0 => Step::End,
        Mode::Reverse => {
            state.cursor -= 1;
            Step::Element(get_element(context, collection, state.cursor)?, Id::NIL)
        }
        _ => state.advance(context)?,
    };
    let object = match step {
        Step::Element(_, value) if state.mode == Mode::Values => value,
        Step::Element(element, _) => element,
        Step::Mutated => return Err(raise_mutated(context, collection)),
        Step::End => {
            // The caller may still hold borrowed elements.
            context.autorelease(std::mem::take(&mut state.collection))?;
            Id::NIL
        }
    };
    context.write(this, Sharing::Unsynchronized, |it| *it = state).map(|()| object)
}
