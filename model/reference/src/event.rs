//! The judge's input: the calls, results, callbacks and memory events of one execution.

/// A thread of the execution. The main thread is 0.
pub type ThreadId = u16;

/// Names one object for a whole execution, even after its address is reused.
///
/// It is the creating thread and that thread's own serial number, so it depends little on the
/// schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    /// The thread that made the object.
    pub thread: ThreadId,
    /// How many objects that thread had made before.
    pub serial: u32,
}

/// What a variable can hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    /// No object. Slots start as this, and the scalar 0 is this too.
    #[default]
    Nil,
    /// Bits that are never counted: a tagged pointer, a scalar or a pool's token.
    Bits(u64),
    /// An object that was made, and that may have been freed since.
    Object(ObjectId),
    /// A pointer to no object. It can be stored and compared, and any use of it faults.
    Wild,
    /// The invalid pointer that a strong store leaves in its slot until it has retained the new
    /// value, from objc4-950 on. Like [`Value::Wild`], any use of it faults.
    Sentinel,
}

/// One word of an object that the program can name: a property, capture or variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    /// The object that the word is part of. Any access faults once that is gone.
    pub owner: ObjectId,
    /// The word's position among the owner's slots.
    pub index: u32,
}

/// Where an instance keeps its count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Counting {
    /// In the packed isa, spilling to a side table.
    Isa,
    /// In the side table alone.
    Table,
    /// In a word before the object.
    Header,
}

/// What the program made. Heap blocks and heap cells are made by the runtime, in a callback.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Made {
    /// An instance of a class, with a count of 1.
    Instance(Counting),
    /// An immortal instance: a constant string or the empty array.
    Constant,
    /// An immortal block.
    GlobalBlock,
    /// A block literal, never counted, that lasts until its [`Event::ScopeEnded`].
    StackBlock,
    /// A `__block` cell that lasts until its [`Event::ScopeEnded`], and forwards to itself.
    StackCell,
    /// Bare slots, never counted and never a leak: the globals, or a weak local.
    Storage,
}

/// How an association holds its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holding {
    /// As it is.
    Assign,
    /// Retained.
    Retain,
    /// Copied.
    Copy,
}

/// Names a call site for the return-value handshake, as a return address does.
pub type Site = u32;

/// An entry point of the runtime, with its arguments. Those with no stated result return nil.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Call {
    /// `objc_retain`; returns its argument.
    Retain(Value),
    /// `objc_release`.
    Release(Value),
    /// `objc_autorelease`; returns its argument.
    Autorelease(Value),
    /// `retainCount` of an object; returns [`Value::Bits`], which is `u64::MAX` for a constant.
    RetainCount(Value),
    /// `objc_autoreleaseReturnValue`: hands a +1 value to the caller at `site`; returns it.
    AutoreleaseReturn { value: Value, site: Site },
    /// `objc_retainAutoreleaseReturnValue`: the same for a +0 value.
    RetainAutoreleaseReturn { value: Value, site: Site },
    /// `objc_retainAutoreleasedReturnValue`: takes a result at +1; returns it.
    RetainReturned { value: Value, site: Site },
    /// `objc_unsafeClaimAutoreleasedReturnValue`: takes a result at +0; returns it.
    ClaimReturned { value: Value, site: Site },
    /// `objc_autoreleasePoolPush`. The program names the pool. A scoped pool's name is unique among
    /// its thread's open pools. If the program has `kept` the token, the name is unique in the
    /// whole execution, and the model remembers the pool's position after it is closed.
    PushPool { pool: u64, kept: bool },
    /// `objc_autoreleasePoolPop`.
    PopPool { pool: u64 },
    /// The runtime's own cleanup as a thread ends, which drains every pool.
    ExitThread,
    /// `objc_storeStrong`, which first writes [`Value::Sentinel`] if `sentinel`.
    StoreStrong { slot: Slot, value: Value, sentinel: bool },
    /// `objc_setProperty`, retaining or copying.
    SetProperty { slot: Slot, value: Value, atomic: bool, copy: bool },
    /// Atomic `objc_getProperty`: returns the value through the handshake at `site`.
    GetProperty { slot: Slot, site: Site },
    /// `objc_initWeak` (`fresh`) or `objc_storeWeak`, or their `OrNil` forms; returns what it stored.
    StoreWeak { slot: Slot, value: Value, fresh: bool, or_nil: bool },
    /// `objc_loadWeakRetained`; returns nil or a +1 value.
    LoadWeakRetained(Slot),
    /// `objc_loadWeak`; returns nil or an autoreleased value.
    LoadWeak(Slot),
    /// `objc_destroyWeak`.
    DestroyWeak(Slot),
    /// `objc_copyWeak`, into a fresh slot.
    CopyWeak { to: Slot, from: Slot },
    /// `objc_moveWeak`, into a fresh slot.
    MoveWeak { to: Slot, from: Slot },
    /// `objc_setAssociatedObject`.
    SetAssociated { owner: Value, key: u32, value: Value, holding: Holding, atomic: bool },
    /// `objc_getAssociatedObject`; returns the value, autoreleased if it was set atomically.
    GetAssociated { owner: Value, key: u32 },
    /// `objc_removeAssociatedObjects`.
    RemoveAssociations(Value),
    /// `objc_retainBlock`: returns a new heap copy of a stack block, and retains anything else.
    CopyBlock(Value),
    /// `_Block_object_assign` of a `__block` cell; returns the heap cell, counted once more.
    RetainCell(ObjectId),
    /// `_Block_object_dispose` of a `__block` cell.
    ReleaseCell(ObjectId),
    /// `object_setClass`, to a class that counts as `counting`.
    SetClass { object: ObjectId, counting: Counting },
    /// `object_dispose`, which ends the root `dealloc`. `destructors` of the object's classes
    /// have a `.cxx_destruct`.
    Dispose { object: ObjectId, destructors: u32 },
}

/// The program's code that the runtime runs in the middle of a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Callback {
    /// An instance's `dealloc`, which ends with [`Call::Dispose`].
    Dealloc(ObjectId),
    /// One class's `.cxx_destruct`, with `remaining` more to come from its superclasses.
    Destruct { object: ObjectId, remaining: u32 },
    /// `copy` sent to an instance or a constant that is not a block. It leaves with a +1 value.
    Copy(ObjectId),
    /// The copy helper of a stack block or cell. `to` is the new heap copy, first seen here.
    /// A block's slots are already copied; a cell's are nil.
    CopyHelper { to: ObjectId, from: ObjectId },
    /// The dispose helper of a heap block or cell.
    DisposeHelper(ObjectId),
}

/// One observed action of a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Event {
    /// The program made an object.
    Made(ObjectId, Made),
    /// A stack block, stack cell or storage went out of scope.
    ScopeEnded(ObjectId),
    /// The program read this value from a slot that is not weak.
    Read(Slot, Value),
    /// The program wrote to a slot that is not weak.
    Write(Slot, Value),
    /// The program touched an object, as a message does.
    Use(Value),
    /// The program read a cell's forwarding pointer.
    Forwarded { cell: ObjectId, to: ObjectId },
    /// The program entered the runtime.
    Call(Call),
    /// The innermost call returned.
    Return(Value),
    /// The innermost call raised, because a header-word count was full, and changed nothing.
    /// Inside a [`Callback::Copy`], this ends both the callback and its call.
    Raised,
    /// The runtime entered the program.
    Enter(Callback),
    /// The innermost callback returned.
    Leave(Value),
    /// The runtime freed an object's memory.
    Freed(ObjectId),
}
