//! One self-contained page for stepping through findings.

use std::collections::BTreeSet;

use archeck_base::{FindingKind, Span};
use serde_json::{Value as Json, json};

use crate::explain::list_isa_fields;
use crate::state_tables::{StateTables, object_key};
use crate::style::{Style, truncate};
use crate::{Account, sanitize};
use archeck_objc::trace::Action;

/// How every page starts.
pub const PAGE_START: &str = "<!doctype html>\n<!-- archeck report -->\n";
/// The page lists the key steps, and this many of the last ones.
const MAX_STEPS: u64 = 3000;
/// It shows a whole file of this many lines, and of a longer one the lines that those steps are in.
const MAX_LINES: usize = 400;
/// A compiled program also shows this many lines before and after each of those.
const CONTEXT_LINES: usize = 3;
const MAX_LINE_LENGTH: usize = 200;

/// One entry of a page: a verdict, with a trace if it has a finding.
#[derive(Clone, Debug)]
pub struct Chapter(Json);

impl Chapter {
    /// `details` qualify the headline, as the coverage does.
    pub fn new(headline: &str, details: &[String], account: Option<&Account<'_>>) -> Self {
        let finding = account.map(Account::to_json);
        Self(json!({ "headline": headline, "details": details, "finding": finding }))
    }
}

/// A page that loads nothing else. Users' text reaches it only as JSON, which it shows as text.
pub fn page(chapters: &[Chapter]) -> String {
    let data: Json = chapters.iter().map(|chapter| chapter.0.clone()).collect();
    format!(
        "{PAGE_START}{}<style>\n{}</style>\n\
         <script type=\"application/json\" id=\"data\">{}</script>\n<script>\n{}{}</script>\n",
        include_str!("page/body.html"),
        include_str!("page/style.css"),
        data.to_string().replace('<', "\\u003c"),
        include_str!("page/graph.js"),
        include_str!("page/main.js"),
    )
}

impl Account<'_> {
    fn to_json(&self) -> Json {
        let steps = self.serialize_steps();
        let fields = self.trace.layout.map(list_isa_fields).unwrap_or_default().into_iter().rev();
        let fields =
            fields.map(|it| json!([it.name, it.mask.trailing_zeros(), it.mask.count_ones()]));
        let history = self.finding.object.and_then(|it| self.format_history(it, Style::default()));
        json!({
            "kind": self.finding.kind.name(),
            "message": self.finding.message,
            "heading": self.format_heading(),
            "explanation": self.format_details(false),
            "advice": self.advice(),
            "history": history,
            "threads": self.trace.threads,
            "focus": self.finding.object.map(object_key),
            "fields": fields.collect::<Json>(),
            "dropped": self.trace.dropped,
            "lines": self.serialize_lines(&steps),
            "stacks": self.format_stacks(),
            "steps": steps,
        })
    }

    fn serialize_steps(&self) -> Vec<Json> {
        let (formatter, source) = (self.formatter(), self.source);
        let key_steps = self.select_key_steps();
        let end = self.trace.dropped + self.trace.steps.len() as u64;
        let (mut tables, mut steps) = (StateTables::new(formatter), Vec::<Json>::new());
        let row = |thread, location: (Span, bool), text: String, tables: &mut StateTables<'_>| {
            let (span, cleanup) = location;
            let (line, statement) = (source.find_line(span), source.format_caption(span, cleanup));
            json!({ "thread": thread, "line": line, "location": source.format_line_number(span), "statement": statement, "text": text, "changes": tables.take_changes() })
        };
        for step in self.trace.iter_steps() {
            tables.apply(step);
            let is_key = key_steps.contains(&step.number);
            if is_key || step.number + MAX_STEPS >= end {
                let text = formatter.format_step(step);
                let mut row = row(step.thread, (step.span, step.is_cleanup()), text, &mut tables);
                (row["key"], row["depth"]) = (is_key.into(), step.depth.into());
                row["preempted"] = (step.action == Action::Preempted).into();
                row["object"] = step.action.objects().last().map(object_key).into();
                steps.push(row);
            }
        }
        let (thread, location, text) = match self.finding.kind {
            FindingKind::Leak => (0, Default::default(), "the audit finds leaks".into()),
            _ => (self.finding.thread, self.get_location(), self.format_failure()),
        };
        let mut last = row(thread, location, text, &mut tables);
        (last["key"], last["fault"]) = (true.into(), true.into());
        steps.push(last);
        steps
    }

    /// Each source line's key, text and number, and the file's name where one of several starts.
    fn serialize_lines(&self, steps: &[Json]) -> Json {
        let source = self.source;
        let context = if self.is_compiled() { CONTEXT_LINES } else { 0 };
        let labelled = self.collect_labels().into_iter().filter_map(|it| source.find_line(it.span));
        let visited = steps.iter().filter_map(|step| Some(step["line"].as_u64()? as usize));
        let nearby =
            visited.chain(labelled).flat_map(|it| it.saturating_sub(context)..=it + context);
        let mut last_file = None;
        let lines = BTreeSet::from_iter((1..=MAX_LINES).chain(nearby)).into_iter();
        let lines = lines.filter_map(|key| {
            let span = source.find_line_span(key)?;
            let text = sanitize(&truncate(source.get_text(span), MAX_LINE_LENGTH));
            let file = Some(source.get_file_name(span)).filter(|_| source.has_several_files());
            let heading = file.filter(|&it| last_file.replace(it) != Some(it));
            Some(json!([key, text, source.position(span).0, heading.map(sanitize)]))
        });
        lines.collect()
    }
}
