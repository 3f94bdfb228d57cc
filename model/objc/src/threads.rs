//! What each thread runs from its start to its end.

use std::panic::{self, AssertUnwindSafe};

use archeck_engine::shuttle::scheduler::Task;
use archeck_engine::{Location, Wait, Watch, Workers};
use archeck_reference::{Call, ThreadId};

use crate::calls::{call_runtime, end_after_unwinding};
use crate::clock::run_clock;
use crate::creation::lay_out_data;
use crate::dispatch::{join_threads, run_worker};
use crate::frames::call_nounwind;
use crate::state::Role;
use crate::{Host, Run, Target, unsupported};

/// The stack that any executor has left when a thread begins.
const INITIAL_STACK: usize = 512 << 10;

pub struct WorkerThreads(pub Host);

impl Workers for WorkerThreads {
    fn run_thread(&self, _: ThreadId) {
        let host = &self.0;
        catch_unwinding(host, || {
            let role = host.state().thread().role;
            match role {
                Role::Worker(_) => run_worker(host)?,
                Role::Clock => run_clock(host)?,
                Role::Main | Role::Body(_) => {}
            }
            let Role::Body(function) = host.state().thread().role else { return Ok(()) };
            let mut arguments = std::mem::take(&mut host.state().thread_mut().arguments);
            call_nounwind(host, "a thread", function, &mut arguments)?;
            call_runtime(host, Call::ExitThread).map(drop)
        });
        let mut state = host.state();
        state.machine.exit_thread();
        state.start_starved_queue();
    }

    fn select_next_thread(&self, tasks: &[&Task]) -> ThreadId {
        self.0.0.scheduler.select_next_thread(&mut self.0.state(), tasks)
    }

    fn count_threads(&self) -> usize {
        self.0.state().machine.run.started_count
    }

    fn get_watch(&self) -> &Watch {
        &self.0.0.scheduler.watch
    }
}

/// Starts the subject, runs the program and audits it. Returns once every other thread has ended.
pub fn run_main_thread(host: &Host, target: &dyn Target) {
    catch_unwinding(host, || {
        let scope = host.0.scheduler.watch.enter();
        host.0.subject.replace(Some(target.start(host.clone())));
        drop(scope);
        let startup_allocation_count = host.state().machine.heap.allocations().count();
        host.state().run.startup_allocation_count = startup_allocation_count;
        if host.scenario().source.is_none() {
            lay_out_data(host);
        } else if !host.state().is_builtin {
            unsupported("support for compiled programs");
        }
        call_nounwind(host, "the main thread", host.scenario().declarations.main, &mut [])?;
        call_runtime(host, Call::ExitThread)?;
        if !host.state().is_quiescent() {
            join_threads(host)?;
        }
        host.state().audit(|address| host.with_subject(|it| it.remembers(address)));
        Ok(())
    });
    if host.state().machine.run.alive.len() > 1 {
        host.yield_until(Wait::OtherExits, Location::THREADS);
    }
    // The subject is dropped later, perhaps on another stack.
    host.state().thread_mut().stack_floor = 0;
}

fn catch_unwinding(host: &Host, body: impl FnOnce() -> Run) {
    let mut state = host.state();
    state.machine.thread_mut().has_begun = true;
    state.thread_mut().stack_floor = psm::stack_pointer().addr().saturating_sub(INITIAL_STACK);
    drop(state);
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(body)) {
        end_after_unwinding(host, payload);
    }
}
