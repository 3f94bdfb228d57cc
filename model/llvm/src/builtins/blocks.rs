//! The entry points of the Blocks ABI.

use archeck_objc::{Run, memory};
use archeck_reference::{Call, ObjectId, Value};
use archeck_runtime::{block, cell};

use crate::abi::{Id, Pointer, Words};
use crate::machine::{Context, Library};

/// The kinds of capture, as `_Block_object_assign` is told them. A cell's own helpers add 128, and
/// then nothing is counted.
const OBJECT: u32 = 3;
const BLOCK: u32 = 7;
const CELL: u32 = 8;
const WEAK_CELL: u32 = CELL | 16;

pub fn define(library: &mut Library) {
    for name in ["objc_retainBlock", "_Block_copy"] {
        library.function(name, |context: &Context, block: Id| context.copy_block(block));
    }
    library
        .function("_Block_release", |context: &Context, block: Id| context.release(block))
        .function(
            "_Block_object_assign",
            |context: &Context, to: Pointer, object: Id, kind: u32| {
                let capture = match kind {
                    OBJECT => context.retain(object)?,
                    BLOCK => context.copy_block(object)?,
                    CELL | WEAK_CELL => call_with_cell(context, object, Call::RetainCell)?,
                    _ => object,
                };
                context.store(to, capture.0)
            },
        )
        .function("_Block_object_dispose", |context: &Context, object: Id, kind: u32| match kind {
            OBJECT | BLOCK => context.release(object),
            CELL | WEAK_CELL => call_with_cell(context, object, Call::ReleaseCell).map(drop),
            _ => Ok(()),
        })
        .function("archeck.get_block_function", |context: &Context, block: Id| {
            context.get_block_function(block)
        })
        .function("archeck.run_library_block", |context: &Context, block: Id| {
            context.run_library_block(block)
        })
        .function("archeck.copy_block_captures", |context: &Context, block: Pointer| {
            call_block_helper(context, block, 16)
        })
        .function("archeck.dispose_block_captures", |context: &Context, block: Pointer| {
            call_block_helper(context, block, 24)
        })
        .function("archeck.copy_cell_variable", |context: &Context, cell: Pointer| {
            call_cell_helper(context, cell, 24)
        })
        .function("archeck.dispose_cell_variable", |context: &Context, cell: Pointer| {
            call_cell_helper(context, cell, 32)
        });
}

fn call_with_cell(context: &Context, cell: Id, create_call: fn(ObjectId) -> Call) -> Run<Id> {
    let Value::Object(id) = context.get_value(cell) else {
        return Err(context.report_unsupported("a `__block` variable that Clang did not lay out"));
    };
    context.call_runtime(cell, |_| create_call(id))
}

fn call_block_helper(context: &Context, block: Pointer, offset: u64) -> Run {
    let descriptor =
        memory::peek(context.host, block.offset(block::DESCRIPTOR as u64).0).unwrap_or(0);
    call_helper(context, block.offset(block::FLAGS as u64), Pointer(descriptor).offset(offset))
}

fn call_cell_helper(context: &Context, cell: Pointer, offset: u64) -> Run {
    call_helper(context, cell.offset(cell::FLAGS as u64), cell.offset(offset))
}

/// Passes the call's arguments on to the function at `helper`, if the word at `flags` says there is one.
fn call_helper(context: &Context, flags: Pointer, helper: Pointer) -> Run {
    let [flags, helper] = [flags, helper].map(|it| memory::peek(context.host, it.0).unwrap_or(0));
    if flags & block::HAS_HELPERS == 0 {
        Ok(())
    } else {
        context.call(Pointer(helper), Words::from(context.arguments))
    }
}
