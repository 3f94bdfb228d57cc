//! Thread-specific data.

use std::collections::BTreeMap;

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{self, Contents, References, Sharing, Strength};

use super::errors::{EAGAIN, EINVAL};

const REGISTRY: &str = "the thread-specific keys";
/// The system reserves the keys below this, so a key that was never created is invalid.
const FIRST_KEY: u64 = 256;
const MAX_KEY_COUNT: usize = 512;
/// `PTHREAD_DESTRUCTOR_ITERATIONS`.
const DESTRUCTOR_ROUNDS: usize = 4;

/// The destructor of each key, or `None` once it is deleted. Keys are never reused.
#[derive(Default, Hash)]
struct Keys(Vec<Option<Pointer>>);

impl Contents for Keys {}

impl Keys {
    fn find_destructor(&self, key: u64) -> Option<Pointer> {
        *self.0.get(key.wrapping_sub(FIRST_KEY) as usize)?
    }
}

/// A thread's values that are not null.
#[derive(Default, Hash)]
struct Values(BTreeMap<u64, Pointer>);

impl Contents for Values {
    fn visit_references(&self, references: &mut References<'_>) {
        self.0
            .values()
            .for_each(|&it| references.add(Strength::Strong, "thread-specific value", it));
    }
}

pub fn define(library: &mut Library) {
    library
        .singleton(REGISTRY, "NSObject")
        .function(
            "pthread_key_create",
            |context: &Context, result: Pointer, destructor: Pointer| {
                let key = context.write(
                    context.get_singleton(REGISTRY),
                    Sharing::Synchronized,
                    |it: &mut Keys| {
                        (it.0.iter().flatten().count() < MAX_KEY_COUNT).then(|| {
                            it.0.push(Some(destructor));
                            FIRST_KEY + it.0.len() as u64 - 1
                        })
                    },
                )?;
                key.map_or(Ok(EAGAIN), |key| context.store(result, key).map(|()| 0))
            },
        )
        .function("pthread_key_delete", |context: &Context, key: u64| {
            context.write(
                context.get_singleton(REGISTRY),
                Sharing::Synchronized,
                |it: &mut Keys| {
                    it.0.get_mut(key.wrapping_sub(FIRST_KEY) as usize)
                        .and_then(Option::take)
                        .map_or(EINVAL, |_| 0)
                },
            )
        })
        .function("pthread_getspecific", |context: &Context, key: u64| {
            let value =
                context.read(context.get_thread_owner(), Sharing::Immutable, |it: &Values| {
                    it.0.get(&key).copied()
                })?;
            Ok(value.filter(|_| find_destructor(context, key).is_some()).unwrap_or_default())
        })
        .function("pthread_setspecific", |context: &Context, key: u64, value: Pointer| {
            if find_destructor(context, key).is_none() {
                return Ok(EINVAL);
            }
            replace_value(context, key, value).map(|_| 0)
        });
}

/// The destructor of a valid key, which may be null. Looking it up synchronizes with nothing.
fn find_destructor(context: &Context, key: u64) -> Option<Pointer> {
    let registry = context.get_value(context.get_singleton(REGISTRY));
    contents::record_dependency(context.host, registry);
    contents::read_in_step(context.host, registry, |it: &Keys| it.find_destructor(key))
}

fn replace_value(context: &Context, key: u64, value: Pointer) -> Run<Option<Pointer>> {
    context.write(context.get_thread_owner(), Sharing::Immutable, |it: &mut Values| {
        if value.is_null() { it.0.remove(&key) } else { it.0.insert(key, value) }
    })
}

/// A library function that runs with a thread's destructors, as that of a reserved key does.
#[derive(Default, Hash)]
struct ExitHandler(Option<Pointer>);

impl Contents for ExitHandler {}

pub fn set_exit_handler(context: &Context, function: Option<Pointer>) -> Run {
    context.write(context.get_thread_owner(), Sharing::Immutable, |it| *it = ExitHandler(function))
}

/// Passes the running thread's values to their destructors, which may set more.
pub fn run_destructors(context: &Context) -> Run {
    for _ in 0..DESTRUCTOR_ROUNDS {
        let list_keys = |it: &Values| Vec::from_iter(it.0.keys().copied());
        for key in context.read(context.get_thread_owner(), Sharing::Immutable, list_keys)? {
            let destructor = find_destructor(context, key).filter(|it| !it.is_null());
            if let Some((destructor, value)) =
                destructor.zip(replace_value(context, key, Pointer::NULL)?)
            {
                context.call::<()>(destructor, value)?;
            }
        }
        let handler =
            context
                .read(context.get_thread_owner(), Sharing::Immutable, |it: &ExitHandler| it.0)?;
        handler.map_or(Ok(()), |function| context.call(function, ()))?;
    }
    Ok(())
}
