//! An `.arc` program, lowered and ready to run.

use std::collections::HashSet;
use std::io;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use archeck_base::{Error, FindingKind, Heap};
use archeck_objc::{Advice, CodeSummary, Executable, Frontend, Interpreter, ProgramInfo, Schedule};
use archeck_runtime::{Defect, Layout};
use archeck_scenario::Program;
use archeck_scenario::code::{Code, Gauge, Op, Place, Queue};

use crate::interpreter::{Functions, RegisterMachine};
use crate::{advice, saving};

/// A lowered program with its directives resolved. It is cheap to clone.
#[derive(Clone, Debug)]
pub struct Scenario(Executable);

#[derive(Debug)]
struct ArcFrontend {
    program: Arc<Program>,
    functions: Arc<Functions>,
}

impl Scenario {
    /// Lowers a program.
    ///
    /// # Errors
    /// If it has a static error, names no known defect, or has a malformed schedule.
    pub fn new(program: &Program) -> Result<Self, Error> {
        Self::from_shared(Arc::new(program.clone()))
    }

    /// Parses and lowers the text of an `.arc` file.
    ///
    /// # Errors
    /// As [`archeck_scenario::parse`] and [`Scenario::new`].
    pub fn parse(source: &str) -> Result<Self, Error> {
        Self::from_shared(Arc::new(archeck_scenario::parse(source)?))
    }

    /// As [`Scenario::new`], without copying the program, which is kept for saving a hang.
    ///
    /// # Errors
    /// As [`Scenario::new`].
    pub fn from_shared(program: Arc<Program>) -> Result<Self, Error> {
        let (directives, code) = (&program.directives, archeck_scenario::lower(&program)?);
        let summary = CodeSummary { is_empty: program.body.is_empty(), ..summarize_code(&code) };
        let mut info = ProgramInfo::new(code.declarations, summary);
        let defect = directives.fault.as_ref().map(|name| {
            let names = Defect::ALL.iter().map(|it| it.name());
            Defect::by_name(name).ok_or_else(|| Error::unknown(name.span, "defect", name, names))
        });
        let layout = directives.layout.and_then(|layout| Layout::by_name(layout.name()));
        info.layout = layout.unwrap_or(info.layout);
        info.defect = defect.transpose()?;
        info.schedule = Schedule::from_words(&directives.schedule)?;
        (info.expect, info.heap, info.tagging) =
            (directives.expect, directives.heap, directives.tagging);
        (info.workers, info.sentinel) = (directives.workers, directives.sentinel);
        // The layouts of objc4-781 have no store sentinel.
        let saved = info.schedule.as_ref().map(|schedule| schedule.variant.sentinel);
        info.varies_sentinel =
            info.sentinel.is_none() && saved.unwrap_or(layout.is_none_or(Layout::is_modern));
        let frontend = ArcFrontend { program, functions: Arc::new(Functions::new(code.functions)) };
        Ok(Self(Executable { info: Arc::new(info), frontend: Arc::new(frontend) }))
    }
}

impl Deref for Scenario {
    type Target = Executable;

    fn deref(&self) -> &Executable {
        &self.0
    }
}

impl AsRef<Executable> for Scenario {
    fn as_ref(&self) -> &Executable {
        &self.0
    }
}

fn summarize_code(code: &Code) -> CodeSummary {
    let is_written_elsewhere = vec![false; code.declarations.globals.len()];
    let (mut summary, mut queues) =
        (CodeSummary { is_written_elsewhere, ..Default::default() }, HashSet::new());
    for (id, function) in (0..).zip(&code.functions) {
        summary.sources.extend(function.instructions.iter().map(|it| (it.span, it.origin)));
        for instruction in &function.instructions {
            match instruction.op {
                // Weak globals are never read plainly, so their stores do not matter.
                Op::Write { place: Place::Global(global), .. }
                | Op::StoreStrong { place: Place::Global(global), .. }
                | Op::SetProperty { place: Place::Global(global), .. } => {
                    summary.is_written_elsewhere[global as usize] |= id != code.declarations.main;
                }
                Op::ConstantString { text, .. } => _ = summary.constant_strings.insert(text),
                Op::Async { queue, .. } if queue != Queue::Main => _ = queues.insert(queue),
                Op::Array { .. } => summary.makes_arrays = true,
                Op::Gauge { gauge: Gauge::Peak, .. } => summary.reads_peak = true,
                Op::Gauge { gauge: Gauge::Depth, .. } => summary.reads_depth = true,
                _ => {}
            }
        }
    }
    CodeSummary { queue_count: queues.len(), ..summary }
}

impl Frontend for ArcFrontend {
    fn create_interpreter(&self) -> Rc<dyn Interpreter> {
        Rc::new(RegisterMachine::new(self.functions.clone()))
    }

    fn format_failure(&self, kind: FindingKind, schedule: &Schedule, heap: Heap) -> String {
        let mut program = Program::clone(&self.program);
        saving::attach_failure(&mut program, kind, schedule, heap);
        program.to_string()
    }

    fn save_failure(&self, directory: &Path, kind: FindingKind, text: &str) -> io::Result<PathBuf> {
        saving::save_failure(directory, &self.program, kind, text)
    }

    fn describe_advice(&self, advice: &Advice) -> Option<String> {
        advice::describe_advice(advice)
    }
}
