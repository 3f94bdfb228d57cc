//! The names of locks.

use archeck_base::{NameId, Queue};
use archeck_engine::Location;
use archeck_reference::{ObjectId, Value};
use archeck_runtime::LockName;

use crate::ProgramInfo;

/// Names a lock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LockId {
    /// One of the built-in runtime's.
    Runtime(LockName),
    /// One of another runtime's, by any number that is the same in every execution.
    Subject(usize),
    /// The program's `lock NAME`.
    Program(NameId),
    /// The program's lock on an object or a tagged value.
    Object(Value),
    /// A lock that is an object, such as an `NSLock`.
    Instance(Value),
    /// A lock in a compiled program's memory.
    Address(usize),
    /// A C object such as a mutex, by its allocation and address, so that reused memory has a new one.
    Primitive(ObjectId, usize),
    /// A queue's.
    Queue(Queue),
    /// The run loop's, over its timers.
    RunLoop,
}

impl LockId {
    pub(crate) fn get_key(self) -> Location {
        Location::named(self)
    }

    pub(crate) fn belongs_to_runtime(self) -> bool {
        matches!(self, Self::Runtime(_) | Self::Subject(_))
    }

    /// Its name in a sentence.
    pub fn describe(
        self,
        program: &ProgramInfo,
        describe_value: impl FnOnce(Value) -> String,
    ) -> String {
        match self {
            Self::Runtime(LockName::Property(stripe)) => format!("property lock {stripe}"),
            Self::Runtime(LockName::Associations) => "the associations lock".to_owned(),
            Self::Runtime(LockName::SideTable(stripe)) => format!("side table {stripe}"),
            Self::Subject(number) => format!("runtime lock {number}"),
            Self::Program(name) => format!("lock `{}`", program.name(name)),
            Self::Object(value) => format!("the lock of {}", describe_value(value)),
            Self::Instance(value) => describe_value(value),
            Self::Address(_) | Self::Primitive(..) => "a mutex".to_owned(),
            Self::Queue(_) => "a queue's lock".to_owned(),
            Self::RunLoop => "the run loop's lock".to_owned(),
        }
    }
}
