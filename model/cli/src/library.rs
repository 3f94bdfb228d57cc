//! `--runtime`: loads a foreign runtime, and notes what the check of it covers.

use std::path::Path;

use archeck_checker::Target;

use crate::console::{CliError, Console, Result};

#[cfg(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))]
pub fn load(path: &Path, console: &Console) -> Result<Box<dyn Target>> {
    use archeck_foreign::Foreign;

    // SAFETY: the user asked with `--runtime` for this library's code to run in this process.
    let runtime = unsafe { Foreign::load(path) }.map_err(|error| CliError::at(path, error))?;
    runtime.describe_coverage().into_iter().for_each(|sentence| console.note(sentence));
    runtime.gaps().iter().for_each(|gap| console.note(&gap.to_string()));
    Ok(Box::new(runtime))
}

#[cfg(not(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64")))]
pub fn load(path: &Path, _: &Console) -> Result<Box<dyn Target>> {
    Err(CliError::at(path, "--runtime needs 64-bit Linux with glibc"))
}
