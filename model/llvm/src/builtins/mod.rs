//! The functions that Clang's generated code calls, whatever the program includes.

mod arc;
mod blocks;
mod intrinsics;
mod messages;

use crate::abi::{Id, Pointer};
use crate::machine::{Context, Library};

impl Default for Library {
    /// A library with only the functions that every program needs.
    fn default() -> Self {
        let mut library = Self::create_empty();
        library
            .function("archeck.run_program", |context: &Context| context.run_program())
            .function("archeck.run_thread", |context: &Context, block: Id| {
                context.run_thread(block)
            })
            .function(
                "archeck.get_thread_local",
                |context: &Context, index: u64, offset: u64| -> archeck_objc::Run<Pointer> {
                    Ok(context.get_thread_local(index as usize)?.offset(offset))
                },
            );
        arc::define(&mut library);
        blocks::define(&mut library);
        intrinsics::define(&mut library);
        messages::define(&mut library);
        library
    }
}
