//! Formats the steps of a trace as text.

use archeck_reference::{Call, Callback, Event, Made, ObjectId, Slot, ThreadId, Value};
use archeck_runtime::{Isa, WORD};

use crate::explain::summarize_isa;
use crate::style::{format_count, truncate};
use archeck_objc::entry_points::{get_entry_point, get_operands, has_result};
use archeck_objc::trace::{Action, Operation, Pools, SideEntry, Step, Trace, Word};
use archeck_objc::{Executable, LockId};

/// The maximum number of characters of a string that a step quotes.
const MAX_QUOTE_LENGTH: usize = 24;

/// The lowest level of detail at which a step is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    /// Relevant to the program's author.
    Program,
    /// Relevant to the runtime's author.
    Runtime,
    /// Shown only in verbose output.
    Verbose,
}

#[derive(Clone, Copy)]
pub(crate) struct StepFormatter<'a> {
    pub trace: &'a Trace,
    pub scenario: &'a Executable,
}

impl StepFormatter<'_> {
    pub fn classify(self, step: &Step) -> Level {
        use Level::{Program, Runtime, Verbose};
        use Operation::{Load, Store, Swap};
        let is_implicit = || step.is_cleanup() || step.callback.is_some_and(is_generated);
        let has_layout = self.trace.layout.is_some();
        match step.action {
            Action::Event(event) => match event {
                Event::Made(_, Made::Storage | Made::Constant | Made::GlobalBlock) => Verbose,
                Event::Use(Value::Nil) | Event::Forwarded { .. } | Event::Leave(_) => Verbose,
                Event::Read(..) if is_implicit() => Verbose,
                Event::Call(call) if self.is_visible(call) => Program,
                Event::Call(Call::Retain(_) | Call::Release(_)) if has_layout => Verbose,
                Event::Call(_) => Runtime,
                Event::Return(_) => match step.call {
                    Some(Call::LoadWeakRetained(_) | Call::LoadWeak(_)) => Program,
                    Some(Call::GetProperty { .. } | Call::GetAssociated { .. }) => Program,
                    Some(Call::RetainCount(_)) => Runtime,
                    _ => Verbose,
                },
                Event::Enter(Callback::Destruct { .. } | Callback::Copy(_)) => Runtime,
                _ => Program,
            },
            Action::Access { word: Word::Slot(_), operation, .. } => match (operation, step.call) {
                (Load(None) | Store(None), Some(Call::CopyBlock(_))) => Runtime,
                (Store(_) | Swap(_), _) => Program,
                (_, Some(Call::StoreStrong { .. } | Call::SetProperty { .. })) => Program,
                _ => Runtime,
            },
            Action::Access { operation: Store(None), word: Word::Isa(_), .. } => Verbose,
            Action::Access { .. } | Action::CountMismatch { .. } | Action::Table(..) => Runtime,
            Action::Lock(lock) | Action::Unlock(lock) => match lock {
                LockId::Program(_) | LockId::Object(_) | LockId::Instance(_) => Program,
                LockId::Queue(_) | LockId::RunLoop => Verbose,
                _ => Runtime,
            },
            Action::Pools(_) | Action::FreedAccess(_) | Action::Preempted => Verbose,
            Action::Item(_, _, Value::Nil) => Verbose,
            Action::Item(..) | Action::Count { .. } | Action::RawCopy(..) => Program,
            Action::Scalar { .. } | Action::Library(..) | Action::EarlyReturn => Program,
            Action::Spawn(_) | Action::Enqueue(..) | Action::Throw => Program,
        }
    }

    /// Whether `call` is the only step in the trace that records its effect.
    fn is_visible(self, call: Call) -> bool {
        match call {
            Call::Autorelease(value) => value != Value::Nil,
            Call::SetAssociated { .. } | Call::RemoveAssociations(_) => true,
            Call::SetClass { .. } => true,
            _ => is_store_call(call) && self.trace.layout.is_none(),
        }
    }

    /// Formats `step` as a verb phrase, with no subject and no full stop.
    pub fn format_step(self, step: &Step) -> String {
        let describe_lock = |lock: LockId| lock.describe(self.scenario, |it| self.format_value(it));
        match step.action {
            Action::Event(event) => self.format_event(event, step.call),
            Action::Access { operation, word, bits, value } => match (word, value) {
                (Word::Slot(slot), Some(value)) => self.format_slot_step(step, slot, value),
                _ => self.format_word_access(operation, word, bits),
            },
            Action::Count { object, from, to } => {
                let verb = if to > from { "retains" } else { "releases" };
                format!("{verb} {}, count {from} → {to}", self.format_object(object))
            }
            Action::CountMismatch { object, runtime, model } => {
                let object = self.format_object(object);
                format!("leaves {object} a count of {runtime}, where the model has {model}")
            }
            Action::Item(owner, index, Value::Nil) => {
                format!("takes item {index} out of {}", self.format_object(owner))
            }
            Action::Item(owner, _, item) => {
                format!("puts {} in {}", self.format_value(item), self.format_object(owner))
            }
            Action::Table(object, entry) => {
                format!(
                    "side table for {}: {}",
                    self.format_object(object),
                    format_side_entry(entry)
                )
            }
            Action::Pools(ref pools) => {
                format!("now has pools [{}]", self.format_pools(pools).join(" "))
            }
            Action::FreedAccess(id) => format!("touches {}, which is gone", self.format_object(id)),
            Action::Lock(lock) => format!("takes {}", describe_lock(lock)),
            Action::Unlock(lock) => format!("unlocks {}", describe_lock(lock)),
            Action::Spawn(thread) => format!("starts {}", self.format_thread(thread)),
            Action::Enqueue(queue, block) => {
                let label = self.trace.queues.get(&queue);
                let queue = label.map_or(self.scenario.get_queue_name(queue), |it| it);
                let is_compiled = self.scenario.source.is_some();
                let block =
                    if is_compiled { "a block".to_owned() } else { self.format_value(block) };
                format!("puts {block} on the {queue} queue")
            }
            Action::Scalar { ref name, value, is_write: true, .. } => {
                format!("sets {} = {value}", name.trim_matches('`'))
            }
            Action::Scalar { ref name, value, .. } => {
                format!("reads {}: {value}", name.trim_matches('`'))
            }
            Action::Library(_, ref text) => text.clone(),
            Action::RawCopy(id, ref name) => {
                format!("copies {} into {name}, without a retain", self.format_object(id))
            }
            Action::EarlyReturn => "returns early".to_owned(),
            Action::Throw => "throws".to_owned(),
            Action::Preempted => "is preempted".to_owned(),
        }
    }

    /// Formats `event`. If it is a return, `call` is the call that returns.
    pub fn format_event(self, event: Event, call: Option<Call>) -> String {
        let object = |id| self.format_object(id);
        match event {
            Event::Made(id, _) => format!("makes {}", self.describe_object(id)),
            Event::ScopeEnded(id) => format!("ends the scope of {}", object(id)),
            Event::Read(slot, value) => {
                format!("reads {}: {}", self.format_slot(slot), self.format_value(value))
            }
            Event::Write(slot, new) => {
                format!("sets {} = {}", self.format_slot(slot), self.format_value(new))
            }
            Event::Use(value) => format!("uses {}", self.format_value(value)),
            Event::Forwarded { cell, to } => format!("follows {} to {}", object(cell), object(to)),
            Event::Call(call) => self.format_call(call),
            Event::Return(value) => self.format_result(call, value),
            Event::Raised => "throws from the runtime".to_owned(),
            Event::Enter(Callback::Dealloc(id) | Callback::DisposeHelper(id)) => {
                format!("deallocates {}", object(id))
            }
            Event::Enter(Callback::Destruct { object: id, .. }) => {
                format!("runs a .cxx_destruct of {}", object(id))
            }
            Event::Enter(Callback::Copy(id)) => format!("sends copy to {}", object(id)),
            Event::Enter(Callback::CopyHelper { to, from }) => {
                format!("copies {} to the heap as {}", object(from), object(to))
            }
            Event::Leave(_) => "returns to the runtime".to_owned(),
            Event::Freed(id) => format!("frees {}", object(id)),
        }
    }

    fn format_call(self, call: Call) -> String {
        match call {
            Call::Autorelease(value) => format!("autoreleases {}", self.format_value(value)),
            Call::SetAssociated { owner, key, value, .. } => {
                format!("associates {} = {}", self.format_key(owner, key), self.format_value(value))
            }
            Call::ExitThread => "drains its pools and exits".to_owned(),
            _ => format!("calls {}", self.format_signature(call)),
        }
    }

    /// Formats `call` in C syntax.
    pub fn format_signature(self, call: Call) -> String {
        let (slots, [value, _]) = get_operands(call);
        let slots = slots.into_iter().flatten().map(|slot| format!("&{}", self.format_slot(slot)));
        let value = (is_store_call(call) || value != Value::Nil).then(|| self.format_value(value));
        format!("{}({})", get_entry_point(call), slots.chain(value).collect::<Vec<_>>().join(", "))
    }

    fn format_result(self, call: Option<Call>, value: Value) -> String {
        let result = self.format_value(value);
        match call {
            Some(Call::LoadWeakRetained(slot) | Call::LoadWeak(slot)) => {
                format!("loads weak {}: {result}", self.format_slot(slot))
            }
            Some(Call::GetProperty { slot, .. }) => {
                format!("gets {}: {result}", self.format_slot(slot))
            }
            Some(Call::GetAssociated { owner, key }) => {
                format!("gets {}: {result}", self.format_key(owner, key))
            }
            Some(Call::RetainCount(_)) if value == Value::Nil => {
                "returns 0 from retainCount".to_owned()
            }
            Some(call) if !has_result(call) => format!("returns from {}", get_entry_point(call)),
            _ => format!("returns {result} from {}", call.map_or("a call", get_entry_point)),
        }
    }

    fn format_slot_step(self, step: &Step, slot: Slot, value: Value) -> String {
        let (slot, text) = (self.format_slot(slot), self.format_value(value));
        match (&step.action, step.call) {
            (Action::Access { operation: Operation::Load(_) | Operation::FailedSwap, .. }, _) => {
                format!("reads {slot}: {text}")
            }
            (_, Some(Call::Dispose { .. } | Call::Release(_))) if value == Value::Nil => {
                format!("zeroes weak {slot}")
            }
            (_, Some(Call::StoreWeak { .. } | Call::CopyWeak { .. } | Call::MoveWeak { .. })) => {
                format!("sets weak {slot} = {text}")
            }
            _ => format!("sets {slot} = {text}"),
        }
    }

    fn format_word_access(self, operation: Operation, word: Word, bits: u64) -> String {
        let (verb, order) = match operation {
            Operation::Load(order) => ("loads", order),
            Operation::Store(order) => ("stores", order),
            Operation::Swap(order) => ("swaps", Some(order)),
            Operation::FailedSwap => ("fails to swap", None),
        };

        let order = order.map_or_else(String::new, |it| format!(" ({it:?})").to_lowercase());
        let (location, decoded) = match word {
            Word::Isa(id) => {
                let summarize = |layout| summarize_isa(Isa::new(bits, layout), layout);
                (format!("{}'s isa", self.format_object(id)), self.trace.layout.map(summarize))
            }
            Word::Other(id, offset) if offset == -(WORD as isize) => {
                (format!("{}'s header word", self.format_object(id)), None)
            }
            Word::Other(id, offset) => (format!("{}{offset:+}", self.format_object(id)), None),
            Word::Slot(slot) => (self.format_slot(slot), None),
        };
        let decoded = decoded.map_or_else(String::new, |fields| format!(" [{fields}]"));
        format!("{verb} {location}{order}: {bits:#x}{decoded}")
    }

    /// A thread's entries, oldest first, with a bar where each pool starts.
    pub fn format_pools(self, pools: &Pools) -> Vec<String> {
        let entries = pools.entries.iter().map(|entry| match *entry {
            None => "|".to_owned(),
            Some((value, 1)) => self.format_value(value),
            Some((value, releases)) => format!("{}×{releases}", self.format_value(value)),
        });
        let below = (pools.below > 0).then(|| format!("({} more)", pools.below));
        let parked = (pools.parked != Value::Nil)
            .then(|| format!("(parked: {})", self.format_value(pools.parked)));
        below.into_iter().chain(entries).chain(parked).collect()
    }

    pub fn format_thread(self, thread: ThreadId) -> String {
        let name = self.trace.threads.get(usize::from(thread));
        name.cloned().unwrap_or_else(|| format!("thread {thread}"))
    }

    pub fn format_object(self, id: ObjectId) -> String {
        // The model may allow a copy that the runtime never made.
        let info = self.trace.objects.get(&id);
        info.map_or("a new object".into(), |it| truncate(&it.label, 2 * MAX_QUOTE_LENGTH))
    }

    /// An object with its text, if it has any.
    pub fn describe_object(self, id: ObjectId) -> String {
        match self.trace.objects.get(&id).map(|info| (&info.label, &info.text)) {
            Some((label, Some(text))) if text != label => {
                format!("{label} {}", truncate(text, MAX_QUOTE_LENGTH))
            }
            _ => self.format_object(id),
        }
    }

    pub fn format_value(self, value: Value) -> String {
        match value {
            Value::Nil => "nil".to_owned(),
            Value::Wild => "a wild pointer".to_owned(),
            Value::Sentinel => "the store sentinel".to_owned(),
            Value::Object(id) => self.format_object(id),
            Value::Bits(bits) => match self.trace.tagged.get(&bits) {
                Some(text) => format!("tagged {text}"),
                None => {
                    self.scenario.describe_tagged(bits).unwrap_or_else(|| (bits as i64).to_string())
                }
            },
        }
    }

    /// A property or capture by its owner, and a variable by its name alone.
    pub fn format_slot(self, slot: Slot) -> String {
        let owner = self.trace.objects.get(&slot.owner);
        match owner.and_then(|it| Some((it, &it.slots.get(slot.index as usize)?.0))) {
            Some((owner, name)) if owner.is_numbered => format!("{}.{name}", owner.label),
            Some((_, name)) => name.clone(),
            None => format!("the contents of {}", self.format_object(slot.owner)),
        }
    }

    fn format_key(self, owner: Value, key: u32) -> String {
        format!("{}[{}]", self.format_value(owner), self.get_key_name(key))
    }

    pub fn get_key_name(&self, key: u32) -> &str {
        self.trace
            .keys
            .get(key as usize - 1)
            .map_or_else(|| self.scenario.name(key - 1), String::as_str)
    }
}

/// Whether a callback runs only compiler-generated code.
fn is_generated(callback: Callback) -> bool {
    !matches!(callback, Callback::Dealloc(_))
}

pub(crate) fn is_store_call(call: Call) -> bool {
    matches!(call, Call::StoreStrong { .. } | Call::SetProperty { .. } | Call::StoreWeak { .. })
}

pub(crate) fn format_side_entry(SideEntry { record, weak_slots }: SideEntry) -> String {
    let parts = [
        (record.count > 0).then(|| format!("count {}", record.count)),
        (weak_slots > 0).then(|| format_count(weak_slots as u64, "weak slot")),
        record.weakly_referenced.then(|| "weakly referenced".to_owned()),
        record.deallocating.then(|| "deallocating".to_owned()),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() { "nothing".to_owned() } else { parts.join(", ") }
}
