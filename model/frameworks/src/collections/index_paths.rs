//! `NSIndexPath`.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::memory::reserve_contents;

use super::elements::{load_objects, store_objects};
use super::family::{define_factories, raise_out_of_range};
use crate::exceptions::raise_invalid_argument;
use crate::types::{NOT_FOUND, Range};

#[derive(Default, Hash)]
struct Path(Vec<u64>);

impl Contents for Path {}

pub fn define(library: &mut Library) {
    let mut class = library.class("NSIndexPath", Some("NSObject"));
    define_factories(
        &mut class,
        &[
            ("indexPathWithIndex:", "initWithIndex:"),
            ("indexPathWithIndexes:length:", "initWithIndexes:length:"),
        ],
    );
    class
        .protocol("NSCopying")
        .method("initWithIndex:", |context: &Context, this: Id, index: u64| {
            initialize(context, this, vec![index])
        })
        .method(
            "initWithIndexes:length:",
            |context: &Context, this: Id, indexes: Pointer, length: u64| {
                initialize(
                    context,
                    this,
                    load_objects(context, indexes, length)?.iter().map(|it| it.0).collect(),
                )
            },
        )
        .method("copyWithZone:", |context: &Context, this: Id| context.retain(this))
        .method("length", |context: &Context, this: Id| Ok(read(context, this)?.len() as u64))
        .method("indexAtPosition:", |context: &Context, this: Id, position: u64| {
            Ok(read(context, this)?.get(position as usize).copied().unwrap_or(NOT_FOUND))
        })
        .method("indexPathByAddingIndex:", |context: &Context, this: Id, index: u64| {
            return_path(context, [read(context, this)?, vec![index]].concat())
        })
        .method("indexPathByRemovingLastIndex", |context: &Context, this: Id| {
            let mut indexes = read(context, this)?;
            indexes.pop();
            return_path(context, indexes)
        })
        .method("getIndexes:", |context: &Context, this: Id, buffer: Pointer| {
            store_indexes(
                context,
                this,
                buffer,
                Range { location: 0, length: read(context, this)?.len() as u64 },
            )
        })
        .method("getIndexes:range:", store_indexes)
        .method("compare:", |context: &Context, this: Id, other: Id| {
            match is_path(context, other)? {
                true => Ok(read(context, this)?.cmp(&read(context, other)?) as i64),
                false => Err(raise_invalid_argument(
                    context,
                    format!("{} is no index path", context.get_label(other)),
                )),
            }
        })
        .method("isEqual:", |context: &Context, this: Id, other: Id| {
            Ok(is_path(context, other)? && read(context, this)? == read(context, other)?)
        })
        .method("hash", |context: &Context, this: Id| {
            Ok(read(context, this)?.iter().fold(0u64, |hash, &index| hash.rotate_left(16) ^ index))
        });
}

fn is_path(context: &Context, object: Id) -> Run<bool> {
    context.is_kind_of(object, context.get_library_class("NSIndexPath"))
}

fn read(context: &Context, this: Id) -> Run<Vec<u64>> {
    context.read(this, Sharing::Immutable, |path: &Path| path.0.clone())
}

fn initialize(context: &Context, this: Id, indexes: Vec<u64>) -> Run<Id> {
    reserve_contents(context.host, size_of_val(&indexes[..]) as u64)?;
    context.write(this, Sharing::Immutable, |path| *path = Path(indexes)).map(|()| this)
}

fn return_path(context: &Context, indexes: Vec<u64>) -> Run<Id> {
    context.autorelease(initialize(
        context,
        context.create_library_instance("NSIndexPath")?,
        indexes,
    )?)
}

fn store_indexes(context: &Context, this: Id, buffer: Pointer, range: Range) -> Run {
    let words: Vec<_> = read(context, this)?.into_iter().map(Id).collect();
    let positions = range.find_indexes(words.len());
    let positions =
        positions.ok_or_else(|| raise_out_of_range(context, this, range, words.len()))?;
    store_objects(context, buffer, &words[positions])
}
