//! The `.failure` file, which replays a finding in source files.
//!
//! Each line is a key and its values, which are words or JSON strings. Paths are relative to the file.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use archeck_base::{Error, FindingKind, Heap, Name, Span, quote};
use archeck_objc::Schedule;

use crate::compiler::{CompileOptions, Unit};
use crate::directives::{get_span, parse_kind};
use crate::files::{format_argument, make_relative, read_text};
use crate::flags::Flag;
use crate::options::SourceOptions;

pub const EXTENSION: &str = "failure";
const HEADER: &str = "archeck failure";
const VERSION: &str = "v1";

/// What a program was built from.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    pub main_file: PathBuf,
    /// The name of the test in it, if it has no `main`.
    pub test: Option<String>,
    /// The directories and files of that test's suite.
    pub suite: Vec<PathBuf>,
    pub options: SourceOptions,
    /// The content hash of each of the user's files.
    pub hashes: Vec<(PathBuf, String)>,
    /// The compiler's description of itself. It is compared, and never run.
    pub producer: String,
}

#[derive(Clone, Debug)]
pub struct SavedFailure {
    pub inputs: Inputs,
    pub kind: FindingKind,
    pub heap: Heap,
    pub schedule: Schedule,
}

/// Whether `text` starts as a saved failure of a source program does.
pub fn is_saved_failure(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').starts_with(HEADER)
}

/// The flags in `arguments`, if the allowlist has all of them.
pub fn parse_allowed_flags(arguments: &[String], directory: &Path) -> Option<Vec<Flag>> {
    Flag::parse_all(arguments, directory).into_iter().collect()
}

impl Inputs {
    /// `units` starts with the main file's.
    pub fn new(units: &[&Unit], options: SourceOptions) -> Self {
        let mut paths = Vec::from_iter(units.iter().flat_map(|unit| &unit.dependencies));
        paths.sort();
        paths.dedup();
        let hashes = paths.into_iter().filter_map(|it| Some((it.clone(), hash_file(it)?)));
        let producer = units[0].ir.split("producer: \"").nth(1).and_then(|it| it.split('"').next());
        Self {
            main_file: units[0].path.clone(),
            options,
            hashes: hashes.collect(),
            producer: producer.unwrap_or_default().to_owned(),
            ..Self::default()
        }
    }

    /// One sentence for each difference between these inputs and the `current` ones.
    pub fn list_changes(&self, current: &Self) -> Vec<String> {
        let changed =
            self.hashes.iter().filter(|(path, hash)| hash_file(path).as_ref() != Some(hash));
        let mut changes = Vec::from_iter(changed.map(|(path, _)| {
            format!("{} has changed since the failure was saved", path.display())
        }));
        let (old, new) = (&self.producer, &current.producer);
        changes
            .extend((old != new).then(|| format!("the compiler was `{old}`, and is now `{new}`")));
        changes
    }
}

