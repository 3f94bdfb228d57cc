//! Which language features a library supports, from its exports.

use std::fmt;

use archeck_base::Features;
use archeck_reference::Profile;

use crate::library::Library;
use crate::library::Symbol::{self, *};

/// Features that only Apple's runtime guarantees, or that only the built-in one exposes.
pub(crate) const NON_CONTRACT_FEATURES: Features = Features::ISA_PROBES
    .union(Features::COUNT_PLACES)
    .union(Features::DYING_AUTORELEASE)
    .union(Features::SHARED_WEAK_MOVES);

/// Makes a table from rows of `FEATURE | OTHER_FEATURE => symbol other_symbol;`.
macro_rules! feature_symbols {
    ($($($feature:ident)|+ => $($symbol:ident)+;)*) => {
        &[$((Features::empty()$(.union(Features::$feature))+, &[$($symbol),+])),*]
    };
}

/// The symbols that each language feature needs.
const FEATURE_SYMBOLS: &[(Features, &[Symbol])] = feature_symbols! {
    WEAK | WEAK_MOVES | WEAK_OR_NIL => objc_initWeak objc_storeWeak objc_loadWeakRetained
        objc_loadWeak objc_copyWeak objc_destroyWeak;
    WEAK_MOVES => objc_moveWeak;
    PROPERTIES => objc_getProperty objc_setProperty;
    ASSOCIATIONS => objc_setAssociatedObject objc_getAssociatedObject objc_removeAssociatedObjects;
    POOLS | POOL_TOKENS | BARE_THREADS | FUNCTIONS | CLAIMS | PROPERTIES | MANUAL_CODE =>
        objc_autorelease objc_autoreleasePoolPush objc_autoreleasePoolPop;
    BLOCKS | BLOCKS_AS_OBJECTS | QUEUES => _Block_object_assign _Block_object_dispose
        objc_retainBlock _NSConcreteStackBlock _NSConcreteGlobalBlock;
    CLASS_CHANGES => object_setClass;
};

/// Something that a library does not implement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gap {
    /// A symbol, or a behaviour.
    pub lacks: &'static str,
    /// The language features that generated programs then omit.
    pub features: Features,
}

impl fmt::Display for Gap {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.features.names().collect::<Vec<_>>().join(", ");
        write!(out, "the runtime has no {}, so generated programs omit {names}", self.lacks)
    }
}

pub(crate) fn find_gaps(library: &Library, profile: &Profile) -> Vec<Gap> {
    let missing = FEATURE_SYMBOLS.iter().filter_map(|&(features, symbols)| {
        Some(Gap { lacks: symbols.iter().find(|&&it| !library.has(it))?.name(), features })
    });
    let mut gaps: Vec<_> = missing.collect();
    if !library.has(_objc_rootRetainCount) && !library.has(object_getRetainCount_np) {
        gaps.push(Gap { lacks: _objc_rootRetainCount.name(), features: Features::RETAIN_COUNT });
    }
    if !profile.exit_drains && library.has(objc_autorelease) {
        gaps.push(Gap { lacks: "drain at a thread's exit", features: Features::BARE_THREADS });
    }
    gaps
}
