//! Malformed input, and the limits.

use archeck_ir::{
    MAX_INPUT_SIZE, MAX_INTEGER_WIDTH, MAX_METADATA_ID, MAX_NESTING_DEPTH, MAX_NODE_COUNT,
    MAX_TYPE_SIZE, parse,
};

use crate::parse_valid;

/// `marked_text` has a `‸` at the expected location.
fn assert_error(marked_text: &str, expected_message: &str) {
    let (prefix, suffix) = marked_text.split_once('‸').unwrap();
    let line = prefix.split('\n').count();
    let column = prefix.rsplit(['\n', '\u{feff}']).next().unwrap().chars().count() + 1;
    let error = parse(&[prefix, suffix].concat()).expect_err(marked_text);
    assert_eq!(error.to_string(), format!("{line}:{column}: {expected_message}"), "{marked_text}");
}

#[test]
fn malformed_entities_are_located() {
    for (text, message) in [
        ("\u{feff}‸int main", "expected a declaration or a definition, found `int`"),
        ("\r\n\t‸\u{1b}", "expected a declaration or a definition, found `\\u{1b}`"),
        ("source_filename = ‸\"a\n\"", "expected a string, found an unterminated string"),
        ("@\"é\" = ‸i8 0", "expected `global`, `constant` or `alias`, found `i8`"),
        ("@a = global ‸/*", "expected a type, found `/*`"),
        ("@a = global ‸int 0", "expected a type, found `int`"),
        ("@a = global i8‸", "expected a constant, found the end of the input"),
        ("@a = global i8 ‸%x", "expected a constant, found `%x`"),
        ("@a = global i8 ‸nothing", "expected a constant, found `nothing`"),
        ("@a = global i8 ‸1.5", "`1.5` is not a constant of its type"),
        ("@a = global ptr ‸0", "`0` is not a constant of its type"),
        ("@a = global double ‸+snan(0x0)", "`+snan` is not a constant of its type"),
        ("@a = global i8 0 ‸@b", "expected the end of the line, found `@b`"),
        ("@a = global i8 0, ‸1", "expected an option or an attachment, found `1`"),
        ("@a = global { i8 ‸i8 }", "expected `,` or `}`, found `i8`"),
        ("@a = global [‸-1 x i8]", "expected an element count, found `-1`"),
        ("@a = global <2 x ‸{}>", "a vector's element must be a scalar"),
        ("@a = global ptr ‸@b", "symbol `b` is not defined"),
        ("declare void @a()\n‸@\"a\" = global i8 0", "symbol `a` is defined twice"),
        ("@a = external global ‸%t", "type `t` is not defined"),
        ("%t = type {}\n‸%t = type {}", "type `t` is defined twice"),
        ("%a = type { %b }\n%b = type { [1 x ‸%a] }", "type `a` contains itself"),
        ("declare void @f(...‸, i8)", "expected `)`, found `,`"),
        ("attributes #0 = { a‸", "expected a closing bracket, found the end of the input"),
        ("!0 = !{}\n‸!0 = !{}", "metadata `!0` is defined twice"),
        ("!0 = !A(b: ‸)", "expected a metadata value, found `)`"),
        ("!0 = !A(b: C | ‸)", "expected a flag, found `)`"),
    ] {
        assert_error(text, message);
    }
}

#[test]
fn malformed_bodies_are_located() {
    for (body, message) in [
        ("‸", "the block has no terminator"),
        ("%a = alloca i8\n‸next: ret void", "the block has no terminator"),
        ("ret void\n‸ret void", "expected a label or `}` after a terminator, found `ret`"),
        ("ret i8 ‸%a", "local `a` is not defined"),
        ("‸%p = alloca i8", "local `p` is defined twice"),
        ("br label ‸%a", "block `a` is not defined"),
        ("a: br label %a\n‸a: ret void", "block `a` is defined twice"),
        ("‸%a = call void @f()", "the instruction has no result to name"),
        ("‸%a = store i8 0, ptr %p", "the instruction has no result to name"),
        ("%a = ‸1", "expected an instruction, found `1`"),
        ("%a = icmp ‸less i8 0, 1", "expected a predicate of `icmp`"),
        ("%a = load atomic i8, ptr %p‸, align 1", "expected an atomic ordering, found `,`"),
        ("%a = extractvalue {} undef, ‸a", "expected an index, found `a`"),
        ("store i8 0, ptr %p ‸ret void", "expected the end of the line, found `ret`"),
        ("ret [1 x ptr] [ptr ‸%p]", "expected a constant, found `%p`"),
        ("ret void, !dbg ‸1", "expected a metadata node, found `1`"),
        ("switch i8 0, label %0 [‸ptr null, label %0]", "a case of a `switch` must be an integer"),
        ("ret void }\ndefine ptr @g() { ret ptr ‸%p", "local `p` is not defined"),
    ] {
        assert_error(&format!("define void @f(ptr %p) {{\n{body}}}"), message);
    }
}

