//! An automaton whose nodes are sets of explanations, built as executions walk it.

use rustc_hash::FxHashMap;

use super::explanations::Explanations;
use crate::shared::hash;
use crate::{Event, ThreadId};

/// The memo takes no more nodes once it holds this many states, which is about 100 MB.
const CAPACITY: usize = 150_000;
/// A node's edges are searched one by one, so it keeps no more than this.
const MAX_EDGES: u8 = 32;

/// Names a node. The start of an execution is 0.
pub type NodeId = u32;

/// Ends a list of edges.
const NO_EDGE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Memo {
    nodes: Vec<Node>,
    /// Separate from `nodes`, so that a hit reads little memory.
    first_edges: Vec<u32>,
    edges: Vec<Edge>,
    by_digest: FxHashMap<u64, NodeId>,
    /// By node and the hash of a renaming.
    renamed_digests: FxHashMap<(NodeId, u64), u64>,
    states: usize,
}

#[derive(Debug)]
struct Node {
    explanations: Explanations,
    digest: u64,
    edges: u8,
}

#[derive(Debug)]
struct Edge {
    thread: ThreadId,
    event: Event,
    to: NodeId,
    next: u32,
}

impl Memo {
    pub fn new() -> Self {
        let mut memo = Self::default();
        memo.intern(Explanations::default());
        memo
    }

    pub fn is_full(&self) -> bool {
        self.states + (self.edges.len() + self.renamed_digests.len()) / 8 >= CAPACITY
    }

    pub fn explanations(&self, node: NodeId) -> &Explanations {
        &self.nodes[node as usize].explanations
    }

    #[inline]
    pub fn follow(&self, from: NodeId, thread: ThreadId, event: &Event) -> Option<NodeId> {
        let mut edge = self.edges.get(self.first_edges[from as usize] as usize)?;
        while edge.thread != thread || edge.event != *event {
            edge = self.edges.get(edge.next as usize)?;
        }
        Some(edge.to)
    }

    /// Adds an edge for `event`, unless node `from` already has `MAX_EDGES`.
    pub fn link(&mut self, from: NodeId, thread: ThreadId, event: Event, to: NodeId) {
        let edges = &mut self.nodes[from as usize].edges;
        if *edges < MAX_EDGES {
            *edges += 1;
            let first = &mut self.first_edges[from as usize];
            let next = std::mem::replace(first, self.edges.len() as u32);
            self.edges.push(Edge { thread, event, to, next });
        }
    }

    pub fn digest(&mut self, id: NodeId, rename: &[ThreadId]) -> u64 {
        let node = &self.nodes[id as usize];
        if rename.iter().zip(0..).all(|(&new, old)| new == old) {
            return node.digest;
        }
        let cached = self.renamed_digests.entry((id, hash(rename)));
        *cached.or_insert_with(|| node.explanations.digest(rename))
    }

    pub fn intern(&mut self, explanations: Explanations) -> NodeId {
        let digest = explanations.digest(&[]);
        *self.by_digest.entry(digest).or_insert_with(|| {
            self.states += explanations.states.len();
            self.nodes.push(Node { explanations, digest, edges: 0 });
            self.first_edges.push(NO_EDGE);
            self.nodes.len() as NodeId - 1
        })
    }
}
