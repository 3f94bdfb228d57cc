//! `XCTWaiter`, and the waits of a test case.

use archeck_llvm::{Context, Id, Library, Pointer, Variable};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::Unsynchronized;
use archeck_objc::contents::{Contents, References, Strength};
use archeck_objc::run_loop::Timeout;

use super::assertions::record_failure;
use super::expectations::{
    Expectation, Phase, Table, format_names, get_index, list_unwaited, raise_violation, read_table,
    write_table,
};
use crate::concurrency::properties::list_items;
use crate::concurrency::run_loops::run_until;
use crate::time::get_deadline_after;

const ERROR_DOMAIN: &str = "com.apple.XCTestErrorDomain";
const WAIT_SELECTOR: &str = "waitForExpectations:timeout:";
const ORDERED_WAIT_SELECTOR: &str = "waitForExpectations:timeout:enforceOrder:";

/// `XCTWaiterResult`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Outcome {
    Completed = 1,
    TimedOut,
    IncorrectOrder,
    InvertedFulfillment,
}

/// A waiter's weak reference to its delegate, or null.
#[derive(Default, Hash)]
struct Delegate(Pointer);

impl Contents for Delegate {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::WeakSlot, "delegate", self.0);
    }
}

struct Wait {
    /// In the [`Table`].
    indexes: Vec<usize>,
    seconds: f64,
    is_ordered: bool,
}

pub fn define(library: &mut Library) {
    library
        .variable("XCTestErrorDomain", Variable::String(ERROR_DOMAIN))
        .category("XCTestCase")
        .method("waitForExpectationsWithTimeout:handler:", wait_for_all)
        .method(WAIT_SELECTOR, |context: &Context, _: Id, array: Id, seconds: f64| {
            Wait::new(context, array, seconds, false)?.run_as_test(context).map(drop)
        })
        .method(
            ORDERED_WAIT_SELECTOR,
            |context: &Context, _: Id, array: Id, seconds: f64, is_ordered: bool| {
                Wait::new(context, array, seconds, is_ordered)?.run_as_test(context).map(drop)
            },
        );
    let wait_in_any_order = |context: &Context, this: Id, array: Id, seconds: f64| {
        wait_as_waiter(context, this, array, seconds, false)
    };
    library
        .class("XCTWaiter", Some("NSObject"))
        .class_method(WAIT_SELECTOR, wait_in_any_order)
        .class_method(ORDERED_WAIT_SELECTOR, wait_as_waiter)
        .method(WAIT_SELECTOR, wait_in_any_order)
        .method(ORDERED_WAIT_SELECTOR, wait_as_waiter)
        .method("initWithDelegate:", |context: &Context, this: Id, delegate: Id| {
            set_delegate(context, this, delegate).map(|()| this)
        })
        .method("setDelegate:", set_delegate)
        .method("delegate", get_delegate);
}

fn set_delegate(context: &Context, this: Id, delegate: Id) -> Run {
    let slot = context.create_weak(delegate)?;
    let replace = |it: &mut Delegate| std::mem::replace(&mut it.0, slot);
    let old = context.write(this, Unsynchronized, replace)?;
    if old.is_null() { Ok(()) } else { context.free_weak(old) }
}

/// `this` may be the class, which has none.
fn get_delegate(context: &Context, this: Id) -> Run<Id> {
    match context.read(this, Unsynchronized, |it: &Delegate| it.0)? {
        Pointer::NULL => Ok(Id::NIL),
        slot => context.autorelease(context.load_weak_retained(slot)?),
    }
}

fn wait_as_waiter(
    context: &Context,
    this: Id,
    array: Id,
    seconds: f64,
    is_ordered: bool,
) -> Run<i64> {
    let (outcome, message) = Wait::new(context, array, seconds, is_ordered)?.run(context)?;
    let delegate =
        if outcome == Outcome::Completed { Id::NIL } else { get_delegate(context, this)? };
    if context.is_kind_of(delegate, context.get_library_class("XCTestCase"))? {
        record_failure(context, message)?;
    } else if !delegate.is_nil() {
        return Err(context.report_unsupported("an `XCTWaiter` delegate that is no test case"));
    }
    Ok(outcome as i64)
}

