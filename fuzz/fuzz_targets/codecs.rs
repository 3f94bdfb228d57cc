//! Tagged pointers and isa words, on every layout.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| archeck_runtime::check_codecs(bytes));
