//! Each thread's `errno`, and the descriptions of its values.

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};

pub const ENOMEM: i32 = 12;
pub const EINVAL: i32 = 22;
pub const ERANGE: i32 = 34;

const DESCRIPTIONS: [(i32, &str); 19] = [
    (0, "Undefined error: 0"),
    (1, "Operation not permitted"),
    (2, "No such file or directory"),
    (3, "No such process"),
    (4, "Interrupted system call"),
    (5, "Input/output error"),
    (9, "Bad file descriptor"),
    (11, "Resource deadlock avoided"),
    (ENOMEM, "Cannot allocate memory"),
    (13, "Permission denied"),
    (14, "Bad address"),
    (16, "Resource busy"),
    (17, "File exists"),
    (EINVAL, "Invalid argument"),
    (33, "Numerical argument out of domain"),
    (ERANGE, "Result too large"),
    (35, "Resource temporarily unavailable"),
    (60, "Operation timed out"),
    (89, "Operation canceled"),
];

/// The address of a thread's `errno`, once it has been used.
#[derive(Default, Hash)]
struct ErrnoAddress(Option<Pointer>);

impl Contents for ErrnoAddress {}

pub fn define(library: &mut Library) {
    library.function("__error", get_address).function(
        "strerror",
        |context: &Context, code: i32| {
            let text = describe_error(context, code)?;
            let buffer = context.allocate_buffer(text.len() as u64 + 1)?;
            context.write_bytes(buffer, text.as_bytes()).map(|()| buffer)
        },
    );
}

fn get_address(context: &Context) -> Run<Pointer> {
    let thread = context.get_thread_owner();
    if let Some(address) = context.read(thread, Sharing::Immutable, |it: &ErrnoAddress| it.0)? {
        return Ok(address);
    }
    let address = context.allocate_buffer(4)?;
    context.write(thread, Sharing::Immutable, |it: &mut ErrnoAddress| *it.0.insert(address))
}

pub fn get_errno(context: &Context) -> Run<i32> {
    context.load_integer(get_address(context)?, 4).map(|bits| bits as i32)
}

pub fn set_errno(context: &Context, code: i32) -> Run {
    context.store_integer(get_address(context)?, 4, u64::from(code as u32))
}

pub fn describe_error(context: &Context, code: i32) -> Run<&'static str> {
    let description = DESCRIPTIONS.iter().find(|it| it.0 == code).map(|it| it.1);
    description
        .ok_or_else(|| context.report_unsupported(format!("the description of the error {code}")))
}
