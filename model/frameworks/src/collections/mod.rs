//! Foundation's collections, and their Core Foundation functions.
//!
//! There are two kinds of storage: `Items` for arrays, and [`table::Table`] for all that is hashed.
//! The methods use them through [`elements`] and [`mutation`], which send the primitive messages
//! instead to a program's own subclass.

mod binary_heaps;
mod blocks;
mod cache;
mod construction;
mod core_foundation;
mod description;
mod dictionaries;
mod elements;
mod entries;
mod enumeration;
mod equality;
mod family;
mod index_paths;
mod index_sets;
mod mutable_sequences;
mod mutation;
mod pointer_functions;
mod pointers;
mod policy;
mod predicates;
mod sequences;
mod sets;
mod sorting;
mod table;

use archeck_llvm::Library;

pub fn define(library: &mut Library) {
    construction::define(library);
    equality::define(library);
    description::define(library);
    enumeration::define(library);
    sequences::define(library);
    mutable_sequences::define(library);
    dictionaries::define(library);
    sets::define(library);
    sorting::define(library);
    mutation::define(library);
    binary_heaps::define(library);
    pointer_functions::define(library);
    pointers::define(library);
    predicates::define(library);
    cache::define(library);
    index_sets::define(library);
    index_paths::define(library);
    core_foundation::define(library);
}
