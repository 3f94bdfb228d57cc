//! The usual fixes, in the terms of Objective-C and C.

use archeck_objc::{Advice, PropertyRace, SourceAdvice};

const GUARD: &str = "guard every use of it with one lock or one serial queue";

pub fn describe_advice(advice: &Advice) -> String {
    let text = match advice {
        Advice::Source(advice) => return describe_source_advice(advice),
        Advice::VariableRace(name) => &format!("Threads race on `{name}`, so {GUARD}."),
        Advice::PropertyRace(name, race) => {
            let fix = match race {
                PropertyRace::DirectIvar => "Use only the accessors of a `@property (atomic)`",
                PropertyRace::TestThenSet => "Test and set it in one `@synchronized` statement",
                PropertyRace::Accessors => "Declare it `@property (atomic)`",
            };
            &format!("Threads race on `{name}`. {fix}, or {GUARD}.")
        }
        Advice::SentinelRace(name) => &format!(
            "Threads race on `{name}`. Use a `@property (atomic)`, or {GUARD}. Tagged pointers do \
             not make the race safe."
        ),
        Advice::CollectionRace => {
            "Guard every use of the collection, reads included, with `@synchronized`, one lock or \
             one serial queue. A `@property (atomic)` guards only the pointer to it."
        }
        Advice::UncopiedBlock => {
            "Copy the block before its scope ends: send it `copy`, or keep it in a \
             `@property (copy)`."
        }
        Advice::WeakReferenceInDealloc => {
            "Form the `__weak` reference before the last release, never in code that `dealloc` runs."
        }
        Advice::NilBlock => {
            "Unlike a message to nil, a call of a nil block crashes. Load the block once into a \
             local, and test that before the call."
        }
        Advice::ImmutableCopy => {
            "`copy` returns an immutable object, whatever the declared type. Use `mutableCopy`, or \
             declare the property `strong`."
        }
        Advice::UnbalancedPool => {
            "Drain each pool once, on the thread that created it, and before any pool around it. \
             `@autoreleasepool` does that."
        }
        Advice::UninitializedPointer => {
            "Initialize the pointer, to a valid value or to nil, before it is used."
        }
        Advice::UnorderedAccesses => {
            "Order the two accesses with a release and an acquire of one atomic, or with one lock."
        }
        Advice::QueueDeadlock => {
            "Never `dispatch_sync` onto a serial queue from its own blocks, or while holding what \
             they need. Use `dispatch_async`."
        }
        Advice::LockOrder => {
            "Take the locks in one order everywhere, and hold none while waiting for a thread."
        }
        Advice::RetainInDealloc => {
            "Nothing can keep `self` alive once its `dealloc` runs. Capture the values that are \
             needed in locals: an instance variable in a block captures `self`."
        }
        Advice::UnbalancedRelease => {
            "Each `release`, `autorelease`, `CFRelease` or `__bridge_transfer` needs a retain of \
             its own."
        }
        Advice::AssignAssociation => {
            "`OBJC_ASSOCIATION_ASSIGN` is never zeroed. Use `OBJC_ASSOCIATION_RETAIN`, or associate \
             an object that has a `weak` property."
        }
        Advice::NonatomicAssociation => {
            "A nonatomic association returns its value without retaining it. Use \
             `OBJC_ASSOCIATION_RETAIN` or `OBJC_ASSOCIATION_COPY`."
        }
        Advice::UnownedSlot(name) => &format!(
            "`{name}` points to the object without owning it, as `assign` and \
             `__unsafe_unretained` do. Declare it `weak` or `strong`, or set it to nil before the \
             object is deallocated."
        ),
        Advice::DrainedPool => {
            "The object is released when its `@autoreleasepool` ends. Keep a strong reference to \
             it in a variable that is declared outside the pool."
        }
        Advice::ReleaseBeforeRetain => {
            "Retain the new value before releasing the old one: they may be the same object."
        }
        Advice::UnretainedUse => {
            "Keep a strong reference to the object for as long as it is in use."
        }
        Advice::BlockCycle(name) if name == "self" => {
            "The block captures `self` strongly. Declare `__weak typeof(self) weakSelf = self;` \
             before the block and use only that inside it, or set the block to nil when the work \
             is done."
        }
        Advice::BlockCycle(name) => &format!(
            "The block captures `{name}` strongly. Capture a `__weak typeof({name})` copy of it \
             instead, or set one reference of the cycle to nil when the work is done."
        ),
        Advice::Cycle => {
            "Declare one reference of the cycle `weak`, usually the one that points back to the \
             owner, or set it to nil when the work is done."
        }
        Advice::ScheduledTimer => {
            "Send the timer `invalidate`, and not from its target's `dealloc`, which cannot run \
             while the timer retains the target. Or use a block that captures \
             `__weak typeof(self) weakSelf`."
        }
        Advice::ImmortalOwner => {
            "The owner is never deallocated, so remove the object from it explicitly."
        }
        Advice::ExceptionSkipsRelease => {
            "An exception skips the release of strong locals. Compile with \
             `-fobjc-arc-exceptions`, or release them in `@finally`."
        }
        Advice::UnbalancedRetain => {
            "Balance each `alloc`, `new`, `copy`, `retain`, `Create` function and \
             `__bridge_retained` with a release. Without ARC, `dealloc` must release the instance \
             variables."
        }
    };
    text.to_owned()
}

