//! Biased locks in a process that may not call `membarrier`.

#![cfg(target_os = "linux")]

use std::mem::offset_of;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, seccomp_data};

use crate::child::{capture_child, run_in_child};
use crate::probe::*;

const ANY_COMMAND: u32 = u32::MAX;
const FENCE: u32 = libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED as u32;

/// Makes these `membarrier` commands fail, on this thread and those that it starts.
fn deny_membarrier(commands: u32) {
    let step = |code: u32, k, jf| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0);
    let mut steps = [
        load(offset_of!(seccomp_data, nr)),
        step(BPF_JMP | BPF_JEQ, libc::SYS_membarrier as u32, 3),
        load(offset_of!(seccomp_data, args)),
        step(BPF_JMP | BPF_JSET, commands, 1),
        step(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    // SAFETY: the filter and its steps outlive the call, which copies them.
    unsafe {
        assert_eq!(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize), 0);
        assert_eq!(libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &filter), 0);
    }
}

/// Gets one lock's bias, runs `before_transfer`, and has another thread take the lock.
fn transfer_biased_lock(before_transfer: impl FnOnce()) {
    let object = probe(Kind::Table, |_| {});
    retain_times(object, 5000);
    before_transfer();
    on_new_thread(move || assert_eq!(runtime().retain_count(object), 5001));
}

#[test]
fn locks_work_where_membarrier_was_never_allowed() {
    run_in_child(&[], || {
        deny_membarrier(ANY_COMMAND);
        transfer_biased_lock(|| {});
    });
}

#[test]
fn locks_work_where_a_process_may_register_but_not_fence() {
    run_in_child(&[], || {
        deny_membarrier(FENCE);
        transfer_biased_lock(|| {});
    });
}

#[test]
fn plain_locks_work_where_membarrier_is_forbidden_later() {
    let body = || transfer_biased_lock(|| deny_membarrier(ANY_COMMAND));
    run_in_child(&[("ARCHECK_PLAIN_LOCKS", "1")], body);
}

#[test]
fn a_bias_that_cannot_be_revoked_aborts_and_names_the_workaround() {
    // SAFETY: the call takes no pointer.
    let supported =
        unsafe { libc::syscall(libc::SYS_membarrier, libc::MEMBARRIER_CMD_QUERY, 0, 0) };
    let body = || transfer_biased_lock(|| deny_membarrier(ANY_COMMAND));
    if supported < 0 || supported as u32 & FENCE == 0 {
        // This kernel allows no bias, so the transfer must succeed.
        return run_in_child(&[("ARCHECK_PLAIN_LOCKS", "0")], body);
    }
    let Some(output) = capture_child(&[("ARCHECK_PLAIN_LOCKS", "0")], body) else { return };
    assert!(String::from_utf8_lossy(&output.stderr).contains("set ARCHECK_PLAIN_LOCKS=1"));
    assert_eq!(output.status.code(), None);
}
