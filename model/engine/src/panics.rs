//! Describes the panics that the checker turns into findings.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic;

thread_local! {
    static IS_EXECUTING: Cell<bool> = const { Cell::new(false) };
    static LAST_PANIC: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Keeps the panics inside executions from the current panic hook, and adds their source locations
/// to their findings. A binary may call it once. A libFuzzer target must, as its hook aborts.
pub fn install_panic_hook() {
    let outer = panic::take_hook();
    panic::set_hook(Box::new(move |info| match IS_EXECUTING.get() {
        true => LAST_PANIC.set(Some(info.to_string().replace('\n', " "))),
        false => outer(info),
    }));
}

/// Runs an execution, whose panics that hook records.
pub fn capture_panics(execution: impl FnOnce()) {
    let outer = IS_EXECUTING.replace(true);
    execution();
    IS_EXECUTING.set(outer);
}

/// The message of the panic that was just caught.
pub fn describe_panic(payload: &(dyn Any + Send)) -> String {
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let message = text.or_else(|| payload.downcast_ref::<&str>().copied()).unwrap_or("");
    LAST_PANIC.take().unwrap_or_else(|| format!("panicked: {message}"))
}
