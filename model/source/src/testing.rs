//! Support for tests that run Clang, in any crate.

use std::env;
use std::io::{self, Write};

use crate::clang::find_clang;

/// Returns whether Clang is missing, after printing that the calling test is skipped.
///
/// # Panics
///
/// If Clang is missing and `ARCHECK_REQUIRE_CLANG` is set.
#[must_use]
pub fn skip_without_clang() -> bool {
    let Err(error) = find_clang(None) else { return false };
    assert!(env::var_os("ARCHECK_REQUIRE_CLANG").is_none(), "{error}");
    let thread = std::thread::current();
    // The test harness would capture `eprintln!`.
    let _ = writeln!(io::stderr(), "skipped {}: no Clang", thread.name().unwrap_or("a test"));
    true
}
