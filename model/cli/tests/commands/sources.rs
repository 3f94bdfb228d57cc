//! `archeck check` on source files.

use serde_json::json;

use crate::{CLEAN, LINKED_SOURCES, RACE_SOURCE, Sandbox, require_clang};

const EMPTY_MAIN: &str = "int main(void) { return 0; }\n";

#[test]
fn the_status_follows_the_expect_comment() {
    require_clang!();
    let expected = format!("// expect: leak | over-release\n{RACE_SOURCE}");
    let absent = format!("// expect: leak\n{EMPTY_MAIN}");
    let dir = Sandbox::with(&[("a.m", RACE_SOURCE), ("b.m", &expected), ("c.c", &absent)]);
    dir.run("archeck check a.m").expect(1, &["FAILED a.m: over-release", "a.m:11:9"]);
    dir.run("archeck check b.m").expect(0, &["over-release, as expected"]);
    dir.run("archeck check c.c").expect(1, &["no schedule shows the expected leak"]);
    dir.write("d.c", b"// expect: leek\n");
    dir.run("archeck check d.c").expect(2, &["d.c:1:12", "`leak`"]);
}

#[test]
fn bad_input_has_status_2() {
    require_clang!();
    let dir = Sandbox::with(&[("bad.m", "int main(void) { return x; }"), ("lib.c", "int f;")]);
    dir.run("archeck check bad.m").expect(2, &["bad.m:1:25: error: use of undeclared identifier"]);
    let json = dir.run("archeck check bad.m --json").expect(2, &[]).json();
    assert!(json[0]["error"]["message"].as_str().unwrap().contains("undeclared identifier"));
    dir.run("archeck check lib.c").expect(2, &["lib.c: no `main` function", "--link"]);
    dir.run("archeck check bad.m --layout tiny").expect(2, &["--layout applies to .arc"]);
    dir.run("archeck check bad.m --fault spill-drops-one").expect(2, &["--fault applies to .arc"]);
}

#[test]
fn unsupported_languages_have_status_2() {
    for name in ["a.mm", "a.cpp", "a.cc", "a.swift"] {
        let dir = Sandbox::with(&[(name, EMPTY_MAIN)]);
        dir.run(&format!("archeck check {name}")).expect(2, &[name, "Swift are not supported"]);
    }
}

#[test]
fn a_runtime_library_is_refused_before_it_is_loaded() {
    let dir = Sandbox::with(&[("a.m", RACE_SOURCE)]);
    for command in ["check", "replay", "minimize"] {
        dir.run(&format!("archeck {command} a.m --runtime ./missing.so"))
            .expect(2, &["a.m: --runtime applies to .arc"]);
    }
}

#[test]
fn only_source_files_need_clang() {
    let dir = Sandbox::with(&[
        ("a.arc", CLEAN),
        ("moved/example.ll", include_str!("../../cases/objc/setter-race-heap.ll")),
        ("moved/setter-race-heap.m", include_str!("../../cases/objc/setter-race-heap.m")),
    ]);
    let check = |path| dir.run(&format!("archeck check {path} --time 60 --clang ./missing"));
    check("a.arc").expect(0, &["clean"]);
    check("moved/example.ll").expect(0, &["moved/setter-race-heap.m:19:17", "customer.name ="]);
    check("moved/setter-race-heap.m").expect(2, &["cannot find `./missing`", "help:"]);
    dir.run("rm moved/*.m");
    check("moved/example.ll").expect(0, &["setter-race-heap.m:19", "(no source)"]);
}

#[test]
fn a_directory_mixes_languages_and_skips_linked_files() {
    require_clang!();
    let dir = Sandbox::with(&LINKED_SOURCES);
    dir.write("a.arc", CLEAN.as_bytes());
    dir.write("lib/tool.c", EMPTY_MAIN.as_bytes());
    let results = dir.run("archeck check . --link lib --json --jobs 2").expect(1, &[]).json();
    let statuses = Vec::from_iter(results.iter().map(|it| json!([it["file"], it["status"]])));
    assert_eq!(statuses, [json!(["./a.arc", "passed"]), json!(["./main.c", "failed"])]);
}

