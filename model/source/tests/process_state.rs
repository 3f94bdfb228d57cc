//! Cases that need a process with no other test: they change the working directory, or run a
//! script that a concurrent fork could still hold open for writing.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::{env, fs};

use archeck_source::testing::skip_without_clang;
use archeck_source::{CompileError, CompileOptions, Compiler, Unit};

fn compile(path: &str, clang: Option<&str>) -> Result<Vec<Unit>, CompileError> {
    let (clang, cache_directory) = (clang.map(Into::into), Some("cache".into()));
    let options = CompileOptions { clang, cache_directory, ..CompileOptions::default() };
    Compiler::new(options)?.compile_program(Path::new(path))
}

#[test]
fn handles_unsupported_compilers_and_relative_paths() {
    let directory = tempfile::tempdir().unwrap();
    env::set_current_dir(&directory).unwrap();
    // As a response file for `@a.m`, this would fail the compilation.
    fs::write("a.m", "a -invalid").unwrap();
    let no_target = "[ $1 = --version ] && echo clang version 18.1 && exit\n\
        echo 'error: unable to create target: x' >&2; exit 1";
    for (script, expected) in [
        ("echo clang version 13.0.1", "is Clang 13; 14 or later"),
        ("echo gcc 12", "is not Clang"),
        (no_target, "without the AArch64 target"),
    ] {
        fs::write("mock", format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions("mock", fs::Permissions::from_mode(0o755)).unwrap();
        let error = compile("a.m", Some("./mock")).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
    if skip_without_clang() {
        return;
    }
    fs::create_dir("d").unwrap();
    for path in ["-a.m", "@a.m", "d/../b.m"] {
        fs::write(path, "@import Foundation;\nint main(void) { return 0; }").unwrap();
        let units = compile(path, None).unwrap_or_else(|error| panic!("{error}"));
        assert!(units[0].ir.contains(&format!("{path}\", directory: ")), "{}", units[0].ir);
        assert_eq!(units[0].dependencies, [Path::new(path)]);
    }
}
