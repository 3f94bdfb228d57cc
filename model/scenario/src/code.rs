//! Flat instructions: a scenario with every retain, release and cleanup spelled out.
//!
//! A thread is a stack of frames, and a frame is a position and its registers, so a search can
//! hash it. Locals live in registers. Whatever another thread can reach lives in a [`Place`].

use archeck_base::Span;
pub use archeck_base::declarations::*;

pub use crate::words::{Comparison, Policy, Predicate};

/// A register of the running frame. Parameters come first; the rest start as nil.
pub type Register = u32;
/// A position in the running function.
pub type Label = u32;

/// A lowered scenario.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// Every function, accessor-free: user functions, thread and block bodies, and helpers.
    pub functions: Vec<Function>,
    /// Its classes, records, globals and names.
    pub declarations: Declarations,
}

/// A run of instructions that ends in [`Op::Return`] or [`Op::Throw`] on every path.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// How many registers a frame needs.
    pub registers: u32,
    /// The body.
    pub instructions: Vec<Instruction>,
}

/// One operation, with what a report, an exception and a search need to know about it.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// What to do.
    pub op: Op,
    /// The statement it came from. Cleanups point at the declaration of what they clean up.
    pub span: Span,
    /// What kind of source code it came from.
    pub origin: AccessOrigin,
    /// Where an exception thrown here goes. With none, it leaves the function.
    pub unwind: Option<Label>,
    /// Registers from this one up hold nothing that will be read again.
    pub live: Register,
}

/// A word of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    /// A global variable, by its index.
    Global(u32),
    /// A field, by its index, of the block, cell or storage in a register.
    Field(Register, u32),
    /// The named property of the instance in a register, which has it: see [`Op::Dispatch`].
    Property(Register, NameId),
}

/// Stands for a return address in the return-value handshake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Site {
    /// This number, which is not 0 and which no other site has.
    Here(u32),
    /// The site of the [`Op::Call`] that made the running frame.
    Caller,
}

/// What a `lock` statement locks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LockOperand {
    /// A lock that has only a name.
    Named(NameId),
    /// The lock of the value in a register, as under `@synchronized`. Nil has none.
    Object(Register),
}

/// A value that is tagged if it fits, and +1 on the heap otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Small {
    /// `string("text")`.
    String(NameId),
    /// `number(10)`.
    Integer(i64),
    /// `number(1.5)`.
    Float(f64),
    /// `date(0)`, in seconds since 2001.
    Date(f64),
}

/// A question about a value. The answer is a scalar, and 1 or 0 for yes or no.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Probe {
    /// `live(e)` and the like.
    Is(Predicate),
    /// `count(e)`.
    Count,
    /// `side_count(e)`.
    SideCount,
    /// `isa(e, field)`.
    Isa(IsaField),
}

/// A question about the execution, answered as a [`Probe`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gauge {
    /// `on_main`.
    OnMain,
    /// `peak`.
    Peak,
    /// `depth`.
    Depth,
    /// Whether the main thread has nothing left to do at the end of the file: no thread or queue
    /// is busy, and since this was last asked no global was written and nothing autoreleased on
    /// the main thread. The first answer is no.
    Settled,
}

