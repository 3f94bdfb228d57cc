//! The audit at the end of an execution: what is still alive, and why.

use std::collections::BTreeMap;
use std::fmt::Write;

use archeck_base::{FindingKind, Ownership, Span};
use archeck_engine::Allocation;
use archeck_reference::{Association, Holding, ObjectId, Survivor, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::State;
use super::objects::{Object, Phase, Placement};
use crate::entry_points::get_object;
use crate::program::{FoundationClass, Shape};
use crate::{Breach, Detail, Edge, End, Finding, Leak, LeakCause, Limit};

/// A longer path is shown by its ends.
const SHOWN_EDGES: usize = 12;

/// The references among the survivors that hold a count.
struct Graph {
    edges: Vec<Edge>,
    outgoing: FxHashMap<ObjectId, Vec<usize>>,
    incoming: FxHashMap<ObjectId, Vec<usize>>,
    reachable: FxHashSet<ObjectId>,
}

impl Graph {
    fn new(edges: Vec<Edge>) -> Self {
        let (mut outgoing, mut incoming) = (FxHashMap::default(), FxHashMap::default());
        for (index, edge) in edges.iter().enumerate() {
            incoming.entry(edge.to).or_insert_with(Vec::new).push(index);
            if let Some(from) = edge.from {
                outgoing.entry(from).or_insert_with(Vec::new).push(index);
            }
        }
        Self { edges, outgoing, incoming, reachable: FxHashSet::default() }
    }

    fn iter_incoming(&self, object: ObjectId) -> impl Iterator<Item = &Edge> {
        self.incoming.get(&object).into_iter().flatten().map(|&index| &self.edges[index])
    }

    fn iter_outgoing(&self, object: ObjectId) -> impl Iterator<Item = &Edge> {
        self.outgoing.get(&object).into_iter().flatten().map(|&index| &self.edges[index])
    }

    /// Marks all that `root` keeps alive.
    fn mark_reachable(&mut self, root: ObjectId) {
        let mut pending = vec![root];
        while let Some(object) = pending.pop() {
            if self.reachable.insert(object) {
                pending.extend(self.iter_outgoing(object).map(|edge| edge.to));
            }
        }
    }

    /// Every holder of an unmarked object is unmarked, so following incoming edges must reach a cycle.
    fn find_cycle(&self, mut object: ObjectId) -> Vec<Edge> {
        let (mut path, mut seen) = (Vec::new(), FxHashMap::default());
        while let Some(edge) = self.iter_incoming(object).next() {
            if let Some(start) = seen.insert(object, path.len()) {
                let mut cycle: Vec<Edge> = path.drain(start..).rev().collect();
                let oldest = (0..cycle.len()).min_by_key(|&index| cycle[index].from);
                cycle.rotate_left(oldest.unwrap_or(0));
                return cycle;
            }
            path.push(edge.clone());
            object = edge.from.unwrap_or(object);
        }
        Vec::new()
    }
}

impl State {
    /// Ends an execution whose threads have all finished. `is_in_tables` tests whether the runtime
    /// still has an entry for an address.
    pub fn audit(&mut self, is_in_tables: impl Fn(usize) -> bool) {
        if let Err(verdict) = self.judge.finish() {
            return self.apply_verdict(verdict);
        }
        if self.judge.has_counted_survivors() {
            return self.report_leaks();
        }
        let has_entry = |it: &Object| it.placement == Placement::Heap && is_in_tables(it.address);
        let stale = self.objects.iter().find_map(|(id, it)| has_entry(it).then_some(id));
        if let Some(id) = stale {
            let description =
                format!("kept a table entry for {} after it was freed", self.get_label(id));
            return self.report_breach(Breach::Residue, Some(id), &description);
        }
        // Idle workers still have their pool pages.
        let counts_own_memory = self.machine.run.alive.len() == 1 && self.is_transparent;
        let is_leaked = |it: &Allocation| {
            it.is_live && it.is_dynamic && (counts_own_memory || it.object.is_some())
        };
        if self.machine.heap.allocations().skip(self.run.startup_allocation_count).any(is_leaked) {
            return self.report_breach(Breach::Residue, None, "never freed some memory of its own");
        }
        let limit = self.run.bypassing_call.map(Limit::HiddenState);
        self.end_execution(limit.map_or(End::Clean, End::CutShort));
    }

    #[cold]
    fn report_leaks(&mut self) {
        let survivors = self.judge.survivors();
        let counts: BTreeMap<_, _> =
            survivors.iter().filter_map(|it| Some((get_object(it.value)?, it.count?))).collect();
        let edges = survivors.iter().flat_map(|it| self.collect_edges(it)).collect();
        self.explain_leaks(counts, edges);
    }

    /// Reports the objects in `counts`, given the references to them that hold a count.
    pub(super) fn explain_leaks(&mut self, counts: BTreeMap<ObjectId, u64>, edges: Vec<Edge>) {
        let span = Span::default();
        let timers = self.dispatch.timers.iter().map(|&to| Edge {
            from: None,
            name: "timers".into(),
            to,
            span,
        });
        let mut graph =
            Graph::new(timers.chain(edges).filter(|edge| counts.contains_key(&edge.to)).collect());
        let mut leaks = Vec::new();
        let is_root = |edge: &&Edge| edge.from.is_none_or(|from| !counts.contains_key(&from));
        for edge in graph.edges.iter().filter(is_root) {
            let path = self.extend_path(&graph, edge);
            leaks.push(self.describe_leak(LeakCause::Abandoned, edge.to, path));
        }
        for (&object, &count) in &counts {
            let lost = count.saturating_sub(graph.iter_incoming(object).count() as u64);
            if lost > 0 || count == 0 {
                let counts = if lost > 1 { format!("{lost} counts") } else { "a count".to_owned() };
                let description = match self.objects[object].shape {
                    Shape::Memory(..) => format!("{} is never freed", self.get_label(object)),
                    _ => {
                        format!("{} has {counts} that nothing will release", self.get_label(object))
                    }
                };
                leaks.push(Leak { cause: LeakCause::LostCount, object, description, path: vec![] });
            }
        }
        leaks.iter().for_each(|leak| graph.mark_reachable(leak.object));
        for &object in counts.keys() {
            if !graph.reachable.contains(&object) {
                let cycle = graph.find_cycle(object);
                let first = cycle.first().and_then(|edge| edge.from).unwrap_or(object);
                graph.mark_reachable(first);
                leaks.push(self.describe_leak(LeakCause::Cycle, first, cycle));
            }
        }

        // A repeating timer's own block holds what the run loop is listed for already.
        let is_internal = |leak: &Leak| {
            leak.cause == LeakCause::Abandoned && self.is_library_internal(leak.object)
        };
        leaks.sort_by_key(is_internal);
        leaks.truncate(leaks.iter().filter(|it| !is_internal(it)).count().max(1));
        let object_count = counts.keys().filter(|&&id| !self.is_library_internal(id)).count();
        let Leak { cause, object, ref description, .. } = leaks[0];
        let phrase = if object_count == 1 { "object leaks" } else { "objects leak" };
        let reason = match cause {
            LeakCause::LostCount => "by a lost count",
            LeakCause::Cycle => "in a cycle",
            LeakCause::Abandoned => "abandoned",
        };
        let message = format!("{object_count} {phrase}, {reason}: {description}");
        let finding = self.create_finding(FindingKind::Leak, Some(object), message);
        let origin = self.objects[object].origin;
        self.report_finding(Finding {
            span: origin.span,
            stack: self.get_stack(origin),
            detail: Detail::Leaks(leaks),
            ..finding
        });
    }

    /// A root's reference, followed on to a timer's target or to the program's own nearest object.
    fn extend_path(&self, graph: &Graph, root: &Edge) -> Vec<Edge> {
        let Some(source) = &self.program.source else {
            let is_timer = self.objects[root.to].shape == Shape::Foundation(FoundationClass::Timer);
            let target = graph.iter_outgoing(root.to).next().filter(|_| is_timer);
            return std::iter::once(root).chain(target).cloned().collect();
        };
        let is_own = |id: ObjectId| matches!(self.objects[id].shape, Shape::Instance(class) if class >= source.library_class_count);
        // Each entry is an edge, and the index of the one before it.
        let (mut entries, mut seen, mut index) =
            (vec![(root, 0)], FxHashSet::from_iter([root.to]), 0);
        while index < entries.len() && !is_own(entries[index].0.to) {
            let edges =
                graph.iter_outgoing(entries[index].0.to).filter(|edge| seen.insert(edge.to));
            entries.extend(edges.map(|edge| (edge, index)));
            index += 1;
        }
        let indexes = std::iter::successors(Some(index % entries.len()), |&it| {
            (it > 0).then(|| entries[it].1)
        });
        let mut path: Vec<_> = indexes.map(|it| entries[it].0.clone()).collect();
        path.reverse();
        path
    }

    pub(super) fn collect_association_edges(&self, survivor: &Survivor) -> Vec<Edge> {
        let held = survivor.associations.iter().filter(|it| it.holding != Holding::Assign);
        let create_edge = |it: &Association| {
            let name = format!("associated {}", self.get_key_name(it.key));
            Some(Edge {
                from: get_object(survivor.value),
                name,
                to: get_object(it.value)?,
                span: Span::default(),
            })
        };
        held.filter_map(create_edge).collect()
    }

    fn collect_edges(&self, survivor: &Survivor) -> Vec<Edge> {
        let from = get_object(survivor.value);
        let mut held: Vec<(String, Value)> = Vec::new();
        if let Some(object) = from.map(|id| &self.objects[id])
            && object.placement == Placement::Heap
            && object.phase != Phase::Freed
        {
            for &(index, value) in &survivor.slots {
                let field = self.program.get_field(object.shape, index);
                if let Some(field) = field.filter(|it| it.ownership == Ownership::Strong) {
                    held.push((self.program.name(field.name).to_owned(), value));
                }
            }
            self.contents.visit_references(survivor.value, &mut |_, name, referent| {
                held.push((name.to_string(), self.get_referent_value(referent)))
            });
        }
        let create_edge =
            |(name, to)| Some(Edge { from, name, to: get_object(to)?, span: Span::default() });
        let mut edges = self.collect_association_edges(survivor);
        edges.extend(held.into_iter().filter_map(create_edge));
        edges
    }

    fn describe_leak(&self, cause: LeakCause, object: ObjectId, path: Vec<Edge>) -> Leak {
        let mut description = match path.first() {
            Some(Edge { from: Some(from), .. }) => self.get_label(*from),
            Some(edge) if self.dispatch.timers.contains(&edge.to) => "the run loop".to_owned(),
            Some(edge) if self.program.source.is_some() => self.describe_registry(edge.to),
            _ => "a tagged value".to_owned(),
        };
        for (index, edge) in path.iter().enumerate() {
            if index < SHOWN_EDGES || index + 1 == path.len() {
                _ = write!(description, " -{}-> {}", edge.name, self.get_label(edge.to));
            } else if index == SHOWN_EDGES {
                _ = write!(description, " ... {} more ...", path.len() - SHOWN_EDGES - 1);
            }
        }
        Leak { cause, object, description, path }
    }
}
