//! The expectations that a notification or a key-value change fulfills.
//!
//! Each stays registered and alive, with all that it refers to, so no callback can race with a release.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::Sharing::Synchronized;
use archeck_objc::contents::{Contents, References, Strength};

use super::assertions::TEST_RUN;
use super::expectations::{Phase, add_to_test_case, fulfill, initialize, update};
use crate::text::read_text;

const NOTIFICATION_CLASS: &str = "XCTNSNotificationExpectation";
const KEY_VALUE_CLASS: &str = "XCTKVOExpectation";
const NOTIFICATION_SELECTOR: &str = "archeck_receiveNotification:";
const OPTIONS_NEW_AND_OLD: u64 = 3;
const OPTION_INITIAL: u64 = 4;

#[derive(Default, Hash)]
struct RetainedObjects(Vec<Id>);

impl Contents for RetainedObjects {
    fn visit_references(&self, references: &mut References<'_>) {
        self.0.iter().for_each(|&it| references.add(Strength::Strong, "observations", it));
    }
}

/// [`RetainedObjects`] owns its objects.
#[derive(Clone, Copy, Default, Hash)]
struct Observation {
    /// The notification's name, or the key path.
    name: Id,
    object: Id,
    expected_value: Id,
    handler: Id,
}

impl Contents for Observation {}

pub fn define(library: &mut Library) {
    define_notifications(library);
    define_key_values(library);
    for (class, name_getter) in
        [(NOTIFICATION_CLASS, "notificationName"), (KEY_VALUE_CLASS, "keyPath")]
    {
        library
            .class(class, Some("XCTestExpectation"))
            .method(name_getter, |context: &Context, this: Id| Ok(read(context, this)?.name))
            .method("observedObject", |context: &Context, this: Id| Ok(read(context, this)?.object))
            .method("handler", |context: &Context, this: Id| Ok(read(context, this)?.handler))
            .method("setHandler:", |context: &Context, this: Id, handler: Id| {
                let handler = keep_alive(context, context.copy_block(handler)?)?;
                context.write(this, Synchronized, |it: &mut Observation| it.handler = handler)
            });
    }
}

fn define_notifications(library: &mut Library) {
    let create = |context: &Context, _: Id, name: Id, object: Id, center: Id, handler: Id| {
        let observation = Observation { name, object, handler, ..Observation::default() };
        let this = context.autorelease(context.create_library_instance(NOTIFICATION_CLASS)?)?;
        add_to_test_case(context, observe_center(context, this, observation, center)?)
    };
    library
        .category("XCTestCase")
        .method("expectationForNotification:object:notificationCenter:handler:", create)
        .method(
            "expectationForNotification:object:handler:",
            move |context: &Context, this: Id, name: Id, object: Id, handler: Id| {
                create(context, this, name, object, Id::NIL, handler)
            },
        );
    let initialize = |context: &Context, this: Id, name: Id, object: Id, center: Id| {
        let observation = Observation { name, object, ..Observation::default() };
        observe_center(context, this, observation, center)
    };
    library
        .category(NOTIFICATION_CLASS)
        .method("initWithName:object:notificationCenter:", initialize)
        .method("initWithName:object:", move |context: &Context, this: Id, name: Id, object: Id| {
            initialize(context, this, name, object, Id::NIL)
        })
        .method("initWithName:", move |context: &Context, this: Id, name: Id| {
            initialize(context, this, name, Id::NIL, Id::NIL)
        })
        .method(NOTIFICATION_SELECTOR, |context: &Context, this: Id, notification: Id| {
            fulfill_if(context, this, &|it| {
                Ok(it.handler.is_nil() || context.call_block(it.handler, notification)?)
            })
        });
}

