//! What every dispatch object can have: a target queue, a context, a finalizer and suspensions.

use archeck_llvm::{Context, Id, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::operations::get_instance_class;
use archeck_reference::Value;

use super::identity::{get_default_queue, require};
use super::submission::{submit, wrap_function};

/// A pointer of the program's, and the function that disposes of it.
#[derive(Clone, Copy, Default, Hash)]
pub struct UserData {
    pub pointer: Pointer,
    pub destructor: Pointer,
    is_instance: bool,
}

impl UserData {
    pub fn new(context: &Context, pointer: Pointer, destructor: Pointer) -> Self {
        let value = context.get_value(Id(pointer.0));
        let is_instance =
            matches!(value, Value::Object(id) if get_instance_class(context.host, id).is_some());
        Self { pointer, destructor, is_instance }
    }

    /// It keeps its referent from being a leak, unless that is an instance with no destructor. So its
    /// owner's `dealloc` must remove it, or else that would release it.
    pub fn visit(self, references: &mut References<'_>) {
        let is_unowned = self.is_instance && self.destructor.is_null();
        references.add(
            if is_unowned { Strength::Unowned } else { Strength::Strong },
            "context",
            self.pointer,
        );
    }

    /// Submits the destructor to `queue`, if there is one and the pointer is not null.
    pub fn destroy(self, context: &Context, queue: Id) -> Run {
        if self.pointer.is_null() || self.destructor.is_null() {
            return Ok(());
        }
        submit(context, queue, wrap_function(context, self.pointer.0, self.destructor.0)?, false)
    }
}

#[derive(Default, Hash)]
pub struct Attachments {
    /// The last is the current one. The others are kept because jobs may still be on them.
    pub targets: Vec<Id>,
    pub data: UserData,
    pub suspension_count: u32,
    pub is_inactive: bool,
}

impl Contents for Attachments {
    fn visit_references(&self, references: &mut References<'_>) {
        self.targets.iter().for_each(|&it| references.add(Strength::Strong, "target queue", it));
        self.data.visit(references);
    }
}

impl Attachments {
    pub fn is_suspended(&self) -> bool {
        self.is_inactive || self.suspension_count > 0
    }
}

/// The queue that the program has made the target of `owner`, or nil.
pub fn find_target(context: &Context, owner: Id) -> Run<Id> {
    context.read(owner, Sharing::Synchronized, |it: &Attachments| {
        it.targets.last().copied().unwrap_or_default()
    })
}

/// Crashes if `object`, whose attachments `owner` has, may not be deallocated.
pub fn check_resumed(context: &Context, object: Id, owner: Id) -> Run {
    let (is_inactive, count) = context.read(owner, Sharing::Synchronized, |it: &Attachments| {
        (it.is_inactive, it.suspension_count)
    })?;
    require(context, !is_inactive, object, "is deallocated while it is inactive")?;
    require(context, count == 0, object, "is deallocated while it is suspended")
}

/// Submits the finalizer to the target queue.
pub fn finalize(context: &Context, owner: Id) -> Run {
    let (data, target) = context.write(owner, Sharing::Synchronized, |it: &mut Attachments| {
        (std::mem::take(&mut it.data), it.targets.last().copied())
    })?;
    data.destroy(context, target.unwrap_or(get_default_queue(context)))
}

/// The `dealloc` of a dispatch object.
pub fn deallocate(context: &Context, object: Id) -> Run {
    finalize(context, object)?;
    context.dispose(object)
}
