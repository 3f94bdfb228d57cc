//! What the page shows beside a step: counts, isa words, side tables, pools and references.

use std::collections::BTreeMap;

use archeck_base::Ownership;
use archeck_reference::{Call, Callback, Event, Holding, Made, ObjectId, Slot, Value};
use serde_json::{Value as Json, json};

use crate::step_formatter::{StepFormatter, format_side_entry};
use archeck_objc::entry_points::get_object;
use archeck_objc::trace::{Action, ObjectKind, SideEntry, Step, Word};

/// Folds steps into changes to named tables, which the page applies as it steps.
pub(crate) struct StateTables<'a> {
    formatter: StepFormatter<'a>,
    /// The new value of each table's key since `take_changes`. Null removes it.
    changes: BTreeMap<(&'static str, String), Json>,
    slots: BTreeMap<Slot, Value>,
    /// The keys of each object's associations.
    associations: BTreeMap<ObjectId, Vec<u32>>,
}

/// An object's key in the page's tables.
pub(crate) fn object_key(id: ObjectId) -> String {
    format!("{}.{}", id.thread, id.serial)
}

impl<'a> StateTables<'a> {
    pub fn new(formatter: StepFormatter<'a>) -> Self {
        let (changes, slots, associations) = Default::default();
        Self { formatter, changes, slots, associations }
    }

    /// The changes since the last call, as `[table, key, value]`.
    pub fn take_changes(&mut self) -> Json {
        let changes = std::mem::take(&mut self.changes).into_iter();
        changes.map(|((table, key), value)| json!([table, key, value])).collect()
    }

    pub fn apply(&mut self, step: &Step) {
        if let Some((slot, value)) = step.get_store() {
            return self.set_slot(slot, value);
        }
        match step.action {
            Action::Event(event) => self.apply_event(event),
            Action::Access { word: Word::Isa(id), bits, .. } => {
                self.set("isa", object_key(id), format!("{bits:#018x}"));
            }
            Action::Count { object, to, .. } => self.set("count", object_key(object), to),
            Action::Table(id, entry) => {
                let text = (entry != SideEntry::default()).then(|| format_side_entry(entry));
                self.set("side", object_key(id), text);
            }
            Action::Item(owner, index, item) => {
                self.set_edge(owner, &format!("item {index}"), Ownership::Strong, item);
            }
            Action::Pools(ref pools) => {
                self.set("pools", step.thread.to_string(), self.formatter.format_pools(pools));
            }
            _ => {}
        }
    }

    fn apply_event(&mut self, event: Event) {
        use Call::{RemoveAssociations, SetAssociated, SetProperty, StoreStrong, StoreWeak};
        match event {
            Event::Made(id, Made::Instance(_)) => self.add_object(id, Some(1)),
            Event::Made(id, _) => self.add_object(id, None),
            Event::Enter(Callback::CopyHelper { to, from }) => {
                let copy = self.formatter.trace.objects.get(&to);
                let is_cell = copy.is_some_and(|it| it.kind == ObjectKind::Cell);
                self.add_object(to, Some(1 + i64::from(is_cell)));
                let all = Slot { owner: from, index: 0 }..=Slot { owner: from, index: u32::MAX };
                let captures: Vec<_> = self.slots.range(all).map(|(s, v)| (s.index, *v)).collect();
                for (index, value) in captures.into_iter().filter(|_| !is_cell) {
                    self.set_slot(Slot { owner: to, index }, value);
                }
            }
            Event::Enter(Callback::Dealloc(id) | Callback::DisposeHelper(id)) => {
                self.set("phase", object_key(id), "deallocating");
            }
            Event::Freed(id) => self.set("phase", object_key(id), "freed"),
            Event::ScopeEnded(id) => self.set("phase", object_key(id), "out of scope"),
            Event::Call(StoreWeak { slot, value, .. } | StoreStrong { slot, value, .. })
            | Event::Call(SetProperty { slot, value, .. })
                if self.formatter.trace.layout.is_none() =>
            {
                self.set_slot(slot, value);
            }
            Event::Call(SetAssociated {
                owner: Value::Object(id), key, value, holding, ..
            }) => {
                let ownership =
                    if holding == Holding::Assign { Ownership::Unowned } else { Ownership::Strong };
                self.associations.entry(id).or_default().push(key);
                self.set_edge(id, &self.format_association(key), ownership, value);
            }
            Event::Call(RemoveAssociations(Value::Object(id))) => {
                for key in self.associations.remove(&id).unwrap_or_default() {
                    self.set_edge(id, &self.format_association(key), Ownership::Strong, Value::Nil);
                }
            }
            _ => {}
        }
    }

    fn format_association(&self, key: u32) -> String {
        format!("[{}]", self.formatter.get_key_name(key))
    }

    fn add_object(&mut self, id: ObjectId, count: Option<i64>) {
        self.set("label", object_key(id), self.formatter.describe_object(id));
        self.set("phase", object_key(id), "live");
        self.set("count", object_key(id), count);
    }

    fn set_slot(&mut self, slot: Slot, value: Value) {
        self.slots.insert(slot, value);
        let owner = self.formatter.trace.objects.get(&slot.owner);
        if let Some((name, ownership)) = owner.and_then(|it| it.slots.get(slot.index as usize)) {
            self.set_edge(slot.owner, name, *ownership, value);
        }
    }

    fn set_edge(&mut self, from: ObjectId, name: &str, ownership: Ownership, value: Value) {
        let kind = format!("{ownership:?}").to_lowercase();
        let edge = get_object(value)
            .map(|to| json!({ "from": object_key(from), "to": object_key(to), "name": name, "kind": kind }));
        self.set("edge", format!("{} {name}", object_key(from)), edge);
    }

    fn set(&mut self, table: &'static str, key: String, value: impl Into<Json>) {
        self.changes.insert((table, key), value.into());
    }
}
