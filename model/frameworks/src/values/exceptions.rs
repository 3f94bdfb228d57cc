//! `NSException`, `@throw` and assertions.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library, Pointer, Selector, Variable, Variadic};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};

use super::methods::{
    are_equal, define_equality, define_factory, define_immutable_copy, is_kind_of, return_strings,
};
use crate::exceptions::{Exception, raise_with_message};
use crate::format::format_units;
use crate::text::{read_text, return_units};

const ASSERTION_HANDLER: &str = "the assertion handler";

/// It is never called, because an uncaught exception ends the execution with a finding.
#[derive(Default, Hash)]
struct UncaughtExceptionHandler(Pointer);

impl Contents for UncaughtExceptionHandler {}

pub fn define(library: &mut Library) {
    for name in [
        "NSGenericException",
        "NSRangeException",
        "NSInvalidArgumentException",
        "NSInternalInconsistencyException",
        "NSMallocException",
        "NSObjectInaccessibleException",
        "NSDestinationInvalidException",
    ] {
        library.variable(name, Variable::String(name));
    }
    library
        .function("objc_exception_throw", throw_exception)
        .function("NSSetUncaughtExceptionHandler", |context: &Context, function: Pointer| {
            let owner = context.get_library_class("NSException");
            context
                .write(owner, Sharing::Synchronized, |it| *it = UncaughtExceptionHandler(function))
        })
        .function("NSGetUncaughtExceptionHandler", |context: &Context| {
            let owner = context.get_library_class("NSException");
            context.read(owner, Sharing::Synchronized, |it: &UncaughtExceptionHandler| it.0)
        });
    define_exception(library);
    define_assertions(library);
}

fn read_exception(context: &Context, exception: Id) -> Run<Exception> {
    context.read(exception, Sharing::Immutable, Exception::clone)
}

fn define_exception(library: &mut Library) {
    let class = &mut library.class("NSException", Some("NSObject"));
    let initializer = "initWithName:reason:userInfo:";
    define_factory::<(Id, Id, Id)>(class, "exceptionWithName:reason:userInfo:", initializer);
    define_immutable_copy(class);
    define_equality(class, "NSException", None, |context, this, other| {
        let (first, second) = (read_exception(context, this)?, read_exception(context, other)?);
        Ok(are_equal(context, first.name, second.name)?
            && are_equal(context, first.reason, second.reason)?
            && are_equal(context, first.user_info, second.user_info)?)
    });
    for (selector, get_field) in [
        ("name", (|it| it.name) as fn(Exception) -> Id),
        ("reason", |it| it.reason),
        ("userInfo", |it| it.user_info),
        ("description", |it| if it.reason.is_nil() { it.name } else { it.reason }),
    ] {
        class.method(selector, move |context: &Context, this: Id| {
            read_exception(context, this).map(get_field)
        });
    }
    // An interpreted program has no return addresses.
    for selector in ["callStackReturnAddresses", "callStackSymbols"] {
        class.method(selector, |context: &Context, _: Id| return_strings(context, Vec::new()));
    }
    class
        .method(initializer, |context: &Context, this: Id, name: Id, reason: Id, user_info: Id| {
            let copy_object = |object| context.send(object, "copy", ());
            let (name, reason) = (copy_object(name)?, copy_object(reason)?);
            let exception =
                Exception { name, reason, user_info: copy_object(user_info)?, finding: None };
            context.write(this, Sharing::Immutable, |it| *it = exception).map(|()| this)
        })
        .method("hash", |context: &Context, this: Id| {
            context.send::<u64>(read_exception(context, this)?.name, "hash", ())
        })
        .method("raise", throw_exception)
        .class_method("raise:format:", raise_formatted)
        .class_method(
            "raise:format:arguments:",
            |context: &Context, class: Id, name: Id, format: Id, list: Pointer| {
                raise_formatted(context, class, name, format, Variadic::from_list(list))
            },
        );
}

fn raise_formatted(context: &Context, class: Id, name: Id, format: Id, arguments: Variadic) -> Run {
    let reason = return_units(context, format_units(context, format, arguments)?)?;
    let exception =
        context.send(class, "exceptionWithName:reason:userInfo:", (name, reason, Id::NIL))?;
    context.send(exception, "raise", ())
}

fn throw_exception(context: &Context, object: Id) -> Run {
    let (kind, message) = match is_kind_of(context, object, "NSException")? {
        true => match read_exception(context, object)? {
            Exception { finding: Some(finding), .. } => finding,
            Exception { name, reason, .. } => {
                let (name, reason) = (read_text(context, name)?, read_text(context, reason)?);
                let separator = if reason.is_empty() { "" } else { ": " };
                (FindingKind::UncaughtException, format!("{name}{separator}{reason}"))
            }
        },
        false => (FindingKind::UncaughtException, context.get_label(object)),
    };
    Err(context.throw_object(object, kind, message))
}

fn define_assertions(library: &mut Library) {
    library
        .variable("NSAssertionHandlerKey", Variable::String("NSAssertionHandler"))
        .singleton(ASSERTION_HANDLER, "NSAssertionHandler")
        .function(
            "__archeck_assertion_failed",
            |context: &Context, expression: Pointer, format: Id, arguments: Variadic| {
                check_default_handler(context)?;
                let expression = context.read_c_string(expression)?;
                let title =
                    format!("the assertion `{}` is false", String::from_utf8_lossy(&expression));
                raise_assertion(context, &title, format, arguments)
            },
        )
        .class("NSAssertionHandler", Some("NSObject"))
        .class_method("currentHandler", |context: &Context, _: Id| {
            check_default_handler(context).map(|()| context.get_singleton(ASSERTION_HANDLER))
        })
        .method(
            "handleFailureInMethod:object:file:lineNumber:description:",
            |context: &Context,
             _: Id,
             _: (Selector, Id, Id, i64),
             format: Id,
             arguments: Variadic| {
                raise_assertion(context, "an assertion fails", format, arguments)
            },
        )
        .method(
            "handleFailureInFunction:file:lineNumber:description:",
            |context: &Context, _: Id, _: (Id, Id, i64), format: Id, arguments: Variadic| {
                raise_assertion(context, "an assertion fails", format, arguments)
            },
        );
}

/// A program that subclasses the handler may have installed one that does not raise.
fn check_default_handler(context: &Context) -> Run {
    let class = context.get_library_class("NSAssertionHandler");
    match context.list_classes().into_iter().any(|it| context.get_superclass(it) == class) {
        true => Err(context.report_unsupported("a subclass of `NSAssertionHandler`")),
        false => Ok(()),
    }
}

fn raise_assertion(context: &Context, title: &str, format: Id, arguments: Variadic) -> Run {
    let reason = String::from_utf16_lossy(&format_units(context, format, arguments)?);
    let message = if reason.is_empty() { title.to_owned() } else { format!("{title}: {reason}") };
    let name = "NSInternalInconsistencyException";
    Err(raise_with_message(context, FindingKind::Assertion, name, &reason, message))
}
