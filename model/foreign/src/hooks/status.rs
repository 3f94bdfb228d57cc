//! The ways in which C functions report an error.

use std::ffi::c_int;

/// Converts a POSIX error number to glibc's `thrd_success`, `thrd_busy`, `thrd_timedout` or
/// `thrd_error`.
pub(super) fn to_c11_status(error: c_int) -> c_int {
    match error {
        0 => 0,
        libc::EBUSY => 1,
        libc::ETIMEDOUT => 4,
        _ => 2,
    }
}

/// Sets `errno` to `code`, and returns `result`.
pub(super) fn fail_with_errno<T>(code: c_int, result: T) -> T {
    // SAFETY: the location is this thread's.
    unsafe { *libc::__errno_location() = code };
    result
}