fn describe_source_advice(advice: &SourceAdvice) -> String {
    let text = match advice {
        SourceAdvice::UnsignalledSemaphore => {
            "Call `dispatch_semaphore_signal` on every path, error paths included, and from a \
             queue that the waiting thread does not block."
        }
        SourceAdvice::UnbalancedGroup => {
            "Balance each `dispatch_group_enter` with a `dispatch_group_leave` on every path, and \
             do not wait on a queue that the group's blocks need."
        }
        SourceAdvice::UnsignalledCondition => {
            "Wait in a loop that tests the predicate under the lock, and signal after every change \
             to it: a signal with no waiter is lost."
        }
        SourceAdvice::ReentrantOnce => {
            "Code that runs inside `dispatch_once` must not reach the same token again. Pass the \
             new object to that code, or run it after `dispatch_once` returns."
        }
        SourceAdvice::ReentrantLock => {
            "The thread already holds this lock. Unlock it first, on every path, or use a \
             recursive lock such as `NSRecursiveLock`."
        }
        SourceAdvice::UnreleasedLock => {
            "A thread ended while it held the lock. Unlock it on every path, early returns included."
        }
        SourceAdvice::UnbalancedUnlock => "Unlock each lock once, on the thread that locked it.",
        SourceAdvice::ReplacedLockObject => {
            "Threads ran one `@synchronized` statement on different objects, so it did not exclude \
             them. If they share data, synchronize on an object that is never replaced."
        }
        SourceAdvice::MissingBarrier => {
            "Blocks on a concurrent queue overlap. Submit each mutation with \
             `dispatch_barrier_async`, and each read with `dispatch_sync` on the same queue."
        }
        SourceAdvice::RegisteredObserver => {
            "The registration retains the block, and so what it captures, until \
             `removeObserver:`. Capture `__weak typeof(self) weakSelf`, or call `removeObserver:` \
             from somewhere other than `dealloc`."
        }
        SourceAdvice::OutParameterInPool => {
            "An out-parameter is `__autoreleasing`, so the enclosing `@autoreleasepool` releases \
             its value. Keep the value in a strong local that is declared outside the pool, and \
             assign the parameter after the pool ends."
        }
        SourceAdvice::UnretainedResult(name) => &format!(
            "The pointer was copied into `{name}` without a retain, and ARC releases `{name}`. \
             Declare it `__unsafe_unretained`, and then assign it to a strong variable."
        ),
        SourceAdvice::RepeatedWeakLoad(name) => &format!(
            "`{name}` became nil between two loads. Load it once into a strong local, and test and \
             use that."
        ),
        SourceAdvice::UnfreedMemory => {
            "Call `free` on every path, before the last pointer is lost."
        }
        SourceAdvice::FreedMemory => "Call `free` only after the last use, on any thread.",
        SourceAdvice::InvalidFree => {
            "Pass `free` only a pointer that `malloc`, `calloc` or `realloc` returned, and only once."
        }
        SourceAdvice::OutOfBounds => {
            "Check the index or the length against the size of the allocation. A C string needs \
             one more byte for its terminator."
        }
        SourceAdvice::NullPointer => {
            "Test the pointer before it is dereferenced. A message to nil is safe, but `->` on nil \
             is not."
        }
        SourceAdvice::EscapedStackAddress => {
            "A local variable's address is invalid after its scope ends. Copy the value, or \
             allocate it on the heap."
        }
    };
    text.to_owned()
}
