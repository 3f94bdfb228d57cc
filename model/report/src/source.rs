//! A program's text, and quotations from it.

use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use archeck_base::{Error, Span};

use crate::style::{Style, sanitize, truncate};

/// The maximum number of characters of a statement that a table quotes.
const MAX_QUOTE_LENGTH: usize = 48;
/// The same for a compiled program, whose spans are whole lines.
const MAX_LINE_QUOTE_LENGTH: usize = 100;
/// The width to which a compiled program's labelled lines are cut.
const MAX_SNIPPET_WIDTH: usize = 260;

/// A scenario's text or a compiled program's files, and the name that reports give it.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    /// The files, laid end to end.
    text: String,
    line_starts: Vec<u32>,
    files: Vec<File>,
    is_compiled: bool,
}

#[derive(Clone, Debug)]
struct File {
    name: String,
    /// Its range in [`Source::text`].
    range: Range<usize>,
}

/// A statement's span, and the annotation to print under it.
#[derive(Clone, Debug)]
pub struct Label {
    /// The statement.
    pub span: Span,
    /// The annotation.
    pub text: String,
}

impl Source {
    /// `name` is usually a path.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let (name, text): (String, String) = (name.into(), text.into());
        let ends = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let line_starts = std::iter::once(0).chain(ends).collect();
        let files = vec![File { name: name.clone(), range: 0..text.len() }];
        Self { name, text, line_starts, files, is_compiled: false }
    }

    /// A compiled program's files in order: each one's name, text, and the offset of its first byte.
    pub fn from_files<'a>(
        name: impl Into<String>,
        files: impl IntoIterator<Item = (&'a str, &'a str, u32)>,
    ) -> Self {
        let mut all_text = String::new();
        let files = files.into_iter().map(|(name, text, start)| {
            all_text += &"\n".repeat((start as usize).saturating_sub(all_text.len()));
            all_text += text;
            File { name: name.to_owned(), range: all_text.len() - text.len()..all_text.len() }
        });
        let files: Vec<_> = files.collect();
        let source = Self { is_compiled: true, ..Self::new(name, all_text) };
        // IR without debug information names no files.
        if files.is_empty() { source } else { Self { files, ..source } }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The line and the column at which a span starts in its file, each from 1.
    pub fn position(&self, span: Span) -> (usize, usize) {
        let line = self.count_lines(span.start as usize);
        let before = self.text.get(self.line_starts[line - 1] as usize..span.start as usize);
        let column = before.unwrap_or_default().trim_start_matches('\u{feff}').chars().count() + 1;
        ((line + 1).saturating_sub(self.count_lines(self.get_file(span).range.start)), column)
    }

    /// The name of the file that `span` is in.
    pub fn get_file_name(&self, span: Span) -> &str {
        &self.get_file(span).name
    }

    /// The text of `span`.
    pub fn get_text(&self, span: Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// An error in the text, with its file, line, column and source line.
    pub fn error(&self, error: &Error, style: Style) -> String {
        let label = Label { span: error.span, text: error.help.clone().unwrap_or_default() };
        self.render_diagnostic(Level::ERROR, &error.message, &[label], style)
    }

    fn get_file(&self, span: Span) -> &File {
        let count = self.files.partition_point(|it| it.range.start <= span.start as usize);
        &self.files[count.saturating_sub(1)]
    }

    /// The number of lines that start at or before `offset`.
    fn count_lines(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start as usize <= offset)
    }

    pub(crate) fn has_several_files(&self) -> bool {
        self.files.len() > 1
    }

    /// A statement's line in all the files together. The main thread's start and end have none.
    pub(crate) fn find_line(&self, span: Span) -> Option<usize> {
        (span != Span::default()).then(|| self.count_lines(span.start as usize))
    }

    /// The span of such a line without its end, unless it only separates two files.
    pub(crate) fn find_line_span(&self, line: usize) -> Option<Span> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        let length = self.text[start as usize..].lines().next()?.len();
        let span = Span { start, end: start + length as u32 };
        self.get_file(span).range.contains(&(start as usize)).then_some(span)
    }

    /// A statement's line number, as in `12`, or `Cache.m:12` if there are several files.
    pub(crate) fn format_line_number(&self, span: Span) -> Option<String> {
        let line = self.find_line(span).map(|_| self.position(span).0)?;
        if !self.has_several_files() {
            return Some(line.to_string());
        }
        let path = self.get_file_name(span);
        let name = Path::new(path).file_name().and_then(|it| it.to_str()).unwrap_or(path);
        let matches = self.files.iter().filter(|it| Path::new(&it.name).ends_with(name));
        Some(format!("{}:{line}", if matches.count() > 1 { path } else { name }))
    }

    /// The same in a sentence, as in `line 12` or `Cache.m:12`.
    pub(crate) fn describe_line(&self, span: Span) -> Option<String> {
        let prefix = if self.has_several_files() { "" } else { "line " };
        self.format_line_number(span).map(|number| format!("{prefix}{number}"))
    }

    /// The beginning of a statement.
    pub(crate) fn quote(&self, span: Span) -> String {
        let max_length = if self.is_compiled { MAX_LINE_QUOTE_LENGTH } else { MAX_QUOTE_LENGTH };
        let quote = truncate(self.get_text(span), max_length);
        quote.lines().next().unwrap_or_default().trim_end().to_owned()
    }

    /// What a thread is doing in a statement: running it, or cleaning up after it.
    pub(crate) fn format_caption(&self, span: Span, cleanup: bool) -> String {
        match self.find_line(span) {
            None => "(the main thread's start or end)".to_owned(),
            Some(_) if cleanup => format!("(the end of `{}`)", self.quote(span)),
            Some(_) => self.quote(span),
        }
    }

    /// A title over the labelled statements, of which the first is the main one.
    pub(crate) fn render_diagnostic(
        &self,
        level: Level<'_>,
        title: &str,
        labels: &[Label],
        style: Style,
    ) -> String {
        let mut files: Vec<(&File, String)> = Vec::new();
        for file in labels.iter().map(|label| self.get_file(label.span)) {
            if !files.iter().any(|(known, _)| known.range == file.range) {
                // A byte-order mark does not occupy a column.
                let text = &self.text[file.range.clone()];
                files.push((file, sanitize(text.strip_prefix('\u{feff}').unwrap_or(text))));
            }
        }
        let snippets = files.iter().map(|(file, sanitized)| {
            let adjust =
                |offset| (offset as usize).saturating_sub(file.range.end - sanitized.len());
            let labels = labels.iter().enumerate();
            let labels = labels.filter(|(_, label)| self.get_file(label.span).range == file.range);
            let annotations = labels.map(|(index, label)| {
                let start = adjust(label.span.start).min(sanitized.len());
                let statement = sanitized.get(start..adjust(label.span.end)).unwrap_or_default();
                let length = statement.lines().next().map_or(0, str::len);
                let kind =
                    if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                let text = Some(sanitize(&label.text)).filter(|text| !text.is_empty());
                kind.span(start..start + length).label(text)
            });
            let name = Style::default().paint(super::Tone::Plain, &file.name);
            Snippet::source(sanitized).path(name).annotations(annotations)
        });
        let group = Group::with_title(level.primary_title(sanitize(title))).elements(snippets);
        let renderer = if style.color { Renderer::styled() } else { Renderer::plain() };
        let renderer =
            if self.is_compiled { renderer.term_width(MAX_SNIPPET_WIDTH) } else { renderer };
        renderer.render(&[group]) + "\n"
    }
}
