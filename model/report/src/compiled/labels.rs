//! Labels the lines of a compiled program that led to its finding.

use archeck_base::{FindingKind, Span};
use archeck_objc::trace::{Action, ObjectKind, Step};
use archeck_objc::{Detail, Edge};
use archeck_reference::{Call, ObjectId, Value};

use super::causes::get_read;
use crate::Account;
use crate::source::Label;

/// How many lines above its use a variable's declaration is searched for.
const MAX_DECLARATION_DISTANCE: usize = 200;

impl Account<'_> {
    /// The failing line, and then the lines of its causes.
    pub(crate) fn collect_source_labels(&self) -> Vec<Label> {
        let finding = self.finding;
        let label =
            |span, thread, action: &str| Label { span, text: self.attribute(thread, action) };
        let mut labels = match &finding.detail {
            Detail::Leaks(leaks) => {
                let references =
                    self.leak_path().iter().flat_map(|edge| self.label_reference(edge));
                return Vec::from_iter(
                    self.label_allocation(leaks[0].object).into_iter().chain(references),
                );
            }
            Detail::Deadlock(waiters) => {
                let mut waiters = Vec::from_iter(waiters);
                waiters.sort_by_key(|waiter| waiter.thread != finding.thread);
                let waits = waiters
                    .iter()
                    .map(|it| label(it.span, it.thread, &format!("waits for {}", it.waits_for)));
                let returns = self.find_final_returns().into_iter().map(|it| self.label_step(it));
                return waits.chain(returns).collect();
            }
            _ => vec![label(finding.span, finding.thread, &self.describe_fault())],
        };
        if let &Detail::ConflictingAccess { thread, span, is_write, .. } = &finding.detail {
            labels.push(label(span, thread, if is_write { "mutates it" } else { "reads it" }));
            labels.extend(self.find_race_submissions().into_iter().map(|(thread, step, _)| {
                let thread = self.formatter().format_thread(thread);
                Label { span: step.span, text: format!("submits the block that {thread} runs") }
            }));
        } else if finding.kind == FindingKind::SentinelRead {
            let store = self.find_sentinel_store();
            labels.extend(
                store.map(|(_, it)| label(it.span, it.thread, "has not finished this store")),
            );
        } else if let Some(id) = finding.object.filter(|_| self.is_about_object()) {
            labels.extend(self.label_lifetime(id));
        } else {
            let inputs = self.find_inputs();
            let weak_load = self.find_repeated_weak_load().map(|(_, step)| step);
            let writes = match weak_load {
                Some(load) => self.find_weak_release(load),
                None => inputs.first().and_then(|read| self.find_write_before(read)),
            };
            let steps = inputs.first().copied().into_iter().chain(writes).chain(weak_load);
            labels.extend(steps.map(|step| self.label_step(step)));
            let returns = self.find_final_returns().into_iter().filter(|_| writes.is_none());
            labels.extend(returns.map(|step| self.label_step(step)));
        }
        labels
            .extend(self.find_replaced_lock().into_iter().flatten().map(|it| self.label_step(it)));
        labels
    }

    /// The failing action, without repeating the finding's message.
    fn describe_fault(&self) -> String {
        self.describe_misuse().unwrap_or_else(|| "fails here".to_owned())
    }

    fn label_step(&self, step: &Step) -> Label {
        let text = self.attribute(step.thread, &self.formatter().format_step(step));
        Label { span: step.span, text }
    }

    fn label_allocation(&self, id: ObjectId) -> Option<Label> {
        let info = self.trace.objects.get(&id).filter(|it| it.is_numbered)?;
        Some(Label { span: info.made, text: format!("allocates {}", info.label) })
    }

    /// The end of the lifetime of `id`, and how the failing thread came to have a pointer to it.
    fn label_lifetime(&self, id: ObjectId) -> Vec<Label> {
        let mut labels = Vec::from_iter(self.find_deallocation_step().map(|step| {
            let action = match step.call {
                _ if self.finding.kind == FindingKind::UseAfterScope => "ends its scope",
                _ if self.has_kind(id, ObjectKind::Memory) => "frees it",
                Some(Call::PopPool { .. }) => "releases its last reference, as a pool drains",
                _ if self.is_scope_end(step.span) => "releases its last reference, as a scope ends",
                _ => "releases its last reference",
            };
            Label { span: step.span, text: self.attribute(step.thread, action) }
        }));
        if let Some((copy, name, release)) = self.find_unretained_copy() {
            labels.push(self.label_step(copy));
            labels.extend(self.find_declaration(name, copy.span).map(|span| {
                let line = self.source.describe_line(release.span).unwrap_or_default();
                Label {
                    span,
                    text: format!("`{name}` is strong, so ARC releases its value at {line}"),
                }
            }));
        }
        let mut reads = self.iter_thread_steps(self.finding.thread).rev();
        let read = reads.find(|step| {
            get_read(step).is_some_and(|it| it.1 == Value::Object(id)) && !self.is_bookkeeping(step)
        });
        let steps = read.into_iter().chain(read.and_then(|it| self.find_write_before(it)));
        // These add nothing to a line that has a label already.
        for label in steps.map(|step| self.label_step(step)).chain(self.label_allocation(id)) {
            if label.span != self.finding.span && labels.iter().all(|it| it.span != label.span) {
                labels.push(label);
            }
        }
        labels
    }

    /// The line that formed one reference of a leak's path, and for a capture the line that uses it.
    fn label_reference(&self, edge: &Edge) -> Vec<Label> {
        let formatter = self.formatter();
        let (name, to) = (&edge.name, formatter.format_object(edge.to));
        let Some((from, holder)) = edge.from.and_then(|id| self.trace.objects.get_key_value(&id))
        else {
            let span = self.trace.objects.get(&edge.to).map(|it| it.made).unwrap_or_default();
            return vec![Label { span, text: format!("registers {to}, which is never removed") }];
        };
        if holder.kind == ObjectKind::Block {
            let text = format!("{} captures `{name}` ({to}) strongly", holder.label);
            let use_text = format!("uses `{name}` in the block");
            let uses =
                Some(Label { span: edge.span, text: use_text }).filter(|it| it.span != holder.made);
            return std::iter::once(Label { span: holder.made, text }).chain(uses).collect();
        }
        let is_link = |step: &&Step| {
            matches!(step.action, Action::Item(..)) && step.action.objects().eq([*from, edge.to])
        };
        let store = self.find_link_step(edge).or_else(|| self.trace.iter_steps().rfind(is_link));
        let span = store.map_or(holder.made, |step| step.span);
        vec![Label { span, text: format!("{} retains {to} in `{name}`", holder.label) }]
    }

    /// The nearest line at or above `span` that reads as a declaration of `name`.
    fn find_declaration(&self, name: &str, span: Span) -> Option<Span> {
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let is_declaration = |line: &str| {
            line.match_indices(name).any(|(index, _)| {
                let (before, after) = (&line[..index], line[index + name.len()..].trim_start());
                let type_name = before.trim_end_matches([' ', '\t', '*']);
                after.starts_with(['=', ';'])
                    && type_name.len() < before.len()
                    && type_name.ends_with(|it| is_word(it) || it == '>')
                    && !type_name.ends_with("return")
            })
        };
        let lines = (1..=self.source.find_line(span)?).rev().take(MAX_DECLARATION_DISTANCE);
        let mut spans = lines.map_while(|line| self.source.find_line_span(line));
        let line = spans.find(|&it| is_declaration(self.source.get_text(it)))?;
        let text = self.source.get_text(line);
        let start = line.end - text.trim_start().len() as u32;
        Some(Span { start, end: start + text.trim().len() as u32 })
    }
}
