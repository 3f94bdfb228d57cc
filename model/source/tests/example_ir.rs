//! Each `.ll` file of the catalogue is the IR of the `.m` file beside it.
//! `ARCHECK_UPDATE=1 cargo test -p archeck-source --test example_ir` rewrites them.

use std::path::Path;
use std::{env, fs};

use archeck_source::testing::skip_without_clang;
use archeck_source::{CompileOptions, Compiler};
use xxhash_rust::xxh3::xxh3_64;

/// The comments that precede the IR. The hash ties it to the source, whichever Clang is installed.
fn create_header(source_path: &Path) -> String {
    let source = fs::read_to_string(source_path).unwrap();
    let expect = source.lines().find_map(|line| line.strip_prefix("// expect:")).unwrap();
    let (name, hash) = (source_path.display(), xxh3_64(source.as_bytes()));
    format!("; Compiled from {name} ({hash:016x}), so that it needs no Clang.\n; expect:{expect}\n")
}

fn compile(source_path: &Path) -> String {
    let arguments = vec!["-fdebug-compilation-dir=.".to_owned()];
    let compiler = Compiler::new(CompileOptions { arguments, ..CompileOptions::default() });
    compiler.unwrap().compile_program(source_path).unwrap().remove(0).ir
}

fn get_producer(ir: &str) -> &str {
    ir.split_once("producer: \"").and_then(|(_, rest)| rest.split('"').next()).unwrap()
}

#[test]
fn example_ir_is_current() {
    // The IR names its source relative to the working directory.
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../cases/objc")).unwrap();
    let names = fs::read_dir(".").unwrap().map(|entry| entry.unwrap().file_name());
    let names = Vec::from_iter(names.filter(|name| name.as_encoded_bytes().ends_with(b".ll")));
    assert!(!names.is_empty());
    for name in names {
        let source_path = Path::new(&name).with_extension("m");
        let header = create_header(&source_path);
        if env::var_os("ARCHECK_UPDATE").is_some() {
            fs::write(&name, header.clone() + &compile(&source_path)).unwrap();
        }
        let message = format!("{name:?} is out of date: run this test with ARCHECK_UPDATE=1");
        let saved = fs::read_to_string(&name).unwrap();
        let saved_ir = saved.strip_prefix(&header).expect(&message);
        if !skip_without_clang() {
            let ir = compile(&source_path);
            // Each version of Clang writes different IR.
            assert!(ir == saved_ir || get_producer(&ir) != get_producer(saved_ir), "{message}");
        }
    }
}
