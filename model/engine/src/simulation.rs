//! What the engine needs from the code that runs on it.

use archeck_reference::ThreadId;

use crate::hash::Digest;
use crate::machine::Machine;
use crate::order::Epoch;

/// The whole state of an execution: a [`Machine`], and whatever its threads compute.
pub trait Simulation {
    fn get_machine(&self) -> &Machine;
    fn get_machine_mut(&mut self) -> &mut Machine;

    /// Whether a thread in [`Wait::Condition`](crate::machine::Wait::Condition) can run.
    fn is_ready(&self, thread: ThreadId) -> bool;
    /// No thread can run. This must end some thread's wait, or stop the machine.
    fn resolve_stall(&mut self);
    /// The running thread could have continued, and another was chosen.
    fn record_preemption(&mut self);

    /// Whether the hashes below cover all the state. If not, searches cache no states.
    fn is_hashable(&self) -> bool;
    /// Hashes a live thread's local state, which must not depend on the thread's number.
    fn hash_thread(&self, thread: ThreadId, hash: &mut Digest);
    /// Hashes all other state, with thread `t` renamed to `rename[t]`.
    fn hash_shared_state(&mut self, rename: &[ThreadId]) -> u64;
    /// Visits each epoch that a later access must be ordered after, with a unique name.
    fn visit_epochs(&self, visit: &mut dyn FnMut(u64, Epoch));
}
