//! What may differ between two correct runtimes.

/// Which generation of Apple's runtime is followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scheme {
    /// objc4-781: a dying object still counts, and `objc_moveWeak` is a copy and a destroy.
    Classic,
    /// objc4-818 and later: a dying packed-isa object reads a count of 0 and enters no pool,
    /// pools coalesce, and `objc_moveWeak` is one step.
    Modern,
}

/// How closely a runtime must match one detail of Apple's behaviour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Latitude {
    /// It must do as Apple's runtime does.
    Exact,
    /// It may take any of the alternatives that the field names.
    Loose,
}

/// The behaviour expected of a runtime, where the ARC contract leaves a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Profile {
    /// The counting scheme.
    pub scheme: Scheme,
    /// Entries in a pool page, which bounds coalescing in the modern scheme.
    pub pool_page_entries: u32,
    /// The count at which a retain of a header-counted object raises.
    pub header_count_limit: u64,
    /// Whether a pop of a token that is not open must stop the program, where it can be told.
    pub traps_bad_pops: bool,
    /// Whether a weak store of a deallocating object stops the program. If not, it stores nil.
    pub traps_weak_to_deallocating: bool,
    /// Whether a thread's exit drains its pools. If not, what they hold stays alive.
    pub exit_drains: bool,
    /// Whether the judge receives [`Event::Freed`](crate::Event::Freed).
    pub frees_observed: bool,
    /// Loose: a returned value may go through the pool although its caller claims it.
    pub handshake: Latitude,
    /// Loose: `objc_setProperty` need not stop early when the slot already holds the value.
    pub setter_equality_test: Latitude,
    /// Loose: `objc_getAssociatedObject` may or may not retain and autorelease its result, whatever
    /// the policy.
    pub getter_autorelease: Latitude,
    /// Loose: a pool releases its entries in any order, not newest first.
    pub drain_order: Latitude,
    /// Loose: an object's associations are released in any order, not by ascending key.
    pub association_order: Latitude,
    /// Loose: destructors, associations and weak zeroing come in any order as an object dies.
    pub teardown_order: Latitude,
    /// Loose: `retainCount` may answer anything for a dying object, a block or a constant.
    pub unusual_counts: Latitude,
}

impl Profile {
    /// Apple's behaviour in every detail, for a layout with these figures.
    pub const fn exact(scheme: Scheme, pool_page_entries: u32, header_count_limit: u64) -> Self {
        Self {
            scheme,
            pool_page_entries,
            header_count_limit,
            traps_bad_pops: true,
            traps_weak_to_deallocating: true,
            exit_drains: true,
            frees_observed: true,
            handshake: Latitude::Exact,
            setter_equality_test: Latitude::Exact,
            getter_autorelease: Latitude::Exact,
            drain_order: Latitude::Exact,
            association_order: Latitude::Exact,
            teardown_order: Latitude::Exact,
            unusual_counts: Latitude::Exact,
        }
    }

    /// Only what Clang's ARC document and the documented API promise.
    ///
    /// The drain at exit and whether frees are seen have no loose form: set them for the runtime
    /// at hand.
    pub const fn arc_contract() -> Self {
        Self {
            traps_bad_pops: false,
            traps_weak_to_deallocating: false,
            frees_observed: false,
            handshake: Latitude::Loose,
            setter_equality_test: Latitude::Loose,
            getter_autorelease: Latitude::Loose,
            drain_order: Latitude::Loose,
            association_order: Latitude::Loose,
            teardown_order: Latitude::Loose,
            unusual_counts: Latitude::Loose,
            ..Self::exact(Scheme::Classic, u32::MAX, u64::MAX)
        }
    }
}
