//! Dispatch semaphores.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::contents::{Contents, Sharing, count_waiters};
use archeck_objc::frames::record_library_step;

use super::attachments::deallocate;
use super::groups::TIMED_OUT;
use super::identity::{SEMAPHORE, check_class, require};
use super::time::get_deadline;

#[derive(Default, Hash)]
struct Semaphore {
    value: u64,
    initial_value: u64,
}

impl Contents for Semaphore {}

pub fn define(library: &mut Library) {
    library.category(SEMAPHORE).method("dealloc", |context: &Context, this: Id| {
        let is_restored = context
            .read(this, Sharing::Synchronized, |it: &Semaphore| it.value >= it.initial_value)?;
        require(
            context,
            is_restored,
            this,
            "is deallocated while its value is below its initial value",
        )?;
        deallocate(context, this)
    });
    library
        .function("dispatch_semaphore_create", |context: &Context, value: i64| {
            let Ok(value) = u64::try_from(value) else { return Ok(Id::NIL) };
            let this = context.create_library_instance(SEMAPHORE)?;
            context.write(this, Sharing::Immutable, |it| {
                *it = Semaphore { value, initial_value: value }
            })?;
            Ok(this)
        })
        .function("dispatch_semaphore_signal", |context: &Context, this: Id| {
            check_class(context, this, SEMAPHORE)?;
            let value = context.write(this, Sharing::Synchronized, |it: &mut Semaphore| {
                it.value += 1;
                it.value
            })?;
            let owner = context.get_value(this);
            record_library_step(context.host, owner, |it| format!("signals {it}"));
            Ok(i64::from(count_waiters(context.host, owner) as u64 >= value))
        })
        .function("dispatch_semaphore_wait", |context: &Context, this: Id, timeout: u64| {
            check_class(context, this, SEMAPHORE)?;
            let deadline = get_deadline(context, timeout)?;
            let is_positive = |it: &Semaphore| it.value > 0;
            let result =
                context.wait_until(this, "a signal on {}", deadline, is_positive, |it| {
                    it.value -= 1
                })?;
            let verb = result.map_or("times out on", |()| "acquires");
            record_library_step(context.host, context.get_value(this), |it| format!("{verb} {it}"));
            Ok(result.map_or(TIMED_OUT, |()| 0))
        });
}
