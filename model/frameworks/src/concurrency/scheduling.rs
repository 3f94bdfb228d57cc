//! The state of an `NSOperationQueue`, and which of its operations it starts.

use std::hash::Hash;

use archeck_base::Queue;
use archeck_llvm::{Context, Id, LibraryBlock};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::{Immutable, Synchronized};
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::dispatch::dispatch_async;

use super::current_thread::is_main_thread;
use super::properties::with_lock;
use crate::dispatch::get_queue;

pub const MAIN_QUEUE: &str = "the main operation queue";

#[derive(Default, Hash)]
pub struct OperationQueue {
    /// The operations that have not finished, in the order in which they were added.
    pub entries: Vec<Entry>,
    pub max_count: Option<u64>,
    pub is_suspended: bool,
    pub underlying_queue: Id,
}

#[derive(Hash)]
pub struct Entry {
    pub operation: Id,
    /// The block that starts it, until that is submitted.
    job: Id,
    pub is_barrier: bool,
    readiness: Readiness,
}

/// What an operation answered. A higher `version` was asked later.
#[derive(Clone, Copy, Hash)]
pub struct Readiness {
    pub version: u32,
    pub is_ready: bool,
    pub priority: i64,
}

impl Contents for OperationQueue {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "underlyingQueue", self.underlying_queue);
        for entry in &self.entries {
            references.add(Strength::Strong, "operations", entry.operation);
            references.add(Strength::Strong, "job", entry.job);
        }
    }
}

impl OperationQueue {
    /// Takes the jobs that may start now.
    fn take_jobs(&mut self, max_count: u64) -> Vec<Id> {
        if self.is_suspended {
            return Vec::new();
        }
        let running_count = self.entries.iter().filter(|it| it.job.is_nil()).count() as u64;
        // A barrier starts once it is first, and nothing passes it.
        let end =
            self.entries.iter().position(|it| it.is_barrier).map_or(usize::MAX, |it| it.max(1));
        let entries = self.entries.iter_mut().take(end);
        let mut ready: Vec<_> =
            entries.filter(|it| it.readiness.is_ready && !it.job.is_nil()).collect();
        ready.sort_by_key(|it| std::cmp::Reverse(it.readiness.priority));
        let started = ready.into_iter().take(max_count.saturating_sub(running_count) as usize);
        started.map(|it| std::mem::take(&mut it.job)).collect()
    }
}

/// The queue of the operation that the running thread is starting.
#[derive(Default, Hash)]
struct CurrentQueue(Id);

impl Contents for CurrentQueue {}

pub fn get_current_queue(context: &Context) -> Run<Id> {
    let queue = context.read(context.get_thread_owner(), Immutable, |it: &CurrentQueue| it.0)?;
    Ok(if queue.is_nil() && is_main_thread(context) {
        context.get_singleton(MAIN_QUEUE)
    } else {
        queue
    })
}

pub fn is_main_queue(context: &Context, queue: Id) -> bool {
    queue == context.get_singleton(MAIN_QUEUE)
}

/// Changes a queue, and starts the operations that the change allows.
pub fn update_queue<T: Hash>(
    context: &Context,
    this: Id,
    change: impl FnOnce(&mut OperationQueue) -> T,
) -> Run<T> {
    let is_main = is_main_queue(context, this);
    let (result, jobs, target) = context.write(this, Synchronized, |it: &mut OperationQueue| {
        let result = change(it);
        let max_count = if is_main { 1 } else { it.max_count.unwrap_or(u64::MAX) };
        (result, it.take_jobs(max_count), it.underlying_queue)
    })?;
    for job in jobs {
        let queue = match target {
            _ if is_main => Queue::Main,
            Id::NIL => Queue::Global,
            _ => get_queue(context, target),
        };
        dispatch_async(context.host, queue, context.get_value(job), false)?;
    }
    Ok(result)
}

fn start_operation(context: &Context, job: &LibraryBlock) -> Run {
    let exchange = |queue| {
        context.write(context.get_thread_owner(), Immutable, |it: &mut CurrentQueue| {
            std::mem::replace(&mut it.0, queue)
        })
    };
    let outer_queue = exchange(job.objects[1])?;
    context.send::<()>(job.objects[0], "start", ())?;
    exchange(outer_queue).map(drop)
}

/// The entry for an operation, with its counts.
pub fn create_entry(
    context: &Context,
    queue: Id,
    operation: Id,
    is_barrier: bool,
    readiness: Readiness,
) -> Run<Entry> {
    let job = context.create_block(
        &[context.retain(operation)?, context.retain(queue)?],
        &[],
        start_operation,
    )?;
    Ok(Entry { operation: context.retain(operation)?, job, is_barrier, readiness })
}

pub fn set_readiness(context: &Context, queue: Id, operation: Id, readiness: Readiness) -> Run {
    update_queue(context, queue, |it| {
        let is_older =
            |it: &&mut Entry| it.operation == operation && it.readiness.version < readiness.version;
        it.entries.iter_mut().filter(is_older).for_each(|it| it.readiness = readiness);
    })
}

/// Removes a finished operation, if the queue has it, and returns the counts to release.
pub fn remove_entry(context: &Context, queue: Id, operation: Id) -> Run<[Id; 2]> {
    let remove = |it: &mut OperationQueue| {
        let entry = it.entries.extract_if(.., |it| it.operation == operation).next();
        entry.map_or([Id::NIL; 2], |it| [it.job, it.operation])
    };
    with_lock(context, queue, || update_queue(context, queue, remove))
}
