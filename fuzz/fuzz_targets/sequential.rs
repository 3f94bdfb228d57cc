//! Programs of one thread.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { archeck_fuzz::check_program(bytes, false) });

fuzz_mutator!(|bytes: &mut [u8], size: usize, max_size: usize, seed: u32| {
    archeck_fuzz::mutate(bytes, size, max_size, seed)
});
