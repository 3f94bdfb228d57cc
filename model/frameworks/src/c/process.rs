//! The process: its termination, its empty environment, and its fixed identity.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{self, Contents, References, Sharing, Strength};
use archeck_objc::dispatch::exit_program;
use archeck_objc::memory::reserve_contents;

use super::allocation::PAGE_SIZE;

const EXIT_HANDLERS: &str = "the exit handlers";
pub const PROCESS_ID: i32 = 1000;
pub const PROCESSOR_COUNT: u64 = 4;
pub const MEMORY_SIZE: u64 = 4 << 30;
const HOST_PORT: u32 = 1;
const HOST_BASIC_INFO: i32 = 1;
const KERN_INVALID_ARGUMENT: i32 = 4;
const KERN_FAILURE: i32 = 5;

#[derive(Clone, Copy, Hash)]
enum ExitHandler {
    /// With its argument.
    Function(Pointer, Pointer),
    /// With a count.
    Block(Id),
}

#[derive(Default, Hash)]
struct ExitHandlers(Vec<ExitHandler>);

impl Contents for ExitHandlers {
    fn visit_references(&self, references: &mut References<'_>) {
        for &handler in &self.0 {
            match handler {
                ExitHandler::Function(_, it) => references.add(Strength::Unowned, "argument", it),
                ExitHandler::Block(block) => references.add(Strength::Strong, "handler", block),
            }
        }
    }
}

pub fn define(library: &mut Library) {
    for name in ["_Exit", "_exit"] {
        library.function(name, exit_with_status);
    }
    library
        .singleton(EXIT_HANDLERS, "NSObject")
        .function("atexit", |context: &Context, function: Pointer| {
            add_exit_handler(context, ExitHandler::Function(function, Pointer::NULL))
        })
        // Clang registers a function with the `destructor` attribute through this.
        .function("__cxa_atexit", |context: &Context, function: Pointer, argument: Pointer| {
            add_exit_handler(context, ExitHandler::Function(function, argument))
        })
        .function("atexit_b", |context: &Context, block: Id| {
            add_exit_handler(context, ExitHandler::Block(context.copy_block(block)?))
        })
        .function("archeck.run_exit_handlers", run_exit_handlers)
        .function("exit", |context: &Context, status: i32| {
            run_exit_handlers(context)?;
            exit_with_status(context, status)
        })
        .function("abort", |context: &Context| -> Run {
            Err(context.report_fault(FindingKind::Crash, "the program calls `abort`"))
        })
        .function(
            "__assert_rtn",
            |context: &Context, _: Pointer, _: Pointer, _: i32, text: Pointer| -> Run {
                let text = String::from_utf8_lossy(&context.read_c_string(text)?).into_owned();
                let message = format!("the assertion `{text}` is false");
                Err(context.report_fault(FindingKind::Assertion, message))
            },
        )
        .function("getenv", |context: &Context, name: Pointer| {
            context.read_c_string(name).map(|_| Pointer::NULL)
        })
        .function("getpid", |_: &Context| Ok(PROCESS_ID))
        .function("getppid", |_: &Context| Ok(1))
        .function("getuid", |_: &Context| Ok(501))
        .function("isatty", |_: &Context| Ok(0))
        .function("getpagesize", |_: &Context| Ok(PAGE_SIZE))
        .function("mach_host_self", |_: &Context| Ok(HOST_PORT))
        .function("host_info", get_host_info)
        .function("sysconf", |context: &Context, name: i32| match name {
            29 => Ok(PAGE_SIZE),
            57 | 58 => Ok(PROCESSOR_COUNT),
            _ => Err(context.report_unsupported(format!("the `sysconf` variable {name}"))),
        });
}

fn exit_with_status(context: &Context, status: i32) -> Run {
    if status == 0 && !context.is_test() {
        return Err(exit_program(context.host));
    }
    Err(context.report_fault(FindingKind::Crash, format!("the program exits with status {status}")))
}

fn get_host_info(
    context: &Context,
    port: u32,
    flavor: i32,
    info: Pointer,
    count: Pointer,
) -> Run<i32> {
    if flavor != HOST_BASIC_INFO {
        return Err(context.report_unsupported(format!("the `host_info` flavor {flavor}")));
    }
    // The 32-bit words of a `host_basic_info`. 0x100_000C is `CPU_TYPE_ARM64`.
    let (cpus, low, high) =
        (PROCESSOR_COUNT as u32, MEMORY_SIZE as u32, (MEMORY_SIZE >> 32) as u32);
    let words = [cpus, cpus, 1 << 31, 0x100_000C, 0, 0, cpus, cpus, cpus, cpus, low, high];
    // The structure's first version has 5 words.
    let word_count = match context.load_integer(count, 4)? {
        _ if port != HOST_PORT => return Ok(KERN_INVALID_ARGUMENT),
        0..5 => return Ok(KERN_FAILURE),
        5..12 => 5,
        _ => words.len(),
    };
    context.write_bytes(info, words.map(u32::to_le_bytes)[..word_count].as_flattened())?;
    context.store_integer(count, 4, word_count as u64).map(|()| 0)
}

fn add_exit_handler(context: &Context, handler: ExitHandler) -> Run<i32> {
    let owner = context.get_singleton(EXIT_HANDLERS);
    reserve_contents(context.host, size_of::<ExitHandler>() as u64)?;
    let added = match handler {
        ExitHandler::Function(_, argument) => argument.into(),
        ExitHandler::Block(block) => block.into(),
    };
    context.write_items(owner, Sharing::Synchronized, &[added], |it: &mut ExitHandlers| {
        it.0.push(handler);
        0
    })
}

/// Runs them in reverse order, with those that they add.
fn run_exit_handlers(context: &Context) -> Run {
    let owner = context.get_singleton(EXIT_HANDLERS);
    let (host, value) = (context.host, context.get_value(owner));
    // A program with no handlers needs no scheduling point here.
    contents::record_dependency(host, value);
    while contents::read_in_step(host, value, |it: &ExitHandlers| !it.0.is_empty()) {
        let pop = |it: &mut ExitHandlers| it.0.pop();
        match context.write_items(owner, Sharing::Synchronized, &[], pop)? {
            Some(ExitHandler::Function(function, argument)) => context.call(function, argument)?,
            Some(ExitHandler::Block(block)) => {
                context.call_block::<()>(block, ())?;
                context.release(block)?;
            }
            None => {}
        }
    }
    Ok(())
}
