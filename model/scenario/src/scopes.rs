//! Lexical scopes.

use rustc_hash::FxHashMap;

/// Nested scopes of names, each bound to a `T`.
pub(crate) struct Scopes<'a, T> {
    visible: FxHashMap<&'a str, (usize, T)>,
    /// Each binding in force, with the one that it hides.
    hidden: Vec<(&'a str, Option<(usize, T)>)>,
    /// Where the innermost scope starts in `hidden`.
    start: usize,
}

impl<T> Default for Scopes<'_, T> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), hidden: Vec::new(), start: 0 }
    }
}

impl<'a, T: Copy> Scopes<'a, T> {
    /// Opens a scope, and gives what [`Self::close`] needs.
    pub fn open(&mut self) -> usize {
        std::mem::replace(&mut self.start, self.hidden.len())
    }

    pub fn close(&mut self, outer: usize) {
        for (name, hidden) in self.hidden.drain(self.start..).rev() {
            match hidden {
                Some(binding) => self.visible.insert(name, binding),
                None => self.visible.remove(name),
            };
        }
        self.start = outer;
    }

    /// Whether the name is new to the innermost scope.
    pub fn bind(&mut self, name: &'a str, value: T) -> bool {
        let hidden = self.visible.insert(name, (self.hidden.len(), value));
        self.hidden.push((name, hidden));
        hidden.is_none_or(|(position, _)| position < self.start)
    }

    pub fn iter_names(&self) -> impl Iterator<Item = &&'a str> {
        self.visible.keys()
    }

    pub fn get(&self, name: &str) -> Option<T> {
        self.visible.get(name).map(|&(_, value)| value)
    }
}
