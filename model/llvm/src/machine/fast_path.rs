//! Runs the ops that no other thread can observe, with the thread's stack borrowed throughout.

use archeck_objc::frames::{count_instructions, pop_frame, push_frame, record_early_return};
use archeck_objc::memory::{self, MemoryKind};
use archeck_objc::{Host, Run};

use super::program::Program;
use super::stack::Stack;
use crate::arithmetic::{compare, decode_float, evaluate_binary, evaluate_cast, multiply_add};
use crate::code::{Callee, Op};

/// The IR instructions between two reports to the host, which tests the limits.
const REPORT_INTERVAL: u64 = 1 << 12;
/// The most registers of one thread. Past that, calls take the slow path, which stops the execution.
pub const MAX_REGISTERS: usize = 1 << 24;

/// Why the fast path stopped.
pub enum Pause {
    /// The running frame's op needs the host.
    Op,
    /// The frame has jumped back, after an iteration with a scheduling point.
    Iteration,
}

/// Runs until an op needs more. It never returns from a frame below `entry_depth`, or from that one.
pub fn run(host: &Host, program: &Program, stack: &mut Stack, entry_depth: usize) -> Run<Pause> {
    loop {
        if stack.instruction_count >= REPORT_INTERVAL {
            count_instructions(host, std::mem::take(&mut stack.instruction_count))?;
        }
        if let Some(pause) = run_frame(host, program, stack)? {
            return Ok(pause);
        }
        let frame = stack.get_frame();
        let (function, position) = (program.get_code(frame.function), frame.position);
        let (first_register, first_local) = (frame.first_register, frame.first_local);
        match function.ops[position as usize] {
            Op::Call(ref call) => {
                let Callee::Direct(id) = call.callee else { return Ok(Pause::Op) };
                let callee = program.find_code(id).filter(|it| it.variadic_arguments.is_none());
                let Some(callee) = callee.filter(|_| stack.registers.len() < MAX_REGISTERS) else {
                    return Ok(Pause::Op);
                };
                let instruction = function.first_instruction + position;
                push_frame(host, instruction)?;
                let first = stack.push_frame(id, callee, instruction + 1);
                let (own, new) =
                    stack.registers[first_register..].split_at_mut(first - first_register);
                for ((parameter, mask), &argument) in
                    new.iter_mut().zip(&callee.parameter_masks).zip(&call.arguments)
                {
                    *parameter = own[argument as usize] & mask;
                }
                if let Some((to, from)) = callee.result_address.zip(call.result_address) {
                    new[to as usize] = own[from as usize];
                }
            }
            Op::Return { first, count, weight } if stack.frames.len() > entry_depth => {
                while let Some(&address) = stack.locals[first_local..].last() {
                    if !memory::try_end_local(host, address) {
                        return Ok(Pause::Op);
                    }
                    stack.locals.pop();
                }
                let (mut result, count) = ([0; 4], usize::from(count));
                result[..count]
                    .copy_from_slice(&stack.registers[first_register + first as usize..][..count]);
                stack.instruction_count += u64::from(weight);
                stack.pop_frame();
                pop_frame(host);
                let call = stack.find_call(program).expect("the frame below is making a call");
                stack.complete_call(call, &result);
            }
            _ => return Ok(Pause::Op),
        }
    }
}

