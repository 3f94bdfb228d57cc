//! Each file's flags from a `compile_commands.json`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::error::CompileError;
use crate::files::{get_parent, has_extension, read_text};
use crate::flags::Flag;

#[derive(serde::Deserialize)]
struct Command {
    directory: PathBuf,
    file: PathBuf,
    command: Option<String>,
    arguments: Option<Vec<String>>,
}

/// Loads the flags of each existing file, by canonical path. `path` is the database or its
/// directory. A file's first entry wins.
pub fn load_flags(path: &Path) -> Result<HashMap<PathBuf, Vec<Flag>>, CompileError> {
    let path = if path.is_dir() { path.join("compile_commands.json") } else { path.to_owned() };
    let make_error = |message| CompileError::CompileCommands { path: path.clone(), message };
    let commands: Vec<Command> =
        serde_json::from_str(read_text(&path)?.trim_start_matches('\u{feff}'))
            .map_err(|error| make_error(error.to_string()))?;
    let mut flags_by_file = HashMap::new();
    for Command { directory, file, command, arguments } in commands {
        let directory = get_parent(&path).join(directory);
        let Ok(file) = directory.join(file).canonicalize() else { continue };
        let words = arguments.or_else(|| shlex::split(&command?)).ok_or_else(|| {
            make_error(format!("{} has no valid `command` or `arguments`", file.display()))
        })?;
        let mut expanded = Vec::new();
        for word in words {
            match word.strip_prefix('@').map(|name| directory.join(name)) {
                // Xcode keeps a target's common options in a response file.
                Some(response_file) => {
                    let words = shlex::split(&read_text(&response_file)?);
                    expanded.extend(
                        words.ok_or_else(|| make_error(format!("unterminated quote in {word}")))?,
                    );
                }
                // CMake writes `-Xclang -include -Xclang FILE`.
                _ if word == "-Xclang" => {}
                _ => expanded.push(word),
            }
        }
        // Unlike ours, Clang's default is manual reference counting.
        let mut flags = vec![Flag::LanguageMode("-fno-objc-arc".into())];
        flags.extend(Flag::parse_all(&expanded, &directory).into_iter().flatten().filter(is_kept));
        flags_by_file.entry(file).or_insert(flags);
    }
    Ok(flags_by_file)
}

fn is_kept(flag: &Flag) -> bool {
    match flag {
        Flag::Warning(_) => false,
        Flag::IncludeDirectory(_, path) => !is_sdk_path(path) && !has_extension(path, "hmap"),
        Flag::PrefixHeader(path) => !is_sdk_path(path),
        Flag::Macro(_) | Flag::LanguageMode(_) => true,
    }
}

fn is_sdk_path(path: &Path) -> bool {
    let is_bundle =
        |path| ["sdk", "platform", "xctoolchain"].iter().any(|e| has_extension(path, e));
    path.starts_with("/usr/include") || path.ancestors().any(is_bundle)
}
