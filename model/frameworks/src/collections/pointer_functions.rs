//! `NSPointerFunctions`, whose contents are a [`Policy`], and its options.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Sharing, Strength};

use super::family::{define_factories, require_object};
use super::policy::{Equality, Functions, Policy};

const CLASS: &str = "NSPointerFunctions";

/// The parts of `NSPointerFunctionsOptions`.
pub const STRONG: u64 = 0;
const OPAQUE: u64 = 2;
const MALLOC: u64 = 3;
pub const WEAK: u64 = 5;
const OBJECT_PERSONALITY: u64 = 0;
const OPAQUE_PERSONALITY: u64 = 1;
const OBJECT_POINTER_PERSONALITY: u64 = 2;
const C_STRING_PERSONALITY: u64 = 3;
const STRUCT_PERSONALITY: u64 = 4;
const INTEGER_PERSONALITY: u64 = 5;
const COPY_IN: u64 = 1;

type SelectField = fn(&mut Functions) -> &mut Pointer;

pub fn define(library: &mut Library) {
    let mut class = library.class(CLASS, Some("NSObject"));
    define_factories(&mut class, &[("pointerFunctionsWithOptions:", "initWithOptions:")]);
    class
        .protocol("NSCopying")
        .method("initWithOptions:", |context: &Context, this: Id, options: u64| {
            store_policy(context, this, parse_options(context, options)?)
        })
        .method("copyWithZone:", |context: &Context, this: Id| {
            context.retain(return_functions(context, read_stored_policy(context, this)?)?)
        });
    let setters: [(_, SelectField); 6] = [
        ("setAcquireFunction:", |it| &mut it.acquire),
        ("setRelinquishFunction:", |it| &mut it.relinquish),
        ("setHashFunction:", |it| &mut it.hash),
        ("setIsEqualFunction:", |it| &mut it.is_equal),
        ("setSizeFunction:", |it| &mut it.size),
        ("setDescriptionFunction:", |it| &mut it.describe),
    ];
    for (selector, select_field) in setters {
        class.method(selector, move |context: &Context, this: Id, function: Pointer| {
            context.write(this, Sharing::Unsynchronized, |policy: &mut Policy| {
                *select_field(&mut policy.functions) = function;
            })
        });
    }
}

fn store_policy(context: &Context, functions: Id, policy: Policy) -> Run<Id> {
    context.write(functions, Sharing::Immutable, |it| *it = policy).map(|()| functions)
}

fn read_stored_policy(context: &Context, functions: Id) -> Run<Policy> {
    context.read(functions, Sharing::Unsynchronized, |policy: &Policy| *policy)
}

/// The policy for a collection that is initialized with the `NSPointerFunctions` in `functions`.
pub fn read_policy(context: &Context, functions: Id) -> Run<Policy> {
    let policy = read_stored_policy(context, require_object(context, functions, "functions")?)?;
    let Functions { acquire, relinquish, .. } = policy.functions;
    match policy.strength {
        _ if acquire.is_null() && relinquish.is_null() => Ok(policy),
        Strength::Unowned | Strength::Manual => Ok(Policy { strength: Strength::Manual, ..policy }),
        _ => Err(context
            .report_unsupported("an acquire or relinquish function with strong or weak memory")),
    }
}

/// An autoreleased `NSPointerFunctions`.
pub fn return_functions(context: &Context, policy: Policy) -> Run<Id> {
    context.autorelease(store_policy(context, context.create_library_instance(CLASS)?, policy)?)
}

pub fn parse_options(context: &Context, options: u64) -> Run<Policy> {
    let (memory, personality, flags) = (options & 0xff, options >> 8 & 0xff, options >> 16);
    let is_object = matches!(personality, OBJECT_PERSONALITY | OBJECT_POINTER_PERSONALITY);
    let strength = match (memory, personality, flags) {
        (STRONG, _, 0 | COPY_IN) if is_object => Strength::Strong,
        (WEAK, OBJECT_PERSONALITY..=OBJECT_POINTER_PERSONALITY, 0) => Strength::WeakSlot,
        (OPAQUE, OBJECT_PERSONALITY..=INTEGER_PERSONALITY, 0)
        | (MALLOC, OPAQUE_PERSONALITY, 0)
        | (MALLOC, C_STRING_PERSONALITY | STRUCT_PERSONALITY, 0 | COPY_IN) => Strength::Unowned,
        _ => {
            return Err(
                context.report_unsupported(format!("the pointer functions options {options:#x}"))
            );
        }
    };
    let equality = match personality {
        OBJECT_PERSONALITY => Equality::Messages,
        C_STRING_PERSONALITY => Equality::CString,
        STRUCT_PERSONALITY => Equality::Struct,
        _ => Equality::Identity,
    };
    let (copies, frees) = (flags == COPY_IN, memory == MALLOC);
    Ok(Policy { strength, equality, copies, frees, functions: Functions::default() })
}
