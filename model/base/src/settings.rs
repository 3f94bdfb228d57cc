//! What sort of program to generate.

use crate::words::Layout;

/// What sort of program to generate. Whatever is `None` is drawn for each program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The layout. A drawn one is usually tiny, where rare paths are a few operations away.
    pub layout: Option<Layout>,
    /// Whether the program starts threads.
    pub concurrent: Option<bool>,
    /// Whether it may race, deadlock and misuse the runtime. If not, it has no finding.
    pub racy: bool,
    /// The most operations in a thread, up to [`Self::MAX_SIZE`]. A lone thread has three times as
    /// many. At 1 and 2 there are few objects and no long runs.
    pub size: u32,
    /// The parts of the language that it may use.
    pub features: Features,
    /// Whether to aim at rare paths. If not, every layout and operation is as likely as any other,
    /// and there are no runs and no staging: a baseline to measure against.
    pub directed: bool,
}

impl Settings {
    /// Up to this size programs are cheap: most have one thread, and few have more than two.
    pub const SMALL_SIZE: u32 = 5;
    /// Larger sizes count as this one.
    pub const MAX_SIZE: u32 = 1 << 20;

    /// One program in how many is of a costly sort: on a real layout, or with no focus.
    pub fn rarity(&self) -> u32 {
        if self.size <= Self::SMALL_SIZE { 64 } else { 12 }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            layout: None,
            concurrent: None,
            racy: false,
            size: 6,
            features: Features::all(),
            directed: true,
        }
    }
}

bitflags::bitflags! {
    /// Parts of the language that a runtime or a compiler may lack.
    ///
    /// With none, a program has classes, `strong` variables, scopes, loops, comparisons and threads.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Features: u32 {
        /// `use`. Without it, a value is observed by comparing it with nil.
        const MESSAGES = 1 << 0;
        /// `retain` and `release`, `manual` variables and bridge casts.
        const MANUAL_COUNTS = 1 << 1;
        /// `manual` classes and functions.
        const MANUAL_CODE = 1 << 2;
        /// `weak` variables and properties.
        const WEAK = 1 << 3;
        /// `move_weak`.
        const WEAK_MOVES = 1 << 4;
        /// `or_nil`.
        const WEAK_OR_NIL = 1 << 5;
        /// Properties, with their accessors and instance variables.
        const PROPERTIES = 1 << 6;
        /// `copy(e)`, and copying properties and associations.
        const COPYING = 1 << 7;
        /// Associated objects.
        const ASSOCIATIONS = 1 << 8;
        /// `pool { }`, `autorelease`, `autoreleased(e)` and `autoreleasing` variables.
        const POOLS = 1 << 9;
        /// `push_pool()` and `pop_pool`, and pools that only an outer pop closes.
        const POOL_TOKENS = 1 << 10;
        /// `bare_thread`, which leaves its draining to the thread's exit.
        const BARE_THREADS = 1 << 11;
        /// Functions, with the return-value handshake and `out` parameters.
        const FUNCTIONS = 1 << 12;
        /// `claim(e)`.
        const CLAIMS = 1 << 13;
        /// Blocks and `byref` variables.
        const BLOCKS = 1 << 14;
        /// Blocks in weak slots, properties and associations, and associations on blocks.
        const BLOCKS_AS_OBJECTS = 1 << 15;
        /// Strings, numbers, dates and arrays: tagged, constant and on the heap.
        const VALUES = 1 << 16;
        /// `scalar` variables and properties.
        const SCALARS = 1 << 17;
        /// `dealloc` bodies.
        const DEALLOCS = 1 << 18;
        /// Counting a deallocating object, and giving it associations.
        const DYING_OBJECTS = 1 << 19;
        /// Autoreleasing a deallocating object, where the layout makes that harmless.
        const DYING_AUTORELEASE = 1 << 20;
        /// Subclasses.
        const INHERITANCE = 1 << 21;
        /// `counts table` and `counts header`.
        const COUNT_PLACES = 1 << 22;
        /// `set_class`.
        const CLASS_CHANGES = 1 << 23;
        /// `count(e)`.
        const RETAIN_COUNT = 1 << 24;
        /// `live`, `freed`, `tagged`, `on_stack`, `on_heap`, `constant`, `on_main`, `peak`, `depth`.
        const PROBES = 1 << 25;
        /// `isa(e, field)`, `side_count(e)` and `sentinel on`, which need the built-in runtime.
        const ISA_PROBES = 1 << 26;
        /// `try`, `catch`, `finally` and `throw`.
        const EXCEPTIONS = 1 << 27;
        /// `lock`.
        const LOCKS = 1 << 28;
        /// Queues, timers and the run loop.
        const QUEUES = 1 << 29;
        /// Runs of hundreds or thousands of retains or autoreleases, which reach the limits of counts.
        const LONG_RUNS = 1 << 30;
        /// `move_weak` from a slot that another thread uses, where the layout makes that atomic.
        const SHARED_WEAK_MOVES = 1 << 31;
    }
}

impl Features {
    /// The name of each one, as in `weak-moves`.
    pub fn names(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-"))
    }

    /// The one with such a name.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().iter().find(|feature| feature.names().any(|it| it == name))
    }
}
