//! Sorting, binary search and `NSSortDescriptor`.

use archeck_llvm::{Abi, Context, Id, Library, Pointer, Selector, Words};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::frames::count_steps;

use super::elements::{get_count, get_element, list_argument, list_elements, list_pairs};
use super::family::{Family, define_factories, raise_out_of_range};
use super::mutation::{Span, return_array, splice};
use crate::exceptions::raise_invalid_argument;
use crate::sorting::merge_sort;
use crate::types::{NOT_FOUND, Range};

const SORT_CONCURRENT: u64 = 1;
const FIRST_EQUAL: u64 = 1 << 8;
const LAST_EQUAL: u64 = 1 << 9;
const INSERTION_INDEX: u64 = 1 << 10;

/// What the arguments of a sorting method are.
#[derive(Clone, Copy)]
enum Criterion {
    Selector,
    Function,
    Block,
    OptionsAndBlock,
    Descriptors,
}

#[derive(Clone, Copy, Default, Hash)]
struct Descriptor {
    key: Id,
    is_ascending: bool,
    selector: Selector,
    comparator: Id,
}

impl Contents for Descriptor {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "key", self.key);
        references.add(Strength::Strong, "comparator", self.comparator);
    }
}

pub fn define(library: &mut Library) {
    // The selectors that return an array, that sort in place, and that sort keys by value.
    let methods = [
        (
            Criterion::Selector,
            "sortedArrayUsingSelector:",
            "sortUsingSelector:",
            Some("keysSortedByValueUsingSelector:"),
        ),
        (
            Criterion::Function,
            "sortedArrayUsingFunction:context:",
            "sortUsingFunction:context:",
            None,
        ),
        (
            Criterion::Block,
            "sortedArrayUsingComparator:",
            "sortUsingComparator:",
            Some("keysSortedByValueUsingComparator:"),
        ),
        (
            Criterion::OptionsAndBlock,
            "sortedArrayWithOptions:usingComparator:",
            "sortWithOptions:usingComparator:",
            Some("keysSortedByValueWithOptions:usingComparator:"),
        ),
        (Criterion::Descriptors, "sortedArrayUsingDescriptors:", "sortUsingDescriptors:", None),
    ];
    for (criterion, copying, in_place, by_value) in methods {
        let return_sorted = move |context: &Context, this: Id, arguments: Words| {
            return_array(context, &sort_elements(context, this, criterion, &arguments)?)
        };
        for family in [Family::Array, Family::OrderedSet] {
            library.category(family.get_class_name(false)).method(copying, return_sorted);
            library.category(family.get_class_name(true)).method(
                in_place,
                move |context: &Context, this: Id, arguments: Words| {
                    splice(
                        context,
                        this,
                        Span::All,
                        &sort_elements(context, this, criterion, &arguments)?,
                    )
                },
            );
        }
        if let Criterion::Descriptors = criterion {
            library.category("NSSet").method(copying, return_sorted);
        }
        if let Some(selector) = by_value {
            library.category("NSDictionary").method(
                selector,
                move |context: &Context, this: Id, arguments: Words| {
                    return_array(
                        context,
                        &sort_pairs(context, list_pairs(context, this)?, criterion, &arguments)?,
                    )
                },
            );
        }
    }
    library
        .category("NSArray")
        .method("indexOfObject:inSortedRange:options:usingComparator:", search_sorted);
    define_descriptors(library);
}

fn sort_elements(
    context: &Context,
    this: Id,
    criterion: Criterion,
    arguments: &[u64],
) -> Run<Vec<Id>> {
    let pairs = list_elements(context, this)?.into_iter().map(|element| (element, element));
    sort_pairs(context, pairs.collect(), criterion, arguments)
}

/// The first object of each pair, in the order of the second ones.
fn sort_pairs(
    context: &Context,
    mut pairs: Vec<(Id, Id)>,
    criterion: Criterion,
    mut arguments: &[u64],
) -> Run<Vec<Id>> {
    let (first, second): (u64, u64) = Abi::take_words(&mut arguments);
    let descriptors = match criterion {
        Criterion::Descriptors => list_argument(context, Id(first), Family::Array)?,
        Criterion::OptionsAndBlock if first & SORT_CONCURRENT != 0 => {
            return Err(context.report_unsupported("the option `NSSortConcurrent`"));
        }
        _ => Vec::new(),
    };
    let compare = |left: Id, right: Id| match criterion {
        Criterion::Selector => context.send_selector(left, Selector(first), right),
        Criterion::Function => context.call(Pointer(first), (left, right, second)),
        Criterion::Block => context.call_block(Id(first), (left, right)),
        Criterion::OptionsAndBlock => context.call_block(Id(second), (left, right)),
        Criterion::Descriptors => {
            let mut orders = descriptors
                .iter()
                .map(|&it| context.send(it, "compareObject:toObject:", (left, right)));
            orders.find(|order| !matches!(order, Ok(0))).unwrap_or(Ok(0))
        }
    };
    count_steps(context.host, pairs.len() as u64)?;
    merge_sort(&mut pairs, &|left, right| compare(left.1, right.1).map(|order: i64| order > 0))?;
    Ok(pairs.into_iter().map(|pair| pair.0).collect())
}

