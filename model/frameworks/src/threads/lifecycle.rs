//! Creates, names, ends and joins threads. A `pthread_t` is a buffer that is never freed, and so unique.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Library, LibraryBlock, Pointer, STACK_TOP};
use archeck_objc::calls::call_runtime;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::frames::add_assumption;
use archeck_objc::{Assumptions, Exit, Run, dispatch, locks};
use archeck_reference::Call;

use super::errors::{EDEADLK, EINVAL, ESRCH};
use super::keys::run_destructors;

const ONCE_SIGNATURE: u64 = 0x30B1_BCBA;
const ATTRIBUTES_SIGNATURE: u64 = 0x5448_4441;
/// The offsets of the fields of a `pthread_attr_t`.
const DETACH_STATE: u64 = 8;
const STACK_SIZE: u64 = 16;
const QOS_CLASS: u64 = 24;
const JOINABLE: u64 = 1;
const DETACHED: u64 = 2;
const PAGE_SIZE: u64 = 16 << 10;
const MAX_NAME_LENGTH: usize = 63;
const ENAMETOOLONG: i32 = 63;

/// The contents of a `pthread_t`.
#[derive(Default, Hash)]
struct Thread {
    is_joinable: bool,
    /// Whether it has started, and has not been joined or ended detached.
    exists: bool,
    result: Option<Pointer>,
    name: Vec<u8>,
}

impl Contents for Thread {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "result", self.result.unwrap_or_default());
    }
}

impl Thread {
    /// Makes it unjoinable, and returns an error number or 0.
    fn claim(&mut self) -> i32 {
        match std::mem::take(&mut self.is_joinable) {
            true => 0,
            false if self.exists => EINVAL,
            false => ESRCH,
        }
    }
}

/// The running thread's private contents.
#[derive(Clone, Copy, Default, Hash)]
struct CurrentThread {
    /// Null until a thread that `pthread_create` did not start first needs it.
    handle: Pointer,
    is_pthread: bool,
    /// The argument of `pthread_exit`.
    result: Pointer,
}

impl Contents for CurrentThread {}

pub fn define(library: &mut Library) {
    library
        .function("pthread_create", create_thread)
        .function("pthread_join", join_thread)
        .function("pthread_detach", |context: &Context, thread: Pointer| {
            context.write(thread, Sharing::Synchronized, |it: &mut Thread| {
                let error = it.claim();
                it.exists &= error != 0 || it.result.take().is_none();
                error
            })
        })
        .function("pthread_exit", exit_thread)
        .function("pthread_self", get_handle)
        .function("pthread_equal", |_: &Context, left: Pointer, right: Pointer| {
            Ok(i32::from(left == right))
        })
        .function("pthread_main_np", |context: &Context| {
            Ok(i32::from(context.host.current_thread() == 0))
        })
        .function("pthread_threadid_np", |context: &Context, thread: Pointer, result: Pointer| {
            let thread = if thread.is_null() { get_handle(context)? } else { thread };
            if result.is_null() { Ok(EINVAL) } else { context.store(result, thread.0).map(|()| 0) }
        })
        .function("pthread_mach_thread_np", |_: &Context, thread: Pointer| Ok(get_port(thread)))
        .function("mach_thread_self", |context: &Context| get_handle(context).map(get_port))
        .function("pthread_setname_np", |context: &Context, name: Pointer| {
            let name = if name.is_null() { Vec::new() } else { context.read_c_string(name)? };
            if name.len() > MAX_NAME_LENGTH {
                return Ok(ENAMETOOLONG);
            }
            context
                .write(get_handle(context)?, Sharing::Synchronized, |it: &mut Thread| {
                    it.name = name
                })
                .map(|()| 0)
        })
        .function(
            "pthread_getname_np",
            |context: &Context, thread: Pointer, buffer: Pointer, size: u64| {
                let name = context.read(thread, Sharing::Synchronized, |it: &Thread| {
                    it.exists.then(|| it.name.clone())
                })?;
                let Some(mut name) = name else { return Ok(ESRCH) };
                name.truncate(size.saturating_sub(1) as usize);
                name.extend((size > 0).then_some(0));
                context.write_bytes(buffer, &name).map(|()| 0)
            },
        )
        .function("pthread_once", |context: &Context, once: Pointer, function: Pointer| {
            if locks::Primitive::inspect(context.host, once.0, 8)?.bits != ONCE_SIGNATURE {
                return Err(context
                    .report_fault(FindingKind::Crash, "a `pthread_once_t` is not initialized"));
            }
            locks::run_once(context.host, once.offset(8).0, || context.call(function, ()))
                .map(|()| 0)
        });
    for (name, value) in [
        ("pthread_get_stackaddr_np", STACK_TOP),
        ("pthread_get_stacksize_np", archeck_llvm::STACK_SIZE),
    ] {
        library.function(name, move |context: &Context, _: Pointer| {
            add_assumption(context.host, Assumptions::NOMINAL_STACK);
            Ok(value)
        });
    }
    define_attributes(library);
}

