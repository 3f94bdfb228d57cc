//! `XCTestExpectation`. One table holds the state of them all, so that a wait tests it in one step.

use std::hash::Hash;

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library};
use archeck_objc::contents::Sharing::{Immutable, Synchronized};
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::frames::record_library_step;
use archeck_objc::{Exit, Run};

use super::assertions::{TEST_RUN, record_failure};
use crate::concurrency::properties::return_new;
use crate::concurrency::run_loops::wake_up;
use crate::exceptions::raise_as;
use crate::text::{read_text, return_string};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Phase {
    #[default]
    Unwaited,
    /// With the run loop of the waiting thread.
    Waiting(Id),
    Waited,
}

#[derive(Clone, Default, Hash)]
pub struct Expectation {
    pub description: String,
    pub phase: Phase,
    pub is_inverted: bool,
    /// How many others were fulfilled before it, once it is fulfilled.
    pub order: Option<usize>,
    /// The object, while the test case that created it retains it for a wait.
    pub retained: Id,
    count: u64,
    expected_count: u64,
    rejects_excess: bool,
}

#[derive(Default, Hash)]
pub struct Table(pub Vec<Expectation>);

impl Contents for Table {
    fn visit_references(&self, references: &mut References<'_>) {
        self.0.iter().for_each(|it| references.add(Strength::Strong, "expectations", it.retained));
    }
}

/// An instance's index in the [`Table`].
#[derive(Default, Hash)]
struct Index(Option<usize>);

impl Contents for Index {}

pub fn define(library: &mut Library) {
    library.category("XCTestCase").method(
        "expectationWithDescription:",
        |context: &Context, _: Id, description: Id| {
            let class = context.get_library_class("XCTestExpectation");
            let this = return_new(context, class, "initWithDescription:", description)?;
            update(context, this, |it| it.rejects_excess = true)?;
            add_to_test_case(context, this)
        },
    );
    let mut class = library.class("XCTestExpectation", Some("NSObject"));
    for selector in ["description", "expectationDescription"] {
        class.method(selector, |context: &Context, this: Id| {
            return_string(context, &update(context, this, |it| it.description.clone())?)
        });
    }
    class
        .method("init", |context: &Context, this: Id| initialize(context, this, String::new()))
        .method("initWithDescription:", |context: &Context, this: Id, description: Id| {
            initialize(context, this, read_text(context, description)?)
        })
        .method("setExpectationDescription:", |context: &Context, this: Id, description: Id| {
            let description = read_text(context, description)?;
            update(context, this, |it| it.description = description)
        })
        .method("isInverted", |context: &Context, this: Id| {
            update(context, this, |it| it.is_inverted)
        })
        .method("setInverted:", |context: &Context, this: Id, value: bool| {
            update(context, this, |it| it.is_inverted = value)
        })
        .method("assertForOverFulfill", |context: &Context, this: Id| {
            update(context, this, |it| it.rejects_excess)
        })
        .method("setAssertForOverFulfill:", |context: &Context, this: Id, value: bool| {
            update(context, this, |it| it.rejects_excess = value)
        })
        .method("expectedFulfillmentCount", |context: &Context, this: Id| {
            update(context, this, |it| it.expected_count)
        })
        .method("setExpectedFulfillmentCount:", |context: &Context, this: Id, count: u64| {
            if count == 0 {
                return Err(raise_violation(context, "`expectedFulfillmentCount` is set to 0"));
            }
            update(context, this, |it| it.expected_count = count)
        })
        .method("fulfill", fulfill);
}

/// Raises the exception for a misuse of XCTest.
pub fn raise_violation(context: &Context, reason: &str) -> Exit {
    raise_as(context, FindingKind::Assertion, "NSInternalInconsistencyException", reason)
}

pub fn read_table<T: Hash>(context: &Context, read: impl FnOnce(&Table) -> T) -> Run<T> {
    context.read(context.get_singleton(TEST_RUN), Synchronized, read)
}

pub fn write_table<T: Hash>(context: &Context, write: impl FnOnce(&mut Table) -> T) -> Run<T> {
    context.write(context.get_singleton(TEST_RUN), Synchronized, write)
}

pub fn get_index(context: &Context, this: Id) -> Run<usize> {
    context.read(this, Immutable, |it: &Index| it.0)?.ok_or_else(|| {
        let label = context.get_label(this);
        raise_violation(context, &format!("{label} is not an initialized XCTestExpectation"))
    })
}

pub fn update<T: Hash>(
    context: &Context,
    this: Id,
    update: impl FnOnce(&mut Expectation) -> T,
) -> Run<T> {
    let index = get_index(context, this)?;
    write_table(context, |table| update(&mut table.0[index]))
}

pub fn initialize(context: &Context, this: Id, description: String) -> Run<Id> {
    let index = write_table(context, |table| {
        table.0.push(Expectation { description, expected_count: 1, ..Expectation::default() });
        table.0.len() - 1
    })?;
    context.write(this, Immutable, |it| *it = Index(Some(index))).map(|()| this)
}

/// Makes the test responsible for waiting for an expectation, and returns that.
pub fn add_to_test_case(context: &Context, this: Id) -> Run<Id> {
    context.retain(this)?;
    update(context, this, |it| it.retained = this).map(|()| this)
}

pub fn fulfill(context: &Context, this: Id) -> Run {
    let index = get_index(context, this)?;
    let (old, is_complete) = write_table(context, |table| {
        let order = table.0.iter().filter(|it| it.order.is_some()).count();
        let it = &mut table.0[index];
        let old = it.clone();
        it.count = it.expected_count.min(it.count + 1);
        it.order = it.order.or((it.count == it.expected_count).then_some(order));
        (old, it.order.is_some())
    })?;
    let name = format_names([&old]);
    record_library_step(context.host, context.get_value(this), |_| format!("fulfills {name}"));
    match (old.order, old.phase) {
        (Some(_), _) if old.rejects_excess => {
            let count = old.expected_count;
            let reason = format!("{name} is fulfilled too often: its expected count is {count}");
            Err(raise_violation(context, &reason))
        }
        (None, Phase::Waiting(run_loop)) if is_complete => wake_up(context, run_loop),
        _ => Ok(()),
    }
}

/// The indexes of the expectations that the test case has created, and that no wait has used.
pub fn list_unwaited(table: &Table) -> Vec<usize> {
    let is_unwaited = |it: &Expectation| !it.retained.is_nil() && it.phase == Phase::Unwaited;
    (0..table.0.len()).filter(|&index| is_unwaited(&table.0[index])).collect()
}

pub fn check_unwaited(context: &Context) -> Run {
    let names = read_table(context, |table| {
        let indexes = list_unwaited(table);
        (!indexes.is_empty()).then(|| format_names(indexes.iter().map(|&index| &table.0[index])))
    })?;
    names.map_or(Ok(()), |names| {
        record_failure(context, format!("the test ends without waiting for {names}"))
    })
}

/// A noun phrase, such as `the expectations "a", "b"`.
pub fn format_names<'a>(expectations: impl IntoIterator<Item = &'a Expectation>) -> String {
    let names = Vec::from_iter(expectations.into_iter().map(|it| format!("{:?}", it.description)));
    format!("the expectation{} {}", if names.len() == 1 { "" } else { "s" }, names.join(", "))
}
