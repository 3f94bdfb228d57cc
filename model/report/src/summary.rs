//! What a check concluded, and how much it covered.

use archeck_base::{Expectation, Heap, Timing};

use crate::Source;
use crate::compiled::format_inline_stack;
use crate::style::{format_count, format_number};
use archeck_objc::{
    Assumptions, Bounds, Coverage, Limit, MAX_OVERLAPPING_CALLS, Report, Variant, limits,
};

/// How many races get a note of their own.
const MAX_RACE_NOTES: usize = 4;
/// With more passes than this, all but the first are summed up.
const MAX_LISTED_PASSES: usize = 4;

/// A short summary of the findings in `report`, compared with `expect`.
pub fn verdict(report: &Report, expect: impl Into<Expectation>) -> String {
    let expect = expect.into();
    let list_kinds = |is_expected| {
        let kinds = report.findings.iter().map(|finding| finding.kind);
        let kinds = kinds.filter(|&kind| expect.contains(kind) == is_expected);
        kinds.map(|kind| kind.name()).collect::<Vec<_>>().join(", ")
    };
    let (expected, others) = (list_kinds(true), list_kinds(false));
    let verdict = match (expect.is_clean(), report.exhaustive) {
        (true, _) if !others.is_empty() => return others,
        _ if expected.is_empty() && report.unsupported.is_some() => {
            "no verdict, because the program uses something that is not supported".to_owned()
        }
        _ if report.executions == 0 => "nothing was checked".to_owned(),
        (true, _) if report.is_skipped() => "skipped".to_owned(),
        (true, true) => "clean".to_owned(),
        (true, false) => "no finding in the schedules tried".to_owned(),
        _ if !expected.is_empty() => format!("{expected}, as expected"),
        (false, true) => format!("no schedule shows the expected {expect}"),
        (false, false) => format!("the expected {expect} was not found"),
    };
    if others.is_empty() { verdict } else { format!("{verdict}; also found: {others}") }
}

/// Which schedules were explored, on which platforms, and what was left out.
pub fn coverage(report: &Report) -> String {
    let executions = format_count(report.executions, "execution");
    let mut parts = vec![if report.exhaustive {
        let platforms = describe_platforms(&report.coverage);
        format!("exhausted every schedule in {executions}, {platforms}")
    } else if report.stopped_at_finding {
        format!("stopped at the finding, after {executions}")
    } else {
        let passes = describe_passes(&report.coverage);
        let separator = if passes.is_empty() { "" } else { ": " };
        format!("not exhausted after {executions}{separator}{passes}")
    }];
    if !report.stopped_at_finding {
        parts.extend(describe_bounds(report.bounds));
        parts.extend(report.has_unreversed_races.then(|| {
            let cause = match report.races.is_empty() {
                true => "a pair of synchronized accesses was noted",
                false => "a race was noted",
            };
            format!("{cause}, and the time ran out before its other order was tried")
        }));
    }
    parts.extend(report.limit.map(|limit| match &report.unsupported {
        Some(it) if limit == Limit::UnsupportedApi => {
            format!("cut short because this is not supported: {}", it.name)
        }
        _ => format!("cut short because {limit}"),
    }));
    parts.join("; ")
}

fn describe_passes(passes: &[Coverage]) -> String {
    let (address_passes, passes): (Vec<&Coverage>, Vec<_>) =
        passes.iter().partition(|it| it.variant.address_reuse.is_some());
    let describe = |pass| format!("{}, {}", describe_extent(pass), describe_platforms(&[*pass]));
    let (listed, rest) =
        passes.split_at(if passes.len() > MAX_LISTED_PASSES { 1 } else { passes.len() });
    let mut parts: Vec<_> = listed.iter().map(|&pass| describe(pass)).collect();
    if !rest.is_empty() {
        let rest = Vec::from_iter(rest.iter().map(|&&pass| pass));
        let exhausted_count = rest.iter().filter(|it| it.exhausted).count();
        let samples = format_count(rest.iter().map(|it| it.sampled).sum(), "sampled schedule");
        let (count, platforms) = (rest.len(), describe_platforms(&rest));
        parts.push(format!(
            "{samples} in {count} more passes ({exhausted_count} exhausted), {platforms}"
        ));
    }
    if !address_passes.is_empty() {
        let exhausted_count = address_passes.iter().filter(|it| it.exhausted).count();
        let reuses = format_count(address_passes.len() as u64, "reuse");
        parts
            .push(format!("all schedules for {exhausted_count} of {reuses} of a compared address"));
    }
    parts.join("; ")
}

fn describe_extent(coverage: &Coverage) -> String {
    match coverage.preemptions {
        _ if coverage.exhausted => "all schedules".to_owned(),
        Some(bound) => {
            let (bound, sampled) =
                (format_count(bound.into(), "preemption"), format_number(coverage.sampled));
            format!("all schedules with at most {bound}, then {sampled} sampled")
        }
        None => format_count(coverage.sampled, "sampled schedule"),
    }
}

