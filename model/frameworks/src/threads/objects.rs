//! The contents of C objects that begin with a signature, such as condition variables.

use std::hash::Hash;

use archeck_llvm::{Context, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::frames::record_library_step;
use archeck_objc::locks::Primitive;
use archeck_reference::Value;

/// The bytes of a signature. `sem_t` has no more.
pub const SIGNATURE_SIZE: usize = 4;

/// An initialized object. Each access checks that its memory has not been freed since.
#[derive(Clone, Copy)]
pub struct SignedObject<'a> {
    context: &'a Context<'a>,
    primitive: Primitive,
}

impl<'a> SignedObject<'a> {
    /// The object at `address`, if it begins with `signature`.
    pub fn find(context: &'a Context<'a>, address: Pointer, signature: u64) -> Run<Option<Self>> {
        let primitive = Primitive::inspect(context.host, address.0, SIGNATURE_SIZE)?;
        Ok((primitive.bits == signature).then_some(Self { context, primitive }))
    }

    /// Writes the signature and the initial contents. Returns 0.
    pub fn initialize<C: Contents + Default>(
        context: &'a Context<'a>,
        address: Pointer,
        signature: u64,
        contents: C,
    ) -> Run<i32> {
        context.store_integer(address, SIGNATURE_SIZE, signature)?;
        let primitive = Primitive::inspect(context.host, address.0, SIGNATURE_SIZE)?;
        Self { context, primitive }.update(|it| *it = contents).map(|()| 0)
    }

    pub fn update<C: Contents + Default, T: Hash>(
        self,
        change: impl FnOnce(&mut C) -> T,
    ) -> Run<T> {
        let result = self.context.write(self.get_owner(), Sharing::Synchronized, change)?;
        self.primitive.revalidate(self.context.host, SIGNATURE_SIZE).map(|_| result)
    }

    /// As [`Context::wait_until`], but it does not check the memory: a woken thread no longer uses it.
    pub fn wait_until<C: Contents + Default, T: Hash>(
        self,
        description: &'static str,
        deadline: Option<u64>,
        is_ready: impl Fn(&C) -> bool,
        change: impl FnOnce(&mut C) -> T,
    ) -> Run<Option<T>> {
        self.context.wait_until(self.get_owner(), description, deadline, is_ready, change)
    }

    /// Checks the memory, and adds a step with `verb` and the object's name to the trace.
    pub fn record_use(self, verb: &str) -> Run {
        self.primitive.revalidate(self.context.host, SIGNATURE_SIZE)?;
        let name = self.primitive.describe(self.context.host);
        record_library_step(self.context.host, Value::Nil, |_| format!("{verb} {name}"));
        Ok(())
    }

    pub fn get_owner(self) -> Pointer {
        Pointer(self.primitive.get_owner())
    }
}
