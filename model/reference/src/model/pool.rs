//! Autorelease pools and the return-value handshake.

use std::collections::BTreeMap;

use super::{Misuse, Outcome, Phase, Step, StepError, Transition, misuse};
use crate::shared::{Map, hash};
use crate::{FaultKind, Latitude, ObjectId, Profile, Scheme, Site, Value};

/// How many entries the modern scheme searches for one to coalesce with.
const COALESCING_WINDOW: usize = 4;
/// The most releases that one entry can hold.
const MAX_RELEASES: u32 = 1 << 16;

/// One thread's pools.
#[derive(Clone, Debug, Default)]
pub struct Pool {
    /// By position, from 0.
    entries: Map<u32, Entry>,
    /// A returned value that its caller may still claim.
    parked: Option<(ObjectId, Site)>,
    /// The releases in `entries`, by object, so that the judge need not search for them.
    pending_releases: Map<ObjectId, u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Entry {
    /// The start of the pool with this name.
    Boundary(u64),
    Releases(ObjectId, u32),
    /// Counts that the pool may or may not hold. Deferring that choice until the object's lifetime
    /// depends on it saves the judge a state for each combination.
    Uncertain(ObjectId, u32),
}

impl Pool {
    pub fn is_empty(&self) -> bool {
        self.parked.is_none() && self.entries.is_empty()
    }

    pub fn digest(&self) -> u64 {
        hash((self.entries.digest(), self.parked))
    }

    /// The most times that draining every pool can release the object.
    pub fn count_pending_releases(&self, id: ObjectId) -> u64 {
        let parked = self.parked.is_some_and(|(parked, _)| parked == id);
        self.pending_releases.get(id).copied().unwrap_or(0) + u64::from(parked)
    }

    /// The objects that draining every pool would release.
    pub(super) fn objects(&self) -> impl Iterator<Item = ObjectId> {
        let pooled = self.pending_releases.from(ObjectId::FIRST).map(|(id, _)| id);
        pooled.chain(self.parked.map(|(id, _)| id))
    }

    pub fn len(&self) -> u32 {
        self.entries.last().map_or(0, |(position, _)| position + 1)
    }

    fn newest_first(&self) -> impl Iterator<Item = (u32, Entry)> {
        (0..self.len()).rev().filter_map(|index| Some((index, *self.entries.get(index)?)))
    }

    fn push(&mut self, entry: Entry) {
        self.entries.insert(self.len(), entry);
    }

    fn adjust_pending(&mut self, id: ObjectId, change: i64) {
        match self.pending_releases.get(id).unwrap_or(&0).saturating_add_signed(change) {
            0 => _ = self.pending_releases.remove(id),
            pending_releases => self.pending_releases.insert(id, pending_releases),
        }
    }

    /// A coalesced entry moves to the top, and those above it move down.
    fn add(&mut self, id: ObjectId, profile: &Profile) {
        self.adjust_pending(id, 1);
        let Some((found, releases)) = self.find_coalescible(id, profile) else {
            return self.push(Entry::Releases(id, 1));
        };
        let top = self.len() - 1;
        for index in found..top {
            if let Some(&above) = self.entries.get(index + 1) {
                self.entries.insert(index, above);
            }
        }
        self.entries.insert(top, Entry::Releases(id, releases + 1));
    }

    fn find_coalescible(&self, id: ObjectId, profile: &Profile) -> Option<(u32, u32)> {
        if profile.scheme == Scheme::Classic {
            return None;
        }
        for (index, entry) in self.newest_first().take(COALESCING_WINDOW) {
            match entry {
                _ if index.is_multiple_of(profile.pool_page_entries) => break,
                Entry::Boundary(_) => break,
                Entry::Releases(it, n) if it == id && n < MAX_RELEASES => return Some((index, n)),
                _ => {}
            }
        }
        None
    }
}

impl Transition<'_> {
    /// The thread's pools, with any parked value moved into them.
    fn pool(&mut self) -> &mut Pool {
        let profile = self.profile;
        let pool = &mut self.thread_mut().pool;
        if let Some((id, _)) = pool.parked.take() {
            pool.add(id, profile);
        }
        pool
    }

    /// Parks the value for its caller if there is a `site`, and otherwise pools it.
    pub fn autorelease(&mut self, value: Value, site: Option<Site>) -> Outcome {
        let Some((id, object)) = self.touch(value)? else { return Ok(()) };
        let profile = self.profile;
        if object.is_count_ignored(profile) {
            self.object_mut(id)?.count = object.count.saturating_sub(1);
        } else if let Some(site) = site {
            self.pool().parked = Some((id, site));
        } else {
            self.pool().add(id, profile);
        }
        Ok(())
    }

    pub fn claim(&mut self, value: Value, site: Site, retained: bool) {
        let parked = &mut self.thread_mut().pool.parked;
        let hit = parked.take_if(|it| (Value::Object(it.0), it.1) == (value, site)).is_some();
        if hit && self.profile.handshake == Latitude::Loose {
            self.add_uncertain_count(value);
        }
        match (hit, retained) {
            (true, false) => self.push([Step::Release(value)]),
            (false, true) => self.push([Step::Retain(value)]),
            _ => {}
        }
    }

