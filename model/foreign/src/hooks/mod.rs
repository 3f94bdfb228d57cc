//! The functions that the library's imports are bound to.
//!
//! Until a program starts, each hook does no more than the function that it replaces. After that
//! the caller is the running thread.
//!
//! A hook trusts its arguments as the replaced function would: that is the invariant of the
//! `unsafe` blocks here. During a program, an invalid pointer affects only a child process.

/// The hook for a name, from a list of `"name" | "other name" => function`.
macro_rules! bind {
    ($import:expr; $($name:pat $(if $guard:expr)? => $hook:expr,)*) => {
        match $import {
            $($name $(if $guard)? => Some($hook as *const ()),)*
            _ => None,
        }
    };
}

/// Makes a hook from a closure. Each argument, and the result, is a whole register.
macro_rules! hook {
    (|$($argument:pat_param),*| $body:expr) => {{
        extern "C" fn hook($($argument: usize),*) -> usize {
            $body as usize
        }
        hook
    }};
}

mod accesses;
mod allocation;
mod annotations;
mod atomics;
mod locks;
mod status;
mod thread_exit;
mod time;
mod waits;

pub(crate) use thread_exit::{delete_keys_from, key_count, refused_thread_count, run_destructors};

/// The function that replaces an import, if any does.
pub(crate) fn find_hook(name: &str) -> Option<*const ()> {
    let finders = [
        accesses::find_hook,
        allocation::find_hook,
        annotations::find_hook,
        atomics::find_hook,
        locks::find_hook,
        thread_exit::find_hook,
        time::find_hook,
        waits::find_hook,
    ];
    finders.into_iter().find_map(|find| find(name))
}
