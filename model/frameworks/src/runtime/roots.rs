//! `NSObject`, `NSProxy`, `Protocol` and the classes of blocks.

use archeck_llvm::{ClassBuilder, Context, Id, Library, Pointer, Selector, Words};
use archeck_objc::Run;

use super::lookup::{adopts_protocol, get_implementation, is_metaclass, responds_to_selector};
use crate::exceptions::raise_invalid_argument;
use crate::text::return_string;

pub fn define(library: &mut Library) {
    for name in ["NSObject", "NSProxy"] {
        define_root(library.class(name, None).protocol("NSObject"));
    }
    define_object(&mut library.category("NSObject"));
    library
        .category("NSProxy")
        .method("isProxy", |_: &Context, _: Id| Ok(true))
        .class_method("isProxy", |_: &Context, _: Id| Ok(false));
    library.class("Protocol", Some("NSObject"));
    library
        .class("NSBlock", Some("NSObject"))
        .protocol("NSCopying")
        .method("copy", |context: &Context, this: Id| context.copy_block(this))
        .method("copyWithZone:", |context: &Context, this: Id, _: Pointer| context.copy_block(this))
        .method("invoke", |context: &Context, this: Id| context.call_block::<()>(this, ()));
    for name in ["__NSStackBlock__", "__NSMallocBlock__", "__NSGlobalBlock__", "__NSLibraryBlock__"]
    {
        library.class(name, Some("NSBlock"));
    }
    library
        .function("NSDefaultMallocZone", |_: &Context| Ok(Pointer::NULL))
        .function("NSDeallocateObject", |context: &Context, object: Id| context.dispose(object));
}

/// The methods that both root classes have.
fn define_root(class: &mut ClassBuilder) {
    class
        .class_method("alloc", |context: &Context, class: Id| {
            context.send::<Id>(class, "allocWithZone:", 0u64)
        })
        .class_method("allocWithZone:", |context: &Context, class: Id, _: Pointer| {
            context.create_instance(class)
        })
        .class_method("load", |_: &Context, _: Id| Ok(()))
        .class_method("initialize", |_: &Context, _: Id| Ok(()))
        .class_method("class", |_: &Context, class: Id| Ok(class))
        .class_method(
            "superclass",
            |context: &Context, class: Id| Ok(context.get_superclass(class)),
        )
        .class_method("description", |context: &Context, class: Id| {
            return_string(context, &context.get_class_name(class))
        })
        .class_method("isKindOfClass:", |context: &Context, this: Id, class: Id| {
            context.is_kind_of(this, class)
        })
        .class_method("isSubclassOfClass:", |context: &Context, this: Id, class: Id| {
            Ok(context.iter_ancestry(this).any(|it| it == class))
        })
        .class_method("respondsToSelector:", |context: &Context, class: Id, selector: Selector| {
            responds_to_selector(context, context.get_class(class)?, selector)
        })
        .class_method("instancesRespondToSelector:", responds_to_selector)
        .class_method("conformsToProtocol:", |context: &Context, class: Id, protocol: Id| {
            Ok(conforms_to_protocol(context, class, protocol))
        })
        .method("self", |_: &Context, this: Id| Ok(this))
        .method("class", |context: &Context, this: Id| context.get_class(this))
        .method("superclass", |context: &Context, this: Id| {
            Ok(context.get_superclass(get_reported_class(context, this)?))
        })
        .method("zone", |_: &Context, _: Id| Ok(Pointer::NULL))
        .method("hash", |_: &Context, this: Id| Ok(this.0))
        .method("isEqual:", |_: &Context, this: Id, other: Id| Ok(this == other))
        .method("description", |context: &Context, this: Id| {
            let name = context.get_class_name(get_reported_class(context, this)?);
            return_string(context, &format!("<{name}: {:#x}>", this.0))
        })
        .method("debugDescription", |context: &Context, this: Id| {
            context.send::<Id>(this, "description", ())
        })
        .method("performSelector:", |context: &Context, this: Id, selector: Selector| {
            perform_selector(context, this, selector, &[])
        })
        .method(
            "performSelector:withObject:",
            |context: &Context, this: Id, selector: Selector, object: Id| {
                perform_selector(context, this, selector, &[object.0])
            },
        )
        .method(
            "performSelector:withObject:withObject:",
            |context: &Context, this: Id, selector: Selector, first: Id, second: Id| {
                perform_selector(context, this, selector, &[first.0, second.0])
            },
        );
}

fn define_object(class: &mut ClassBuilder) {
    class
        .class_method("new", |context: &Context, class: Id| {
            context.send::<Id>(context.send(class, "alloc", ())?, "init", ())
        })
        .class_method("copyWithZone:", |_: &Context, class: Id, _: Pointer| Ok(class))
        .class_method("mutableCopyWithZone:", |_: &Context, class: Id, _: Pointer| Ok(class))
        .class_method("instanceMethodForSelector:", get_implementation)
        .method("init", |_: &Context, this: Id| Ok(this))
        .method("isProxy", |_: &Context, _: Id| Ok(false))
        .method("copy", |context: &Context, this: Id| {
            context.send::<Id>(this, "copyWithZone:", 0u64)
        })
        .method("mutableCopy", |context: &Context, this: Id| {
            context.send::<Id>(this, "mutableCopyWithZone:", 0u64)
        })
        .method("isKindOfClass:", |context: &Context, this: Id, class: Id| {
            Ok(context.iter_ancestry(get_reported_class(context, this)?).any(|it| it == class))
        })
        .method("isMemberOfClass:", |context: &Context, this: Id, class: Id| {
            Ok(get_reported_class(context, this)? == class)
        })
        .method("respondsToSelector:", |context: &Context, this: Id, selector: Selector| {
            responds_to_selector(context, get_reported_class(context, this)?, selector)
        })
        .method("conformsToProtocol:", |context: &Context, this: Id, protocol: Id| {
            Ok(conforms_to_protocol(context, get_reported_class(context, this)?, protocol))
        })
        .method("methodForSelector:", |context: &Context, this: Id, selector: Selector| {
            get_implementation(context, context.get_class(this)?, selector)
        });
}

/// An instance's `class`, with no message unless that is overridden. For a class, its metaclass.
fn get_reported_class(context: &Context, object: Id) -> Run<Id> {
    let (class, selector) = (context.get_class(object)?, context.get_selector("class"));
    let [own, root] =
        [class, context.get_library_class("NSObject")].map(|it| context.find_method(it, selector));
    match is_metaclass(context, class) || own == root {
        true => Ok(class),
        false => context.send_selector(object, selector, ()),
    }
}

fn conforms_to_protocol(context: &Context, class: Id, protocol: Id) -> bool {
    context.iter_ancestry(class).any(|it| adopts_protocol(context, it, protocol))
}

fn perform_selector(context: &Context, this: Id, selector: Selector, arguments: &[u64]) -> Run<Id> {
    if selector.0 == 0 {
        let reason = format!("{} is asked to perform a null selector", context.get_label(this));
        return Err(raise_invalid_argument(context, reason));
    }
    context.send_selector(this, selector, Words::from(arguments))
}
