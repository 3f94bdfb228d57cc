//! Throws and catches exceptions. Unwinding has one phase, so cleanups run before an uncaught one is reported.

use archeck_base::FindingKind;
use archeck_objc::frames::throw_described;
use archeck_objc::{Exit, Run};

use super::Context;
use crate::abi::Id;
use crate::addresses::ClassKey;
use crate::code::get_type_id;

impl Context<'_> {
    /// Throws an object. Unless it is caught, that is a finding of `kind` with `description`.
    pub fn throw_object(&self, exception: Id, kind: FindingKind, description: String) -> Exit {
        self.retain(exception).err().unwrap_or_else(|| {
            self.get_stack().borrow_mut().exception = exception.0;
            throw_described(self.host, kind, description)
        })
    }

    /// Catches the exception after an [`Exit::Throw`], and returns it at +1.
    pub fn catch_exception(&self) -> Id {
        Id(std::mem::take(&mut self.get_stack().borrow_mut().exception))
    }

    /// Continues to unwind with such an exception.
    pub fn resume_exception(&self, exception: Id) -> Exit {
        self.get_stack().borrow_mut().exception = exception.0;
        Exit::Throw
    }

    /// The exception and the type id for a landing pad, unless the exception passes it.
    pub(super) fn land_exception(&self, clauses: &[u64], is_cleanup: bool) -> Run<(u64, u64)> {
        let exception = self.catch_exception();
        for &clause in clauses {
            if ClassKey::decode(Id(clause)).is_none() || self.is_kind_of(exception, Id(clause))? {
                return Ok((exception.0, get_type_id(clause)));
            }
        }
        if is_cleanup { Ok((exception.0, 0)) } else { Err(self.resume_exception(exception)) }
    }

    /// `objc_begin_catch`.
    pub(crate) fn begin_catch(&self, exception: Id) {
        self.get_stack().borrow_mut().caught.push(exception.0);
    }

    /// `objc_end_catch`.
    pub(crate) fn end_catch(&self) -> Run {
        let exception = self.get_stack().borrow_mut().caught.pop();
        self.release(Id(exception.unwrap_or(0)))
    }

    /// `objc_exception_rethrow`.
    pub(crate) fn rethrow(&self) -> Exit {
        let exception = self.get_stack().borrow().caught.last().copied();
        self.retain(Id(exception.unwrap_or(0)))
            .map_or_else(|exit| exit, |it| self.resume_exception(it))
    }
}
