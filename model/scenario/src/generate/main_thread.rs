//! The main thread: it creates a few objects, operates on them or starts threads that do, and
//! releases them.

use super::definitions::Role;
use super::scope::{Type, TypeKind, Variable};
use super::slots::Member;
use super::{Attempt, Features, Generator, Settings, Value, associations, ensure};
use crate::tree::{Expr, Number, Policy, Qualifier, Storage};

impl Generator<'_, '_> {
    pub fn emit_main_thread(&mut self) {
        self.rng.next_word();
        // The outermost locals outlive every thread, so their last release never races.
        let scopes = match self.concurrent {
            true => u32::from(self.draw_directed(3, 4)),
            false => self.focus.map_or(0, |_| self.rng.draw_range(1, self.size.div_ceil(3).min(2))),
        };
        for _ in 0..scopes {
            self.emit_in_scope(Self::emit_workload);
        }
        if scopes == 0 {
            self.emit_workload();
        }
        if self.concurrent && self.rng.draw_bool(1, 3) {
            self.emit_join();
        }
        if self.size > 2 && self.draw_directed(1, 2) {
            self.clear_locals(0, 1);
            self.load_weak_variables(0);
        }
    }

    fn emit_workload(&mut self) {
        self.reach_count_limit();
        let first = self.variables.len();
        let objects = match self.focus {
            // A weak store has an old object and a new one.
            Some(Features::WEAK) => self.rng.choose(&[1, 2, 2]),
            Some(_) => self.rng.choose(&[1, 1, 1, 1, 1, 1, 1, 2]),
            None => self.rng.choose(&[1, 1, 1, 2, 2, 2, 3]),
        };
        for _ in 0..objects.min(self.size) {
            self.declare_shared_object();
        }
        if self.has_races && self.concurrent && self.has(Features::VALUES) {
            // Tasks can then race to append to it.
            self.emit_append();
        }
        self.init_globals();
        if self.concurrent {
            self.emit_concurrent_work();
        } else {
            self.emit_sequential_work();
        }
        self.emit_pending_releases(first);
        // Otherwise the weak locals, which are younger, end before the objects do.
        if self.draw_directed(if self.has(Features::WEAK) { 3 } else { 1 }, 4) {
            self.clear_locals(first, 1);
        }
    }

    fn emit_sequential_work(&mut self) {
        // A class change must preserve all of the object's initial state.
        if self.has(Features::CLASS_CHANGES) && self.draw_directed(2, 3) {
            self.change_class();
        }
        if self.focus.is_some_and(|it| it.contains(Features::POOLS)) && self.draw_directed(1, 2) {
            self.fill_pool();
        }
        let more = match self.focus {
            Some(_) => self.rng.draw_range(1, self.size),
            None => self.size + self.length,
        };
        self.emit_operations(self.length + more);
    }

    /// Starts a few tasks, and emits the main thread's concurrent operations.
    fn emit_concurrent_work(&mut self) {
        let before =
            if self.draw_focused(3, 4) { 0 } else { self.rng.draw_range(0, self.length / 2) };
        self.emit_operations(before);
        let is_small = self.size <= Settings::SMALL_SIZE;
        let threads = match self.draw_focused(if is_small { 7 } else { 4 }, 8) {
            true => 1,
            false if self.focus.is_some() => self.rng.choose(&[2, 2, 2, 2, 2, 2, 2, 3]),
            false => self.rng.choose(&[1, 1, 1, 1, 2, 2, 2, 3]),
        };
        let threads = threads.min(self.size + 1);
        let writer_index = self.rng.draw_below(2);
        // The smallest programs test the search, whose mistakes often need nested tasks.
        let nests = self.rng.draw_bool(1, if self.size <= 2 { 4 } else { 24 });
        let nesting =
            if nests { 1 + u32::from(self.size > 1 && self.rng.draw_bool(1, 8)) } else { 0 };
        let outer_threads = threads.saturating_sub(nesting).max(1);
        for thread in 0..=outer_threads {
            self.rng.next_word();
            if self.draw_directed(7, 8) {
                self.mix.select_next(&mut self.rng, thread == writer_index);
            }
            if thread == 0 && nests {
                self.start_task(nesting);
            } else if thread < outer_threads {
                self.start_thread(0);
            }
        }
        let threads = outer_threads + nesting;
        let has_pending = self.variables.iter().any(|it| it.pending > 0);
        let main_count = self.rng.draw_range(u32::from(threads == 1 && !has_pending), self.length);
        // With two other threads, the main thread's releases are enough of a conflict.
        if threads == 1 || !self.draw_focused(3, 4) {
            self.emit_operations(main_count);
        }
    }

