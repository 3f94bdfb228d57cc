//! libdispatch.

mod apply;
mod attachments;
mod blocks;
mod groups;
mod identity;
mod objects;
mod queues;
mod semaphores;
mod sources;
mod submission;
mod time;

use archeck_llvm::Library;

pub use self::identity::get_queue;

pub fn define(library: &mut Library) {
    apply::define(library);
    blocks::define(library);
    groups::define(library);
    identity::define(library);
    objects::define(library);
    queues::define(library);
    semaphores::define(library);
    sources::define(library);
    submission::define(library);
    time::define(library);
}
