//! The catalogue of mistakes that can be planted in the runtime, to show that a checker finds them.

use std::fmt;
use std::str::FromStr;

const LIKELY: &str = "a likely mistake";

macro_rules! defects {
    ($($variant:ident $name:literal $origin:expr, $effect:literal;)*) => {
        /// A mistake that the runtime makes when [`Platform::planted`](crate::Platform::planted)
        /// says so.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Defect {
            $(#[doc = $effect] $variant,)*
        }

        impl Defect {
            /// Every defect, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            const TEXTS: &[[&str; 3]] = &[$([$name, $effect, $origin]),*];
        }
    };
}

defects! {
    RetainWithoutCas "retain-without-cas" LIKELY,
        "A retain is a load and a store, so two can count as one";
    SpillDropsOne "spill-drops-one" LIKELY,
        "A spill adds one too few to the side count";
    SpillUnlocksEarly "spill-unlocks-early" LIKELY,
        "A spill unlocks before it adds to the side count";
    FailedBorrowKeepsHalf "failed-borrow-keeps-half" LIKELY,
        "A borrow that must be retried does not put back what it took";
    BorrowWritesStaleIsa "borrow-writes-stale-isa" "objc4-647, fixed in 680",
        "Clearing the side-count flag after a borrow writes back a stale inline count";
    LastReleaseUnlocksTwice "last-release-unlocks-twice" "objc4-680, fixed in 706",
        "A last release unlocks before its compare-and-swap, and again on a retry (classic scheme)";
    TryRetainUnlocksTwice "try-retain-unlocks-twice" "read in objc4-818.2 to 951.1",
        "A weak load that began to spill and lost to dealloc unlocks twice (modern scheme)";
    CountReadBeforeLock "count-read-before-lock" LIKELY,
        "retainCount reads the isa before it locks the side count";
    HeaderCountOverflows "header-count-overflows" LIKELY,
        "A full header-word count does not raise";
    ClassChangePins "class-change-pins" "read in objc4-818.2 to 951.1",
        "A change to a raw isa with an inline count of 0 makes the object immortal (modern scheme)";
    ClassChangeDropsWeakFlag "class-change-drops-weak-flag" LIKELY,
        "A change to a raw isa forgets that the object is weakly referenced";
    ClassChangeDropsAssociations "class-change-drops-associations" "objc4-437.3, fixed in 493.9",
        "A class change forgets that the object has associations";
    WeakLoadRevives "weak-load-revives" "gnustep/libobjc2 issue 198",
        "A weak load retains a deallocating object";
    WeakLoadUnlocksEarly "weak-load-unlocks-early" "ObjFW commit 57ae8a7",
        "A weak load unlocks before it tries to retain";
    WeakLoadSkipsRecheck "weak-load-skips-recheck" LIKELY,
        "A weak load does not read the slot again once it has the lock";
    WeakStoreSkipsRecheck "weak-store-skips-recheck" LIKELY,
        "A weak store does not read the slot again once it has the locks";
    WeakStoreWithoutCas "weak-store-without-cas" LIKELY,
        "Two stores into an empty weak slot both register it";
    WeakStoreKeepsRegistration "weak-store-keeps-registration" LIKELY,
        "A weak store leaves the slot registered to its old object";
    WeakStoreAcceptsDeallocating "weak-store-accepts-deallocating" LIKELY,
        "A weak reference can be formed to a deallocating object";
    WeakMoveKeepsRegistration "weak-move-keeps-registration" LIKELY,
        "A weak move leaves the source registered, not the destination (modern scheme)";
    WeakMoveClearsAfterUnlock "weak-move-clears-after-unlock" LIKELY,
        "A weak move unlocks before it writes nil to a source that other threads can use";
    WeakRemovalLeavesHole "weak-removal-leaves-hole" LIKELY,
        "A removal from a weak table, or any other, hides the entries that had probed past it";
    WeakGrowthDropsSlot "weak-growth-drops-slot" LIKELY,
        "One of an object's weak slots is lost when its entry grows";
    StripesLockedOldFirst "stripes-locked-old-first" LIKELY,
        "A weak store locks the old object's stripe first, so two can deadlock";
    DeallocIgnoresWeakFlag "dealloc-ignores-weak-flag" LIKELY,
        "The dealloc fast path is taken by weakly referenced objects";
    DeallocIgnoresSideCount "dealloc-ignores-side-count" "objc4-647, fixed in 680",
        "A side count made during dealloc outlives the object (classic scheme)";
    DeallocSkipsSuperclass "dealloc-skips-superclass" LIKELY,
        "Only the first .cxx_destruct of a class chain runs";
    AutoreleasePoolsDeallocating "autorelease-pools-deallocating" "objc4-841.13, fixed in 866.9",
        "A deallocating object enters the pool and dangles there (modern scheme)";
    PopAcceptsStaleToken "pop-accepts-stale-token" "objc4-680, fixed in 706",
        "Popping a pool that is no longer open goes unnoticed";
    DrainStopsAtNewPage "drain-stops-at-new-page" "gnustep/libobjc2 issue 217",
        "A drain stops early when a dealloc opens a new pool page";
    CoalescingCrossesBoundary "coalescing-crosses-boundary" LIKELY,
        "An autorelease joins an entry of an outer pool (modern scheme)";
    PoolRepeatCountWraps "pool-repeat-count-wraps" LIKELY,
        "A pool entry's repeat count wraps to 0 and loses 65,536 releases (modern scheme)";
    ThreadExitForgetsParked "thread-exit-forgets-parked" LIKELY,
        "A return value that nobody claimed leaks when its thread ends";
    HandshakeIgnoresSite "handshake-ignores-site" LIKELY,
        "A caller takes a parked value that another call returned";
    HandshakeOverwritesParked "handshake-overwrites-parked" "objc4-928.2, fixed in 940.4",
        "Parking a return value loses the one parked before it";
    StoreStrongReleasesFirst "store-strong-releases-first" LIKELY,
        "A strong store releases the old value before it retains the new one";
    GetterRetainsAfterUnlock "getter-retains-after-unlock" LIKELY,
        "An atomic getter retains once it has unlocked";
    SetterReleasesUnderLock "setter-releases-under-lock" "gnustep/libobjc2 pull request 385",
        "An atomic setter releases the old value under its lock";
    SetterSkipsLock "setter-skips-lock" LIKELY,
        "An atomic setter takes no lock";
    CopySetterSkipsEqual "copy-setter-skips-equal" LIKELY,
        "A copying setter does nothing when given the value that it holds";
    AssociationsRemovedOnce "associations-removed-once" "read in objc4-951.1",
        "An association made while the others are released outlives its owner";
    AssociationReleasedUnderLock "association-released-under-lock" LIKELY,
        "A replaced association is released under the associations lock";
    AssociationRetainedAfterUnlock "association-retained-after-unlock" LIKELY,
        "An atomic association is retained once its getter has unlocked";
    AssociationReleasedByNewPolicy "association-released-by-new-policy" LIKELY,
        "The new policy decides whether a replaced association is released";
    BlockSkipsWeakZeroing "block-skips-weak-zeroing" LIKELY,
        "A dying heap block leaves its weak references dangling";
    CellPromotedWithOne "cell-promoted-with-one" LIKELY,
        "A promoted __block cell has no count for its enclosing scope";
    CellNotForwarded "cell-not-forwarded" LIKELY,
        "A promoted __block cell's stack copy still forwards to itself";
    ReleaseRelaxed "release-relaxed" "objc4-866.9, fixed in 906.2",
        "A decrement of the inline count has no release ordering";
    NoAcquireBeforeDealloc "no-acquire-before-dealloc" "objc4-866.9, fixed in 906.2",
        "No acquire fence separates the last release from the teardown";
    BorrowRelaxed "borrow-relaxed" "objc4-680, fixed in 706",
        "A release under the stripe lock has no release ordering (modern scheme)";
    HeaderReleaseRelaxed "header-release-relaxed" LIKELY,
        "A decrement of a header-word count has no release ordering";
    BlockReleaseRelaxed "block-release-relaxed" LIKELY,
        "A decrement of a heap block's count has no release ordering";
    PlainBlockSkipsAcquire "plain-block-skips-acquire" LIKELY,
        "No acquire fence separates the last release of a block without helpers from its free";
    CellReleaseRelaxed "cell-release-relaxed" LIKELY,
        "A decrement of a heap cell's count has no release ordering";
    WeakZeroingRelaxed "weak-zeroing-relaxed" LIKELY,
        "Zeroing a weak slot is not ordered before the slot's owner frees it";
    WeakReadRelaxed "weak-read-relaxed" LIKELY,
        "Destroying a weak slot does not acquire the zeroing that it saw";
    WeakFillRelaxed "weak-fill-relaxed" LIKELY,
        "A store into an empty weak slot does not acquire the zeroing that emptied it";
    IsaReadBeforeAcquire "isa-read-before-acquire" "archeck 0.1.0",
        "A last release reads a raw isa before its fence, and runs an old class's dealloc (needs stale reads)";
}

impl Defect {
    /// Its kebab-case name.
    pub const fn name(self) -> &'static str {
        Self::TEXTS[self as usize][0]
    }

    /// What goes wrong.
    pub const fn effect(self) -> &'static str {
        Self::TEXTS[self as usize][1]
    }

    /// Where the mistake has been seen.
    pub const fn origin(self) -> &'static str {
        Self::TEXTS[self as usize][2]
    }

    /// Whether it has no effect unless a load returns an outdated value, which no sequentially
    /// consistent execution shows.
    pub const fn needs_stale_reads(self) -> bool {
        matches!(self, Self::IsaReadBeforeAcquire)
    }

    /// The defect with this name.
    pub fn by_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|defect| defect.name() == name)
    }
}

impl fmt::Display for Defect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// A name that is not in the catalogue.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("no defect is named {0:?}")]
pub struct UnknownDefect(pub String);

impl FromStr for Defect {
    type Err = UnknownDefect;

    fn from_str(name: &str) -> Result<Self, UnknownDefect> {
        Self::by_name(name).ok_or_else(|| UnknownDefect(name.to_owned()))
    }
}
