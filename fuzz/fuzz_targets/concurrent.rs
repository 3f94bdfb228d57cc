//! Programs of several threads, and their schedules.
#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};

fuzz_target!(|bytes: &[u8]| -> Corpus { archeck_fuzz::program(bytes, true) });

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    archeck_fuzz::mutate(bytes, size, most, seed)
});
