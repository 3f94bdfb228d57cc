//! The memory behind the runtime's constant strings, handles and copied lists.

use std::collections::BTreeMap;

use archeck_llvm::{Context, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};

/// Constant data that is never freed. Each thread has its own table, so a lookup orders no threads.
#[derive(Default, Hash)]
struct Interned(BTreeMap<Vec<u8>, Pointer>);

impl Contents for Interned {}

/// The address of a permanent copy of `bytes`.
pub fn intern_bytes(context: &Context, bytes: &[u8]) -> Run<Pointer> {
    let owner = context.get_thread_owner();
    let known =
        context.read(owner, Sharing::Immutable, |it: &Interned| it.0.get(bytes).copied())?;
    if let Some(address) = known {
        return Ok(address);
    }
    let address = context.allocate_buffer(bytes.len() as u64)?;
    context.write_bytes(address, bytes)?;
    context
        .write(owner, Sharing::Immutable, |it: &mut Interned| it.0.insert(bytes.into(), address))?;
    Ok(address)
}

/// The same for a C string.
pub fn intern_text(context: &Context, text: &str) -> Run<Pointer> {
    intern_bytes(context, &[text.as_bytes(), &[0]].concat())
}

/// Reads a C string. That of null is empty.
pub fn read_name(context: &Context, name: Pointer) -> Run<String> {
    let bytes = if name.is_null() { Vec::new() } else { context.read_c_string(name)? };
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn pack_words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Splits `bytes` into zero-extended integers of `width` bytes.
pub fn unpack_words(bytes: &[u8], width: usize) -> impl Iterator<Item = u64> {
    bytes.chunks(width).map(|it| it.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
}

/// A handle that stands for `words`. Equal words give equal handles.
pub fn intern_handle(context: &Context, words: [u64; 2]) -> Run<Pointer> {
    intern_bytes(context, &pack_words(&words))
}

/// The words of a handle. Those of null are 0.
pub fn read_handle(context: &Context, handle: Pointer) -> Run<[u64; 2]> {
    Ok(if handle.is_null() {
        [0; 2]
    } else {
        [context.load(handle)?, context.load(handle.offset(8))?]
    })
}

/// A copy of `bytes` and a zero word, which the program must free.
pub fn allocate_copy(context: &Context, bytes: &[u8]) -> Run<Pointer> {
    let address = context.allocate(bytes.len() as u64 + 8, true)?;
    context.write_bytes(address, bytes).map(|()| address)
}

/// The result of a `copy...List` function, whose items have `item_width` words. An empty one is null.
pub fn copy_list(
    context: &Context,
    words: &[u64],
    item_width: usize,
    count: Pointer,
) -> Run<Pointer> {
    if !count.is_null() {
        context.store_integer(count, 4, (words.len() / item_width) as u64)?;
    }
    if words.is_empty() { Ok(Pointer::NULL) } else { allocate_copy(context, &pack_words(words)) }
}
