//! Turns modules and a library into one program.

mod analysis;
mod calls;
mod constants;
mod debug_info;
mod functions;
mod library;
mod metadata;
mod operations;
mod records;
mod sources;
mod symbols;
mod variadic;

use std::sync::Arc;

use archeck_base::{Declarations, FunctionId, NameId, RecordId};
use archeck_ir::{Module, Symbol, SymbolId};
use archeck_objc::{CodeSummary, ProgramInfo, SourceInfo, get_constant_address};
use archeck_runtime::Layout;
use rustc_hash::FxHashMap;

pub use self::sources::{SourceFile, Sources};
use crate::abi::{Id, Selector};
use crate::addresses::Immortal;
use crate::machine::{Callable, Library, Program};

/// The threads that are kept free for the first workers of queues, whose number is not known.
const RESERVED_WORKERS: usize = 8;

/// Why modules could not be linked.
#[derive(Debug, thiserror::Error)]
#[error("{file}: {message}")]
pub struct LinkError {
    /// The module's source file.
    pub file: String,
    pub message: String,
}

/// A program with the default directives.
#[derive(Debug)]
pub struct Linked {
    pub program: Arc<Program>,
    pub info: ProgramInfo,
    /// The files that its spans point into.
    pub files: Vec<SourceFile>,
}

/// A symbol of one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct SymbolKey {
    module: usize,
    id: SymbolId,
}

struct Linker<'a> {
    modules: &'a [&'a Module],
    program: Program,
    declarations: Declarations,
    source: SourceInfo,
    code: CodeSummary,
    sources: Sources<'a>,
    name_ids: FxHashMap<String, NameId>,
    /// The definition that each external name stands for.
    definitions: FxHashMap<&'a str, SymbolKey>,
    /// The address of each symbol of each module.
    addresses: Vec<Vec<u64>>,
    protocol_ids: FxHashMap<String, u32>,
    /// Each instance variable's offset, by the address of the variable that holds it.
    ivar_offsets: FxHashMap<u64, u32>,
    /// The record of each block, by its function.
    block_records: FxHashMap<SymbolKey, RecordId>,
}

/// Links `modules`. `sources` finds the files that their debug information names.
///
/// # Errors
/// If a name is defined twice, a module is for another target or malformed, or the data is too large.
pub fn link<'a>(
    modules: &'a [&'a Module],
    library: &'static Library,
    sources: Sources<'a>,
) -> Result<Linked, LinkError> {
    let mut linker = Linker {
        modules,
        program: Program::new(library),
        declarations: Declarations::default(),
        source: SourceInfo::default(),
        code: CodeSummary { queue_count: RESERVED_WORKERS, ..CodeSummary::default() },
        sources,
        name_ids: FxHashMap::default(),
        definitions: FxHashMap::default(),
        addresses: Vec::new(),
        protocol_ids: FxHashMap::default(),
        ivar_offsets: FxHashMap::default(),
        block_records: FxHashMap::default(),
    };
    linker.collect_definitions()?;
    linker.add_library();
    let classes = linker.declare_classes()?;
    let variables = linker.assign_addresses()?;
    linker.read_metadata(&classes)?;
    linker.initialize_variables(&variables)?;
    linker.lower_functions();

    let Linker { program, mut declarations, source, code, sources, .. } = linker;
    declarations.main = program.function_ids["archeck.run_program"];
    let mut info = ProgramInfo::new(declarations, code);
    (info.layout, info.source) = (&Layout::ARM64E, Some(source));
    Ok(Linked { program: Arc::new(program), info, files: sources.into_files() })
}

impl<'a> Linker<'a> {
    fn create_error(&self, module: usize, message: String) -> LinkError {
        LinkError { file: self.modules[module].source_filename.clone(), message }
    }

    fn get_symbol(&self, key: SymbolKey) -> &'a Symbol {
        &self.modules[key.module].symbols[key.id as usize]
    }

    fn iter_symbols(&self) -> impl Iterator<Item = (SymbolKey, &'a Symbol)> + use<'a> {
        self.modules.iter().enumerate().flat_map(|(module, it)| {
            (0..).zip(&it.symbols).map(move |(id, symbol)| (SymbolKey { module, id }, symbol))
        })
    }

    fn get_address(&self, key: SymbolKey) -> u64 {
        self.addresses[key.module][key.id as usize]
    }

    fn intern_name(&mut self, name: &str) -> NameId {
        self.name_ids.get(name).copied().unwrap_or_else(|| {
            let id = self.declarations.names.len() as NameId;
            self.declarations.names.push(name.to_owned());
            self.name_ids.insert(name.to_owned(), id);
            id
        })
    }

    fn add_constant(&mut self, name: &str, bytes: Box<[u8]>) -> u64 {
        let name = self.intern_name(name);
        self.source.constants.push((name, bytes));
        get_constant_address(self.source.constants.len() - 1)
    }

    /// A selector is the address of its name.
    fn intern_selector(&mut self, name: &str) -> Selector {
        self.program.selectors.get(name).copied().unwrap_or_else(|| {
            let selector = Selector(self.add_constant(name, name.bytes().chain([0]).collect()));
            self.program.selectors.insert(name.into(), selector);
            selector
        })
    }

    fn intern_string(&mut self, text: Box<[u16]>) -> Id {
        let (strings, label) =
            (&mut self.program.strings, format!("@{:?}", String::from_utf16_lossy(&text)));
        let index = *self.program.string_ids.entry(text).or_insert_with_key(|text| {
            strings.push(text.clone());
            strings.len() as u32 - 1
        });
        self.add_label(Immortal::String.encode(index), label)
    }

    fn add_label(&mut self, id: Id, label: String) -> Id {
        self.source.tagged_labels.insert(id.0, label);
        id
    }

    fn add_callable(&mut self, callable: Callable) -> FunctionId {
        self.program.callables.push(callable);
        self.program.callables.len() as FunctionId - 1
    }

    /// The function with external linkage that has this name, which may be a missing one.
    fn get_function_id(&mut self, name: &str) -> FunctionId {
        self.program.function_ids.get(name).copied().unwrap_or_else(|| {
            let id = self.add_callable(Callable::Missing(name.to_owned()));
            self.program.function_ids.insert(name.to_owned(), id);
            id
        })
    }
}
