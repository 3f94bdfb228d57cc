//! The options of a source program.

use archeck_base::Timing;

use crate::compiler::CompileOptions;

/// How to compile and run a program. Whatever is set here overrides a saved failure's value.
#[derive(Clone, Debug, Default)]
pub struct SourceOptions {
    /// How to compile it.
    pub compile: CompileOptions,
    /// What may happen before its time. The default is [`Timing::EarlyTimers`].
    pub timing: Option<Timing>,
    /// Whether strong stores write the store sentinel. By default both settings are searched.
    pub sentinel: Option<bool>,
}
