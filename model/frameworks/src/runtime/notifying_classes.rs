//! The subclasses that key-value observing gives to observed objects.

use std::collections::BTreeMap;

use archeck_llvm::{Context, Id, Library, Method, Selector, Words};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};

use crate::text::return_string;

const NAME_PREFIX: &str = "NSKVONotifying_";
const CLASS_FUNCTION: &str = "archeck.get_unobserved_class";
const SETTER_FUNCTION: &str = "archeck.set_and_notify";
/// Defined with the registrations, which it ends.
pub const DEALLOC_FUNCTION: &str = "archeck.dealloc_observed";

/// The key of each overridden setter. An entry is written before its method exists, and never changes.
#[derive(Default, Hash)]
struct SetterKeys(BTreeMap<Selector, String>);

impl Contents for SetterKeys {}

pub fn define(library: &mut Library) {
    library.function(CLASS_FUNCTION, get_original_class).function(
        SETTER_FUNCTION,
        |context: &Context, this: Id, selector: Selector, arguments: Words| {
            let class = get_original_class(context, this)?;
            let key = context.read(get_owner(context), Sharing::Immutable, |it: &SetterKeys| {
                it.0.get(&selector).cloned()
            })?;
            let key = key.ok_or_else(|| {
                context.report_unsupported("calling an observed setter with another selector")
            })?;
            let key = return_string(context, &key)?;
            context.send::<()>(this, "willChangeValueForKey:", key)?;
            context.send_from::<()>(this, class, selector, arguments)?;
            context.send::<()>(this, "didChangeValueForKey:", key)
        },
    );
}

fn get_owner(context: &Context) -> Id {
    context.get_library_class("NSObject")
}

/// The notifying class among `class` and its superclasses.
pub fn find_notifying_class(context: &Context, class: Id) -> Option<Id> {
    context.iter_ancestry(class).find(|&it| {
        context.read_class(it, |info, _| info.name.starts_with(NAME_PREFIX)) == Some(true)
    })
}

/// The class that an object had before it was observed.
pub fn get_original_class(context: &Context, object: Id) -> Run<Id> {
    let class = context.get_class(object)?;
    Ok(find_notifying_class(context, class).map_or(class, |it| context.get_superclass(it)))
}

/// Gives an object its notifying class, in which `setter` notifies of `key`.
pub fn install_class(context: &Context, object: Id, key: &str, setter: Option<Selector>) -> Run {
    let class = context.get_class(object)?;
    let set_method = |class, selector, function, types| {
        let implementation = context.find_function(function).unwrap_or_default();
        context.set_method(class, selector, Method { implementation, types })
    };
    context.lock_classes()?;
    let name = format!("{NAME_PREFIX}{}", context.get_class_name(class));
    let current = find_notifying_class(context, class);
    let notifying = match current.or_else(|| context.find_class(&name)) {
        Some(notifying) => notifying,
        None => {
            let notifying = context.add_class(&name, class)?;
            set_method(notifying, context.get_selector("class"), CLASS_FUNCTION, "#16@0:8".into())?;
            set_method(
                notifying,
                context.get_selector("dealloc"),
                DEALLOC_FUNCTION,
                "v16@0:8".into(),
            )?;
            notifying
        }
    };
    // This conflicts with every message to the object, and the setter changes in the same step.
    context.set_class(object, if current.is_some() { class } else { notifying })?;
    if let Some(selector) = setter
        && let Some(method) = context.find_method(notifying, selector)
        && context.read_class(notifying, |info, _| info.methods[0].contains_key(&selector))
            == Some(false)
    {
        context.write(get_owner(context), Sharing::Immutable, |it: &mut SetterKeys| {
            it.0.entry(selector).or_insert_with(|| key.to_owned());
        })?;
        set_method(notifying, selector, SETTER_FUNCTION, method.types)?;
    }
    Ok(())
}

/// Gives an object its original class again, unless the program has subclassed the notifying one.
pub fn restore_class(context: &Context, object: Id) -> Run {
    let class = context.get_class(object)?;
    match find_notifying_class(context, class) == Some(class) {
        true => context.set_class(object, context.get_superclass(class)),
        false => Ok(()),
    }
}
