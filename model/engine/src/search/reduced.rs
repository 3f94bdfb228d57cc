//! Exhaustive search with three reductions at once.
//!
//! Dynamic partial-order reduction (Flanagan and Godefroid, 2005) tries another thread at a point
//! only where two steps race. An execution stops at a state that was explored before, up to the
//! names of symmetric threads. The conflicts of the steps that it then skips are still found, because each
//! state keeps a summary of the accesses that can follow it (Yang et al., 2008).

use std::rc::Rc;

use archeck_reference::ThreadId;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Search;
use crate::effect::{Effect, Location, Touch};
use crate::fingerprint::{Fingerprint, compute_fingerprint};
use crate::order::Clock;
use crate::policy::{Point, Policy};
use crate::thread_set::{MAX_THREADS, Threads};

/// Visits enough schedules to reach every finding and every local state that any schedule can.
#[derive(Debug, Default)]
pub struct Reduced {
    /// The points of the running execution. Step `n`, from 1, is the one taken at `path[n - 1]`.
    path: Vec<Node>,
    /// How many of them this execution has passed.
    depth: usize,
    /// For each thread, the step that its next one comes after, or 0.
    latest: Vec<u32>,
    locations: FxHashMap<Location, u32>,
    /// For each location, its last write and each thread's last touch of each kind since.
    histories: Vec<History>,
    undo: Vec<Undo>,
    explored: FxHashMap<u64, u32>,
    summaries: Vec<Rc<[FutureAccess]>>,
    summary_ids: FxHashMap<Rc<[FutureAccess]>, u32>,
    /// The size of the summaries, in states.
    summary_size: usize,
    capacity: usize,
    /// The summary of the state that the execution stopped at.
    tail: Vec<FutureAccess>,
    free_summaries: Vec<Vec<FutureAccess>>,
}

#[derive(Debug, Default)]
struct Node {
    enabled: Threads,
    backtrack_set: Threads,
    done_set: Threads,
    chosen: ThreadId,
    state: Option<Fingerprint>,
    /// The accesses that can follow this point, sorted.
    summary: Vec<FutureAccess>,
    /// The steps that happen before the chosen step.
    clock: Clock,
    /// The chosen step's own accesses, and whether it waited for every other thread.
    touches: SmallVec<[(u32, Touch); 8]>,
    is_barrier: bool,
    undo_from: usize,
}

/// An access that some threads may make later. On any one path it is the first write to its
/// location or comes before that, since later ones cannot race with anything earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct FutureAccess {
    location: u32,
    touch: Touch,
    threads: Threads,
}

type History = SmallVec<[PastAccess; 4]>;

#[derive(Clone, Copy, Debug)]
struct PastAccess {
    step: u32,
    thread: ThreadId,
    /// None is a signal.
    touch: Option<Touch>,
}

#[derive(Debug)]
enum Undo {
    History(u32, History),
    Latest(ThreadId, u32),
}

