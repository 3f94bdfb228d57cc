//! XCTest: the tests of a program, and what they call.

mod activities;
mod assertions;
mod cases;
mod discovery;
mod expectations;
mod observers;
mod waiting;

use archeck_llvm::Library;

pub use self::discovery::{TestMethod, list_tests};

pub(crate) fn define(library: &mut Library) {
    activities::define(library);
    assertions::define(library);
    cases::define(library);
    expectations::define(library);
    observers::define(library);
    waiting::define(library);
}
