//! A stack whose top is a short vector, and whose other items are in a shared map.

use std::hash::Hash;

use smallvec::SmallVec;

use super::{Map, hash, sum};

/// How many items move between `top` and `spilled` at a time.
const BATCH_LEN: usize = 8;

/// A stack whose digest depends on its items alone.
#[derive(Debug)]
pub struct Stack<T> {
    /// Empty only if the whole stack is.
    top: SmallVec<[T; 6]>,
    spilled: Map<usize, T>,
    spilled_len: usize,
}

impl<T> Default for Stack<T> {
    fn default() -> Self {
        Self { top: SmallVec::new(), spilled: Map::default(), spilled_len: 0 }
    }
}

impl<T: Copy> Clone for Stack<T> {
    fn clone(&self) -> Self {
        Self { top: SmallVec::from_slice(&self.top), spilled: self.spilled.clone(), ..*self }
    }
}

impl<T: Copy + Hash> Stack<T> {
    #[inline]
    pub fn last(&self) -> Option<&T> {
        self.top.last()
    }

    #[inline]
    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.top.last_mut()
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        if self.top.len() == 2 * BATCH_LEN {
            self.spill();
        }
        self.top.push(item);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let item = self.top.pop();
        if self.spilled_len > 0 && self.top.is_empty() {
            self.refill();
        }
        item
    }

    /// The items, newest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        let spilled = (0..self.spilled_len).rev().filter_map(|index| self.spilled.get(index));
        self.top.iter().rev().chain(spilled)
    }

    pub fn digest(&self) -> u64 {
        self.spilled.digest().wrapping_add(sum((self.spilled_len..).zip(&self.top).map(hash)))
    }

    #[cold]
    fn spill(&mut self) {
        for item in self.top.drain(..BATCH_LEN) {
            self.spilled.insert(self.spilled_len, item);
            self.spilled_len += 1;
        }
    }

    #[cold]
    fn refill(&mut self) {
        self.spilled_len -= BATCH_LEN;
        let indexes = self.spilled_len..self.spilled_len + BATCH_LEN;
        self.top.extend(indexes.filter_map(|index| self.spilled.remove(index)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_stacks_have_equal_digests_however_they_were_built() {
        let (mut grown, mut shrunk) = (Stack::default(), Stack::default());
        (0..100).for_each(|item| shrunk.push(item));
        (0..41).for_each(|item| grown.push(item));
        assert_ne!(grown.digest(), shrunk.digest());
        assert!((41..100).rev().all(|item| shrunk.pop() == Some(item)));
        assert_eq!(grown.digest(), shrunk.digest());
        assert!(shrunk.iter().copied().eq((0..41).rev()));
    }
}
