//! `NSLog` and `os_log`, which write lines with no prefix to the standard error.

use archeck_llvm::{Context, Id, Library, Pointer, Variable, Variadic};
use archeck_objc::Run;
use archeck_objc::frames::write_output;

use crate::format::{format_bytes, format_units};

const DEFAULT_LOG: &str = "OS_LOG_DEFAULT";
const DISABLED_LOG: &str = "OS_LOG_DISABLED";

pub fn define(library: &mut Library) {
    library.class("OS_os_log", Some("NSObject"));
    for (name, variable) in [(DEFAULT_LOG, "_os_log_default"), (DISABLED_LOG, "_os_log_disabled")] {
        library.singleton(name, "OS_os_log").variable(variable, Variable::Singleton(name));
    }
    library
        .function("NSLog", log_format)
        .function("NSLogv", |context: &Context, format: Id, list: Pointer| {
            log_format(context, format, Variadic::from_list(list))
        })
        // The system never deallocates a log, and the output does not name it.
        .function("os_log_create", |context: &Context| Ok(context.get_singleton(DEFAULT_LOG)))
        .function("os_log_type_enabled", |context: &Context, log: Id| Ok(is_enabled(context, log)))
        .function(
            "os_log_with_type",
            |context: &Context, log: Id, _: u8, format: Pointer, mut arguments: Variadic| {
                if is_enabled(context, log) {
                    let format = context.read_c_string(format)?;
                    write_line(context, &format_bytes(context, &format, &mut arguments, true)?);
                }
                Ok(())
            },
        );
}

fn is_enabled(context: &Context, log: Id) -> bool {
    !log.is_nil() && log != context.get_singleton(DISABLED_LOG)
}

fn log_format(context: &Context, format: Id, arguments: Variadic) -> Run {
    let units = format_units(context, format, arguments)?;
    write_line(context, String::from_utf16_lossy(&units).as_bytes());
    Ok(())
}

pub fn write_line(context: &Context, line: &[u8]) {
    write_output(context.host, true, &[line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
}