fn search_sorted(
    context: &Context,
    this: Id,
    object: Id,
    range: Range,
    options: u64,
    comparator: Id,
) -> Run<u64> {
    let count = get_count(context, this)? as usize;
    range.find_indexes(count).ok_or_else(|| raise_out_of_range(context, this, range, count))?;
    let finds_last = options & LAST_EQUAL != 0;
    if object.is_nil() || comparator.is_nil() || (finds_last && options & FIRST_EQUAL != 0) {
        let reason = "a binary search needs an object, a comparator, and options that agree";
        return Err(raise_invalid_argument(context, reason));
    }
    let (mut low, mut high, mut found) = (range.location, range.location + range.length, NOT_FOUND);
    while low < high {
        let middle = low.midpoint(high);
        let order: i64 =
            context.call_block(comparator, (get_element(context, this, middle)?, object))?;
        found = if order == 0 { middle } else { found };
        if order < 0 || (order == 0 && finds_last) { low = middle + 1 } else { high = middle }
    }
    Ok(if options & INSERTION_INDEX != 0 { low } else { found })
}

fn define_descriptors(library: &mut Library) {
    let mut class = library.class("NSSortDescriptor", Some("NSObject"));
    define_factories(
        &mut class,
        &[
            ("sortDescriptorWithKey:ascending:", "initWithKey:ascending:"),
            ("sortDescriptorWithKey:ascending:selector:", "initWithKey:ascending:selector:"),
            ("sortDescriptorWithKey:ascending:comparator:", "initWithKey:ascending:comparator:"),
        ],
    );
    class
        .protocol("NSCopying")
        .method(
            "initWithKey:ascending:",
            |context: &Context, this: Id, key: Id, is_ascending: bool| {
                let selector = context.get_selector("compare:");
                initialize_descriptor(
                    context,
                    this,
                    Descriptor { key, is_ascending, selector, comparator: Id::NIL },
                )
            },
        )
        .method(
            "initWithKey:ascending:selector:",
            |context: &Context, this: Id, key: Id, is_ascending: bool, selector: Selector| {
                initialize_descriptor(
                    context,
                    this,
                    Descriptor { key, is_ascending, selector, comparator: Id::NIL },
                )
            },
        )
        .method(
            "initWithKey:ascending:comparator:",
            |context: &Context, this: Id, key: Id, is_ascending: bool, comparator: Id| {
                initialize_descriptor(
                    context,
                    this,
                    Descriptor { key, is_ascending, selector: Selector(0), comparator },
                )
            },
        )
        .method("key", |context: &Context, this: Id| Ok(read_descriptor(context, this)?.key))
        .method("ascending", |context: &Context, this: Id| {
            Ok(read_descriptor(context, this)?.is_ascending)
        })
        .method("selector", |context: &Context, this: Id| {
            Ok(read_descriptor(context, this)?.selector)
        })
        .method("comparator", |context: &Context, this: Id| {
            Ok(read_descriptor(context, this)?.comparator)
        })
        .method("copyWithZone:", |context: &Context, this: Id| context.retain(this))
        .method("reversedSortDescriptor", |context: &Context, this: Id| {
            let mut descriptor = read_descriptor(context, this)?;
            descriptor.is_ascending ^= true;
            let reversed = context.create_instance(context.get_class(this)?)?;
            context.autorelease(initialize_descriptor(context, reversed, descriptor)?)
        })
        .method("compareObject:toObject:", compare_with_descriptor);
}

fn initialize_descriptor(context: &Context, this: Id, descriptor: Descriptor) -> Run<Id> {
    let (key, comparator) =
        (context.send(descriptor.key, "copy", ())?, context.copy_block(descriptor.comparator)?);
    context
        .write(this, Sharing::Immutable, |it| *it = Descriptor { key, comparator, ..descriptor })?;
    Ok(this)
}

fn read_descriptor(context: &Context, this: Id) -> Run<Descriptor> {
    context.read(this, Sharing::Immutable, |it: &Descriptor| *it)
}

fn compare_with_descriptor(context: &Context, this: Id, left: Id, right: Id) -> Run<i64> {
    let Descriptor { key, is_ascending, selector, comparator } = read_descriptor(context, this)?;
    let get_value = |object| {
        if key.is_nil() { Ok(object) } else { context.send(object, "valueForKeyPath:", key) }
    };
    let order: i64 = match (get_value(left)?, get_value(right)?) {
        values if !comparator.is_nil() => context.call_block(comparator, values)?,
        (left, right) if left.is_nil() || right.is_nil() => {
            i64::from(right.is_nil()) - i64::from(left.is_nil())
        }
        (left, right) => context.send_selector(left, selector, right)?,
    };
    Ok(if is_ascending { order } else { order.saturating_neg() })
}
