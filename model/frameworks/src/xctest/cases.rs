//! `XCTestCase`, and the sequence of calls that runs one test.

use archeck_llvm::{Context, Id, Library, Pointer, Selector, Variable};
use archeck_objc::contents::Sharing::{Immutable, Synchronized};
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::frames::add_assumption;
use archeck_objc::{Assumptions, Exit, Run};

use super::assertions::{
    SKIP_EXCEPTION, describe_object, get_run, is_overridden, record_failure, update_run,
};
use super::discovery::{
    ASYNCHRONOUS_SUFFIX, FALLIBLE_SUFFIX, LISTING_SELECTORS, RUN_FUNCTION, is_test_method,
};
use super::expectations::check_unwaited;
use crate::concurrency::properties::{
    copy_required_block, define_getter, define_scalar, exchange_object, return_new,
};
use crate::exceptions::Exception;
use crate::text::return_string;

const WALL_CLOCK_METRIC: &str = "com.apple.XCTPerformanceMetric_WallClockTime";

#[derive(Default, Hash)]
struct TeardownBlocks(Vec<Id>);

impl Contents for TeardownBlocks {
    fn visit_references(&self, references: &mut References<'_>) {
        self.0.iter().for_each(|&it| references.add(Strength::Strong, "teardownBlocks", it));
    }
}

pub fn define(library: &mut Library) {
    library
        .function(RUN_FUNCTION, run_test)
        .literal(SKIP_EXCEPTION)
        .variable("XCTPerformanceMetric_WallClockTime", Variable::String(WALL_CLOCK_METRIC))
        .class("XCTest", Some("NSObject"))
        .method("setUpWithError:", |_: &Context, _: Id, _: Pointer| Ok(true))
        .method("tearDownWithError:", |_: &Context, _: Id, _: Pointer| Ok(true));
    let mut class = library.class("XCTestCase", Some("XCTest"));
    // The first two are for subclasses to override, and nothing is measured.
    for selector in ["setUp", "tearDown", "startMeasuring", "stopMeasuring"] {
        class.method(selector, |_: &Context, _: Id| Ok(()));
    }
    for selector in ["setUp", "tearDown"] {
        class.class_method(selector, |_: &Context, _: Id| Ok(()));
    }
    define_getter(&mut class, "invocation");
    define_scalar(&mut class, "continueAfterFailure", "setContinueAfterFailure:", true);
    define_scalar(&mut class, "executionTimeAllowance", "setExecutionTimeAllowance:", 600.0);
    class
        .protocol("XCTWaiterDelegate")
        .class_method("testCaseWithInvocation:", |context: &Context, class: Id, invocation: Id| {
            return_new(context, class, "initWithInvocation:", invocation)
        })
        .class_method("defaultPerformanceMetrics", |context: &Context, _: Id| -> Run<Id> {
            let metric = context.get_literal(WALL_CLOCK_METRIC);
            context.send(context.get_library_class("NSArray"), "arrayWithObject:", metric)
        })
        .method("initWithInvocation:", |context: &Context, this: Id, invocation: Id| {
            set_invocation(context, this, invocation).map(|()| this)
        })
        .method("setInvocation:", set_invocation)
        .method("name", |context: &Context, this: Id| {
            let class = context.get_class_name(context.send(this, "class", ())?);
            let selector = context.get_selector_name(get_test_selector(context, this)?)?;
            return_string(context, &format!("-[{class} {selector}]"))
        })
        .method("testCaseCount", |_: &Context, _: Id| Ok(1u64))
        .method("invokeTest", invoke_test)
        .method("addTeardownBlock:", |context: &Context, this: Id, block: Id| {
            let block = copy_required_block(context, block, "-[XCTestCase addTeardownBlock:]")?;
            context.write(this, Synchronized, |it: &mut TeardownBlocks| it.0.push(block))
        })
        .method("measureBlock:", |context: &Context, _: Id, block: Id| run_block(context, block))
        .method(
            "measureMetrics:automaticallyStartMeasuring:forBlock:",
            |context: &Context, _: Id, _: Id, _: bool, block: Id| run_block(context, block),
        );
}

fn run_block(context: &Context, block: Id) -> Run {
    context.with_pool(|| context.call_block(block, ()))
}

fn set_invocation(context: &Context, this: Id, invocation: Id) -> Run {
    context.release(exchange_object(context, this, "invocation", context.retain(invocation)?)?)
}

fn get_test_selector(context: &Context, this: Id) -> Run<Selector> {
    context.send(context.send(this, "invocation", ())?, "selector", ())
}

