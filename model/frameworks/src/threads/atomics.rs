//! `libkern/OSAtomic.h`, except for its spin lock.

use std::sync::atomic::Ordering::{self, Relaxed, SeqCst};

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::{Run, locks, memory};

type Operator = fn(u64, u64) -> u64;

/// A function's name, and that of its form with a barrier.
macro_rules! name_pair {
    ($name:literal) => {
        [(concat!("OSAtomic", $name), Relaxed), (concat!("OSAtomic", $name, "Barrier"), SeqCst)]
    };
}

pub fn define(library: &mut Library) {
    define_arithmetic(library);
    for (names, size) in [
        (name_pair!("CompareAndSwap32"), 4),
        (name_pair!("CompareAndSwapInt"), 4),
        (name_pair!("CompareAndSwap64"), 8),
        (name_pair!("CompareAndSwapLong"), 8),
        (name_pair!("CompareAndSwapPtr"), 8),
    ] {
        for (name, ordering) in names {
            library.function(
                name,
                move |context: &Context, expected: u64, desired: u64, address: Pointer| {
                    let swap = |old| (old == expected).then_some(desired);
                    Ok(update(context, address, size, ordering, &swap)? == expected)
                },
            );
        }
    }
    for (names, is_set) in [(name_pair!("TestAndSet"), true), (name_pair!("TestAndClear"), false)] {
        for (name, ordering) in names {
            library.function(name, move |context: &Context, bit: u32, address: Pointer| {
                let (address, mask) = (address.offset((bit / 8).into()), 0x80 >> (bit % 8));
                let change = |old| Some(if is_set { old | mask } else { old & !mask });
                Ok(update(context, address, 1, ordering, &change)? & mask != 0)
            });
        }
    }
    library
        .function("OSMemoryBarrier", |context: &Context| {
            context.host.fence(SeqCst);
            Ok(())
        })
        .function(
            "OSAtomicEnqueue",
            |context: &Context, head: Pointer, element: Pointer, offset: u64| {
                update_list(context, head, &|first| {
                    context.store(element.offset(offset), first.0).map(|()| element.0)
                })
                .map(drop)
            },
        )
        .function("OSAtomicDequeue", |context: &Context, head: Pointer, offset: u64| {
            update_list(context, head, &|first| {
                if first.is_null() { Ok(0) } else { context.load(first.offset(offset)) }
            })
        });
}

fn define_arithmetic(library: &mut Library) {
    let (add, or, and, xor): (Operator, Operator, Operator, Operator) = (
        u64::wrapping_add,
        |left, right| left | right,
        |left, right| left & right,
        |left, right| left ^ right,
    );
    for (names, size, operator, returns_old) in [
        (name_pair!("Add32"), 4, add, false),
        (name_pair!("Add64"), 8, add, false),
        (name_pair!("Or32"), 4, or, false),
        (name_pair!("Or32Orig"), 4, or, true),
        (name_pair!("And32"), 4, and, false),
        (name_pair!("And32Orig"), 4, and, true),
        (name_pair!("Xor32"), 4, xor, false),
        (name_pair!("Xor32Orig"), 4, xor, true),
    ] {
        for (name, ordering) in names {
            library.function(name, move |context: &Context, operand: u64, address: Pointer| {
                let old =
                    update(context, address, size, ordering, &|old| Some(operator(old, operand)))?;
                Ok(if returns_old { old } else { operator(old, operand) })
            });
        }
    }
    for (names, size, amount) in [
        (name_pair!("Increment32"), 4, 1),
        (name_pair!("Increment64"), 8, 1),
        (name_pair!("Decrement32"), 4, u64::MAX),
        (name_pair!("Decrement64"), 8, u64::MAX),
    ] {
        for (name, ordering) in names {
            library.function(name, move |context: &Context, address: Pointer| {
                Ok(add(
                    update(context, address, size, ordering, &|old| Some(add(old, amount)))?,
                    amount,
                ))
            });
        }
    }
}

fn update(
    context: &Context,
    address: Pointer,
    size: usize,
    ordering: Ordering,
    change: &dyn Fn(u64) -> Option<u64>,
) -> Run<u64> {
    memory::update(context.host, address.0, size, (ordering, ordering), change)
}

/// Atomically replaces the first element of an `OSQueueHead`, and returns the old one.
fn update_list(
    context: &Context,
    head: Pointer,
    change: &dyn Fn(Pointer) -> Run<u64>,
) -> Run<Pointer> {
    let lock = locks::Primitive::inspect(context.host, head.0, 8)?.lock;
    locks::lock(context.host, lock)?;
    let first = Pointer(context.load(head)?);
    context.store(head, change(first)?)?;
    locks::unlock(context.host, lock).map(|()| first)
}
