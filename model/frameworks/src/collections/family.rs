//! Classifies collections, and raises the exceptions that they all share.

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Selector, Words};
use archeck_objc::contents::Sharing;
use archeck_objc::{Exit, Run};

use crate::exceptions::{raise, raise_invalid_argument};
use crate::types::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Array,
    OrderedSet,
    Set,
    Dictionary,
    PointerArray,
    HashTable,
    MapTable,
    Cache,
}

/// The live views of an ordered set, which have no storage.
pub const ARRAY_VIEW: &str = "__NSOrderedSetArrayProxy";
pub const SET_VIEW: &str = "__NSOrderedSetSetProxy";

/// Each class, its superclass, its family, and whether it is mutable.
pub const CLASSES: [(&str, &str, Family, bool); 15] = [
    ("NSArray", "NSObject", Family::Array, false),
    ("NSMutableArray", "NSArray", Family::Array, true),
    ("NSDictionary", "NSObject", Family::Dictionary, false),
    ("NSMutableDictionary", "NSDictionary", Family::Dictionary, true),
    ("NSSet", "NSObject", Family::Set, false),
    ("NSMutableSet", "NSSet", Family::Set, true),
    ("NSCountedSet", "NSMutableSet", Family::Set, true),
    ("NSOrderedSet", "NSObject", Family::OrderedSet, false),
    ("NSMutableOrderedSet", "NSOrderedSet", Family::OrderedSet, true),
    ("NSPointerArray", "NSObject", Family::PointerArray, true),
    ("NSHashTable", "NSObject", Family::HashTable, true),
    ("NSMapTable", "NSObject", Family::MapTable, true),
    ("NSCache", "NSObject", Family::Cache, true),
    (ARRAY_VIEW, "NSArray", Family::Array, false),
    (SET_VIEW, "NSSet", Family::Set, false),
];

impl Family {
    pub fn get_class_name(self, is_mutable: bool) -> &'static str {
        let mut classes = CLASSES.iter().filter(|it| it.2 == self);
        let class = classes.clone().find(|it| it.3 == is_mutable).or(classes.next());
        class.expect("each family has a class").0
    }

    /// Whether its storage is `Items`, and not a table.
    pub fn has_items(self) -> bool {
        matches!(self, Self::Array | Self::PointerArray)
    }

    pub fn has_indexes(self) -> bool {
        self.has_items() || self == Self::OrderedSet
    }

    pub fn has_values(self) -> bool {
        matches!(self, Self::Dictionary | Self::MapTable | Self::Cache)
    }
}

/// What a collection's class says about it.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub family: Family,
    pub is_mutable: bool,
    pub is_counted: bool,
    /// Whether it is a subclass of a class cluster, whose primitive methods replace the storage.
    pub is_custom: bool,
}

pub fn find_kind(context: &Context, object: Id) -> Run<Option<Kind>> {
    let class = context.get_class(object)?;
    let layout = context.read_class(class, |info, _| info.layout_class);
    let classify = |class| {
        context.read_class(class, |info, is_meta| {
            let &(name, _, family, is_mutable) =
                CLASSES.iter().find(|it| !is_meta && it.0 == info.name)?;
            let is_counted = name == "NSCountedSet";
            let is_subclass = layout != Some(info.layout_class);
            let is_custom = matches!(name, ARRAY_VIEW | SET_VIEW)
                || (is_subclass && !is_counted && family != Family::Cache);
            Some(Kind { family, is_mutable, is_counted, is_custom })
        })?
    };
    Ok(context.iter_ancestry(class).find_map(classify))
}

pub fn get_kind(context: &Context, object: Id) -> Run<Kind> {
    find_kind(context, object)?.ok_or_else(|| {
        raise_invalid_argument(context, format!("{} is no collection", context.get_label(object)))
    })
}

