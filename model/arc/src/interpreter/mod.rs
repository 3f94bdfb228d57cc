//! A register machine for lowered code. It has no rules of ARC: the lowering applied them.

mod operations;
mod registers;

use std::cell::RefCell;
use std::sync::Arc;

use archeck_base::Copying;
use archeck_objc::calls::call_runtime;
use archeck_objc::frames::{CHECK_INTERVAL, begin_instruction, count_steps, run_in_frame};
use archeck_objc::{Exit, Host, Interpreter, Run, Stacks, creation, foundation, limits};
use archeck_reference::{Call, ObjectId, ThreadId, Value};
use archeck_scenario::code::{Function, FunctionId, Label, Op, Register};
use smallvec::SmallVec;

use self::operations::execute_operation;
use self::registers::{Frame, Registers, Stack, execute_locally};

/// Each function, after the number of its first instruction in the whole program.
#[derive(Debug)]
pub struct Functions(Vec<(u32, Function)>);

pub struct RegisterMachine {
    functions: Arc<Functions>,
    stacks: Vec<RefCell<Stack>>,
}

impl Functions {
    pub fn new(functions: Vec<Function>) -> Self {
        let mut instruction_count = 0;
        let add_number = |function: Function| {
            let first = instruction_count;
            instruction_count += function.instructions.len() as u32;
            (first, function)
        };
        Self(functions.into_iter().map(add_number).collect())
    }
}

impl RegisterMachine {
    pub fn new(functions: Arc<Functions>) -> Self {
        Self { functions, stacks: (0..limits::THREADS).map(|_| RefCell::default()).collect() }
    }

    /// `site` identifies the call for the return-value handshake.
    fn invoke(
        &self,
        host: &Host,
        id: FunctionId,
        arguments: &mut [Value],
        site: u32,
    ) -> Run<Value> {
        let (first, function) = &self.functions.0[id as usize];
        let cell = &self.stacks[usize::from(host.current_thread())];
        run_in_frame(host, 0, || {
            let mut stack = cell.borrow_mut();
            let (base, depth) = (stack.registers.len(), stack.frames.len());
            stack.frames.push(Frame { site, live: base..base });
            stack.registers.extend_from_slice(arguments);
            stack
                .registers
                .resize(base + arguments.len().max(function.registers as usize), Value::Nil);
            drop(stack);
            let result =
                self.execute(host, Registers { stack: cell, base, site }, *first, function);
            let mut stack = cell.borrow_mut();
            arguments.copy_from_slice(&stack.registers[base..][..arguments.len()]);
            stack.frames.truncate(depth);
            stack.registers.truncate(base);
            result
        })
    }

    fn execute(
        &self,
        host: &Host,
        registers: Registers<'_>,
        first: u32,
        function: &Function,
    ) -> Run<Value> {
        let mut position: Label = 0;
        loop {
            let (mut stack, mut step_count) = (registers.stack.borrow_mut(), 1);
            let values = &mut stack.registers[registers.base..];
            while let Some(next) =
                execute_locally(&function.instructions[position as usize].op, position, values)
            {
                (position, step_count) = (next, step_count + 1);
                if step_count == CHECK_INTERVAL {
                    count_steps(host, std::mem::replace(&mut step_count, 1) - 1)?;
                }
            }
            let instruction = &function.instructions[position as usize];
            let frame = stack.frames.last_mut().expect("`invoke` pushed a frame");
            frame.live.end = registers.base + instruction.live as usize;
            drop(stack);
            begin_instruction(host, first + position, step_count)?;
            let jump = match instruction.op {
                Op::Return(value) => return Ok(value.map_or(Value::Nil, |it| registers.get(it))),
                Op::Call { to, function, ref arguments, ref outs, site } => {
                    let mut values: SmallVec<_> = registers.get_all(arguments);
                    self.invoke(host, function, &mut values, site).map(|result| {
                        let copy_out = |&out: &Register| {
                            registers.set(arguments[out as usize], values[out as usize])
                        };
                        outs.iter().for_each(copy_out);
                        registers.set(to, result);
                        None
                    })
                }
                ref op => execute_operation(host, registers, op),
            };
            position = match jump {
                Ok(label) => label.unwrap_or(position + 1),
                Err(Exit::Throw) => instruction.unwind.ok_or(Exit::Throw)?,
                Err(Exit::Stop) => return Err(Exit::Stop),
            };
        }
    }
}

impl Interpreter for RegisterMachine {
    fn call_function(
        &self,
        host: &Host,
        function: FunctionId,
        arguments: &mut [Value],
    ) -> Run<Value> {
        self.invoke(host, function, arguments, 0)
    }

    fn call_block(&self, host: &Host, block: Value) -> Run {
        foundation::call_block(host, block)
    }

    fn run_dealloc(&self, host: &Host, object: ObjectId) -> Run {
        creation::run_dealloc_bodies(host, object)
    }

    fn release_value(&self, host: &Host, value: Value) -> Run {
        call_runtime(host, Call::Release(value)).map(drop)
    }

    fn copy_value(&self, host: &Host, value: Value) -> Run<Value> {
        foundation::copy_value(host, value, Copying::Immutable)
    }
}

impl Stacks for RegisterMachine {
    fn clear(&self, thread: ThreadId) {
        let stack = &mut *self.stacks[usize::from(thread)].borrow_mut();
        stack.frames.clear();
        stack.registers.clear();
    }

    fn visit_frames(&self, thread: ThreadId, visit: &mut dyn FnMut(u32, &[Value])) {
        let stack = self.stacks[usize::from(thread)].borrow();
        stack
            .frames
            .iter()
            .for_each(|frame| visit(frame.site, &stack.registers[frame.live.clone()]));
    }
}
