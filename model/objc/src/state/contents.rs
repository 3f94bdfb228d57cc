//! The state that libraries keep for objects: a string's text, a collection's items, a semaphore's
//! value. It is Rust data, outside the checked heap.

use std::any::Any;
use std::collections::VecDeque;
use std::fmt::Display;
use std::hash::Hash;
use std::ops::Range;
use std::rc::Rc;

use archeck_engine::digest;
use archeck_reference::Value;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// One kind of library state. An owner has at most one value of each type, which starts as the default.
pub trait Contents: Any + ContentsHash {
    /// Lists every pointer that it holds. Sharing, `dealloc` and the leak check all rely on that.
    fn visit_references(&self, _references: &mut References<'_>) {}

    /// The text that reports show beside its owner.
    fn get_text(&self) -> Option<String> {
        None
    }
}

/// [`Hash`] for a trait object.
pub trait ContentsHash {
    fn compute_hash(&self) -> u64;
}

impl<T: Hash> ContentsHash for T {
    fn compute_hash(&self) -> u64 {
        digest(self)
    }
}

/// How [`Contents`] hold a pointer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Strength {
    /// With a count, which the owner's `dealloc` releases.
    #[default]
    Strong,
    /// The same, but what only such references keep alive is a leak.
    Registration,
    /// With whatever ownership the program's callbacks give it, which the owner's `dealloc` leaves alone.
    Manual,
    /// With no count. It may dangle.
    Unowned,
    /// Library memory, which the owner's `dealloc` frees.
    Buffer,
    /// The same for memory that is one weak slot, which is destroyed first.
    WeakSlot,
}

/// What a reference points to.
#[derive(Clone, Copy, Debug)]
pub enum Referent {
    Value(Value),
    Bits(u64),
}

type Visitor<'a> = dyn FnMut(Strength, &dyn Display, Referent) + 'a;

/// Receives the references of [`Contents`].
pub struct References<'a>(&'a mut Visitor<'a>);

impl References<'_> {
    /// `name` labels the reference on a leak's path, as in `target` or `item 2`.
    pub fn add(&mut self, strength: Strength, name: impl Display, referent: impl Into<Referent>) {
        (self.0)(strength, &name, referent.into());
    }
}

impl From<Value> for Referent {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

/// A string's characters, or the text of a number or a date.
#[derive(Debug, Default, Hash)]
pub struct Text(pub Rc<str>);

impl Contents for Text {
    fn get_text(&self) -> Option<String> {
        Some(self.0.to_string())
    }
}

/// An array's items.
#[derive(Debug, Default, Hash)]
pub struct Items {
    pub values: VecDeque<Value>,
    /// Unless it is `Strong`, the values are plain bits.
    pub strength: Strength,
    pub mutation_count: u64,
}

impl Items {
    /// Replaces the items in `range`, and returns them. At either end, that moves no other item.
    pub fn splice(&mut self, range: Range<usize>, added: &[Value]) -> Vec<Value> {
        self.mutation_count += 1;
        if range.len() == added.len() {
            let pairs = self.values.range_mut(range).zip(added);
            return pairs.map(|(old, &new)| std::mem::replace(old, new)).collect();
        }
        let removed = self.values.drain(range.clone()).collect();
        if let [value] = *added {
            self.values.insert(range.start, value);
        } else if !added.is_empty() {
            let tail = self.values.split_off(range.start);
            self.values.extend(added.iter().copied().chain(tail));
        }
        removed
    }
}

impl Contents for Items {
    fn visit_references(&self, references: &mut References<'_>) {
        for (index, &item) in self.values.iter().enumerate() {
            references.add(self.strength, format_args!("item {index}"), item);
        }
    }
}

/// What a timer holds, each with a count.
#[derive(Debug, Default, Hash)]
pub struct TimerTarget {
    pub target: Value,
    pub user_info: Value,
}

impl Contents for TimerTarget {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "target", self.target);
        references.add(Strength::Strong, "userInfo", self.user_info);
    }
}

#[derive(Default)]
struct Entry {
    values: SmallVec<[Box<dyn Contents>; 1]>,
    /// Its part of the table's hash, which is 0 while it is listed as changed.
    hash: u64,
    is_changed: bool,
}

/// The contents of each owner, which is an object or any other bits.
#[derive(Default)]
pub struct ContentsTable {
    entries: FxHashMap<Value, Entry>,
    /// Hashing is deferred, so that filling a collection takes linear time.
    changed: Vec<Value>,
    hash: u64,
    /// How many changes there have been.
    pub version: u64,
}

impl ContentsTable {
    pub fn reset(&mut self) {
        self.entries.clear();
        self.changed.clear();
        (self.hash, self.version) = (0, 0);
    }

    pub fn get<C: Contents>(&self, owner: Value) -> Option<&C> {
        self.entries.get(&owner)?.values.iter().find_map(|it| (&**it as &dyn Any).downcast_ref())
    }

    pub fn get_mut<C: Contents + Default>(&mut self, owner: Value) -> &mut C {
        let entry = self.entries.entry(owner).or_default();
        self.version += 1;
        if !std::mem::replace(&mut entry.is_changed, true) {
            self.hash = self.hash.wrapping_sub(std::mem::take(&mut entry.hash));
            self.changed.push(owner);
        }
        let known = entry.values.iter().position(|it| (&**it as &dyn Any).is::<C>());
        let index = known.unwrap_or_else(|| {
            entry.values.push(Box::new(C::default()));
            entry.values.len() - 1
        });
        (&mut *entry.values[index] as &mut dyn Any).downcast_mut().expect("its type was tested")
    }

    pub fn remove(&mut self, owner: Value) {
        if let Some(entry) = self.entries.remove(&owner) {
            self.hash = self.hash.wrapping_sub(entry.hash);
        }
    }

    pub fn get_items(&self, owner: Value) -> impl Iterator<Item = Value> {
        let items = self.get::<Items>(owner).filter(|items| items.strength == Strength::Strong);
        items.map(|items| items.values.iter()).unwrap_or_default().copied()
    }

    pub fn get_text(&self, owner: Value) -> Option<String> {
        self.entries.get(&owner)?.values.iter().find_map(|it| it.get_text())
    }

    pub fn iter_owners(&self) -> impl Iterator<Item = Value> {
        self.entries.keys().copied()
    }

    pub fn visit_references(&self, owner: Value, visit: &mut Visitor<'_>) {
        for contents in self.entries.get(&owner).into_iter().flat_map(|it| &it.values) {
            contents.visit_references(&mut References(&mut *visit));
        }
    }

    pub fn compute_hash(&mut self) -> u64 {
        for owner in self.changed.drain(..) {
            if let Some(entry) = self.entries.get_mut(&owner).filter(|it| it.is_changed) {
                let hashes = entry.values.iter().map(|it| digest((owner, (**it).compute_hash())));
                (entry.hash, entry.is_changed) = (hashes.fold(0, u64::wrapping_add), false);
                self.hash = self.hash.wrapping_add(entry.hash);
            }
        }
        self.hash
    }
}
