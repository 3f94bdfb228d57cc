//! Where a thread is in the program's source: its line, and in a compiled program its call stack.

use archeck_base::{AccessOrigin, Span};
use archeck_engine::{InstructionId, Origin, digest};
use archeck_reference::ThreadId;

use super::State;
use crate::{CallStack, StackFrame};

/// How many of a thread's innermost frames a call stack covers.
const MAX_STACK_DEPTH: usize = 48;
/// How many distinct call stacks are kept. A deep recursion can have exponentially many.
pub const MAX_STACK_COUNT: usize = 200_000;

impl State {
    /// A thread's running instructions, innermost first. A compiled program's need a source line.
    fn iter_instructions(&self, thread: ThreadId) -> impl Iterator<Item = InstructionId> + Clone {
        let frames = self.machine.threads[usize::from(thread)].frames.iter().rev();
        frames.filter_map(|frame| frame.instruction).filter(|&instruction| {
            !self.machine.heap.is_sparse
                || self.program.code.sources[instruction as usize].0 != Span::default()
        })
    }

    /// The source of a thread's innermost instruction, or else the statement that gave it its work.
    #[inline]
    pub(super) fn get_instruction_source(&self, thread: ThreadId) -> (Span, AccessOrigin) {
        match self.iter_instructions(thread).next() {
            Some(instruction) => self.program.code.sources[instruction as usize],
            None => (self.threads[usize::from(thread)].origin.span, AccessOrigin::Statement),
        }
    }

    #[inline]
    pub fn get_span(&self, thread: ThreadId) -> Span {
        self.get_instruction_source(thread).0
    }

    /// Where the running thread is.
    #[inline]
    pub fn get_origin(&self) -> Origin {
        self.get_thread_origin(self.machine.current)
    }

    #[inline]
    pub fn get_thread_origin(&self, thread: ThreadId) -> Origin {
        let stack = if self.machine.heap.is_sparse { self.intern_stack(thread) } else { 0 };
        Origin { span: self.get_span(thread), stack }
    }

    fn intern_stack(&self, thread: ThreadId) -> u64 {
        let instructions = self.iter_instructions(thread).take(MAX_STACK_DEPTH);
        let key = instructions.clone().fold(0, |key, instruction| digest((key, instruction)));
        let (mut stacks, source) = (self.call_stacks.borrow_mut(), self.program.source.as_ref());
        let Some(source) = source.filter(|_| key != 0) else {
            return self.threads[usize::from(thread)].origin.stack;
        };
        let create_frame = |instruction: InstructionId| {
            let index = source.functions.partition_point(|(first, _)| *first <= instruction);
            let span = self.program.code.sources[instruction as usize].0;
            StackFrame { span, function: source.functions[index - 1].1.clone() }
        };
        if stacks.len() < MAX_STACK_COUNT {
            stacks.entry(key).or_insert_with(|| instructions.map(create_frame).collect());
        }
        key
    }

    pub fn get_stack(&self, origin: Origin) -> CallStack {
        self.call_stacks.borrow().get(&origin.stack).cloned().unwrap_or_default()
    }
}
