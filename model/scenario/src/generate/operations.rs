//! The operations that programs consist of, and their weights.

use super::{Attempt, ChoiceSource, FeatureSelection, Features, Generator, Settings, ensure};

/// A function that emits one step of a program.
pub(super) struct Operation {
    weight: u32,
    features: Features,
    access: Access,
    write: fn(&mut Generator<'_, '_>) -> Attempt,
}

/// How an operation accesses state that other threads share.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Access {
    Rare,
    Reads,
    Writes,
}

pub(super) const fn operation(
    weight: u32,
    features: Features,
    write: fn(&mut Generator<'_, '_>) -> Attempt,
) -> Operation {
    Operation { weight, features, access: Access::Rare, write }
}

impl Operation {
    const fn reading(self) -> Self {
        Self { access: Access::Reads, ..self }
    }

    const fn writing(self) -> Self {
        Self { access: Access::Writes, ..self }
    }
}

pub(super) const ALWAYS: Features = Features::empty();
const COUNTING: Features = Features::MANUAL_COUNTS;
const DYING: Features = Features::DYING_OBJECTS.union(Features::DEALLOCS);

/// How many draws may fail before an operation is skipped.
const MAX_DRAWS: u32 = 8;

const LEGAL: &[Operation] = &[
    operation(4, ALWAYS, |it| it.declare_strong()),
    operation(6, ALWAYS, |it| it.store_variable()),
    operation(4, ALWAYS, |it| it.clear_any_variable()).writing(),
    operation(2, ALWAYS, |it| it.use_value()),
    operation(1, ALWAYS, |it| it.store_unowned()),
    operation(4, Features::SCALARS, |it| it.store_scalar()),
    operation(4, COUNTING, |it| it.declare_manual()),
    operation(12, COUNTING, |it| it.emit_retains()).writing(),
    operation(12, COUNTING, |it| it.emit_releases()).writing(),
    operation(6, COUNTING.union(Features::COUNT_PLACES), |it| it.fill_header()),
    operation(16, COUNTING.union(Features::RETAIN_COUNT), |it| it.observe_count()).reading(),
    operation(2, Features::RETAIN_COUNT, |it| it.observe_count()),
    operation(8, Features::CLASS_CHANGES, |it| it.change_class()).writing(),
    operation(8, Features::WEAK, |it| it.declare_weak()).reading(),
    operation(10, Features::WEAK.union(Features::WEAK_MOVES), |it| it.move_weak()).writing(),
    operation(32, Features::WEAK, |it| it.store_weak()).writing(),
    operation(20, Features::WEAK, |it| it.load_weak()).writing(),
    operation(2, Features::WEAK, |it| it.fill_weak_table()),
    operation(16, Features::PROPERTIES, |it| it.store_property()).writing(),
    operation(12, Features::PROPERTIES, |it| it.load_property()).reading(),
    operation(24, Features::ASSOCIATIONS, |it| it.store_association()).writing(),
    operation(12, Features::ASSOCIATIONS, |it| it.load_association()).reading(),
    operation(2, Features::ASSOCIATIONS, |it| it.remove_associations()).writing(),
    operation(8, DYING, |it| it.emit_owned_dependent()),
    operation(48, DYING, |it| it.retain_dying()),
    operation(10, Features::POOLS, |it| it.emit_autoreleases()).writing(),
    operation(5, Features::POOLS, |it| it.declare_pooled()),
    operation(8, Features::POOLS, |it| it.emit_pool()),
    operation(2, Features::POOL_TOKENS, |it| it.emit_token_pool()),
    operation(24, Features::FUNCTIONS, |it| it.call_function()).writing(),
    operation(8, Features::BLOCKS, |it| it.declare_block()),
    operation(8, Features::BLOCKS, |it| it.declare_byref()),
    operation(8, Features::BLOCKS, |it| it.use_block()).writing(),
    operation(3, Features::VALUES, |it| it.emit_append()).writing(),
    operation(6, Features::VALUES, |it| it.use_array()).reading(),
    operation(1, ALWAYS, |it| it.emit_scope()),
    operation(2, ALWAYS, |it| it.emit_repeat()),
    operation(2, ALWAYS, |it| it.emit_if()),
    operation(4, Features::PROBES, |it| it.emit_any_probe()).reading(),
    operation(4, Features::EXCEPTIONS, |it| it.emit_try()),
    operation(2, Features::LOCKS, |it| it.emit_lock()),
    operation(1, ALWAYS, |it| it.start_extra_thread()),
    operation(8, Features::QUEUES.union(Features::BLOCKS), |it| it.dispatch_block()).writing(),
    operation(4, Features::QUEUES, |it| it.emit_run_loop()).reading(),
];

