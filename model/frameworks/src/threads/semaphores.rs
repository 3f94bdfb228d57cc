//! POSIX semaphores. As on Darwin, there are only named ones.

use std::collections::BTreeMap;

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};

use super::errors::{EAGAIN, EBADF, EEXIST, EINVAL, ENOENT, ENOSYS, fail_with};
use super::objects::{SIGNATURE_SIZE, SignedObject};

const SIGNATURE: u64 = 0x5345_4D41;
const REGISTRY: &str = "the named semaphores";
const MAX_VALUE: u32 = 32_767;
const O_CREAT: u32 = 0x200;
const O_EXCL: u32 = 0x800;

#[derive(Default, Hash)]
struct Semaphore(u64);

impl Contents for Semaphore {}

#[derive(Default, Hash)]
struct Names(BTreeMap<Vec<u8>, Pointer>);

impl Contents for Names {
    fn visit_references(&self, references: &mut References<'_>) {
        self.0.values().for_each(|&it| references.add(Strength::Unowned, "semaphore", it));
    }
}

pub fn define(library: &mut Library) {
    type Operation = fn(&Context, SignedObject) -> Run<i32>;
    let operations: [(_, Operation); 4] = [
        ("sem_post", |_, semaphore| {
            semaphore.update(|it: &mut Semaphore| it.0 += 1)?;
            semaphore.record_use("signals").map(|()| 0)
        }),
        ("sem_wait", |_, semaphore| {
            semaphore.wait_until(
                "a signal on a semaphore",
                None,
                |it: &Semaphore| it.0 > 0,
                |it| it.0 -= 1,
            )?;
            semaphore.record_use("acquires").map(|()| 0)
        }),
        ("sem_trywait", |context, semaphore| {
            match semaphore
                .update(|it: &mut Semaphore| it.0.checked_sub(1).map(|value| it.0 = value))?
            {
                Some(()) => semaphore.record_use("acquires").map(|()| 0),
                None => fail_with(context, EAGAIN),
            }
        }),
        // Every `sem_open` of a name gives the same address, which stays valid for its other users.
        ("sem_close", |_, semaphore| semaphore.record_use("closes").map(|()| 0)),
    ];
    for (name, operation) in operations {
        library.function(
            name,
            move |context: &Context, address: Pointer| match SignedObject::find(
                context, address, SIGNATURE,
            )? {
                Some(semaphore) => operation(context, semaphore),
                None => fail_with(context, EBADF),
            },
        );
    }
    library
        .singleton(REGISTRY, "NSObject")
        .function("sem_init", |context: &Context| fail_with(context, ENOSYS))
        .function("sem_destroy", |context: &Context| fail_with(context, ENOSYS))
        .function("sem_open", open)
        .function("sem_unlink", |context: &Context, name: Pointer| {
            let (registry, name) = (context.get_singleton(REGISTRY), context.read_c_string(name)?);
            let removed = context
                .write(registry, Sharing::Synchronized, |it: &mut Names| it.0.remove(&name))?;
            removed.map_or_else(|| fail_with(context, ENOENT), |_| Ok(0))
        });
}

fn initialize(context: &Context, address: Pointer, value: u32) -> Run<i32> {
    match value {
        ..=MAX_VALUE => {
            SignedObject::initialize(context, address, SIGNATURE, Semaphore(value.into()))
        }
        _ => fail_with(context, EINVAL),
    }
}

/// Returns an address, or `SEM_FAILED`, which is -1.
fn open(context: &Context, name: Pointer, flags: u32, _mode: u32, value: u32) -> Run<i64> {
    let (name, created) =
        (context.read_c_string(name)?, context.allocate_buffer(SIGNATURE_SIZE as u64)?);
    if flags & O_CREAT != 0 && initialize(context, created, value)? != 0 {
        return Ok(-1);
    }
    let result = context.write(
        context.get_singleton(REGISTRY),
        Sharing::Synchronized,
        |it: &mut Names| match it.0.get(&name) {
            Some(_) if flags & (O_CREAT | O_EXCL) == O_CREAT | O_EXCL => Err(EEXIST),
            None if flags & O_CREAT == 0 => Err(ENOENT),
            _ => Ok(*it.0.entry(name).or_insert(created)),
        },
    )?;
    result.map_or_else(|code| fail_with(context, code).map(i64::from), |it| Ok(it.0 as i64))
}
