//! One thread's frames, registers and exceptions.

use archeck_base::FunctionId;
use archeck_objc::frames::LoopMonitor;

use super::program::Program;
use crate::code::{Call, Function, Label, Op};

#[derive(Default)]
pub struct Stack {
    pub frames: Vec<Frame>,
    pub registers: Vec<u64>,
    /// The addresses of the variables in memory whose scopes have not ended. They ascend, since no
    /// address is used twice.
    pub locals: Vec<u64>,
    /// The IR instructions that the host has not been told of.
    pub instruction_count: u64,
    /// The exception that is unwinding, with a count.
    pub exception: u64,
    /// Those whose handlers are running, each with a count.
    pub caught: Vec<u64>,
    /// The address of each thread-local variable that the thread has used, by its index.
    pub thread_locals: Vec<(usize, u64)>,
}

pub struct Frame {
    pub function: FunctionId,
    /// The op that is running, or the next one.
    pub position: Label,
    /// The indexes of its first register and its first local.
    pub first_register: usize,
    pub first_local: usize,
    /// The call that it returns to, for the return-value handshake, or 0.
    pub site: u32,
    pub monitor: LoopMonitor,
}

impl Stack {
    pub fn clear(&mut self) {
        self.frames.clear();
        self.registers.clear();
        self.locals.clear();
        self.caught.clear();
        self.thread_locals.clear();
        (self.instruction_count, self.exception) = (0, 0);
    }

    #[inline]
    pub fn get_frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is running")
    }

    /// The running frame's registers.
    #[inline]
    pub fn get_registers(&mut self) -> &mut [u64] {
        let first = self.get_frame().first_register;
        &mut self.registers[first..]
    }

    /// Adds a frame, whose arguments are still to be set. Returns the index of its first register.
    #[inline]
    pub fn push_frame(&mut self, id: FunctionId, function: &Function, site: u32) -> usize {
        let (first_register, first_local) = (self.registers.len(), self.locals.len());
        self.registers.extend_from_slice(&function.initial_registers);
        let monitor = LoopMonitor::default();
        self.frames.push(Frame {
            function: id,
            position: 0,
            first_register,
            first_local,
            site,
            monitor,
        });
        first_register
    }

    #[inline]
    pub fn pop_frame(&mut self) {
        self.frames.pop().inspect(|frame| self.registers.truncate(frame.first_register));
    }

    /// The call that the running frame is making.
    #[inline]
    pub fn find_call<'a>(&mut self, program: &'a Program) -> Option<&'a Call> {
        let frame = self.get_frame();
        match &program.get_code(frame.function).ops[frame.position as usize] {
            Op::Call(call) => Some(call),
            _ => None,
        }
    }

    /// Ends the running frame's call with a result. Missing words are 0.
    #[inline]
    pub fn complete_call(&mut self, call: &Call, result: &[u64]) {
        let registers = &mut self.get_registers()[call.result as usize..];
        for (index, mask) in call.result_masks.iter().enumerate() {
            registers[index] = result.get(index).map_or(0, |word| word & mask);
        }
        self.get_frame().position += 1;
    }

    pub fn visit_frame(&self, frame: &Frame, program: &Program, visit: &mut dyn FnMut(u64)) {
        let function = program.get_code(frame.function);
        visit(u64::from(function.first_instruction + frame.position));
        let registers = function.get_live_registers(frame.position).iter();
        registers
            .for_each(|&register| visit(self.registers[frame.first_register + register as usize]));
    }

    /// Visits all that the thread's future depends on.
    pub fn visit_words(&self, program: &Program, visit: &mut dyn FnMut(u64)) {
        self.frames.iter().for_each(|frame| self.visit_frame(frame, program, visit));
        visit(self.exception);
        self.caught.iter().for_each(|&exception| visit(exception));
        self.thread_locals.iter().for_each(|&(_, address)| visit(address));
    }
}
