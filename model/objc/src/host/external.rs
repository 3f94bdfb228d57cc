//! What a subject needs of the machine if its memory is its own, as a C library's is.

use std::sync::atomic::Ordering::Relaxed;

use archeck_base::Heap;
use archeck_engine::{Location, Mode, Touch, Wait};

use super::Host;
use crate::entry_points::get_object;
use crate::trace::{Action, Operation};
use crate::{Breach, End, locations};

impl Host {
    /// Whether the execution has ended, and its threads only unwind.
    pub fn has_ended(&self) -> bool {
        self.state().has_ended()
    }

    /// Whether the running call is past its timeout.
    #[inline]
    pub fn has_timed_out(&self) -> bool {
        self.0.scheduler.watch.has_expired()
    }

    /// Whether a second thread has ever started.
    pub fn is_concurrent(&self) -> bool {
        self.state().machine.is_concurrent()
    }

    /// Declares that the subject allocates for itself, and gives the policy that it is to follow.
    pub fn use_external_heap(&self) -> Heap {
        let heap = &mut self.state().machine.heap;
        heap.could_reuse = true;
        heap.policy
    }

    /// A scheduling point before an access to the subject's own memory.
    pub fn yield_before_access(&self, address: usize) {
        self.yield_and_touch(Location::named(address), Touch::Write);
    }

    /// Orders an atomic access that the subject has made to its own memory. If that changed part
    /// of an object, `changed` is the object's address and the new bits.
    pub fn order_access(
        &self,
        address: usize,
        operation: Operation,
        changed: Option<(usize, u64)>,
    ) {
        let state = &mut *self.state();
        let (thread, origin) = (state.machine.current, state.get_origin());
        if let Some((object, bits)) = changed
            && let Some(id) = get_object(state.objects.identify(object))
        {
            let word = state.objects[id].classify_word(id, address);
            state.record_action(|_| Some(Action::Access { operation, word, bits, value: None }));
            if let Operation::Swap(order) = operation
                && state.is_only_releasing(id)
            {
                let releases = state.run.external.releases.entry(id).or_default();
                releases.retain(|it| it.thread != thread);
                releases.push(state.machine.order.get_released_epoch(thread, order));
            }
        }
        let word = (state.run.external.words.entry(address).or_default(), address);
        let (clocks, get_mode) =
            (&mut state.machine.order, |it: Option<_>| Mode::Atomic(it.unwrap_or(Relaxed)));
        match operation {
            Operation::Swap(order) => clocks.update(thread, word, order),
            Operation::Store(order) => clocks.store(thread, word, get_mode(order), false, origin),
            Operation::Load(order) => clocks.load(thread, *word.0, get_mode(order)),
            Operation::FailedSwap => clocks.load(thread, *word.0, get_mode(None)),
        }
    }

    /// One iteration of a busy wait, which lasts until [`Host::wake_spinners`] or until nothing else
    /// can run.
    pub fn spin(&self) {
        self.wait_in_subject(Wait::Spin);
    }

    /// Lets the spinning threads test their conditions again.
    pub fn wake_spinners(&self) {
        self.state().machine.wake_waiters(Wait::Spin);
    }

    /// Waits for a [`Host::wake`] with the same key.
    pub fn sleep(&self, key: usize) {
        self.wait_in_subject(Wait::Wake(key));
    }

    /// Wakes every thread that sleeps on a key.
    pub fn wake(&self, key: usize) {
        self.state().machine.wake_waiters(Wait::Wake(key));
    }

    fn wait_in_subject(&self, wait: Wait) {
        if !self.yield_until(wait, locations::SUBJECT) {
            self.abort();
        }
    }

    /// The runtime broke one of the machine's rules. `description` completes "the runtime ...".
    pub fn report_breach(&self, breach: Breach, description: String) -> ! {
        self.state().report_breach(breach, None, &description);
        self.abort()
    }

    /// The runtime accessed the freed object that was at `address`. `describe` is given its label.
    pub fn report_freed_access(&self, address: usize, describe: impl FnOnce(&str) -> String) -> ! {
        let mut state = self.state();
        match get_object(state.objects.identify(address)) {
            Some(id) => state.report_freed_access(id, describe),
            None => state.report_breach(Breach::Memory, None, &describe("memory of its own")),
        }
        self.abort()
    }

    /// Unwinds the subject if the execution has ended or its budget is spent.
    pub fn abort_if_ended(&self) {
        let mut state = self.state();
        if state.budget.is_exhausted() {
            state.end_execution(End::Abandoned);
        }
        if state.has_ended() {
            self.abort();
        }
    }
}
