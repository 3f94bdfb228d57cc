//! The root classes, `objc/runtime.h`, forwarding, key-value coding and key-value observing.

mod associations;
mod classes;
mod coding;
mod collection_operators;
mod counting;
mod encoding;
mod forwarding;
mod handles;
mod invocation;
mod lookup;
mod members;
mod methods;
pub mod notifying_classes;
mod observing;
mod pools;
mod protocols;
mod roots;
mod signature;

use archeck_llvm::Library;

pub fn define(library: &mut Library) {
    roots::define(library);
    counting::define(library);
    pools::define(library);
    signature::define(library);
    invocation::define(library);
    forwarding::define(library);
    classes::define(library);
    methods::define(library);
    members::define(library);
    protocols::define(library);
    associations::define(library);
    coding::define(library);
    collection_operators::define(library);
    notifying_classes::define(library);
    observing::define(library);
}
