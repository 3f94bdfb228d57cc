//! The kinds of dispatch object, the built-in queues, and which queue the running thread is on.

use archeck_base::{FindingKind, Queue};
use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::dispatch::{get_custom_queue, get_queue_owner, list_current_queues};

pub const OBJECT: &str = "OS_dispatch_object";
pub const QUEUE: &str = "OS_dispatch_queue";
pub const GROUP: &str = "OS_dispatch_group";
pub const SEMAPHORE: &str = "OS_dispatch_semaphore";
pub const SOURCE: &str = "OS_dispatch_source";

/// An immortal queue.
pub struct BuiltinQueue {
    name: &'static str,
    pub label: &'static str,
    pub qos_class: u32,
    /// Its `DISPATCH_QUEUE_PRIORITY_` constant.
    priority: Option<i64>,
}

const fn describe_queue(
    name: &'static str,
    label: &'static str,
    qos_class: u32,
    priority: Option<i64>,
) -> BuiltinQueue {
    BuiltinQueue { name, label, qos_class, priority }
}

/// The main queue, the default global queue, and the other global queues.
static BUILTIN_QUEUES: [BuiltinQueue; 6] = [
    describe_queue("the main queue", "com.apple.main-thread", 0x21, None),
    describe_queue("the global queue", "com.apple.root.default-qos", 0x15, Some(0)),
    describe_queue("the user-interactive queue", "com.apple.root.user-interactive-qos", 0x21, None),
    describe_queue("the user-initiated queue", "com.apple.root.user-initiated-qos", 0x19, Some(2)),
    describe_queue("the utility queue", "com.apple.root.utility-qos", 0x11, Some(-2)),
    describe_queue("the background queue", "com.apple.root.background-qos", 9, Some(-0x8000)),
];

/// The queue that a thread's job on [`Queue::Global`] was submitted to, or nil for the default one.
#[derive(Default, Hash)]
struct NominalQueue(Id);

impl Contents for NominalQueue {}

pub fn define(library: &mut Library) {
    library.class(OBJECT, Some("NSObject")).protocol(OBJECT);
    for class in [QUEUE, GROUP, SEMAPHORE, SOURCE] {
        library.class(class, Some(OBJECT)).protocol(class);
    }
    for queue in &BUILTIN_QUEUES {
        library.singleton(queue.name, QUEUE);
    }
    library
        .function("dispatch_get_main_queue", |context: &Context| Ok(get_main_queue(context)))
        .function("dispatch_get_current_queue", get_current_queue)
        .function("dispatch_get_global_queue", |context: &Context, identifier: i64, flags: u64| {
            const OVERCOMMIT: u64 = 2;
            let queue = BUILTIN_QUEUES[1..].iter().find(|it| {
                i64::from(it.qos_class) == identifier || it.priority == Some(identifier)
            });
            let queue = queue.filter(|_| flags & !OVERCOMMIT == 0);
            Ok(queue.map_or(Id::NIL, |it| context.get_singleton(it.name)))
        });
}

fn get_main_queue(context: &Context) -> Id {
    context.get_singleton(BUILTIN_QUEUES[0].name)
}

pub fn get_default_queue(context: &Context) -> Id {
    context.get_singleton(BUILTIN_QUEUES[1].name)
}

pub fn find_builtin_queue(context: &Context, queue: Id) -> Option<&'static BuiltinQueue> {
    let mut queues = BUILTIN_QUEUES.iter().take_while(|_| !queue.is_counted());
    queues.find(|it| context.get_singleton(it.name) == queue)
}

/// The queue that a `dispatch_queue_t` stands for.
pub fn get_queue(context: &Context, queue: Id) -> Queue {
    match find_builtin_queue(context, queue) {
        Some(_) if queue == get_main_queue(context) => Queue::Main,
        Some(_) => Queue::Global,
        None => get_custom_queue(context.get_value(queue)),
    }
}

/// Uses an argument that must be an instance of `class`.
pub fn check_class(context: &Context, object: Id, class: &str) -> Run {
    let noun = &class["OS_dispatch_".len()..];
    if object.is_nil() {
        let message = format!("NULL is used as a dispatch {noun}");
        return Err(context.report_fault(FindingKind::NullDereference, message));
    }
    let is_valid = context.is_kind_of(object, context.get_library_class(class))?;
    require(context, is_valid, object, &format!("is used as a dispatch {noun}, and is none"))
}

/// [`get_queue`] for an argument, which may be invalid.
pub fn check_queue(context: &Context, queue: Id) -> Run<Queue> {
    check_class(context, queue, QUEUE).map(|()| get_queue(context, queue))
}

/// Crashes as libdispatch does unless `is_valid`. `description` follows the label of `object`.
pub fn require(context: &Context, is_valid: bool, object: Id, description: &str) -> Run {
    if is_valid {
        return Ok(());
    }
    let message = format!("{} {description}", context.get_label(object));
    Err(context.report_fault(FindingKind::Crash, message))
}

/// The queues of the blocks that the running thread is in, innermost first.
pub fn list_enclosing_queues(context: &Context) -> Run<Vec<Id>> {
    let nominal =
        context.read(context.get_thread_owner(), Sharing::Immutable, |it: &NominalQueue| it.0)?;
    let queues = list_current_queues(context.host).into_iter();
    let is_main_thread = context.host.current_thread() == 0;
    let ids = queues.chain(is_main_thread.then_some(Queue::Main)).map(|queue| match queue {
        Queue::Main => Ok(Some(get_main_queue(context))),
        Queue::Global if nominal.is_nil() => Ok(Some(get_default_queue(context))),
        Queue::Global => Ok(Some(nominal)),
        // A run loop's queue is no dispatch queue.
        _ => {
            let owner = context.get_id(get_queue_owner(queue));
            Ok(context.is_kind_of(owner, context.get_library_class(QUEUE))?.then_some(owner))
        }
    });
    ids.filter_map(Result::transpose).collect()
}

pub fn get_current_queue(context: &Context) -> Run<Id> {
    Ok(list_enclosing_queues(context)?.first().copied().unwrap_or(get_default_queue(context)))
}

/// Runs `body`, which is on [`Queue::Global`], with `queue` as the current queue.
pub fn run_as_queue(context: &Context, queue: Id, body: impl FnOnce() -> Run) -> Run {
    let thread = context.get_thread_owner();
    let nominal = if queue == get_default_queue(context) { Id::NIL } else { queue };
    let outer = context.read(thread, Sharing::Immutable, |it: &NominalQueue| it.0)?;
    if outer == nominal {
        return body();
    }
    context.write(thread, Sharing::Immutable, |it: &mut NominalQueue| it.0 = nominal)?;
    body()?;
    context.write(thread, Sharing::Immutable, |it: &mut NominalQueue| it.0 = outer)
}
