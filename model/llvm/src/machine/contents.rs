//! The [`Contents`] of objects, by their ids. See [`archeck_objc::contents`] for the rules.

use std::hash::Hash;

use archeck_objc::Run;
use archeck_objc::contents::{self, Contents, Referent, Sharing};
use archeck_objc::operations::send_message;
use archeck_reference::Value;

use super::Context;
use crate::abi::{Id, Pointer};
use crate::addresses::Immortal;

/// What can have contents: any object, tagged or not, or the address of a C object such as a mutex.
pub trait Owner: Copy {
    fn get_owner(self, context: &Context<'_>) -> Run<Value>;
}

impl Owner for Id {
    fn get_owner(self, context: &Context<'_>) -> Run<Value> {
        match context.get_value(self) {
            value @ (Value::Wild | Value::Sentinel) => {
                send_message(context.host, value).map(|()| value)
            }
            value => Ok(value),
        }
    }
}

impl Owner for Pointer {
    fn get_owner(self, _: &Context<'_>) -> Run<Value> {
        Ok(Value::Bits(self.0))
    }
}

impl Context<'_> {
    /// Reads an owner's contents of one type. Using a freed owner is a finding.
    pub fn read<C: Contents + Default, T: Hash>(
        &self,
        owner: impl Owner,
        sharing: Sharing,
        reader: impl FnOnce(&C) -> T,
    ) -> Run<T> {
        contents::read(self.host, owner.get_owner(self)?, sharing, reader)
    }

    /// Changes them, in time proportional to their references if the owner is shared.
    pub fn write<C: Contents + Default, T: Hash>(
        &self,
        owner: impl Owner,
        sharing: Sharing,
        writer: impl FnOnce(&mut C) -> T,
    ) -> Run<T> {
        contents::write(self.host, owner.get_owner(self)?, sharing, writer)
    }

    /// Changes them in constant time. `added` must be all the pointers that are new in them.
    pub fn write_items<C: Contents + Default, T: Hash>(
        &self,
        owner: impl Owner,
        sharing: Sharing,
        added: &[Referent],
        writer: impl FnOnce(&mut C) -> T,
    ) -> Run<T> {
        contents::write_items(self.host, owner.get_owner(self)?, sharing, added, writer)
    }

    /// As [`contents::wait_until`].
    pub fn wait_until<C: Contents + Default, T: Hash>(
        &self,
        owner: impl Owner,
        description: &'static str,
        deadline: Option<u64>,
        is_ready: impl Fn(&C) -> bool,
        writer: impl FnOnce(&mut C) -> T,
    ) -> Run<Option<T>> {
        contents::wait_until(
            self.host,
            owner.get_owner(self)?,
            description,
            deadline,
            is_ready,
            writer,
        )
    }

    /// The owner of the running thread's private contents, for use with [`Sharing::Immutable`]. They
    /// are dropped when the thread ends.
    pub fn get_thread_owner(&self) -> Id {
        Immortal::Thread.encode(self.host.current_thread().into())
    }
}
