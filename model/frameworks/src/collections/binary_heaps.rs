//! `CFBinaryHeap`, which keeps its values in a sorted `CFArray`.

use std::cmp::Ordering;

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};

use super::core_foundation::create_array;
use super::elements::{get_count, get_element, list_elements, load_objects, store_objects};
use super::mutation::{Span, splice_items};

const CLASS: &str = "__CFBinaryHeap";
/// The offset of `compare` in `CFBinaryHeapCallBacks`, whose other fields are those of an array.
const COMPARE_OFFSET: u64 = 32;

#[derive(Clone, Copy, Default, Hash)]
struct Heap {
    values: Id,
    compare: Pointer,
    info: Pointer,
}

impl Contents for Heap {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "values", self.values);
        references.add(Strength::Unowned, "info", self.info);
    }
}

pub fn define(library: &mut Library) {
    library.class(CLASS, Some("NSObject"));
    library
        .function("CFBinaryHeapCreate", create_heap)
        .function("CFBinaryHeapGetCount", |context: &Context, this: Id| {
            get_count(context, read_heap(context, this)?.values)
        })
        .function("CFBinaryHeapGetValues", |context: &Context, this: Id, buffer: Pointer| {
            let values = list_elements(context, read_heap(context, this)?.values)?;
            store_objects(context, buffer, &values)
        })
        .function("CFBinaryHeapGetMinimum", |context: &Context, this: Id| {
            Ok(find_minimum(context, this)?.unwrap_or(Id::NIL))
        })
        .function("CFBinaryHeapGetMinimumIfPresent", |context: &Context, this: Id, out: Pointer| {
            let minimum = find_minimum(context, this)?;
            store_objects(context, out, minimum.as_slice()).map(|()| minimum.is_some())
        })
        .function("CFBinaryHeapGetCountOfValue", count_equal_values)
        .function("CFBinaryHeapContainsValue", |context: &Context, this: Id, value: Id| {
            Ok(count_equal_values(context, this, value)? > 0)
        })
        .function("CFBinaryHeapAddValue", |context: &Context, this: Id, value: Id| {
            let heap = read_heap(context, this)?;
            let index = find_boundary(context, heap, value, Ordering::is_le)?;
            splice_items(context, heap.values, Span::at(index, 0), &[value])
        })
        .function("CFBinaryHeapRemoveMinimumValue", |context: &Context, this: Id| {
            let values = read_heap(context, this)?.values;
            splice_items(context, values, Span::at(0, get_count(context, values)?.min(1)), &[])
        })
        .function("CFBinaryHeapRemoveAllValues", |context: &Context, this: Id| {
            splice_items(context, read_heap(context, this)?.values, Span::All, &[])
        });
}

fn create_heap(
    context: &Context,
    _allocator: Id,
    _capacity: u64,
    callbacks: Pointer,
    compare_context: Pointer,
) -> Run<Id> {
    let mut heap = Heap::default();
    if !callbacks.is_null() {
        heap.compare = Pointer(context.load(callbacks.offset(COMPARE_OFFSET))?);
    }
    if !compare_context.is_null() {
        let [_, info, Id::NIL, Id::NIL] = load_objects(context, compare_context, 4)?[..] else {
            return Err(context.report_unsupported("a binary heap that retains its context"));
        };
        heap.info = Pointer(info.0);
    }
    heap.values = create_array(context, true, callbacks)?;
    let this = context.create_library_instance(CLASS)?;
    context.write(this, Sharing::Immutable, |it| *it = heap).map(|()| this)
}

fn read_heap(context: &Context, this: Id) -> Run<Heap> {
    if !context.is_kind_of(this, context.get_library_class(CLASS))? {
        let message = format!("{} is not a `CFBinaryHeap`", context.get_label(this));
        return Err(context.report_fault(FindingKind::Crash, message));
    }
    context.read(this, Sharing::Immutable, |it: &Heap| *it)
}

fn find_minimum(context: &Context, this: Id) -> Run<Option<Id>> {
    let values = read_heap(context, this)?.values;
    (get_count(context, values)? > 0).then(|| get_element(context, values, 0)).transpose()
}

fn count_equal_values(context: &Context, this: Id, value: Id) -> Run<u64> {
    let heap = read_heap(context, this)?;
    let end = find_boundary(context, heap, value, Ordering::is_le)?;
    Ok(end.saturating_sub(find_boundary(context, heap, value, Ordering::is_lt)?))
}

/// The index of the first element whose order relative to `value` fails `is_before`.
fn find_boundary(
    context: &Context,
    heap: Heap,
    value: Id,
    is_before: fn(Ordering) -> bool,
) -> Run<u64> {
    let (mut low, mut high) = (0, get_count(context, heap.values)?);
    while low < high {
        let middle = low.midpoint(high);
        let element = get_element(context, heap.values, middle)?;
        let order = match heap.compare {
            Pointer::NULL => element.cmp(&value),
            compare => context.call::<i64>(compare, (element, value, heap.info))?.cmp(&0),
        };
        if is_before(order) { low = middle + 1 } else { high = middle }
    }
    Ok(low)
}
