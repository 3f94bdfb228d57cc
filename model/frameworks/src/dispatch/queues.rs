//! Creates queues, and keeps their labels, attributes and specific data.

use std::collections::BTreeMap;

use archeck_base::{FindingKind, Queue};
use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{self, Contents, References, Sharing, Strength};
use archeck_objc::dispatch::{self, QueueKind};

use super::attachments::{Attachments, UserData, check_resumed, deallocate, find_target};
use super::identity::{
    QUEUE, check_queue, find_builtin_queue, get_current_queue, get_default_queue, get_queue,
    list_enclosing_queues, require,
};

/// A `dispatch_queue_attr_t` is nil, or a tagged pointer with this bit and those below.
const ATTRIBUTES_TAG: u64 = 1 << 63;
const CONCURRENT: u64 = 1;
const INACTIVE: u64 = 2;
/// The byte with the QoS class, and the byte with the negated relative priority.
const QOS_SHIFT: u32 = 8;
const PRIORITY_SHIFT: u32 = 16;

#[derive(Clone, Copy, Default, Hash)]
struct Properties {
    /// A built-in queue's is null until its first use.
    label: Pointer,
    attributes: u64,
}

impl Contents for Properties {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Buffer, "label", self.label);
    }
}

#[derive(Default, Hash)]
struct SpecificData(BTreeMap<Pointer, UserData>);

impl Contents for SpecificData {
    fn visit_references(&self, references: &mut References<'_>) {
        self.0.values().for_each(|it| it.visit(references));
    }
}

pub fn define(library: &mut Library) {
    library.category(QUEUE).method("dealloc", deallocate_queue);
    library
        .function("dispatch_queue_attr_make_initially_inactive", |_: &Context, attributes: u64| {
            Ok(ATTRIBUTES_TAG | attributes | INACTIVE)
        })
        // Each job has a pool, and "never" promises nothing about when the thread's own pool drains.
        .function(
            "dispatch_queue_attr_make_with_autorelease_frequency",
            |_: &Context, attributes: u64| Ok(ATTRIBUTES_TAG | attributes),
        )
        .function(
            "dispatch_queue_attr_make_with_qos_class",
            |_: &Context, attributes: u64, qos_class: u8, priority: i32| {
                if !(-15..=0).contains(&priority) {
                    return Ok(attributes);
                }
                let qos = u64::from(qos_class) << QOS_SHIFT
                    | u64::from(priority.unsigned_abs()) << PRIORITY_SHIFT;
                Ok(ATTRIBUTES_TAG | attributes & !(0xffff << QOS_SHIFT) | qos)
            },
        )
        .function("dispatch_queue_create", |context: &Context, label: Pointer, attributes: u64| {
            create_queue(context, label, attributes, Id::NIL)
        })
        .function("dispatch_queue_create_with_target", create_queue)
        .function("dispatch_queue_get_label", get_label)
        .function(
            "dispatch_queue_get_qos_class",
            |context: &Context, queue: Id, priority: Pointer| {
                check_queue(context, queue)?;
                let attributes = get_attributes(context, queue)?;
                if !priority.is_null() {
                    context.store_integer(
                        priority,
                        4,
                        (attributes >> PRIORITY_SHIFT & 0xff).wrapping_neg(),
                    )?;
                }
                Ok((attributes >> QOS_SHIFT & 0xff) as u32)
            },
        )
        .function("dispatch_queue_set_specific", set_specific)
        .function("dispatch_queue_get_specific", |context: &Context, queue: Id, key: Pointer| {
            check_queue(context, queue)?;
            get_specific(context, queue, key)
        })
        .function("dispatch_get_specific", |context: &Context, key: Pointer| {
            for queue in list_hierarchy(context, get_current_queue(context)?)? {
                match get_specific(context, queue, key)? {
                    Pointer::NULL => {}
                    pointer => return Ok(pointer),
                }
            }
            Ok(Pointer::NULL)
        })
        .function("dispatch_assert_queue", |context: &Context, queue: Id| {
            assert_queue(context, queue, true)
        })
        .function("dispatch_assert_queue_not", |context: &Context, queue: Id| {
            assert_queue(context, queue, false)
        });
}

fn get_attributes(context: &Context, queue: Id) -> Run<u64> {
    let Some(builtin) = find_builtin_queue(context, queue) else {
        return context.read(queue, Sharing::Immutable, |it: &Properties| it.attributes);
    };
    let kind = if get_queue(context, queue) == Queue::Global { CONCURRENT } else { 0 };
    Ok(u64::from(builtin.qos_class) << QOS_SHIFT | kind)
}

fn copy_label(context: &Context, text: &[u8]) -> Run<Pointer> {
    let label = context.allocate_buffer(text.len() as u64 + 1)?;
    context.write_bytes(label, text).map(|()| label)
}

