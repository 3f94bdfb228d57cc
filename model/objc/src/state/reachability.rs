//! The leak check of a compiled program, in which whatever a global or a live thread reaches is in use.

use std::collections::BTreeMap;
use std::fmt::Display;

use archeck_base::{Ownership, Span};
use archeck_engine::{Allocation, is_sparse_address, strip_tag};
use archeck_reference::{ObjectId, Slot, Value};
use archeck_runtime::WORD;
use rustc_hash::FxHashSet;

use super::State;
use super::contents::Strength;
use super::objects::{Phase, Placement};
use super::queues::{Job, get_custom_queue, get_queue_owner};
use crate::entry_points::get_object;
use crate::program::{MemoryKind, Shape};
use crate::{Edge, End};

/// Receives a reference's target, whether it is a registration, its name and its source.
type Visitor<'a> = dyn FnMut(ObjectId, bool, &dyn Display, Span) + 'a;

impl State {
    /// Ends an execution in which nothing more can happen.
    pub fn audit_reachability(&mut self) {
        if let Err(verdict) = self.judge.finish() {
            return self.apply_verdict(verdict);
        }
        let mut reachable = FxHashSet::default();
        if self.find_unreachable(&reachable).is_none() {
            return self.end_execution(End::Clean);
        }
        self.mark_reachable(self.collect_roots(), &mut reachable);
        if self.find_unreachable(&reachable).is_none() {
            return self.end_execution(End::Clean);
        }
        // Only the judge knows the associations, and asking it is slow.
        let survivors = self.judge.survivors();
        let mut edges: Vec<_> =
            survivors.iter().flat_map(|it| self.collect_association_edges(it)).collect();
        loop {
            let is_held = |edge: &mut Edge| {
                edge.from.is_none_or(|it| {
                    reachable.contains(&it) || self.objects[it].placement != Placement::Heap
                })
            };
            let held: Vec<_> = edges.extract_if(.., is_held).map(|edge| edge.to).collect();
            if held.is_empty() {
                break;
            }
            self.mark_reachable(held, &mut reachable);
        }
        if self.find_unreachable(&reachable).is_none() {
            return self.end_execution(End::Clean);
        }
        let counted = survivors.iter().filter_map(|it| Some((get_object(it.value)?, it.count?)));
        let memory = self
            .iter_live_objects()
            .filter(|&id| matches!(self.objects[id].shape, Shape::Memory(MemoryKind::Heap, _)));
        let counts =
            counted.chain(memory.map(|id| (id, 1))).filter(|(id, _)| !reachable.contains(id));
        let counts = BTreeMap::from_iter(counts);
        edges.extend(self.collect_heap_edges());
        self.explain_leaks(counts, edges);
    }

    pub(super) fn is_library_internal(&self, id: ObjectId) -> bool {
        match (self.objects[id].shape, &self.program.source) {
            (Shape::Instance(class), Some(source)) => class == source.library_block_class,
            (shape, _) => matches!(shape, Shape::Memory(MemoryKind::Library, _)),
        }
    }

    /// What holds a registration of `object`, if that is not an object itself.
    pub(super) fn describe_registry(&self, object: ObjectId) -> String {
        let mut registry = None;
        self.visit_keyed_references(&mut |owner, to, _, _| {
            registry = registry.or(Some(owner).filter(|_| to == object))
        });
        registry.map_or("a timer".to_owned(), |owner| self.describe_value(owner))
    }

    fn iter_live_objects(&self) -> impl Iterator<Item = ObjectId> {
        let objects = self.objects.iter();
        objects
            .filter(|(_, it)| it.placement == Placement::Heap && it.phase != Phase::Freed)
            .map(|it| it.0)
    }

    fn find_unreachable(&self, reachable: &FxHashSet<ObjectId>) -> Option<ObjectId> {
        self.iter_live_objects()
            .find(|&id| !reachable.contains(&id) && !self.is_library_internal(id))
    }

    /// The live heap object that `bits` point into.
    fn find_target(&self, bits: u64) -> Option<ObjectId> {
        let (_, allocation) = self.machine.heap.find_allocation(bits as usize)?;
        let is_inside =
            (bits as usize).wrapping_sub(allocation.address) <= allocation.size as usize;
        allocation.object.filter(|_| is_inside && allocation.is_live && allocation.is_dynamic)
    }

    /// The offset and bits of each word that is not a weak slot and may be a pointer, with whether the
    /// runtime has used it as a strong slot.
    fn iter_pointers(&self, allocation: &Allocation) -> impl Iterator<Item = (usize, u64, bool)> {
        (0..allocation.words as usize * WORD).step_by(WORD).filter_map(move |offset| {
            let address = allocation.address + offset;
            let bits = strip_tag(self.machine.read_untracked(address)? as u64);
            let owner =
                allocation.object.filter(|_| allocation.is_watched && is_sparse_address(bits));
            let is_weak = owner.and_then(|owner| {
                let index = (address.checked_sub(self.objects[owner].slots)? / WORD) as u32;
                self.objects.named_slots.get(&Slot { owner, index }).copied()
            });
            (is_sparse_address(bits) && is_weak != Some(true)).then_some((
                offset,
                bits,
                is_weak.is_some(),
            ))
        })
    }

