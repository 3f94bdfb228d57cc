//! Blocks that can be cancelled and waited for.

use archeck_llvm::{Context, Id, Library, LibraryBlock};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::frames::record_library_step;

use super::groups::{self, Group};
use super::identity::require;
use super::submission::{BlockFlags, copy_work, find_block_flags};

/// The class of a block's second capture, which has its [`Progress`] and a [`Group`] for its first run.
const WORK_ITEM: &str = "DispatchWorkItem";
const VALID_FLAGS: u64 = 0x3f;

#[derive(Clone, Copy, Default, Hash)]
struct Progress {
    is_cancelled: bool,
    /// It stops at 2.
    run_count: u8,
    /// Whether the block has been waited for, or a thread is waiting for it.
    has_waiter: bool,
}

impl Contents for Progress {}

pub fn define(library: &mut Library) {
    library.class(WORK_ITEM, Some("NSObject")).method("dealloc", |context: &Context, this: Id| {
        if context.read(this, Sharing::Synchronized, |it: &Progress| it.run_count)? == 0 {
            groups::decrement(context, this)?;
        }
        context.dispose(this)
    });
    library
        .function("dispatch_block_create", create_block)
        .function(
            "dispatch_block_create_with_qos_class",
            |context: &Context, flags: u64, _qos_class: u32, priority: i32, block: Id| {
                match priority {
                    -15..=0 => create_block(context, flags, block),
                    _ => Ok(Id::NIL),
                }
            },
        )
        .function("dispatch_block_perform", |context: &Context, flags: u64, block: Id| {
            require(context, flags & !VALID_FLAGS == 0, block, "is performed with invalid flags")?;
            context.call_block::<()>(block, ())
        })
        .function("dispatch_block_cancel", |context: &Context, block: Id| {
            update_progress(context, get_work_item(context, block)?, |it| it.is_cancelled = true)?;
            record_library_step(context.host, context.get_value(block), |it| {
                format!("cancels {it}")
            });
            Ok(())
        })
        .function("dispatch_block_testcancel", |context: &Context, block: Id| {
            let item = get_work_item(context, block)?;
            context.read(item, Sharing::Synchronized, |it: &Progress| i64::from(it.is_cancelled))
        })
        .function("dispatch_block_wait", |context: &Context, block: Id, timeout: u64| {
            let item = get_work_item(context, block)?;
            let old = update_progress(context, item, |it| it.has_waiter = true)?;
            require(context, !old.has_waiter, block, "is waited for more than once")?;
            require(context, old.run_count < 2, block, "is waited for, and runs more than once")?;
            let result = groups::wait(context, item, "the end of {}", timeout)?;
            if result != 0 {
                update_progress(context, item, |it| it.has_waiter = false)?;
            }
            Ok(result)
        })
        .function(
            "dispatch_block_notify",
            |context: &Context, block: Id, queue: Id, notification: u64| {
                let item = get_work_item(context, block)?;
                let run_count =
                    context.read(item, Sharing::Synchronized, |it: &Progress| it.run_count)?;
                require(context, run_count < 2, block, "is observed, and runs more than once")?;
                groups::notify(context, item, queue, copy_work(context, notification, 0)?)
            },
        );
}

fn create_block(context: &Context, flags: u64, block: Id) -> Run<Id> {
    if flags & !VALID_FLAGS != 0 {
        return Ok(Id::NIL);
    }
    let (block, item) =
        (copy_work(context, block.0, 0)?, context.create_library_instance(WORK_ITEM)?);
    context.write(item, Sharing::Immutable, |it: &mut Group| it.count = 1)?;
    let this = context.create_block(&[block, item], &[], run_block)?;
    context.write(this, Sharing::Immutable, |it| *it = BlockFlags(Some(flags))).map(|()| this)
}

fn run_block(context: &Context, captures: &LibraryBlock) -> Run {
    let (this, block, item) = (Id(context.arguments[0]), captures.objects[0], captures.objects[1]);
    // A block that is called directly may release itself.
    context.retain(item)?;
    let progress = context.read(item, Sharing::Synchronized, |it: &Progress| *it)?;
    let is_valid = !progress.has_waiter || progress.run_count == 0;
    require(context, is_valid, this, "is waited for, and runs more than once")?;
    if !progress.is_cancelled {
        context.call_block::<()>(block, ()).or_else(|exit| context.release(item).and(Err(exit)))?;
    }
    if update_progress(context, item, |it| it.run_count = 2.min(it.run_count + 1))?.run_count == 0 {
        groups::decrement(context, item)?;
    }
    context.release(item)
}

fn get_work_item(context: &Context, block: Id) -> Run<Id> {
    context.get_block_function(block)?;
    let is_valid = find_block_flags(context, block).is_some();
    require(context, is_valid, block, "is not a block from `dispatch_block_create`")?;
    context.read(block, Sharing::Immutable, |it: &LibraryBlock| it.objects[1])
}

/// Returns the progress before `change`.
fn update_progress(context: &Context, item: Id, change: fn(&mut Progress)) -> Run<Progress> {
    context.write(item, Sharing::Synchronized, |it: &mut Progress| {
        let old = *it;
        change(it);
        old
    })
}
