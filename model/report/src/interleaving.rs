//! The interleaving: a column for each thread, with switches marked and irrelevant steps elided.

use std::collections::BTreeSet;
use std::fmt::Write;

use archeck_base::{FindingKind, Span};
use archeck_reference::{Behaviour, Call, Event, ObjectId, Slot, ThreadId, Value};
use rustc_hash::FxHashSet;

use crate::Account;
use crate::step_formatter::Level;
use crate::style::{Style, Tone, format_count};
use archeck_objc::Detail;
use archeck_objc::trace::{Action, Operation, Step};

/// With more relevant steps than this, only the start, the end and the anchors are shown. An anchor
/// is a preemption, the deallocation, a count mismatch or a store on a leak's path.
const MAX_STEPS: usize = 20;
/// How many steps are then shown at the start, before each anchor, and at the end.
const CONTEXT: (usize, usize, usize) = (2, 3, 10);
/// The maximum number of anchors of each kind.
const MAX_ANCHORS: usize = 4;
/// With more threads than this, each step is prefixed with its thread in place of a column.
const MAX_COLUMNS: usize = 6;
/// The columns share this many characters, and the last one extends to the right.
const WIDTH: usize = 44;
const MIN_LINE_WIDTH: usize = 6;
/// An elision is marked from this many steps at the report's level of detail, or that many in all.
const MIN_ELIDED: (u64, u64) = (4, 100);

