//! Native call stacks, which locate a fault in the library or a wait outside it.

use std::ffi::{CStr, c_void};
use std::mem;
use std::ops::Range;

pub(crate) const MAX_FRAMES: usize = 32;

/// This thread's return addresses, innermost first, padded with zeros. The first call allocates.
pub(crate) fn capture_frames() -> [usize; MAX_FRAMES] {
    let mut frames = [0; MAX_FRAMES];
    // SAFETY: `frames` has space for `MAX_FRAMES` pointers.
    unsafe { libc::backtrace(frames.as_mut_ptr().cast(), MAX_FRAMES as i32) };
    frames
}

/// Names the function outside `library` that the library was calling when a signal handler
/// captured `frames`. A function with no exported name is named by its file.
pub(crate) fn find_import(frames: &[usize], library: &Range<usize>) -> Option<String> {
    let checker = find_symbol(find_import as *const () as usize)?.dli_fbase;
    let symbols =
        frames.iter().take_while(|it| !library.contains(it)).map_while(|&it| find_symbol(it));
    // The handler's own frames and the signal trampoline come first.
    let interrupted = symbols.skip_while(|it| it.dli_fbase == checker).skip(1);
    let callee = interrupted.take_while(|it| it.dli_fbase != checker).last()?;
    let name = if callee.dli_sname.is_null() { callee.dli_fname } else { callee.dli_sname };
    // SAFETY: `dladdr` returned a C string of an object that stays loaded.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    // glibc exports many functions under a second name with this prefix.
    Some(name.trim_start_matches("__libc_").trim_start_matches("__").to_owned())
}

fn find_symbol(address: usize) -> Option<libc::Dl_info> {
    // SAFETY: `Dl_info` is plain data, and `dladdr` accepts any address.
    unsafe {
        let mut symbol = mem::zeroed();
        (libc::dladdr(address as *const c_void, &mut symbol) != 0).then_some(symbol)
    }
}