/// Runs the innermost frame. It gives nothing at a call or a return.
#[inline(always)]
fn run_frame(host: &Host, program: &Program, stack: &mut Stack) -> Run<Option<Pause>> {
    let Stack { frames, registers, locals, instruction_count, .. } = stack;
    let frame = frames.last_mut().expect("a function is running");
    let function = program.get_code(frame.function);
    let (ops, registers) = (&function.ops[..], &mut registers[frame.first_register..]);
    let mut position = frame.position;
    macro_rules! get {
        ($register:expr) => {
            registers[$register as usize]
        };
    }
    macro_rules! pause {
        ($pause:expr) => {{
            frame.position = position;
            return Ok($pause);
        }};
    }
    macro_rules! jump {
        ($target:expr, $weight:expr) => {{
            let is_backward = $target <= position;
            position = $target;
            *instruction_count += u64::from($weight);
            if is_backward {
                if *instruction_count >= REPORT_INTERVAL {
                    count_instructions(host, std::mem::take(instruction_count))?;
                }
                if frame.monitor.has_yielded(host) {
                    pause!(Some(Pause::Iteration));
                }
            }
            continue;
        }};
    }
    loop {
        match ops[position as usize] {
            Op::Move { to, from } => get!(to) = get!(from),
            Op::Add { to, left, right, shift } => {
                get!(to) = get!(left).wrapping_add(get!(right)) << shift >> shift
            }
            Op::Multiply { to, left, right, shift } => {
                get!(to) = get!(left).wrapping_mul(get!(right)) << shift >> shift
            }
            Op::And { to, left, right } => get!(to) = get!(left) & get!(right),
            Op::Binary { to, left, right, operator, width } => {
                match evaluate_binary(operator, width, get!(left).into(), get!(right).into()) {
                    Some(result) => get!(to) = result as u64,
                    None => pause!(Some(Pause::Op)),
                }
            }
            Op::MultiplyAdd { to, left, right, addend, width } => {
                get!(to) = multiply_add([get!(left), get!(right), get!(addend)], width)
            }
            Op::Compare { to, left, right, orders, shift, is_signed } => {
                let [left, right] =
                    [left, right].map(|it| get!(it) << shift ^ u64::from(is_signed) << 63);
                get!(to) = compare(orders, left, right).into();
            }
            Op::CompareFloats { to, left, right, orders, width } => {
                get!(to) = compare(
                    orders,
                    decode_float(get!(left), width),
                    decode_float(get!(right), width),
                )
                .into();
            }
            Op::ComparePointers { to, left, right, is_negated } => {
                let (left, right) = (get!(left), get!(right));
                if left != right && !memory::are_certainly_distinct(host, left, right) {
                    pause!(Some(Pause::Op));
                }
                get!(to) = ((left == right) != is_negated).into();
            }
            Op::SignExtend { to, from, from_shift, shift } => {
                get!(to) =
                    (((get!(from) << from_shift) as i64 >> from_shift) as u64) << shift >> shift;
            }
            Op::Cast { to, from, operator, widths } => {
                get!(to) = evaluate_cast(operator, widths, get!(from).into()) as u64
            }
            Op::Select { to, condition, if_true, if_false } => {
                get!(to) = get!(if get!(condition) != 0 { if_true } else { if_false });
            }
            Op::Index { to, base, index, scale, shift } => {
                let index = (get!(index) << shift) as i64 >> shift;
                get!(to) = get!(base).wrapping_add_signed(index.wrapping_mul(scale.into()));
            }
            Op::Load { to, address, offset, size, .. } => {
                match memory::try_load(host, get!(address).wrapping_add(offset.into()), size.into())
                {
                    Some(bits) => get!(to) = bits,
                    None => pause!(Some(Pause::Op)),
                }
            }
            Op::Store { from, address, offset, size, .. } => {
                if !memory::try_store(
                    host,
                    get!(address).wrapping_add(offset.into()),
                    size.into(),
                    get!(from),
                ) {
                    pause!(Some(Pause::Op));
                }
            }
            Op::Allocate { to, size, name, alignment_log2 } => {
                let (kind, alignment) = (MemoryKind::Local, 1 << alignment_log2);
                get!(to) =
                    memory::allocate_aligned(host, kind, name, get!(size), false, alignment)?;
                locals.push(get!(to));
            }
            Op::EndScope(address) => {
                if let Ok(index) = locals[frame.first_local..].binary_search(&get!(address)) {
                    if !memory::try_end_local(host, get!(address)) {
                        pause!(Some(Pause::Op));
                    }
                    locals.remove(frame.first_local + index);
                }
            }
            Op::Jump { target, weight } => jump!(target, weight),
            Op::Branch { condition, if_true, if_false, weight } => {
                let target = if get!(condition) != 0 { if_true } else { if_false };
                jump!(target, weight)
            }
            Op::Switch { value, ref table, weight } => {
                let index = table.cases.binary_search_by_key(&get!(value), |case| case.0);
                let target = index.map_or(table.default, |index| table.cases[index].1);
                jump!(target, weight)
            }
            Op::TraceReturn => record_early_return(host, function.first_instruction + position),
            Op::Call(_) | Op::Return { .. } => pause!(None),
            Op::Rare(_) => pause!(Some(Pause::Op)),
        }
        position += 1;
    }
}
