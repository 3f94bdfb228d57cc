//! Foundation's strings, numbers, data, dates, errors and exceptions.

mod archivers;
mod boxes;
mod character_sets;
mod coding;
mod core_foundation;
mod data;
mod date_formatters;
mod date_patterns;
mod dates;
mod device;
mod encodings;
mod errors;
mod exceptions;
mod geometry;
mod json;
mod logging;
mod methods;
mod mutable_data;
mod mutable_strings;
mod names;
mod number_formatters;
mod numbers;
mod paths;
mod patterns;
mod process;
mod regular_expressions;
mod scanning;
mod searching;
mod strings;
mod urls;
mod uuids;

use archeck_llvm::Library;

pub fn define(library: &mut Library) {
    archivers::define(library);
    boxes::define(library);
    character_sets::define(library);
    coding::define(library);
    core_foundation::define(library);
    data::define(library);
    date_formatters::define(library);
    dates::define(library);
    device::define(library);
    encodings::define(library);
    errors::define(library);
    exceptions::define(library);
    geometry::define(library);
    json::define(library);
    logging::define(library);
    mutable_data::define(library);
    mutable_strings::define(library);
    names::define(library);
    number_formatters::define(library);
    numbers::define(library);
    paths::define(library);
    process::define(library);
    regular_expressions::define(library);
    scanning::define(library);
    searching::define(library);
    strings::define(library);
    urls::define(library);
    uuids::define(library);
}
