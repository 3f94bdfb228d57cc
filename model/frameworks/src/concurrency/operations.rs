//! `NSOperation`: its states, its dependencies, and what it tells its queue.

use archeck_base::Queue;
use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::dispatch::dispatch_async;

use super::properties::{self, record_step, release_after, return_array, with_lock};
use super::scheduling::{self, Readiness};
use crate::exceptions::raise_invalid_argument;
use crate::text::read_text;

/// Both spellings of each key, which depend on each other.
type Key = [&'static str; 2];
const READY: Key = ["isReady", "ready"];
const EXECUTING: Key = ["isExecuting", "executing"];
const FINISHED: Key = ["isFinished", "finished"];
const CANCELLED: Key = ["isCancelled", "cancelled"];
const KEYS: [Key; 4] = [READY, EXECUTING, FINISHED, CANCELLED];

const OBSERVER: &str = "the observer of operations";
const OBSERVER_CLASS: &str = "__NSOperationObserver";

/// How far the default `start` is.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Phase {
    #[default]
    Pending,
    Starting,
    Executing,
    Finished,
}

#[derive(Default, Hash)]
struct Operation {
    phase: Phase,
    is_cancelled: bool,
    priority: i64,
    dependencies: Vec<Id>,
    unfinished_dependencies: Vec<Id>,
    /// A weak slot for each operation that waits for this one.
    dependents: Vec<Pointer>,
    completion_block: Id,
    /// Its queue, until it finishes.
    queue: Id,
    /// Counts the changes that its queue must see.
    version: u32,
    /// Whether it has announced that `isFinished` holds.
    has_announced_finish: bool,
    /// Whether its dependents and its queue know that too.
    is_complete: bool,
}

impl Contents for Operation {
    fn visit_references(&self, references: &mut References<'_>) {
        self.dependencies
            .iter()
            .for_each(|&it| references.add(Strength::Strong, "dependencies", it));
        self.dependents.iter().for_each(|&it| references.add(Strength::WeakSlot, "dependents", it));
        references.add(Strength::Strong, "completionBlock", self.completion_block);
        references.add(Strength::Strong, "queue", self.queue);
    }
}

impl Operation {
    fn is_ready(&self) -> bool {
        self.is_cancelled || self.unfinished_dependencies.is_empty()
    }
}

