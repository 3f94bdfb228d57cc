//! Compiles projects in temporary directories.

use std::fs;
use std::path::PathBuf;

use archeck_source::testing::skip_without_clang;
use archeck_source::{CompileError, CompileOptions, Compiler, EMBEDDED_HEADER_PREFIX, Unit};

struct Project {
    directory: tempfile::TempDir,
    options: CompileOptions,
}

impl Project {
    fn new(files: &[(&str, &str)], link: &[&str]) -> Self {
        let directory = tempfile::Builder::new().prefix("a b,c;日本#$").tempdir().unwrap();
        let options = CompileOptions {
            link: link.iter().map(|name| directory.path().join(name)).collect(),
            cache_directory: Some(directory.path().join("cache")),
            ..CompileOptions::default()
        };
        let project = Self { directory, options };
        files.iter().for_each(|(name, text)| project.write_file(name, text));
        project
    }

    fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn write_file(&self, name: &str, text: &str) {
        let path = self.get_path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn create_compiler(&self) -> Compiler {
        Compiler::new(self.options.clone()).unwrap()
    }

    fn compile(&self, name: &str) -> Vec<Unit> {
        let result = self.create_compiler().compile_program(&self.get_path(name));
        result.unwrap_or_else(|error| panic!("{error}"))
    }

    fn get_error(&self, name: &str) -> String {
        self.create_compiler().compile_program(&self.get_path(name)).unwrap_err().to_string()
    }

    /// Asserts the value of the global in `main.c`, with a new compiler.
    #[track_caller]
    fn assert_value(&self, expected_value: u32, expected_run_count: usize) {
        let compiler = self.create_compiler();
        let units = compiler.compile_program(&self.get_path("main.c")).unwrap();
        assert!(units[0].ir.contains(&format!("global i32 {expected_value},")), "{}", units[0].ir);
        assert_eq!(compiler.get_clang_run_count(), expected_run_count);
    }
}

const ARC_VALUE: &str = "int value = __has_feature(objc_arc) * 10 + N;";

#[test]
fn only_ir_needs_no_clang() {
    let mut project = Project::new(&[("a.ll", "; text"), ("a.c", ""), ("a.cc", "")], &[]);
    project.options.clang = Some(project.get_path("missing"));
    assert_eq!(project.compile("a.ll")[0].ir, "; text");
    assert!(project.get_error("a.c").starts_with("cannot find"));
    assert!(project.get_error("a.cc").contains("expected a .m, .c or .ll file"));
}

#[test]
fn refused_flag_has_location() {
    let project = Project::new(&[("a.c", "\n// flags: -DA -O2")], &[]);
    assert!(project.get_error("a.c").contains("a.c:2:15: `-O2` is not allowed"));
}

#[test]
fn linked_files_inherit_defines_but_not_arc_mode() {
    if skip_without_clang() {
        return;
    }
    let main = format!("// flags: -DN=3 -fno-objc-arc\n{ARC_VALUE}");
    let block = format!("{ARC_VALUE} void (^block)(void);");
    let files = [("s/main.m", &*main), ("s/z.c", &block), ("s/a/b.m", ARC_VALUE)];
    let project = Project::new(&files, &["s", "s/z.c"]);
    let compiler = project.create_compiler();
    let units = compiler.compile_program(&project.get_path("s/main.m")).unwrap();
    assert_eq!(units.len(), 3);
    for (unit, (name, value)) in units.iter().zip([("main.m", 3), ("b.m", 13), ("z.c", 3)]) {
        assert!(unit.path.ends_with(name) && unit.ir.contains(&format!("global i32 {value},")));
    }
    fs::remove_dir_all(project.get_path("cache/ir")).unwrap();
    assert_eq!(compiler.compile_program(&units[0].path).unwrap(), units);
    assert_eq!(compiler.get_clang_run_count(), 4);
}

#[test]
fn resolves_framework_imports_modules_and_prefix_header() {
    if skip_without_clang() {
        return;
    }
    let main = "\u{feff}@import Foundation;\r\n#if 0\n@import UIKit;\n#endif\n\
        #import <Kit/A.h>\n@import Kit; @import ObjectiveC.runtime; int line = __LINE__ + A + B + P;\n\
        NSObject *object;";
    let files = [
        ("main.m", main),
        ("s/x/A.h", "@import Foundation;\nenum { A = 100 }; int defined_in_header = 1;"),
        ("s/y/B.h", "#import \"../x/A.h\"\nenum { B = 20 };"),
        ("s/y/B.m", "#import <Kit/B.h>\n#import \"B.h\"\nint value = P;"),
        ("s/Prefix.pch", "#define P 1000"),
    ];
    let project = Project::new(&files, &["s"]);
    let units = project.compile("main.m");
    assert!(units[0].ir.contains("global i32 1126,"));
    assert!(units[0].ir.contains(&format!("filename: \"{EMBEDDED_HEADER_PREFIX}")));
    // Clang 14 names a header by the last spelling that imported it.
    assert!(["s/x/A.h\"", "s/y/../x/A.h\""].iter().any(|name| units[0].ir.contains(name)));
    assert!(!units[0].ir.contains("/archeck-"));
    let expected = ["main.m", "s/Prefix.pch", "s/x/A.h", "s/y/B.h"].map(|n| project.get_path(n));
    assert_eq!(units[0].dependencies, expected);
}

#[test]
fn reads_compile_commands() {
    if skip_without_clang() {
        return;
    }
    let database = r#"[
        {"directory": "..", "file": "a.m", "command": "cc -fobjc-arc '-DN=1 + 1' -O2 -o a.o a.m"},
        {"directory": "..", "file": "b.m", "arguments": ["cc", "@args", "-Ii.sdk", "-I", "i"]}]"#;
    let files = [
        ("build/compile_commands.json", database),
        ("args", "-fplugin=missing -include p.h"),
        ("p.h", "#include <n.h>"),
        ("i.sdk/n.h", "#error"),
        ("i/n.h", "#define N 5"),
        ("a.m", ARC_VALUE),
        ("b.m", ARC_VALUE),
    ];
    let mut project = Project::new(&files, &["b.m"]);
    project.options.compile_commands = Some(project.get_path("build"));
    let units = project.compile("a.m");
    assert!(units[0].ir.contains("global i32 12,") && units[1].ir.contains("global i32 5,"));
}

