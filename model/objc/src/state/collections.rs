//! Detects unordered accesses to one mutable array or string.

use archeck_base::FindingKind;
use archeck_engine::{Epoch, Location, Origin, Touch, digest};
use archeck_reference::{ObjectId, ThreadId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::State;
use crate::{Detail, Finding, locations};

/// For each shared collection, its last write and each thread's last read since.
pub type CollectionAccesses = FxHashMap<ObjectId, SmallVec<[Access; 2]>>;

#[derive(Clone, Copy, Debug)]
pub struct Access {
    thread: ThreadId,
    /// `None` while the thread waits at the scheduling point before the access.
    epoch: Option<Epoch>,
    is_write: bool,
    origin: Origin,
}

impl State {
    /// Describes an access that follows the next scheduling point, if it could race.
    pub fn begin_collection_access(&mut self, id: ObjectId, is_write: bool) -> Option<Access> {
        let thread = self.machine.current;
        let access = Access { thread, epoch: None, is_write, origin: self.get_origin() };
        let is_tracked =
            self.machine.is_concurrent() && self.machine.is_shared(self.objects[id].address);
        // The order that an opaque subject's calls give is unknown, so only overlap shows a race.
        if is_tracked && !self.is_transparent {
            self.run.collection_accesses.entry(id).or_default().push(access);
        }
        is_tracked.then_some(access)
    }

    pub fn check_collection_access(&mut self, id: ObjectId, access: Access) {
        let Access { thread, is_write, .. } = access;
        let accesses = self.run.collection_accesses.entry(id).or_default();
        let conflicting = accesses.iter().copied().find(|other| {
            other.thread != thread
                && (other.is_write || is_write)
                && other.epoch.is_none_or(|epoch| !self.machine.order.is_after(thread, epoch))
        });
        if self.is_transparent {
            accesses.retain(|other| !is_write && (other.is_write || other.thread != thread));
            accesses.push(Access { epoch: Some(self.machine.order.epoch(thread)), ..access });
        } else {
            accesses.retain(|other| other.thread != thread);
        }
        if let Some(other) = conflicting
            && self.applies_strict_rule()
        {
            self.report_collection_race(id, is_write, other);
        }
    }

    #[cold]
    fn report_collection_race(&mut self, id: ObjectId, is_write: bool, other: Access) {
        let describe = |is_write| if is_write { "mutates" } else { "reads" };
        let message = format!(
            "{} {} {} while {} {} it, with nothing to order them",
            self.get_thread_name(self.machine.current),
            describe(is_write),
            self.get_label(id),
            self.get_thread_name(other.thread),
            describe(other.is_write),
        );
        let Access { thread, is_write, origin, .. } = other;
        let finding = self.create_finding(FindingKind::CollectionRace, Some(id), message);
        self.machine.touch(Location::word(self.objects[id].slots), Touch::Write);
        self.machine.touch(locations::contents(Value::Object(id)), Touch::Write);
        let detail = Detail::ConflictingAccess {
            thread,
            span: origin.span,
            stack: self.get_stack(origin),
            is_write,
        };
        self.report_finding(Finding { detail, ..finding });
    }

    /// The epochs that later accesses must be ordered after, each with a name for a state's hash.
    pub fn iter_collection_epochs(&self) -> impl Iterator<Item = (u64, Epoch)> {
        self.run.collection_accesses.iter().flat_map(|(id, accesses)| {
            accesses.iter().filter_map(move |it| Some((digest((id, it.is_write)), it.epoch?)))
        })
    }
}
