//! Which heap policies and variants a check must explore, given what its executions depend on.

use archeck_base::{Heap, Timing};

use super::report::Coverage;
use crate::{Dependencies, ProgramInfo, Variant};

/// The most passes in which a compared object takes a freed one's address.
const MAX_ADDRESS_PASSES: usize = 64;

#[derive(Default)]
pub(super) struct Passes {
    /// Each pass's heap policy and variant, and its samples so far.
    pub coverage: Vec<Coverage>,
    /// The union of every execution's.
    pub dependencies: Dependencies,
    /// Whether some compared object got no pass.
    pub omits_addresses: bool,
}

impl Passes {
    pub fn new(program: &ProgramInfo) -> Self {
        let mut passes = Self::default();
        passes.add_pass(program.heap.unwrap_or(Heap::Quarantine), Variant::default());
        passes
    }

    /// Adds the passes that an execution of pass `index` has shown to be needed.
    pub fn add_passes(&mut self, program: &ProgramInfo, index: usize, found: Dependencies) {
        let known = &mut self.dependencies;
        let before = (known.sentinel, known.width, known.heap_policy, known.timing);
        known.sentinel |= found.sentinel;
        known.width |= found.width;
        known.timing |= found.timing;
        known.assumptions |= found.assumptions;
        known.heap_policy |= found.heap_policy;
        known.spurious_failures |= found.spurious_failures;
        if before != (known.sentinel, known.width, known.heap_policy, known.timing) {
            let varied = u8::from(known.sentinel && program.varies_sentinel)
                | u8::from(known.width && program.workers.is_none()) << 1
                | u8::from(known.heap_policy && program.heap.is_none()) << 2
                | u8::from(known.timing) << 3;
            // One departure from the first pass at a time, and then their combinations.
            for set in [8, 1, 2, 4, 3, 5, 6, 9, 10, 12, 7, 11, 13, 14, 15]
                .into_iter()
                .filter(|set| set & !varied == 0)
            {
                let heap = if set & 4 == 0 { self.coverage[0].heap } else { Heap::Reuse };
                let workers = (set & 2 != 0).then_some(Variant::FULL_WIDTH);
                let timing = if set & 8 == 0 { Timing::Punctual } else { program.timing };
                let variant =
                    Variant { sentinel: set & 1 != 0, workers, timing, ..Variant::default() };
                self.add_pass(heap, variant);
            }
        }
        let Coverage { heap, variant, .. } = self.coverage[index];
        if program.heap.is_some() || heap != Heap::Quarantine {
            return;
        }
        self.omits_addresses |= found.stack_addresses;
        for reuse in found.addresses {
            match variant.address_reuse {
                None => self.add_pass(heap, Variant { address_reuse: Some(reuse), ..variant }),
                // A pass has one reuse, and these two could happen together.
                Some(own) => self.omits_addresses |= own.new != reuse.new && own.old != reuse.old,
            }
        }
    }

    fn add_pass(&mut self, heap: Heap, variant: Variant) {
        let passes = self.coverage.iter();
        if passes.clone().any(|known| (known.heap, known.variant) == (heap, variant)) {
            return;
        }
        let address_passes = passes.filter(|known| known.variant.address_reuse.is_some());
        if variant.address_reuse.is_some() && address_passes.count() == MAX_ADDRESS_PASSES {
            self.omits_addresses = true;
        } else {
            self.coverage.push(Coverage { heap, variant, ..Coverage::default() });
        }
    }
}
