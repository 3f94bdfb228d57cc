//! `fuzz`, `replay` and `minimize`.

use archeck_checker::Builtin;
use archeck_checker::fuzz::Trial;
use archeck_runtime::Defect;

use crate::{CLEAN, HUGE, RACE, Sandbox};

const FUZZ: &str = "archeck fuzz --programs 5000 --fault spill-drops-one";

#[test]
fn a_fuzz_failure_is_saved_and_replays_identically_in_every_process() {
    let dir = Sandbox::with(&[]);
    let found = dir.run(&format!("{FUZZ} --out \"it's here\""));
    let found = found.expect(1, &["A failing program", "divergence:"]);
    let (_, command) = found.stdout.split_once("To see it again: ").unwrap();
    let replay =
        || dir.run(command.lines().next().unwrap()).expect(1, &["followed", "divergence:"]);
    assert_eq!(replay().stdout, replay().stdout);
}

#[test]
fn a_clean_campaign_says_that_it_sampled_and_leaves_nothing() {
    let dir = Sandbox::with(&[]);
    dir.run("archeck fuzz --programs 20 && ls")
        .expect(0, &["20 programs", "sampled, not exhausted"]);
    assert_eq!(dir.0.path().read_dir().unwrap().count(), 0);
}

#[test]
fn shards_of_a_campaign_add_up_to_the_whole() {
    let total = |options: &str| {
        let run = Sandbox::with(&[]).run(&format!("archeck fuzz --programs 41 --json {options}"));
        let run = run.expect(0, &[]);
        ["programs", "executions"].map(|field| run.json()[0][field].as_u64().unwrap())
    };
    let (first, second) = (total("--shard 1/2"), total("--shard 2/2 --jobs 2"));
    assert_eq!((first[0], second[0]), (21, 20));
    assert_eq!([first[0] + second[0], first[1] + second[1]], total(""));
}

#[test]
fn an_unwritable_directory_is_rejected_before_the_campaign() {
    let dir = Sandbox::with(&[("file", "")]);
    dir.run("archeck fuzz --time 3600 --out file/out").expect(2, &["file/out: cannot write"]);
}

#[test]
fn a_schedule_that_no_longer_fails_starts_a_search() {
    let replay =
        |text: String| Sandbox::with(&[("a.arc", &text)]).run("archeck replay a.arc --time 1");
    replay(format!("schedule v1 7.7>9\n{RACE}")).expect(1, &["no longer fits", "over-release:"]);
    replay(format!("schedule v1\n{RACE}")).expect(1, &["no longer fails", "over-release:"]);
    replay(format!("schedule v1\n{CLEAN}")).expect(0, &["no longer fails", "exhausted every"]);
    replay(format!("schedule v1\n{HUGE}")).expect(3, &["no longer fails", "not exhausted"]);
    replay(format!("schedule v1 x\n{CLEAN}")).expect(2, &["a.arc:1:13"]);
}

#[test]
fn an_artifact_is_replayed_and_minimized() {
    let random_bytes = |seed: u32| {
        (1..200).map(move |index: u32| (seed * index).wrapping_mul(0x9e37_79b9).to_be_bytes()[0])
    };
    let fails = |bytes: &Vec<u8>| {
        Trial::decode(bytes).planted(Some(Defect::SpillDropsOne)).run(&Builtin).failure.is_some()
    };
    let dir = Sandbox::with(&[]);
    dir.write("input", &(1..5000).map(|seed| random_bytes(seed).collect()).find(fails).unwrap());
    let options = "input --fault spill-drops-one";
    dir.run(&format!("archeck replay {options}")).expect(1, &["artifact's program", "divergence:"]);
    dir.run(&format!("archeck minimize {options} > small.arc")).expect(0, &[]);
    dir.run("archeck replay small.arc").expect(1, &["followed the saved schedule"]);
}

#[test]
fn reading_a_file_as_an_artifact_is_noted() {
    let dir = Sandbox::with(&[("photo.png", "\0\x01"), ("notes", CLEAN)]);
    let has_note = |line: &str| dir.run(line).stderr.contains("as a libFuzzer artifact");
    assert!(has_note("archeck replay photo.png --json") && has_note("archeck minimize photo.png"));
    assert!(!has_note("archeck replay notes"));
}

#[test]
fn invalid_text_is_not_read_as_an_artifact() {
    Sandbox::with(&[("notes", "strong = ")]).run("archeck replay notes").expect(2, &["notes:1:"]);
}

#[test]
fn an_error_is_one_line_of_json() {
    let dir = Sandbox::with(&[("bad.arc", "\nstrong = "), ("clean.arc", CLEAN)]);
    let error = |line: &str| {
        let lines = dir.run(&format!("archeck {line} --json")).expect(2, &["error"]).json();
        assert_eq!((lines.len(), lines[0]["status"].as_str()), (1, Some("error")));
        lines[0]["error"].clone()
    };
    for command in ["replay", "minimize"] {
        for file in ["bad.arc", "missing.arc"] {
            assert_eq!(error(&format!("{command} {file}")), error(&format!("check {file}")));
        }
    }
    assert!(error("minimize clean.arc").to_string().contains("nothing to minimize"));
}

#[test]
fn minimize_prints_only_the_smaller_scenario() {
    let text = format!("strong spare = new Object\n{RACE}");
    let dir = Sandbox::with(&[("a.arc", &text), ("b.arc", CLEAN)]);
    dir.run("archeck minimize a.arc > small.arc").expect(0, &["nothing more can go"]);
    assert!(!dir.read("small.arc").contains("spare"));
    dir.run("archeck check small.arc").expect(0, &["over-release, as expected"]);
    dir.run("archeck minimize b.arc").expect(2, &["nothing to minimize"]);
}

#[test]
fn fuzzing_no_program_is_inconclusive() {
    let dir = Sandbox::with(&[]);
    dir.run("archeck fuzz --programs 0").expect(2, &["invalid value"]);
    for options in ["--time 0", "--programs 3 --shard 4/4"] {
        dir.run(&format!("archeck fuzz {options}")).expect(3, &["UNSURE", "nothing was checked"]);
        let output = dir.run(&format!("archeck fuzz {options} --json")).expect(3, &[]);
        assert_eq!(output.json()[0]["status"], "inconclusive");
    }
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
fn fuzzing_a_library_that_blocks_is_never_a_pass() {
    let dir = Sandbox::with(&[("runtime.c", include_str!("../../../foreign/tests/runtime.c"))]);
    let fuzz = |statement, options| {
        let compile =
            format!("cc -w -shared -fPIC '-DON_RETAIN={statement}' runtime.c -o runtime.so");
        dir.run(&format!("{compile} && archeck fuzz --runtime ./runtime.so --programs 1 {options}"))
    };
    fuzz("for (;;) sleep(1)", "").expect(1, &["divergence", "FAILED"]);
    fuzz("pause()", "").expect(3, &["UNSURE", "the runtime used pause"]);
    let json = fuzz("pause()", "--json").expect(3, &[]).json();
    assert_eq!(json[0]["status"], "inconclusive");
    assert!(json[0]["limit"].as_str().unwrap().contains("pause"));
}
