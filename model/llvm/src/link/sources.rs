//! The source files of a program, laid end to end so that one span can point into any of them.

use archeck_base::Span;
use archeck_ir::{Metadata, MetadataId, Module};
use rustc_hash::FxHashMap;

use super::debug_info::Node;

/// The most lines that are made up for a file that cannot be read.
const MAX_PLACEHOLDER_LINES: u32 = 1 << 20;
const PLACEHOLDER_LINE: &str = "(no source)\n";

#[derive(Clone, Debug)]
pub struct SourceFile {
    /// Its path, as reports show it.
    pub name: String,
    pub text: String,
    /// The offset that spans give its first byte. The first file's is 1, and a byte separates files.
    pub start: u32,
}

type Reader<'a> = dyn Fn(&str, &str) -> Option<(String, Option<String>)> + 'a;

pub struct Sources<'a> {
    read_file: Box<Reader<'a>>,
    /// Each with the span of each of its lines, without the white space around it.
    files: Vec<(SourceFile, Vec<Span>)>,
    /// The index of the file for each module's `DIFile`.
    indexes: FxHashMap<(usize, MetadataId), Option<usize>>,
}

impl<'a> Sources<'a> {
    /// Given the directory and the file name in debug information, `read_file` gives the name to show
    /// and the text, if that can be read. For a file whose frames are to be folded it gives nothing.
    pub fn new(read_file: impl Fn(&str, &str) -> Option<(String, Option<String>)> + 'a) -> Self {
        Self { read_file: Box::new(read_file), files: Vec::new(), indexes: FxHashMap::default() }
    }

    pub(super) fn into_files(self) -> Vec<SourceFile> {
        self.files.into_iter().map(|(file, _)| file).collect()
    }

    /// The line of a location or a subprogram in the module with this index.
    pub(super) fn find_span(
        &mut self,
        index: usize,
        module: &Module,
        node: Node<'_>,
    ) -> Option<Span> {
        let line = node.get_integer("line").checked_sub(1)?;
        let file = node.get_node("file").or_else(|| node.get_node("scope")?.get_node("file"))?;
        let key = (index, file.id?);
        let file = self.indexes.get(&key).copied().unwrap_or_else(|| {
            let file = self.add_file(module, file);
            self.indexes.insert(key, file);
            file
        });
        let lines = &self.files[file?].1;
        lines.get(line as usize).or(lines.last()).copied()
    }

    pub(super) fn get_text(&self, span: Span) -> &str {
        let index = self.files.partition_point(|(file, _)| file.start <= span.start).checked_sub(1);
        index.map(|it| &self.files[it].0).map_or("", |it| {
            &it.text[(span.start - it.start) as usize..(span.end - it.start) as usize]
        })
    }

    fn add_file(&mut self, module: &Module, node: Node<'_>) -> Option<usize> {
        let (name, text) =
            (self.read_file)(node.get_text("directory").unwrap_or(""), node.get_text("filename")?)?;
        if let Some(index) = self.files.iter().position(|(file, _)| file.name == name) {
            return Some(index);
        }
        // Clang ends a line at a carriage return too. Replacing it keeps every offset.
        let text = text.map_or_else(
            || create_placeholder(module),
            |it| it.replace("\r\n", " \n").replace('\r', "\n"),
        );
        let start =
            self.files.last().map_or(1, |(file, _)| file.start + file.text.len() as u32 + 1);
        start.checked_add(text.len().try_into().ok()?)?.checked_add(1)?;
        let mut offset = start;
        let create_span = |line: &str| {
            let content =
                line.trim_start_matches(|it: char| it.is_whitespace() || it == '\u{feff}');
            let start =
                offset + if content.is_empty() { 0 } else { (line.len() - content.len()) as u32 };
            offset += line.len() as u32;
            Span { start, end: start + content.trim_end().len() as u32 }
        };
        let lines = text.split_inclusive('\n').map(create_span).collect();
        self.files.push((SourceFile { name, text, start }, lines));
        Some(self.files.len() - 1)
    }
}

fn create_placeholder(module: &Module) -> String {
    let get_line = |node: &Metadata| {
        if let Some(&Metadata::Integer(line)) = node.get_field("line") { line as u32 } else { 0 }
    };
    PLACEHOLDER_LINE.repeat(
        module.metadata.values().map(get_line).max().unwrap_or(0).min(MAX_PLACEHOLDER_LINES)
            as usize,
    )
}
