//! The functions that take any dispatch object.

use archeck_base::Queue;
use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::Sharing;
use archeck_objc::dispatch::change_suspension;
use archeck_objc::frames::record_library_step;

use super::attachments::{Attachments, UserData, deallocate};
use super::identity::{
    OBJECT, QUEUE, check_class, check_queue, get_default_queue, get_queue, require,
};
use super::{queues, sources};

/// How an object acts on a change to its [`Attachments`].
#[derive(Clone, Copy)]
enum Kind {
    Queue(Queue),
    Source,
    Other,
}

pub fn define(library: &mut Library) {
    library.category(OBJECT).method("dealloc", deallocate);
    for (retain, release) in [("dispatch_retain", "dispatch_release"), ("os_retain", "os_release")]
    {
        library
            .function(retain, |context: &Context, object: Id| {
                check_class(context, object, OBJECT).and_then(|()| context.retain(object))
            })
            .function(release, |context: &Context, object: Id| match object {
                Id::NIL => check_class(context, object, OBJECT),
                _ => context.release(object),
            });
    }
    library
        .function("dispatch_get_context", |context: &Context, object: Id| {
            let Some((owner, _)) = find_owner(context, object)? else { return Ok(Pointer::NULL) };
            context.read(owner, Sharing::Synchronized, |it: &Attachments| it.data.pointer)
        })
        .function("dispatch_set_context", |context: &Context, object: Id, pointer: Pointer| {
            let data = UserData::new(context, pointer, Pointer::NULL);
            update_data(context, object, &|it| {
                it.destructor = std::mem::replace(it, data).destructor
            })
        })
        .function("dispatch_set_finalizer_f", |context: &Context, object: Id, function: Pointer| {
            update_data(context, object, &|it| it.destructor = function)
        })
        .function("dispatch_set_target_queue", set_target)
        .function("dispatch_suspend", |context: &Context, object: Id| {
            update_suspension(context, object, "suspends", |it| {
                it.suspension_count += 1;
                Some(1)
            })
        })
        .function("dispatch_resume", |context: &Context, object: Id| {
            update_suspension(context, object, "resumes", |it| {
                match it.suspension_count.checked_sub(1) {
                    Some(count) => {
                        it.suspension_count = count;
                        Some(-1)
                    }
                    None => std::mem::take(&mut it.is_inactive).then_some(-1),
                }
            })
        })
        .function("dispatch_activate", |context: &Context, object: Id| {
            update_suspension(context, object, "activates", |it| {
                Some(-i32::from(std::mem::take(&mut it.is_inactive)))
            })
        });
}

/// The owner of an object's attachments. A built-in queue has none, and ignores changes to them.
fn find_owner(context: &Context, object: Id) -> Run<Option<(Id, Kind)>> {
    check_class(context, object, OBJECT)?;
    if !object.is_counted() {
        return Ok(None);
    }
    Ok(Some(match sources::find_driver(context, object) {
        Some(driver) => (driver, Kind::Source),
        None if context.is_kind_of(object, context.get_library_class(QUEUE))? => {
            (object, Kind::Queue(get_queue(context, object)))
        }
        None => (object, Kind::Other),
    }))
}

fn update_data(context: &Context, object: Id, change: &dyn Fn(&mut UserData)) -> Run {
    let Some((owner, _)) = find_owner(context, object)? else { return Ok(()) };
    context.write(owner, Sharing::Synchronized, |it: &mut Attachments| change(&mut it.data))
}

fn set_target(context: &Context, object: Id, target: Id) -> Run {
    let Some((owner, kind)) = find_owner(context, object)? else { return Ok(()) };
    let target = if target.is_nil() { get_default_queue(context) } else { target };
    if let Kind::Queue(_) = kind {
        return queues::set_target(context, object, target);
    }
    check_queue(context, target)?;
    context.retain(target)?;
    context.write(owner, Sharing::Synchronized, |it: &mut Attachments| it.targets.push(target))?;
    if let Kind::Source = kind { sources::wake(context, owner) } else { Ok(()) }
}

/// `change` gives the change in the number of reasons not to run, or `None` for an excess resume.
fn update_suspension(
    context: &Context,
    object: Id,
    verb: &str,
    change: fn(&mut Attachments) -> Option<i32>,
) -> Run {
    let Some((owner, kind @ (Kind::Queue(_) | Kind::Source))) = find_owner(context, object)? else {
        return Ok(());
    };
    let change = context.write(owner, Sharing::Synchronized, change)?;
    record_library_step(context.host, context.get_value(object), |it| format!("{verb} {it}"));
    let is_valid = match (kind, change) {
        (_, None) => false,
        (Kind::Queue(queue), Some(change)) => change_suspension(context.host, queue, change)?,
        (_, Some(change)) => change >= 0 || sources::wake(context, owner).map(|()| true)?,
    };
    require(context, is_valid, object, "is resumed more often than it was suspended")
}
