//! What a class responds to and conforms to, including what the headers declare and no native implements.

use std::sync::Arc;

use archeck_llvm::{Context, Id, Ivar, Method, Pointer, Selector};
use archeck_objc::{Exit, Run};

use crate::headers;

pub fn is_metaclass(context: &Context, class: Id) -> bool {
    context.read_class(class, |_, is_meta| is_meta) == Some(true)
}

/// The class that a metaclass belongs to. Any other class is its own.
pub fn get_instance_side(context: &Context, class: Id) -> Id {
    let name = context.read_class(class, |info, is_meta| is_meta.then(|| info.name.clone()));
    name.flatten().and_then(|it| context.find_class(&it)).unwrap_or(class)
}

/// The library's classes among `class` and its superclasses, each with its name.
pub fn list_library_ancestors(context: &Context, class: Id) -> Vec<(Id, String)> {
    let find_name =
        |it| context.read_class(it, |info, _| info.is_library.then(|| info.name.clone()));
    context.iter_ancestry(class).filter_map(|it| Some((it, find_name(it)??))).collect()
}

/// A method's name for a message, as in `-[NSString length]`.
pub fn describe_method(context: &Context, class: Id, selector: &str) -> String {
    let sign = if is_metaclass(context, class) { '+' } else { '-' };
    format!("{sign}[{} {selector}]", context.get_class_name(class))
}

pub fn report_missing_method(context: &Context, class: Id, selector: &str) -> Exit {
    context
        .report_unsupported(format!("the method `{}`", describe_method(context, class, selector)))
}

/// The ancestor of `class` for which the headers declare `selector`, if the library lacks it.
fn find_lacking_class(context: &Context, class: Id, selector: Selector) -> Run<Option<Id>> {
    let (ancestors, name) =
        (list_library_ancestors(context, class), context.get_selector_name(selector)?);
    if ancestors.first().is_none_or(|it| context.find_method(it.0, selector).is_some()) {
        return Ok(None);
    }
    let is_declared =
        |it: &(Id, String)| headers::is_declared(&it.1, &name, is_metaclass(context, it.0));
    Ok(ancestors.into_iter().find(is_declared).map(|it| it.0))
}

/// Ends the execution as inconclusive if `class` inherits a declared method that the library lacks.
pub fn check_supported(context: &Context, class: Id, selector: Selector) -> Run {
    match find_lacking_class(context, class, selector)? {
        Some(owner) => {
            Err(report_missing_method(context, owner, &context.get_selector_name(selector)?))
        }
        None => check_omitted_categories(context, class, selector),
    }
}

fn check_omitted_categories(context: &Context, class: Id, selector: Selector) -> Run {
    if context.get_program().omitted_files.is_empty() {
        return Ok(());
    }
    let name = context.get_selector_name(selector)?;
    let keyword = name.split(':').next().unwrap_or_default();
    let mut files = context.get_program().omitted_files.iter();
    match files.find(|it| it.selectors.contains(keyword)) {
        Some(file) if context.find_method(class, selector).is_none() => {
            let method = describe_method(context, class, &name);
            Err(context.report_unsupported(format!("the method `{method}` ({})", file.description)))
        }
        _ => Ok(()),
    }
}

/// Lets a class add a method through `resolveInstanceMethod:` or `resolveClassMethod:`, and finds it.
pub fn resolve_method(context: &Context, class: Id, selector: Selector) -> Run<Option<Method>> {
    let receiver = get_instance_side(context, class);
    let name = if receiver == class { "resolveInstanceMethod:" } else { "resolveClassMethod:" };
    let resolver = context.find_method(context.get_class(receiver)?, context.get_selector(name));
    if resolver.is_none_or(|it| context.is_native(it.implementation)) {
        return Ok(None);
    }
    context.send::<bool>(receiver, name, selector)?;
    Ok(context.find_method(class, selector))
}

/// `class_getInstanceMethod`.
pub fn find_method(context: &Context, class: Id, selector: Selector) -> Run<Option<Method>> {
    context.begin_method_lookup()?;
    match context.find_method(class, selector) {
        None if selector.0 != 0 => {
            check_supported(context, class, selector)?;
            resolve_method(context, class, selector)
        }
        method => Ok(method),
    }
}

pub fn get_forwarding_function(context: &Context) -> Pointer {
    context.find_function("_objc_msgForward").unwrap_or_default()
}

/// `class_getMethodImplementation`.
pub fn get_implementation(context: &Context, class: Id, selector: Selector) -> Run<Pointer> {
    if class.is_nil() || selector.0 == 0 {
        return Ok(Pointer::NULL);
    }
    context.initialize(class)?;
    let method = find_method(context, class, selector)?;
    Ok(method.map_or_else(|| get_forwarding_function(context), |it| it.implementation))
}

/// `class_respondsToSelector`. A method that the library lacks counts, so the program takes the same path.
pub fn responds_to_selector(context: &Context, class: Id, selector: Selector) -> Run<bool> {
    context.begin_method_lookup()?;
    check_omitted_categories(context, class, selector)?;
    Ok(selector.0 != 0
        && (context.find_method(class, selector).is_some()
            || find_lacking_class(context, class, selector)?.is_some()
            || resolve_method(context, class, selector)?.is_some()))
}

/// The protocols that a class itself adopts.
pub fn list_protocols(context: &Context, class: Id) -> Vec<Id> {
    context.read_class(class, |info, _| info.protocols.clone()).unwrap_or_default()
}

/// `protocols`, followed by all that they inherit.
pub fn expand_protocols(context: &Context, mut protocols: Vec<Id>) -> Vec<Id> {
    for index in 0.. {
        let Some(&next) = protocols.get(index) else { break };
        let inherited = context.find_protocol(next).into_iter().flat_map(|it| &it.protocols);
        let added: Vec<Id> = inherited.filter(|it| !protocols.contains(it)).copied().collect();
        protocols.extend(added);
    }
    protocols
}

/// The types of a method that `protocols` declare or inherit, in the method lists at `list_indexes`.
pub fn find_protocol_method(
    context: &Context,
    protocols: Vec<Id>,
    list_indexes: &[usize],
    selector: Selector,
) -> Option<Arc<str>> {
    let protocols =
        expand_protocols(context, protocols).into_iter().filter_map(|it| context.find_protocol(it));
    let mut methods =
        protocols.flat_map(|it| list_indexes.iter().flat_map(|&index| &it.methods[index]));
    methods.find(|it| it.0 == selector).map(|it| it.1.clone())
}

/// `class_conformsToProtocol`, which ignores the superclasses.
pub fn adopts_protocol(context: &Context, class: Id, protocol: Id) -> bool {
    let Some(name) = context.find_protocol(protocol).map(|it| &it.name) else { return false };
    context.read_class(class, |info, _| info.is_library && headers::is_adopted(&info.name, name))
        == Some(true)
        || expand_protocols(context, list_protocols(context, class)).contains(&protocol)
}

/// The instance variable with this name, with the class that has it and its index there.
pub fn find_ivar(context: &Context, class: Id, name: &str) -> Option<(Id, usize, Ivar)> {
    context.iter_ancestry(class).find_map(|class| {
        context.read_class(class, |info, is_meta| {
            let index = info.ivars.iter().position(|it| it.name == name && !is_meta)?;
            Some((class, index, info.ivars[index].clone()))
        })?
    })
}
