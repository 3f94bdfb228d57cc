//! Writes the trace, and tracks each object's count as it goes. With no trace, none of it runs.

use std::collections::VecDeque;

use archeck_base::{AccessOrigin, Span};
use archeck_reference::{Callback, Event, Made, ObjectId, Slot, ThreadId, Value};
use archeck_runtime::{Isa, Layout, LockName, WORD, block, cell};
use rustc_hash::FxHashMap;

use super::State;
use super::contents::TimerTarget;
use super::objects::Phase;
use crate::LockId;
use crate::program::Shape;
use crate::trace::{Action, Operation, Pools, SideEntry, Step, Trace, Word};

/// A thread changes only the counts and entries of objects among the last few that it has named.
const RECENT_OBJECT_COUNT: usize = 6;

/// How many of a pool's newest entries, and of an array's first items, are tracked.
pub const TRACKED_ENTRY_COUNT: usize = 16;

#[derive(Default)]
pub struct Recorder {
    pub trace: Trace,
    counts: FxHashMap<ObjectId, RetainCountParts>,
    threads: FxHashMap<ThreadId, ThreadRecord>,
    has_mismatch: bool,
}

/// An object's count, and the part of it that each word or table was last seen to hold.
#[derive(Clone, Copy, Default)]
struct RetainCountParts {
    total: i64,
    inline: i64,
    header: i64,
    side: SideEntry,
    items: usize,
}

#[derive(Default)]
struct ThreadRecord {
    recent: VecDeque<ObjectId>,
    side_lock_count: u32,
    /// A spill or borrow changes the isa and the table, and shows as one change when it unlocks.
    deferred: Vec<(ObjectId, i64)>,
    pools: Pools,
    /// The callbacks that it is in, each with the source that it was entered from.
    callbacks: Vec<(Callback, (Span, AccessOrigin))>,
}

impl Recorder {
    pub fn watching(watched: Option<ObjectId>) -> Self {
        Self { trace: Trace { watched, ..Trace::default() }, ..Self::default() }
    }
}

impl State {
    /// Records the running thread's pools, if they have changed.
    #[cold]
    pub fn record_pools(&mut self, Pools { entries, below, parked }: Pools<usize>) {
        let identify = |bits| self.objects.identify(bits);
        let entries =
            entries.iter().map(|it| it.map(|(bits, releases)| (identify(bits), releases)));
        let pools = Pools { entries: entries.collect(), below, parked: identify(parked) };
        if self.get_thread_record().pools != pools {
            self.get_thread_record().pools = pools.clone();
            self.append_step(Action::Pools(Box::new(pools)));
        }
    }

    /// Records what the running thread changed in a side table that it has just unlocked.
    #[cold]
    pub fn record_side_table(&mut self, read_entry: impl Fn(usize) -> Option<SideEntry>) {
        for object in self.get_thread_record().recent.clone() {
            let Some(entry) = read_entry(self.objects[object].address) else { continue };
            let Some(parts) = self.recorder().counts.get_mut(&object) else { continue };
            let before = std::mem::replace(&mut parts.side, entry);
            if before != entry {
                self.append_step(Action::Table(object, entry));
                let get_count =
                    |it: SideEntry| it.record.count as i64 - i64::from(it.record.deallocating);
                // A deallocating object's record is simply erased.
                if entry.record.deallocating || !before.record.deallocating {
                    let change = get_count(entry) - get_count(before);
                    self.get_thread_record().deferred.push((object, change));
                }
            }
        }
        self.flush_counts();
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        self.run.recorder.is_some() && !self.has_ended()
    }

    /// Adds a step to the trace, if one is being kept.
    #[inline]
    pub fn record_action(&mut self, action: impl FnOnce(&Self) -> Option<Action>) {
        if self.is_recording()
            && let Some(action) = action(self)
        {
            self.record_step(action);
        }
    }

