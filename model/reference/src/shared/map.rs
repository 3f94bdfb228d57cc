//! An ordered map, as a copy-on-write B-tree.

use std::hash::Hash;

use smallvec::SmallVec;

use super::{Shared, hash, sum};

/// A node with more entries than this splits. Nodes never merge: an empty one is dropped.
const MAX_ENTRIES: usize = 24;

/// An ordered map whose digest depends on its entries alone.
#[derive(Clone, Debug)]
pub struct Map<K, V>(Option<Shared<Node<K, V>>>);

#[derive(Clone, Debug)]
enum Node<K, V> {
    Leaf(SmallVec<[(K, V); 8]>),
    /// Each child but the first holds no key below the one beside it.
    Branch(Vec<(K, Shared<Self>)>),
}

impl<K, V> Default for Map<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: Copy + Ord + Hash, V: Copy + Hash> Map<K, V> {
    pub fn is_empty(&self) -> bool {
        self.0.as_ref().is_none_or(|root| root.is_empty())
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        let mut node: &Node<K, V> = self.0.as_ref()?;
        loop {
            match node {
                Node::Leaf(entries) => return Some(&entries[search(entries, key).ok()?].1),
                Node::Branch(children) => node = &children[find_child(children, key)].1,
            }
        }
    }

    #[inline]
    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        let mut node = self.0.as_mut()?.make_mut();
        loop {
            match node {
                Node::Leaf(entries) => {
                    return search(entries, key).ok().map(|index| &mut entries[index].1);
                }
                Node::Branch(children) => {
                    let index = find_child(children, key);
                    node = children[index].1.make_mut();
                }
            }
        }
    }

    pub fn insert(&mut self, key: K, value: V) {
        let root = self.0.get_or_insert_with(|| Shared::new(Node::Leaf(SmallVec::new())));
        if let Some(upper) = root.make_mut().insert(key, value) {
            *root = Shared::new(Node::Branch(vec![(key, root.clone()), upper]));
        }
    }

    pub fn remove(&mut self, key: K) -> Option<V> {
        let root = self.0.as_mut()?;
        let removed = root.make_mut().remove(key);
        while let Node::Branch(children) = &**root
            && let [(_, only)] = &children[..]
        {
            *root = only.clone();
        }
        removed
    }

    pub fn last(&self) -> Option<(K, V)> {
        let mut node: &Node<K, V> = self.0.as_ref()?;
        loop {
            match node {
                Node::Leaf(entries) => return entries.last().copied(),
                Node::Branch(children) => node = &children.last()?.1,
            }
        }
    }

    /// The entries from `start` on, in order.
    pub fn from(&self, start: K) -> impl Iterator<Item = (K, V)> {
        let mut previous = None;
        std::iter::from_fn(move || {
            let is_skipped = |key: K| previous.map_or(key < start, |previous| key <= previous);
            let entry = self.0.as_ref()?.find_first(&is_skipped)?;
            previous = Some(entry.0);
            Some(entry)
        })
    }

    /// The sum of the hashes of the entries.
    pub fn digest(&self) -> u64 {
        self.0.as_ref().map_or(0, digest)
    }
}

impl<K: Copy + Ord, V: Copy> Node<K, V> {
    fn is_empty(&self) -> bool {
        match self {
            Self::Leaf(entries) => entries.is_empty(),
            Self::Branch(children) => children.is_empty(),
        }
    }

    /// Gives the upper half, with its least key, if the node had to split.
    fn insert(&mut self, key: K, value: V) -> Option<(K, Shared<Self>)> {
        match self {
            Self::Leaf(entries) => {
                match search(entries, key) {
                    Ok(index) => entries[index].1 = value,
                    Err(index) => entries.insert(index, (key, value)),
                }
                (entries.len() > MAX_ENTRIES).then(|| {
                    let upper: SmallVec<[_; 8]> = entries.drain(MAX_ENTRIES / 2..).collect();
                    (upper[0].0, Shared::new(Self::Leaf(upper)))
                })
            }
            Self::Branch(children) => {
                let index = find_child(children, key);
                let upper = children[index].1.make_mut().insert(key, value)?;
                children.insert(index + 1, upper);
                (children.len() > MAX_ENTRIES).then(|| {
                    let upper = children.split_off(MAX_ENTRIES / 2);
                    (upper[0].0, Shared::new(Self::Branch(upper)))
                })
            }
        }
    }

    fn remove(&mut self, key: K) -> Option<V> {
        match self {
            Self::Leaf(entries) => search(entries, key).ok().map(|index| entries.remove(index).1),
            Self::Branch(children) => {
                let index = find_child(children, key);
                let removed = children[index].1.make_mut().remove(key);
                if children[index].1.is_empty() {
                    children.remove(index);
                }
                removed
            }
        }
    }

    fn find_first(&self, is_skipped: &impl Fn(K) -> bool) -> Option<(K, V)> {
        match self {
            Self::Leaf(entries) => {
                entries.get(entries.partition_point(|entry| is_skipped(entry.0))).copied()
            }
            Self::Branch(children) => {
                let index = children[1..].partition_point(|child| is_skipped(child.0));
                children[index..].iter().find_map(|child| child.1.find_first(is_skipped))
            }
        }
    }
}

#[inline]
fn search<K: Copy + Ord, V>(entries: &[(K, V)], key: K) -> Result<usize, usize> {
    entries.binary_search_by(|entry| entry.0.cmp(&key))
}

#[inline]
fn find_child<K: Copy + Ord, V>(children: &[(K, V)], key: K) -> usize {
    children[1..].partition_point(|child| child.0 <= key)
}

fn digest<K: Copy + Hash, V: Copy + Hash>(node: &Shared<Node<K, V>>) -> u64 {
    node.get_or_compute_digest(|node| match node {
        Node::Leaf(entries) => sum(entries.iter().map(hash)),
        Node::Branch(children) => sum(children.iter().map(|child| digest(&child.1))),
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn it_matches_btreemap_and_does_not_mutate_clones() {
        let (mut map, mut expected) = (Map::default(), BTreeMap::new());
        let mut copies = Vec::new();
        for round in 0..40_000_u64 {
            let key = hash(round) % 2000;
            if round < 10_000 || (round < 20_000 && round % 2 == 0) {
                map.insert(key, round);
                expected.insert(key, round);
            } else {
                assert_eq!(map.get(key), expected.get(&key));
                assert_eq!(map.remove(key), expected.remove(&key));
            }
            if round % 1000 == 999 {
                assert_eq!(map.digest(), sum(expected.iter().map(hash)));
                copies.push((map.clone(), expected.clone()));
            }
        }
        for (map, expected) in copies {
            assert!(map.from(700).eq(expected.range(700..).map(|(key, value)| (*key, *value))));
            assert_eq!(map.is_empty(), expected.is_empty());
            assert_eq!(map.last(), expected.into_iter().next_back());
        }
    }
}
