//! The functions behind the assertion macros, and the recording of failures.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library, Pointer, Variadic};
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::frames::{add_assumption, write_output};
use archeck_objc::{Assumptions, Run};

use crate::exceptions::raise;
use crate::format::format_units;
use crate::text::{read_text, return_string};

/// The singleton that owns the state of the running test.
pub const TEST_RUN: &str = "the test run";
/// The name of the exception that ends a skipped test.
pub const SKIP_EXCEPTION: &str = "XCTSkipException";
const RECORD_SELECTOR: &str = "recordFailureWithDescription:inFile:atLine:expected:";
/// The most characters of a value that a message shows.
const MAX_VALUE_LENGTH: usize = 200;

#[derive(Clone, Copy, Default, Hash)]
pub struct TestRun {
    pub test_case: Id,
    /// Whether an assertion has accepted an exception.
    pub has_expected_exception: bool,
}

impl Contents for TestRun {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "testCase", self.test_case);
    }
}

pub fn define(library: &mut Library) {
    library
        .singleton(TEST_RUN, "NSObject")
        .function("__archeck_fail_test", fail_assertion)
        .function("__archeck_skip_test", skip_test)
        .function("__archeck_expect_exception", |context: &Context| {
            update_run(context, |it| it.has_expected_exception = true)
        })
        .category("XCTestCase")
        .method(RECORD_SELECTOR, |context: &Context, _: Id, description: Id| -> Run {
            Err(context.report_fault(FindingKind::Assertion, read_text(context, description)?))
        });
}

pub fn get_run(context: &Context) -> Run<TestRun> {
    context.read(context.get_singleton(TEST_RUN), Synchronized, TestRun::clone)
}

pub fn update_run(context: &Context, update: impl FnOnce(&mut TestRun)) -> Run {
    context.write(context.get_singleton(TEST_RUN), Synchronized, update)
}

/// Whether the program implements the method that `class` has for `selector`.
pub fn is_overridden(context: &Context, class: Id, selector: &str) -> bool {
    let method = context.find_method(class, context.get_selector(selector));
    method.is_some_and(|it| !context.is_native(it.implementation))
}

/// Ends the execution with an `assertion` finding, unless the test case intercepts its failures.
pub fn record_failure(context: &Context, message: String) -> Run {
    record_failure_at(context, message, Pointer::NULL, 0)
}

fn record_failure_at(context: &Context, message: String, file: Pointer, line: u64) -> Run {
    let test_case = get_run(context)?.test_case;
    let class = context.get_class(test_case)?;
    if is_overridden(context, class, "recordIssue:") {
        return Err(context.report_unsupported("overriding `-[XCTestCase recordIssue:]`"));
    }
    if !is_overridden(context, class, RECORD_SELECTOR) {
        return Err(context.report_fault(FindingKind::Assertion, message));
    }
    let file = if file.is_null() { String::new() } else { read_c_text(context, file)? };
    let (message, file) = (return_string(context, &message)?, return_string(context, &file)?);
    context.send(test_case, RECORD_SELECTOR, (message, file, line, true))
}

fn fail_assertion(
    context: &Context,
    (file, line): (Pointer, u64),
    text: Pointer,
    detail: Pointer,
    mut arguments: Variadic,
) -> Run {
    let mut message = format!("`{}` fails", read_c_text(context, text)?);
    for (index, part) in read_c_text(context, detail)?.split("{}").enumerate() {
        if index > 0 {
            let encoding = read_c_text(context, arguments.take_next(context)?)?;
            message += &describe_value(context, &encoding, arguments.take_next(context)?)?;
        } else if context.load_integer(detail, 1)? != 0 {
            message += ": ";
        }
        message += part;
    }
    message += &format_user_message(context, arguments)?;
    record_failure_at(context, message, file, line)
}

fn skip_test(context: &Context, text: Pointer, arguments: Variadic) -> Run {
    let reason = read_c_text(context, text)? + &format_user_message(context, arguments)?;
    write_output(context.host, true, format!("Test skipped by {reason}\n").as_bytes());
    add_assumption(context.host, Assumptions::SKIPPED_TEST);
    Err(raise(context, SKIP_EXCEPTION, reason))
}

/// Expands the format that `arguments` starts with, as the last part of a message.
fn format_user_message(context: &Context, mut arguments: Variadic) -> Run<String> {
    let units = format_units(context, arguments.take_next(context)?, arguments)?;
    let text = String::from_utf16_lossy(&units);
    Ok(if text.is_empty() { text } else { format!(": {}", join_lines(&text)) })
}

/// `operand` is the address of a value with `encoding`, or an object if that is `!`.
fn describe_value(context: &Context, encoding: &str, operand: Pointer) -> Run<String> {
    let load = |size| context.load_integer(operand, size);
    let get_size = |code: char| 1 << "csiq".find(code.to_ascii_lowercase()).unwrap_or(3);
    Ok(match encoding.trim_start_matches(['r', 'A']).chars().next().unwrap_or('?') {
        '!' => describe_object(context, Id(operand.0))?,
        'B' => if load(1)? == 0 { "NO" } else { "YES" }.to_owned(),
        code @ ('C' | 'S' | 'I' | 'Q') => load(get_size(code))?.to_string(),
        code @ ('c' | 's' | 'i' | 'q') => {
            let shift = 64 - 8 * get_size(code);
            ((load(get_size(code))? << shift) as i64 >> shift).to_string()
        }
        'f' => f32::from_bits(load(4)? as u32).to_string(),
        'd' | 'D' => f64::from_bits(load(8)?).to_string(),
        '@' | '#' => context.get_label(Id(load(8)?)),
        '^' | '*' | ':' => format!("{:#x}", load(8)?),
        _ => format!("a value of type `{encoding}`"),
    })
}

pub fn describe_object(context: &Context, object: Id) -> Run<String> {
    if object.is_nil() {
        return Ok("nil".to_owned());
    }
    let text = join_lines(&read_text(context, context.send(object, "description", ())?)?);
    Ok(match text.char_indices().nth(MAX_VALUE_LENGTH) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    })
}

fn join_lines(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim_start)).join(" ")
}

fn read_c_text(context: &Context, text: Pointer) -> Run<String> {
    Ok(String::from_utf8_lossy(&context.read_c_string(text)?).into_owned())
}
