//! A trace records the correct counts, and tracing changes no outcome.

use std::collections::BTreeMap;

use archeck_checker::fuzz::Campaign;
use archeck_checker::language::tree::Heap;
use archeck_checker::reference::Callback::{Dealloc, DisposeHelper};
use archeck_checker::reference::Event;
use archeck_checker::trace::Action;
use archeck_checker::{Builtin, End, Runner, Scenario, Schedule, session};

#[test]
fn a_traced_count_ends_at_zero_and_tracing_changes_no_outcome() {
    let mut dealloc_count = 0;
    for trial in (0..300).map(|index| Campaign::default().trial(index)).filter(|it| it.legal) {
        let (program, schedule) = (&trial.program, Schedule::default());
        let runner = Runner::new(&Builtin, &Scenario::new(program).unwrap());
        let (untraced, traced) = session(|| {
            (runner.follow(&schedule, Heap::Quarantine), runner.replay(&schedule, Heap::Quarantine))
        });
        assert_eq!((untraced.end, traced.outcome.end), (End::Clean, End::Clean), "{program}");
        assert_eq!((untraced.steps, traced.trace.dropped), (traced.outcome.steps, 0), "{program}");

        let mut counts = BTreeMap::new();
        for step in &traced.trace.steps {
            match step.action {
                Action::Count { object, to, .. } => _ = counts.insert(object, to),
                Action::Event(Event::Enter(Dealloc(id) | DisposeHelper(id))) => {
                    assert_eq!(counts.get(&id), Some(&0), "{id:?} in\n{program}");
                    dealloc_count += 1;
                }
                _ => {}
            }
        }
    }
    assert!(dealloc_count > 300);
}