pub fn define(library: &mut Library) {
    for name in KEYS.into_iter().flatten() {
        library.literal(name);
    }
    library.singleton(OBSERVER, OBSERVER_CLASS).class(OBSERVER_CLASS, Some("NSObject")).method(
        "observeValueForKeyPath:ofObject:change:context:",
        // `didChangeValueForKey:` handles the change, after every observer has seen it.
        |_: &Context, _: Id, _: Id, _: Id, _: Id, _: Pointer| Ok(()),
    );
    let mut class = library.class("NSOperation", Some("NSObject"));
    properties::define_name_and_quality(&mut class);
    properties::reject_observers(&mut class, &["dependencies"]);
    properties::define_scalar(&mut class, "threadPriority", "setThreadPriority:", 0.5f64);
    let tests = [
        ("isReady", Operation::is_ready as fn(&Operation) -> bool),
        ("isExecuting", |it| it.phase == Phase::Executing),
        ("isFinished", |it| it.phase == Phase::Finished),
        ("isCancelled", |it| it.is_cancelled),
    ];
    for (name, test) in tests {
        class.method(name, move |context: &Context, this: Id| {
            context.read(this, Synchronized, test)
        });
    }
    class
        .method("init", observe_setters)
        .method("isConcurrent", |_: &Context, _: Id| Ok(false))
        .method("isAsynchronous", |_: &Context, _: Id| Ok(false))
        .method("main", |_: &Context, _: Id| Ok(()))
        .method("start", start)
        .method("cancel", cancel)
        .method("waitUntilFinished", wait_until_finished)
        .method("addDependency:", add_dependency)
        .method("removeDependency:", remove_dependency)
        .method("dependencies", |context: &Context, this: Id| {
            return_array(context, this, &|| {
                context.read(this, Synchronized, |it: &Operation| it.dependencies.clone())
            })
        })
        .method("queuePriority", |context: &Context, this: Id| {
            context.read(this, Synchronized, |it: &Operation| it.priority)
        })
        .method("setQueuePriority:", |context: &Context, this: Id, priority: i64| {
            // Other values round towards normal priority.
            context.write(this, Synchronized, |it: &mut Operation| {
                it.priority = priority.clamp(-8, 8) / 4 * 4
            })?;
            update_readiness(context, this)
        })
        .method("completionBlock", |context: &Context, this: Id| {
            let retain = || {
                context
                    .retain(context.read(this, Synchronized, |it: &Operation| it.completion_block)?)
            };
            context.autorelease(with_lock(context, this, retain)?)
        })
        .method("setCompletionBlock:", |context: &Context, this: Id, block: Id| {
            let block = context.copy_block(block)?;
            let exchange = |it: &mut Operation| std::mem::replace(&mut it.completion_block, block);
            context
                .release(with_lock(context, this, || context.write(this, Synchronized, exchange))?)
        })
        .method("willChangeValueForKey:", |context: &Context, this: Id, key: Id| {
            send_to_superclass(context, this, "willChangeValueForKey:", key).map(drop)
        })
        .method("didChangeValueForKey:", |context: &Context, this: Id, key: Id| {
            let key = send_to_superclass(context, this, "didChangeValueForKey:", key)?;
            key.map_or(Ok(()), |key| handle_change(context, this, key))
        });
}

/// Makes a subclass's setters for its state announce their changes, as Foundation's own observer does.
fn observe_setters(context: &Context, this: Id) -> Run<Id> {
    let class = context.get_class(this)?;
    for (key, setters) in
        [(FINISHED, ["setFinished:", "setIsFinished:"]), (READY, ["setReady:", "setIsReady:"])]
    {
        if setters.iter().any(|it| context.find_method(class, context.get_selector(it)).is_some()) {
            let arguments =
                (context.get_singleton(OBSERVER), context.get_literal(key[1]), 0u64, Pointer::NULL);
            context.with_pool(|| {
                context.send::<()>(this, "addObserver:forKeyPath:options:context:", arguments)
            })?;
        }
    }
    Ok(this)
}

/// Passes on a change of `name`, in both spellings if it is one of the [`KEYS`], which is returned.
fn send_to_superclass(context: &Context, this: Id, selector: &str, name: Id) -> Run<Option<Key>> {
    let (class, selector) = (context.get_library_class("NSObject"), context.get_selector(selector));
    let text = read_text(context, name)?;
    let key = KEYS.into_iter().find(|key| key.contains(&text.as_str()));
    let names = key.map_or(vec![name], |key| key.map(|it| context.get_literal(it)).into());
    names.into_iter().try_for_each(|name| context.send_from::<()>(this, class, selector, name))?;
    Ok(key)
}

fn handle_change(context: &Context, this: Id, key: Key) -> Run {
    match key {
        READY => update_readiness(context, this),
        FINISHED if context.send(this, "isFinished", ())? => finish(context, this),
        _ => Ok(()),
    }
}

/// Applies `change` between `willChangeValueForKey:` and `didChangeValueForKey:` for each of `keys`.
fn announce_change(
    context: &Context,
    this: Id,
    keys: &[Key],
    change: &dyn Fn(&mut Operation),
) -> Run {
    let send =
        |selector, key: &Key| context.send::<()>(this, selector, context.get_literal(key[0]));
    let is_observed = is_observed(context, this)?;
    if is_observed {
        keys.iter().rev().try_for_each(|key| send("willChangeValueForKey:", key))?;
    }
    context.write(this, Synchronized, change)?;
    keys.iter().try_for_each(|key| match is_observed {
        true => send("didChangeValueForKey:", key),
        false => handle_change(context, this, *key),
    })
}

