//! Damaged modules give an error with a valid location, or a module that keeps the invariants.

use archeck_ir::parse;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::SAMPLES;
use crate::invariants::assert_invariants;

/// Returns whether `text` is accepted.
fn check_text(text: &str) -> bool {
    match parse(text) {
        Ok(module) => assert_invariants(&module),
        Err(error) => {
            let line = text.split('\n').nth(error.line - 1).expect("the error's line exists");
            assert!((1..=line.chars().count() + 1).contains(&error.column), "{error}");
            return false;
        }
    }
    true
}

#[test]
fn truncated_modules_keep_the_invariants() {
    for sample in SAMPLES {
        let accepted_count = (0..sample.len()).filter(|&end| check_text(&sample[..end])).count();
        assert!((1..sample.len() / 2).contains(&accepted_count));
    }
}

#[test]
fn modules_with_mutated_tokens_keep_the_invariants() {
    const MUTANT_COUNT: usize = 5000;
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for sample in SAMPLES {
        let mut accepted_count = 0;
        for _ in 0..MUTANT_COUNT {
            let mut tokens: Vec<_> = sample.split_inclusive([' ', '\n', ',', '(', ')']).collect();
            for _ in 0..random.random_range(1..=3) {
                let [first, second] = [(); 2].map(|()| random.random_range(0..tokens.len()));
                match random.random_range(0..5) {
                    0 => tokens.swap(first, second),
                    1 => tokens[first] = tokens[second],
                    2 => tokens[first] = "",
                    3 => tokens.insert(first, tokens[second]),
                    _ => {
                        tokens[first] = ["é", "\"", "\0", "\\", "99999999999999999999"][second % 5]
                    }
                }
            }
            accepted_count += usize::from(check_text(&tokens.concat()));
        }
        assert!(
            (MUTANT_COUNT / 50..MUTANT_COUNT / 2).contains(&accepted_count),
            "{accepted_count}"
        );
    }
}
