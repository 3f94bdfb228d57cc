//! The C symbols that Clang's ARC and Blocks code calls, declared in `include/archeck.h`.
//!
//! Each is a thin wrapper over an entry point of [`archeck_runtime::Runtime`].
//!
//! # Safety
//!
//! Every function has the contract of the C function of its name: objects are alive, slots are
//! aligned, and the caller owns each count that it releases.

#![allow(non_snake_case, non_upper_case_globals, reason = "the names are C's")]
#![allow(clippy::missing_safety_doc, reason = "one contract covers them all")]

/// Exports C functions, whose bodies reach the runtime by the name between the bars.
macro_rules! export {
    (|$runtime:ident| $(
        $(#[$attribute:meta])*
        fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block
    )*) => {$(
        $(#[$attribute])*
        #[unsafe(no_mangle)]
        pub unsafe extern "C-unwind" fn $name($($argument: $type),*) $(-> $result)? {
            // SAFETY: the C function's contract, which its caller keeps, covers the runtime's.
            let $runtime = unsafe { archeck_runtime::native::runtime() };
            $body
        }
    )*};
}

/// Exports C functions that pass their arguments to the runtime's method named after the arrow.
macro_rules! forward {
    ($(
        $(#[$attribute:meta])*
        fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? => $method:ident;
    )*) => {
        export! { |runtime| $(
            $(#[$attribute])*
            fn $name($($argument: $type),*) $(-> $result)? { runtime.$method($($argument),*) }
        )*}
    };
}

pub mod arc;
pub mod blocks;
pub mod classes;
pub mod handshake;
pub mod properties;
