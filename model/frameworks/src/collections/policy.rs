//! How a collection owns and compares its elements.

use std::hash::BuildHasher;

use archeck_llvm::{Context, Id, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Strength};
use archeck_objc::frames::count_steps;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Equality {
    /// By `hash` and `isEqual:`.
    #[default]
    Messages,
    Identity,
    /// By the bytes before the NUL.
    CString,
    /// By as many bytes as [`Functions::size`] returns.
    Struct,
    /// By Core Foundation callbacks. A null one uses the address.
    Callbacks {
        equal: Pointer,
        hash: Pointer,
    },
}

/// The program's functions that replace a policy's own behaviour. Each may be null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Functions {
    /// Core Foundation's callbacks, which take an allocator and the element.
    pub retain: Pointer,
    pub release: Pointer,
    /// Those of `NSPointerFunctions`. These four are passed `size` after the elements.
    pub acquire: Pointer,
    pub relinquish: Pointer,
    pub hash: Pointer,
    pub is_equal: Pointer,
    pub size: Pointer,
    pub describe: Pointer,
}

/// The storage holds one word for each element: its address, or that of its weak slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Policy {
    pub strength: Strength,
    pub equality: Equality,
    pub copies: bool,
    /// Whether the elements are `malloc` blocks that the collection frees.
    pub frees: bool,
    pub functions: Functions,
}

impl Contents for Policy {}

impl Policy {
    pub fn is_weak(self) -> bool {
        self.strength == Strength::WeakSlot
    }

    pub fn without_copying(self) -> Self {
        // Only an object can have two owners.
        Self { copies: self.copies && self.strength != Strength::Strong, ..self }
    }

    /// Whether the root `dealloc` cannot relinquish the elements.
    pub fn needs_cleanup(self) -> bool {
        self.frees || !self.functions.release.is_null() || !self.functions.relinquish.is_null()
    }

    /// The bytes of an element that is a C string or a struct.
    fn read_bytes(self, context: &Context, element: Id) -> Run<Vec<u8>> {
        let address = Pointer(element.0);
        match self.equality {
            Equality::CString => Ok([context.read_c_string(address)?, vec![0]].concat()),
            _ => context.read_bytes(address, context.call(self.functions.size, element)?),
        }
    }

    /// The word to store for `object`, which [`Self::relinquish`] must later be given.
    pub fn acquire(self, context: &Context, object: Id) -> Run<u64> {
        let Functions { retain, acquire, size, .. } = self.functions;
        match self.strength {
            _ if !retain.is_null() => context.call(retain, (Pointer::NULL, object)),
            _ if object.is_nil() => Ok(0),
            _ if !acquire.is_null() => context.call(acquire, (object, size, self.copies)),
            _ if self.frees && self.copies => {
                let bytes = self.read_bytes(context, object)?;
                let copy = context.allocate(bytes.len() as u64, false)?;
                context.write_bytes(copy, &bytes).map(|()| copy.0)
            }
            Strength::WeakSlot => {
                let slot = context.allocate_buffer(8)?;
                context.store_weak(slot, object, true, false).map(|_| slot.0)
            }
            Strength::Strong if self.copies => context.send(object, "copyWithZone:", 0u64),
            Strength::Strong => context.retain(object).map(|_| object.0),
            _ => Ok(object.0),
        }
    }

    pub fn relinquish(self, context: &Context, word: u64) -> Run {
        let Functions { release, relinquish, size, .. } = self.functions;
        match self.strength {
            _ if !release.is_null() => context.call(release, (Pointer::NULL, word)),
            _ if !relinquish.is_null() && word != 0 => context.call(relinquish, (word, size)),
            _ if self.frees => context.free(Pointer(word)),
            Strength::WeakSlot if word != 0 => context.free_weak(Pointer(word)),
            Strength::Strong => context.release(Id(word)),
            _ => Ok(()),
        }
    }

    /// The element at +0. Only a weak one is retained and autoreleased.
    pub fn load(self, context: &Context, word: u64) -> Run<Id> {
        match self.is_weak() && word != 0 {
            true => context.autorelease(context.load_weak_retained(Pointer(word))?),
            false => Ok(Id(word)),
        }
    }

    /// Tests the element without autoreleasing it. A weak one that was zeroed fails the test.
    pub fn test(self, context: &Context, word: u64, test: &dyn Fn(Id) -> Run<bool>) -> Run<bool> {
        if !self.is_weak() {
            return test(Id(word));
        }
        let object = if word == 0 { Id::NIL } else { context.load_weak_retained(Pointer(word))? };
        let result = if object.is_nil() { Ok(false) } else { test(object) };
        context.release(object).and(result)
    }

    pub fn is_live(self, context: &Context, word: u64) -> Run<bool> {
        self.test(context, word, &|_| Ok(true))
    }

    pub fn compute_hash(self, context: &Context, object: Id) -> Run<u64> {
        let Functions { hash, size, .. } = self.functions;
        match self.equality {
            _ if !hash.is_null() && !object.is_nil() => context.call(hash, (object, size)),
            Equality::Messages => context.send(object, "hash", ()),
            Equality::CString | Equality::Struct if !object.is_nil() => {
                self.read_bytes(context, object).map(|bytes| FxBuildHasher.hash_one(bytes))
            }
            Equality::Callbacks { hash, .. } if !hash.is_null() => context.call(hash, object),
            _ => Ok(object.0),
        }
    }

    pub fn are_equal(self, context: &Context, first: Id, second: Id) -> Run<bool> {
        count_steps(context.host, 1)?;
        let Functions { is_equal, size, .. } = self.functions;
        match self.equality {
            _ if first == second => Ok(true),
            _ if !is_equal.is_null() => context.call(is_equal, (first, second, size)),
            Equality::CString | Equality::Struct => {
                Ok(self.read_bytes(context, first)? == self.read_bytes(context, second)?)
            }
            Equality::Messages => context.send(first, "isEqual:", second),
            Equality::Callbacks { equal, .. } if !equal.is_null() => {
                context.call(equal, (first, second))
            }
            _ => Ok(false),
        }
    }
}
