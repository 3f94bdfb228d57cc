//! The `archeck` binary, run as a user runs it.

mod check;
mod failures;
mod manual;
mod reports;
mod saved_sources;
mod source_reports;
mod sources;
mod suites;
mod unix;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const RACE: &str = "global strong o = new Object\nrepeat 2 { thread { o = nil } }\n";
const CLEAN: &str = "strong o = new Object\nthread { use o }\n";
/// Has more schedules than any test can exhaust.
const HUGE: &str = "class A { property p: strong }\nstrong a = new A\n\
                    repeat 200 { async global block { a.p = new Object } }\n";

/// A race on a property, at line 11.
const RACE_SOURCE: &str = r#"#import <Foundation/Foundation.h>
@interface Box : NSObject
@property (nonatomic, strong) NSObject *item;
@end
@implementation Box
@end
int main(void) {
    Box *box = [[Box alloc] init];
    box.item = [[NSObject alloc] init];
    for (int index = 0; index < 2; index++) dispatch_async(dispatch_get_global_queue(0, 0), ^{
        box.item = nil;
    });
}
"#;
/// `main.c` reads memory that `lib/buffer.c` has freed.
const LINKED_SOURCES: [(&str, &str); 3] = [
    (
        "main.c",
        "#include \"buffer.h\"\nint main(void) {\n    char *buffer = create();\n    destroy(buffer);\n    return *buffer;\n}\n",
    ),
    ("lib/buffer.h", "char *create(void);\nvoid destroy(char *buffer);\n"),
    (
        "lib/buffer.c",
        "#include <stdlib.h>\nchar *create(void) { return calloc(1, 1); }\nvoid destroy(char *buffer) { free(buffer); }\n",
    ),
];

/// Returns from the calling test if Clang is missing.
macro_rules! require_clang {
    () => {
        if archeck_checker::source::skip_without_clang() {
            return;
        }
    };
}
use require_clang;

/// A temporary working directory.
struct Sandbox(TempDir);

struct RunResult {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Sandbox {
    fn with(files: &[(&str, &str)]) -> Self {
        let dir = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| dir.write(name, text.as_bytes()));
        dir
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// A shell command in which `archeck` is the binary under test.
    fn shell(&self, line: &str) -> Command {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("archeck() {{ \"$ARCHECK\" \"$@\"; }}\n{line}"));
        shell.env("ARCHECK", env!("CARGO_BIN_EXE_archeck")).current_dir(&self.0);
        shell.env("ARCHECK_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"));
        shell.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        shell
    }

    fn run(&self, line: &str) -> RunResult {
        self.shell(line).output().unwrap().into()
    }
}

/// Runs `archeck check` on a file `a.arc` that contains `text`.
fn run_check(text: &str, options: &str) -> RunResult {
    Sandbox::with(&[("a.arc", text)]).run(&format!("archeck check a.arc {options}"))
}

impl From<Output> for RunResult {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: status.code().expect("a signal terminated the process"), stdout, stderr }
    }
}

impl RunResult {
    /// Asserts the exit status, and that the output contains `substrings` in this order.
    #[track_caller]
    fn expect(self, code: i32, substrings: &[&str]) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{all}");
        substrings.iter().fold(&all[..], |rest, substring| match rest.split_once(substring) {
            Some((_, rest)) => rest,
            None => panic!("{substring:?} is missing or out of order in:\n{all}"),
        });
        self
    }

    fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
