//! Recognizes the steps that the compiler or a library added to the user's code.

use archeck_base::{AccessOrigin, Span};
use archeck_objc::trace::{Action, ObjectKind, Step};
use archeck_reference::{Call, Callback, Event, ObjectId, ThreadId, Value};
use rustc_hash::FxHashSet;

use crate::Account;

impl Account<'_> {
    pub(crate) fn is_compiled(&self) -> bool {
        self.scenario.source.is_some()
    }

    pub(crate) fn has_kind(&self, id: ObjectId, kind: ObjectKind) -> bool {
        self.trace.objects.get(&id).is_some_and(|it| it.kind == kind)
    }

    /// Whether only the main thread ran the program's code.
    pub(crate) fn is_single_threaded(&self) -> bool {
        self.finding.threads - usize::from(self.trace.clock_thread.is_some()) <= 1
    }

    /// Prefixes `action` with its thread, if there are several.
    pub(crate) fn attribute(&self, thread: ThreadId, action: &str) -> String {
        match self.is_single_threaded() {
            true => action.to_owned(),
            false => format!("{} {action}", self.formatter().format_thread(thread)),
        }
    }

    /// Whether `span` is a compiled program's closing brace, where ARC releases the locals.
    pub(crate) fn is_scope_end(&self, span: Span) -> bool {
        self.is_compiled() && self.source.get_text(span).starts_with('}')
    }

    /// Whether the line after `span` is a function's closing brace.
    fn is_last_statement(&self, span: Span) -> bool {
        let next =
            self.source.find_line(span).and_then(|line| self.source.find_line_span(line + 1));
        next.is_some_and(|it| self.is_scope_end(it))
    }

    /// Whether `step` only maintains a block, a temporary or a library's own state.
    pub(crate) fn is_bookkeeping(&self, step: &Step) -> bool {
        let is_capture = |owner| self.has_kind(owner, ObjectKind::Block);
        let is_internal = |id| self.trace.objects.get(&id).is_some_and(|it| it.is_library_internal);
        let is_in_helper =
            matches!(step.callback, Some(Callback::CopyHelper { .. } | Callback::DisposeHelper(_)));
        Some(step.thread) == self.trace.clock_thread
            || match step.action {
                Action::Event(Event::Use(_) | Event::ScopeEnded(_)) => true,
                Action::Event(Event::Enter(Callback::CopyHelper { .. })) => true,
                Action::Event(Event::Call(Call::Autorelease(_))) | Action::Count { .. } => {
                    step.origin != AccessOrigin::ManualCount
                }
                Action::Scalar { owner, .. } => is_capture(owner) || is_internal(owner),
                Action::Enqueue(..) => false,
                Action::Lock(_) | Action::Unlock(_) if step.stack.is_empty() => true,
                Action::EarlyReturn => self.is_last_statement(step.span),
                Action::Spawn(thread) => {
                    Some(thread) == self.trace.clock_thread
                        || self.formatter().format_thread(thread).ends_with("queue)")
                }
                _ => {
                    let access = step.get_store().or(step.get_load());
                    step.action.objects().any(is_internal)
                        || access.is_some_and(|(slot, value)| {
                            let is_zeroing = value == Value::Nil
                                && matches!(step.call, Some(Call::Dispose { .. }));
                            !is_zeroing
                                && (is_in_helper
                                    || is_capture(slot.owner)
                                    || self.is_scope_end(step.span))
                        })
                }
            }
    }

    /// The numbers of the adjacent retains and releases of `id` that ARC added for a parameter, a
    /// temporary or a result. Without them, every other count is unchanged.
    pub(crate) fn find_balanced_counts(&self, id: ObjectId) -> FxHashSet<u64> {
        let is_pair = |retain: &Step, release: &Step| {
            let line = self.source.get_text(retain.span);
            let get_function = |step: &Step| step.stack.first().map(|it| it.function.clone());
            (retain.thread, retain.stack.len(), get_function(retain))
                == (release.thread, release.stack.len(), get_function(release))
                && (retain.span == release.span
                    || line.ends_with('{')
                    || line.starts_with("return"))
                && ![retain, release].iter().any(|it| it.origin == AccessOrigin::ManualCount)
        };
        let (mut retains, mut balanced) = (Vec::<&Step>::new(), FxHashSet::default());
        for step in self.trace.iter_steps() {
            match step.action {
                Action::Count { object, from, to } if object == id && to > from => {
                    retains.push(step)
                }
                Action::Count { object, .. } if object == id => match retains.pop() {
                    Some(retain) if is_pair(retain, step) => {
                        balanced.extend([retain.number, step.number]);
                    }
                    _ => retains.clear(),
                },
                _ => {}
            }
        }
        balanced
    }
}
