//! What gives each simulated thread a stack.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::Once;
use std::time::Duration;

use archeck_reference::ThreadId;
use shuttle::scheduler::{Schedule, Scheduler, Task, TaskId};

use crate::timeout::Watch;

/// The threads of an execution, other than the main one.
pub trait Workers {
    /// Runs a thread to its end. It never unwinds.
    fn run_thread(&self, thread: ThreadId);
    /// Chooses the thread to run next. `tasks` are shuttle's, by thread, or none.
    fn select_next_thread(&self, tasks: &[&Task]) -> ThreadId;
    /// How many threads have started, the main one included.
    fn count_threads(&self) -> usize;
    /// For an executor that enforces the timeout itself.
    fn get_watch(&self) -> &Watch;
}

/// Runs one simulated thread at a time, each on a stack of its own.
pub trait Executor {
    /// Runs `main` as thread 0. When any other thread ends, it resumes the one that `workers` selects.
    fn run(&self, main: &dyn Fn(), workers: Rc<dyn Workers>);
    /// Suspends the running thread, and resumes or starts `thread`.
    fn switch(&self, thread: ThreadId);
    /// The same, with a scheduler of its own that calls [`Workers::select_next_thread`]. Returns
    /// false, and does nothing, if it has none.
    fn yield_to_scheduler(&self) -> bool {
        false
    }
    /// Whether it enforces the timeout on calls itself, so that the checker must not.
    fn enforces_timeout(&self) -> bool {
        false
    }
}

/// Runs threads as shuttle's tasks, which stay alive from one execution to the next.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shuttle;

/// Enough for the caller of a session, and for an interpreter until it grows a segment of its own.
const STACK_SIZE: usize = 4 << 20;

thread_local! {
    /// How many tasks the running session has, or 0 if there is no session.
    static TASK_COUNT: Cell<usize> = const { Cell::new(0) };
    /// The task that must run, or `None` at a scheduling point.
    static NEXT_TASK: Cell<Option<usize>> = const { Cell::new(None) };
    static WORKERS: RefCell<Option<Rc<dyn Workers>>> = const { RefCell::new(None) };
    /// The session's work, until its main task starts.
    static MAIN_TASK: Cell<Option<*const dyn Fn()>> = const { Cell::new(None) };
}

impl Executor for Shuttle {
    fn run(&self, main: &dyn Fn(), workers: Rc<dyn Workers>) {
        session(|| {
            WORKERS.set(Some(workers));
            main();
            WORKERS.set(None);
        });
    }

    fn switch(&self, thread: ThreadId) {
        enter_shuttle(usize::from(thread) + 1, Some(thread.into()));
    }

    fn yield_to_scheduler(&self) -> bool {
        enter_shuttle(
            WORKERS.with_borrow(|it| it.as_ref().map_or(0, |it| it.count_threads())),
            None,
        );
        true
    }
}

/// Makes sure that there are `task_count` tasks, and lets shuttle call its scheduler.
fn enter_shuttle(task_count: usize, next_task: Option<usize>) {
    while TASK_COUNT.get() < task_count {
        let thread = TASK_COUNT.replace(TASK_COUNT.get() + 1) as ThreadId;
        shuttle::thread::spawn(move || {
            // With no execution left, the task ends when shuttle next runs it.
            while WORKERS.with_borrow(Clone::clone).map(|it| it.run_thread(thread)).is_some() {
                Shuttle.yield_to_scheduler();
            }
        });
    }
    NEXT_TASK.set(next_task);
    // `yield_now` would also hint at priorities.
    shuttle::thread::sleep(Duration::ZERO);
}

/// Runs `work` inside one shuttle run, so that its executions share stacks and setup.
///
/// Sessions nest at no cost. shuttle logs every switch until the outermost one ends, so a long
/// campaign takes a new session every few thousand executions.
pub fn session<R>(work: impl FnOnce() -> R) -> R {
    if TASK_COUNT.get() > 0 {
        return work();
    }
    // shuttle replaces the process's panic hook in its first run, and never again.
    static FIRST_RUN: Once = Once::new();
    FIRST_RUN.call_once(|| {
        let hook = panic::take_hook();
        run_shuttle(&|| {});
        panic::set_hook(hook);
    });
    let (work, result) = (Cell::new(Some(work)), Cell::new(None));
    run_shuttle(&|| {
        result.set(work.take().map(|work| panic::catch_unwind(AssertUnwindSafe(work))))
    });
    result.take().expect("shuttle ran the work").unwrap_or_else(|panic| panic::resume_unwind(panic))
}

fn run_shuttle(main: &dyn Fn()) {
    let mut config = shuttle::Config::new();
    config.stack_size = STACK_SIZE;
    config.max_steps = shuttle::MaxSteps::None;
    config.failure_persistence = shuttle::FailurePersistence::None;
    config.silence_warnings = true;
    NEXT_TASK.set(Some(0));
    // SAFETY: this only erases the lifetime of a raw pointer.
    MAIN_TASK.set(Some(unsafe { std::mem::transmute::<&dyn Fn(), *const dyn Fn()>(main) }));
    shuttle::Runner::new(PolicyScheduler { has_started: false }, config).run(|| {
        let main = MAIN_TASK.take().expect("the main task runs once");
        TASK_COUNT.set(1);
        // SAFETY: the pointer was set just above. Only this task uses it, and `run` neither returns
        // nor unwinds before this task has ended or can never be resumed.
        unsafe { (*main)() };
        TASK_COUNT.set(0);
        WORKERS.set(None);
    });
}

/// The shuttle scheduler that asks the execution's policy at each scheduling point.
struct PolicyScheduler {
    has_started: bool,
}

impl Scheduler for PolicyScheduler {
    fn new_execution(&mut self) -> Option<Schedule> {
        (!std::mem::replace(&mut self.has_started, true)).then(|| Schedule::new(0))
    }

    fn next_task(&mut self, runnable: &[&Task], _: Option<TaskId>, _: bool) -> Option<TaskId> {
        let select =
            || WORKERS.with_borrow(|it| Some(it.as_ref()?.select_next_thread(runnable).into()));
        // shuttle also asks when a task is spawned, and the same one must then continue.
        NEXT_TASK.set(NEXT_TASK.get().or_else(select));
        // Every task is runnable, in order, until the session's main task ends.
        runnable.get(NEXT_TASK.get().unwrap_or(0)).map(|task| task.id())
    }

    fn next_u64(&mut self) -> u64 {
        unreachable!("nothing asks shuttle for random data")
    }
}