/// Whether the program could notice those messages, each of which is several scheduling points.
fn is_observed(context: &Context, this: Id) -> Run<bool> {
    let class = context.get_class(this)?;
    let is_overridden =
        ["willChangeValueForKey:", "didChangeValueForKey:"].into_iter().any(|name| {
            let method = context.find_method(class, context.get_selector(name));
            method.is_some_and(|it| !context.is_native(it.implementation))
        });
    // An observed object hides its real class.
    Ok(is_overridden || context.send::<Id>(this, "class", ())? != class)
}

fn start(context: &Context, this: Id) -> Run {
    let raise = |reason| {
        Err(raise_invalid_argument(context, format!("-[NSOperation start]: receiver {reason}")))
    };
    let is_ready: bool = context.send(this, "isReady", ())?;
    let phase = context.write(this, Synchronized, |it: &mut Operation| {
        let phase = it.phase;
        it.phase = if is_ready && phase == Phase::Pending { Phase::Starting } else { phase };
        phase
    })?;
    match phase {
        Phase::Finished => return Ok(()),
        Phase::Starting | Phase::Executing => return raise("is already executing"),
        Phase::Pending if !is_ready => return raise("is not yet ready to execute"),
        Phase::Pending => {}
    }
    let mut keys = &[FINISHED][..];
    if !context.send::<bool>(this, "isCancelled", ())? {
        announce_change(context, this, &[EXECUTING], &|it| it.phase = Phase::Executing)?;
        context.with_pool(|| context.send::<()>(this, "main", ()))?;
        keys = &[EXECUTING, FINISHED];
    }
    announce_change(context, this, keys, &|it| it.phase = Phase::Finished)
}

fn cancel(context: &Context, this: Id) -> Run {
    if context
        .read(this, Synchronized, |it: &Operation| it.is_cancelled || it.has_announced_finish)?
    {
        return Ok(());
    }
    record_step(context, "cancels", this);
    announce_change(context, this, &[CANCELLED, READY], &|it| it.is_cancelled = true)
}

pub fn wait_until_finished(context: &Context, this: Id) -> Run {
    context
        .wait_until(this, "{} to finish", None, |it: &Operation| it.is_complete, |_| ())
        .map(drop)
}

fn add_dependency(context: &Context, this: Id, dependency: Id) -> Run {
    if dependency.is_nil() {
        return Err(raise_invalid_argument(
            context,
            "-[NSOperation addDependency:]: operation is nil",
        ));
    }
    context.retain(dependency)?;
    let is_new = context.write(this, Synchronized, |it: &mut Operation| {
        let is_new = !it.dependencies.contains(&dependency);
        it.dependencies.extend(is_new.then_some(dependency));
        is_new
    })?;
    if !is_new {
        return context.release(dependency);
    }
    let is_finished = |it: &Operation| it.has_announced_finish;
    if context.read(dependency, Synchronized, is_finished)? {
        return Ok(());
    }
    announce_change(context, this, &[READY], &|it| it.unfinished_dependencies.push(dependency))?;
    let slot = context.create_weak(this)?;
    let has_finished = context.write(dependency, Synchronized, |it: &mut Operation| {
        it.dependents.push(slot);
        is_finished(it)
    })?;
    if has_finished { resolve_dependency(context, this, dependency) } else { Ok(()) }
}

fn resolve_dependency(context: &Context, this: Id, dependency: Id) -> Run {
    announce_change(context, this, &[READY], &|it| {
        it.unfinished_dependencies.retain(|&it| it != dependency)
    })
}

