//! What happens to a message that has no method.

use archeck_base::FindingKind;
use archeck_llvm::{Abi, Context, Id, Library, Selector, Words};
use archeck_objc::{Exit, Run};

use super::invocation::forward_call;
use super::lookup::{
    check_supported, describe_method, find_method, find_protocol_method, is_metaclass,
    list_library_ancestors, list_protocols, report_missing_method, resolve_method,
};
use super::signature::return_signature;
use crate::exceptions::raise_as;
use crate::headers;

pub fn define(library: &mut Library) {
    library.function("_objc_msgForward", forward_message);
    for name in ["NSObject", "NSProxy"] {
        library
            .category(name)
            .method(
                "doesNotRecognizeSelector:",
                |context: &Context, this: Id, selector: Selector| -> Run {
                    Err(raise_unrecognized(context, this, selector)?)
                },
            )
            .method("forwardInvocation:", |context: &Context, this: Id, invocation: Id| {
                let selector: Selector = context.send(invocation, "selector", ())?;
                context.send::<()>(this, "doesNotRecognizeSelector:", selector)
            });
    }
    library
        .category("NSObject")
        .class_method("resolveInstanceMethod:", |_: &Context, _: Id, _: Selector| Ok(false))
        .class_method("resolveClassMethod:", |_: &Context, _: Id, _: Selector| Ok(false))
        .class_method("instanceMethodSignatureForSelector:", find_signature)
        .method("forwardingTargetForSelector:", |_: &Context, _: Id, _: Selector| Ok(Id::NIL))
        .method(
            "methodSignatureForSelector:",
            |context: &Context, this: Id, selector: Selector| {
                find_signature(context, context.get_class(this)?, selector)
            },
        );
    let mut proxy = library.category("NSProxy");
    proxy.method(
        "methodSignatureForSelector:",
        |context: &Context, this: Id, selector: Selector| -> Run<Id> {
            Err(raise_unrecognized(context, this, selector)?)
        },
    );
    // A proxy passes these straight to `forwardInvocation:`.
    for (selector, types) in [
        ("isKindOfClass:", "B@:#"),
        ("isMemberOfClass:", "B@:#"),
        ("conformsToProtocol:", "B@:@"),
        ("respondsToSelector:", "B@::"),
    ] {
        proxy.method(selector, move |context: &Context, this: Id, _: Id| {
            let result = forward_call(context, this, return_signature(context, types)?)?;
            Ok(bool::take_words(&mut &result[..]))
        });
    }
}

/// The signature of a method that `class` has, or that one of its protocols declares.
fn find_signature(context: &Context, class: Id, selector: Selector) -> Run<Id> {
    let find_in_protocols = || {
        let protocols = context.iter_ancestry(class).flat_map(|it| list_protocols(context, it));
        let list_indexes = if is_metaclass(context, class) { [1, 3] } else { [0, 2] };
        find_protocol_method(context, protocols.collect(), &list_indexes, selector)
    };
    let types =
        find_method(context, class, selector)?.map(|it| it.types).or_else(find_in_protocols);
    types.map_or(Ok(Id::NIL), |types| return_signature(context, &types))
}

fn forward_message(context: &Context, receiver: Id, selector: Selector) -> Run<Words> {
    let (class, mut words) = (context.get_class(receiver)?, Words::from(context.arguments));
    if receiver.is_nil() {
        return Ok(Words::new());
    }
    check_supported(context, class, selector)?;
    if context.find_method(class, selector).is_none()
        && let Some(method) = resolve_method(context, class, selector)?
    {
        return context.call_with_words(method.implementation, words, context.result_address);
    }
    // A root class of the program's may lack any of these methods.
    let send_if_implemented = |name| match context.find_method(class, context.get_selector(name)) {
        Some(_) => context.send(receiver, name, selector),
        None => Ok(Id::NIL),
    };
    let target = send_if_implemented("forwardingTargetForSelector:")?;
    if !target.is_nil() && target != receiver {
        words[0] = target.0;
        return context.send_words(words, context.result_address);
    }
    let signature = send_if_implemented("methodSignatureForSelector:")?;
    if !signature.is_nil()
        && context.find_method(class, context.get_selector("forwardInvocation:")).is_some()
    {
        return forward_call(context, receiver, signature);
    }
    send_if_implemented("doesNotRecognizeSelector:")?;
    let message = format!(
        "{} has no `{}`",
        context.get_label(receiver),
        context.get_selector_name(selector)?
    );
    Err(context.report_fault(FindingKind::UnrecognizedSelector, message))
}

/// Raises the exception for an unrecognized selector, unless Apple's class may well implement it.
fn raise_unrecognized(context: &Context, receiver: Id, selector: Selector) -> Run<Exit> {
    let (class, name) = (context.get_class(receiver)?, context.get_selector_name(selector)?);
    let ancestors = list_library_ancestors(context, class);
    if let Some((nearest, nearest_name)) = ancestors.first()
        && !["NSObject", "NSProxy"].contains(&nearest_name.as_str())
        && !is_selector_known(context, selector, &name)
    {
        // The headers name public classes only.
        let public =
            ancestors.iter().find(|it| headers::is_class_declared(&it.1) && it.1 != "NSObject");
        return Ok(report_missing_method(context, public.map_or(*nearest, |it| it.0), &name));
    }
    let is_mutator = ancestors.iter().filter_map(|it| it.1.strip_prefix("NS")).any(|it| {
        !is_metaclass(context, class)
            && headers::is_declared(&format!("NSMutable{it}"), &name, false)
    });
    let (label, method) = (context.get_label(receiver), describe_method(context, class, &name));
    let (kind, reason) = match is_mutator {
        true => {
            (FindingKind::MutatedImmutable, format!("{label} is immutable, and is sent `{name}`"))
        }
        false => (
            FindingKind::UnrecognizedSelector,
            format!("{method}: unrecognized selector sent to {label}"),
        ),
    };
    Ok(raise_as(context, kind, "NSInvalidArgumentException", &reason))
}

/// Whether any class or protocol in the program, the library or the headers has `selector`.
fn is_selector_known(context: &Context, selector: Selector, name: &str) -> bool {
    let has_method = |class| {
        context
            .read_class(class, |info, _| info.methods.iter().any(|it| it.contains_key(&selector)))
    };
    let mut declared =
        context.get_program().protocols.iter().flat_map(|it| it.methods.iter().flatten());
    headers::is_selector_declared(name)
        || declared.any(|it| it.0 == selector)
        || context.list_classes().into_iter().any(|it| has_method(it) == Some(true))
}