fn create_queue(context: &Context, label: Pointer, attributes: u64, target: Id) -> Run<Id> {
    let text = if label.is_null() { Vec::new() } else { context.read_c_string(label)? };
    let label = copy_label(context, &text)?;
    let this = context.create_library_instance(QUEUE)?;
    context.write(this, Sharing::Immutable, |it| *it = Properties { label, attributes })?;
    let kind = if attributes & CONCURRENT == 0 { QueueKind::Serial } else { QueueKind::Concurrent };
    let name = if text.is_empty() {
        context.get_label(this)
    } else {
        String::from_utf8_lossy(&text).into()
    };
    dispatch::create_queue(context.host, get_queue(context, this), kind, &name);
    if attributes & INACTIVE != 0 {
        context.write(this, Sharing::Immutable, |it: &mut Attachments| it.is_inactive = true)?;
        dispatch::change_suspension(context.host, get_queue(context, this), 1)?;
    }
    if !target.is_nil() {
        set_target(context, this, target)?;
    }
    Ok(this)
}

fn deallocate_queue(context: &Context, this: Id) -> Run {
    let queue = get_queue(context, this);
    check_resumed(context, this, this)?;
    let is_busy = dispatch::is_queue_busy(context.host, queue)?;
    require(context, !is_busy, this, "is deallocated during a `dispatch_sync` onto it")?;
    dispatch::remove_queue(context.host, queue);
    let data = context
        .write(this, Sharing::Synchronized, |it: &mut SpecificData| std::mem::take(&mut it.0))?;
    data.into_values().try_for_each(|it| it.destroy(context, get_default_queue(context)))?;
    deallocate(context, this)
}

pub fn set_target(context: &Context, queue: Id, target: Id) -> Run {
    let target_queue = check_queue(context, target)?;
    context.retain(target)?;
    let is_valid =
        dispatch::set_target(context.host, get_queue(context, queue), Some(target_queue))?;
    require(context, is_valid, queue, "is made a target of itself")?;
    context.write(queue, Sharing::Synchronized, |it: &mut Attachments| it.targets.push(target))
}

/// A queue, then the target that the program gave it, and so on.
fn list_hierarchy(context: &Context, mut queue: Id) -> Run<Vec<Id>> {
    let mut queues = Vec::new();
    while !queue.is_nil() && !queues.contains(&queue) {
        queues.push(queue);
        queue = if queue.is_counted() { find_target(context, queue)? } else { Id::NIL };
    }
    Ok(queues)
}

/// Whether a queue and all its targets can run several jobs at once.
pub fn is_concurrent(context: &Context, queue: Id) -> Run<bool> {
    let mut queues = list_hierarchy(context, queue)?.into_iter();
    queues.try_fold(true, |all, it| Ok(all && get_attributes(context, it)? & CONCURRENT != 0))
}

fn get_label(context: &Context, queue: Id) -> Run<Pointer> {
    let queue = if queue.is_nil() { get_current_queue(context)? } else { queue };
    check_queue(context, queue)?;
    let has_label = |it: &Properties| !it.label.is_null();
    if let Some(builtin) = find_builtin_queue(context, queue)
        && !contents::has_reached(context.host, context.get_value(queue), has_label)
    {
        let label = copy_label(context, builtin.label.as_bytes())?;
        let unused = context.write(queue, Sharing::Synchronized, |it: &mut Properties| {
            if has_label(it) { label } else { std::mem::replace(&mut it.label, label) }
        })?;
        context.free(unused)?;
    }
    context.read(queue, Sharing::Immutable, |it: &Properties| it.label)
}

fn get_specific(context: &Context, queue: Id, key: Pointer) -> Run<Pointer> {
    context.read(queue, Sharing::Synchronized, |it: &SpecificData| {
        it.0.get(&key).map_or(Pointer::NULL, |it| it.pointer)
    })
}

fn set_specific(
    context: &Context,
    queue: Id,
    key: Pointer,
    pointer: Pointer,
    destructor: Pointer,
) -> Run {
    if key.is_null() {
        return Ok(());
    }
    check_queue(context, queue)?;
    let data = UserData::new(context, pointer, destructor);
    let old = context
        .write(queue, Sharing::Synchronized, |it: &mut SpecificData| it.0.insert(key, data))?;
    old.unwrap_or_default().destroy(context, get_default_queue(context))
}

fn assert_queue(context: &Context, queue: Id, is_expected: bool) -> Run {
    check_queue(context, queue)?;
    let mut is_on_queue = false;
    for enclosing in list_enclosing_queues(context)? {
        is_on_queue = is_on_queue || list_hierarchy(context, enclosing)?.contains(&queue);
    }
    if is_on_queue == is_expected {
        return Ok(());
    }
    let (negation, label) = (if is_expected { "" } else { "not " }, context.get_label(queue));
    Err(context.report_fault(
        FindingKind::Assertion,
        format!("the code is expected {negation}to run on {label}"),
    ))
}
