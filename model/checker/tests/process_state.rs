//! A library call leaves the process's signal handlers and panic hook alone. This file has one test,
//! so that it has a process to itself.
#![cfg(target_os = "linux")]

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{fs, panic};

use archeck_checker::fuzz::Campaign;
use archeck_checker::testing::{assert_conforms, assert_scenario};
use archeck_checker::{Builtin, session};

fn read_caught_signals() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find(|line| line.starts_with("SigCgt")).unwrap().to_owned()
}

#[test]
fn signal_handlers_and_the_panic_hook_are_unchanged() {
    static PANIC_COUNT: AtomicU32 = AtomicU32::new(0);
    let hook: Box<dyn Fn(&panic::PanicHookInfo<'_>) + Send + Sync> =
        Box::new(|_| _ = PANIC_COUNT.fetch_add(1, Relaxed));
    // A hook that wrapped this one would have another address.
    let (address, signals) = (format!("{hook:p}"), read_caught_signals());
    panic::set_hook(hook);

    assert_scenario(&Builtin, "global strong o = new Object; thread { use o }");
    assert_conforms(&Builtin, &Campaign { programs: Some(5), ..Campaign::default() });
    panic::catch_unwind(|| session(|| panic!("the caller's own panic"))).unwrap_err();

    assert_eq!(format!("{:p}", panic::take_hook()), address);
    assert_eq!((read_caught_signals(), PANIC_COUNT.load(Relaxed)), (signals, 1));
}