impl Account<'_> {
    /// The numbers of the steps that a non-verbose report shows.
    pub(crate) fn select_key_steps(&self) -> BTreeSet<u64> {
        self.limit_steps(self.find_relevant_steps())
    }

    fn limit_steps(&self, (relevant, anchors): (BTreeSet<u64>, Vec<u64>)) -> BTreeSet<u64> {
        let scale = if self.get_detail_level() == Level::Runtime { 2 } else { 1 };
        if relevant.len() <= MAX_STEPS * scale {
            return relevant;
        }
        let links = self.find_link_steps().take(MAX_ANCHORS);
        let events = links.chain(self.find_deallocation_step()).chain(self.find_mismatch_step());
        let locks = self.is_folded().then(|| self.find_replaced_lock()).flatten();
        let events = events.chain(locks.into_iter().flatten());
        let anchors = anchors.into_iter().rev().take(MAX_ANCHORS).chain(events.map(|it| it.number));
        let (start, before, end) = (CONTEXT.0, CONTEXT.1 * scale, CONTEXT.2 * scale);
        let context = anchors.flat_map(|anchor| relevant.range(..=anchor).rev().take(before));
        let ends = relevant.iter().take(start).chain(relevant.iter().rev().take(end));
        context.chain(ends).copied().collect()
    }

    /// The numbers of the steps that are relevant to the finding, and of the preemptions.
    fn find_relevant_steps(&self) -> (BTreeSet<u64>, Vec<u64>) {
        if self.is_folded() {
            let preemptions = self.trace.iter_steps().filter(|it| it.action == Action::Preempted);
            return (self.select_source_steps(), preemptions.map(|it| it.number).collect());
        }
        let (formatter, focus) = (self.formatter(), self.get_focus_objects());
        let is_runtime_level = self.get_detail_level() == Level::Runtime;
        let shows_reads = self.finding.kind != FindingKind::Leak || self.finding.preemptions > 0;
        let is_focus = |value| matches!(value, Value::Object(id) if focus.contains(&id));
        // The slots that hold a focus object: for all threads, or as last read by one thread.
        let mut holders: FxHashSet<(Slot, Option<ThreadId>)> = FxHashSet::default();
        let (mut relevant, mut anchors) = (BTreeSet::new(), Vec::new());
        // The running thread's last step, and the last relevant step.
        let (mut last, mut last_relevant): (Option<&Step>, Option<&Step>) = (None, None);
        for step in self.trace.iter_steps() {
            let mut is_related =
                focus.is_empty() || step.action.objects().any(|id| focus.contains(&id));
            if let Some((slot, value)) = step.get_store() {
                is_related |=
                    holders.remove(&(slot, None)) | holders.remove(&(slot, Some(step.thread)));
                holders.extend(is_focus(value).then_some((slot, None)));
            } else if let Some((slot, value)) = step.get_load() {
                holders.extend(is_focus(value).then_some((slot, Some(step.thread))));
            }
            if step.action == Action::Preempted {
                anchors.push(step.number);
                // Show where the thread was preempted, unless a relevant step already shows it.
                let has_location = last_relevant.is_some_and(|it| it.thread == step.thread);
                let has_few_preemptions = self.finding.preemptions as usize <= MAX_ANCHORS;
                if has_few_preemptions && (!has_location || is_runtime_level) {
                    relevant.extend(last.filter(|it| it.thread == step.thread).map(|it| it.number));
                }
            } else if formatter.classify(step) <= self.get_detail_level() {
                last = Some(step);
                let is_relevant = match step.action {
                    Action::Access { operation: Operation::Load(_), value: None, .. } => false,
                    Action::Access { operation: Operation::Load(_), .. }
                    | Action::Event(Event::Read(..)) => shows_reads && is_related,
                    Action::Lock(_) | Action::Unlock(_) => is_related || self.finding.threads > 1,
                    _ => is_related,
                };
                if is_relevant {
                    relevant.insert(step.number);
                    last_relevant = last;
                }
            }
        }
        if is_runtime_level {
            let is_call = |it: &&Step| matches!(it.action, Action::Event(Event::Call(call)) if Some(call) == self.last_call());
            let mut steps = self.trace.steps.iter().filter(|it| it.thread == self.finding.thread);
            relevant.extend(steps.rfind(is_call).map(|it| it.number));
        }
        self.find_rejected_step().inspect(|step| _ = relevant.remove(&step.number));
        (relevant, anchors)
    }

    /// The step that the model did not allow, which [`Self::format_failure`] describes.
    pub(crate) fn find_rejected_step(&self) -> Option<&Step> {
        let Detail::Model(divergence) = &self.finding.detail else { return None };
        let Behaviour::Event(event) = divergence.observed else { return None };
        self.trace.steps.iter().rfind(|step| step.action == Action::Event(event))
    }

    /// The statement that the failing thread is in, and whether as its cleanup.
    pub(crate) fn get_location(&self) -> (Span, bool) {
        let last = self.trace.steps.iter().rfind(|step| step.thread == self.finding.thread);
        let span = self.finding.span;
        (span, last.is_some_and(|step| step.is_cleanup() && step.span == span))
    }

    /// The objects that the finding is about.
    pub(crate) fn get_focus_objects(&self) -> BTreeSet<ObjectId> {
        self.finding.object.into_iter().chain(self.leak_path().iter().map(|edge| edge.to)).collect()
    }

    /// Whether the short report leaves out what the user did not write.
    fn is_folded(&self) -> bool {
        self.is_compiled() && self.get_detail_level() == Level::Program
    }

    /// The text of a step's row.
    fn format_row(&self, step: &Step, conflicting: Option<u64>) -> String {
        match (&self.finding.detail, self.finding.object) {
            (&Detail::ConflictingAccess { is_write, .. }, Some(id))
                if conflicting == Some(step.number) =>
            {
                let verb = if is_write { "mutates" } else { "reads" };
                format!("{verb} {}", self.formatter().format_object(id))
            }
            _ => self.formatter().format_step(step),
        }
    }

    pub(crate) fn get_detail_level(&self) -> Level {
        if self.finding.kind == FindingKind::Divergence { Level::Runtime } else { Level::Program }
    }

    pub(crate) fn format_interleaving(&self, style: Style) -> String {
        let (finding, (relevant, anchors)) = (self.finding, self.find_relevant_steps());
        let key = self.limit_steps((relevant.clone(), anchors));
        let conflicting =
            self.find_conflicting_step().filter(|_| self.is_folded()).map(|it| it.number);
        let is_shown = |step: &Step| {
            key.contains(&step.number) || (style.verbose && step.action != Action::Preempted)
        };
        let has_last_step = finding.kind != FindingKind::Leak;
        let shown = self.trace.iter_steps().filter(|step| is_shown(step)).map(|step| step.thread);
        let columns: BTreeSet<_> = shown.chain(has_last_step.then_some(finding.thread)).collect();
        let spans = self.trace.iter_steps().filter(|step| is_shown(step)).map(|step| step.span);
        let numbers =
            spans.chain([finding.span]).filter_map(|it| self.source.format_line_number(it));
        let widths = numbers.filter(|_| self.source.has_several_files());
        let line_width = widths.map(|it| it.chars().count() + 2).fold(MIN_LINE_WIDTH, usize::max);
        if columns.is_empty() && self.is_folded() {
            return String::new();
        }
        let mut table = Table::new(self, style, columns.into_iter().collect(), line_width);
        let mut next_number = 0;
        for step in self.trace.iter_steps() {
            table.elided.1 += step.number - next_number;
            next_number = step.number + 1;
            if is_shown(step) {
                let tone = match step.action {
                    Action::CountMismatch { .. } => Tone::Error,
                    _ if key.contains(&step.number) => Tone::Plain,
                    _ => Tone::Dim,
                };
                let depth = if style.verbose { step.depth.min(8) as usize } else { 0 };
                let text = "  ".repeat(depth) + &self.format_row(step, conflicting);
                table.add_step(step.thread, (step.span, step.is_cleanup()), tone, &text);
                table.update_stop_reason(step);
            } else {
                table.skip_step(step, relevant.contains(&step.number));
            }
        }
        if has_last_step {
            let text = format!("✗ {}", self.format_failure());
            table.add_step(finding.thread, self.get_location(), Tone::Error, &text);
        }
        table.text
    }
}

