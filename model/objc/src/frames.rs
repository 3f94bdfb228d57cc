//! Frames, instructions and exceptions, as an interpreter reports them.

use archeck_base::{FindingKind, FunctionId};
use archeck_engine::{Frame, InstructionId, Location, digest};
use archeck_reference::{ObjectId, Value};

use crate::limits::{self, Limit};
use crate::state::{Condition, State};
use crate::trace::Action;
use crate::{Assumptions, End, Exit, Finding, Host, Run, Unsupported, locations};

/// The instructions between two tests of the clock and the step limit.
pub const CHECK_INTERVAL: u64 = 1 << 12;
/// The stack that one frame may need, with the runtime's calls up to the next frame.
const RED_ZONE: usize = 192 << 10;
const STACK_SEGMENT: usize = 16 << 20;

/// Runs `body` in a new frame, with enough stack. `read_hash` stands for what the frame was given.
#[inline]
pub fn run_in_frame<T>(host: &Host, read_hash: u64, body: impl FnOnce() -> Run<T>) -> Run<T> {
    let mut state = host.state();
    let (depth, floor) = (state.machine.thread().frames.len(), state.thread().stack_floor);
    if depth > limits::FRAMES {
        state.report_overflow();
    }
    if state.has_ended() {
        return Err(Exit::Stop);
    }
    state.machine.thread_mut().frames.push(Frame { instruction: None, read_hash });
    drop(state);
    // A local's address would not do: AddressSanitizer moves locals off the stack.
    let result = if psm::stack_pointer().addr() > floor + RED_ZONE {
        body()
    } else {
        stacker::grow(STACK_SEGMENT, || {
            host.state().thread_mut().stack_floor = psm::stack_pointer().addr() - STACK_SEGMENT;
            body()
        })
    };
    let mut state = host.state();
    state.machine.thread_mut().frames.truncate(depth);
    state.thread_mut().stack_floor = floor;
    result
}

/// Counts instructions that used only registers, at least once in every [`CHECK_INTERVAL`].
pub fn count_steps(host: &Host, step_count: u64) -> Run {
    add_steps(&mut host.state(), step_count)
}

/// Begins an instruction that uses the host, and counts it with those since the last one.
#[inline]
pub fn begin_instruction(host: &Host, instruction: InstructionId, step_count: u64) -> Run {
    let mut state = host.state();
    add_steps(&mut state, step_count)?;
    *state.machine.thread_mut().frame() = Frame { instruction: Some(instruction), read_hash: 0 };
    if state.run.local_states.is_some() {
        state.record_local_state();
    }
    if !state.machine.count_optional_point() {
        return Ok(());
    }
    drop(state);
    host.0.scheduler.take_optional_point(locations::INSTRUCTION);
    host.check_running()
}

/// Begins an instruction of a compiled program. Whether one needs the host depends on whether a
/// trace is being kept, so it has no optional point, and counts as a step only if it `is_call`.
#[inline]
pub fn begin_compiled_instruction(host: &Host, instruction: InstructionId, is_call: bool) -> Run {
    let state = &mut *host.state();
    *state.machine.thread_mut().frame() = Frame { instruction: Some(instruction), read_hash: 0 };
    add_steps(state, is_call.into())
}

#[inline]
fn add_steps(state: &mut State, step_count: u64) -> Run {
    state.run.steps += step_count;
    if state.run.steps % CHECK_INTERVAL < step_count {
        if state.run.steps > state.max_steps {
            state.end_execution(End::CutShort(Limit::Steps));
        } else if state.budget.is_exhausted() {
            state.end_execution(End::Abandoned);
        }
    }
    if state.has_ended() { Err(Exit::Stop) } else { Ok(()) }
}

/// Adds a frame that needs no native stack of its own, called from `instruction`.
#[inline]
pub fn push_frame(host: &Host, instruction: InstructionId) -> Run {
    let state = &mut *host.state();
    let thread = state.machine.thread_mut();
    *thread.frame() = Frame { instruction: Some(instruction), read_hash: 0 };
    thread.frames.push(Frame::default());
    if thread.frames.len() > limits::FRAMES {
        state.report_overflow();
        return Err(Exit::Stop);
    }
    Ok(())
}

#[inline]
pub fn pop_frame(host: &Host) {
    host.state().machine.thread_mut().frames.pop();
}

/// The depth of the running thread's stack.
pub fn count_frames(host: &Host) -> usize {
    host.state().machine.thread().frames.len()
}

/// Counts a compiled program's IR instructions.
pub fn count_instructions(host: &Host, instruction_count: u64) -> Run {
    let state = &mut *host.state();
    let before = state.run.instruction_count / limits::INSTRUCTIONS_PER_STEP;
    state.run.instruction_count += instruction_count;
    add_steps(state, state.run.instruction_count / limits::INSTRUCTIONS_PER_STEP - before)
}

/// Records that the running thread's next actions depend on a value that only its native stack holds.
#[inline]
pub fn hash_observed_value(host: &Host, value: impl std::hash::Hash) {
    host.state().machine.hash_observed_value(value);
}

pub fn add_assumption(host: &Host, assumption: Assumptions) {
    host.state().run.dependencies.assumptions |= assumption;
}

/// Adds a step to the trace, if one is being kept. `describe` is given the label of `subject`.
pub fn record_library_step(host: &Host, subject: Value, describe: impl FnOnce(&str) -> String) {
    let object = crate::entry_points::get_object(subject);
    host.state()
        .record_action(|it| Some(Action::Library(object, describe(&it.describe_value(subject)))));
}