fn wait_for_all(context: &Context, _: Id, seconds: f64, handler: Id) -> Run {
    let wait = Wait { indexes: read_table(context, list_unwaited)?, seconds, is_ordered: false };
    let error = match wait.run_as_test(context)? {
        Outcome::Completed => Id::NIL,
        outcome => {
            let (domain, code) = (context.get_literal(ERROR_DOMAIN), outcome != Outcome::TimedOut);
            let class = context.get_library_class("NSError");
            context.send(class, "errorWithDomain:code:userInfo:", (domain, code, Id::NIL))?
        }
    };
    if handler.is_nil() { Ok(()) } else { context.call_block(handler, error) }
}

impl Wait {
    fn new(context: &Context, array: Id, seconds: f64, is_ordered: bool) -> Run<Self> {
        let indexes = list_items(context, array)?.into_iter().map(|it| get_index(context, it));
        Ok(Self { indexes: indexes.collect::<Run<_>>()?, seconds, is_ordered })
    }

    /// Waits, and records any other outcome than completion as a failure.
    fn run_as_test(&self, context: &Context) -> Run<Outcome> {
        if self.indexes.is_empty() {
            return Err(raise_violation(context, "the test waits with no expectations"));
        }
        match self.run(context)? {
            (Outcome::Completed, _) => Ok(Outcome::Completed),
            (outcome, message) => record_failure(context, message).map(|()| outcome),
        }
    }

    /// Runs the current run loop until there is an outcome. Returns that, with its message.
    fn run(&self, context: &Context) -> Run<(Outcome, String)> {
        let run_loop =
            context.send(context.get_library_class("NSRunLoop"), "currentRunLoop", ())?;
        let repeated = write_table(context, |table| {
            self.indexes.iter().find_map(|&index| {
                let old = std::mem::replace(&mut table.0[index].phase, Phase::Waiting(run_loop));
                (old != Phase::Unwaited).then(|| format_names([&table.0[index]]))
            })
        })?;
        if let Some(name) = repeated {
            return Err(raise_violation(context, &format!("{name} is waited for twice")));
        }
        let timeout =
            get_deadline_after(context, self.seconds)?.map_or(Timeout::Never, Timeout::At);
        run_until(context, timeout, &|| read_table(context, |table| self.is_decided(table)))?;
        let (result, retained) = write_table(context, |table| {
            let end_wait = |&index: &usize| {
                table.0[index].phase = Phase::Waited;
                std::mem::take(&mut table.0[index].retained)
            };
            let retained = Vec::from_iter(self.indexes.iter().map(end_wait));
            (self.get_outcome(table), retained)
        })?;
        retained.into_iter().try_for_each(|it| context.release(it)).map(|()| result)
    }

    fn iter_expectations<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = &'a Expectation> {
        self.indexes.iter().map(|&index| &table.0[index])
    }

    /// An inverted expectation needs the whole timeout to pass.
    fn is_decided(&self, table: &Table) -> bool {
        match self.get_outcome(table).0 {
            Outcome::Completed => self.iter_expectations(table).all(|it| !it.is_inverted),
            outcome => outcome != Outcome::TimedOut,
        }
    }

    /// The outcome if the wait ends now.
    fn get_outcome(&self, table: &Table) -> (Outcome, String) {
        let (inverted, required): (Vec<_>, Vec<_>) =
            self.iter_expectations(table).partition(|it| it.is_inverted);
        if let Some(&it) = inverted.iter().find(|it| it.order.is_some()) {
            let message = format!("{} is inverted, and is fulfilled", format_names([it]));
            return (Outcome::InvertedFulfillment, message);
        }
        let get_order = |it: &Expectation| it.order.unwrap_or(usize::MAX);
        let mut pairs = required.windows(2).filter(|_| self.is_ordered);
        if let Some(pair) = pairs.find(|pair| get_order(pair[0]) > get_order(pair[1])) {
            let (first, second) = (format_names([pair[0]]), format_names([pair[1]]));
            return (Outcome::IncorrectOrder, format!("{second} is fulfilled before {first}"));
        }
        let unfulfilled = Vec::from_iter(required.into_iter().filter(|it| it.order.is_none()));
        if unfulfilled.is_empty() {
            return (Outcome::Completed, String::new());
        }
        let names = format_names(unfulfilled);
        (Outcome::TimedOut, format!("the wait for {names} times out after {} s", self.seconds))
    }
}
