//! The handle through which a subject and an interpreter use an execution.

mod external;
mod locks;
mod memory;
pub mod subject;

use std::any::Any;
use std::cell::{OnceCell, Ref, RefCell, RefMut};
use std::panic;
use std::rc::Rc;
use std::sync::Arc;

use archeck_base::FunctionId;
use archeck_engine::{Location, Scheduler, Touch, Wait};
use archeck_reference::{ObjectId, RuntimeFault, ThreadId, Value};
use archeck_runtime::Mark;

use self::subject::{Subject, Target};
use crate::state::objects::Phase;
use crate::state::{Condition, Stacks, State};
use crate::{Breach, ProgramInfo};

/// Why code was left before its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// An exception is unwinding.
    Throw,
    /// The execution has ended.
    Stop,
}

pub type Run<T = ()> = Result<T, Exit>;

/// Runs a program's functions. It is reentrant: the runtime calls `dealloc` inside an instruction,
/// and other threads run at each scheduling point. So it holds no borrow across a use of `host`.
pub trait Interpreter: Stacks {
    /// Runs a function, and leaves in `arguments` the last values of its parameters.
    fn call_function(
        &self,
        host: &Host,
        function: FunctionId,
        arguments: &mut [Value],
    ) -> Run<Value>;

    /// Calls a block that takes no arguments.
    fn call_block(&self, host: &Host, block: Value) -> Run;

    /// Runs an instance's `dealloc`, which must end in [`dispose_instance`](crate::creation::dispose_instance).
    fn run_dealloc(&self, host: &Host, object: ObjectId) -> Run;

    /// Releases a value that a library or a queue owns.
    fn release_value(&self, host: &Host, value: Value) -> Run;

    /// Sends `copy` to a value, and returns the result at +1.
    fn copy_value(&self, host: &Host, value: Value) -> Run<Value>;
}

/// Unwinds a thread that cannot continue, once the execution has ended.
pub(crate) struct Abort;

/// Unwinds a runtime call that throws.
pub(crate) struct Raised;

/// A subject's handle on the machine: its memory, its locks, and the program to call back.
#[derive(Clone)]
pub struct Host(pub(crate) Rc<Shared>);

pub(crate) struct Shared {
    pub program: Arc<ProgramInfo>,
    pub scheduler: Scheduler<State>,
    pub interpreter: Rc<dyn Interpreter>,
    pub subject: RefCell<Option<Box<dyn Subject>>>,
    /// What the built-in runtime derives from the program once for all executions.
    pub subject_cache: OnceCell<Rc<dyn Any>>,
}

impl Host {
    pub(crate) fn new(
        target: &dyn Target,
        program: Arc<ProgramInfo>,
        interpreter: Rc<dyn Interpreter>,
    ) -> Self {
        let profile = target.profile(program.layout);
        let state =
            State::new(program.clone(), profile, interpreter.clone(), target.is_transparent());
        let scheduler = Scheduler::new(state, target.executor());
        let (subject, subject_cache) = Default::default();
        Self(Rc::new(Shared { program, scheduler, interpreter, subject, subject_cache }))
    }

    /// The program being run.
    #[inline]
    pub fn scenario(&self) -> &ProgramInfo {
        &self.0.program
    }

    /// The running thread. The main one is 0.
    #[inline]
    pub fn current_thread(&self) -> ThreadId {
        self.state().machine.current
    }

    /// Records that the runtime took a rare path.
    pub fn mark(&self, mark: Mark) {
        self.state().run.marks.insert(mark);
    }

    /// The runtime stops the program. `description` completes "the runtime ...", for when the model
    /// cannot blame the program.
    pub fn trap(&self, fault: RuntimeFault, description: String) -> ! {
        self.state().blame_runtime_fault(fault, Breach::Crash, None, &description);
        self.abort()
    }

    /// The runtime throws, because a count is full.
    pub fn raise(&self) -> ! {
        panic::resume_unwind(Box::new(Raised))
    }

    /// Leaves the runtime by unwinding, which skips the panic hook.
    #[cold]
    pub(crate) fn abort(&self) -> ! {
        panic::resume_unwind(Box::new(Abort))
    }

    #[inline]
    pub(crate) fn state(&self) -> RefMut<'_, State> {
        self.0.scheduler.state.borrow_mut()
    }

    /// Runs the subject's code, under its timeout.
    #[inline]
    pub(crate) fn with_subject<R>(&self, code: impl FnOnce(&dyn Subject) -> R) -> R {
        let subject =
            Ref::map(self.0.subject.borrow(), |it| it.as_deref().expect("an execution is running"));
        let _scope = self.0.scheduler.watch.enter();
        code(&*subject)
    }

    #[inline]
    pub fn check_running(&self) -> Run {
        if self.state().has_ended() { Err(Exit::Stop) } else { Ok(()) }
    }

    /// A scheduling point. Returns false if the execution has ended and `wait` never will.
    #[inline]
    pub(crate) fn yield_until(&self, wait: Wait, next_location: Location) -> bool {
        self.0
            .scheduler
            .yield_to_scheduler(wait, next_location)
            .map(|mut it| it.announce_call())
            .is_some()
    }

    /// The same for one of the program's waits.
    #[inline]
    pub(crate) fn wait_for(&self, condition: Condition, next_location: Location) -> bool {
        self.state().thread_mut().condition = condition;
        let wait = if let Condition::Lock(_) = condition {
            Wait::Lock(next_location)
        } else {
            Wait::Condition
        };
        let is_ready = self.yield_until(wait, next_location);
        self.state().thread_mut().condition = Condition::Nothing;
        is_ready
    }

    /// A scheduling point before an operation that cannot block.
    #[inline]
    pub(crate) fn yield_before(&self, next_location: Location) {
        self.yield_until(Wait::Nothing, next_location);
    }

    /// The same, and records the access.
    #[inline]
    pub(crate) fn yield_and_touch(&self, location: Location, touch: Touch) {
        self.yield_before(location);
        self.state().machine.touch(location, touch);
    }

    /// A scheduling point if another thread could reach `object`, or if using it is a fault.
    /// Otherwise it is an optional point.
    #[inline]
    pub(crate) fn yield_if_shared(&self, object: ObjectId, next_location: Location) {
        let state = self.state();
        let (object, machine) = (&state.objects[object], &state.machine);
        let is_visible = machine.is_concurrent()
            && (machine.is_shared(object.address) || object.phase == Phase::Freed);
        drop(state);
        if is_visible {
            self.yield_before(next_location)
        } else {
            self.pass_optional_point(false, next_location)
        }
    }

    /// An optional point, which every policy takes if `is_forced`.
    #[inline]
    pub(crate) fn pass_optional_point(&self, is_forced: bool, next_location: Location) {
        if self.state().machine.count_optional_point() || is_forced {
            self.0.scheduler.take_optional_point(next_location);
        }
    }
}
