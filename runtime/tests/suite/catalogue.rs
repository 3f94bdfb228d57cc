//! The names of defects and marks.

use std::collections::BTreeSet;

use archeck_runtime::{Defect, Mark};

#[test]
fn each_defect_parses_back_from_its_name() {
    for &defect in Defect::ALL {
        assert_eq!(defect.to_string().parse(), Ok(defect));
        assert!(defect.name().bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-'));
    }
}

#[test]
fn an_unknown_defect_is_named_in_the_error() {
    let error = "no-such".parse::<Defect>().unwrap_err();
    assert_eq!(error.to_string(), r#"no defect is named "no-such""#);
}

#[test]
fn no_two_marks_share_a_name() {
    let names: BTreeSet<_> = Mark::ALL.iter().map(|mark| mark.name()).collect();
    assert_eq!(names.len(), Mark::ALL.len());
}

#[test]
fn each_defect_has_a_distinct_effect() {
    let effects: BTreeSet<_> = Defect::ALL.iter().map(|defect| defect.effect()).collect();
    assert_eq!(effects.len(), Defect::ALL.len());
}

#[test]
fn a_defect_has_an_origin() {
    assert_eq!(Defect::BorrowWritesStaleIsa.origin(), "objc4-647, fixed in 680");
    assert_eq!(Defect::RetainWithoutCas.origin(), "a likely mistake");
}

#[test]
fn a_defect_that_needs_stale_reads_says_so() {
    for defect in Defect::ALL {
        assert_eq!(defect.effect().ends_with("(needs stale reads)"), defect.needs_stale_reads());
    }
}
