//! An object's count history: where it was created, retained, released and freed.

use std::fmt::Write;

use archeck_base::{FindingKind, Span};
use archeck_reference::{Call, Callback, Event, Made, ObjectId, ThreadId, Value};

use crate::Account;
use crate::style::{Style, Tone, format_count};
use archeck_objc::trace::{Action, ObjectKind, Step};

/// A long history shows this many of its first and last entries.
const SHOWN_ENTRIES: (usize, usize) = (4, 8);

#[derive(Clone, PartialEq)]
struct Entry {
    count: Option<i64>,
    verb: &'static str,
    thread: ThreadId,
    span: Span,
    cause: &'static str,
    times: u64,
}

impl Account<'_> {
    /// The step after which the finding's object could no longer be used.
    pub(crate) fn find_deallocation_step(&self) -> Option<&Step> {
        self.find_lifetime_end(self.finding.object?)
    }

    pub(crate) fn find_lifetime_end(&self, id: ObjectId) -> Option<&Step> {
        let ends_lifetime = |step: &&Step| match step.action {
            Action::Count { object, to: 0, .. }
            | Action::Event(
                Event::ScopeEnded(object)
                | Event::Enter(Callback::Dealloc(object) | Callback::DisposeHelper(object)),
            ) => object == id,
            Action::Event(Event::Freed(object)) if self.has_kind(object, ObjectKind::Memory) => {
                object == id
            }
            _ => false,
        };
        self.trace.iter_steps().find(ends_lifetime)
    }

    /// The first step at which the runtime's retain count of the object differs from the model's.
    pub(crate) fn find_mismatch_step(&self) -> Option<&Step> {
        self.trace.iter_steps().find(|step| matches!(step.action, Action::CountMismatch { .. }))
    }

    pub(crate) fn format_history(&self, object: ObjectId, style: Style) -> Option<String> {
        // Variables and constants have no number, and no count.
        let info = self.trace.objects.get(&object).filter(|info| info.is_numbered)?;
        let mut entries: Vec<Entry> = Vec::new();
        let is_folded = self.is_compiled() && !style.verbose;
        let balanced =
            if is_folded { self.find_balanced_counts(object) } else { Default::default() };
        let steps = self.trace.iter_steps().filter(|step| !balanced.contains(&step.number));
        for entry in steps.filter_map(|step| self.create_entry(object, step)) {
            match entries.last_mut() {
                Some(last) if entry == Entry { count: entry.count, times: 1, ..*last } => {
                    *last = Entry { times: last.times + 1, ..entry };
                }
                _ => entries.push(entry),
            }
        }
        let has_retain =
            entries.iter().any(|it| it.verb == "retained" || it.verb == "autoreleased");
        if is_folded && !(has_retain && self.is_count_at_fault()) {
            return None;
        }
        let (thread, span) = (object.thread, info.made);
        let cause = "and its earliest steps are not kept";
        let made = Entry { count: None, verb: "made", thread, span, cause, times: 1 };
        if entries.first()?.verb != made.verb {
            entries.insert(0, made.clone());
        }
        let (thread, span) = (self.finding.thread, self.finding.span);
        let misuse = match self.finding.kind {
            FindingKind::OverRelease => Some("✗ released"),
            FindingKind::UseAfterFree | FindingKind::UseAfterScope => Some("✗ used"),
            _ => None,
        };
        entries.extend(misuse.map(|verb| Entry { verb, thread, span, cause: "", ..made }));
        (entries.len() > 1).then(|| self.format_table(&entries, style))
    }

    /// Whether unbalanced counts explain the finding, and not a race or a path of references.
    fn is_count_at_fault(&self) -> bool {
        match self.finding.kind {
            FindingKind::Divergence => true,
            FindingKind::Leak => self.leak_path().is_empty(),
            FindingKind::OverRelease | FindingKind::UseAfterFree => {
                self.select_race_advice().is_none()
            }
            _ => false,
        }
    }

    fn create_entry(&self, id: ObjectId, step: &Step) -> Option<Entry> {
        let is_divergence = self.finding.kind == FindingKind::Divergence;
        let (count, verb) = match step.action {
            Action::Event(Event::Made(object, made)) if object == id => {
                (matches!(made, Made::Instance(_)).then_some(1), "made")
            }
            Action::Event(Event::Enter(Callback::CopyHelper { to, .. })) if to == id => {
                (Some(1 + i64::from(self.trace.objects.get(&id)?.kind == ObjectKind::Cell)), "made")
            }
            Action::Count { object, from, to } if object == id => {
                (Some(to), if to > from { "retained" } else { "released" })
            }
            Action::Event(Event::Call(Call::Autorelease(value))) if value == Value::Object(id) => {
                (None, "autoreleased")
            }
            Action::CountMismatch { model, .. } if is_divergence => (Some(model), "✗ in the model"),
            Action::Event(Event::Freed(object)) if object == id => (None, "freed"),
            Action::Event(Event::ScopeEnded(object)) if object == id => (None, "out of scope"),
            _ => return None,
        };
        let cause = match step.call {
            _ if !matches!(step.action, Action::Count { .. }) => "",
            Some(Call::PopPool { .. } | Call::ExitThread) => "as a pool drains",
            Some(Call::SetProperty { .. }) => "by the setter",
            Some(Call::GetProperty { .. }) => "by the getter",
            Some(Call::LoadWeak(_) | Call::LoadWeakRetained(_)) => "by a weak load",
            Some(Call::Dispose { .. } | Call::SetAssociated { .. }) => "as an associated value",
            _ => match step.callback {
                Some(Callback::CopyHelper { .. }) => "as a block is copied",
                Some(Callback::Destruct { .. } | Callback::DisposeHelper(_)) => {
                    "as its holder dies"
                }
                _ if step.is_cleanup() || self.is_scope_end(step.span) => "as its scope ends",
                _ => "",
            },
        };
        Some(Entry { count, verb, thread: step.thread, span: step.span, cause, times: 1 })
    }

    fn format_table(&self, entries: &[Entry], style: Style) -> String {
        let hidden = SHOWN_ENTRIES.0..entries.len().saturating_sub(SHOWN_ENTRIES.1);
        let hidden = if style.verbose || hidden.len() < 2 { 0..0 } else { hidden };
        let cells = |entry: &Entry| {
            let times = if entry.times > 1 { format!(" ×{}", entry.times) } else { String::new() };
            let line = self.source.describe_line(entry.span).unwrap_or("the end".to_owned());
            [format!("{}{times}", entry.verb), self.formatter().format_thread(entry.thread), line]
        };
        let shown = entries.iter().enumerate().filter(|(index, _)| !hidden.contains(index));
        let rows: Vec<_> = shown.map(|(index, entry)| (index, entry, cells(entry))).collect();
        let width = |column: usize| rows.iter().map(|row| row.2[column].chars().count()).max();
        let [verbs, threads, lines] = [0, 1, 2].map(|column| width(column).unwrap_or(0));
        let mut text = String::new();
        for (index, entry, [verb, thread, line]) in &rows {
            if *index == hidden.end && !hidden.is_empty() {
                let fold = format!("⋯ {}", format_count(hidden.len() as u64, "more change"));
                _ = writeln!(text, "        {}", style.paint(Tone::Dim, fold));
            }
            let count = entry.count.map_or_else(String::new, |count| count.to_string());
            let tone = if verb.starts_with('✗') { Tone::Error } else { Tone::Plain };
            let row = format!("{count:>6}  {verb:<verbs$}  {thread:<threads$}  {line:<lines$}  ");
            _ = writeln!(text, "{}", style.paint(tone, (row + entry.cause).trim_end()));
        }
        text
    }
}
