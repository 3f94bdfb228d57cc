//! Lets any of shuttle's schedulers choose the threads.

use archeck_reference::ThreadId;
use shuttle::scheduler::Scheduler;
use smallvec::SmallVec;

use super::Search;
use crate::policy::{Point, Policy};

/// A shuttle scheduler as a search. Call [`Search::advance`] before its first execution too, and run
/// it through shuttle's scheduler, which alone has the tasks.
pub struct External<S>(pub S);

impl<S: Scheduler> Policy for External<S> {
    fn choose(&mut self, point: &mut Point<'_>) -> Option<ThreadId> {
        if point.enabled.len() == 1 {
            return point.enabled.first();
        }
        let get_task = |thread: ThreadId| point.tasks.get(usize::from(thread)).copied();
        let enabled: SmallVec<[_; 8]> =
            point.enabled.iter().map(get_task).collect::<Option<_>>()?;
        let next = self.0.next_task(&enabled, Some(get_task(point.current)?.id()), false)?;
        Some(usize::from(next) as ThreadId)
    }
}

impl<S: Scheduler> Search for External<S> {
    fn advance(&mut self) -> bool {
        self.0.new_execution().is_some()
    }
}
