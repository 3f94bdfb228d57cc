//! Raises Foundation's exceptions.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id};
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::{Exit, Run};

use crate::text::create_string;

/// The contents of an `NSException`.
#[derive(Clone, Default, Hash)]
pub struct Exception {
    pub name: Id,
    pub reason: Id,
    pub user_info: Id,
    /// The kind and the message of its finding if the library raised it, for when it is thrown again.
    pub finding: Option<(FindingKind, String)>,
}

impl Contents for Exception {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "name", self.name);
        references.add(Strength::Strong, "reason", self.reason);
        references.add(Strength::Strong, "userInfo", self.user_info);
    }
}

/// Throws an `NSException` with a name such as `NSRangeException`.
pub fn raise(context: &Context, name: &str, reason: impl AsRef<str>) -> Exit {
    raise_as(context, FindingKind::UncaughtException, name, reason.as_ref())
}

/// The same for an `NSInvalidArgumentException`.
pub fn raise_invalid_argument(context: &Context, reason: impl AsRef<str>) -> Exit {
    raise(context, "NSInvalidArgumentException", reason)
}

/// The same for one that is a finding of `kind` unless it is caught.
pub fn raise_as(context: &Context, kind: FindingKind, name: &str, reason: &str) -> Exit {
    let message = match kind {
        FindingKind::UncaughtException => format!("{name}: {reason}"),
        _ => reason.to_owned(),
    };
    raise_with_message(context, kind, name, reason, message)
}

/// The same for a finding whose `message` differs from `reason`.
pub fn raise_with_message(
    context: &Context,
    kind: FindingKind,
    name: &str,
    reason: &str,
    message: String,
) -> Exit {
    let create_exception = || -> Run<Id> {
        // Programs compare the standard names by address.
        let name = context.find_literal(name).map_or_else(|| create_string(context, name), Ok)?;
        let (reason, finding) = (create_string(context, reason)?, Some((kind, message.clone())));
        let exception = context.create_library_instance("NSException")?;
        let contents = Exception { name, reason, user_info: Id::NIL, finding };
        context.write(exception, Sharing::Immutable, |it| *it = contents)?;
        context.autorelease(exception)
    };
    create_exception().map_or_else(|exit| exit, |it| context.throw_object(it, kind, message))
}
