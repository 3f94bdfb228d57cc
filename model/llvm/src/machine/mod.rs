//! The interpreter, and the [`Context`] through which native functions use it.

mod blocks;
mod calls;
mod class_table;
mod contents;
mod dispatcher;
mod exceptions;
mod fast_path;
mod library;
mod memory;
mod messages;
mod objects;
mod program;
mod stack;
mod start;
mod weak;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use archeck_base::{FindingKind, FunctionId};
use archeck_objc::frames::{report_fault, report_unsupported};
use archeck_objc::operations::{describe_value, get_bits, identify};
use archeck_objc::{Exit, Host, Interpreter, Run, Stacks, limits};
use archeck_reference::{ObjectId, ThreadId, Value};

pub use self::blocks::LibraryBlock;
use self::class_table::ClassTable;
pub use self::contents::Owner;

pub use self::library::{ClassBuilder, Library, Variable};
pub use self::memory::Variadic;
pub(crate) use self::program::{Callable, Global, WellKnown};
pub use self::program::{Entry, OmittedFile, Program};
use self::stack::Stack;
pub use self::start::MAIN_RUN_LOOP;
use crate::abi::Id;

/// The state of the interpreter, beside the host's.
struct Machine {
    program: Arc<Program>,
    entry: Entry,
    stacks: Vec<RefCell<Stack>>,
    classes: RefCell<ClassTable>,
}

/// A native function's view of its call, and of the program.
///
/// The state hash covers the function's Rust variables only through what they were computed from:
/// its arguments, and the results of these methods and of the host's. So it may keep no other state.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub host: &'a Host,
    machine: &'a Machine,
    /// The words of the call. A method's begin with the receiver and the selector.
    pub arguments: &'a [u64],
    /// Where a large struct is to be returned, or 0.
    pub result_address: u64,
    /// The call that the caller of this function will return to, for the return-value handshake.
    pub(crate) return_site: u32,
    /// The call whose result this one claims.
    pub(crate) claimed_site: u32,
}

/// An interpreter that runs `program` from `entry`.
pub fn create_interpreter(program: Arc<Program>, entry: Entry) -> Rc<dyn Interpreter> {
    let stacks = (0..limits::THREADS).map(|_| RefCell::default()).collect();
    Rc::new(Machine { program, entry, stacks, classes: RefCell::default() })
}

impl Machine {
    fn create_context<'a>(&'a self, host: &'a Host) -> Context<'a> {
        Context {
            host,
            machine: self,
            arguments: &[],
            result_address: 0,
            return_site: 0,
            claimed_site: 0,
        }
    }
}

impl<'a> Context<'a> {
    pub fn get_program(&self) -> &'a Program {
        &self.machine.program
    }

    fn get_stack(&self) -> &'a RefCell<Stack> {
        &self.machine.stacks[usize::from(self.host.current_thread())]
    }

    /// The value that the host's functions know `id` as.
    #[inline]
    pub fn get_value(&self, id: Id) -> Value {
        identify(self.host, id.0)
    }

    #[inline]
    pub fn get_id(&self, value: Value) -> Id {
        Id(get_bits(self.host, value))
    }

    /// An object's label for a message, such as `Person#1`.
    pub fn get_label(&self, id: Id) -> String {
        describe_value(self.host, self.get_value(id))
    }

    /// Ends the execution with a finding. `message` is one sentence with no full stop.
    pub fn report_fault(&self, kind: FindingKind, message: impl Into<String>) -> Exit {
        report_fault(self.host, kind, None, message.into())
    }

    /// Ends it as inconclusive. `name` is a noun phrase, such as "`fopen`" or "the format `%n`".
    pub fn report_unsupported(&self, name: impl Into<String>) -> Exit {
        report_unsupported(self.host, name.into())
    }

    /// Ends it as inconclusive if an omitted file may define the class `name`, which was not found.
    pub fn check_omitted_class(&self, name: &str) -> Run {
        match self.get_program().omitted_files.iter().any(|it| it.symbols.contains(name)) {
            true => Err(self.report_missing(name, format!("the class `{name}`"))),
            false => Ok(()),
        }
    }

    /// Reports the use of `symbol`, which nothing defines, with the omitted file that may.
    fn report_missing(&self, symbol: &str, name: String) -> Exit {
        let file = self.get_program().omitted_files.iter().find(|it| it.symbols.contains(symbol));
        let cause = file.map(|it| format!(" ({})", it.description)).unwrap_or_default();
        self.report_unsupported(name + &cause)
    }
}

impl Interpreter for Machine {
    fn call_function(
        &self,
        host: &Host,
        function: FunctionId,
        arguments: &mut [Value],
    ) -> Run<Value> {
        let context = self.create_context(host);
        let words: crate::Words = arguments.iter().map(|&it| get_bits(host, it)).collect();
        context.call_function(function, &words, 0).map(|_| Value::Nil)
    }

    fn call_block(&self, host: &Host, block: Value) -> Run {
        self.create_context(host).call_block(Id(get_bits(host, block)), ())
    }

    fn run_dealloc(&self, host: &Host, object: ObjectId) -> Run {
        self.create_context(host).send(Id(get_bits(host, Value::Object(object))), "dealloc", ())
    }

    fn release_value(&self, host: &Host, value: Value) -> Run {
        self.create_context(host).release_value(value)
    }

    fn copy_value(&self, host: &Host, value: Value) -> Run<Value> {
        let context = self.create_context(host);
        context
            .send(Id(get_bits(host, value)), "copyWithZone:", 0u64)
            .map(|it| context.get_value(it))
    }
}

impl Stacks for Machine {
    fn clear(&self, thread: ThreadId) {
        self.stacks[usize::from(thread)].borrow_mut().clear();
    }

    fn visit_frames(&self, _: ThreadId, _: &mut dyn FnMut(u32, &[Value])) {}

    fn visit_words(&self, thread: ThreadId, visit: &mut dyn FnMut(u64)) {
        self.stacks[usize::from(thread)].borrow().visit_words(&self.program, visit);
    }

    fn visit_variables(&self, thread: ThreadId, visit: &mut dyn FnMut(u64)) {
        let stack = self.stacks[usize::from(thread)].borrow();
        for frame in &stack.frames {
            let registers = &stack.registers[frame.first_register..];
            let variables = &self.program.get_code(frame.function).variables;
            variables.iter().for_each(|&register| visit(registers[register as usize]));
        }
    }
}
