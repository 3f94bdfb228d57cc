//! A linked program.

use std::collections::HashSet;
use std::fmt;

use archeck_base::{ClassId, FunctionId, NameId, RecordId};
use rustc_hash::FxHashMap;

use super::library::{Library, Native};
use crate::abi::{Id, Pointer, Selector};
use crate::classes::{ClassInfo, Protocol};
use crate::code::Function;

/// The code and data of a program, which no execution changes.
pub struct Program {
    pub(crate) library: &'static Library,
    /// By [`FunctionId`].
    pub(crate) callables: Vec<Callable>,
    /// The functions with external linkage, the library's among them.
    pub(crate) function_ids: FxHashMap<String, FunctionId>,
    pub(crate) globals: Vec<Global>,
    pub(crate) thread_locals: Vec<Global>,
    pub(crate) missing_variables: Vec<String>,
    /// The files that may define what is missing.
    pub omitted_files: Vec<OmittedFile>,
    /// The library's classes, the missing ones, and the program's, each after its superclass.
    pub classes: Vec<ClassInfo>,
    pub(crate) class_ids: FxHashMap<String, ClassId>,
    /// Whether each class or an ancestor has a `+initialize` of the program's.
    pub(crate) has_initializer: Vec<bool>,
    pub protocols: Vec<Protocol>,
    pub(crate) selectors: FxHashMap<Box<str>, Selector>,
    /// The UTF-16 text of each string literal.
    pub(crate) strings: Vec<Box<[u16]>>,
    pub(crate) string_ids: FxHashMap<Box<[u16]>, u32>,
    /// The class of each of the library's singletons.
    pub(crate) singleton_classes: Vec<ClassId>,
    /// Each `+load` with its class, and then each constructor with nil.
    pub(crate) initializers: Vec<(Pointer, Id)>,
    pub(crate) well_known: WellKnown,
    /// Whether some class may override `retain`, `release` or `autorelease`.
    pub(crate) has_custom_counting: bool,
    /// Whether some class overrides a method that weak loads or stores call.
    pub(crate) has_custom_weak: bool,
    /// `NSAutoreleasePool`, if the program mentions it.
    pub(crate) pool_class: Option<ClassId>,
    /// Whether it may change the methods of existing classes.
    pub(crate) mutates_methods: bool,
}

/// A file of the program that could not be compiled.
#[derive(Clone, Debug, Default)]
pub struct OmittedFile {
    /// Its name and the reason, as one sentence with no full stop.
    pub description: String,
    /// The classes, functions and variables that it may define.
    pub symbols: HashSet<String>,
    /// The first keyword of each selector that its categories may define.
    pub selectors: HashSet<String>,
}

pub(crate) enum Callable {
    Native(&'static Native),
    Function(Function),
    /// It is declared, and nothing defines it.
    Missing(String),
}

/// A variable that each execution lays out.
#[derive(Debug)]
pub(crate) struct Global {
    pub name: NameId,
    pub address: u64,
    pub size: u64,
    pub alignment: usize,
    /// The words that are not 0, by their indexes.
    pub words: Vec<(u32, u64)>,
    /// For a global block, its record.
    pub record: Option<RecordId>,
}

/// The classes and names that the interpreter itself needs.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WellKnown {
    pub constant_string: ClassId,
    pub tagged_string: ClassId,
    pub tagged_number: ClassId,
    pub tagged_date: ClassId,
    pub stack_block: ClassId,
    pub heap_block: ClassId,
    pub global_block: ClassId,
    pub library_block: ClassId,
    pub protocol: ClassId,
    /// The name of memory that has none of its own.
    pub temporary: NameId,
    pub variadic_arguments: NameId,
}

/// What an execution runs, once the program is loaded.
#[derive(Clone, Debug, Default)]
pub enum Entry {
    #[default]
    Main,
    /// A function of the library's, with its arguments.
    Function(&'static str, Vec<u64>),
}

impl Program {
    pub(crate) fn new(library: &'static Library) -> Self {
        Self {
            library,
            callables: Vec::new(),
            function_ids: FxHashMap::default(),
            globals: Vec::new(),
            thread_locals: Vec::new(),
            missing_variables: vec!["stack frame".to_owned()],
            omitted_files: Vec::new(),
            classes: Vec::new(),
            class_ids: FxHashMap::default(),
            has_initializer: Vec::new(),
            protocols: Vec::new(),
            selectors: FxHashMap::default(),
            strings: Vec::new(),
            string_ids: FxHashMap::default(),
            singleton_classes: Vec::new(),
            initializers: Vec::new(),
            well_known: WellKnown::default(),
            has_custom_counting: false,
            has_custom_weak: false,
            pool_class: None,
            mutates_methods: false,
        }
    }

    pub fn has_main(&self) -> bool {
        self.function_ids.get("main").is_some_and(|&id| self.find_code(id).is_some())
    }

    #[inline]
    pub(crate) fn find_code(&self, function: FunctionId) -> Option<&Function> {
        match &self.callables[function as usize] {
            Callable::Function(code) => Some(code),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn get_code(&self, function: FunctionId) -> &Function {
        self.find_code(function).expect("only IR functions have frames")
    }

    /// A selector that the program or the library mentions. It is the address of its name.
    pub fn find_selector(&self, name: &str) -> Option<Selector> {
        self.selectors.get(name).copied()
    }

    /// Each selector that the program or the library mentions, with its name.
    pub fn iter_selectors(&self) -> impl Iterator<Item = (&str, Selector)> {
        self.selectors.iter().map(|(name, &selector)| (&**name, selector))
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Program")
            .field("function_count", &self.callables.len())
            .finish_non_exhaustive()
    }
}
