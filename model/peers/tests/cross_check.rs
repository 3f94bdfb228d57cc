//! Compares the search with shuttle's, which shares no scheduling point or interpreter with it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use archeck_checker::{Builtin, Options, Scenario, check};
use archeck_peers::{Kind, Shuttle, Workload};

#[test]
fn a_weak_load_against_the_last_release_has_the_outcomes_that_shuttles_dfs_finds() {
    let expected = Arc::new(Mutex::new(BTreeSet::new()));
    let outcomes = expected.clone();
    let run_workload = move || {
        let loaded = Workload(Kind::Weak, 1).run::<Shuttle>();
        outcomes.lock().unwrap().insert(loaded);
    };
    shuttle::check_dfs(run_workload, None);

    let can_load = |loaded: &usize| {
        let source = format!(
            "layout tiny-modern
             global manual o = new Object; global weak w = o; global scalar loaded = 0
             thread {{ release o }}
             thread {{ strong t = w; if t != nil {{ loaded = loaded + 1 }} }}
             join; assert loaded != {loaded}"
        );
        let report = check(&Builtin, &Scenario::parse(&source).unwrap(), &Options::default());
        assert!(report.exhaustive || !report.findings.is_empty());
        !report.findings.is_empty()
    };
    let actual: BTreeSet<_> = (0..=2).filter(can_load).collect();
    assert_eq!(actual, *expected.lock().unwrap());
    assert_eq!(actual, [0, 1].into());
}