    fn collect_roots(&self) -> Vec<ObjectId> {
        let mut words = Vec::new();
        // Dynamic memory with no object is the runtime's: the pages of the pools.
        let allocations = self.machine.heap.allocations();
        for allocation in
            allocations.filter(|it| it.is_live && !(it.is_dynamic && it.object.is_some()))
        {
            words.extend(self.iter_pointers(allocation).map(|(_, bits, _)| bits));
        }
        for thread in self.machine.run.alive.iter() {
            words.extend(self.threads[usize::from(thread)].words);
            self.stacks.visit_words(thread, &mut |word| words.push(word));
            self.stacks.visit_variables(thread, &mut |word| words.push(word));
        }
        let mut roots: Vec<_> =
            words.into_iter().filter_map(|bits| self.find_target(bits)).collect();
        let timers = self.clock.timers.iter().filter(|it| !it.is_repeating).map(|it| &it.job);
        for job in self.dispatch.iter_active_jobs().chain(timers) {
            roots.extend(get_object(job.block));
        }
        // A job holds its queue, and a thread the queues that it is running.
        let running = self
            .machine
            .run
            .alive
            .iter()
            .flat_map(|it| self.threads[usize::from(it)].queues.iter().copied());
        let jobs =
            self.dispatch.iter_active_jobs().chain(self.clock.timers.iter().map(|it| &it.job));
        roots.extend(
            jobs.map(|job: &Job| job.queue)
                .chain(running)
                .map(get_queue_owner)
                .filter_map(get_object),
        );
        self.visit_keyed_references(&mut |_, to, is_registration, _| {
            roots.extend((!is_registration).then_some(to))
        });
        roots
    }

    /// Visits the references in the contents of singletons, classes and threads.
    fn visit_keyed_references(&self, visit: &mut dyn FnMut(Value, ObjectId, bool, &dyn Display)) {
        let mut owners: Vec<_> =
            self.contents.iter_owners().filter(|&it| get_object(it).is_none()).collect();
        owners.sort_unstable();
        for owner in owners {
            self.visit_contents(owner, &mut |to, is_registration, name, _| {
                visit(owner, to, is_registration, name)
            });
        }
    }

    fn visit_contents(&self, owner: Value, visit: &mut Visitor<'_>) {
        self.contents.visit_references(owner, &mut |strength, name, referent| {
            let target = self.find_target(self.get_referent_bits(referent) as u64);
            let is_allocated =
                |to: ObjectId| matches!(self.objects[to].shape, Shape::Memory(MemoryKind::Heap, _));
            if let Some(to) = target.filter(|&to| strength != Strength::Unowned || is_allocated(to))
            {
                visit(to, strength == Strength::Registration, name, Span::default());
            }
        });
    }

    /// Visits the references that keep other things alive. Any pointer keeps untyped memory alive.
    fn visit_references(&self, id: ObjectId, visit: &mut Visitor<'_>) {
        let object = &self.objects[id];
        let allocation = self.machine.heap.find_allocation(object.address);
        for (offset, bits, is_slot) in
            allocation.into_iter().flat_map(|it| self.iter_pointers(it.1))
        {
            let Some(to) =
                self.find_target(bits).filter(|_| object.address + offset >= object.slots)
            else {
                continue;
            };
            let member = self.program.find_member(object.shape, offset);
            let is_owned = is_slot || member.is_none_or(|it| it.ownership == Ownership::Strong);
            match member {
                _ if !is_owned && !matches!(self.objects[to].shape, Shape::Memory(..)) => {}
                Some(member) => visit(to, false, &self.program.name(member.name), member.span),
                None => visit(to, false, &format_args!("offset {offset}"), Span::default()),
            }
        }
        let jobs = self.dispatch.iter_suspended_jobs(get_custom_queue(Value::Object(id)));
        for to in jobs.filter_map(|job| get_object(job.block)) {
            visit(to, false, &"suspended job", Span::default());
        }
        self.visit_contents(Value::Object(id), visit);
    }

    fn mark_reachable(&self, mut pending: Vec<ObjectId>, reachable: &mut FxHashSet<ObjectId>) {
        while let Some(id) = pending.pop() {
            if reachable.insert(id) {
                self.visit_references(id, &mut |to, is_registration, _, _| {
                    pending.extend((!is_registration).then_some(to))
                });
            }
        }
    }

    fn collect_heap_edges(&self) -> Vec<Edge> {
        let (mut edges, span) = (Vec::new(), Span::default());
        self.visit_keyed_references(&mut |_, to, _, name| {
            edges.push(Edge { from: None, name: name.to_string(), to, span })
        });
        for id in self.iter_live_objects() {
            self.visit_references(id, &mut |to, _, name, span| {
                edges.push(Edge { from: Some(id), name: name.to_string(), to, span })
            });
        }
        let blocks = self.clock.timers.iter().filter_map(|it| get_object(it.job.block));
        edges.extend(blocks.map(|to| Edge { from: None, name: "handler".into(), to, span }));
        edges
    }
}
