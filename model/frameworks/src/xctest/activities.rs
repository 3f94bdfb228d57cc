//! `XCTContext`, whose activities only group the steps of a test.

use archeck_llvm::{Context, Id, Library};

use crate::concurrency::properties::{define_getter, exchange_object};

const ACTIVITY_CLASS: &str = "XCActivityRecord";

pub fn define(library: &mut Library) {
    define_getter(library.class(ACTIVITY_CLASS, Some("NSObject")).protocol("XCTActivity"), "name");
    library.class("XCTContext", Some("NSObject")).class_method(
        "runActivityNamed:block:",
        |context: &Context, _: Id, name: Id, block: Id| {
            let activity = context.autorelease(context.create_library_instance(ACTIVITY_CLASS)?)?;
            exchange_object(context, activity, "name", context.send(name, "copy", ())?)?;
            context.call_block::<()>(block, activity)
        },
    );
}
