//! Minimized failures, and their files.

use std::fs;
use std::time::Duration;

use archeck_checker::minimize::{Reproducer, minimize};
use archeck_checker::{Builtin, End, Options, Runner, Scenario, Status, check};
use archeck_runtime::Defect;
use archeck_scenario::{FindingKind, NodeMut, Program, parse};

use super::{create_defect_campaign, run_campaign};

const LONG_TIMEOUT: Duration = Duration::from_secs(600);

fn minimize_source(source: &str, time: Duration) -> Reproducer {
    let report = check(&Builtin, &Scenario::parse(source).unwrap(), &Options::default());
    minimize(&Builtin, &parse(source).unwrap(), &report.findings[0], time).unwrap()
}

/// Whether `program` diverges with its `fault` directive, and passes the check without it.
fn diverges_only_with_defect(program: &Program) -> bool {
    let options = Options { time: LONG_TIMEOUT, ..Options::default() };
    let check_program =
        |program: &Program| Scenario::new(program).map(|it| check(&Builtin, &it, &options));
    let mut without_defect = program.clone();
    without_defect.directives.fault = None;
    check_program(program)
        .is_ok_and(|report| report.findings.iter().any(|it| it.kind == FindingKind::Divergence))
        && check_program(&without_defect)
            .is_ok_and(|report| report.status(None, &options) == Status::Passed)
}

fn remove_statement(program: &Program, mut index: usize) -> Program {
    let mut program = program.clone();
    program.walk_mut(|node| {
        if let NodeMut::Body(body) = node {
            let length = body.len();
            if index < length {
                body.remove(index);
            }
            index = index.wrapping_sub(length);
        }
    });
    program
}

#[test]
fn no_statement_and_no_decision_can_be_removed() {
    for defect in [Defect::RetainWithoutCas, Defect::WeakLoadSkipsRecheck, Defect::SpillDropsOne] {
        let mut campaign = create_defect_campaign(defect);
        campaign.settings.racy = false;
        campaign.minimize_time = LONG_TIMEOUT;
        let reproducer = run_campaign(&campaign).failures.remove(0).reproducer;
        assert!(reproducer.minimal);
        assert!(diverges_only_with_defect(&reproducer.program), "{}", reproducer.text);
        for index in 0..reproducer.program.statements() {
            let smaller = remove_statement(&reproducer.program, index);
            assert!(!diverges_only_with_defect(&smaller), "{}", reproducer.text);
        }
        let runner = Runner::new(&Builtin, &Scenario::parse(&reproducer.text).unwrap());
        for index in 0..reproducer.finding.schedule.decisions.len() {
            let mut schedule = reproducer.finding.schedule.clone();
            schedule.decisions.remove(index);
            match runner.follow(&schedule, reproducer.finding.heap).end {
                End::Clean => {}
                End::Found(finding) => assert_ne!(finding.kind, FindingKind::Divergence),
                end => panic!("{end:?} without decision {index} of\n{}", reproducer.text),
            }
        }
    }
}

#[test]
fn a_fault_of_the_program_keeps_its_kind() {
    let source = "strong other = new Object\nweak w = other\nglobal strong o = new Object\n\
                  repeat 9 { thread { use w; o = nil } }";
    let reproducer = minimize_source(source, LONG_TIMEOUT);
    assert_eq!(reproducer.finding.kind, FindingKind::OverRelease);
    assert!(reproducer.program.statements() <= 4, "{}", reproducer.text);
    for directive in ["layout ", "expect over-release", "heap ", "schedule "] {
        assert!(reproducer.text.contains(directive), "{}", reproducer.text);
    }
}

#[test]
fn an_edit_that_makes_the_program_nonterminating_is_rejected() {
    let source = "layout tiny-modern\nfault drain-stops-at-new-page
                  class A { dealloc { use autoreleased(a) } }\nglobal strong a = new A
                  pool { repeat 5 { use autoreleased(new A) } }";
    let reproducer = minimize_source(source, LONG_TIMEOUT);
    assert!(reproducer.minimal, "{}", reproducer.text);
    assert!(diverges_only_with_defect(&reproducer.program), "{}", reproducer.text);
}

#[test]
fn with_no_time_the_failure_is_unchanged_and_not_marked_minimal() {
    let reproducer = minimize_source("use nil\nassert nil != nil", Duration::ZERO);
    assert_eq!((reproducer.program.statements(), reproducer.minimal), (2, false));
}

#[test]
fn a_finding_that_does_not_replay_has_no_reproducer() {
    let finding = minimize_source("assert nil != nil", LONG_TIMEOUT).finding;
    assert!(minimize(&Builtin, &parse("use nil").unwrap(), &finding, LONG_TIMEOUT).is_none());
}

#[test]
fn saving_twice_leaves_one_file_and_overwrites_nothing() {
    let reproducer = minimize_source("assert nil != nil", LONG_TIMEOUT);
    let parent = tempfile::tempdir().unwrap();
    let directory = parent.path().join("new directory");
    let path = reproducer.save(&directory).unwrap();
    assert_eq!(reproducer.save(&directory).unwrap(), path);

    fs::write(&path, "// edited").unwrap();
    let second = reproducer.save(&directory).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), "// edited");
    assert_eq!(fs::read_to_string(second).unwrap(), reproducer.text);
    assert_eq!(directory.read_dir().unwrap().count(), 2);
}
