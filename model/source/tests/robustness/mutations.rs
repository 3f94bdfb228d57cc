//! Mutants of valid IR, whose types, shapes and dominance the parser does not check.
//!
//! `ARCHECK_MUTANTS` sets the number of mutants of each sample.

use std::panic::catch_unwind;
use std::{env, fs};

use archeck_base::FindingKind;
use archeck_objc::End;
use archeck_source::Unit;
use archeck_source::testing::skip_without_clang;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{compile_sample, run_unit};

const MAX_STEPS: u64 = 4_000;
const SEPARATORS: [char; 9] = [' ', '\n', ',', '(', ')', '[', ']', '{', '}'];

/// Words that can replace one another.
const WORD_CLASSES: [&[&str]; 4] = [
    &[
        "i1",
        "i8",
        "i24",
        "i32",
        "i64",
        "i65",
        "i128",
        "i256",
        "float",
        "double",
        "half",
        "ptr",
        "i8*",
        "void",
        "{}",
        "{ i8, i128 }",
        "[0 x i8]",
        "[5 x float]",
        "<2 x i32>",
    ],
    &[
        "0",
        "1",
        "-1",
        "3",
        "8",
        "64",
        "128",
        "4294967295",
        "9223372036854775807",
        "null",
        "undef",
        "zeroinitializer",
        "1.5",
        "true",
    ],
    &["add", "sub", "mul", "sdiv", "urem", "shl", "ashr", "xor", "fadd", "fdiv", "frem"],
    &["trunc", "zext", "sext", "fptosi", "uitofp", "fpext", "bitcast", "ptrtoint", "inttoptr"],
];

/// An index into [`WORD_CLASSES`], or a larger number for labels, locals and symbols.
fn classify_word(word: &str, previous: &str) -> Option<usize> {
    match word.chars().next()? {
        '%' if previous == "label" => Some(WORD_CLASSES.len()),
        '%' => Some(WORD_CLASSES.len() + 1),
        '@' => Some(WORD_CLASSES.len() + 2),
        _ if word.parse::<i128>().is_ok() && previous != "align" => Some(1),
        _ if word.ends_with('*') => Some(0),
        _ => WORD_CLASSES.iter().position(|class| class.contains(&word)),
    }
}

fn mutate_text(text: &str, random: &mut Xoshiro256PlusPlus) -> String {
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    let index = random.random_range(0..lines.len());
    let other_index = (index + random.random_range(1..8)) % lines.len();
    match random.random_range(0..8) {
        0 => lines[index] = "",
        1 => lines.swap(index, other_index),
        _ => return replace_word(text, random),
    }
    lines.concat()
}

/// The new word is a nearby one of the same class, or one from [`WORD_CLASSES`].
fn replace_word(text: &str, random: &mut Xoshiro256PlusPlus) -> String {
    let (mut words, mut offset, mut previous) = (Vec::new(), 0, "");
    for word in text.split(SEPARATORS) {
        let is_definition = text[offset + word.len()..].starts_with(" =");
        let class = classify_word(word, previous).filter(|_| !is_definition);
        words.extend(class.map(|class| (class, offset, word)));
        (offset, previous) = (offset + word.len() + 1, word);
    }
    words.sort_unstable();
    let index = random.random_range(0..words.len());
    let (class, offset, old) = words[index];
    let new =
        match WORD_CLASSES.get(class).or(WORD_CLASSES.get(1).filter(|_| random.random_ratio(1, 3)))
        {
            Some(choices) => choices.choose(random).expect("no class is empty"),
            None => words[(index + random.random_range(0..20)).saturating_sub(10) % words.len()].2,
        };
    [&text[..offset], new, &text[offset + old.len()..]].concat()
}

fn check_mutants(name: &str, arguments: &[&str]) {
    if skip_without_clang() {
        return;
    }
    let mut sample = compile_sample(name, &[arguments, &["-g0"]].concat());
    sample.ir =
        String::from_iter(sample.ir.split_inclusive('\n').filter(|it| !it.starts_with(';')));
    assert_eq!(run_unit(sample.clone(), MAX_STEPS).expect("the sample links").end, End::Clean);
    let mutant_count = env::var("ARCHECK_MUTANTS").map_or(200, |it| it.parse().expect("a count"));
    let (mut run_count, mut clean_count, mut failures) = (0, 0, Vec::new());
    for seed in 0..mutant_count {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let ir = (0..=seed % 3).fold(sample.ir.clone(), |text, _| mutate_text(&text, random));
        let mutant = Unit { ir: ir.clone(), ..sample.clone() };
        let failure = match catch_unwind(|| run_unit(mutant, MAX_STEPS).map(|it| it.end)) {
            Err(_) => "a panic".to_owned(),
            Ok(Ok(End::Found(it)))
                if it.kind == FindingKind::Divergence && it.message.contains("panicked") =>
            {
                it.message
            }
            Ok(end) => {
                run_count += u64::from(end.is_ok());
                clean_count += u64::from(matches!(end, Ok(End::Clean)));
                continue;
            }
        };
        let path = format!("{}/{name}-{seed}.ll", env!("CARGO_TARGET_TMPDIR"));
        fs::write(&path, ir).expect("the directory is writable");
        failures.push(format!("{path}: {failure}"));
    }
    assert!(failures.is_empty(), "{failures:#?}");
    // The mutants must reach the interpreter, and change what it does.
    assert!(run_count > mutant_count / 4, "only {run_count} of {mutant_count} mutants ran");
    assert!(clean_count < run_count * 3 / 4, "{clean_count} of {run_count} mutants are clean");
}

#[test]
fn mutants_of_c_do_not_panic() {
    check_mutants("sample.c", &[]);
}

#[test]
fn mutants_of_optimized_c_do_not_panic() {
    check_mutants("sample.c", &["-O1"]);
}

#[test]
fn mutants_of_objective_c_do_not_panic() {
    check_mutants("sample.m", &[]);
}