    #[cold]
    fn record_step(&mut self, action: Action) {
        let action = match action {
            Action::Event(
                Event::Read(Slot { owner, .. }, _) | Event::Write(Slot { owner, .. }, _),
            ) if self.objects[owner].phase == Phase::Freed => Action::FreedAccess(owner),
            _ => action,
        };
        self.track_items();
        let recent = &mut self.get_thread_record().recent;
        for object in action.objects() {
            recent.retain(|&known| known != object);
            recent.push_front(object);
        }
        recent.truncate(RECENT_OBJECT_COUNT);
        match self.recorder().trace.layout {
            Some(layout) => {
                self.record_initial_isa(&action);
                self.append_step(action.clone());
                self.track_words(&action, layout);
            }
            None => {
                self.track_model_counts(&action);
                self.append_step(action.clone());
            }
        }
        self.track_lifetimes(&action);
        match action {
            Action::Event(Event::Enter(callback)) => {
                let source = self.get_source();
                self.get_thread_record().callbacks.push((callback, source));
            }
            Action::Event(Event::Leave(_)) => _ = self.get_thread_record().callbacks.pop(),
            Action::Event(Event::Return(_)) => {
                if let Some(mismatch) = self.find_first_mismatch() {
                    self.recorder().has_mismatch = true;
                    self.append_step(mismatch);
                }
            }
            _ => {}
        }
    }

    fn track_items(&mut self) {
        for object in self.get_thread_record().recent.clone() {
            let owner = Value::Object(object);
            let timer = self.contents.get::<TimerTarget>(owner).map(|it| it.target);
            let items = timer.filter(|&it| it != Value::Nil).into_iter();
            let items = items.chain(self.contents.get_items(owner));
            let items: Vec<_> = items.take(TRACKED_ENTRY_COUNT).collect();
            let held = items.len();
            let Some(parts) = self.recorder().counts.get_mut(&object) else { continue };
            let known = std::mem::replace(&mut parts.items, held);
            for index in known.min(held)..known.max(held) {
                let item = items.get(index).copied().unwrap_or_default();
                self.append_step(Action::Item(object, index, item));
            }
        }
    }

    /// A wrong count usually shows long after the call that went wrong. This finds that call.
    fn find_first_mismatch(&mut self) -> Option<Action> {
        let recorder = self.recorder();
        let object = recorder.trace.watched.filter(|_| !recorder.has_mismatch)?;
        let runtime = recorder.trace.layout.and(recorder.counts.get(&object))?.total;
        let calls =
            self.machine.run.alive.iter().map(|it| self.threads[usize::from(it)].calls.len());
        if calls.sum::<usize>() > 1 {
            return None;
        }
        let count = self.judge.count(object).filter(|it| it.least == it.most && it.least > 0)?;
        let model = Some(count.least as i64).filter(|&model| model != runtime)?;
        Some(Action::CountMismatch { object, runtime, model })
    }

    fn track_lifetimes(&mut self, action: &Action) {
        let (object, total) = match *action {
            Action::Event(Event::Made(object, Made::Instance(_))) => (object, 1),
            Action::Event(Event::Enter(Callback::CopyHelper { to, .. })) => {
                (to, 1 + i64::from(self.program.is_cell(self.objects[to].shape)))
            }
            Action::Event(Event::Freed(object)) => {
                self.recorder().counts.remove(&object);
                return;
            }
            _ => return,
        };
        let parts = RetainCountParts { total, inline: total, header: 1, ..Default::default() };
        self.recorder().counts.insert(object, parts);
    }

    /// An instance's first isa was written before it had a name.
    fn record_initial_isa(&mut self, action: &Action) {
        if let Action::Event(Event::Made(object, Made::Instance(_))) = *action {
            let bits =
                self.machine.read_untracked(self.objects[object].address).unwrap_or(0) as u64;
            let (operation, word) = (Operation::Store(None), Word::Isa(object));
            self.append_step(Action::Access { operation, word, bits, value: None });
        }
    }

