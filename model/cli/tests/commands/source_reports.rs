//! The reports of compiled programs, as text, JSON and HTML.

use serde_json::{Value, json};

use crate::{LINKED_SOURCES, RACE_SOURCE, RunResult, Sandbox, require_clang};

fn check_case(name: &str, options: &str) -> RunResult {
    let line = format!("archeck cases {name}.m > a.m; archeck check a.m --time 60 {options}");
    Sandbox::with(&[]).run(&line)
}

/// The data of the first finding on the page `a.html`.
fn read_page(dir: &Sandbox) -> Value {
    let page = dir.read("a.html");
    let data = page.split_once("id=\"data\">").unwrap().1.split_once("</script>").unwrap().0;
    serde_json::from_str::<Value>(data).unwrap()[0]["finding"].take()
}

#[test]
fn a_race_shows_its_stacks_and_only_the_users_steps() {
    require_clang!();
    let text = Sandbox::with(&[("a.m", RACE_SOURCE)]).run("archeck check a.m");
    let text = text.expect(
        1,
        &[
            "Fault on",
            "line 11  block in main",
            "Last release of NSObject#2",
            "Allocation of",
            "line 9  main",
            "is preempted",
            "count 1 → 0",
            "✗ releases",
            "`@property (atomic)`",
        ],
    );
    for folded in ["arm64e", "stack block", "retains", "uses", "other steps"] {
        assert!(!text.stdout.contains(folded), "{folded} in:\n{}", text.stdout);
    }
}

#[test]
fn several_files_are_named_in_every_form() {
    require_clang!();
    let dir = Sandbox::with(&LINKED_SOURCES);
    dir.run("archeck check main.c --link lib --html a.html").expect(
        1,
        &[
            "--> main.c:5:5",
            "lib/buffer.c:2",
            "frees it",
            "buffer.c:3  destroy",
            "main.c:4    main",
            "Steps",
            "buffer.c:2  char *create",
        ],
    );
    let finding = &dir.run("archeck check main.c --link lib --json").json()[0]["findings"][0];
    let frame = |file, line, function| json!({ "file": file, "line": line, "function": function });
    assert_eq!(finding["stack"], json!([frame("main.c", 5, "main")]));
    let release = [frame("lib/buffer.c", 3, "destroy"), frame("main.c", 4, "main")];
    assert_eq!(finding["release_stack"], json!(release));
    assert_eq!(finding["allocation_stack"][0], frame("lib/buffer.c", 2, "create"));

    let page = read_page(&dir);
    let mut steps = page["steps"].as_array().unwrap().iter();
    let step = steps.find(|step| step["location"] == "buffer.c:3").unwrap();
    let line =
        page["lines"].as_array().unwrap().iter().find(|line| line[0] == step["line"]).unwrap();
    assert_eq!(
        (&line[1], &line[2]),
        (&json!("void destroy(char *buffer) { free(buffer); }"), &json!(3))
    );
}

#[test]
fn markup_and_control_characters_stay_text() {
    require_clang!();
    let comment = "// </script><img src=x> \"\\\u{1b}[2J";
    let text = RACE_SOURCE.replace("item = nil;", &format!("item = nil; {comment}"));
    let dir = Sandbox::with(&[("<b>\".m", &text)]);
    let report = dir.run("archeck check *.m --html a.html").expect(1, &["<img src=x> \"\\?[2J"]);
    assert!(!report.stdout.contains('\u{1b}'));
    assert!(!dir.read("a.html").contains("<img") && !dir.read("a.html").contains("<b>\""));
    assert!(read_page(&dir)["lines"].to_string().contains("</script><img src=x>"));
    let label = &dir.run("archeck check *.m --json").json()[0]["findings"][0]["labels"][0];
    assert_eq!(label["file"], "<b>\".m");
    assert_eq!(label["text"], format!("box.item = nil; {comment}"));
}

#[test]
fn a_data_race_is_noted_with_both_stacks() {
    require_clang!();
    let text = "#include <dispatch/dispatch.h>\nstatic int total;\n\
                static void add(void) { total++; }\nint main(void) {\n\
                dispatch_async(dispatch_get_global_queue(0, 0), ^{ add(); });\nadd();\n}\n";
    let dir = Sandbox::with(&[("a.c", text)]);
    let result = dir.run("archeck check a.c").expect(0, &["race on `total` at line 3"]);
    let result = result.expect(0, &["add (line 3) ← main (line 6)"]);
    result.expect(0, &["add (line 3) ← block in main (line 5)"]);
    let stacks = &dir.run("archeck check a.c --json").json()[0]["races"][0]["stacks"];
    assert_eq!([&stacks[0][0]["function"], &stacks[1][0]["function"]], ["add", "add"]);
}

#[test]
fn an_assertion_shows_the_accesses_that_led_to_it() {
    require_clang!();
    let text = "#include <assert.h>\nstatic int total, unrelated;\nint main(void) {\n\
                total = 3;\nunrelated = 4;\nassert(total == 2);\n}\n";
    let result = Sandbox::with(&[("a.c", text)]).run("archeck check a.c");
    let result = result.expect(1, &["total == 2", "Steps", "sets total = 3", "reads total: 3"]);
    assert!(!result.stdout.contains("sets unrelated"));
}

#[test]
fn advice_names_the_cause() {
    require_clang!();
    for (name, expected) in [
        ("assign-delegate", "`Loader.delegate` points to the object without owning it"),
        ("block-cycle", "`__weak typeof(self) weakSelf = self;`"),
        ("block-observer-retains-self", "`removeObserver:`"),
        ("dictionary-two-writers", "Guard every use of the collection"),
        ("invocation-result-strong", "copied into `result` without a retain"),
        ("manual-setter-release-first", "Retain the new value before"),
        ("once-reentered", "inside `dispatch_once`"),
        ("out-parameter-in-pool", "`__autoreleasing`"),
        ("semaphore-not-signalled", "`dispatch_semaphore_signal`"),
        ("synchronized-on-replaced-object", "never replaced"),
        ("timer-retains-target", "`invalidate`"),
        ("weak-read-twice", "`weakDocument` became nil"),
        ("write-without-barrier", "`dispatch_barrier_async`"),
    ] {
        let finding = &check_case(name, "--json").expect(0, &[]).json()[0]["findings"][0];
        let advice = finding["advice"].as_str().unwrap_or_default();
        assert!(advice.contains(expected), "{name}: {advice}");
    }
}
