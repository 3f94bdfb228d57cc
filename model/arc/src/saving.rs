//! Failures as self-contained `.arc` files.

use std::io;
use std::path::{Path, PathBuf};

use archeck_base::{FindingKind, Heap};
use archeck_objc::{Schedule, write_failure_file};
use archeck_scenario::Program;

/// Sets the directives with which `program` replays a failure.
pub fn attach_failure(program: &mut Program, kind: FindingKind, schedule: &Schedule, heap: Heap) {
    let (directives, mut schedule) = (&mut program.directives, schedule.clone());
    directives.layout.get_or_insert_default();
    directives.expect = kind.into();
    directives.heap = Some(heap);
    if std::mem::take(&mut schedule.variant.sentinel) {
        directives.sentinel = Some(true);
    }
    directives.schedule = schedule.to_words();
}

/// Writes `text`, a failure of `program`, to a file in `directory` that is named after its content.
///
/// # Errors
/// If `directory` cannot be created or written.
pub fn save_failure(
    directory: &Path,
    program: &Program,
    kind: FindingKind,
    text: &str,
) -> io::Result<PathBuf> {
    let prefix = program.directives.fault.as_deref().unwrap_or(kind.name());
    write_failure_file(directory, prefix, "arc", text)
}