/// A checkout that converts line ends keeps the hash.
fn hash_file(path: &Path) -> Option<String> {
    let text = read_text(path).ok()?.replace("\r\n", "\n");
    Some(format!("{:016x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes())))
}

impl SavedFailure {
    /// The text of a file in `directory`.
    pub fn format(&self, directory: &Path) -> String {
        let Inputs { main_file, test, suite, options, hashes, producer } = &self.inputs;
        let CompileOptions { arguments, link, compile_commands, .. } = &options.compile;
        let format_path = |path: &Path| format_argument(&make_relative(path, directory));
        let arguments = parse_allowed_flags(arguments, Path::new("")).map_or_else(
            || arguments.clone(),
            |flags| flags.iter().flat_map(|flag| flag.to_words(format_path)).collect(),
        );
        let mut lines = vec![("main", vec![format_path(main_file)])];
        lines.extend(test.iter().map(|name| ("test", vec![name.clone()])));
        lines.extend(suite.iter().map(|path| ("suite", vec![format_path(path)])));
        lines.extend(link.iter().map(|path| ("link", vec![format_path(path)])));
        lines.extend(compile_commands.iter().map(|it| ("compile-commands", vec![format_path(it)])));
        lines.extend((!arguments.is_empty()).then_some(("arguments", arguments)));
        lines.extend(options.timing.map(|timing| ("timing", vec![timing.to_string()])));
        let format_switch = |is_on| if is_on { "on" } else { "off" }.to_owned();
        lines.extend(options.sentinel.map(|is_on| ("sentinel", vec![format_switch(is_on)])));
        lines.push(("producer", vec![producer.clone()]));
        lines.extend(
            hashes.iter().map(|(path, hash)| ("source", vec![hash.clone(), format_path(path)])),
        );
        lines.push(("expect", vec![self.kind.to_string()]));
        lines.push(("heap", vec![self.heap.to_string()]));
        let lines = lines.iter().map(|(key, values)| {
            format!("{key} {}\n", Vec::from_iter(values.iter().map(|it| quote_value(it))).join(" "))
        });
        let schedule = Vec::from_iter(self.schedule.to_words().iter().map(Name::to_string));
        format!("{HEADER} {VERSION}\n{}schedule {}\n", String::from_iter(lines), schedule.join(" "))
    }

    /// Parses the text of a file in `directory`. The arguments are returned as they were written.
    pub fn parse(text: &str, directory: &Path) -> Result<Self, Error> {
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let header = lines.next().unwrap_or(text);
        if header != format!("{HEADER} {VERSION}") {
            let message =
                format!("expected `{HEADER} {VERSION}`, the format that this archeck reads");
            return Err(Error::new(get_span(text, header), message));
        }
        let resolve = |path: &str| make_relative(&directory.join(path), Path::new("."));
        let (mut inputs, mut heap) = (Inputs::default(), Heap::default());
        let (mut main_file, mut kind, mut schedule) = (None, None, None);
        for line in lines.filter(|line| !line.is_empty()) {
            let span = get_span(text, line);
            let words =
                split_values(line).ok_or_else(|| Error::new(span, "invalid quoted string"))?;
            let options = &mut inputs.options;
            match Vec::from_iter(words.iter().map(String::as_str))[..] {
                ["main", path] => main_file = Some(resolve(path)),
                ["test", name] => inputs.test = Some(name.to_owned()),
                ["suite", path] => inputs.suite.push(resolve(path)),
                ["link", path] => options.compile.link.push(resolve(path)),
                ["compile-commands", path] => {
                    options.compile.compile_commands = Some(resolve(path))
                }
                ["arguments", ..] => options.compile.arguments.extend_from_slice(&words[1..]),
                ["timing", word] => options.timing = Some(parse_word(word, span)?),
                ["sentinel", word @ ("on" | "off")] => options.sentinel = Some(word == "on"),
                ["producer", description] => inputs.producer = description.to_owned(),
                ["source", hash, path] => inputs.hashes.push((resolve(path), hash.to_owned())),
                ["expect", word] => kind = Some(parse_kind(word, span)?),
                ["heap", word] => heap = parse_word(word, span)?,
                ["schedule", ref words @ ..] => {
                    let words = words.iter().map(|&word| Name { text: word.into(), span });
                    schedule = Schedule::from_words(&Vec::from_iter(words))?;
                }
                _ => {
                    let message = format!("{} is not a line of a saved failure", quote(line));
                    return Err(Error::new(span, message));
                }
            }
        }
        let create_error =
            |key| Error::new(get_span(text, header), format!("no `{key}` line follows"));
        inputs.main_file = main_file.ok_or_else(|| create_error("main"))?;
        let kind = kind.ok_or_else(|| create_error("expect"))?;
        Ok(Self { inputs, kind, heap, schedule: schedule.ok_or_else(|| create_error("schedule"))? })
    }
}

fn quote_value(value: &str) -> String {
    let is_special = |it: char| it == '"' || it.is_whitespace() || it.is_control();
    match value.is_empty() || value.contains(is_special) {
        true => serde_json::Value::from(value).to_string(),
        false => value.to_owned(),
    }
}

fn split_values(mut line: &str) -> Option<Vec<String>> {
    let mut values = Vec::new();
    while !line.is_empty() {
        let (value, length) = if line.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(line).into_iter();
            (strings.next()?.ok()?, strings.byte_offset())
        } else {
            let word = line.split_whitespace().next()?;
            (word.to_owned(), word.len())
        };
        values.push(value);
        line = line[length..].trim_start();
    }
    Some(values)
}

fn parse_word<T: FromStr<Err: ToString>>(word: &str, span: Span) -> Result<T, Error> {
    word.parse().map_err(|error: T::Err| Error::new(span, error.to_string()))
}