fn run_test(context: &Context, class_index: u64, selector: Selector) -> Run {
    let info = context.get_program().classes.get(class_index as usize);
    let class = info.and_then(|it| context.find_class(&it.name)).unwrap_or_default();
    let metaclass = context.get_class(class)?;
    let class_methods = LISTING_SELECTORS.map(|it| (metaclass, '+', it));
    let instance_methods = ["performTest:", "runTest"].map(|it| (class, '-', it));
    let mut methods = class_methods.into_iter().chain(instance_methods);
    if let Some((_, sign, name)) = methods.find(|it| is_overridden(context, it.0, it.2)) {
        return Err(context.report_unsupported(format!("overriding `{sign}[XCTestCase {name}]`")));
    }
    check_added_tests(context, class, class_index)?;
    if !context.get_program().omitted_files.is_empty() {
        add_assumption(context.host, Assumptions::OMITTED_FILES);
    }
    catch_skip(context, || {
        context.with_pool(|| context.send::<()>(class, "setUp", ()))?;
        context.with_pool(|| {
            context.send(create_test_case(context, class, selector)?, "invokeTest", ())
        })
    })?;
    context.with_pool(|| context.send::<()>(class, "tearDown", ()))?;
    if get_run(context)?.has_expected_exception {
        add_assumption(context.host, Assumptions::UNCHECKED_LEAKS);
    }
    Ok(())
}

/// Ends the execution as inconclusive if `+load` has added a test, which no list has.
fn check_added_tests(context: &Context, class: Id, class_index: u64) -> Run {
    let Some(linked) = context.get_program().classes.get(class_index as usize) else {
        return Ok(());
    };
    let added_methods = context.read_class(class, |info, _| {
        let methods = info.methods[0].iter().filter(|it| !linked.methods[0].contains_key(it.0));
        Vec::from_iter(methods.map(|(&selector, method)| (selector, method.types.clone())))
    });
    for (selector, types) in added_methods.unwrap_or_default() {
        if is_test_method(&context.get_selector_name(selector)?, &types) {
            return Err(context.report_unsupported("a class that adds tests at run time"));
        }
    }
    Ok(())
}

/// The instance stays reachable until the execution ends.
fn create_test_case(context: &Context, class: Id, selector: Selector) -> Run<Id> {
    let signature: Id = context.send(class, "instanceMethodSignatureForSelector:", selector)?;
    let invocation_class = context.get_library_class("NSInvocation");
    let invocation: Id =
        context.send(invocation_class, "invocationWithMethodSignature:", signature)?;
    context.send::<()>(invocation, "setSelector:", selector)?;
    let test_case =
        context.retain(context.send(class, "testCaseWithInvocation:", invocation)?)?;
    update_run(context, |it| it.test_case = test_case).map(|()| test_case)
}

fn invoke_test(context: &Context, this: Id) -> Run {
    catch_skip(context, || {
        if send_fallible(context, this, "setUpWithError:")? {
            context.send::<()>(this, "setUp", ())?;
            context.with_pool(|| call_test_method(context, this))?;
            check_unwaited(context)?;
        }
        Ok(())
    })?;
    while let Some(block) =
        context.write(this, Synchronized, |it: &mut TeardownBlocks| it.0.pop())?
    {
        catch_skip(context, || run_block(context, block))?;
        context.release(block)?;
    }
    context.send::<()>(this, "tearDown", ())?;
    send_fallible(context, this, "tearDownWithError:").map(drop)
}

fn call_test_method(context: &Context, this: Id) -> Run {
    match context.get_selector_name(get_test_selector(context, this)?)? {
        name if name.ends_with(FALLIBLE_SUFFIX) => send_fallible(context, this, &name).map(drop),
        name if name.ends_with(ASYNCHRONOUS_SUFFIX) => {
            Err(context.report_unsupported("a test with a completion handler"))
        }
        name => context.send(this, &name, ()),
    }
}

/// Sends a message that takes an `NSError **`, and records a failure if it returns NO.
fn send_fallible(context: &Context, this: Id, selector: &str) -> Run<bool> {
    context.with_local(8, |error| {
        context.store(error, 0)?;
        let has_succeeded: bool = context.send(this, selector, error)?;
        if !has_succeeded {
            let error = describe_object(context, Id(context.load(error)?))?;
            record_failure(context, format!("`{selector}` fails with the error {error}"))?;
        }
        Ok(has_succeeded)
    })
}

/// Runs `body`, which `XCTSkip` may end early.
fn catch_skip(context: &Context, body: impl FnOnce() -> Run) -> Run {
    let result = body();
    if result != Err(Exit::Throw) {
        return result;
    }
    let exception = context.catch_exception();
    let name = context.read(exception, Immutable, |it: &Exception| it.name)?;
    if name != context.get_literal(SKIP_EXCEPTION) {
        return Err(context.resume_exception(exception));
    }
    update_run(context, |it| it.has_expected_exception = true)?;
    context.release(exception)
}