#[test]
fn cache_detects_each_change() {
    if skip_without_clang() {
        return;
    }
    let main = "// flags: -Ia -Ib\n#include <stdint.h>\n#include \"n.h\"\n\
        #if __has_include(<new/x.h>)\nint value = 9;\n#else\nint value = N;\n#endif";
    let project = Project::new(&[("main.c", main)], &[]);
    for (name, value) in [("b/n.h", 1), ("b/n.h", 2), ("a/n.h", 3), ("n.h", 4), ("b/new/x.h", 9)] {
        project.write_file(name, &format!("#define N {value}"));
        project.assert_value(value, 1);
        project.assert_value(value, 0);
    }
    for entry in fs::read_dir(project.get_path("cache/ir")).unwrap() {
        fs::write(entry.unwrap().path(), "{").unwrap();
    }
    project.assert_value(9, 1);
}

#[test]
fn computed_header_name_is_not_cached() {
    if skip_without_clang() {
        return;
    }
    let main = "#define H \"x.h\"\n#if __has_include(H)\nint a = 2;\n#else\nint a = 1;\n#endif";
    let project = Project::new(&[("main.c", main)], &[]);
    project.assert_value(1, 1);
    project.assert_value(1, 1);
    project.write_file("x.h", "");
    project.assert_value(2, 1);
}

#[test]
fn works_with_unwritable_cache() {
    if skip_without_clang() {
        return;
    }
    let files = [("main.c", "#include <stdlib.h>\nint a = 1;"), ("cache", "a file")];
    Project::new(&files, &[]).assert_value(1, 1);
}

#[test]
fn reports_diagnostics() {
    if skip_without_clang() {
        return;
    }
    let files = [("a.m", "@import MapKit;"), ("b.c", "#error \x1b[31m"), ("s/x.h", "")];
    let project = Project::new(&files, &["s"]);
    let error = project.get_error("a.m");
    assert!(error.contains("a.m:1:") && error.contains("<MapKit/MapKit.h> is not supported"));
    let error = project.get_error("b.c");
    assert!(error.contains("b.c:1:2: error") && !error.contains('\x1b'), "{error}");
}

#[cfg(unix)]
#[test]
fn kills_clang_at_limits() {
    use std::time::Duration;

    use archeck_source::Limits;

    if skip_without_clang() {
        return;
    }
    let macros: String = (0..40).map(|i| format!("#define M{} M{i} M{i}\n", i + 1)).collect();
    let expansion = format!("#define M0 1,\n{macros}int a[] = {{M40}};");
    let files = [
        ("fifo.c", "#include \"fifo\""),
        ("output.c", "char a[2 << 20] = {[(2 << 20) - 1] = 1};"),
        ("memory.c", &expansion),
    ];
    let project = Project::new(&files, &[]);
    let status = std::process::Command::new("mkfifo").arg(project.get_path("fifo")).status();
    assert!(status.unwrap().success());
    let defaults = Limits::default();
    let mut cases = vec![
        ("fifo.c", Limits { timeout: Duration::from_millis(300), ..defaults }, "timeout of 300ms"),
        ("output.c", Limits { max_output_size: 1 << 20, ..defaults }, "output limit of 1 MiB"),
    ];
    if cfg!(target_os = "linux") {
        cases.push(("memory.c", Limits { max_memory_size: 150 << 20, ..defaults }, "memory limit"));
    }
    for (name, limits, expected) in cases {
        let compiler = project.create_compiler().with_limits(limits);
        let error = compiler.compile_program(&project.get_path(name)).unwrap_err();
        assert!(matches!(error, CompileError::LimitExceeded { .. }), "{error}");
        assert!(error.to_string().contains(expected), "{error}");
    }
}