impl Reduced {
    /// A search that caches about `capacity` states at most.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, latest: vec![0; MAX_THREADS], ..Self::default() }
    }

    fn intern_location(&mut self, location: Location) -> u32 {
        *self.locations.entry(location).or_insert_with(|| {
            self.histories.push(History::new());
            self.histories.len() as u32 - 1
        })
    }

    fn get_clock(&self, step: u32) -> Option<&Clock> {
        self.path.get((step as usize).wrapping_sub(1)).map(|node| &node.clock)
    }

    fn set_latest(&mut self, thread: ThreadId, step: u32) {
        let before = std::mem::replace(&mut self.latest[usize::from(thread)], step);
        self.undo.push(Undo::Latest(thread, before));
    }

    /// Records the effects of the last step on the path, and finds its conflicts with earlier steps.
    fn record_step(&mut self, effects: &[Effect]) {
        let Some(node) = self.path.last() else { return };
        let (thread, step) = (node.chosen, self.path.len() as u32);
        let mut clock =
            self.get_clock(self.latest[usize::from(thread)]).cloned().unwrap_or_default();
        // The step's own conflicts order it only once it is over. One that cannot be reversed, because
        // the step waited for a lock, must not hide its race for that lock.
        let mut raced = Clock::default();
        let (mut touches, mut is_barrier) = (SmallVec::new(), false);
        for &effect in effects {
            match effect {
                Effect::Touch(location, touch) => {
                    let location = self.intern_location(location);
                    if touches.last() == Some(&(location, touch)) {
                        continue;
                    }
                    for conflicting in self.find_conflicting_steps(location, touch, thread, &clock)
                    {
                        self.add_backtrack_point(conflicting, thread);
                        raced.join(&self.path[conflicting as usize - 1].clock);
                    }
                    self.record_access(location, PastAccess { step, thread, touch: Some(touch) });
                    touches.push((location, touch));
                }
                Effect::Signal(location) => {
                    let location = self.intern_location(location);
                    self.record_access(location, PastAccess { step, thread, touch: None });
                }
                Effect::Await(location) => {
                    let location = self.intern_location(location) as usize;
                    let is_signal = |it: &&PastAccess| it.touch.is_none() && it.step < step;
                    for signal in self.histories[location].iter().filter(is_signal) {
                        clock.join(&self.path[signal.step as usize - 1].clock);
                    }
                }
                Effect::Spawn(child) => self.set_latest(child, step),
                Effect::Barrier => {
                    is_barrier = true;
                    let others = self.latest.iter().filter(|&&other| other < step);
                    others.filter_map(|&it| self.get_clock(it)).for_each(|it| clock.join(it));
                }
            }
        }
        clock.join(&raced);
        clock.set(thread, step);
        self.set_latest(thread, step);
        let node = &mut self.path[step as usize - 1];
        (node.clock, node.touches, node.is_barrier) = (clock, touches, is_barrier);
    }

    /// The steps on the path that conflict with an access and do not happen before it.
    #[inline]
    fn find_conflicting_steps(
        &self,
        location: u32,
        touch: Touch,
        thread: ThreadId,
        clock: &Clock,
    ) -> SmallVec<[u32; 8]> {
        let is_race = |past: &&PastAccess| {
            past.thread != thread
                && past.touch.is_some_and(|it| it.conflicts(touch))
                && clock.time(past.thread) < past.step
        };
        self.histories[location as usize].iter().filter(is_race).map(|past| past.step).collect()
    }

    /// Makes `thread` run before `step` in a later execution.
    fn add_backtrack_point(&mut self, step: u32, thread: ThreadId) {
        let node = &mut self.path[step as usize - 1];
        node.backtrack_set.0 |=
            if node.enabled.contains(thread) { Threads::only(thread).0 } else { node.enabled.0 };
    }

    fn record_access(&mut self, location: u32, past: PastAccess) {
        let history = &mut self.histories[location as usize];
        self.undo.push(Undo::History(location, History::from_slice(history)));
        // A write comes after all earlier touches, but a waiter may have yet to see the signals.
        let is_obsolete = |old: &PastAccess| match past.touch {
            Some(Touch::Write) => old.touch.is_some(),
            touch => old.touch == touch && old.thread == past.thread,
        };
        history.retain(|old| !is_obsolete(old));
        history.push(past);
    }

    /// Finds the conflicts of the accesses that this execution will not reach.
    fn check_summary_races(&mut self) {
        for index in 0..self.tail.len() {
            let FutureAccess { location, touch, threads } = self.tail[index];
            if self.histories[location as usize].is_empty() {
                continue;
            }
            for thread in threads.iter() {
                let unstarted = Clock::default();
                let clock = self.get_clock(self.latest[usize::from(thread)]).unwrap_or(&unstarted);
                for conflicting in self.find_conflicting_steps(location, touch, thread, clock) {
                    self.add_backtrack_point(conflicting, thread);
                }
            }
        }
    }

    /// Takes the last step off the path, and adds it and the tail to the summary of its point.
    fn pop_step(&mut self) {
        let Some(node) = self.path.last_mut() else { return };
        for undo in self.undo.drain(node.undo_from..).rev() {
            match undo {
                Undo::History(location, history) => self.histories[location as usize] = history,
                Undo::Latest(thread, step) => self.latest[usize::from(thread)] = step,
            }
        }
        let threads = Threads::only(node.chosen);
        if node.is_barrier {
            self.tail.clear();
            node.touches.clear();
        }
        let overwritten = |location| node.touches.contains(&(location, Touch::Write));
        self.tail.retain(|future| !overwritten(future.location));
        let create_access = |(location, touch)| FutureAccess { location, touch, threads };
        let own = node.touches.drain(..).map(create_access);
        if node.summary.is_empty() {
            std::mem::swap(&mut node.summary, &mut self.tail);
        }
        for future in self.tail.drain(..).chain(own) {
            let key = |it: &FutureAccess| (it.location, it.touch);
            match node.summary.binary_search_by_key(&key(&future), key) {
                Ok(index) => node.summary[index].threads.0 |= future.threads.0,
                Err(index) => node.summary.insert(index, future),
            }
        }
    }

    fn store_summary(&mut self, state: &Fingerprint) {
        if self.explored.len() + self.summary_size >= self.capacity {
            return;
        }

        let summary: SmallVec<[FutureAccess; 64]> =
            rename_threads(&self.tail, &state.rename).collect();
        let id = self.summary_ids.get(&*summary).copied().unwrap_or_else(|| {
            let (summary, id) =
                (Rc::<[FutureAccess]>::from(&*summary), self.summaries.len() as u32);
            self.summary_size += 2 + summary.len() / 2;
            self.summaries.push(summary.clone());
            self.summary_ids.insert(summary, id);
            id
        });
        self.explored.insert(state.hash, id);
    }

    fn load_summary(&mut self, state: &Fingerprint) -> bool {
        let Some(&id) = self.explored.get(&state.hash) else { return false };
        let mut original = state.rename.clone();
        (0..).zip(&state.rename).for_each(|(thread, &name)| original[usize::from(name)] = thread);

        self.tail.extend(rename_threads(&self.summaries[id as usize], &original));
        true
    }
}

