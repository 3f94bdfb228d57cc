//! Names that may be used before they are defined.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::error::{Error, Result, quote_text};

/// Numbers names in the order of their first occurrence, and holds the definition of each.
pub(crate) struct NameTable<'a, T> {
    /// What the names denote, for messages.
    kind: &'static str,
    ids: FxHashMap<Cow<'a, str>, u32>,
    entries: Vec<Entry<'a, T>>,
}

struct Entry<'a, T> {
    name: Cow<'a, str>,
    first_offset: usize,
    definition: Option<T>,
}

impl<'a, T> NameTable<'a, T> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, ids: FxHashMap::default(), entries: Vec::new() }
    }

    /// Returns the id of `name`, which occurs at `offset`.
    pub fn intern(&mut self, name: Cow<'a, str>, offset: usize) -> u32 {
        *self.ids.entry(name).or_insert_with_key(|name| {
            self.entries.push(Entry { name: name.clone(), first_offset: offset, definition: None });
            self.entries.len() as u32 - 1
        })
    }

    pub fn define(&mut self, name: Cow<'a, str>, offset: usize, definition: T) -> Result<u32> {
        let id = self.intern(name, offset);
        let entry = &mut self.entries[id as usize];
        if entry.definition.replace(definition).is_some() {
            let message = format!("{} {} is defined twice", self.kind, quote_text(&entry.name));
            return Err(Error::new(offset, message));
        }
        Ok(id)
    }

    /// Empties the table and returns each converted entry by id. An undefined name is an error.
    pub fn take_definitions<U>(&mut self, convert: impl Fn(&str, T) -> U) -> Result<Vec<U>> {
        let Self { kind, entries, .. } = std::mem::replace(self, Self::new(self.kind));
        let mut definitions = Vec::with_capacity(entries.len());
        for Entry { name, first_offset, definition } in entries {
            let Some(definition) = definition else {
                let message = format!("{kind} {} is not defined", quote_text(&name));
                return Err(Error::new(first_offset, message));
            };
            definitions.push(convert(&name, definition));
        }
        Ok(definitions)
    }
}