/// The heap policies and variants of some passes.
fn describe_platforms(passes: &[Coverage]) -> String {
    let heaps = [(Heap::Quarantine, "quarantined"), (Heap::Reuse, "reused")].into_iter();
    let heaps = heaps.filter(|(heap, _)| passes.iter().any(|pass| pass.heap == *heap));
    let heaps: Vec<_> = heaps.map(|(_, name)| name).collect();
    let any = |test: fn(Variant) -> bool| passes.iter().any(|pass| test(pass.variant));
    let variants = [
        (any(|it| it.sentinel) && any(|it| !it.sentinel), ", with and without the store sentinel"),
        (!any(|it| !it.sentinel), ", with the store sentinel"),
        (any(|it| it.workers.is_some()), ", with any number of blocks overlapping"),
        (any(|it| it.timing == Timing::EarlyTimers), ", with timers firing early"),
        (any(|it| it.timing == Timing::EarlyTimeouts), ", with timers and timeouts firing early"),
        (any(|it| it.address_reuse.is_some()), ", and with each compared address reused in turn"),
    ];
    let variants: String = variants.iter().filter(|it| it.0).map(|it| it.1).collect();
    format!("with freed memory {}{variants}", heaps.join(" and "))
}

fn describe_bounds(bounds: Bounds) -> impl Iterator<Item = String> {
    let parts = [
        bounds.workers.map(|workers| format!("bounded by `workers {workers}`")),
        bounds.omits_reversals.then(|| {
            "the time ran out before every pair of synchronized accesses was tried in both orders"
                .to_owned()
        }),
        bounds.sentinel.map(|is_on| match is_on {
            true => "only with the store sentinel of iOS 26 (`sentinel on`)".to_owned(),
            false => "only without the store sentinel of iOS 26 (`sentinel off`)".to_owned(),
        }),
        bounds.limits_overlap.then(|| {
            let threads = limits::THREADS;
            format!("at most {threads} threads and, in samples, {MAX_OVERLAPPING_CALLS} runtime calls overlapped")
        }),
        bounds.omits_addresses.then(|| "some reuses of compared addresses were not tried".into()),
        (bounds.samples_spurious_failures)
            .then(|| "spurious compare-and-swap failures were only sampled".into()),
        (bounds.trusts_transparency)
            .then(|| "assuming that the runtime shares state only through the host".into()),
    ];
    parts.into_iter().flatten().chain(bounds.assumptions.iter().map(describe_assumption))
}

fn describe_assumption(assumption: Assumptions) -> String {
    match assumption {
        Assumptions::PUNCTUAL_TIMERS => {
            "timers fired only when no thread could run (`--timing early-timers` tries more)".into()
        }
        Assumptions::PUNCTUAL_TIMEOUTS => {
            "waits timed out only when no thread could run (`--timing early-timeouts` tries more)"
                .into()
        }
        Assumptions::EARLY_TIMER_COUNT => {
            format!("at most {} timers fired early in one execution", limits::EARLY_TIMERS)
        }
        Assumptions::TIMER_ROUNDS => {
            format!("timers stopped {} rounds after `main` returned", limits::FINAL_TIMER_ROUNDS)
        }
        Assumptions::FAIR_LOOPS => {
            let iterations = format_count(limits::LOOP_ITERATIONS.into(), "iteration");
            let polls = format_count(limits::POLLS.into(), "poll");
            format!("a loop let the other threads run after {iterations} or {polls}")
        }
        Assumptions::SEQUENTIAL_CONSISTENCY => {
            "atomics with weaker orderings ran as sequentially consistent".into()
        }
        Assumptions::SPURIOUS_WAKEUPS => {
            "spurious wake-ups came only with early timers, in waits with no timeout".into()
        }
        Assumptions::NOMINAL_STACK => "stack addresses and sizes were nominal".into(),
        Assumptions::OMITTED_FILES => {
            "without the `+load` methods and overrides of the files that were left out".into()
        }
        Assumptions::SKIPPED_TEST => "the test skipped itself".into(),
        Assumptions::UNCHECKED_LEAKS => {
            "leaks were not checked, because ARC leaks what an expected exception unwinds".into()
        }
        Assumptions::FIXED_RANDOM_NUMBERS => "random numbers came from one fixed sequence".into(),
        _ => {
            let name: String = assumption.iter_names().map(|(name, _)| name).collect();
            format!("assuming {}", name.to_lowercase().replace('_', " "))
        }
    }
}

/// One note for each slot that threads access without synchronization, with any call stacks.
pub fn format_race_notes(report: &Report, source: &Source) -> Vec<String> {
    let notes = report.races.iter().take(MAX_RACE_NOTES).flat_map(|race| {
        let mut spans = race.spans;
        spans.sort_unstable();
        let location = match spans.map(|it| source.format_line_number(it).unwrap_or("1".into())) {
            [first, second] if source.has_several_files() && first == second => first,
            [first, second] if source.has_several_files() => format!("{first} and {second}"),
            [first, second] if first == second => format!("line {first}"),
            [first, second] => format!("lines {first} and {second}"),
        };
        let outcome = if race.only_tagged {
            "; that frees nothing only because the values are tagged"
        } else {
            ", with nothing to order them"
        };
        let note = format!("note: threads still race on `{}` at {location}{outcome}", race.name);
        let stacks = ["one access", "the other"].into_iter().zip(&race.stacks);
        let stacks = stacks.filter(|(_, stack)| !stack.is_empty());
        let stacks = stacks
            .map(|(title, stack)| format!("  {title}: {}", format_inline_stack(stack, source)));
        std::iter::once(note).chain(stacks)
    });
    let omitted = report.races.len().saturating_sub(MAX_RACE_NOTES) as u64;
    let remainder = (omitted > 0).then(|| format!("and {}", format_count(omitted, "more race")));
    notes.chain(remainder).collect()
}
