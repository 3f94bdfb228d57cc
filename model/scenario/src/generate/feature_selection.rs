//! The language features that one program uses.
//!
//! A defect usually lies in one part of the runtime, or where two interact. A program that uses
//! only those is short, and each of its statements can expose the defect.

use super::{ChoiceSource, Features, Settings};

#[derive(Clone, Copy)]
pub(super) struct FeatureSelection {
    /// `None` for a program that weights all its features alike.
    pub focus: Option<Features>,
    pub features: Features,
}

const POOLS: Features = Features::POOLS.union(Features::POOL_TOKENS);

/// The focuses of concurrent programs, with their weights.
const CONCURRENT: &[(Features, u32)] = &[
    (Features::MANUAL_COUNTS, 6),
    (Features::WEAK, 9),
    (Features::WEAK.union(Features::MANUAL_COUNTS), 6),
    (Features::CLASS_CHANGES.union(Features::MANUAL_COUNTS), 2),
    (Features::PROPERTIES, 4),
    (Features::ASSOCIATIONS, 3),
    (Features::BLOCKS, 3),
    (Features::FUNCTIONS, 2),
    (Features::QUEUES.union(Features::BLOCKS), 1),
];

/// The focuses of sequential programs, with their weights.
const SEQUENTIAL: &[(Features, u32)] = &[
    (Features::MANUAL_COUNTS, 2),
    (Features::WEAK, 3),
    (Features::PROPERTIES, 3),
    (Features::ASSOCIATIONS, 3),
    (Features::BLOCKS, 2),
    (POOLS, 3),
    (Features::FUNCTIONS, 4),
    (Features::CLASS_CHANGES, 3),
    (Features::DEALLOCS, 6),
];

/// How many concurrent and sequential programs in 32 have each feature beside their focus. Features
/// that are not listed are always selected.
const OPTIONAL_FEATURES: &[(Features, [u32; 2])] = &[
    (Features::MANUAL_COUNTS, [4, 16]),
    (Features::WEAK, [3, 20]),
    (Features::PROPERTIES, [1, 12]),
    (Features::ASSOCIATIONS, [1, 12]),
    (Features::BLOCKS, [1, 6]),
    (POOLS, [2, 12]),
    (Features::FUNCTIONS, [1, 3]),
    (Features::CLASS_CHANGES, [2, 6]),
    (Features::DEALLOCS, [2, 20]),
    (Features::COUNT_PLACES, [7, 6]),
    (Features::RETAIN_COUNT, [20, 8]),
    (Features::BARE_THREADS, [28, 16]),
    (Features::INHERITANCE, [2, 16]),
    (Features::VALUES, [3, 6]),
    (Features::SCALARS, [1, 1]),
    (Features::EXCEPTIONS, [1, 1]),
    (Features::LOCKS, [1, 1]),
    (Features::QUEUES, [1, 1]),
    (Features::PROBES.union(Features::ISA_PROBES), [8, 8]),
    (Features::LONG_RUNS, [8, 8]),
];

/// The same for a program with no focus.
const WIDE_FREQUENCY: u32 = 20;

impl FeatureSelection {
    pub fn draw(rng: &mut ChoiceSource, settings: &Settings, concurrent: bool) -> Self {
        if !settings.directed {
            return Self { focus: None, features: settings.features };
        }
        let focuses = if concurrent { CONCURRENT } else { SEQUENTIAL };
        let mut focus = rng.choose_weighted(focuses);
        if !concurrent && rng.draw_bool(1, 4) {
            focus |= rng.choose_weighted(focuses);
        }
        let is_wide = rng.draw_bool(1, settings.rarity()) || !settings.features.contains(focus);
        let (mut features, column) = (Features::all(), usize::from(!concurrent));
        for chunk in OPTIONAL_FEATURES.chunks(8) {
            rng.next_word();
            for &(feature, frequencies) in chunk {
                let frequency = if is_wide { WIDE_FREQUENCY } else { frequencies[column] };
                features.set(feature, rng.draw_bool(frequency, 32));
            }
        }
        let features = (features | focus) & settings.features;
        Self { focus: (!is_wide).then_some(focus), features }
    }
}
