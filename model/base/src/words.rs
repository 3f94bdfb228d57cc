//! Closed sets of words, each spelled once for parsing and printing.

/// A word that is not in the set it was looked up in.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{word}` is not one of {}", choices.join(", "))]
pub struct UnknownWord {
    /// What was written.
    pub word: String,
    /// What could have been.
    pub choices: &'static [&'static str],
}

/// Declares enums with their spellings, `FromStr` and `Display`. A value's documentation starts
/// with its spelling.
#[macro_export]
macro_rules! words {
    ($($(#[$about:meta])* $set:ident { $($(#[$doc:meta])* $value:ident = $word:literal,)* })*) => {$(
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum $set {
            $(#[doc = concat!("`", $word, "`.")] $(#[$doc])* $value,)*
        }

        impl $set {
            /// Every value.
            pub const ALL: [Self; Self::NAMES.len()] = [$(Self::$value),*];
            /// The spelling of every value, in the same order.
            pub const NAMES: &[&str] = &[$($word),*];

            /// How it is spelled.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$value => $word,)*
                }
            }
        }

        impl std::str::FromStr for $set {
            type Err = $crate::UnknownWord;

            fn from_str(word: &str) -> Result<Self, Self::Err> {
                match word {
                    $($word => Ok(Self::$value),)*
                    _ => Err($crate::UnknownWord { word: word.to_owned(), choices: Self::NAMES }),
                }
            }
        }

        impl std::fmt::Display for $set {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    )*};
}

words! {
    /// An isa layout, with its counting scheme and table sizes.
    #[derive(Default)]
    Layout {
        /// Classic counting, with a 19-bit inline count.
        #[default]
        Arm64 = "arm64",
        /// Classic counting, with an 8-bit inline count.
        X86_64 = "x86_64",
        /// Modern counting, with an 8-bit inline count.
        Arm64e = "arm64e",
        /// Classic counting, with everything small enough to overflow at once.
        Tiny = "tiny",
        /// As small, with modern counting.
        TinyModern = "tiny-modern",
    }

    /// What can go wrong. All but the last are the program's fault.
    FindingKind {
        /// A release of a freed object, or an unmatched one of a deallocating object.
        OverRelease = "over-release",
        /// Any other use of a freed object.
        UseAfterFree = "use-after-free",
        /// A stack block used after its scope.
        UseAfterScope = "use-after-scope",
        /// A weak reference formed to a deallocating object.
        WeakToDeallocating = "weak-to-deallocating",
        /// A message that the receiver does not understand.
        UnrecognizedSelector = "unrecognized-selector",
        /// A call of nil as a block.
        NilBlockCall = "nil-block-call",
        /// An append to an immutable value.
        MutatedImmutable = "mutated-immutable",
        /// A pop of something that is not an open pool of this thread.
        BadPoolPop = "bad-pool-pop",
        /// An exception that left a thread, a `dealloc` or a queue's block.
        UncaughtException = "uncaught-exception",
        /// A false `assert`.
        Assertion = "assertion",
        /// Threads that wait for ever.
        Deadlock = "deadlock",
        /// A use of a pointer that was never initialized.
        WildPointer = "wild-pointer",
        /// A `set_class` between classes that are laid out differently.
        BadClassChange = "bad-class-change",
        /// A use of the invalid pointer that a racing strong store leaves in its slot.
        SentinelRead = "sentinel-read",
        /// Unordered accesses to one mutable array or string, at least one of them a write.
        CollectionRace = "collection-race",
        /// An access outside the allocation that the pointer belongs to.
        OutOfBounds = "out-of-bounds",
        /// A `free` of something that `malloc` did not return, or that is already freed.
        BadFree = "bad-free",
        /// An access through a null pointer, or a call of one.
        NullDereference = "null-dereference",
        /// An unlock by a thread that does not hold the lock.
        BadUnlock = "bad-unlock",
        /// Any other way to stop the process, such as `abort` or a misuse that libdispatch traps.
        Crash = "crash",
        /// An object alive at the audit.
        Leak = "leak",
        /// The runtime did something that the model does not allow.
        Divergence = "divergence",
    }

    /// What may happen before its time, while other threads could still run.
    #[derive(Default)]
    Timing {
        /// Nothing: time passes only when no thread can run.
        #[default]
        Punctual = "punctual",
        /// Timers may fire, and sleeps may end.
        EarlyTimers = "early-timers",
        /// Waits with a timeout may also expire.
        EarlyTimeouts = "early-timeouts",
    }

    /// What becomes of freed memory.
    #[derive(Default)]
    Heap {
        /// It is never used again.
        #[default]
        Quarantine = "quarantine",
        /// It is reused at once.
        Reuse = "reuse",
    }
}
