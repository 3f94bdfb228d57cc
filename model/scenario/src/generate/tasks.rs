//! Tasks: threads and queued blocks, which may start further tasks.

use super::scope::{CodeKind, Queue, Type, ValueOwner};
use super::{Attempt, Features, Generator, ensure};
use crate::tree::{Expr, Qualifier, StatementKind};

impl Generator<'_, '_> {
    /// Starts a thread or queues a block, with `nesting` further levels of tasks inside it.
    pub fn start_task(&mut self, nesting: u32) {
        if !self.allowed.contains(Features::QUEUES | Features::BLOCKS) || self.rng.draw_bool(3, 5) {
            return self.start_thread(nesting);
        }
        // The main thread's task must run in parallel with it.
        let is_outermost = self.context.kind == CodeKind::Main;
        let queue = self.rng.choose(&Queue::ALL[..if is_outermost { 2 } else { 3 }]);
        let is_sync = !is_outermost && self.can_sync(queue) && self.rng.draw_bool(1, 3);
        self.spawned = true;
        let count = self.rng.draw_range(1, self.length);
        self.budget = self.budget.max(2 * count * self.context.iterations);
        let block = self.build_queued_block(queue, is_sync, |this| {
            this.emit_task_operations(count, nesting);
        });
        self.emit_dispatch(queue, is_sync, block);
    }

    /// A nested task is often the first statement, and at least one operation follows it.
    fn emit_task_operations(&mut self, count: u32, nesting: u32) {
        let mut before = 0;
        if nesting > 0 {
            before = if self.rng.draw_bool(1, 2) { 0 } else { self.rng.draw_range(1, count) };
            self.emit_operations(before);
            self.start_task(nesting - 1);
            self.mix.select_next(&mut self.rng, before == 0);
            self.budget = self.budget.max(2 * self.context.iterations);
        }
        self.emit_operations((count - before).max(nesting.min(1)));
    }

    /// Starts one thread or two identical ones, and transfers some pending releases to each, so
    /// that any thread can make the last release.
    pub fn start_thread(&mut self, nesting: u32) {
        let times = if self.size > 1 && self.rng.draw_bool(1, 8) { 2 } else { 1 };
        // A thread with only weak captures can race with the deallocation of an object.
        let fifths = if self.has(Features::MANUAL_COUNTS) { 3 } else { 1 };
        let only_weak = self.has(Features::WEAK) && self.draw_directed(fifths, 5);
        let mut visible = self.list_captures(|it| {
            // A thread does not retain a `manual` variable, even one that a block has retained.
            let stays_alive = match it.owner {
                ValueOwner::Manual => it.pending > 0,
                _ => it.qualifier != Qualifier::Manual,
            };
            it.is_weak() || (!only_weak && stays_alive)
        });
        for capture in visible.iter_mut().filter(|it| it.is_local()) {
            let Some(index) = self.variables.iter().rposition(|it| it.name == capture.name) else {
                continue;
            };
            let pending = self.variables[index].pending;
            if capture.owner == ValueOwner::Manual
                && pending <= times
                && (self.rng.draw_bool(1, 2) || self.should_narrow())
            {
                self.set_pending(index, pending + times);
            }
            let max = self.variables[index].pending / times;
            let random = self.rng.draw_range(0, max);
            let min = u32::from(capture.owner == ValueOwner::Manual && self.should_narrow());
            capture.pending =
                self.rng.choose(&[0, 1, 1, 1, random, random, random, max]).max(min).min(max);
            self.variables[index].pending -= times * capture.pending;
        }
        self.spawned = true;
        let count = self.rng.draw_range(1, self.length);
        // Every thread gets a minimum budget.
        self.budget = self.budget.max(2 * count * times * self.context.iterations);
        let body = self.build_routine(CodeKind::Task, visible, |this| {
            this.context.iterations *= times;
            let known = this.variables.len();
            this.context.occupied_queue = Queue::Global;
            let loads_first = only_weak && nesting == 0 && this.rng.draw_bool(2, 3);
            let has_loaded = loads_first && this.load_weak().is_some();
            this.emit_task_operations(count - u32::from(has_loaded), nesting);
            this.end_scope(known);
        });
        let bare = self.has(Features::BARE_THREADS)
            && self.rng.draw_bool(if self.directed { 3 } else { 2 }, 4);
        self.emit_run(times, StatementKind::Thread { bare, body });
    }

    pub fn emit_join(&mut self) {
        self.emit(StatementKind::Join);
        self.spawned = false;
    }

    pub fn start_extra_thread(&mut self) -> Attempt {
        ensure(self.concurrent && self.context.can_wait() && self.size > 2)?;
        ensure(self.context.depth < 3 && self.context.iterations == 1)?;
        self.spend_budget(3 * self.size)?;
        self.start_thread(0);
        if self.context.kind == CodeKind::Main && self.rng.draw_bool(1, 2) {
            self.emit_join();
        }
        Some(())
    }

    pub fn dispatch_block(&mut self) -> Attempt {
        ensure(self.context.can_wait())?;
        let queue = self.rng.choose(&Queue::ALL);
        let is_sync = self.can_sync(queue) && (self.rng.draw_bool(1, 3) || !self.concurrent);
        // Any other queue would start a second thread.
        let queue = if is_sync || self.concurrent { queue } else { Queue::Main };
        let block = match self.rng.draw_bool(1, 3).then(|| self.choose_block()).flatten() {
            Some(variable) => variable.expr(),
            None => {
                self.check_depth()?;
                self.build_queued_block(queue, is_sync, Self::emit_block_body)
            }
        };
        self.emit_dispatch(queue, is_sync, block);
        Some(())
    }

    fn can_sync(&self, queue: Queue) -> bool {
        queue == Queue::Global || queue > self.context.occupied_queue
    }

    /// A block literal that only `queue` runs, once, so that it may start tasks and wait for them.
    fn build_queued_block(
        &mut self,
        queue: Queue,
        is_sync: bool,
        write: impl FnOnce(&mut Self),
    ) -> Expr {
        let occupied_queue = if is_sync { queue.max(self.context.occupied_queue) } else { queue };
        let on_stack = self.rng.draw_bool(1, 2);
        let write_task = |this: &mut Self| {
            (this.context.kind, this.context.occupied_queue) = (CodeKind::Task, occupied_queue);
            write(this);
        };
        self.build_block(Type::TOP.rank, on_stack, |_| true, write_task).expr
    }

    fn emit_dispatch(&mut self, queue: Queue, is_sync: bool, block: Expr) {
        let queue = queue.name().into();
        self.spawned |= !is_sync;
        self.emit(match is_sync {
            true => StatementKind::Sync { queue, block },
            false => StatementKind::Async { queue, block },
        });
    }
}
