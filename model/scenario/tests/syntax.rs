//! Parsing and printing.

use archeck_scenario::generate::{Settings, generate_seeded};
use archeck_scenario::tree::{Expr, Heap, StatementKind};
use archeck_scenario::{FindingKind, Layout, Node, Program, lower, parse, round_trip};

const EVERYTHING: &str = include_str!("everything.arc");

fn parse_valid(source: &str) -> Program {
    round_trip(source);
    let program = parse(source).unwrap_or_else(|error| panic!("{error:?} in {source}"));
    lower(&program).unwrap_or_else(|error| panic!("{error:?} in {source}"));
    program
}

#[test]
fn every_spelling_prints_as_it_was_written() {
    assert_eq!(parse_valid(EVERYTHING).to_string(), EVERYTHING);
}

#[test]
fn generated_programs_lower_and_survive_printing() {
    for seed in 0..500 {
        let program =
            generate_seeded(seed, &Settings { racy: seed % 2 == 0, ..Settings::default() });
        assert_eq!(parse_valid(&program.to_string()), program, "seed {seed}");
    }
}

#[test]
fn mutated_text_gives_a_program_or_an_error_inside_the_text() {
    for (at, character) in EVERYTHING.char_indices() {
        round_trip(&EVERYTHING[..at]);
        round_trip(&[&EVERYTHING[..at], &EVERYTHING[at + character.len_utf8()..]].concat());
    }
}

#[test]
fn byte_order_marks_line_ends_tabs_and_comments_change_nothing() {
    for line_end in ["\r\n", "\r", "\n\n", " // 注释 \"\n", "\t\n"] {
        let source = format!("\u{feff}{}", EVERYTHING.replace('\n', line_end).replace("  ", "\t"));
        assert_eq!(parse_valid(&source), parse_valid(EVERYTHING), "{line_end:?}");
    }
}

#[test]
fn alternative_spellings_parse_as_the_canonical_ones() {
    for (loose, canonical) in [
        ("if on_main\n{ }\nelse\n{ throw }", "if on_main { } else { throw }"),
        ("try { }\n\ncatch { }\nfinally { }", "try { } catch { } finally { }"),
        ("assert(not (nil == nil));; use(nil)", "assert not nil == nil\nuse nil"),
        ("use array(\n  nil,\n  nil,\n)", "use array(nil, nil)"),
        ("class A { property p: weak }", "class A {\n  property p: weak atomic\n}"),
        ("expect clean; tagging on; exceptions off; join", "join"),
    ] {
        assert_eq!(parse_valid(loose).to_string().trim_end(), canonical);
    }
}

#[test]
fn directives_are_read_anywhere_at_the_top_level() {
    let source = "layout tiny-modern\njoin\nschedule 0*3 a:\"b // why\nexpect over-release\n\
                  fault skip-recheck; heap reuse\nschedule 1,2";
    let directives = parse_valid(source).directives;
    assert_eq!(directives.layout, Some(Layout::TinyModern));
    assert_eq!(directives.expect, FindingKind::OverRelease.into());
    assert_eq!(directives.fault.as_deref(), Some("skip-recheck"));
    assert_eq!(directives.heap, Some(Heap::Reuse));
    assert_eq!(directives.schedule, ["0*3".into(), "a:\"b".into(), "1,2".into()]);
}

#[test]
fn any_word_but_nil_can_name_anything() {
    let words = "name main next item count block new class func layout schedule manual strong \
                 global if else try catch pool thread use call return not on_main live peak copy \
                 self out lock throw 名前";
    for w in words.split(' ') {
        parse_valid(&format!(
            "class C {{ property {w}: strong }}
             func {w}({w}) {{ return {w} }}
             strong {w} = new C
             if {w} == {w} {{ {w}.{w} = {w}->{w} }}
             {w} = {w}({w})
             {w}({w})
             assert {w}({w}) != nil
             lock {w} {{ sync main {w}; associate {w}, {w}, retain = associated({w}, {w}) }}"
        ));
    }
}

#[test]
fn a_function_shadows_the_built_in_of_its_name() {
    let program = parse_valid("copy(nil); func copy(x) { }");
    assert!(matches!(program.body[0].kind, StatementKind::Evaluate(Expr::Call(..))));
}

#[test]
fn strings_hold_any_text_and_print_no_control_characters() {
    let program = parse_valid("use \"é中\\\"\\\\\\n\u{1b}[0m // \"");
    let StatementKind::Do(_, Expr::Constant(text)) = &program.body[0].kind else { panic!() };
    assert_eq!(&**text, "é中\"\\\n\u{1b}[0m // ");
    assert!(!program.to_string().contains('\u{1b}'));
}

#[test]
fn a_span_is_a_compound_statements_head_or_a_simple_ones_first_line() {
    let source = "pool {\n if on_main { use nil } // why\n}\nrepeat 2 { call block {\n throw\n} }";
    let mut quoted = Vec::new();
    parse_valid(source).walk(|node| {
        if let Node::Statement(statement) = node {
            quoted.push(&source[statement.span.start as usize..statement.span.end as usize]);
        }
    });
    assert_eq!(quoted, ["pool", "if on_main", "use nil", "repeat 2", "call block {", "throw"]);
}
