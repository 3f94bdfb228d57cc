//! The usual fixes, in the terms of the scenario language.

use archeck_objc::{Advice, PropertyRace};

const GUARD: &str = "guard every use of it with one lock or one serial queue";

pub fn describe_advice(advice: &Advice) -> Option<String> {
    let text = match advice {
        Advice::VariableRace(name) => &format!("Threads race on `{name}`, so {GUARD}."),
        Advice::PropertyRace(name, race) => {
            let fix = match race {
                PropertyRace::DirectIvar => "Reach it only through atomic accessors",
                PropertyRace::TestThenSet => "Test and set it in one step",
                PropertyRace::Accessors => "Make the property `atomic`",
            };
            &format!("Threads race on `{name}`. {fix}, or {GUARD}.")
        }
        Advice::SentinelRace(name) => &format!(
            "Threads race on `{name}`. Make it an `atomic` property, or {GUARD}. Tagged values do \
             not make the race safe."
        ),
        Advice::CollectionRace => {
            "Guard every use of the collection, reads included, with one lock or one serial queue. \
             An `atomic` property guards only the pointer to it."
        }
        Advice::UncopiedBlock => {
            "Copy the block before its scope ends: keep it in a `strong` variable or a `copy` \
             property."
        }
        Advice::WeakReferenceInDealloc => {
            "Form the weak reference before the last release, never in code that `dealloc` runs."
        }
        Advice::NilBlock => {
            "Load the block once into a `strong` local, and test that before the call. A block that \
             calls itself needs `byref`: captures are taken before it is assigned."
        }
        Advice::ImmutableCopy => {
            "`copy` gives an immutable value. Use `mutable_copy`, or make the property `strong`."
        }
        Advice::UnbalancedPool => {
            "Pop each pool once, on the thread that pushed it, and before any pool around it."
        }
        Advice::UninitializedPointer => "Give the variable a value, or nil, before it is used.",
        Advice::UnorderedAccesses => {
            "Order the two accesses: the earlier thread needs a release operation, and the later \
             one an acquire of the same word, or both need the same lock."
        }
        Advice::QueueDeadlock => {
            "Never `sync` onto a serial queue from its own blocks, or while holding what they need. \
             Use `async`."
        }
        Advice::LockOrder => {
            "Take the locks in one order everywhere, and hold none while waiting for a thread."
        }
        Advice::RetainInDealloc => {
            "Nothing can keep `self` alive once its `dealloc` runs. Capture the values that are \
             needed, and not `self`."
        }
        Advice::UnbalancedRelease => {
            "Give each count up once: a release, an autorelease or a `bridge_transfer` needs a \
             retain of its own."
        }
        Advice::AssignAssociation => {
            "An `assign` association is never zeroed. Use `retain`, or associate a box that has a \
             `weak` property."
        }
        Advice::NonatomicAssociation => {
            "A nonatomic association only lends its value. Use the `retain` or `copy` policy."
        }
        Advice::UnownedSlot(name) => &format!(
            "`{name}` points to the object without owning it. Make it `weak`, or own what it holds."
        ),
        Advice::DrainedPool => {
            "The object dies when its pool drains. Keep it in a `strong` variable that outlives \
             the pool."
        }
        Advice::ReleaseBeforeRetain => {
            "Retain the new value before releasing the old one: they may be the same object."
        }
        Advice::UnretainedUse => "Hold the object in a `strong` local for as long as it is in use.",
        Advice::BlockCycle(name) => &format!(
            "The block captures `{name}` strongly. Capture a `weak` copy, and load that into a \
             `strong` local inside the block; or set one link to nil when the work is done."
        ),
        Advice::Cycle => {
            "Make one link of the cycle `weak`, usually the one that points back to the owner."
        }
        Advice::ScheduledTimer => {
            "Invalidate the timer, and not from its target's `dealloc`, which cannot run while the \
             timer holds the target."
        }
        Advice::ImmortalOwner => "The owner is immortal, so remove the association by hand.",
        Advice::ExceptionSkipsRelease => {
            "An exception skips the release of strong locals. Use `exceptions safe`, or clear them \
             in `finally`."
        }
        Advice::UnbalancedRetain => {
            "Balance each +1 value, retain and `bridge_retained` with a release, an autorelease or \
             a `bridge_transfer`. A `manual` class releases its properties in its own `dealloc`."
        }
        Advice::Source(_) => return None,
    };
    Some(text.to_owned())
}
