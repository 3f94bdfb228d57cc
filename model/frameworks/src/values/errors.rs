//! `NSError`.

use archeck_llvm::{Context, Id, Library, Variable};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};

use super::methods::{
    are_equal, define_equality, define_factory, define_immutable_copy, require_object,
    run_initializer,
};
use crate::text::{read_text, return_string};

const DESCRIPTION_KEY: &str = "NSLocalizedDescription";
const FAILURE_REASON_KEY: &str = "NSLocalizedFailureReason";
const SUGGESTION_KEY: &str = "NSLocalizedRecoverySuggestion";
const OPTIONS_KEY: &str = "NSLocalizedRecoveryOptions";

#[derive(Clone, Copy, Default, Hash)]
struct Error {
    domain: Id,
    code: i64,
    user_info: Id,
}

impl Contents for Error {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "domain", self.domain);
        references.add(Strength::Strong, "userInfo", self.user_info);
    }
}

pub fn define(library: &mut Library) {
    for name in [
        "NSCocoaErrorDomain",
        "NSPOSIXErrorDomain",
        "NSOSStatusErrorDomain",
        "NSMachErrorDomain",
        "NSURLErrorDomain",
    ] {
        library.variable(name, Variable::String(name));
    }
    for (name, text) in [
        ("NSUnderlyingErrorKey", "NSUnderlyingError"),
        ("NSLocalizedDescriptionKey", DESCRIPTION_KEY),
        ("NSLocalizedFailureReasonErrorKey", FAILURE_REASON_KEY),
        ("NSLocalizedRecoverySuggestionErrorKey", SUGGESTION_KEY),
        ("NSLocalizedRecoveryOptionsErrorKey", OPTIONS_KEY),
        ("NSDebugDescriptionErrorKey", "NSDebugDescription"),
        ("NSURLErrorKey", "NSURL"),
        ("NSFilePathErrorKey", "NSFilePath"),
    ] {
        library.variable(name, Variable::String(text));
    }
    let class = &mut library.class("NSError", Some("NSObject"));
    let initializer = "initWithDomain:code:userInfo:";
    define_factory::<(Id, i64, Id)>(class, "errorWithDomain:code:userInfo:", initializer);
    define_immutable_copy(class);
    define_equality(class, "NSError", None, |context, this, other| {
        let (first, second) = (query_error(context, this)?, query_error(context, other)?);
        Ok(first.code == second.code
            && are_equal(context, first.domain, second.domain)?
            && are_equal(context, first.user_info, second.user_info)?)
    });
    for (selector, key) in [
        ("localizedFailureReason", FAILURE_REASON_KEY),
        ("localizedRecoverySuggestion", SUGGESTION_KEY),
        ("localizedRecoveryOptions", OPTIONS_KEY),
    ] {
        class.method(selector, move |context: &Context, this: Id| {
            look_up_key(context, context.send(this, "userInfo", ())?, key)
        });
    }
    class
        .method(initializer, |context: &Context, this: Id, domain: Id, code: i64, user_info: Id| {
            run_initializer(context, this, || {
                require_object(context, domain)?;
                let user_info = context.send(user_info, "copy", ())?;
                let error = Error { domain: context.send(domain, "copy", ())?, code, user_info };
                context.write(this, Sharing::Immutable, |it| *it = error).map(|()| this)
            })
        })
        .method("domain", |context: &Context, this: Id| Ok(read_error(context, this)?.domain))
        .method("code", |context: &Context, this: Id| Ok(read_error(context, this)?.code))
        .method("userInfo", |context: &Context, this: Id| {
            match read_error(context, this)?.user_info {
                Id::NIL => {
                    context.send(context.get_library_class("NSDictionary"), "dictionary", ())
                }
                user_info => Ok(user_info),
            }
        })
        .method("hash", |context: &Context, this: Id| {
            let error = read_error(context, this)?;
            Ok(context.send::<u64>(error.domain, "hash", ())? ^ error.code as u64)
        })
        .method("localizedDescription", get_localized_description)
        .method("description", describe_error);
}

fn read_error(context: &Context, error: Id) -> Run<Error> {
    context.read(error, Sharing::Immutable, |it: &Error| *it)
}

/// The same through the accessors, which a subclass may override.
fn query_error(context: &Context, error: Id) -> Run<Error> {
    Ok(Error {
        domain: context.send(error, "domain", ())?,
        code: context.send(error, "code", ())?,
        user_info: context.send(error, "userInfo", ())?,
    })
}

fn look_up_key(context: &Context, user_info: Id, key: &str) -> Run<Id> {
    context.send(user_info, "objectForKey:", context.get_literal(key))
}

fn get_localized_description(context: &Context, this: Id) -> Run<Id> {
    let Error { domain, code, user_info } = query_error(context, this)?;
    let description = look_up_key(context, user_info, DESCRIPTION_KEY)?;
    if !description.is_nil() {
        return Ok(description);
    }
    let detail = match context.send(this, "localizedFailureReason", ())? {
        Id::NIL => format!("({} error {code}.)", read_text(context, domain)?),
        reason => read_text(context, reason)?,
    };
    return_string(context, &format!("The operation couldn’t be completed. {detail}"))
}

fn describe_error(context: &Context, this: Id) -> Run<Id> {
    let describe_object = |object: Id| match object {
        Id::NIL => Ok("(null)".to_owned()),
        _ => read_text(context, context.send(object, "description", ())?),
    };
    let Error { domain, code, user_info } = query_error(context, this)?;
    let description = describe_object(look_up_key(context, user_info, DESCRIPTION_KEY)?)?;
    let mut text =
        format!("Error Domain={} Code={code} \"{description}\"", describe_object(domain)?);
    let (keys, mut entries) = (context.send(user_info, "allKeys", ())?, Vec::new());
    for index in 0..context.send::<u64>(keys, "count", ())? {
        let key = context.send(keys, "objectAtIndex:", index)?;
        let value = context.send(user_info, "objectForKey:", key)?;
        entries.push(format!("{}={}", describe_object(key)?, describe_object(value)?));
    }
    if !entries.is_empty() {
        text += &format!(" UserInfo={{{}}}", entries.join(", "));
    }
    return_string(context, &text)
}