/// Adds a `return` statement to the trace.
#[inline]
pub fn record_early_return(host: &Host, instruction: InstructionId) {
    let mut state = host.state();
    state.machine.thread_mut().frame().instruction = Some(instruction);
    state.record_action(|_| Some(Action::EarlyReturn));
}

/// Appends to the program's standard output, or to its standard error.
pub fn write_output(host: &Host, is_error: bool, bytes: &[u8]) {
    let output = &mut host.state().run.output;
    let stream = if is_error { &mut output.error } else { &mut output.standard };
    stream.extend(&bytes[..bytes.len().min(limits::OUTPUT - stream.len())]);
}

/// Detects that a loop makes no progress, by Brent's cycle detection over its iterations.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopMonitor {
    point: u32,
    iteration_count: u32,
    saved_hash: u64,
    /// How far the other threads had run when that hash was saved.
    saved_point_count: u32,
}

impl LoopMonitor {
    /// Whether the thread has passed a scheduling point since the last iteration.
    #[inline]
    pub fn has_yielded(&mut self, host: &Host) -> bool {
        let point = host.state().machine.thread().position.point;
        std::mem::replace(&mut self.point, point) != point
    }

    /// Ends such an iteration, with the hash of the frame's position and live registers. A busy wait
    /// blocks here until another thread changes something.
    pub fn end_iteration(&mut self, host: &Host, frame_hash: u64) -> Run {
        let progress = host.state().hash_progress();
        let hash = digest((frame_hash, progress));
        self.iteration_count = self.iteration_count.wrapping_add(1);
        if hash == self.saved_hash {
            let is_confirmed = host.state().count_other_points() == self.saved_point_count;
            let condition = Condition::Progress { hash: progress, is_confirmed };
            host.wait_for(condition, locations::INSTRUCTION);
            *self = Self::default();
        } else if self.iteration_count.is_power_of_two() {
            (self.saved_hash, self.saved_point_count) = (hash, host.state().count_other_points());
        }
        if self.iteration_count == limits::LOOP_ITERATIONS {
            self.iteration_count = 0;
            yield_to_others(host)?;
        }
        host.check_running()
    }
}

/// Blocks a long loop until no other thread can run, so that no schedule starves them for ever.
pub(crate) fn yield_to_others(host: &Host) -> Run {
    if host.state().has_other_activity() {
        add_assumption(host, Assumptions::FAIR_LOOPS);
        host.wait_for(Condition::Stall, locations::INSTRUCTION);
    }
    host.check_running()
}

/// Runs code that no exception may leave. `description` names it in the finding.
pub fn run_nounwind<T>(host: &Host, description: &str, code: impl FnOnce() -> Run<T>) -> Run<T> {
    code().map_err(|exit| {
        if exit == Exit::Throw {
            host.yield_before(Location::THREADS);
            let mut state = host.state();
            let (kind, message) = match state.thread_mut().exception.take() {
                Some((kind @ FindingKind::UncaughtException, exception)) => {
                    (kind, format!("an exception leaves {description}: {exception}"))
                }
                Some(finding) => finding,
                None => {
                    (FindingKind::UncaughtException, format!("an exception leaves {description}"))
                }
            };
            let finding = state.create_finding(kind, None, message);
            let origin = state.thread().throw_origin;
            let (span, stack) = (origin.span, state.get_stack(origin));
            state.report_finding(Finding { span, stack, ..finding });
        }
        Exit::Stop
    })
}

/// The same for a function of the program's.
pub(crate) fn call_nounwind(
    host: &Host,
    description: &str,
    function: FunctionId,
    arguments: &mut [Value],
) -> Run<Value> {
    run_nounwind(host, description, || host.0.interpreter.call_function(host, function, arguments))
}

/// Throws an exception from the running statement.
pub fn throw_exception(host: &Host) -> Exit {
    let mut state = host.state();
    state.record_action(|_| Some(Action::Throw));
    state.thread_mut().throw_origin = state.get_origin();
    Exit::Throw
}

/// The same for an exception that is a finding of `kind` unless it is caught.
pub fn throw_described(host: &Host, kind: FindingKind, description: String) -> Exit {
    host.state().thread_mut().exception = Some((kind, description));
    throw_exception(host)
}

/// Ends the execution as inconclusive, at a limit.
#[cold]
pub fn cut_short(host: &Host, limit: Limit) -> Exit {
    host.state().end_execution(End::CutShort(limit));
    Exit::Stop
}

/// Ends the execution as inconclusive, because the program has reached `name`.
#[cold]
pub fn report_unsupported(host: &Host, name: String) -> Exit {
    // Another thread may yet fail first.
    host.yield_before(Location::THREADS);
    let mut state = host.state();
    if !state.has_ended() {
        let stack = state.get_stack(state.get_origin());
        state.run.unsupported = Some(Box::new(Unsupported { name, stack }));
    }
    state.end_execution(End::CutShort(Limit::UnsupportedApi));
    Exit::Stop
}

/// Ends the execution with a fault of the program's that the model has no step for.
#[cold]
pub fn report_fault(
    host: &Host,
    kind: FindingKind,
    object: Option<ObjectId>,
    message: String,
) -> Exit {
    // Another thread may yet fail first, in some other way.
    host.yield_before(Location::THREADS);
    let mut state = host.state();
    let finding = state.create_finding(kind, object, message);
    state.report_finding(finding);
    Exit::Stop
}
