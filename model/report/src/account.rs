//! The full text report of one finding.

use std::fmt::Write;

use annotate_snippets::Level;
use archeck_base::{FindingKind, Heap, Span, Timing};
use archeck_reference::{Behaviour, Call, Divergence, RuntimeFault, Slot, Value};

use crate::source::{Label, Source};
use crate::step_formatter::StepFormatter;
use crate::style::{Style, Tone, format_count, truncate};
use archeck_objc::trace::{Action, Step, Trace};
use archeck_objc::{
    AddressReuse, Detail, Edge, Executable, Finding, Leak, Output, Race, Replay, Runner, Target,
};

/// The maximum number of labelled statements, and of leaks listed in non-verbose output.
const MAX_LISTED: usize = 8;
/// Advice is wrapped at this column.
const WIDTH: usize = 96;

/// A finding with the trace of its execution.
#[derive(Debug)]
pub struct Account<'a> {
    pub(crate) scenario: &'a Executable,
    pub(crate) source: &'a Source,
    pub(crate) finding: &'a Finding,
    pub(crate) trace: Trace,
    pub(crate) races: Vec<Race>,
    output: Output,
    /// Whether the replay ended as the finding's own execution had.
    is_reproduced: bool,
    /// Whether its schedule fails only if something fires before its time.
    needs_early_timers: bool,
}

impl<'a> Account<'a> {
    /// Replays a finding. `source` is the text that the scenario was parsed from.
    pub fn new(
        target: &dyn Target,
        scenario: &'a impl AsRef<Executable>,
        source: &'a Source,
        finding: &'a Finding,
    ) -> Self {
        let runner = Runner::new(target, scenario);
        let Replay { outcome, trace, .. } =
            runner.replay_watching(&finding.schedule, finding.heap, finding.object);
        let is_reproduced = outcome.finding().is_some_and(|other| other.kind == finding.kind);
        let mut punctual = finding.schedule.clone();
        let needs_early_timers = std::mem::take(&mut punctual.variant.timing) != Timing::Punctual
            && (runner.follow(&punctual, finding.heap).finding())
                .is_none_or(|it| it.kind != finding.kind);
        let scenario = scenario.as_ref();
        Self {
            scenario,
            source,
            finding,
            trace,
            races: outcome.races,
            output: outcome.output,
            is_reproduced,
            needs_early_timers,
        }
    }

    /// The verdict, the statements concerned, the interleaving, the count history and the usual fix.
    pub fn text(&self, style: Style) -> String {
        let finding = self.finding;
        let level = Level::ERROR.with_name(Some(finding.kind.name()));
        let title = truncate(&finding.message, 3 * WIDTH);
        let mut text = self.source.render_diagnostic(level, &title, &self.collect_labels(), style);
        let mut section = |title: &str, body: String| {
            if !body.is_empty() {
                _ = write!(text, "\n{}\n{body}", style.paint(Tone::Bold, title));
            }
        };
        let indent = |line: &str| format!("  {}\n", style.paint(Tone::Plain, line));
        if let Some((title, lines)) = self.format_details(style.verbose) {
            section(title, lines.iter().map(|line| indent(line)).collect());
        }
        let stacks = self.format_stacks().into_iter().flat_map(|(title, frames)| {
            std::iter::once(title).chain(frames.into_iter().map(|frame| format!("  {frame}")))
        });
        section("Call stacks", stacks.map(|line| indent(&line)).collect());
        section(&self.format_heading(), self.format_interleaving(style));
        if let Some(object) = finding.object
            && let Some(history) = self.format_history(object, style)
        {
            let suffix = if self.trace.layout.is_some() { "" } else { ", by the model" };
            let name = self.formatter().describe_object(object);
            section(&format!("Count history of {name}{suffix}"), history);
        }
        if let Some(advice) = self.advice() {
            let lines = textwrap::wrap(&advice, WIDTH);
            section("Usual fix", lines.iter().map(|line| indent(line)).collect());
        }
        text
    }

