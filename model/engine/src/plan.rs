//! The order of a check's executions. It depends on the work done so far, and never on the clock.
//!
//! A check makes one *pass* for each configuration that the executions turn out to depend on. A pass
//! opens with the default schedule, a short search at few preemptions, and the reversal of its
//! races, so that most bugs come early and small. After that the methods share the work.

use std::cell::RefCell;
use std::rc::Rc;

use crate::policy::Policy;
use crate::replayer::Replayer;
use crate::reversal::{Reversals, Urgency};
use crate::sampling::Sampler;
use crate::search::{Bounded, Reduced, Search};

/// The most executions and work for the search with which a pass opens.
const OPENING_SEARCH: (u64, u64) = (200, 200_000);
/// How many conflicts' schedules the opening tries, besides those that reverse races.
const OPENING_REVERSALS: u64 = 8;
/// Until this much work is done, the reversals of synchronized accesses precede the searches.
const URGENT_WORK: u64 = 2_000_000;
/// Until this much work is done, the reduced search gets nearly all of it.
const FOCUSED_WORK: u64 = 16_000_000;
/// With more choices than this in an execution, states hardly recur and are costly to hash.
pub const LONG_EXECUTION: u32 = 2_000;
/// The samples with spurious failures that a pass needs, if a runtime under test can have any.
const SPURIOUS_SAMPLES: u64 = 64;

/// A way to pick the next schedule of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Default,
    Bounded,
    Reversal,
    Reduced,
    Sample,
    SpuriousSample,
}

/// The activities that share the work once the first pass has opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Share {
    Opening,
    Reversal,
    Reduced,
    Bounded,
    Sample,
}

/// A search in progress, with the result of `Machine::refine_reductions` when it started.
type Running<S> = Option<(Rc<RefCell<S>>, usize)>;

/// The exploration of one configuration of the simulation.
#[derive(Default)]
pub struct Pass {
    /// Every schedule with at most this many preemptions has been covered.
    pub preemptions: Option<u32>,
    pub reversals: Reversals,
    bounded: Running<Bounded>,
    reduced: Running<Reduced>,
    /// Whether a search has come to its end, even if a limit cut some of its executions short.
    pub is_searched: bool,
    /// Some schedules are out of reach, so no search can be complete.
    pub is_throttled: bool,
    /// The choices in the longest execution so far.
    pub length: u32,
    /// For each [`Method`], its executions and its work.
    usage: [(u64, u64); 6],
}

#[derive(Default)]
pub struct Plan {
    pub passes: Vec<Pass>,
    /// Instructions and choices so far, which stand for time.
    pub work: u64,
    pub execution_count: u64,
    /// Whether a pass also needs samples in which weak compare-and-swaps fail spuriously.
    pub needs_spurious_samples: bool,
    /// Whether a fault is likely, so that finding it matters more than covering every schedule.
    pub suspects_fault: bool,
    /// Whether every pass must start at once, to reverse a race in each.
    pub starts_all_passes: bool,
    /// Whether the systematic searches are available, or only reversals and samples.
    can_search: bool,
    is_exhaustive: bool,
    max_executions: u64,
    /// The work of each [`Share`], times its cost.
    spent: [u64; 5],
    /// The share of the running execution, and its cost.
    charged: Option<(Share, u64)>,
}

impl Pass {
    /// The policy for an execution. A search restarts unless it is of this `generation`, and
    /// caches `capacity` states. `seed` is for samples.
    pub fn get_policy(
        &mut self,
        method: Method,
        generation: usize,
        capacity: usize,
        seed: u64,
    ) -> Rc<RefCell<dyn Policy>> {
        let create_sampler = || Sampler::mixed(seed, self.length);
        match method {
            Method::Default => into_shared(Replayer::default()),
            Method::Reversal => {
                into_shared(self.reversals.get_next().expect("the plan saw one pending"))
            }
            Method::Sample => into_shared(create_sampler()),
            Method::SpuriousSample => into_shared(create_sampler().with_spurious_failures(3)),
            Method::Reduced => {
                resume_search(&mut self.reduced, generation, || Reduced::new(capacity))
            }
            Method::Bounded => {
                let bound = self.preemptions.map_or(0, |bound| bound + 1);
                resume_search(&mut self.bounded, generation, || Bounded::new(bound, capacity))
            }
        }
    }

    /// Moves a search on to its next schedule, after an execution with `choice_count` choices.
    pub fn advance(&mut self, method: Method, choice_count: u32) {
        fn take_if_complete<S: Search>(running: &mut Running<S>) -> Option<Rc<RefCell<S>>> {
            running.take_if(|(search, _)| !search.borrow_mut().advance()).map(|(search, _)| search)
        }
        match method {
            Method::Default => self.is_searched = choice_count == 0,
            _ if self.is_throttled => {}
            Method::Reduced => self.is_searched = take_if_complete(&mut self.reduced).is_some(),
            Method::Bounded => match take_if_complete(&mut self.bounded) {
                Some(search) if search.borrow().has_pruned() => {
                    self.preemptions = Some(self.preemptions.map_or(0, |bound| bound + 1));
                }
                complete => self.is_searched = complete.is_some(),
            },
            Method::Reversal | Method::Sample | Method::SpuriousSample => {}
        }
        if self.is_searched || self.is_throttled {
            (self.bounded, self.reduced) = (None, None);
        }
    }

    fn count_executions(&self, method: Method) -> u64 {
        self.usage[method as usize].0
    }

