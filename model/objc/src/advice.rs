//! The usual fixes for findings. A report selects one, and the front end words it.

/// How a finding came about, which decides its usual fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Advice {
    /// Threads race on a variable or a capture with this name.
    VariableRace(String),
    /// Threads race on this `Class.property`.
    PropertyRace(String, PropertyRace),
    /// A strong store to the slot with this name exposed the store sentinel.
    SentinelRace(String),
    CollectionRace,
    UncopiedBlock,
    WeakReferenceInDealloc,
    NilBlock,
    ImmutableCopy,
    UnbalancedPool,
    UninitializedPointer,
    UnorderedAccesses,
    QueueDeadlock,
    LockOrder,
    RetainInDealloc,
    UnbalancedRelease,
    AssignAssociation,
    NonatomicAssociation,
    /// The slot with this name points to an object that it does not own.
    UnownedSlot(String),
    DrainedPool,
    ReleaseBeforeRetain,
    UnretainedUse,
    /// A block in a cycle captures the variable with this name.
    BlockCycle(String),
    Cycle,
    ScheduledTimer,
    ImmortalOwner,
    ExceptionSkipsRelease,
    UnbalancedRetain,
    Source(SourceAdvice),
}

/// The causes that only a compiled program can have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceAdvice {
    UnsignalledSemaphore,
    UnbalancedGroup,
    UnsignalledCondition,
    ReentrantOnce,
    ReentrantLock,
    UnreleasedLock,
    UnbalancedUnlock,
    /// Threads ran one `@synchronized` statement on different objects.
    ReplacedLockObject,
    /// A block on a private concurrent queue mutated a collection.
    MissingBarrier,
    RegisteredObserver,
    /// An object was stored through a pointer inside a pool, and used after the pool drained.
    OutParameterInPool,
    /// A library wrote a pointer to the strong variable with this name, without a retain.
    UnretainedResult(String),
    /// The weak variable with this name became nil between two loads.
    RepeatedWeakLoad(String),
    UnfreedMemory,
    FreedMemory,
    InvalidFree,
    OutOfBounds,
    NullPointer,
    EscapedStackAddress,
}

/// The accesses that race on a property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PropertyRace {
    /// One of them bypasses the accessors.
    DirectIvar,
    /// Both test the property and then set it.
    TestThenSet,
    Accessors,
}