/// Raises unless `argument` is nil or in `family`.
pub fn check_family(context: &Context, argument: Id, family: Family) -> Run {
    if argument.is_nil() || find_kind(context, argument)?.is_some_and(|it| it.family == family) {
        return Ok(());
    }
    let (name, label) = (family.get_class_name(false), context.get_label(argument));
    Err(match context.send(argument, "isKindOfClass:", context.get_library_class(name))? {
        true => context.report_unsupported(format!("a proxy for an `{name}`")),
        false => raise_invalid_argument(context, format!("the argument {label} is no {name}")),
    })
}

/// How threads may use the collection's storage.
pub fn get_sharing(context: &Context, this: Id) -> Run<Sharing> {
    match get_kind(context, this)? {
        Kind { is_custom: true, .. } => Err(report_subclass(context, this)),
        // Its lock orders every access.
        Kind { family: Family::Cache, .. } => Ok(Sharing::Immutable),
        Kind { is_mutable: true, .. } => Ok(Sharing::Unsynchronized),
        _ => Ok(Sharing::Immutable),
    }
}

fn report_subclass(context: &Context, this: Id) -> Exit {
    let class = context.get_class(this).map(|class| context.get_class_name(class));
    class.map_or_else(
        |exit| exit,
        |name| {
            context.report_unsupported(format!(
                "an inherited method that needs the storage of the collection subclass `{name}`"
            ))
        },
    )
}

/// Sends a message that a subclass of a class cluster must implement itself.
pub fn send_primitive<R: Abi>(
    context: &Context,
    this: Id,
    name: &str,
    arguments: impl Abi,
) -> Run<R> {
    let selector = context.get_selector(name);
    match context.arguments.starts_with(&[this.0, selector.0]) {
        true => Err(report_subclass(context, this)),
        false => context.send_selector(this, selector, arguments),
    }
}

/// Defines class methods, each of which passes its arguments to an initializer and autoreleases.
pub fn define_factories(class: &mut ClassBuilder, selectors: &[(&'static str, &'static str)]) {
    for &(factory, initializer) in selectors {
        class.class_method(factory, move |context: &Context, class: Id, arguments: Words| {
            let instance = context.send(class, "alloc", ())?;
            context.autorelease(context.send(instance, initializer, arguments)?)
        });
    }
}

/// Releases `objects` if `result` is an exception.
pub fn release_on_throw<T>(context: &Context, objects: &[Id], result: Run<T>) -> Run<T> {
    if matches!(result, Err(Exit::Throw)) {
        let exception = context.catch_exception();
        objects.iter().try_for_each(|&object| context.release(object))?;
        return Err(context.resume_exception(exception));
    }
    result
}

/// Sends the running method's message to the implementation in `NSObject`.
pub fn send_to_root<R: Abi>(context: &Context, arguments: impl Abi) -> Run<R> {
    let (this, selector): (Id, Selector) = Abi::take_words(&mut { context.arguments });
    context.send_from(this, context.get_library_class("NSObject"), selector, arguments)
}

/// Raises if `object` is nil. `role` is "object" or "key".
pub fn require_object(context: &Context, object: Id, role: &str) -> Run<Id> {
    match object.is_nil() {
        true => {
            Err(raise_invalid_argument(context, format!("a collection's {role} cannot be nil")))
        }
        false => Ok(object),
    }
}

pub fn raise_out_of_range(context: &Context, this: Id, range: Range, count: usize) -> Exit {
    let subject = match range {
        Range { location, length: 0 | 1 } => format!("index {location}"),
        Range { location, length } => format!("range {{{location}, {length}}}"),
    };
    let label = context.get_label(this);
    let reason = format!("{subject} is beyond the bounds of {label}, whose count is {count}");
    raise(context, "NSRangeException", reason)
}

pub fn raise_mutated(context: &Context, this: Id) -> Exit {
    let reason = format!("{} was mutated while being enumerated", context.get_label(this));
    raise(context, "NSGenericException", reason)
}