struct Table<'a> {
    account: &'a Account<'a>,
    style: Style,
    columns: Vec<ThreadId>,
    stride: usize,
    /// The width of the column of line numbers.
    line_width: usize,
    text: String,
    /// The thread and the statement of the last row.
    previous: Option<(ThreadId, (Span, bool))>,
    /// Why that thread stopped, if it has.
    stop_reason: Option<&'static str>,
    /// The steps elided since that row: those at the report's level of detail, and all.
    elided: (u64, u64),
    /// Whether that thread has left that statement since.
    has_left_line: bool,
}

impl<'a> Table<'a> {
    fn new(
        account: &'a Account<'a>,
        style: Style,
        columns: Vec<ThreadId>,
        line_width: usize,
    ) -> Self {
        let stride = (WIDTH / columns.len().saturating_sub(1).max(1)).clamp(11, WIDTH / 2);
        let (text, previous, stop_reason, elided, has_left_line) = Default::default();
        let mut table = Self {
            account,
            style,
            columns,
            stride,
            line_width,
            text,
            previous,
            stop_reason,
            elided,
            has_left_line,
        };
        let names = table.columns.iter().map(|&thread| {
            let name = account.formatter().format_thread(thread);
            let name = if name.len() < stride { name } else { format!("thread {thread}") };
            format!("{name:<stride$}")
        });
        let names: String = if table.has_columns() { names.collect() } else { "thread".into() };
        let header =
            style.paint(Tone::Bold, format!("{:>line_width$}  {}", "line", names.trim_end()));
        table.text = header + "\n";
        table
    }

    fn has_columns(&self) -> bool {
        self.columns.len() <= MAX_COLUMNS
    }

    fn skip_step(&mut self, step: &Step, is_relevant: bool) {
        let account = self.account;
        self.elided.0 += u64::from(match account.is_folded() {
            true => is_relevant,
            false => account.formatter().classify(step) <= account.get_detail_level(),
        });
        self.elided.1 += 1;
        // The same line in the next block or iteration gets its caption again.
        self.has_left_line |= account.is_folded()
            && self.previous.is_some_and(|(thread, (span, _))| {
                thread == step.thread && step.stack.iter().all(|frame| frame.span != span)
            });
        self.update_stop_reason(step);
    }

    fn update_stop_reason(&mut self, step: &Step) {
        if self.previous.is_some_and(|(previous, ..)| previous == step.thread) {
            if step.action == Action::Preempted {
                self.stop_reason = Some("is preempted");
            } else if step.call == Some(Call::ExitThread) {
                self.stop_reason.get_or_insert("ends");
            }
        }
    }

    fn add_step(&mut self, thread: ThreadId, location: (Span, bool), tone: Tone, text: &str) {
        let previous = self.previous.replace((thread, location));
        self.mark_gap(previous.map(|(thread, _)| thread), thread);
        if std::mem::take(&mut self.has_left_line) || previous != self.previous {
            let (source, (span, cleanup)) = (self.account.source, location);
            let caption = source.format_caption(span, cleanup);
            self.add_row(source.format_line_number(span), thread, Tone::Bold, &caption);
        }
        self.add_row(None, thread, tone, &format!("  {text}"));
        (self.elided, self.stop_reason) = ((0, 0), None);
    }

    /// Marks a switch of threads, or the steps that are left out, or both.
    fn mark_gap(&mut self, from: Option<ThreadId>, to: ThreadId) {
        let formatter = self.account.formatter();
        let is_marked = self.elided.0 >= MIN_ELIDED.0 || self.elided.1 >= MIN_ELIDED.1;
        let elided = match self.account.is_folded() {
            true => (self.elided.0 > 0).then(|| format_count(self.elided.0, "more step")),
            false => is_marked.then(|| format_count(self.elided.1, "other step")),
        };
        if let Some(from) = from.filter(|&from| from != to) {
            let reason = self.stop_reason.unwrap_or("waits");
            let tone = if reason == "is preempted" { Tone::Warning } else { Tone::Dim };
            let elided = elided.map_or_else(String::new, |steps| format!(", after {steps}"));
            let (from, to) = (formatter.format_thread(from), formatter.format_thread(to));
            // A queue's worker that has finished its block also waits, which would mislead.
            let switch = match self.stop_reason.is_none() && self.account.is_folded() {
                true => format!("── switch to {to}{elided} ──"),
                false => format!("── {from} {reason}; switch to {to}{elided} ──"),
            };
            let margin = " ".repeat(self.line_width);
            _ = writeln!(self.text, "{margin}  {}", self.style.paint(tone, switch));
        } else if let Some(steps) = elided {
            self.add_row(None, to, Tone::Dim, &format!("  ⋯ {steps}"));
        }
    }

    fn add_row(&mut self, line: Option<String>, thread: ThreadId, tone: Tone, text: &str) {
        let margin = if self.has_columns() {
            let column = self.columns.partition_point(|&other| other < thread);
            format!("{:<1$}", "│", self.stride).repeat(column)
        } else {
            format!("{thread:>6}  ")
        };
        let (line, width) = (line.unwrap_or_default(), self.line_width);
        let margin = self.style.paint(Tone::Dim, format!("{line:>width$}  {margin}"));
        _ = writeln!(self.text, "{margin}{}", self.style.paint(tone, text));
    }
}
