//! `NSProgress`, with no parents or children.

use archeck_base::Queue;
use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use archeck_objc::contents::Contents;
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::dispatch::dispatch_async;

use super::properties::{
    define_getter, define_scalar, exchange_object, reject_observers, return_new,
};

const HANDLER: &str = "cancellationHandler";

#[derive(Clone, Copy, Default, Hash)]
struct Progress {
    total: i64,
    completed: i64,
    is_cancelled: bool,
}

impl Contents for Progress {}

impl Progress {
    fn is_indeterminate(self) -> bool {
        self.total < 0 || self.completed < 0 || (self.total, self.completed) == (0, 0)
    }

    fn is_finished(self) -> bool {
        !self.is_indeterminate() && self.completed >= self.total
    }

    fn get_fraction(self) -> f64 {
        match self.total {
            _ if self.is_indeterminate() => 0.0,
            0 => 1.0,
            total => self.completed as f64 / total as f64,
        }
    }
}

pub fn define(library: &mut Library) {
    let mut class = library.class("NSProgress", Some("NSObject"));
    define_scalar(&mut class, "isCancellable", "setCancellable:", true);
    define_scalar(&mut class, "isPausable", "setPausable:", false);
    define_getter(&mut class, HANDLER);
    reject_observers(&mut class, &["finished", "isFinished", "indeterminate", "isCancelled"]);
    for name in ["progressWithTotalUnitCount:", "discreteProgressWithTotalUnitCount:"] {
        class.class_method(name, |context: &Context, class: Id, total: i64| {
            let this = return_new(context, class, "init", ())?;
            context.write(this, Synchronized, |it: &mut Progress| it.total = total).map(|()| this)
        });
    }
    class
        .method(
            "initWithParent:userInfo:",
            |context: &Context, this: Id, parent: Id, user_info: Id| match parent.is_nil()
                && user_info.is_nil()
            {
                true => Ok(this),
                false => {
                    Err(context.report_unsupported("an `NSProgress` with a parent or a user info"))
                }
            },
        )
        .method("totalUnitCount", |context: &Context, this: Id| Ok(read(context, this)?.total))
        .method("completedUnitCount", |context: &Context, this: Id| {
            Ok(read(context, this)?.completed)
        })
        .method("fractionCompleted", |context: &Context, this: Id| {
            Ok(read(context, this)?.get_fraction())
        })
        .method("isFinished", |context: &Context, this: Id| Ok(read(context, this)?.is_finished()))
        .method("isIndeterminate", |context: &Context, this: Id| {
            Ok(read(context, this)?.is_indeterminate())
        })
        .method("isCancelled", |context: &Context, this: Id| Ok(read(context, this)?.is_cancelled))
        .method("setTotalUnitCount:", |context: &Context, this: Id, total: i64| {
            update(context, this, "fractionCompleted", &|it| it.total = total)
        })
        .method("setCompletedUnitCount:", |context: &Context, this: Id, completed: i64| {
            update(context, this, "fractionCompleted", &|it| it.completed = completed)
        })
        .method("setCancellationHandler:", |context: &Context, this: Id, block: Id| {
            context.release(exchange_object(
                context,
                this,
                HANDLER,
                context.copy_block(block)?,
            )?)?;
            if read(context, this)?.is_cancelled { submit_handler(context, this) } else { Ok(()) }
        })
        .method("cancel", cancel);
    library.literal("fractionCompleted").literal("cancelled");
}

fn read(context: &Context, this: Id) -> Run<Progress> {
    context.read(this, Synchronized, Progress::clone)
}

/// Applies `change`, and tells the observers of `key`.
fn update(context: &Context, this: Id, key: &str, change: &dyn Fn(&mut Progress)) -> Run {
    context.send::<()>(this, "willChangeValueForKey:", context.get_literal(key))?;
    context.write(this, Synchronized, change)?;
    context.send(this, "didChangeValueForKey:", context.get_literal(key))
}

fn cancel(context: &Context, this: Id) -> Run {
    update(context, this, "cancelled", &|it| it.is_cancelled = true)?;
    submit_handler(context, this)
}

/// Gives the cancellation handler, which runs at most once, to the global queue.
fn submit_handler(context: &Context, this: Id) -> Run {
    match exchange_object(context, this, HANDLER, Id::NIL)? {
        Id::NIL => Ok(()),
        handler => dispatch_async(context.host, Queue::Global, context.get_value(handler), false),
    }
}
