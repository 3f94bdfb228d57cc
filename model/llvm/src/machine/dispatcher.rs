//! Runs an IR function: the fast path, and between its runs the ops that use the host.

use archeck_base::{FindingKind, FunctionId};
use archeck_engine::Digest;
use archeck_objc::frames::{
    begin_compiled_instruction, count_instructions, cut_short, pop_frame, push_frame,
};
use archeck_objc::memory::{self, MemoryKind};
use archeck_objc::operations::compare_addresses;
use archeck_objc::{Exit, Limit, Run};

use super::Context;
use super::fast_path::{self, MAX_REGISTERS, Pause};
use super::program::Callable;
use crate::abi::{Id, Pointer, Selector, Words};
use crate::arithmetic::{compare_integers, evaluate_binary, evaluate_cast, evaluate_update};
use crate::code::{Call, Callee, Op, RareOp, Register, WideOperation};

impl Context<'_> {
    /// Runs an IR function to its end, in the host's current frame. Its own calls of IR functions need
    /// no native stack.
    pub(super) fn run_code(
        &self,
        function: FunctionId,
        arguments: &[u64],
        result_address: u64,
    ) -> Run<Words> {
        let (stack, program) = (self.get_stack(), self.get_program());
        self.enter_function(function, arguments, result_address, 0)?;
        let entry_depth = stack.borrow().frames.len();
        loop {
            let pause = fast_path::run(self.host, program, &mut stack.borrow_mut(), entry_depth)?;
            let (function, position) = {
                let mut stack = stack.borrow_mut();
                (program.get_code(stack.get_frame().function), stack.get_frame().position)
            };
            let (op, instruction) =
                (&function.ops[position as usize], function.first_instruction + position);
            begin_compiled_instruction(self.host, instruction, matches!(op, Op::Call(_)))?;
            let outcome = match (pause, op) {
                (Pause::Iteration, _) => self.end_iteration(),
                (_, &Op::Return { first, count, weight }) => {
                    let result = Words::from_slice(
                        &stack.borrow_mut().get_registers()[first as usize..][..count.into()],
                    );
                    stack.borrow_mut().instruction_count += u64::from(weight);
                    if self.leave_function(entry_depth)? {
                        return Ok(result);
                    }
                    let call = stack
                        .borrow_mut()
                        .find_call(program)
                        .expect("the frame below is making a call");
                    stack.borrow_mut().complete_call(call, &result);
                    Ok(())
                }
                (_, Op::Call(call)) => {
                    self.begin_call(call, instruction, function.first_instruction)
                }
                (_, op) => self.execute(op).map(|()| stack.borrow_mut().get_frame().position += 1),
            };
            match outcome {
                Err(Exit::Throw) => self.unwind(entry_depth)?,
                outcome => outcome?,
            }
        }
    }

    fn enter_function(
        &self,
        id: FunctionId,
        arguments: &[u64],
        result_address: u64,
        site: u32,
    ) -> Run {
        let (function, mut stack) =
            (self.get_program().get_code(id), self.get_stack().borrow_mut());
        if stack.registers.len() >= MAX_REGISTERS {
            return Err(cut_short(self.host, Limit::Memory));
        }
        stack.push_frame(id, function, site);
        let registers = stack.get_registers();
        for ((parameter, mask), argument) in
            registers.iter_mut().zip(&function.parameter_masks).zip(arguments)
        {
            *parameter = argument & mask;
        }
        function.result_address.inspect(|&register| registers[register as usize] = result_address);
        if let Some(register) = function.variadic_arguments {
            let words = arguments.get(function.parameter_masks.len()..).unwrap_or_default();
            let name = self.get_program().well_known.variadic_arguments;
            let address =
                memory::allocate(self.host, MemoryKind::Local, name, 8 * words.len() as u64, true)?;
            (address..)
                .step_by(8)
                .zip(words)
                .for_each(|(it, &word)| _ = memory::try_store(self.host, it, 8, word));
            registers[register as usize] = address;
            stack.locals.push(address);
        }
        Ok(())
    }

    /// Ends the scopes of the running frame's variables, from the one with this index.
    fn end_locals(&self, first_local: usize) -> Run {
        let stack = self.get_stack();
        while let Some(address) =
            { stack.borrow().locals.get(first_local..).and_then(|it| it.last().copied()) }
        {
            memory::end_local(self.host, address)?;
            stack.borrow_mut().locals.pop();
        }
        Ok(())
    }

    /// Removes all the running thread's frames with no cleanups, as `pthread_exit` does.
    pub fn discard_frames(&self) -> Run {
        self.end_locals(0)?;
        let mut stack = self.get_stack().borrow_mut();
        stack.frames.clear();
        stack.registers.clear();
        Ok(())
    }

    /// Removes the running frame, and returns whether it was the first of this run.
    fn leave_function(&self, entry_depth: usize) -> Run<bool> {
        let first_local = self.get_stack().borrow_mut().get_frame().first_local;
        self.end_locals(first_local)?;
        let mut stack = self.get_stack().borrow_mut();
        stack.pop_frame();
        if stack.frames.len() >= entry_depth {
            pop_frame(self.host);
            return Ok(false);
        }
        count_instructions(self.host, std::mem::take(&mut stack.instruction_count)).map(|()| true)
    }

    /// Continues at the nearest landing pad, or else leaves this run with the exception.
    fn unwind(&self, entry_depth: usize) -> Run {
        loop {
            let call = self.get_stack().borrow_mut().find_call(self.get_program());
            if let Some(label) = call.and_then(|it| it.landing_pad) {
                self.get_stack().borrow_mut().get_frame().position = label;
                return Ok(());
            }
            if self.leave_function(entry_depth)? {
                return Err(Exit::Throw);
            }
        }
    }

    fn end_iteration(&self) -> Run {
        let (mut stack, mut hash) = (self.get_stack().borrow_mut(), Digest::default());
        let mut monitor = stack.get_frame().monitor;
        stack
            .frames
            .last()
            .inspect(|it| stack.visit_frame(it, self.get_program(), &mut |word| hash.add(word)));
        drop(stack);
        monitor.end_iteration(self.host, hash.finish())?;
        self.get_stack().borrow_mut().get_frame().monitor = monitor;
        Ok(())
    }

    /// Enters an IR function, or runs a native one to its end.
    fn begin_call(&self, call: &Call, instruction: u32, first_instruction: u32) -> Run {
        let mut stack = self.get_stack().borrow_mut();
        let (return_site, registers) = (stack.get_frame().site, stack.get_registers());
        let mut arguments: Words =
            call.arguments.iter().map(|&it| registers[it as usize]).collect();
        let result_address = call.result_address.map_or(0, |it| registers[it as usize]);
        let address = if let Callee::Indirect(register) = call.callee {
            registers[register as usize]
        } else {
            0
        };
        drop(stack);
        let [receiver, selector] = [0, 1].map(|index| arguments.get(index).copied().unwrap_or(0));
        let implementation = match call.callee {
            Callee::Direct(_) => None,
            Callee::Indirect(_) => Some(Pointer(address)),
            Callee::Message => self.look_up(Id(receiver), Selector(selector))?,
            Callee::SuperMessage => {
                let (receiver, class) =
                    (self.load(Pointer(receiver))?, self.load(Pointer(receiver).offset(8))?);
                arguments.iter_mut().take(1).for_each(|word| *word = receiver);
                self.look_up_from(Id(receiver), self.get_superclass(Id(class)), Selector(selector))?
            }
        };
        let function = match (call.callee, implementation) {
            (Callee::Direct(function), _) => function,
            (_, Some(implementation)) => self.resolve_function(implementation, &mut arguments)?,
            (_, None) => {
                self.get_stack().borrow_mut().complete_call(call, &[]);
                return Ok(());
            }
        };
        if let Callable::Function(_) = self.get_program().callables[function as usize] {
            push_frame(self.host, instruction)?;
            return self.enter_function(function, &arguments, result_address, instruction + 1);
        }
        let claimed_site =
            call.claimed_call.map_or(u32::MAX, |label| first_instruction + label + 1);
        let context =
            Context { arguments: &arguments, result_address, return_site, claimed_site, ..*self };
        let result = context.run_native(function)?;
        self.get_stack().borrow_mut().complete_call(call, &result);
        Ok(())
    }

    fn get_register(&self, register: Register) -> u64 {
        self.get_stack().borrow_mut().get_registers()[register as usize]
    }

    fn set_register(&self, register: Register, word: u64) {
        self.get_stack().borrow_mut().get_registers()[register as usize] = word;
    }

    /// Executes an op that the fast path could not.
    #[inline(never)]
    fn execute(&self, op: &Op) -> Run {
        let get_address = |register, offset: u32| {
            self.check_defined(Pointer(self.get_register(register)).offset(offset.into()))
        };
        match *op {
            Op::Load { to, address, offset, size, ordering } => {
                self.set_register(
                    to,
                    memory::load(self.host, get_address(address, offset)?, size.into(), ordering)?,
                );
            }
            Op::Store { from, address, offset, size, ordering } => {
                memory::store(
                    self.host,
                    get_address(address, offset)?,
                    size.into(),
                    self.get_register(from),
                    ordering,
                )?;
            }
            Op::EndScope(register) => {
                let address = self.get_register(register);
                memory::end_local(self.host, address)?;
                let locals = &mut self.get_stack().borrow_mut().locals;
                locals.binary_search(&address).ok().map(|index| locals.remove(index));
            }
            Op::ComparePointers { to, left, right, is_negated } => {
                // The bits differ. This records whether they could have been equal.
                let [left, right] =
                    [left, right].map(|it| self.get_value(Id(self.get_register(it))));
                compare_addresses(self.host, left, right);
                self.set_register(to, is_negated.into());
            }
            Op::Rare(ref op) => self.execute_rare(op)?,
            _ => return Err(self.report_division_by_zero()),
        }
        self.host.check_running()
    }

    fn report_division_by_zero(&self) -> Exit {
        self.report_fault(FindingKind::Crash, "an integer is divided by zero")
    }

    fn execute_rare(&self, op: &RareOp) -> Run {
        let get = |register| self.get_register(register);
        match *op {
            RareOp::Update { to, address, value, size, operator, ordering } => {
                let (address, operand) = (self.check_defined(Pointer(get(address)))?, get(value));
                let change = |old| Some(evaluate_update(operator, 8 * size, old, operand));
                self.set_register(
                    to,
                    memory::update(self.host, address, size.into(), (ordering, ordering), change)?,
                );
            }
            RareOp::CompareExchange { to, address, expected, new, size, orderings } => {
                let (address, expected, new) =
                    (self.check_defined(Pointer(get(address)))?, get(expected), get(new));
                let old = memory::update(self.host, address, size.into(), orderings, |old| {
                    (old == expected).then_some(new)
                })?;
                self.set_register(to, old);
                self.set_register(to + 1, (old == expected).into());
            }
            RareOp::UpdatePair { to, address, expected, new, ordering } => {
                let address = self.check_defined(Pointer(get(address)))?;
                let [expected, new] = [expected, new].map(|pair| pair.map(|it| it.map(get)));
                let old = memory::update_pair(self.host, address, ordering, |old| {
                    new.filter(|_| expected.is_none_or(|it| it == old))
                })?;
                let words = old.into_iter().chain(expected.map(|it| (it == old).into()));
                (to..).zip(words).for_each(|(register, word)| self.set_register(register, word));
            }
            RareOp::Fence(ordering) => self.host.fence(ordering),
            RareOp::Wide { to, operands, operation } => {
                let [left, right] = [0, 2].map(|it| {
                    u128::from(get(operands[it + 1])) << 64 | u128::from(get(operands[it]))
                });
                let result = match operation {
                    WideOperation::Binary(operator, width) => {
                        evaluate_binary(operator, width, left, right)
                            .ok_or_else(|| self.report_division_by_zero())?
                    }
                    WideOperation::Compare(predicate, width) => {
                        compare_integers(predicate, width, left, right).into()
                    }
                    WideOperation::Cast(operator, widths) => evaluate_cast(operator, widths, left),
                };
                // A narrow result has one register, named twice.
                self.set_register(to[1], (result >> 64) as u64);
                self.set_register(to[0], result as u64);
            }
            RareOp::BeginRecord { address, record, is_global } => {
                memory::register_record(self.host, get(address), record, is_global, true);
            }
            RareOp::SaveStack { to } => {
                let mut stack = self.get_stack().borrow_mut();
                stack.get_registers()[to as usize] =
                    (stack.locals.len() - stack.get_frame().first_local) as u64;
            }
            RareOp::RestoreStack(count) => {
                let first_local = self.get_stack().borrow_mut().get_frame().first_local;
                self.end_locals(first_local.saturating_add(get(count) as usize))?;
            }
            RareOp::LandingPad { to, ref clauses, is_cleanup } => {
                let (exception, type_id) = self.land_exception(clauses, is_cleanup)?;
                self.set_register(to, exception);
                self.set_register(to + 1, type_id);
            }
            RareOp::Resume(exception) => return Err(self.resume_exception(Id(get(exception)))),
            RareOp::Unreachable => {
                return Err(self.report_fault(
                    FindingKind::Crash,
                    "code that is marked unreachable is reached",
                ));
            }
            RareOp::Unsupported(ref name) => return Err(self.report_unsupported(name.clone())),
        }
        Ok(())
    }
}
