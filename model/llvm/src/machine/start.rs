//! The start and the end of a program and of its threads.

use archeck_base::{FindingKind, Queue};
use archeck_objc::calls::call_runtime;
use archeck_objc::frames::run_nounwind;
use archeck_objc::memory::{self, MemoryKind};
use archeck_objc::{Exit, Run, contents, dispatch};
use archeck_reference::{Call, Value};

use super::Context;
use super::program::{Entry, Global};
use crate::abi::{Id, Pointer, Words};

/// The name of the library's singleton whose manual queue the main thread serves beside the main queue.
pub const MAIN_RUN_LOOP: &str = "the main run loop";

impl Context<'_> {
    /// Loads the program, runs its entry, and ends the execution.
    pub(crate) fn run_program(&self) -> Run {
        let program = self.get_program();
        self.machine.classes.borrow_mut().reset();
        for global in &program.globals {
            let address = self.lay_out(global, global.record.is_none())?;
            assert_eq!(address, global.address, "the globals are the first allocations");
        }
        for &(function, class) in &program.initializers {
            self.with_pool(|| self.call::<()>(function, (class, self.get_selector("load"))))?;
        }
        let (name, arguments) = match &self.machine.entry {
            Entry::Main => ("main", self.create_main_arguments()?),
            Entry::Function(name, arguments) => (*name, arguments[..].into()),
        };
        let function = self
            .find_function(name)
            .ok_or_else(|| self.report_unsupported(format!("a program with no `{name}`")))?;
        self.call_with_words(function, arguments, 0)?;
        if let Some(function) = self.find_function("archeck.run_exit_handlers") {
            self.call::<()>(function, ())?;
        }
        call_runtime(self.host, Call::ExitThread)?;
        Err(self.run_to_completion())
    }

    fn lay_out(&self, global: &Global, is_variable: bool) -> Run<u64> {
        let kind = if is_variable { MemoryKind::Global } else { MemoryKind::Local };
        let Global { name, size, alignment, .. } = *global;
        let address = memory::allocate_aligned(self.host, kind, name, size, true, alignment)?;
        global
            .record
            .inspect(|&record| memory::register_record(self.host, address, record, true, false));
        memory::initialize_global(self.host, address, global.words.iter().copied());
        Ok(address)
    }

    /// `argc`, `argv` and an empty environment.
    fn create_main_arguments(&self) -> Run<Words> {
        let vector = self.allocate_buffer(24)?;
        self.store(vector, vector.offset(16).0)?;
        self.write_bytes(vector.offset(16), b"program")?;
        Ok(Words::from_slice(&[1, vector.0, vector.offset(8).0]))
    }

    /// The running thread's copy of a thread-local variable.
    pub(crate) fn get_thread_local(&self, index: usize) -> Run<Pointer> {
        let known =
            self.get_stack().borrow().thread_locals.iter().find(|it| it.0 == index).map(|it| it.1);
        if let Some(address) = known {
            return Ok(Pointer(address));
        }
        let address = self.lay_out(&self.get_program().thread_locals[index], true)?;
        self.get_stack().borrow_mut().thread_locals.push((index, address));
        Ok(Pointer(address))
    }

    /// Frees the running thread's thread-local variables, as it exits.
    pub fn free_thread_locals(&self) -> Run {
        let variables = std::mem::take(&mut self.get_stack().borrow_mut().thread_locals);
        variables.into_iter().try_for_each(|(_, address)| memory::end_local(self.host, address))
    }

    /// Whether the entry is a test, which unlike `main` must return.
    pub fn is_test(&self) -> bool {
        matches!(self.machine.entry, Entry::Function(..))
    }

    /// Ends a program whose main thread will run none of its own code again.
    pub fn finish_program(&self) -> Exit {
        match self.is_test() {
            true => self.report_fault(FindingKind::Deadlock, "the test never returns"),
            false => self.run_to_completion(),
        }
    }

    /// On the main thread, lets the queues, threads and timers finish, and then checks for leaks.
    fn run_to_completion(&self) -> Exit {
        let run_loop = self
            .find_singleton(MAIN_RUN_LOOP)
            .map(|it| dispatch::get_custom_queue(Value::Bits(it.0)));
        let completion = dispatch::run_to_completion(self.host, [Some(Queue::Main), run_loop]);
        completion.err().unwrap_or_else(|| dispatch::end_program(self.host))
    }

    /// Starts a thread that calls a +1 block and releases it, with no pool.
    pub fn start_thread(&self, block: Id) -> Run {
        let function = self.get_program().function_ids["archeck.run_thread"];
        dispatch::start_thread(self.host, function, &[self.get_value(block)])
    }

    pub(crate) fn run_thread(&self, block: Id) -> Run {
        run_nounwind(self.host, "a thread", || self.call_block::<()>(block, ()))?;
        self.release(block)?;
        call_runtime(self.host, Call::ExitThread)?;
        self.free_thread_locals()?;
        contents::remove(self.host, Value::Bits(self.get_thread_owner().0));
        Ok(())
    }
}