fn define_key_values(library: &mut Library) {
    let create = |context: &Context, observation| {
        let this = context.autorelease(context.create_library_instance(KEY_VALUE_CLASS)?)?;
        add_to_test_case(context, observe_key_path(context, this, observation, None)?)
    };
    let initialize = |context: &Context, this, name, object, expected_value, options| {
        let observation = Observation { name, object, expected_value, handler: Id::NIL };
        observe_key_path(context, this, observation, options)
    };
    let selectors @ [for_value, for_handler, with_object, with_value, with_options] = [
        "keyValueObservingExpectationForObject:keyPath:expectedValue:",
        "keyValueObservingExpectationForObject:keyPath:handler:",
        "initWithKeyPath:object:",
        "initWithKeyPath:object:expectedValue:",
        "initWithKeyPath:object:expectedValue:options:",
    ];
    selectors.into_iter().for_each(|it| _ = library.declare_method_mutator(it));
    library
        .category("XCTestCase")
        .method(for_value, move |context: &Context, _: Id, object: Id, name: Id, value: Id| {
            create(context, Observation { name, object, expected_value: value, handler: Id::NIL })
        })
        .method(for_handler, move |context: &Context, _: Id, object: Id, name: Id, handler: Id| {
            create(context, Observation { name, object, expected_value: Id::NIL, handler })
        });
    library
        .category(KEY_VALUE_CLASS)
        .method(with_object, move |context: &Context, this: Id, path: Id, object: Id| {
            initialize(context, this, path, object, Id::NIL, None)
        })
        .method(with_value, move |context: &Context, this: Id, path: Id, object: Id, value: Id| {
            initialize(context, this, path, object, value, None)
        })
        .method(
            with_options,
            move |context: &Context, this: Id, path: Id, object: Id, value: Id, options: u64| {
                initialize(context, this, path, object, value, Some(options))
            },
        )
        .method("expectedValue", |context: &Context, this: Id| {
            Ok(read(context, this)?.expected_value)
        })
        .method("observeValueForKeyPath:ofObject:change:context:", receive_change);
}

fn read(context: &Context, this: Id) -> Run<Observation> {
    context.read(this, Synchronized, Observation::clone)
}

/// Takes over a count of `object`, and returns it.
fn keep_alive(context: &Context, object: Id) -> Run<Id> {
    let push = |it: &mut RetainedObjects| it.0.push(object);
    context.write(context.get_singleton(TEST_RUN), Synchronized, push).map(|()| object)
}

fn store_observation(context: &Context, this: Id, mut new: Observation, noun: &str) -> Run {
    initialize(context, this, format!("{noun} {}", read_text(context, new.name)?))?;
    new.name = keep_alive(context, context.send(new.name, "copy", ())?)?;
    new.handler = keep_alive(context, context.copy_block(new.handler)?)?;
    for object in [this, new.object, new.expected_value] {
        keep_alive(context, context.retain(object)?)?;
    }
    context.write(this, Synchronized, |it| *it = new)
}

/// A nil `center` is the default one.
fn observe_center(context: &Context, this: Id, observation: Observation, center: Id) -> Run<Id> {
    store_observation(context, this, observation, "the notification")?;
    let class = context.get_library_class("NSNotificationCenter");
    let center = if center.is_nil() { context.send(class, "defaultCenter", ())? } else { center };
    let selector = context.get_selector(NOTIFICATION_SELECTOR);
    let arguments = (this, selector, observation.name, observation.object);
    context.send(center, "addObserver:selector:name:object:", arguments).map(|()| this)
}

/// By default the current value is tested too, unless any change would fulfill the expectation.
fn observe_key_path(
    context: &Context,
    this: Id,
    observation: Observation,
    options: Option<u64>,
) -> Run<Id> {
    store_observation(context, this, observation, "a change of")?;
    let Observation { name, object, expected_value, handler } = observation;
    let initial = if expected_value.is_nil() && handler.is_nil() { 0 } else { OPTION_INITIAL };
    let arguments = (this, name, options.unwrap_or(OPTIONS_NEW_AND_OLD | initial), Pointer::NULL);
    context.send(object, "addObserver:forKeyPath:options:context:", arguments).map(|()| this)
}

fn receive_change(context: &Context, this: Id, path: Id, object: Id, change: Id) -> Run {
    fulfill_if(context, this, &|it| match (it.handler, it.expected_value) {
        (Id::NIL, Id::NIL) => Ok(true),
        (Id::NIL, expected) => {
            let value: Id = context.send(object, "valueForKeyPath:", path)?;
            context.send(expected, "isEqual:", value)
        }
        (handler, _) => context.call_block(handler, (object, change)),
    })
}

/// An expectation ignores what happens once it is fulfilled or its wait has ended.
fn fulfill_if(context: &Context, this: Id, is_match: &dyn Fn(Observation) -> Run<bool>) -> Run {
    let is_active = update(context, this, |it| it.order.is_none() && it.phase != Phase::Waited)?;
    if is_active && is_match(read(context, this)?)? { fulfill(context, this) } else { Ok(()) }
}