    /// The finding that it explains.
    pub fn get_finding(&self) -> &'a Finding {
        self.finding
    }

    /// What a compiled program printed in the failing execution.
    pub fn get_output(&self) -> &Output {
        &self.output
    }

    pub(crate) fn formatter(&self) -> StepFormatter<'_> {
        StepFormatter { trace: &self.trace, scenario: self.scenario }
    }

    pub(crate) fn format_heading(&self) -> String {
        let finding = self.finding;
        let is_layout_shown = !self.is_compiled() || finding.kind == FindingKind::Divergence;
        let thread_count = finding.threads - usize::from(self.trace.clock_thread.is_some());
        let is_concurrent = !self.is_single_threaded();
        let (reuse, variant) = (finding.heap == Heap::Reuse, finding.schedule.variant);
        let qualifiers = [
            is_concurrent.then(|| format_count(thread_count as u64, "thread")),
            is_concurrent.then(|| format_count(finding.preemptions.into(), "preemption")),
            is_layout_shown
                .then(|| self.trace.layout.map_or("another runtime", |it| it.name).into()),
            reuse.then(|| "freed memory reused".to_owned()),
            variant.address_reuse.map(|AddressReuse { new, old }| {
                let [new, old] = [new, old].map(|id| self.formatter().format_object(id));
                format!("{new} at the address of {old}")
            }),
            (self.scenario.sentinel.unwrap_or(variant.sentinel))
                .then(|| "store sentinel of iOS 26 and later".to_owned()),
            self.needs_early_timers.then(|| match variant.timing {
                Timing::EarlyTimeouts => "a timer or a timeout fires early".to_owned(),
                _ => "a timer fires early".to_owned(),
            }),
            self.scenario.defect.map(|defect| format!("{defect} planted")),
        ];
        let qualifiers = Vec::from_iter(qualifiers.into_iter().flatten()).join(", ");
        let warning = (!self.is_reproduced).then(|| "THIS REPLAY ENDED DIFFERENTLY".to_owned());
        let parts = Some(qualifiers).filter(|it| !it.is_empty()).into_iter().chain(warning);
        let title = if is_concurrent { "Interleaving" } else { "Steps" };
        match Vec::from_iter(parts).join("; ") {
            text if text.is_empty() => title.to_owned(),
            text => format!("{title} ({text})"),
        }
    }

    /// Describes the failing thread's last action.
    pub(crate) fn format_failure(&self) -> String {
        self.describe_misuse().unwrap_or_else(|| truncate(&self.finding.message, WIDTH))
    }

    /// The same, for the kinds that have a shorter wording than the finding's message.
    pub(crate) fn describe_misuse(&self) -> Option<String> {
        let (finding, formatter) = (self.finding, self.formatter());
        let object = finding.object.map_or("it".to_owned(), |id| formatter.format_object(id));
        let is_draining = matches!(self.last_call(), Some(Call::PopPool { .. }));
        Some(match (finding.kind, &finding.detail) {
            (FindingKind::OverRelease, _) if is_draining && self.is_compiled() => {
                format!("releases {object} again, as a pool drains")
            }
            (FindingKind::OverRelease, _) => format!("releases {object} again"),
            (FindingKind::UseAfterFree, _) => format!("uses {object}, which is freed"),
            (FindingKind::UseAfterScope, _) => format!("uses {object}, which is out of scope"),
            (FindingKind::WeakToDeallocating, _) => format!("forms a weak reference to {object}"),
            (FindingKind::SentinelRead, _) => "uses the store sentinel as an object".to_owned(),
            (FindingKind::CollectionRace, _) => format!("races on the contents of {object}"),
            (FindingKind::OutOfBounds, _) => "accesses memory out of bounds".to_owned(),
            (FindingKind::BadFree, _) => "frees a pointer that is not allocated".to_owned(),
            (FindingKind::NullDereference, _) => "dereferences a null pointer".to_owned(),
            (FindingKind::BadUnlock, _) => "unlocks a lock that it does not hold".to_owned(),
            (FindingKind::Crash, _) => "crashes".to_owned(),
            (_, Detail::Deadlock(_)) => "waits for ever".to_owned(),
            (_, Detail::Model(divergence)) => {
                self.format_behaviour(divergence.observed) + ", which the model does not allow"
            }
            _ if !self.is_compiled() => return None,
            (FindingKind::Assertion, _) => "fails this assertion".to_owned(),
            (FindingKind::NilBlockCall, _) => "calls a nil block".to_owned(),
            (FindingKind::MutatedImmutable, _) => "mutates an immutable object".to_owned(),
            (FindingKind::UncaughtException, _) => "throws, and nothing catches it".to_owned(),
            _ => return None,
        })
    }

    /// The statement that failed, and then those that it conflicts with.
    pub fn collect_labels(&self) -> Vec<Label> {
        use FindingKind::{OverRelease, UseAfterFree, UseAfterScope, WeakToDeallocating};
        let (finding, formatter) = (self.finding, self.formatter());
        let mut labels: Vec<Label> = Vec::new();
        if self.is_compiled() && finding.kind != FindingKind::Divergence {
            labels = self.collect_source_labels();
            labels.retain(|label| label.span != Span::default());
            labels.truncate(2 * MAX_LISTED);
            return labels;
        }
        let mut label = |span: Span, text: String| {
            if span != Span::default() && labels.len() < MAX_LISTED {
                labels.push(Label { span, text });
            }
        };
        let by = |thread, action: String| self.attribute(thread, &action);
        match (&finding.detail, finding.kind) {
            (Detail::Deadlock(waiters), _) => {
                let mut waiters = Vec::from_iter(waiters);
                waiters.sort_by_key(|waiter| waiter.thread != finding.thread);
                for waiter in waiters {
                    let action = format!("waits for {}", waiter.waits_for);
                    label(waiter.span, by(waiter.thread, action));
                }
            }
            (&Detail::ConflictingAccess { thread, span, is_write, .. }, _) => {
                label(finding.span, by(finding.thread, self.format_failure()));
                label(span, by(thread, if is_write { "mutates it" } else { "reads it" }.into()));
            }
            (_, FindingKind::SentinelRead) => {
                label(finding.span, by(finding.thread, self.format_failure()));
                if let Some((_, step)) = self.find_sentinel_store() {
                    label(step.span, by(step.thread, "has not finished this store".to_owned()));
                }
            }
            (Detail::Leaks(leaks), _) => {
                label(finding.span, format!("makes {}", formatter.format_object(leaks[0].object)));
                self.find_link_steps().for_each(|it| label(it.span, formatter.format_step(it)));
            }
            (_, OverRelease | UseAfterFree | UseAfterScope | WeakToDeallocating) => {
                label(finding.span, by(finding.thread, self.format_failure()));
                if let Some(step) = self.find_deallocation_step() {
                    let action = match (finding.kind, step.is_cleanup()) {
                        (UseAfterScope, _) => "ends its scope",
                        (_, true) => "gives up its last count, as this scope ends",
                        (_, false) => "gives up its last count",
                    };
                    label(step.span, by(step.thread, action.to_owned()));
                }
            }
            _ => {
                label(finding.span, by(finding.thread, "fails here".to_owned()));
                let is_divergence = finding.kind == FindingKind::Divergence;
                if is_divergence && let Some(step) = self.find_mismatch_step() {
                    label(step.span, by(step.thread, formatter.format_step(step)));
                    return labels;
                }
                let conflicting = self.trace.iter_steps().rev().find(|step| {
                    step.thread != finding.thread
                        && !matches!(step.action, Action::Event(_))
                        && step.action.objects().any(|id| Some(id) == finding.object)
                });
                if let Some(step) = conflicting {
                    label(step.span, by(step.thread, "was the last other to touch it".to_owned()));
                }
            }
        }
        // The main thread's last drain is in no statement.
        let object = finding.object.and_then(|id| self.trace.objects.get_key_value(&id));
        if let Some((id, info)) = object.filter(|_| finding.span == Span::default()) {
            label(info.made, format!("makes {}", formatter.format_object(*id)));
        }
        labels
    }

    /// The slot from which the sentinel was last read, and the step that had put it there.
    pub(crate) fn find_sentinel_store(&self) -> Option<(Slot, &Step)> {
        let is_sentinel = |&(_, value): &(Slot, Value)| value == Value::Sentinel;
        let mut steps = self.trace.iter_steps().rev();
        let read = steps.find_map(|step| step.get_load().filter(is_sentinel))?;
        Some((read.0, steps.find(|step| step.get_store() == Some(read))?))
    }

    /// The steps that stored the first references on a leak's path.
    pub(crate) fn find_link_steps(&self) -> impl Iterator<Item = &Step> {
        self.leak_path().iter().take(MAX_LISTED).filter_map(|edge| self.find_link_step(edge))
    }

    pub(crate) fn find_link_step(&self, edge: &Edge) -> Option<&Step> {
        let is_link = |(slot, value): (Slot, Value)| {
            Some(slot.owner) == edge.from && value == Value::Object(edge.to)
        };
        self.trace.iter_steps().rev().find(|step| step.get_store().is_some_and(is_link))
    }

    pub(crate) fn leak_path(&self) -> &[Edge] {
        if let Detail::Leaks(leaks) = &self.finding.detail { &leaks[0].path } else { &[] }
    }

    /// The title and lines of the section that expands on the finding's message.
    pub(crate) fn format_details(&self, verbose: bool) -> Option<(&'static str, Vec<String>)> {
        let formatter = self.formatter();
        match &self.finding.detail {
            Detail::None | Detail::Machine(_) | Detail::ConflictingAccess { .. } => None,
            Detail::Model(it) => Some(("Runtime against model", self.format_divergence(it))),
            Detail::Leaks(leaks) if leaks.len() == 1 => None,
            Detail::Leaks(leaks) => {
                let listed = leaks.iter().take(if verbose { leaks.len() } else { MAX_LISTED });
                let mut lines = Vec::from_iter(listed.map(|it| self.format_leak(it)));
                let omitted = leaks.len() - lines.len();
                lines.extend((omitted > 0).then(|| format!("⋯ {omitted} more")));
                Some(("Leaks", lines))
            }
            Detail::Deadlock(_) if self.is_compiled() => None,
            Detail::Deadlock(waiters) => {
                let lines = waiters.iter().map(|waiter| {
                    let thread = formatter.format_thread(waiter.thread);
                    let line = self.format_line(waiter.span);
                    format!("{thread} waits {line} for {}", waiter.waits_for)
                });
                Some(("Waiting", lines.collect()))
            }
        }
    }

    fn format_leak(&self, leak: &Leak) -> String {
        let made = self.trace.objects.get(&leak.object).map(|it| it.made).unwrap_or_default();
        format!("{}: {} (made {})", leak.cause.name(), leak.description, self.format_line(made))
    }

    fn format_line(&self, span: Span) -> String {
        format!("at {}", self.source.describe_line(span).as_deref().unwrap_or("the end"))
    }

    fn format_divergence(&self, divergence: &Divergence) -> Vec<String> {
        let call = self.last_call().map(|call| self.formatter().format_signature(call));
        let mut lines = Vec::from_iter(call.map(|call| format!("in the call        {call}")));
        lines.push(format!("the runtime        {}", self.format_behaviour(divergence.observed)));
        let mut allowed = divergence.allowed.iter().map(|&it| self.format_behaviour(it));
        let first = allowed.next().unwrap_or("does nothing yet: it waits".to_owned());
        lines.push(format!("a correct runtime  {first}"));
        lines.extend(allowed.take(MAX_LISTED).map(|other| format!("                or {other}")));
        lines
    }

    pub(crate) fn last_call(&self) -> Option<Call> {
        self.trace.steps.iter().rfind(|step| step.thread == self.finding.thread)?.call
    }

    fn format_behaviour(&self, behaviour: Behaviour) -> String {
        match behaviour {
            Behaviour::Event(event) => self.formatter().format_event(event, self.last_call()),
            Behaviour::Fault(RuntimeFault::TouchedDead(id)) => {
                format!("crashes on {}, which is gone", self.formatter().format_object(id))
            }
            Behaviour::Fault(RuntimeFault::TouchedWild) => "crashes on a wild pointer".to_owned(),
            Behaviour::Fault(RuntimeFault::TrappedWeakStore) => "traps the weak store".to_owned(),
            Behaviour::Fault(RuntimeFault::TrappedPoolPop) => "traps the pool's token".to_owned(),
            Behaviour::Fault(RuntimeFault::Other) => "crashes".to_owned(),
        }
    }
}
