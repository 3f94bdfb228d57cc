//! Stack growth for recursive teardown, so that a chain of objects can have any length.

use super::thread::{self, StackBounds};

const SEGMENT_SIZE: usize = 4 << 20;
const MAX_RED_ZONE_SIZE: usize = 128 << 10;

impl StackBounds {
    /// The red zone is empty if the system does not report the stack's size.
    fn query() -> Self {
        let remaining = stacker::remaining_stack().unwrap_or(0);
        let red_zone_start = get_stack_pointer().saturating_sub(remaining);
        Self { red_zone_start, red_zone_end: red_zone_start + MAX_RED_ZONE_SIZE.min(remaining / 4) }
    }
}

/// Taking the address of a local would rule out tail calls in the caller.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn get_stack_pointer() -> usize {
    let address;
    // SAFETY: it only reads a register.
    unsafe { std::arch::asm!("mov {}, rsp", out(reg) address, options(nomem, nostack)) };
    address
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn get_stack_pointer() -> usize {
    let local = std::mem::MaybeUninit::<u8>::uninit();
    local.as_ptr().addr()
}

/// Runs `body`, on a new stack segment if the current one is nearly full.
#[inline(always)]
pub(super) fn with_stack_space(body: impl FnOnce()) {
    if get_stack_pointer() >= thread::get_cached().stack.get().red_zone_end {
        body();
    } else {
        run_below_limit(body);
    }
}

#[cold]
#[inline(never)]
fn run_below_limit(body: impl FnOnce()) {
    struct RestoreOnDrop(StackBounds);

    impl Drop for RestoreOnDrop {
        fn drop(&mut self) {
            thread::get_current().stack.set(self.0);
        }
    }

    let stack = &thread::get_current().stack;
    if stack.get() == StackBounds::UNKNOWN {
        stack.set(StackBounds::query());
    }
    let bounds = stack.get();
    // Below the red zone is a coroutine's stack, whose size is unknown.
    if !(bounds.red_zone_start..bounds.red_zone_end).contains(&get_stack_pointer()) {
        return body();
    }
    let _guard = RestoreOnDrop(bounds);
    stacker::grow(SEGMENT_SIZE, || {
        stack.set(StackBounds::query());
        body();
    });
}
