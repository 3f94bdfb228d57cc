//! The C library, libdispatch and Foundation that checked programs call, with their headers.

#![forbid(unsafe_code)]

mod c;
mod collections;
mod concurrency;
mod dispatch;
mod exceptions;
mod format;
pub mod headers;
mod runtime;
mod sorting;
mod text;
mod threads;
mod time;
mod types;
mod uikit;
mod values;
pub mod xctest;

use std::sync::LazyLock;

use archeck_llvm::Library;

/// Every function, class and variable that is implemented.
pub fn get_library() -> &'static Library {
    static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
        let mut library = Library::default();
        c::define(&mut library);
        threads::define(&mut library);
        dispatch::define(&mut library);
        runtime::define(&mut library);
        values::define(&mut library);
        collections::define(&mut library);
        concurrency::define(&mut library);
        uikit::define(&mut library);
        xctest::define(&mut library);
        library
    });
    &LIBRARY
}