/// An operation. `to` is the register that gets the result; nil and the scalar 0 are one value.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Op {
    /// Loads a scalar, or nil.
    Scalar { to: Register, value: i64 },
    /// Loads a pointer that was never initialized.
    Wild { to: Register },
    /// Copies a register.
    Move { to: Register, from: Register },
    /// Adds two scalars, wrapping.
    Add { to: Register, left: Register, right: Register },
    /// Gives 1 or 0.
    Compare { to: Register, left: Register, comparison: Comparison, right: Register },
    /// Gives 1 if two pointers have the same address, and otherwise 0.
    CompareAddresses { to: Register, left: Register, right: Register },
    /// Asks about a value.
    Probe { to: Register, probe: Probe, value: Register },
    /// Asks about the execution.
    Gauge { to: Register, gauge: Gauge },

    /// Jumps.
    Jump(Label),
    /// Jumps if the register is nil or 0.
    JumpIfNil(Register, Label),
    /// Jumps if the scalar in the register is 0, and otherwise takes 1 from it.
    CountDown(Register, Label),
    /// Keeps the next position in the register and jumps, so that `finally` is lowered once.
    JumpAndLink(Register, Label),
    /// Jumps to the position that the register keeps.
    JumpBack(Register),
    /// Jumps to the arm for the [`Field::style`] of the receiver's property, or to `nil`.
    /// A receiver with no such property is an `unrecognized-selector`.
    Dispatch { receiver: Register, property: NameId, arms: Box<[(u8, Label)]>, nil: Label },
    /// Calls a function. When it returns, each of `outs` (indexes into `arguments`) gets the last
    /// value of its parameter.
    Call {
        to: Register,
        function: FunctionId,
        arguments: Box<[Register]>,
        outs: Box<[u32]>,
        site: u32,
    },
    /// Touches a block and runs its body.
    CallBlock(Register),
    /// Leaves the function, with nil if there is no register.
    Return(Option<Register>),
    /// Throws, or goes on unwinding from a landing pad when `again`.
    Throw { again: bool },
    /// An `assertion` if the register is 0.
    Assert(Register),

    /// Makes a +1 instance.
    New { to: Register, class: ClassId },
    /// Makes a tagged or +1 value.
    Small { to: Register, value: Small },
    /// Loads an immortal string. Equal texts are one object.
    ConstantString { to: Register, text: NameId },
    /// Makes a +1 mutable string.
    MutableString { to: Register, text: NameId },
    /// Makes a +1 array, which retains the items that are not nil.
    Array { to: Register, items: Box<[Register]>, mutable: bool },
    /// Gives a +1 copy.
    Copy { to: Register, value: Register, copying: Copying },
    /// Lends an array's item, or gives nil for a nil array. Throws for an index past the end.
    Item { to: Register, array: Register, index: u32 },
    /// Adds to a mutable array or string. Throws for a nil item.
    Append { receiver: Register, item: Register },
    /// Gives a timer at +0: the run loop holds it, and it retains its target.
    Timer { to: Register, target: Register },
    /// Unschedules a timer, which releases its target and the run loop's count.
    Invalidate(Register),
    /// Puts a record on the stack with its fields nil, or loads a global block.
    Open { to: Register, record: RecordId },
    /// Ends the scope of the stack record in the register. Its fields are already ended.
    Close(Register),
    /// Reads a cell's forwarding pointer.
    Forward { to: Register, cell: Register },
    /// Sends a message that does nothing.
    Use(Register),
    /// A plain read.
    Read { to: Register, place: Place },
    /// A plain write.
    Write { place: Place, value: Register },

    /// `objc_retain`. Throws if a header-word count is full, as does whatever else retains.
    Retain(Register),
    /// `objc_release`.
    Release(Register),
    /// `objc_autorelease`. Throws for a pool.
    Autorelease(Register),
    /// `objc_autoreleaseReturnValue`.
    AutoreleaseReturn(Register, Site),
    /// `objc_retainAutoreleaseReturnValue`.
    RetainAutoreleaseReturn(Register, Site),
    /// `objc_retainAutoreleasedReturnValue`.
    RetainReturned(Register, Site),
    /// `objc_unsafeClaimAutoreleasedReturnValue`.
    ClaimReturned(Register, Site),
    /// `objc_retainBlock`: copies a stack block, and retains anything else.
    CopyBlock { to: Register, value: Register },
    /// Copies a stack block, and gives nil for anything else without touching it.
    CopyIfOnStack { to: Register, value: Register },
    /// `_Block_object_assign` of a cell, which gives the heap cell.
    RetainCell { to: Register, cell: Register },
    /// `_Block_object_dispose` of a cell.
    ReleaseCell(Register),
    /// `objc_storeStrong`.
    StoreStrong { place: Place, value: Register },
    /// `objc_setProperty`.
    SetProperty { place: Place, value: Register, atomic: bool, copy: bool },
    /// Atomic `objc_getProperty`, which hands its result over at the site.
    GetProperty { to: Register, place: Place, site: Site },
    /// `objc_initWeak` (`fresh`) or `objc_storeWeak`, or their `OrNil` forms.
    StoreWeak { place: Place, value: Register, fresh: bool, or_nil: bool },
    /// `objc_loadWeakRetained`, or else `objc_loadWeak`.
    LoadWeak { to: Register, place: Place, retained: bool },
    /// `objc_destroyWeak`.
    DestroyWeak(Place),
    /// `objc_copyWeak`.
    CopyWeak { to: Place, from: Place },
    /// `objc_moveWeak`.
    MoveWeak { to: Place, from: Place },
    /// `objc_setAssociatedObject`. Nothing for a nil owner.
    Associate { owner: Register, key: NameId, value: Register, policy: Policy },
    /// `objc_getAssociatedObject`, which gives a +0 value.
    Associated { to: Register, owner: Register, key: NameId },
    /// `objc_removeAssociatedObjects`.
    RemoveAssociations(Register),
    /// `object_setClass`. Nothing for nil.
    SetClass { object: Register, class: ClassId },

    /// Pushes the pool of a `pool { }`, a thread or the main thread. The frame keeps its token.
    PushPool { to: Register },
    /// Pushes a pool whose token the program can keep, copy and misuse.
    PushRawPool { to: Register },
    /// Pops a pool of either sort. Anything else in the register is a `bad-pool-pop`.
    PopPool(Register),
    /// Starts a thread on a function, which pushes its own pool if it is to have one.
    Spawn { function: FunctionId, arguments: Box<[Register]> },
    /// Hands a +1 block to a queue, which runs and releases it in a pool of its own.
    Async { queue: Queue, block: Register },
    /// Waits for the queue's turn, and runs the block.
    Sync { queue: Queue, block: Register },
    /// Takes a recursive lock.
    Lock(LockOperand),
    /// Releases a recursive lock.
    Unlock(LockOperand),
    /// Serves the main queue until every thread and queue is idle.
    Join,
    /// Serves the main queue and fires the timers, once.
    RunLoop,
}
