//! Finds Clang, and runs it within limits.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::error::{CompileError, WithPath};
use crate::files::{MAX_FILE_SIZE, compute_hash, format_argument, read_text};

const MIN_VERSION: u32 = 14;
const MAX_DIAGNOSTICS_SIZE: u64 = 16 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(2);
/// Variables that would change the output without changing the cache key.
const REMOVED_VARIABLES: &[&str] = &[
    "CCC_OVERRIDE_OPTIONS",
    "CPATH",
    "C_INCLUDE_PATH",
    "IPHONEOS_DEPLOYMENT_TARGET",
    "MACOSX_DEPLOYMENT_TARGET",
    "OBJC_INCLUDE_PATH",
    "PWD",
    "SDKROOT",
];

/// The bounds at which a Clang process is killed.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Wall time. The default is 60 s.
    pub timeout: Duration,
    /// Bytes of IR. The default is 128 MiB.
    pub max_output_size: u64,
    /// Bytes of resident memory, enforced on Linux only. The default is 1 GiB.
    pub max_memory_size: u64,
}

impl Default for Limits {
    fn default() -> Self {
        let timeout = Duration::from_secs(60);
        Self { timeout, max_output_size: MAX_FILE_SIZE, max_memory_size: 1 << 30 }
    }
}

pub struct Clang {
    path: PathBuf,
    /// A hash of the executable's path, size and modification time.
    pub identity: String,
    has_supported_version: OnceLock<()>,
}

/// Finds `requested`, else `$CLANG`, else `clang` on the PATH, else the newest `clang-NN` there.
pub fn find_clang(requested: Option<&Path>) -> Result<Clang, CompileError> {
    let requested = (requested.map(Path::to_owned))
        .or_else(|| env::var_os("CLANG").filter(|value| !value.is_empty()).map(Into::into));
    let name = requested.clone().unwrap_or_else(|| "clang".into());
    let directories: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let path = if name.components().count() > 1 {
        Some(name.clone()).filter(|path| path.is_file())
    } else {
        let mut candidates = directories.iter().map(|directory| directory.join(&name));
        (candidates.find(|path| path.is_file()))
            .or_else(|| find_newest_clang(&directories).filter(|_| requested.is_none()))
    };
    let Some(path) = path else {
        let os_release = fs::read_to_string("/etc/os-release").unwrap_or_default();
        let install_hint = get_install_hint(env::consts::OS, &os_release);
        return Err(CompileError::ClangNotFound { name, install_hint });
    };
    let metadata = path.metadata().with_path(&path)?;
    let identity =
        compute_hash(&(&path, path.canonicalize().ok(), metadata.len(), metadata.modified().ok()));
    Ok(Clang { path, identity, has_supported_version: OnceLock::new() })
}

fn find_newest_clang(directories: &[PathBuf]) -> Option<PathBuf> {
    let entries = directories.iter().flat_map(fs::read_dir).flatten().flatten();
    let versions = entries.filter_map(|entry| {
        let version: u32 = entry.file_name().to_str()?.strip_prefix("clang-")?.parse().ok()?;
        Some((version, entry.path())).filter(|(_, path)| path.is_file())
    });
    versions.max().map(|(_, path)| path)
}

fn get_install_hint(os: &str, os_release: &str) -> &'static str {
    if os == "macos" {
        return "run `xcode-select --install`";
    }
    (os_release.lines())
        .filter_map(|line| line.strip_prefix("ID=").or_else(|| line.strip_prefix("ID_LIKE=")))
        .flat_map(|value| value.split(['"', '\'', ' ']))
        .find_map(|distribution| match distribution {
            "debian" | "ubuntu" => Some("run `sudo apt install clang`"),
            "fedora" | "rhel" | "centos" => Some("run `sudo dnf install clang`"),
            "arch" => Some("run `sudo pacman -S clang`"),
            "alpine" => Some("run `apk add clang`"),
            _ => None,
        })
        .unwrap_or("install Clang 14 or later")
}

impl Clang {
    /// Compiles `source` with `arguments`, which name it. Returns the IR and the files that were
    /// read. Temporary files go to `directory`.
    pub fn compile(
        &self,
        source: &Path,
        mut arguments: Vec<String>,
        directory: &Path,
        limits: Limits,
    ) -> Result<(String, Vec<PathBuf>), CompileError> {
        if self.has_supported_version.get().is_none() {
            self.check_version(&self.run(source, &["--version".into()], directory, limits)?)?;
            let _ = self.has_supported_version.set(());
        }
        let dependency_file = directory.join("dependencies");
        arguments.extend(["-o", "-", "-MD", "-MT", "unit", "-MF"].map(String::from));
        arguments.push(format_argument(&dependency_file));
        let ir = self.run(source, &arguments, directory, limits)?;
        Ok((ir, parse_dependencies(&read_text(&dependency_file)?)))
    }