fn remove_dependency(context: &Context, this: Id, dependency: Id) -> Run {
    let remove = |it: &mut Operation| it.dependencies.extract_if(.., |it| *it == dependency).next();
    match with_lock(context, this, || context.write(this, Synchronized, remove))? {
        Some(removed) => {
            release_after(context, resolve_dependency(context, this, removed), &[removed])
        }
        None => Ok(()),
    }
}

/// Tells an operation's queue whether it is ready.
fn update_readiness(context: &Context, this: Id) -> Run {
    let (queue, version, priority) = with_lock(context, this, || {
        let (queue, version, priority) =
            context.write(this, Synchronized, |it: &mut Operation| {
                it.version += u32::from(!it.queue.is_nil());
                (it.queue, it.version, it.priority)
            })?;
        Ok((context.retain(queue)?, version, priority))
    })?;
    if queue.is_nil() {
        return Ok(());
    }
    let result = context.send(this, "isReady", ()).and_then(|is_ready| {
        scheduling::set_readiness(context, queue, this, Readiness { version, is_ready, priority })
    });
    release_after(context, result, &[queue])
}

/// Adds an operation, of which the caller holds a count, to a queue.
pub fn enqueue(context: &Context, queue: Id, this: Id, is_barrier: bool) -> Run {
    context.retain(queue)?;
    let attachment = context.write(this, Synchronized, |it: &mut Operation| match it.phase {
        _ if it.has_announced_finish => Err("is finished and cannot be enqueued"),
        _ if !it.queue.is_nil() => Err("is already enqueued on a queue"),
        Phase::Pending => {
            it.queue = queue;
            Ok((it.version, it.priority))
        }
        _ => Err("is executing and cannot be enqueued"),
    })?;
    let (version, priority) = attachment.or_else(|reason| {
        context.release(queue)?;
        Err(raise_invalid_argument(
            context,
            format!("-[NSOperationQueue addOperation:]: operation {reason}"),
        ))
    })?;
    let readiness = Readiness { version, is_ready: context.send(this, "isReady", ())?, priority };
    let entry = scheduling::create_entry(context, queue, this, is_barrier, readiness)?;
    scheduling::update_queue(context, queue, |it| it.entries.push(entry))?;
    // A change that was announced before the entry existed has not reached the queue.
    match context
        .read(this, Synchronized, |it: &Operation| (it.has_announced_finish, it.version))?
    {
        (true, _) => {
            release_after(context, Ok(()), &scheduling::remove_entry(context, queue, this)?)
        }
        (false, latest) if latest != version => update_readiness(context, this),
        _ => Ok(()),
    }
}

/// Tells an operation's dependents, queue and waiters that it has finished, and submits its completion block.
fn finish(context: &Context, this: Id) -> Run {
    let detach = |it: &mut Operation| {
        use std::mem::{replace, take};
        let is_first = !replace(&mut it.has_announced_finish, true);
        is_first.then(|| {
            (take(&mut it.dependents), take(&mut it.queue), take(&mut it.completion_block))
        })
    };
    let detached = with_lock(context, this, || context.write(this, Synchronized, detach))?;
    let Some((dependents, queue, completion_block)) = detached else { return Ok(()) };
    record_step(context, "finishes", this);
    context.retain(this)?;
    for slot in dependents {
        let dependent = context.load_weak_retained(slot)?;
        context.free_weak(slot)?;
        if !dependent.is_nil() {
            release_after(context, resolve_dependency(context, dependent, this), &[dependent])?;
        }
    }
    let [job, count] =
        if queue.is_nil() { [Id::NIL; 2] } else { scheduling::remove_entry(context, queue, this)? };
    context.write(this, Synchronized, |it: &mut Operation| it.is_complete = true)?;
    if !completion_block.is_nil() {
        let objects = [completion_block, context.retain(this)?];
        let job = context
            .create_block(&objects, &[], |context, job| context.call_block(job.objects[0], ()))?;
        dispatch_async(context.host, Queue::Global, context.get_value(job), false)?;
    }
    release_after(context, Ok(()), &[job, count, queue, this])
}
