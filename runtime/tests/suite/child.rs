//! Runs a test again in a process of its own, for what a process does only once.

use std::process::{Command, Output};
use std::{env, thread};

const IN_CHILD: &str = "ARCHECK_TEST_CHILD";

/// How `body` ends in a new process with these variables. That process itself gets `None`.
pub fn capture_child(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<Output> {
    if env::var_os(IN_CHILD).is_some() {
        let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the limit is a valid structure.
        unsafe { libc::setrlimit(libc::RLIMIT_CORE, &no_core) };
        body();
        return None;
    }
    let output = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(IN_CHILD, "1")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("running 1 test"), "{output:?}");
    Some(output)
}

/// Fails unless `body` passes in a new process with these variables.
#[track_caller]
pub fn run_in_child(variables: &[(&str, &str)], body: impl FnOnce()) {
    if let Some(output) = capture_child(variables, body) {
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