    fn check_version(&self, output: &str) -> Result<(), CompileError> {
        let version = (output.split_once("clang version "))
            .and_then(|(_, rest)| rest.split('.').next()?.parse::<u32>().ok());
        Err(self.make_unsupported_error(match version {
            Some(MIN_VERSION..) => return Ok(()),
            Some(version) => format!("is Clang {version}; {MIN_VERSION} or later is required"),
            None => "is not Clang: `--version` printed no Clang version".into(),
        }))
    }

    fn make_unsupported_error(&self, reason: String) -> CompileError {
        CompileError::UnsupportedClang { clang: self.path.clone(), reason }
    }

    /// Returns the standard output. It goes to a file, because unlike a pipe a file needs no
    /// reader thread, and cannot be held open by a descendant of a killed process.
    fn run(
        &self,
        source: &Path,
        arguments: &[String],
        directory: &Path,
        limits: Limits,
    ) -> Result<String, CompileError> {
        let [stdout, stderr] = ["stdout", "stderr"].map(|name| directory.join(name));
        let mut command = Command::new(&self.path);
        command.args(arguments).stdin(Stdio::null());
        command.stdout(fs::File::create(&stdout).with_path(&stdout)?);
        command.stderr(fs::File::create(&stderr).with_path(&stderr)?);
        for name in REMOVED_VARIABLES {
            command.env_remove(name);
        }
        let mut child = command.spawn().with_path(&self.path)?;
        let start_time = Instant::now();
        let get_size = |path: &Path| path.metadata().map_or(0, |metadata| metadata.len());
        let status = loop {
            let status = child.try_wait().with_path(&self.path)?;
            let sizes = [
                ("output", get_size(&stdout), limits.max_output_size),
                ("diagnostics", get_size(&stderr), MAX_DIAGNOSTICS_SIZE),
                ("memory", get_resident_size(child.id()).unwrap_or(0), limits.max_memory_size),
            ];
            let limit = match (sizes.iter().find(|(_, size, max)| size > max), status) {
                (Some((name, _, max)), _) => format!("the {name} limit of {} MiB", max >> 20),
                (None, Some(status)) => break status,
                _ if start_time.elapsed() > limits.timeout => {
                    format!("the timeout of {:?}", limits.timeout)
                }
                _ => {
                    thread::sleep(POLL_INTERVAL);
                    continue;
                }
            };
            let _ = child.kill().and_then(|()| child.wait());
            return Err(CompileError::LimitExceeded { path: source.to_owned(), limit });
        };
        if status.success() {
            return read_text(&stdout);
        }
        let mut diagnostics = read_text(&stderr)?.trim_end().to_owned();
        if diagnostics.lines().any(|line| line.starts_with("error: unable to create target")) {
            return Err(self.make_unsupported_error("was built without the AArch64 target".into()));
        }
        if diagnostics.is_empty() {
            diagnostics = format!("{}: Clang failed with {status}", source.display());
        }
        let missing_header = find_missing_header(&diagnostics);
        Err(CompileError::Diagnostics { diagnostics, missing_header })
    }
}

fn get_resident_size(process_id: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process_id}/status")).ok()?;
    let kibibytes: u64 = status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}

/// Returns the header that Clang did not find, if it was named in angle brackets.
fn find_missing_header(diagnostics: &str) -> Option<String> {
    let (name, rest) =
        diagnostics.split_once("fatal error: '")?.1.split_once("' file not found")?;
    rest.contains(&format!("<{name}>")).then(|| name.to_owned())
}

/// Returns the prerequisites of a Makefile rule.
fn parse_dependencies(rule: &str) -> Vec<PathBuf> {
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#");
    let words = rule.split([' ', '\n']).filter(|word| !word.is_empty()).skip(1);
    words.map(|word| word.replace('\0', " ").replace("$$", "$").into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_install_command() {
        for (os, os_release, expected) in [
            ("macos", "", "xcode-select"),
            ("linux", "ID=pop\nID_LIKE=\"ubuntu debian\"", "apt"),
            ("linux", "ID=fedora", "dnf"),
            ("linux", "ID=arch", "pacman"),
            ("linux", "ID=alpine", "apk"),
            ("linux", "", "install Clang"),
        ] {
            assert!(get_install_hint(os, os_release).contains(expected), "{os_release}");
        }
    }

    #[test]
    fn finds_newest_version() {
        let directory = tempfile::tempdir().unwrap();
        for name in ["clang-9", "clang-18", "clang-format"] {
            fs::write(directory.path().join(name), "").unwrap();
        }
        assert!(find_newest_clang(&[directory.path().into()]).unwrap().ends_with("clang-18"));
    }
}