fn rename_threads(
    summary: &[FutureAccess],
    rename: &[ThreadId],
) -> impl Iterator<Item = FutureAccess> {
    summary.iter().map(|it| FutureAccess { threads: it.threads.renamed(rename), ..*it })
}

impl Policy for Reduced {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<ThreadId> {
        if self.depth == self.path.len() {
            let machine = point.simulation.get_machine();
            self.record_step(&machine.effects);
            let enabled = point.enabled.without(machine.find_redundant_threads(point.enabled));
            let state = (enabled.len() > 1 && self.capacity > 0)
                .then(|| compute_fingerprint(point.simulation))
                .flatten();
            if state.as_ref().is_some_and(|state| self.load_summary(state)) {
                self.check_summary_races();
                return None;
            }
            let chosen = enabled.get_or_first(point.current())?;
            let (done_set, undo_from) = (Threads::only(chosen), self.undo.len());
            let summary = self.free_summaries.pop().unwrap_or_default();
            self.path.push(Node {
                enabled,
                done_set,
                chosen,
                state,
                summary,
                undo_from,
                ..Node::default()
            });
        }
        self.depth += 1;
        point.simulation.get_machine_mut().run.tracks_effects = self.depth == self.path.len();
        Some(self.path[self.depth - 1].chosen)
    }

    fn fingerprints(&self) -> bool {
        self.capacity > 0
    }

    fn finish(&mut self, point: &mut Point<'_>, is_complete: bool) {
        let machine = point.simulation.get_machine();
        self.record_step(&machine.effects);
        if is_complete {
            return;
        }
        // A step that ends the execution keeps every other thread from its next one.
        if let Some(node) = self.path.last_mut() {
            node.backtrack_set = node.enabled;
        }
        let mut blocked: Vec<_> = (machine.run.blocked.iter())
            .map(|&(thread, lock)| (self.intern_location(lock), thread))
            .collect();
        blocked.sort_unstable();
        for waiters in blocked.chunk_by(|a, b| a.0 == b.0) {
            let threads = Threads(waiters.iter().fold(0, |set, (_, thread)| set | 1 << thread));
            self.tail.push(FutureAccess { location: waiters[0].0, touch: Touch::Write, threads });
        }
        self.check_summary_races();
    }
}

impl Search for Reduced {
    fn advance(&mut self) -> bool {
        self.depth = 0;
        loop {
            self.pop_step();
            let Some(node) = self.path.last_mut() else { return false };
            if let Some(next) = node.backtrack_set.without(node.done_set).first() {
                node.done_set.insert(next);
                node.chosen = next;
                return true;
            }
            let Some(Node { state, summary, .. }) = self.path.pop() else { return false };
            self.free_summaries.push(std::mem::replace(&mut self.tail, summary));
            state.inspect(|state| self.store_summary(state));
        }
    }
}