    /// Notes that the runtime may have retained and autoreleased the value.
    pub fn add_uncertain_count(&mut self, value: Value) {
        if let Value::Object(id) = value
            && let Some(object) = self.state.objects.get_mut(id)
            && object.kind.is_counted()
            && object.phase == Phase::Live
        {
            object.uncertain_count += 1;
            self.pool().push(Entry::Uncertain(id, 1));
            self.pool().adjust_pending(id, 1);
        }
    }

    pub fn push_pool(&mut self, name: u64, kept: bool) {
        let position = self.pool().len();
        self.pool().push(Entry::Boundary(name));
        if kept {
            self.state.kept_pools.insert(name, position);
        }
    }

    pub fn pop_pool(&mut self, name: u64) -> Outcome {
        let open = self.pool().newest_first().find(|&(_, entry)| entry == Entry::Boundary(name));
        if let Some((position, _)) = open {
            self.push([Step::Drain(Some((position, name)))]);
            return Ok(());
        }
        // A token is only a position, so a stale one can match the pool that is now at that index.
        let position = self.state.kept_pools.get(name).copied();
        let is_invalid = position.is_some_and(|index| {
            index > 0 && !matches!(self.pool().entries.get(index), Some(Entry::Boundary(_)))
        });
        let must_trap = is_invalid && self.profile.traps_bad_pops;
        Err(StepError::Misuse(Misuse { kind: FaultKind::BadPoolPop, object: None, must_trap }))
    }

    /// The top is looked up afresh for each entry, so what a dealloc autoreleases is drained too.
    pub fn drain(&mut self, target: Option<(u32, u64)>) -> Outcome {
        let order = self.profile.drain_order;
        let pool = self.pool();
        if let Some((index, name)) = target
            && pool.entries.get(index) != Some(&Entry::Boundary(name))
        {
            // A dealloc has popped the very pool that was releasing it.
            return Err(misuse(FaultKind::BadPoolPop, None));
        }
        let boundary = target.map(|(index, _)| index);
        let start = boundary.map_or(0, |index| index + 1);
        if order == Latitude::Loose && pool.len() > start {
            self.push([Step::ChooseEntry { start }, Step::Drain(target)]);
            self.make_uncertain_from(start);
            return Ok(());
        }
        let Some((position, entry)) = pool.entries.last() else { return Ok(()) };
        pool.entries.remove(position);
        match entry {
            Entry::Boundary(_) if Some(position) == boundary => {}
            Entry::Boundary(_) => self.push([Step::Drain(target)]),
            Entry::Releases(id, times) => {
                pool.adjust_pending(id, -i64::from(times));
                self.push([Step::Drain(target)]);
                self.release_times(id, times);
            }
            Entry::Uncertain(id, count) => {
                pool.adjust_pending(id, -i64::from(count));
                self.push([Step::Resolve(id, count), Step::Drain(target)]);
            }
        }
        Ok(())
    }

    /// In a drain of any order, each count may or may not have been released yet. So the entries
    /// from `start` up become uncertain, one entry for each object.
    fn make_uncertain_from(&mut self, start: u32) {
        let pool = self.pool();
        let mut held = BTreeMap::<ObjectId, [u32; 2]>::new();
        for position in start..pool.len() {
            match pool.entries.remove(position) {
                Some(Entry::Releases(id, times)) => held.entry(id).or_default()[0] += times,
                Some(Entry::Uncertain(id, count)) => held.entry(id).or_default()[1] += count,
                _ => {}
            }
        }
        for (id, [releases, count]) in held {
            self.pool().push(Entry::Uncertain(id, releases + count));
            if releases > 0 {
                self.push([Step::MakeUncertain(id, releases)]);
            }
        }
    }

    /// Chooses the uncertain entry whose object is deallocated next. Choice 0 resolves them all.
    pub fn choose_entry(&mut self, start: u32, choice: u32) {
        let indexes =
            if choice == 0 { start..self.pool().len() } else { start + choice - 1..start + choice };
        for position in indexes {
            let pool = self.pool();
            match pool.entries.get(position).copied() {
                Some(Entry::Uncertain(id, count)) => {
                    pool.entries.remove(position);
                    pool.adjust_pending(id, -i64::from(count));
                    let step =
                        if choice == 0 { Step::Resolve(id, count) } else { Step::ReleaseLast(id) };
                    self.push([step]);
                }
                Some(Entry::Releases(id, _)) if choice > 0 => self.push([Step::ReleaseLast(id)]),
                _ => {}
            }
        }
    }

    /// Puts back the releases for which an object has no count, to be a fault once it has died.
    pub fn defer_releases(&mut self, id: ObjectId, times: u32) {
        if times > 0 {
            self.pool().push(Entry::Releases(id, times));
            self.pool().adjust_pending(id, times.into());
        }
    }
}
