//! `NSAutoreleasePool`.
//!
//! A pool object ends with its pool, even if an outer pool's drain ends that. So each pool's first
//! entry is a marker, whose `dealloc` releases the pool object.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::{Run, calls};
use archeck_reference::Value;

use crate::exceptions::raise_invalid_argument;

const MARKER_CLASS: &str = "__NSAutoreleasePoolMarker";

/// The state of a pool object or of its marker. Each points to the other while the pool is open.
#[derive(Clone, Copy, Default, Hash)]
struct Link {
    partner: Id,
    token: Value,
}

impl Contents for Link {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Unowned, "pool", self.partner);
    }
}

pub fn define(library: &mut Library) {
    let add_object =
        |context: &Context, _: Id, object: Id| context.autorelease_directly(object).map(drop);
    let mut class = library.class("NSAutoreleasePool", Some("NSObject"));
    class
        .class_method("addObject:", add_object)
        .method("init", |context: &Context, this: Id| {
            let token = calls::push_pool(context.host, true)?;
            let marker = context.autorelease(context.create_library_instance(MARKER_CLASS)?)?;
            for (owner, partner) in [(this, marker), (marker, this)] {
                context.write(owner, Sharing::Immutable, |it| *it = Link { partner, token })?;
            }
            Ok(this)
        })
        .method("drain", |context: &Context, this: Id| context.release(this))
        .method("dealloc", |context: &Context, this: Id| {
            let link = unlink(context, this)?;
            if !link.partner.is_nil() {
                calls::pop_pool(context.host, link.token)?;
            }
            context.dispose(this)
        });
    for selector in ["retain", "autorelease"] {
        class.method(selector, move |context: &Context, _: Id| -> Run<Id> {
            Err(raise_invalid_argument(
                context,
                format!("an autorelease pool is sent `{selector}`"),
            ))
        });
    }
    library.class(MARKER_CLASS, Some("NSObject")).method(
        "dealloc",
        |context: &Context, this: Id| {
            context.release(unlink(context, this)?.partner)?;
            context.dispose(this)
        },
    );
}

/// Returns the link of `owner`, and clears its partner's.
fn unlink(context: &Context, owner: Id) -> Run<Link> {
    let link = context.read(owner, Sharing::Immutable, |it: &Link| *it)?;
    if !link.partner.is_nil() {
        context.write(link.partner, Sharing::Immutable, |it| *it = Link::default())?;
    }
    Ok(link)
}
