//! Predicates made from blocks, and filtering with any predicate.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};

use super::elements::list_elements;
use super::family::Family;
use super::mutation::{add_elements, remove_all, return_collection, with_retained};
use crate::exceptions::raise_invalid_argument;

#[derive(Default, Hash)]
struct Predicate(Id);

impl Contents for Predicate {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "block", self.0);
    }
}

pub fn define(library: &mut Library) {
    library.class("NSPredicate", Some("NSObject")).protocol("NSCopying").class_method(
        "predicateWithBlock:",
        |context: &Context, _: Id, block: Id| {
            let predicate = context.create_library_instance("NSBlockPredicate")?;
            let block = context.copy_block(block)?;
            context.write(predicate, Sharing::Immutable, |it| *it = Predicate(block))?;
            context.autorelease(predicate)
        },
    );
    library
        .class("NSBlockPredicate", Some("NSPredicate"))
        .method("copyWithZone:", |context: &Context, this: Id, _: Pointer| context.retain(this))
        .method("evaluateWithObject:", |context: &Context, this: Id, object: Id| {
            let block = context.read(this, Sharing::Immutable, |it: &Predicate| it.0)?;
            context.call_block::<bool>(block, (object, Id::NIL))
        });
    for (family, selector) in [
        (Family::Array, "filteredArrayUsingPredicate:"),
        (Family::Set, "filteredSetUsingPredicate:"),
        (Family::OrderedSet, "filteredOrderedSetUsingPredicate:"),
    ] {
        library.category(family.get_class_name(false)).method(
            selector,
            move |context: &Context, this: Id, predicate: Id| {
                return_collection(context, family, &filter_elements(context, this, predicate)?)
            },
        );
        library.category(family.get_class_name(true)).method(
            "filterUsingPredicate:",
            |context: &Context, this: Id, predicate: Id| {
                let matches = filter_elements(context, this, predicate)?;
                with_retained(context, &matches, &|| {
                    remove_all(context, this)?;
                    add_elements(context, this, &matches)
                })
            },
        );
    }
}

fn filter_elements(context: &Context, this: Id, predicate: Id) -> Run<Vec<Id>> {
    if predicate.is_nil() {
        return Err(raise_invalid_argument(context, "a filter's predicate cannot be nil"));
    }
    let mut matches = Vec::new();
    for element in list_elements(context, this)? {
        let is_match: bool = context.send(predicate, "evaluateWithObject:", element)?;
        matches.extend(is_match.then_some(element));
    }
    Ok(matches)
}
