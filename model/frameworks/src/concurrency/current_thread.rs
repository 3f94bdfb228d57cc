//! The `NSThread` of each thread, and the objects that it creates on demand.

use archeck_llvm::{Context, Id, MAIN_RUN_LOOP};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::{Immutable, Synchronized};
use archeck_objc::contents::{Contents, References, Strength};

use crate::threads::set_exit_handler;

pub const MAIN_THREAD: &str = "the main thread";
/// The library function that ends the running thread's `NSThread`.
pub const END_FUNCTION: &str = "archeck.end_thread_object";

/// The running thread's `NSThread`.
#[derive(Default, Hash)]
struct CurrentThread(Id);

impl Contents for CurrentThread {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "currentThread", self.0);
    }
}

/// What an `NSThread` keeps from its first use until it is deallocated.
#[derive(Default, Hash)]
pub struct ThreadObjects {
    pub run_loop: Id,
    pub dictionary: Id,
}

impl Contents for ThreadObjects {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "runLoop", self.run_loop);
        references.add(Strength::Strong, "threadDictionary", self.dictionary);
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    #[default]
    Created,
    Starting,
    Executing,
    Finished,
}

impl Contents for Phase {}

pub fn is_main_thread(context: &Context) -> bool {
    context.host.current_thread() == 0
}

/// Gives a count of an `NSThread` to the running thread, for [`END_FUNCTION`] to take back with nil.
pub fn set_current_thread(context: &Context, thread: Id) -> Run {
    set_exit_handler(context, context.find_function(END_FUNCTION).filter(|_| !thread.is_nil()))?;
    context.write(context.get_thread_owner(), Immutable, |it| *it = CurrentThread(thread))
}

/// The running thread's `NSThread`, or nil if it has not needed one.
pub fn find_current_thread(context: &Context) -> Run<Id> {
    match is_main_thread(context) {
        true => Ok(context.get_singleton(MAIN_THREAD)),
        false => context.read(context.get_thread_owner(), Immutable, |it: &CurrentThread| it.0),
    }
}

pub fn get_current_thread(context: &Context) -> Run<Id> {
    let mut thread = find_current_thread(context)?;
    if thread.is_nil() {
        thread = context.create_library_instance("NSThread")?;
        context.write(thread, Synchronized, |it| *it = Phase::Executing)?;
        set_current_thread(context, thread)?;
    }
    Ok(thread)
}

/// One of a thread's objects at +0, which is a new instance of `class` at first.
pub fn get_thread_object(
    context: &Context,
    thread: Id,
    class: &str,
    select: fn(&mut ThreadObjects) -> &mut Id,
) -> Run<Id> {
    let known = context.write(thread, Synchronized, |it| *select(it))?;
    if !known.is_nil() {
        return Ok(known);
    }
    let created: Id = context.send(context.get_library_class(class), "new", ())?;
    let stored = context.write(thread, Synchronized, |it| {
        let field = select(it);
        *field = if field.is_nil() { created } else { *field };
        *field
    })?;
    if stored != created {
        context.release(created)?;
    }
    Ok(stored)
}

pub fn get_run_loop(context: &Context, thread: Id) -> Run<Id> {
    match thread == context.get_singleton(MAIN_THREAD) {
        true => Ok(context.get_singleton(MAIN_RUN_LOOP)),
        false => get_thread_object(context, thread, "NSRunLoop", |it| &mut it.run_loop),
    }
}

pub fn get_current_run_loop(context: &Context) -> Run<Id> {
    get_run_loop(context, get_current_thread(context)?)
}