/// The operations of one program, with their weights.
///
/// Each program drops some operations and boosts a few (swarm testing): a defect usually needs
/// several of two or three operations, which an even mix seldom gives.
pub(super) struct OperationMix {
    entries: Vec<(&'static Operation, u32)>,
    /// The operation written last, on any thread.
    last: Option<&'static Operation>,
    /// The operation to try first at the next step.
    next: Option<&'static Operation>,
}

impl OperationMix {
    pub fn draw(
        rng: &mut ChoiceSource,
        settings: &Settings,
        selection: FeatureSelection,
        faulty: &'static [Operation],
    ) -> Self {
        let faulty = if settings.racy { faulty } else { &[] };
        let kept_eighths = rng.choose(&[4, 5, 6, 8]);
        let mut entries = Vec::with_capacity(LEGAL.len());
        for (index, operation) in LEGAL.iter().chain(faulty).enumerate() {
            if index % 8 == 0 {
                rng.next_word();
            }
            let draw = rng.draw_below(32);
            let boost = if draw.is_multiple_of(4) { 8 } else { 2 };
            let overlaps = |focus| index >= LEGAL.len() || operation.features.intersects(focus);
            let is_in_focus = selection.focus.is_some_and(overlaps);
            let weight = match operation.features {
                _ if !settings.directed => 1,
                _ if is_in_focus => 3 * boost * operation.weight,
                // The first always applies, so that no mix is empty.
                _ if draw / 4 >= kept_eighths => u32::from(index == 0) * operation.weight,
                ALWAYS if selection.focus.is_some() => operation.weight.saturating_sub(2),
                _ => boost * operation.weight,
            };
            if weight > 0 && selection.features.contains(operation.features) {
                entries.push((operation, weight));
            }
        }
        Self { entries, last: None, next: None }
    }

    /// Selects a next operation that can conflict with other threads, or a write if `must_write`.
    pub fn select_next(&mut self, rng: &mut ChoiceSource, must_write: bool) {
        let min_access = if must_write { Access::Writes } else { Access::Reads };
        // Equal operations are the likeliest to conflict.
        let repeated = self.last.filter(|it| it.access == Access::Writes && rng.draw_bool(3, 8));
        let mut draws = (0..MAX_DRAWS).map(|_| rng.choose_weighted(&self.entries));
        self.next = repeated.or_else(|| draws.find(|it| it.access >= min_access));
    }
}

impl Generator<'_, '_> {
    /// Emits `count` operations, or as many as the budget allows.
    pub fn emit_operations(&mut self, count: u32) {
        for _ in 0..count {
            if self.spend_budget(1).is_none() {
                return;
            }
            self.rng.next_word();
            // Equal operations are the likeliest to conflict.
            let repeated = self.mix.last.filter(|_| self.concurrent && self.draw_directed(1, 6));
            let mut first = self.mix.next.take().or(repeated);
            self.mix.last = (0..MAX_DRAWS).find_map(|_| {
                let operation =
                    first.take().unwrap_or_else(|| self.rng.choose_weighted(&self.mix.entries));
                // Thread-local work only makes each schedule slower.
                let is_thread_local = self.spawned && operation.access == Access::Rare;
                ensure(!(is_thread_local && self.draw_focused(15, 16)))?;
                (operation.write)(self).map(|()| operation)
            });
        }
    }
}
