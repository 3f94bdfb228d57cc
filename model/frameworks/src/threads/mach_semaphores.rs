//! Mach semaphores. A port's name is the owner of its semaphore's contents.

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};

const TASK_PORT: u32 = 0x103;
const KERN_INVALID_ARGUMENT: i32 = 4;
const KERN_INVALID_NAME: i32 = 15;
const KERN_TERMINATED: i32 = 37;

/// The count, or `None` if the port does not name a semaphore.
#[derive(Default, Hash)]
struct Semaphore(Option<u64>);

impl Contents for Semaphore {}

/// The task port's count of the semaphores that were created.
#[derive(Default, Hash)]
struct CreatedCount(u32);

impl Contents for CreatedCount {}

pub fn define(library: &mut Library) {
    library
        .function("mach_task_self", |_: &Context| Ok(TASK_PORT))
        .function("semaphore_create", create_semaphore)
        .function("semaphore_destroy", |context: &Context, _task: u32, port: u32| {
            context.write(get_owner(port), Sharing::Synchronized, |it: &mut Semaphore| {
                it.0.take().map_or(KERN_INVALID_ARGUMENT, |_| 0)
            })
        })
        .function("semaphore_signal", |context: &Context, port: u32| {
            context.write(get_owner(port), Sharing::Synchronized, |it: &mut Semaphore| {
                it.0 = it.0.map(|count| count + 1);
                it.0.map_or(KERN_INVALID_NAME, |_| 0)
            })
        })
        .function("semaphore_wait", |context: &Context, port: u32| {
            let is_ready = |it: &Semaphore| it.0 != Some(0);
            let decrement = |it: &mut Semaphore| {
                it.0 = it.0.map(|count| count - 1);
                it.0.map_or(KERN_TERMINATED, |_| 0)
            };
            let description = "a signal on a semaphore";
            let status =
                context.wait_until(get_owner(port), description, None, is_ready, decrement)?;
            Ok(status.unwrap_or(KERN_TERMINATED))
        });
}

/// An address that points to no memory.
fn get_owner(port: u32) -> Pointer {
    Pointer(1 << 59 | u64::from(port))
}

/// Waiters wake in every order, which includes the order of any `_policy`.
fn create_semaphore(
    context: &Context,
    task: u32,
    result: Pointer,
    _policy: i32,
    count: i32,
) -> Run<i32> {
    let (TASK_PORT, Ok(count)) = (task, u64::try_from(count)) else {
        return Ok(KERN_INVALID_ARGUMENT);
    };
    let port = context.write(get_owner(task), Sharing::Synchronized, |it: &mut CreatedCount| {
        it.0 += 1;
        TASK_PORT + it.0
    })?;
    context.write(get_owner(port), Sharing::Synchronized, |it| *it = Semaphore(Some(count)))?;
    context.store_integer(result, 4, port.into()).map(|()| 0)
}