    pub fn is_started(&self) -> bool {
        self.count_executions(Method::Default) > 0
    }

    pub fn is_long(&self) -> bool {
        self.length > LONG_EXECUTION
    }
}

impl Plan {
    /// A plan with one pass. With `is_exhaustive`, the reduced search keeps nearly all the work.
    pub fn new(can_search: bool, is_exhaustive: bool, max_executions: u64) -> Self {
        let passes = vec![Pass::default()];
        Self { passes, can_search, is_exhaustive, max_executions, ..Self::default() }
    }

    pub fn is_finished(&self, pass: &Pass) -> bool {
        pass.is_searched
            && (!self.needs_spurious_samples
                || pass.count_executions(Method::SpuriousSample) >= SPURIOUS_SAMPLES)
    }

    /// The index of the pass that gets the next execution, and its method.
    pub fn select_next(&mut self) -> Option<(usize, Method)> {
        self.charged = None;
        let first = self.passes.iter().position(|pass| !self.is_finished(pass))?;
        if let Some(method) = self.get_opening_method(&self.passes[first]) {
            return Some((first, method));
        }
        let find_reversal = |urgency| self.find_open_pass(|it| it.reversals.has_pending(urgency));
        let with = |index: Option<usize>, method| index.map(|index| (index, method));
        let unstarted = self.passes.iter().position(|pass| !pass.is_started());
        let urgent = with(find_reversal(Urgency::Required), Method::Reversal)
            .or(with(unstarted.filter(|_| self.starts_all_passes), Method::Default))
            .or(with(
                find_reversal(Urgency::High).filter(|&it| it == first && self.work < URGENT_WORK),
                Method::Reversal,
            ));
        if urgent.is_some() {
            return urgent;
        }
        let searched = self.find_open_pass(|pass| self.can_search && !pass.is_throttled);
        let is_long = searched.is_none_or(|index| self.passes[index].is_long());
        let has_reached = |fraction: u64| {
            self.suspects_fault
                || self.work >= FOCUSED_WORK / fraction
                || self.execution_count >= self.max_executions / 2 / fraction
        };
        let is_focused = searched.is_some() && (self.is_exhaustive || !is_long && !has_reached(1));
        // Later passes wait a little, so that a small program's passes run one after another.
        let opening = (self.passes.iter().enumerate())
            .filter(|_| is_long || has_reached(32))
            .find_map(|(index, pass)| Some((index, self.get_opening_method(pass)?)));
        let reversed = find_reversal(Urgency::High).or(find_reversal(Urgency::Low));
        let sampled = (0..self.passes.len())
            .filter(|&index| is_open(&self.passes[index]))
            .min_by_key(|&index| self.passes[index].count_executions(Method::Sample));
        // Each share's cost while the reduced search is focused on, later, and in long executions.
        let shares = [
            (Share::Opening, opening, [4, 1, 1]),
            (Share::Reversal, with(reversed, Method::Reversal), [32, 2, 1]),
            (Share::Reduced, with(searched, Method::Reduced), [1, 1, 8]),
            (Share::Bounded, with(searched.filter(|_| !is_focused), Method::Bounded), [0, 4, 8]),
            (Share::Sample, with(sampled, Method::Sample), [32, 2, 1]),
        ];
        let stage = if is_focused { 0 } else { 1 + usize::from(is_long) };
        let (share, next, costs) = (shares.into_iter())
            .filter(|(_, next, _)| next.is_some())
            .min_by_key(|&(share, ..)| self.spent[share as usize])?;
        self.charged = Some((share, costs[stage]));
        next
    }

    fn find_open_pass(&self, is_suitable: impl Fn(&Pass) -> bool) -> Option<usize> {
        self.passes.iter().position(|pass| is_open(pass) && is_suitable(pass))
    }

    fn get_opening_method(&self, pass: &Pass) -> Option<Method> {
        let (search_count, search_work) = pass.usage[Method::Bounded as usize];
        if !pass.is_started() {
            Some(Method::Default)
        } else if pass.is_searched {
            (!self.is_finished(pass)).then_some(Method::SpuriousSample)
        } else if self.can_search
            && !(pass.is_throttled || pass.is_long())
            && search_count < OPENING_SEARCH.0.min(self.max_executions / 10)
            && search_work < OPENING_SEARCH.1
        {
            Some(Method::Bounded)
        } else {
            let has_room = pass.count_executions(Method::Reversal) < OPENING_REVERSALS;
            let urgency = if has_room { Urgency::Low } else { Urgency::Required };
            pass.reversals.has_pending(urgency).then_some(Method::Reversal)
        }
    }

    pub fn charge_work(&mut self, index: usize, method: Method, work: u64) {
        let usage = &mut self.passes[index].usage[method as usize];
        *usage = (usage.0 + 1, usage.1 + work);
        self.work += work;
        if let Some((share, cost)) = self.charged {
            self.spent[share as usize] += work * cost;
        }
    }
}

fn is_open(pass: &Pass) -> bool {
    pass.is_started() && !pass.is_searched
}

fn into_shared<T>(value: T) -> Rc<RefCell<T>> {
    Rc::new(RefCell::new(value))
}

fn resume_search<S: Search + 'static>(
    running: &mut Running<S>,
    generation: usize,
    start: impl FnOnce() -> S,
) -> Rc<RefCell<dyn Policy>> {
    running.take_if(|(_, started)| *started != generation);
    running.get_or_insert_with(|| (into_shared(start()), generation)).0.clone()
}