#[test]
fn a_long_token_is_shortened() {
    let message = format!("symbol `{}...` is not defined", "a".repeat(80));
    assert_error(&format!("@b = global ptr ‸@{}", "a".repeat(1 << 20)), &message);
}

#[test]
fn the_input_size_is_limited() {
    let error = parse(&" ".repeat(MAX_INPUT_SIZE + 1)).unwrap_err();
    assert_eq!((error.line, error.column), (1, MAX_INPUT_SIZE + 1));
    assert!(error.message.starts_with("the input's size exceeds the limit"));
}

#[test]
fn the_node_count_is_limited() {
    // The call and its operand bundles, which are not stored, reach the limit.
    let bundles = vec!["\"\""; MAX_NODE_COUNT - 1].join(",");
    let text = format!("define void @f() {{ call void @f() [{bundles}]\nret void }}");
    let expected = format!("2:1: the node count exceeds the limit of {MAX_NODE_COUNT}");
    assert_eq!(parse(&text).unwrap_err().to_string(), expected);
}

#[test]
fn type_sizes_are_limited() {
    parse_valid(&format!("@a = external global [{MAX_TYPE_SIZE} x i8]"));
    for text in [
        format!("[{} x i8]", MAX_TYPE_SIZE + 1),
        format!("{{ [{MAX_TYPE_SIZE} x i8], i8 }}"),
        format!("[{} x i64]", u64::MAX),
        format!("<{} x i64>", u64::MAX),
    ] {
        let message = format!("the type's size exceeds the limit of {MAX_TYPE_SIZE} bytes");
        assert_error(&format!("@a = external global ‸{text}"), &message);
    }
}

#[test]
fn integer_widths_and_metadata_ids_are_limited() {
    parse_valid(&format!("@a = external global i{MAX_INTEGER_WIDTH}\n!{MAX_METADATA_ID} = !{{}}"));
    for width in [0, u64::from(MAX_INTEGER_WIDTH) + 1, u64::MAX] {
        let message = format!("an integer's width must be 1 to {MAX_INTEGER_WIDTH} bits");
        assert_error(&format!("@a = external global ‸i{width}"), &message);
    }
    let message = format!("the metadata id exceeds the limit of {MAX_METADATA_ID}");
    assert_error(&format!("‸!{} = !{{}}", MAX_METADATA_ID + 1), &message);
}

fn assert_depth_limit(generate_text: impl Fn(usize) -> String) {
    parse_valid(&generate_text(MAX_NESTING_DEPTH));
    for depth in [MAX_NESTING_DEPTH + 1, 20_000] {
        let expected = format!("the nesting depth exceeds the limit of {MAX_NESTING_DEPTH}");
        assert_eq!(parse(&generate_text(depth)).unwrap_err().message, expected);
    }
}

#[test]
fn the_nesting_depth_is_limited() {
    for (prefix, open, leaf, close) in [
        ("@a = external global ", "[1 x ", "i8", "]"),
        ("@a = external global ", "{", "i8", "}"),
        ("@a = global i8 ", "[i8 ", "0", "]"),
        ("@a = global i8 ", "add (i8 1, i8 ", "0", ")"),
        ("!0 = ", "!{", "null", "}"),
        ("!0 = ", "!A(b: ", "null", ")"),
    ] {
        assert_depth_limit(|depth| {
            [prefix, &open.repeat(depth), leaf, &close.repeat(depth)].concat()
        });
    }
}

#[test]
fn the_depth_of_named_structs_is_limited_in_either_order() {
    let define = |index| format!("%{index} = type {{ %{} }}\n", index - 1);
    let first = "%1 = type {}\n".to_owned();
    assert_depth_limit(|depth| first.clone() + &(2..=depth).map(define).collect::<String>());
    assert_depth_limit(|depth| (2..=depth).rev().map(define).collect::<String>() + &first);
}

#[test]
fn repetition_uses_no_stack() {
    let [stars, open, close, lines] = ["*", "(", ")", "; a\n"].map(|text| text.repeat(200_000));
    parse_valid(&format!("{lines}@a = external global i8{stars}\nattributes #0 = {open}{close}"));
}
