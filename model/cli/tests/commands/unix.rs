//! Terminals, pipes, signals and hostile files.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use crate::{CLEAN, HUGE, RACE, RunResult, Sandbox};

#[test]
fn unreadable_input_is_rejected() {
    let dir = Sandbox::with(&[("empty/notes.txt", "")]);
    dir.write("binary.arc", b"\n\xff\xfe");
    dir.run("archeck check missing.arc").expect(2, &["missing.arc: No such file"]);
    dir.run("archeck check empty").expect(2, &["no .arc files"]);
    dir.run("archeck replay binary.arc").expect(2, &["line 2 is not UTF-8"]);
    for command in ["check", "replay", "minimize"] {
        dir.run(&format!("archeck {command} /dev/zero")).expect(2, &["larger than the limit"]);
    }
}

#[track_caller]
fn assert_exits_silently_on_closed_pipe(dir: &Sandbox, line: &str) {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let result = RunResult::from(dir.shell(line).stdout(writer).output().unwrap());
    assert_eq!((result.code, &*result.stderr), (141, ""));
}

#[test]
fn a_closed_pipe_exits_silently_and_loses_no_failure() {
    let dir = Sandbox::with(&[]);
    let line = "archeck fuzz --programs 5000 --fault spill-drops-one --out out";
    assert_exits_silently_on_closed_pipe(&dir, line);
    dir.run("archeck replay out/*.arc").expect(1, &["divergence"]);
}

#[test]
fn the_page_is_written_despite_a_closed_pipe() {
    let dir = Sandbox::with(&[("a.arc", CLEAN), ("b.arc", RACE)]);
    for (command, expected) in [
        ("check a.arc b.arc", "over-release"),
        ("replay b.arc", "over-release"),
        ("fuzz --programs 5000 --fault spill-drops-one", "divergence"),
    ] {
        let line = format!("rm -f a.html; archeck {command} --html a.html");
        assert_exits_silently_on_closed_pipe(&dir, &line);
        assert!(dir.read("a.html").contains(expected), "{command}");
    }
}

#[test]
fn an_interrupt_prints_a_summary_and_is_never_a_pass() {
    let dir = Sandbox::with(&[("a.arc", CLEAN), ("b.arc", HUGE), ("c.arc", CLEAN)]);
    let mut check = dir.shell("exec \"$ARCHECK\" check . --time 3600");
    let mut child = check.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    output.read_line(&mut text).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    output.read_to_string(&mut text).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert!(text.contains("1 as expected") && !text.contains("c.arc"), "{text}");
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_inconclusive() {
    let dir = Sandbox::with(&[("a.arc", "repeat 3000000 { manual o = new Object }")]);
    dir.run("ulimit -v 150000; archeck check a.arc").expect(3, &["out of memory"]);
}

#[test]
#[cfg(target_os = "linux")]
fn failing_to_map_a_stack_is_inconclusive() {
    let text = "global strong o = new Object\nrepeat 60 { thread { use o } }";
    let dir = Sandbox::with(&[("a.arc", text)]);
    // Mapping a simulated thread's stack fails inside an execution, and a job's outside any.
    for command in ["check a.arc --jobs 1", "fuzz --time 3600 --jobs 200"] {
        dir.run(&format!("ulimit -v 100000; archeck {command}")).expect(3, &["out of memory"]);
    }
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let text =
        "manual s = string(\"\x1b]0;title\x07\u{9b}\u{202e}\") // \x1b[2J\nrelease s; release s";
    let dir = Sandbox::with(&[("in/\x1b[2J.arc", text), ("in/\x1b[3J.arc", "use \x1b[2J")]);
    let result =
        dir.run("archeck check in --verbose; archeck check --layout in/*").expect(2, &["title"]);
    let is_raw = |it: char| (it.is_control() && it != '\n') || it == '\u{202e}';
    let output = result.stdout + &result.stderr;
    assert!(!output.contains(is_raw), "{output:?}");
}

#[test]
fn colour_follows_the_environment() {
    let dir = Sandbox::with(&[("a.arc", RACE)]);
    let is_coloured = |setting: &str| {
        dir.run(&format!("env {setting} \"$ARCHECK\" check a.arc")).stdout.contains('\x1b')
    };
    let settings = ["", "CLICOLOR_FORCE=1", "CLICOLOR_FORCE=1 NO_COLOR=1"];
    assert_eq!(settings.map(is_coloured), [false, true, false]);
}
