//! What reports say.

use crate::{RACE, RunResult, Sandbox, run_check};

fn check_case(name: &str, options: &str) -> RunResult {
    Sandbox::with(&[]).run(&format!("archeck cases {name} | archeck check - {options}"))
}

#[test]
fn a_race_shows_both_steps_the_switch_the_counts_and_the_fix() {
    let substrings =
        ["again", "last count", "is preempted", "count 1 → 0", "Count history", "`atomic`"];
    check_case("setter-race-heap", "").expect(0, &substrings);
}

#[test]
fn advice_depends_on_the_cause_of_deallocation() {
    let fixes = [
        ("getter-vs-setter", "Make the property `atomic`"),
        ("ivar-bypasses-atomic", "only through atomic accessors"),
        ("setter-race-handwritten", "Threads race"),
        ("setter-releases-first", "Retain the new value before"),
        ("association-race", "nonatomic association"),
        ("association-assign-dangles", "never zeroed"),
        ("dealloc-captures-self", "keep `self` alive"),
        ("assign-delegate", "without owning it"),
        ("out-parameter-in-pool", "its pool drains"),
    ];
    for (name, fix) in fixes {
        check_case(name, "").expect(0, &["Usual fix", fix]);
    }
}

#[test]
fn a_race_on_tagged_values_is_noted() {
    check_case("setter-race-tagged", "")
        .expect(0, &["clean", "exhausted", "only because the values are tagged"]);
}

#[test]
fn leaks_have_a_class_and_a_path_and_deadlocks_every_waiter() {
    check_case("block-cycle", "")
        .expect(0, &["cycle: View#1 -handler-> block#3 -v-> View#1", "`weak`"]);
    check_case("timer-keeps-target", "").expect(0, &["abandoned: the run loop", "Invalidate"]);
    check_case("lock-order", "")
        .expect(0, &["Waiting", "main waits", "thread 1 waits", "thread 2 waits"]);
}

#[test]
fn count_history_covers_every_count_storage() {
    for storage in ["isa", "table", "header"] {
        for layout in ["tiny", "tiny-modern"] {
            let text = format!(
                "class A counts {storage} {{ }}\nmanual a = new A\n\
                 repeat 20 {{ retain a }}\nrepeat 21 {{ release a }}\nuse a"
            );
            let history = ["1  made", "21  retained ×20", "0  released ×21", "freed", "✗ used"];
            run_check(&text, &format!("--layout {layout}")).expect(1, &history);
        }
    }
}

#[test]
fn a_divergence_points_at_the_call_that_lost_a_count() {
    let text = "strong o = new Object\nrepeat 4 { retain o }\nrepeat 4 { release o }";
    let substrings =
        ["a count of 4, where the model has 5", "the runtime  ", "a correct runtime  "];
    run_check(text, "--layout tiny --fault spill-drops-one").expect(1, &substrings);
}

#[test]
fn long_and_wide_executions_give_short_reports() {
    let wide =
        "global manual o = new Object\nrepeat 58 { retain o }\nrepeat 60 { thread { release o } }";
    let long = "manual o = new Object\nrelease o\nrepeat 9000 { strong x = new Object }\nuse o";
    for report in [run_check(wide, ""), run_check(long, "")] {
        let report = report.expect(1, &["other steps", "made", "freed"]).stdout;
        assert!(report.lines().count() < 70, "{report}");
        assert!(report.lines().all(|line| line.chars().count() <= 110), "{report}");
    }
}

#[test]
fn verbose_decodes_the_isa() {
    run_check(RACE, "--verbose").expect(1, &["objc_storeStrong", "[extra_rc 0, deallocating]"]);
}

#[test]
fn words_from_crash_logs_are_explained() {
    let explain = |rest: &str| Sandbox::with(&[]).run(&format!("archeck explain {rest}"));
    explain("0x25a100008e85 --layout arm64").expect(0, &["retain count 2", "0x100008e80"]);
    explain("0xa000000006362613 --layout arm64").expect(0, &["the string \"abc\""]);
    explain("0xa000000006362612 --layout arm64 --obfuscator 1").expect(0, &["the string \"abc\""]);
    explain("0xg").expect(2, &["hexadecimal"]);
}

#[test]
fn a_page_holds_users_text_only_as_data_and_replaces_only_a_report() {
    let text = "manual s = string(\"</script><img src=x>\")\nrelease s\nrelease s";
    let dir = Sandbox::with(&[("a.arc", text)]);
    dir.run("archeck check a.arc --html a.html; archeck check a.arc --html a.html").expect(1, &[]);
    let page = dir.read("a.html");
    assert!(page.contains("img src=x") && !page.contains("<img"));
    dir.run("archeck check --html a.arc a.arc").expect(2, &["not replaced"]);
    assert_eq!(dir.read("a.arc"), text);
}
