//! A hash of everything that the rest of an execution can depend on.
//!
//! Symmetric threads are first sorted into a canonical order. Happens-before is hashed as which
//! threads are ordered after which epoch, and not as raw clocks.

use archeck_reference::ThreadId;
use smallvec::SmallVec;

use crate::hash::{Digest, digest};
use crate::machine::Machine;
use crate::order::{Clock, Epoch};
use crate::simulation::Simulation;
use crate::thread_set::Threads;

/// A state's hash, which is equal for states that differ only in the numbers of symmetric threads.
#[derive(Clone, Debug)]
pub(crate) struct Fingerprint {
    pub hash: u64,
    /// Each thread's number in the state that `hash` stands for.
    pub rename: SmallVec<[ThreadId; 8]>,
}

/// An epoch that a later access must be ordered after, and that some live thread is not yet.
#[derive(Clone, Copy, PartialEq, Eq)]
struct PendingEpoch {
    /// A hash of its name, and of the locks and words whose clocks include it.
    signature: u64,
    /// The threads that are after it now, would be after an acquire fence, and were at a release fence.
    threads: [Threads; 3],
}

type PendingEpochs = SmallVec<[PendingEpoch; 8]>;

pub(crate) fn compute_fingerprint(simulation: &mut dyn Simulation) -> Option<Fingerprint> {
    if !simulation.is_hashable() {
        return None;
    }
    let mut epochs = collect_pending_epochs(simulation.get_machine_mut());
    let machine = simulation.get_machine();
    simulation.visit_epochs(&mut |name, epoch| epochs.extend(describe_epoch(machine, name, epoch)));
    let thread_hashes: SmallVec<[u64; 8]> =
        (0..machine.run.started_count as ThreadId).map(|it| hash_thread(simulation, it)).collect();
    let rename = find_canonical_order(machine, &thread_hashes, &epochs);

    let threads = thread_hashes.iter().zip(&rename).map(digest);
    let epochs = (epochs.iter())
        .map(|epoch| digest((epoch.signature, epoch.threads.map(|it| it.renamed(&rename)))));
    let locks = machine.locks.used.iter().filter(|(_, lock)| lock.contents_hash != 0);
    let locks = locks.map(|(key, lock)| digest((key, lock.contents_hash)));
    let sets = (threads.chain(epochs).chain(locks).fold(0, u64::wrapping_add), machine.heap.hash);
    Some(Fingerprint { hash: digest((sets, simulation.hash_shared_state(&rename))), rename })
}

fn find_canonical_order(
    machine: &Machine,
    thread_hashes: &[u64],
    epochs: &[PendingEpoch],
) -> SmallVec<[ThreadId; 8]> {
    let mut rename: SmallVec<_> = (0..thread_hashes.len() as ThreadId).collect();
    let is_symmetric = |&id: &ThreadId| {
        let thread = &machine.threads[usize::from(id)];
        thread.symmetry_class.is_some() && !machine.is_asymmetric(thread)
    };
    let numbers: SmallVec<[ThreadId; 8]> = rename.iter().copied().filter(is_symmetric).collect();
    let get_sort_key = |&thread: &ThreadId| {
        let epochs = (epochs.iter())
            .map(|epoch| digest((epoch.signature, epoch.threads.map(|it| it.contains(thread)))));
        (thread_hashes[usize::from(thread)], epochs.fold(0, u64::wrapping_add), thread)
    };
    let mut sorted: SmallVec<[_; 8]> = numbers.iter().map(get_sort_key).collect();
    sorted.sort_unstable();
    for ((.., thread), number) in sorted.into_iter().zip(numbers) {
        rename[usize::from(thread)] = number;
    }
    rename
}

fn hash_thread(simulation: &dyn Simulation, id: ThreadId) -> u64 {
    let machine = simulation.get_machine();
    if !machine.run.alive.contains(id) {
        return 0;
    }
    let (thread, mut hash) = (&machine.threads[usize::from(id)], Digest::default());
    hash.add((thread.wait, thread.has_begun, &thread.frames, machine.heap.get_freed_sizes(id)));
    if machine.is_asymmetric(thread) {
        hash.add((thread.symmetric_predecessor, thread.has_locked));
    }
    let held = machine.locks.held.iter().filter(|held| held.owner == id);
    hash.add(held.map(|held| digest((held.key, held.reentry_count))).fold(0, u64::wrapping_add));
    simulation.hash_thread(id, &mut hash);
    hash.finish()
}

/// Also stops tracking the allocations that have no pending epoch.
fn collect_pending_epochs(machine: &mut Machine) -> PendingEpochs {
    let mut pending = PendingEpochs::new();
    let mut addresses = std::mem::take(&mut machine.order.tracked_allocations);
    addresses.retain(|&address| {
        let allocation =
            machine.heap.allocation(machine.heap.find(address).expect("it was allocated"));
        let releases = allocation.releases.iter().map(|&epoch| (true, epoch));
        let published = allocation.is_live.then_some((false, allocation.published));
        let start = pending.len();
        for (is_release, epoch) in releases.chain(published) {
            let epoch = describe_epoch(machine, digest((address, is_release)), epoch);
            pending.extend(epoch.filter(|it| !pending[start..].contains(it)));
        }
        pending.len() > start
    });
    machine.order.tracked_allocations = addresses;
    for word in &machine.order.words {
        let store = word.store.filter(|store| store.is_zeroing || store.is_plain);
        pending.extend(store.and_then(|it| describe_epoch(machine, word.address as u64, it.epoch)));
    }
    pending
}

/// Gives nothing if every live thread is ordered after `epoch`.
fn describe_epoch(machine: &Machine, name: u64, epoch: Epoch) -> Option<PendingEpoch> {
    let includes = |clock: &Clock| clock.is_after(epoch);
    let mut threads = [Threads::default(); 3];
    for id in machine.run.alive.iter() {
        let clocks = &machine.order.threads[usize::from(id)];
        let is_after = includes(&clocks.now);
        let tests = [is_after, !is_after && includes(&clocks.unacquired), includes(&clocks.fenced)];
        for (set, _) in threads.iter_mut().zip(tests).filter(|(_, holds)| *holds) {
            set.insert(id);
        }
    }
    if threads[0] == machine.run.alive {
        return None;
    }
    let words = machine.order.words.iter().filter_map(|word| {
        let (released, stored) = (includes(&word.released), includes(&word.stored));
        let is_nonatomic = word.store.is_some_and(|it| it.is_nonatomic);
        (released || stored).then(|| digest((word.address, released, stored, is_nonatomic)))
    });
    let locks = machine.locks.used.iter().filter(|(_, lock)| includes(&lock.clock));
    let holders = words.chain(locks.map(|(key, _)| digest(key))).fold(0, u64::wrapping_add);
    Some(PendingEpoch { signature: digest((name, holders)), threads })
}
