//! Saved failures of source files.

use crate::{LINKED_SOURCES, RACE_SOURCE, Sandbox, require_clang};

fn save_race(options: &str) -> Sandbox {
    let dir = Sandbox::with(&[("app/a.m", RACE_SOURCE)]);
    dir.run(&format!("archeck check app/a.m --out app/out {options}"))
        .expect(1, &["archeck replay app/out/over-release-"]);
    dir
}

#[test]
fn a_failure_replays_after_its_checkout_moves() {
    require_clang!();
    let dir = save_race("-- -DN=1 -I app");
    dir.run("cat app/out/*").expect(
        0,
        &["archeck failure v1\nmain ../a.m\narguments -DN=1 -I ..\n", " ../a.m\n", "schedule v1 "],
    );
    let replay = dir.run("mv app moved; archeck replay moved/out/*.failure");
    let replay = replay.expect(1, &["followed the saved schedule", "moved/a.m:11:9"]);
    assert!(!replay.stdout.contains("has changed"));
    dir.run("archeck check moved/out").expect(0, &["over-release, as expected"]);
}

#[test]
fn a_failure_keeps_its_linked_files() {
    require_clang!();
    let dir = Sandbox::with(&LINKED_SOURCES);
    dir.run("archeck check main.c --link lib --out out").expect(1, &[]);
    dir.run("echo >> lib/buffer.h; cd out; archeck replay *.failure")
        .expect(1, &["../lib/buffer.h has changed", "followed the saved schedule"]);
}

#[test]
fn a_file_is_never_overwritten() {
    require_clang!();
    let dir = save_race("");
    let save = "archeck check app/a.m --out app/out >/dev/null";
    assert_eq!(dir.run(&format!("{save}; ls app/out")).stdout.lines().count(), 1);
    dir.run(&format!(
        "for f in app/out/*; do echo edited > $f; done; {save}; cat app/out/*-2.*; cat $f"
    ))
    .expect(0, &["archeck failure v1", "edited"]);
}

#[test]
fn changed_sources_are_searched_again() {
    require_clang!();
    let dir = save_race("");
    dir.write("app/a.m", RACE_SOURCE.replace("nonatomic", "atomic").as_bytes());
    dir.run("archeck replay app/out/*").expect(0, &["clean", "a.m has changed", "searched again"]);
    dir.write("app/a.m", b"int main(void) {}");
    dir.run("sed 's/^producer.*/producer old/' app/out/* > app/out/b.failure; archeck check app/out/b.failure")
        .expect(1, &["a.m has changed", "the compiler was `old`", "no longer fits"]);
}

#[test]
fn a_file_sets_only_allowed_arguments() {
    require_clang!();
    let dir = save_race("");
    let replay = |line| {
        dir.run(&format!(
            "(cat app/out/o*; echo '{line}') > app/out/b.failure; archeck replay app/out/b.failure"
        ))
    };
    for line in ["arguments -fplugin=x.so", "arguments -MD -MF written", "arguments @list"] {
        replay(line).expect(2, &["b.failure:", "may set only defines", "after `--`"]);
    }
    replay("clang ./other").expect(2, &["is not a line of a saved failure"]);
    dir.run("sed s/v1/v9/ app/out/o* | archeck replay -").expect(2, &["`archeck failure v1`"]);
}

#[test]
fn other_arguments_must_be_passed_again() {
    require_clang!();
    let dir = Sandbox::with(&[("a.m", RACE_SOURCE)]);
    dir.run("archeck check a.m --out out -- -fno-inline").expect(1, &[".failure -- -fno-inline\n"]);
    dir.run("archeck replay out/*").expect(2, &["may set only defines"]);
    dir.run("archeck replay out/* -- -fno-inline").expect(1, &["followed the saved schedule"]);
}

#[test]
fn minimize_prints_a_failure_that_replays() {
    require_clang!();
    let dir = Sandbox::with(&[("a.m", RACE_SOURCE)]);
    dir.run("archeck minimize a.m > small.failure").expect(0, &["with 1 preemption; nothing more"]);
    dir.run("archeck replay small.failure").expect(1, &["followed the saved schedule"]);
    let json = dir.run("archeck minimize small.failure --json --out out").expect(0, &[]).json();
    let finding = &json[0]["findings"][0];
    assert_eq!(finding["scenario"], dir.read("small.failure"));
    assert!(dir.read(finding["saved"].as_str().unwrap()).contains("main ../a.m"));
}
