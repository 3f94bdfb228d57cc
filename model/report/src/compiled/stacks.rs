//! The call stacks of a compiled program.

use annotate_snippets::Level;
use archeck_base::FindingKind;
use archeck_objc::trace::ObjectKind;
use archeck_objc::{Detail, StackFrame, Unsupported};

use crate::Account;
use crate::source::{Label, Source};
use crate::style::{Style, Tone, format_count};

/// A longer stack shows this many of its innermost frames.
const MAX_FRAMES: usize = 12;
/// The same for a stack on one line.
const MAX_INLINE_FRAMES: usize = 4;
/// The maximum number of waiting threads whose stacks are shown.
const MAX_WAITERS: usize = 8;

impl Account<'_> {
    /// The calls that allocated the finding's object, in a compiled program.
    pub fn find_allocation_stack(&self) -> Option<&[StackFrame]> {
        Some(&*self.trace.objects.get(&self.finding.object?)?.stack).filter(|it| !it.is_empty())
    }

    /// The calls that ended that object's lifetime.
    pub fn find_release_stack(&self) -> Option<&[StackFrame]> {
        Some(&*self.find_deallocation_step()?.stack).filter(|it| !it.is_empty())
    }

    /// The title and the lines of each stack that explains the finding.
    pub(crate) fn format_stacks(&self) -> Vec<(String, Vec<String>)> {
        let (finding, formatter) = (self.finding, self.formatter());
        let on = |thread| match self.is_single_threaded() {
            true => String::new(),
            false => format!(" on {}", formatter.format_thread(thread)),
        };
        let mut stacks: Vec<(String, &[StackFrame])> = Vec::new();
        match &finding.detail {
            Detail::Leaks(_) => {}
            Detail::Deadlock(waiters) => {
                let waiters = waiters.iter().filter(|it| !it.stack.is_empty()).take(MAX_WAITERS);
                stacks.extend(waiters.map(|it| (format!("Waiting{}", on(it.thread)), &*it.stack)));
            }
            _ => stacks.push((format!("Fault{}", on(finding.thread)), &finding.stack)),
        }
        if let Detail::ConflictingAccess { thread, stack, is_write, .. } = &finding.detail {
            let access = if *is_write { "mutation" } else { "read" };
            stacks.push((format!("Conflicting {access}{}", on(*thread)), stack));
        }
        if let Some(id) = finding.object.filter(|_| self.is_about_object()) {
            let object = formatter.format_object(id);
            if let Some(step) = self.find_deallocation_step() {
                let event = match finding.kind {
                    FindingKind::UseAfterScope => "End of the scope",
                    _ if self.has_kind(id, ObjectKind::Memory) => "Deallocation",
                    _ => "Last release",
                };
                stacks.push((format!("{event} of {object}{}", on(step.thread)), &step.stack));
            }
            let title = format!("Allocation of {object}{}", on(id.thread));
            stacks.extend(self.find_allocation_stack().map(|stack| (title, stack)));
        }
        stacks.retain(|(_, stack)| !stack.is_empty());
        let labels = self.collect_labels();
        let format = |(title, stack)| (title, format_stack(stack, self.source, &labels));
        stacks.into_iter().map(format).collect()
    }
}

/// One line for each frame: its location, its function, and its text unless `labels` show that.
fn format_stack(stack: &[StackFrame], source: &Source, labels: &[Label]) -> Vec<String> {
    let frames = &stack[..stack.len().min(MAX_FRAMES)];
    let locations =
        Vec::from_iter(frames.iter().map(|it| source.describe_line(it.span).unwrap_or_default()));
    let location_width = locations.iter().map(|it| it.chars().count()).max().unwrap_or(0);
    let function_width = frames.iter().map(|it| it.function.chars().count()).max().unwrap_or(0);
    let lines = frames.iter().zip(&locations).map(|(StackFrame { span, function }, location)| {
        let is_shown = labels.iter().any(|label| label.span == *span);
        let text = if is_shown { String::new() } else { source.quote(*span) };
        format!("{location:<location_width$}  {function:<function_width$}  {text}")
            .trim_end()
            .into()
    });
    let omitted = (stack.len() - frames.len()) as u64;
    lines
        .chain((omitted > 0).then(|| format!("⋯ {}", format_count(omitted, "more frame"))))
        .collect()
}

/// A stack on one line, as in `-[Cache clear] (line 12) ← main (line 30)`.
pub(crate) fn format_inline_stack(stack: &[StackFrame], source: &Source) -> String {
    let frames = stack.iter().take(MAX_INLINE_FRAMES).map(|frame| {
        format!("{} ({})", frame.function, source.describe_line(frame.span).unwrap_or_default())
    });
    let ellipsis = (stack.len() > MAX_INLINE_FRAMES).then(|| "⋯".to_owned());
    Vec::from_iter(frames.chain(ellipsis)).join(" ← ")
}

/// What a program reached and the checker does not model, with the calling line and its stack.
pub fn format_unsupported(unsupported: &Unsupported, source: &Source, style: Style) -> String {
    let Unsupported { name, stack } = unsupported;
    let label = stack.first().map(|it| Label { span: it.span, text: "reached here".into() });
    let level = Level::WARNING.with_name(Some("unsupported"));
    let mut text = source.render_diagnostic(level, name, label.as_slice(), style);
    text.extend(label.as_ref().map(|_| format!("\n{}\n", style.paint(Tone::Bold, "Call stack"))));
    let lines = format_stack(stack, source, label.as_slice()).into_iter();
    text.extend(lines.map(|line| format!("  {}\n", style.paint(Tone::Plain, line))));
    text
}