#[test]
fn defines_come_from_the_arguments_or_the_database() {
    require_clang!();
    let database = r#"[{"directory": "..", "file": "a.c", "command": "cc -DN=2 -c a.c"}]"#;
    let dir = Sandbox::with(&[
        ("a.c", "#include <assert.h>\nint main(void) { assert(N == 1); }\n"),
        ("build/compile_commands.json", database),
    ]);
    dir.run("archeck check a.c -- -DN=1").expect(0, &["clean"]);
    dir.run("archeck check a.c -p build").expect(1, &["assertion", "N == 1"]);
}

#[test]
fn an_unsupported_call_is_inconclusive_and_has_a_stack() {
    require_clang!();
    let text = "void launch(void);\nvoid start(void) { launch(); }\nint main(void) { start(); }\n";
    let dir = Sandbox::with(&[("a.c", text)]);
    dir.run("archeck check a.c").expect(3, &["UNSURE", "`launch`", "a.c:2:1", "line 3  main"]);
    let unsupported = &dir.run("archeck check a.c --json").expect(3, &[]).json()[0]["unsupported"];
    assert!(unsupported["name"].as_str().unwrap().contains("launch"));
    assert_eq!(unsupported["stack"][0], json!({ "file": "a.c", "line": 2, "function": "start" }));
}

#[test]
fn output_is_exact_in_json_and_sanitized_in_the_terminal() {
    require_clang!();
    let text =
        "#include <stdio.h>\nint main(void) { puts(\"é\\x1b[2J\"); fputs(\"e\", stderr); }\n";
    let dir = Sandbox::with(&[("a.c", text)]);
    assert!(!dir.run("archeck check a.c").expect(0, &[]).stdout.contains("[2J"));
    dir.run("archeck check a.c --show-output")
        .expect(0, &["Standard output\n  é?[2J\n", "Standard error\n  e\n"]);
    let output = &dir.run("archeck check a.c --json").json()[0]["output"];
    assert_eq!(*output, json!({ "stdout": "é\x1b[2J\n", "stderr": "e" }));
}

#[test]
fn timing_decides_whether_a_sleep_orders_threads() {
    require_clang!();
    let text = "#include <assert.h>\n#include <unistd.h>\n#include <dispatch/dispatch.h>\n\
                static _Atomic int done;\nint main(void) {\n\
                dispatch_async(dispatch_get_global_queue(0, 0), ^{ done = 1; });\n\
                sleep(1);\nassert(done);\n}\n";
    let dir = Sandbox::with(&[("a.c", text)]);
    dir.run("archeck check a.c").expect(1, &["assertion", "a timer fires early"]);
    dir.run("archeck check a.c --timing punctual")
        .expect(0, &["clean", "timers fired only when no thread could run"]);
}

#[test]
fn line_ends_marks_scripts_and_spaces_keep_the_location() {
    require_clang!();
    let text = RACE_SOURCE.replace("item = nil;", "item = nil; // 释放 é");
    let dir = Sandbox::with(&[]);
    for text in [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.replace("    ", "\t")]
    {
        dir.write("my app/räce 1.m", text.as_bytes());
        dir.run("archeck check 'my app/räce 1.m' --out 'my out'")
            .expect(1, &["--> my app/räce 1.m:11:", "box.item = nil; // 释放 é\n"]);
        dir.run("archeck replay 'my out'/*.failure; s=$?; rm -r 'my out'; exit $s")
            .expect(1, &["followed the saved schedule", "--> my app/räce 1.m:11:"]);
    }
}

#[test]
fn the_catalogue_has_programs() {
    let dir = Sandbox::with(&[]);
    dir.run("archeck cases").expect(0, &["assign-delegate.m ", "use-after-free"]);
    let text = dir.run("archeck cases assign-delegate.m").expect(0, &[]).stdout;
    assert_eq!(text, include_str!("../../cases/objc/assign-delegate.m"));
}