    /// Reads counts from the words that the built-in runtime writes.
    fn track_words(&mut self, action: &Action, layout: &Layout) {
        match *action {
            Action::Lock(LockId::Runtime(LockName::SideTable(_))) => {
                self.get_thread_record().side_lock_count += 1
            }
            Action::Unlock(LockId::Runtime(LockName::SideTable(_))) => {
                self.get_thread_record().side_lock_count =
                    self.get_thread_record().side_lock_count.saturating_sub(1);
            }
            Action::Access {
                operation: Operation::Store(_) | Operation::Swap(_),
                word: word @ (Word::Isa(object) | Word::Other(object, _)),
                bits,
                ..
            } => {
                let shape = self.objects[object].shape;
                let flags = if self.program.is_cell(shape) { cell::FLAGS } else { block::FLAGS };
                let Some(parts) = self.recorder().counts.get_mut(&object) else { return };
                let (part, count) = match (shape, word) {
                    (Shape::Record(_), Word::Other(_, offset)) if offset == flags as isize => {
                        (&mut parts.inline, (bits & block::COUNT_MASK) / 2)
                    }
                    (Shape::Record(_), _) => return,
                    (_, Word::Isa(_)) => {
                        let isa = Isa::new(bits, layout);
                        let is_deallocating = isa.is_deallocating() && !layout.is_modern();
                        (&mut parts.inline, isa.count(0) - u64::from(is_deallocating))
                    }
                    // A header word has the count less one above two flags, the higher for deallocating.
                    (_, Word::Other(_, offset)) if offset == -(WORD as isize) => {
                        (&mut parts.header, (bits >> 2) + 1 - (bits >> 1 & 1))
                    }
                    _ => return,
                };
                let change = count as i64 - std::mem::replace(part, count as i64);
                self.get_thread_record().deferred.push((object, change));
                self.flush_counts();
            }
            _ => {}
        }
    }

    /// Takes counts from the model, for a runtime whose words cannot be decoded.
    fn track_model_counts(&mut self, action: &Action) {
        let Action::Event(Event::Return(_) | Event::Enter(_)) = action else { return };
        let mut objects = self.get_thread_record().recent.clone();
        objects.extend(self.recorder().trace.watched);
        for object in objects {
            let count = self.judge.count(object).filter(|it| it.least == it.most);
            if let (Some(count), Some(parts)) = (count, self.recorder().counts.get(&object)) {
                let change = count.least as i64 - parts.total;
                self.change_count(object, change);
            }
        }
    }

    fn flush_counts(&mut self) {
        if self.get_thread_record().side_lock_count > 0 {
            return;
        }
        let mut deferred = std::mem::take(&mut self.get_thread_record().deferred);
        deferred.sort_by_key(|(object, _)| *object);
        for changes in deferred.chunk_by(|a, b| a.0 == b.0) {
            self.change_count(changes[0].0, changes.iter().map(|(_, change)| change).sum());
        }
    }

    fn change_count(&mut self, object: ObjectId, change: i64) {
        if let Some(parts) = self.recorder().counts.get_mut(&object).filter(|_| change != 0) {
            let from = parts.total;
            parts.total += change;
            self.append_step(Action::Count { object, from, to: from + change });
        }
    }

    fn append_step(&mut self, action: Action) {
        let (thread, depth) = (self.machine.current, self.thread().calls.len() as u32);
        let (call, (span, origin)) = (self.get_running_call(), self.get_source());
        let callback = self.get_thread_record().callbacks.last().map(|(callback, _)| *callback);
        let stack = self.get_stack(self.get_origin());
        let trace = &mut self.recorder().trace;
        let number = trace.dropped + trace.steps.len() as u64;
        trace.push(Step { number, thread, span, stack, origin, depth, call, callback, action });
    }

    /// What a compiler adds to a dealloc or a block's copy belongs to the statement that caused it.
    fn get_source(&mut self) -> (Span, AccessOrigin) {
        let own = self.get_instruction_source(self.machine.current);
        let callback = self.get_thread_record().callbacks.last();
        callback.filter(|_| own.1 == AccessOrigin::Cleanup).map_or(own, |(_, caller)| *caller)
    }

    fn recorder(&mut self) -> &mut Recorder {
        self.run.recorder.as_mut().expect("a trace is being kept")
    }

    fn get_thread_record(&mut self) -> &mut ThreadRecord {
        let thread = self.machine.current;
        self.recorder().threads.entry(thread).or_default()
    }
}
