//! The C library. What would reach the host, such as files and signals, is left undefined.

mod allocation;
mod characters;
pub mod errno;
mod math;
mod numbers;
mod output;
pub mod process;
mod random;
mod scanning;
mod sorting;
mod strings;

use archeck_llvm::Library;

pub fn define(library: &mut Library) {
    allocation::define(library);
    characters::define(library);
    errno::define(library);
    math::define(library);
    numbers::define(library);
    output::define(library);
    process::define(library);
    random::define(library);
    scanning::define(library);
    sorting::define(library);
    strings::define(library);
}
