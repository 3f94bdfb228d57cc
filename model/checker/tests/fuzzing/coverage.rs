//! Ten thousand generated programs use the whole language, and take every rare path.

use std::collections::BTreeSet;

use archeck_checker::fuzz::{Campaign, Trial};
use archeck_runtime::Mark;
use archeck_scenario::FindingKind::{CollectionRace, SentinelRead, UncaughtException};
use archeck_scenario::code::{Comparison, Copying, Counts, IsaField, Policy};
use archeck_scenario::generate::{Features, Settings, generate_seeded};
use archeck_scenario::tree::{Attribute, Builtin, Layout, Predicate, Qualifier, Verb};

const PROGRAMS: u64 = 10_000;

/// The spellings that belong to no closed set of words.
const OTHER_WORDS: &str = "tagging exceptions workers sentinel class func dealloc atomic nonatomic out global \
    byref nil self new string number date mutable_string array mutable_array item associated block \
    stack_block push_pool wild return append associate set_class pool repeat if else assert try \
    catch finally throw thread bare_thread async sync main lock join runloop not on_main count \
    side_count isa peak depth + ->";

#[test]
fn every_word_is_used_on_one_thread_and_on_several() {
    for concurrent in [false, true] {
        let mut campaign = Campaign::default();
        campaign.settings.concurrent = Some(concurrent);
        let sets = [
            Attribute::NAMES,
            Builtin::NAMES,
            Comparison::NAMES,
            Copying::NAMES,
            Counts::NAMES,
            IsaField::NAMES,
            Layout::NAMES,
            Policy::NAMES,
            Predicate::NAMES,
            Qualifier::NAMES,
            Verb::NAMES,
        ];
        let mut unused: BTreeSet<&str> =
            sets.concat().into_iter().chain(OTHER_WORDS.split(' ')).collect();
        for index in 0..PROGRAMS {
            let text = campaign.trial(index).program.to_string().replace("->", " -> ");
            text.split([' ', '\n', '(', ')', ',']).for_each(|word| _ = unused.remove(word));
        }
        let needs_threads = if concurrent { &[][..] } else { &["bare_thread", "join", "thread"] };
        assert_eq!(Vec::from_iter(unused), needs_threads);
    }
}

#[test]
fn long_legal_programs_have_no_finding() {
    let settings = Settings { size: 300, concurrent: Some(false), ..Settings::default() };
    for seed in 0..300 {
        let trial = Trial { program: generate_seeded(seed, &settings).into(), legal: true, seed };
        super::assert_runs_clean(&trial);
    }
}

#[test]
fn racy_programs_race_on_collections_and_sentinels_and_index_past_the_end() {
    let settings = Settings { racy: true, concurrent: Some(true), ..Settings::default() };
    // With neither of the other features that throw, only `item` does.
    let features = settings.features - Features::EXCEPTIONS - Features::POOL_TOKENS;
    let settings = Settings { features, ..settings };
    let mut missing = vec![CollectionRace, SentinelRead, UncaughtException];
    for seed in 0..PROGRAMS {
        // With `legal: true`, a trial reports the program's own findings too.
        let trial = Trial { program: generate_seeded(seed, &settings).into(), legal: true, seed };
        let kind = trial.run(&archeck_checker::Builtin).failure.map(|finding| finding.kind);
        missing.retain(|it| Some(*it) != kind);
        if missing.is_empty() {
            return;
        }
    }
    panic!("no program had {missing:?}");
}

#[test]
fn every_rare_path_is_taken_and_none_diverges() {
    let summary =
        super::run_campaign(&Campaign { programs: Some(PROGRAMS), ..Campaign::default() });
    if let Some(failure) = summary.failures.first() {
        panic!("{}\n{}", failure.reproducer.finding.message, failure.reproducer.text);
    }
    assert_eq!(summary.totals.programs, PROGRAMS);
    let missed = Mark::ALL.iter().filter(|mark| !summary.totals.marks.contains(**mark));
    assert_eq!(missed.collect::<Vec<_>>(), [] as [&Mark; 0]);
    assert!(summary.totals.cut_short * 1000 < summary.totals.executions);
}
