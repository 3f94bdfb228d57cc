//! Dispatch groups.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::frames::record_library_step;

use super::identity::{GROUP, check_class, check_queue, require};
use super::submission::{
    WorkReader, consume_captured_block, copy_work, has_barrier_flag, submit, wrap_function,
};
use super::time::get_deadline;

/// What a wait returns when its timeout expires: `KERN_OPERATION_TIMED_OUT`.
pub const TIMED_OUT: i64 = 49;

#[derive(Default, Hash)]
pub struct Group {
    /// The enters that have had no leave.
    pub count: u64,
    /// Each one's queue and block.
    notifications: Vec<(Id, Id)>,
}

impl Contents for Group {
    fn visit_references(&self, references: &mut References<'_>) {
        for &(queue, block) in &self.notifications {
            references.add(Strength::Strong, "notification queue", queue);
            references.add(Strength::Strong, "notification", block);
        }
    }
}

pub fn define(library: &mut Library) {
    let forms: [(_, _, WorkReader); 2] = [
        ("dispatch_group_async", "dispatch_group_notify", copy_work),
        ("dispatch_group_async_f", "dispatch_group_notify_f", wrap_function),
    ];
    for (async_name, notify_name, read_work) in forms {
        library
            .function(
                async_name,
                move |context: &Context, group: Id, queue: Id, first: u64, second: u64| {
                    let block = read_work(context, first, second)?;
                    enter(context, group)?;
                    let job = context.create_block(&[block], &[group.0], |context, captures| {
                        consume_captured_block(context, captures)?;
                        leave(context, Id(captures.words[0]))
                    })?;
                    submit(context, queue, job, has_barrier_flag(context, block))
                },
            )
            .function(
                notify_name,
                move |context: &Context, group: Id, queue: Id, first: u64, second: u64| {
                    check_class(context, group, GROUP)?;
                    notify(context, group, queue, read_work(context, first, second)?)
                },
            );
    }
    library
        .function("dispatch_group_create", |context: &Context| {
            context.create_library_instance(GROUP)
        })
        .function("dispatch_group_enter", enter)
        .function("dispatch_group_leave", leave)
        .function("dispatch_group_wait", |context: &Context, group: Id, timeout: u64| {
            check_class(context, group, GROUP)?;
            wait(context, group, "the work in {}", timeout)
        });
}

/// A group that is not empty retains itself.
fn enter(context: &Context, group: Id) -> Run {
    check_class(context, group, GROUP)?;
    let was_empty = context.write(group, Sharing::Synchronized, |it: &mut Group| {
        it.count += 1;
        it.count == 1
    })?;
    record_library_step(context.host, context.get_value(group), |it| format!("enters {it}"));
    if was_empty { context.retain(group).map(drop) } else { Ok(()) }
}

fn leave(context: &Context, group: Id) -> Run {
    check_class(context, group, GROUP)?;
    if decrement(context, group)? { context.release(group) } else { Ok(()) }
}

/// Undoes one enter. If that empties the group, it submits the notifications and returns true.
pub fn decrement(context: &Context, group: Id) -> Run<bool> {
    let (count, notifications) =
        context.write(group, Sharing::Synchronized, |it: &mut Group| {
            let count = it.count;
            it.count = count.saturating_sub(1);
            (count, if count == 1 { std::mem::take(&mut it.notifications) } else { Vec::new() })
        })?;
    record_library_step(context.host, context.get_value(group), |it| format!("leaves {it}"));
    require(context, count > 0, group, "is left more often than it was entered")?;
    for (queue, block) in notifications {
        submit_notification(context, queue, block)?;
    }
    Ok(count == 1)
}

/// Submits a +1 block to `queue` once the group is empty.
pub fn notify(context: &Context, group: Id, queue: Id, block: Id) -> Run {
    check_queue(context, queue)?;
    context.retain(queue)?;
    let is_empty = context.write(group, Sharing::Synchronized, |it: &mut Group| {
        it.notifications.extend((it.count > 0).then_some((queue, block)));
        it.count == 0
    })?;
    if is_empty { submit_notification(context, queue, block) } else { Ok(()) }
}

fn submit_notification(context: &Context, queue: Id, block: Id) -> Run {
    submit(context, queue, block, has_barrier_flag(context, block))?;
    context.release(queue)
}

pub fn wait(context: &Context, group: Id, description: &'static str, timeout: u64) -> Run<i64> {
    let deadline = get_deadline(context, timeout)?;
    let result =
        context.wait_until(group, description, deadline, |it: &Group| it.count == 0, |_| ())?;
    let verb = result.map_or("times out on", |()| "finishes waiting for");
    record_library_step(context.host, context.get_value(group), |it| format!("{verb} {it}"));
    Ok(result.map_or(TIMED_OUT, |()| 0))
}
