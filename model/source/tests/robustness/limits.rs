//! A program that wants unbounded time or memory ends at a limit or with a finding.

use archeck_base::FindingKind;
use archeck_objc::{End, Limit};
use archeck_source::testing::skip_without_clang;

use crate::{compile_sample, run_unit};

fn run_variant(variant: &str, max_steps: u64) -> End {
    let unit = compile_sample("unbounded.c", &[&format!("-D{variant}")]);
    run_unit(unit, max_steps).expect("the sample links").end
}

#[test]
fn unbounded_programs_reach_a_limit() {
    if skip_without_clang() {
        return;
    }
    for (variant, max_steps, limit) in [
        ("HUGE_ARRAY", u64::MAX, Limit::Memory),
        ("HUGE_ALLOCA", u64::MAX, Limit::Memory),
        ("HUGE_MALLOC", u64::MAX, Limit::Memory),
        ("EMPTY_LOOP", 200_000, Limit::Steps),
        ("ALLOCA_LOOP", 200_000, Limit::Steps),
        ("ARRAY_LOOP", 200_000, Limit::Steps),
        ("STRLEN_LOOP", 200_000, Limit::Steps),
    ] {
        assert_eq!(run_variant(variant, max_steps), End::CutShort(limit), "{variant}");
    }
}

#[test]
fn endless_recursion_and_huge_ranges_are_findings() {
    if skip_without_clang() {
        return;
    }
    for (variant, kind) in [
        ("RECURSION", FindingKind::Crash),
        ("CALLBACK_RECURSION", FindingKind::Crash),
        ("HUGE_MEMSET", FindingKind::OutOfBounds),
        ("HUGE_MEMCPY", FindingKind::OutOfBounds),
    ] {
        let end = run_variant(variant, u64::MAX);
        assert!(matches!(&end, End::Found(it) if it.kind == kind), "{variant}: {end:?}");
    }
}
