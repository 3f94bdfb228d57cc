//! Coverage marks: the rare paths that a test campaign should prove it reached.

macro_rules! marks {
    ($($variant:ident $name:literal $meaning:literal,)*) => {
        /// A rare path of the runtime.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Mark {
            $(#[doc = $meaning] $variant,)*
        }

        impl Mark {
            /// Every mark, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its kebab-case name.
            pub const fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$($name),*];
                NAMES[self as usize]
            }
        }
    };
}

marks! {
    CasRetry "cas-retry" "A compare-and-swap failed and was tried again.",
    Spill "spill" "Half of a full inline count moved to the side table.",
    SpillInWeakLoad "spill-in-weak-load" "A weak load spilled.",
    SpillAvoided "spill-avoided" "The inline count had room again once the stripe was locked.",
    Borrow "borrow" "An empty inline count was refilled from the side table.",
    FailedBorrow "failed-borrow" "The isa changed under a borrow.",
    LastReleaseUnderLock "last-release-under-lock" "A release that came to borrow was the last.",
    RetainWhileDeallocating "retain-while-deallocating" "A deallocating object was retained.",
    PackedToRaw "packed-to-raw" "A class change moved a count into the side table.",
    RawUnderfoot "raw-underfoot" "An isa turned raw while an operation waited for its stripe.",
    FastDealloc "fast-dealloc" "An instance was freed with nothing to clean up.",
    StripeCollision "stripe-collision" "A weak store's old and new objects shared a stripe.",
    WeakTableGrowth "weak-table-growth" "A weak table doubled.",
    WeakTableShrink "weak-table-shrink" "A weak table shrank.",
    WeakEntryGrowth "weak-entry-growth" "An object's weak slots outgrew their storage.",
    WeakProbe "weak-probe" "A weak table's bucket was taken, so an entry went further on.",
    WeakLoadLosesToDealloc "weak-load-loses-to-dealloc" "A weak load found a deallocating object.",
    WeakLoadRestart "weak-load-restart" "A slot changed before a weak load had its lock.",
    WeakStoreRestart "weak-store-restart" "A slot changed before a weak store had its locks.",
    WeakZeroed "weak-zeroed" "A deallocating object's weak slot was set to nil.",
    PoolPlaceholder "pool-placeholder" "A pool was pushed on a thread with no page.",
    PageCrossing "page-crossing" "A pool entry went to the next page.",
    SparePageReused "spare-page-reused" "That page had been kept by an earlier pop.",
    Coalesced "coalesced" "An autorelease coalesced with an earlier entry.",
    NoPool "no-pool" "A thread's first pool entry was an object.",
    HandshakeHit "handshake-hit" "A caller took the value that its callee had parked.",
    HandshakeMiss "handshake-miss" "A caller found nothing parked for it.",
    ParkedValuePooled "parked-value-pooled" "An unclaimed value moved to the pool.",
    AssociationReplaced "association-replaced" "An association displaced an older value.",
    AssociatedWhileDying "associated-while-dying" "A deallocating owner gained an association.",
    BlockCopied "block-copied" "A stack block was copied to the heap.",
    CellPromotion "cell-promotion" "A `__block` cell moved to the heap.",
}