fn define_attributes(library: &mut Library) {
    for (name, offset, size) in [
        ("pthread_attr_getdetachstate", DETACH_STATE, 4),
        ("pthread_attr_getstacksize", STACK_SIZE, 8),
    ] {
        library.function(name, move |context: &Context, attributes: Pointer, result: Pointer| {
            let value = find_attribute(context, attributes, offset)?;
            value.map_or(Ok(EINVAL), |value| context.store_integer(result, size, value).map(|()| 0))
        });
    }
    library
        .function("pthread_attr_init", |context: &Context, attributes: Pointer| {
            let fields = [
                (0, ATTRIBUTES_SIGNATURE),
                (DETACH_STATE, JOINABLE),
                (STACK_SIZE, 512 << 10),
                (QOS_CLASS, 0),
            ];
            fields
                .into_iter()
                .try_for_each(|(offset, value)| context.store(attributes.offset(offset), value))
                .map(|()| 0)
        })
        .function(
            "pthread_attr_setdetachstate",
            |context: &Context, attributes: Pointer, state: u64| {
                set_attribute(
                    context,
                    attributes,
                    DETACH_STATE,
                    state,
                    matches!(state, JOINABLE | DETACHED),
                )
            },
        )
        .function(
            "pthread_attr_setstacksize",
            |context: &Context, attributes: Pointer, size: u64| {
                set_attribute(
                    context,
                    attributes,
                    STACK_SIZE,
                    size,
                    size > 0 && size.is_multiple_of(PAGE_SIZE),
                )
            },
        )
        .function(
            "pthread_attr_set_qos_class_np",
            |context: &Context, attributes: Pointer, class: u64, priority: i32| {
                set_attribute(context, attributes, QOS_CLASS, class, (-15..=0).contains(&priority))
            },
        );
}

fn find_attribute(context: &Context, attributes: Pointer, offset: u64) -> Run<Option<u64>> {
    (context.load(attributes)? == ATTRIBUTES_SIGNATURE)
        .then(|| context.load(attributes.offset(offset)))
        .transpose()
}

fn set_attribute(
    context: &Context,
    attributes: Pointer,
    offset: u64,
    value: u64,
    is_valid: bool,
) -> Run<i32> {
    match find_attribute(context, attributes, offset)? {
        Some(_) if is_valid => context.store(attributes.offset(offset), value).map(|()| 0),
        _ => Ok(EINVAL),
    }
}

fn create_handle(context: &Context, is_joinable: bool) -> Run<Pointer> {
    let handle = context.allocate_buffer(8)?;
    let thread = Thread { is_joinable, exists: true, ..Thread::default() };
    context.write(handle, Sharing::Immutable, |it| *it = thread).map(|()| handle)
}

fn get_current(context: &Context) -> Run<CurrentThread> {
    context.read(context.get_thread_owner(), Sharing::Immutable, |it: &CurrentThread| *it)
}

fn set_current(context: &Context, current: CurrentThread) -> Run {
    context.write(context.get_thread_owner(), Sharing::Immutable, |it| *it = current)
}

/// The thread's Mach port. Bits 16 to 47 of an address identify its allocation.
fn get_port(thread: Pointer) -> u32 {
    (thread.0 >> 16) as u32
}

fn get_handle(context: &Context) -> Run<Pointer> {
    let mut current = get_current(context)?;
    if current.handle.is_null() {
        current.handle = create_handle(context, false)?;
        set_current(context, current)?;
    }
    Ok(current.handle)
}

fn create_thread(
    context: &Context,
    result: Pointer,
    attributes: Pointer,
    function: Pointer,
    argument: Pointer,
) -> Run<i32> {
    let state = if attributes.is_null() {
        Some(JOINABLE)
    } else {
        find_attribute(context, attributes, DETACH_STATE)?
    };
    let Some(state) = state else { return Ok(EINVAL) };
    let handle = create_handle(context, state == JOINABLE)?;
    context.store(result, handle.0)?;
    context
        .start_thread(context.create_block(&[], &[handle.0, function.0, argument.0], run_thread)?)
        .map(|()| 0)
}

fn run_thread(context: &Context, captures: &LibraryBlock) -> Run {
    let [handle, function, argument] = [0, 1, 2].map(|index| Pointer(captures.words[index]));
    // When threads are scarce this one was an idle worker, which ends here.
    run_destructors(context)?;
    set_current(context, CurrentThread { handle, is_pthread: true, result: Pointer::NULL })?;
    let result = match context.call(function, argument) {
        Err(Exit::Stop) if context.host.check_running().is_ok() => {
            context.discard_frames()?;
            get_current(context)?.result
        }
        result => result?,
    };
    // The autorelease pools drain before the destructors, and again after them.
    call_runtime(context.host, Call::ExitThread)?;
    run_destructors(context)?;
    call_runtime(context.host, Call::ExitThread)?;
    context.free_thread_locals()?;
    context.write(handle, Sharing::Synchronized, |it: &mut Thread| it.result = Some(result))
}

/// Returns to [`run_thread`] as if the execution had stopped, which runs no cleanups.
fn exit_thread(context: &Context, result: Pointer) -> Run {
    let current = get_current(context)?;
    if !dispatch::can_exit_thread(context.host) {
        return Err(context.report_unsupported("`pthread_exit` in a queue's block or a `dealloc`"));
    } else if context.host.current_thread() == 0 {
        context.discard_frames()?;
        run_destructors(context)?;
        return Err(context.finish_program());
    } else if !current.is_pthread {
        return Err(context
            .report_unsupported("`pthread_exit` on a thread that `pthread_create` did not start"));
    }
    set_current(context, CurrentThread { result, ..current }).and(Err(Exit::Stop))
}

fn join_thread(context: &Context, thread: Pointer, result: Pointer) -> Run<i32> {
    if thread == get_current(context)?.handle && !thread.is_null() {
        return Ok(EDEADLK);
    }
    let is_ready = |it: &Thread| !it.is_joinable || it.result.is_some();
    let outcome =
        context.wait_until(thread, "the end of a thread", None, is_ready, |it| {
            match it.claim() {
                0 => Ok(std::mem::take(it).result.unwrap_or_default()),
                error => Err(error),
            }
        })?;
    match outcome.unwrap_or(Err(ESRCH)) {
        Ok(value) if !result.is_null() => context.store(result, value.0).map(|()| 0),
        outcome => Ok(outcome.err().unwrap_or(0)),
    }
}
