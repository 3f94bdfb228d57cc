//! Darwin's error numbers.

use archeck_llvm::Context;
use archeck_objc::Run;

pub use crate::c::errno::EINVAL;
use crate::c::errno::set_errno;

pub const EPERM: i32 = 1;
pub const ENOENT: i32 = 2;
pub const ESRCH: i32 = 3;
pub const EBADF: i32 = 9;
pub const EDEADLK: i32 = 11;
pub const EBUSY: i32 = 16;
pub const EEXIST: i32 = 17;
pub const EAGAIN: i32 = 35;
pub const ETIMEDOUT: i32 = 60;
pub const ENOSYS: i32 = 78;

/// Sets `errno` to `code`, and returns -1.
pub fn fail_with(context: &Context, code: i32) -> Run<i32> {
    set_errno(context, code).map(|()| -1)
}