    /// Declares an object for later operations, with initialized slots and a count near a boundary.
    fn declare_shared_object(&mut self) -> Attempt {
        self.rng.next_word();
        let twelfths = if self.focus == Some(Features::BLOCKS) { 9 } else { 4 };
        if self.has(Features::BLOCKS) && self.rng.draw_bool(twelfths, 12) {
            self.declare_byref();
        }
        let block = self.has(Features::BLOCKS | Features::BLOCKS_AS_OBJECTS)
            && (self.rng.draw_bool(1, 2) || self.should_narrow());
        let block = block.then(|| self.draw_block(Type::TOP, false)).flatten();
        let Value { expr, ty } = block.or_else(|| self.draw_instance(Type::TOP))?;
        let counted = self.has(Features::MANUAL_COUNTS);
        let manual = counted && self.rng.draw_bool(1, 2);
        let qualifier = if manual { Qualifier::Manual } else { Qualifier::Strong };
        let variable = self.emit_local(qualifier, ty, expr);
        variable.pending = u32::from(manual);
        let (variable, index) = (variable.clone(), self.variables.len() - 1);
        ensure(self.directed)?;
        self.init_slots(&variable);
        let weak_slots = match self.concurrent {
            _ if !self.has(Features::WEAK) => 0,
            true => u32::from(self.rng.draw_bool(1, 8)),
            false => self.rng.choose(&[0, 0, 0, 1, 1, 1, 1, 4]).min(self.size),
        };
        for _ in 0..weak_slots {
            self.emit_local(Qualifier::Weak, Type::TOP, variable.expr());
        }
        if counted && self.size > 1 && self.rng.draw_bool(2, 3) {
            self.move_count_to_boundary(index);
        }
        if self.has(Features::DYING_OBJECTS | Features::DEALLOCS) && self.rng.draw_bool(2, 3) {
            self.emit_owned_dependent();
        }
        Some(())
    }

    /// Initializes the slots of `owner`. Each strong value has no other owner, so a store frees it.
    fn init_slots(&mut self, owner: &Variable) {
        let TypeKind::Instance(class) = owner.ty.kind else { return };
        let eighths = if self.should_narrow() { 8 } else { 5 };
        for property in self.classes[class].properties.clone() {
            let value = match property.role {
                Role::Strong => self.draw_instance(property.ty),
                Role::Weak => self.choose_value(property.ty, |_| true),
                _ => None,
            };
            if let Some(value) = value.filter(|_| self.rng.draw_bool(eighths, 8)) {
                let member = Member { receiver: owner.clone(), property, direct: false };
                self.assign(member.expr(), value.expr);
            }
        }
        if self.has(Features::ASSOCIATIONS)
            && self.rng.draw_bool(eighths, 8)
            && let Some(value) = self.draw_instance(owner.ty.content_type())
        {
            self.emit_association(owner, associations::KEYS[0], Policy::Retain, value.expr);
        }
    }

    /// Assigns an object to most globals, and different objects to consecutive ones if possible.
    fn init_globals(&mut self) {
        self.rng.next_word();
        let globals = self.variables.iter().take_while(|it| it.storage == Storage::Global).count();
        // A store takes another path into an empty slot, where a load finds nothing.
        let eighths = if self.concurrent && self.focus == Some(Features::WEAK) { 4 } else { 7 };
        let mut previous = None;
        for index in 0..globals {
            let global = self.variables[index].clone();
            let other = |it: &Variable| it.is_stable() && Some(it.expr()) != previous;
            let value = self.choose_value(global.ty, other);
            let value = value.or_else(|| self.choose_value(global.ty, Variable::is_stable));
            if let Some(value) = value.filter(|_| self.draw_directed(eighths, 8)) {
                previous = Some(value.expr.clone());
                self.variables[index].last_stored = previous.clone();
                self.assign(global.expr(), value.expr);
            } else if global.is_weak()
                && global.ty == Type::TOP
                && self.allowed.contains(Features::VALUES)
                && self.draw_directed(1, 4)
            {
                // No lock guards a slot that holds a tagged value.
                self.assign(global.expr(), Expr::Number(Number::Integer(7)));
            }
        }
    }
}
