//! `check`: exit statuses, JSON, directories and errors.

use crate::{CLEAN, HUGE, RACE, Sandbox, run_check};

#[test]
fn a_clean_scenario_passes_and_names_its_coverage() {
    run_check(CLEAN, "").expect(0, &["a.arc: clean", "exhausted every schedule", "quarantined"]);
}

#[test]
fn a_finding_fails_unless_it_is_expected() {
    run_check(RACE, "").expect(1, &["FAILED", "stopped at the finding"]);
    run_check(&format!("expect over-release\n{RACE}"), "").expect(0, &["as expected"]);
}

#[test]
fn an_expected_finding_that_is_proved_absent_fails() {
    run_check(&format!("expect leak\n{CLEAN}"), "")
        .expect(1, &["no schedule shows the expected leak"]);
}

#[test]
fn a_search_that_runs_out_of_time_never_claims_to_be_complete() {
    // A pass needs sampled schedules, for which 0.1 seconds is too short on a loaded machine.
    run_check(HUGE, "--time 1").expect(0, &["in the schedules tried", "not exhausted"]);
    run_check(HUGE, "--time 0.1 --exhaustive").expect(3, &["UNSURE", "not exhausted"]);
    run_check(&format!("expect leak\n{HUGE}"), "--time 0.1").expect(3, &["was not found"]);
}

#[test]
fn a_limit_makes_a_check_inconclusive() {
    run_check("func f() { f() }\nf()", "").expect(3, &["cut short because"]);
}

#[test]
fn a_planted_defect_fails_whatever_is_expected() {
    let text = "expect leak\nstrong o = new Object\nrepeat 9 { retain o }\nassert count(o) == 10";
    run_check(text, "--layout tiny").expect(0, &[]);
    run_check(text, "--layout tiny --fault spill-drops-one").expect(1, &["divergence"]);
}

#[test]
fn several_files_give_the_worst_status() {
    let huge = format!("expect leak\n{HUGE}");
    let dir = Sandbox::with(&[("0.arc", CLEAN), ("1.arc", RACE), ("2.arc", "?"), ("3.arc", &huge)]);
    for (files, code) in [("0 3", 3), ("3 1 0", 1), ("1 2 3 0", 2)] {
        let files = files.replace(' ', ".arc ");
        dir.run(&format!("archeck check --time 0.2 {files}.arc")).expect(code, &["0.arc: "]);
    }
}

#[test]
fn json_has_one_object_for_each_scenario() {
    let dir = Sandbox::with(&[("a.arc", RACE), ("b.arc", CLEAN), ("c.arc", "\nuse x")]);
    let [race, clean, bad] = &dir.run("archeck check . --json --out out").expect(2, &[]).json()[..]
    else {
        panic!("expected three objects")
    };
    let finding = &race["findings"][0];
    assert_eq!((&race["file"], &race["exhaustive"]), (&"./a.arc".into(), &false.into()));
    assert_eq!(finding["kind"], "over-release");
    assert_eq!(["statements", "threads", "preemptions"].map(|it| &finding[it]), [4, 3, 1]);
    assert!(finding["message"].is_string());
    assert!(race["executions"].is_u64() && race["seconds"].is_f64());
    assert!(dir.read(finding["saved"].as_str().unwrap()).contains("schedule v1"));
    assert_eq!((&clean["exhaustive"], &clean["findings"]), (&true.into(), &serde_json::json!([])));
    assert_eq!(["line", "column"].map(|it| &bad["error"][it]), [2, 5]);
}

#[test]
fn shards_and_jobs_cover_a_directory_once_and_in_order() {
    let names = ["a/x.arc", "a/y/z.arc", "b.arc", "c.arc", "d.arc"];
    let dir = Sandbox::with(&names.map(|name| (name, CLEAN)));
    dir.write("notes.txt", b"not a scenario");
    let files = |options: &str| -> Vec<_> {
        let objects = dir.run(&format!("archeck check . --json {options}")).expect(0, &[]).json();
        objects.iter().map(|it| it["file"].as_str().unwrap()[2..].to_owned()).collect()
    };
    assert_eq!(files("--jobs 3"), names);
    let mut sharded = [files("--shard 1/2"), files("--shard 2/2")].concat();
    sharded.sort();
    assert_eq!(sharded, names);
    dir.run("archeck check nowhere --shard 2/2").expect(2, &["nowhere"]);
}

#[test]
fn a_saved_schedule_is_tried_first() {
    let dir = Sandbox::with(&[("a.arc", RACE)]);
    let again = dir.run("archeck check a.arc --out out >/dev/null; archeck check out --json");
    assert_eq!(again.expect(0, &[]).json()[0]["executions"], 1);
}

#[test]
fn an_error_has_its_position_its_line_and_a_suggestion() {
    let substrings = ["a.arc:2:16", "strong a = new Objcet", "did you mean `Object`?"];
    run_check("\nstrong a = new Objcet", "").expect(2, &substrings);
    run_check("\u{feff}// é\r\nstrong a = new Objcet\r\n", "").expect(2, &substrings);
    run_check("\u{feff}use x", "").expect(2, &["a.arc:1:5"]);
}

#[test]
fn bad_options_are_usage_errors() {
    for option in ["--shard 0/2", "--shard 3/2", "--jobs 0", "--time nan", "--layout z80"] {
        run_check(CLEAN, option).expect(2, &["invalid value"]);
    }
    run_check(CLEAN, "--fault spil-drops-one").expect(2, &["did you mean `spill-drops-one`?"]);
}

#[test]
fn the_catalogue_can_be_listed_printed_and_checked() {
    let dir = Sandbox::with(&[]);
    dir.run("archeck cases").expect(0, &["block-cycle ", "leak", "setter-race-heap"]);
    dir.run("archeck cases lock-order | archeck check -").expect(0, &["deadlock, as expected"]);
    dir.run("archeck cases lock-odrer").expect(2, &["did you mean `lock-order`?"]);
}

#[test]
fn faults_and_completions_are_listed() {
    let dir = Sandbox::with(&[]);
    let listed = dir.run("archeck faults").expect(0, &[]).stdout;
    let names = listed.lines().map(|line| line.split(' ').next().unwrap());
    assert!(names.eq(archeck_runtime::Defect::ALL.iter().map(|defect| defect.name())));
    dir.run("archeck fuzz --fault isa-read-before-acquire").expect(2, &["needs stale reads"]);
    dir.run("archeck completions bash").expect(0, &["--keep-going"]);
}
