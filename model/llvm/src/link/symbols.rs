//! Resolves names across modules, and gives each symbol its address.

use archeck_engine::predict_sparse_addresses;
use archeck_ir::{Linkage, Symbol, SymbolKind, Type, Value, Variable};
use archeck_objc::{MAX_CONSTANT_SIZE, limits, memory};
use rustc_hash::FxHashMap;

use super::constants::{Storage, get_fields, is_supported};
use super::debug_info::find_variable_name;
use super::{LinkError, Linker, SymbolKey};
use crate::addresses::{FUNCTIONS, Immortal, MAX_ALIGNMENT, MISSING_VARIABLES, THREAD_LOCALS};
use crate::classes::COUNTING_SELECTORS;
use crate::code::Function;
use crate::machine::{Callable, Global};

const POOL_CLASS: &str = "NSAutoreleasePool";
pub const CLASS_PREFIX: &str = "OBJC_CLASS_$_";
pub const PROTOCOL_PREFIX: &str = "_OBJC_PROTOCOL_$_";
/// The sections whose variables are read by code, and are constant once the program is linked.
const REFERENCE_SECTIONS: [&str; 5] =
    ["__objc_selrefs", "__objc_classrefs", "__objc_superrefs", "__objc_protorefs", "__objc_ivar"];
/// The flags of a string literal whose characters are UTF-16.
const UTF16_FLAGS: u64 = 0x7d0;

fn is_definition(symbol: &Symbol) -> bool {
    match &symbol.kind {
        SymbolKind::Variable(variable) => variable.initializer.is_some(),
        SymbolKind::Function(function) => function.body.is_some(),
        SymbolKind::Alias(_) => true,
    }
}

impl<'a> Linker<'a> {
    pub(super) fn collect_definitions(&mut self) -> Result<(), LinkError> {
        for (index, module) in self.modules.iter().enumerate() {
            let triple = &module.target_triple;
            if !(triple.is_empty() || triple.starts_with("arm64") && triple.contains("-apple-")) {
                return Err(self.create_error(
                    index,
                    format!("the IR is for `{triple}`, and must be for `arm64-apple-ios`"),
                ));
            }
        }
        for (key, symbol) in self
            .iter_symbols()
            .filter(|(_, it)| it.linkage != Linkage::Internal && is_definition(it))
        {
            let known = *self.definitions.entry(&symbol.name).or_insert(key);
            match (self.get_symbol(known).linkage, symbol.linkage) {
                (Linkage::Weak, Linkage::External) => {
                    _ = self.definitions.insert(&symbol.name, key)
                }
                (Linkage::External, Linkage::External) if known != key => {
                    let other = &self.modules[known.module].source_filename;
                    return Err(self.create_error(
                        key.module,
                        format!("`{}` is also defined in {other}", symbol.name),
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The definition that a symbol stands for, if a module has one.
    pub(super) fn find_definition(&self, key: SymbolKey) -> Option<SymbolKey> {
        match self.get_symbol(key) {
            symbol if symbol.linkage == Linkage::Internal => is_definition(symbol).then_some(key),
            symbol => self.definitions.get(&*symbol.name).copied(),
        }
    }

    /// Returns the variables that need their initial values.
    pub(super) fn assign_addresses(&mut self) -> Result<Vec<(SymbolKey, Storage)>, LinkError> {
        self.addresses = self.modules.iter().map(|module| vec![0; module.symbols.len()]).collect();
        let (mut variables, mut total_size) = (Vec::new(), 0);
        let (defined, others): (Vec<_>, Vec<_>) =
            self.iter_symbols().partition(|&(key, _)| self.find_definition(key) == Some(key));
        for &(key, symbol) in &defined {
            let address = match &symbol.kind {
                SymbolKind::Function(_) => self.add_function(symbol),
                SymbolKind::Variable(variable) => {
                    self.find_special_address(key).unwrap_or_else(|| {
                        let (address, storage) = self.add_variable(key, variable, &mut total_size);
                        variables.extend(storage.map(|it| (key, it)));
                        address
                    })
                }
                SymbolKind::Alias(_) => 0,
            };
            self.addresses[key.module][key.id as usize] = address;
        }
        let layouts = self.program.globals.iter().map(|it| (it.size as usize, it.alignment));
        let max_size = (limits::WORDS * 8) as u64;
        let Some(addresses) = predict_sparse_addresses(layouts).filter(|_| total_size <= max_size)
        else {
            return Err(self
                .create_error(0, format!("the variables take more than {} MiB", max_size >> 20)));
        };
        for &(key, storage) in &variables {
            if let Storage::Global(index) = storage {
                self.program.globals[index].address = addresses[index] as u64;
                self.addresses[key.module][key.id as usize] = addresses[index] as u64;
            }
        }
        for (key, symbol) in defined {
            if let SymbolKind::Alias(target) = &symbol.kind {
                let address = self
                    .evaluate(key.module, target)
                    .map_err(|it| self.create_error(key.module, it))?;
                self.addresses[key.module][key.id as usize] = address as u64;
            }
        }
        let mut externals = FxHashMap::default();
        for (key, symbol) in others {
            self.addresses[key.module][key.id as usize] = match self.find_definition(key) {
                Some(definition) => self.get_address(definition),
                None => {
                    *externals.entry(&symbol.name).or_insert_with(|| self.resolve_external(key))
                }
            };
        }
        self.find_library_uses();
        Ok(variables)
    }

    fn add_function(&mut self, symbol: &Symbol) -> u64 {
        let id = self.add_callable(Callable::Function(Function::default()));
        if symbol.linkage != Linkage::Internal {
            self.program.function_ids.insert(symbol.name.clone(), id);
        }
        FUNCTIONS.encode(id.into())
    }

    fn add_variable(
        &mut self,
        key: SymbolKey,
        variable: &Variable,
        total_size: &mut u64,
    ) -> (u64, Option<Storage>) {
        let (module, symbol) = (self.modules[key.module], self.get_symbol(key));
        let size = module.types.get_layout(variable.type_id).size;
        let is_reference = REFERENCE_SECTIONS.iter().any(|it| variable.section.contains(it));
        let is_metadata =
            variable.section.contains("__objc_") && !is_reference && !variable.is_constant;
        if is_metadata
            || variable.alignment > MAX_ALIGNMENT
            || symbol.name.starts_with("llvm.")
            || !variable.initializer.as_ref().is_some_and(is_supported)
        {
            return (self.add_missing_variable(&symbol.name), None);
        }
        *total_size = total_size.saturating_add(size);
        let name = match find_variable_name(module, symbol) {
            None if symbol.name.starts_with(".str") => "string literal",
            name => name.unwrap_or(&symbol.name),
        };
        let is_block = self.find_global_block(key).is_some();
        if (variable.is_constant || is_reference) && size <= MAX_CONSTANT_SIZE && !is_block {
            return (
                self.add_constant(name, Box::default()),
                Some(Storage::Constant(self.source.constants.len() - 1)),
            );
        }
        let global = Global {
            name: self.intern_name(name),
            address: 0,
            size,
            alignment: variable.alignment.max(1) as usize,
            words: Vec::new(),
            record: None,
        };
        if variable.is_thread_local {
            let index = self.program.thread_locals.len();
            self.program.thread_locals.push(global);
            return (THREAD_LOCALS.encode(index as u64), Some(Storage::ThreadLocal(index)));
        }
        self.program.globals.push(global);
        (0, Some(Storage::Global(self.program.globals.len() - 1)))
    }

    fn add_missing_variable(&mut self, name: &str) -> u64 {
        self.program.missing_variables.push(name.to_owned());
        MISSING_VARIABLES.encode(self.program.missing_variables.len() as u64 - 1)
    }

    fn resolve_external(&mut self, key: SymbolKey) -> u64 {
        let symbol = self.get_symbol(key);
        match symbol.kind {
            SymbolKind::Function(_) => FUNCTIONS.encode(self.get_function_id(&symbol.name).into()),
            _ => {
                (self.find_special_address(key).or_else(|| self.add_library_variable(&symbol.name)))
                    .unwrap_or_else(|| self.add_missing_variable(&symbol.name))
            }
        }
    }

    /// The address of a variable that stands for a class, a protocol, a selector or a string literal.
    fn find_special_address(&mut self, key: SymbolKey) -> Option<u64> {
        let symbol = self.get_symbol(key);
        let find_class = |prefix| {
            symbol
                .name
                .strip_prefix(prefix)
                .and_then(|name| self.program.class_ids.get(name).copied())
        };
        if let Some(id) = find_class(CLASS_PREFIX).or_else(|| find_class("OBJC_EHTYPE_$_")) {
            return Some(Immortal::Class.encode(id).0);
        }
        if let Some(id) = find_class("OBJC_METACLASS_$_") {
            return Some(Immortal::Metaclass.encode(id).0);
        }
        if let Some(name) = symbol.name.strip_prefix(PROTOCOL_PREFIX) {
            return Some(self.intern_protocol(name).0);
        }
        let SymbolKind::Variable(variable) = &symbol.kind else { return None };
        match &*symbol.name {
            "_NSConcreteStackBlock" => Some(memory::STACK_BLOCK_ISA),
            "_NSConcreteGlobalBlock" => Some(memory::GLOBAL_BLOCK_ISA),
            "_NSConcreteMallocBlock" => Some(memory::HEAP_BLOCK_ISA),
            name if name.starts_with("OBJC_METH_VAR_NAME_") => {
                Some(self.intern_selector(&self.find_text(key)?).0)
            }
            _ if variable.section.contains("__cfstring") => {
                Some(self.intern_string(self.find_string_literal(key)?).0)
            }
            _ => None,
        }
    }

    fn find_string_literal(&self, key: SymbolKey) -> Option<Box<[u16]>> {
        let [_, flags, characters, length] = get_fields(self.find_initializer(key)?) else {
            return None;
        };
        let SymbolKind::Variable(variable) =
            &self.get_symbol(self.find_target(key.module, &characters.value)?).kind
        else {
            return None;
        };
        let [flags, length] =
            [flags, length].map(|it| self.evaluate(key.module, it).unwrap_or(0) as u64);
        let Type::Array(count, _) = self.modules[key.module].types.get(variable.type_id) else {
            return None;
        };
        let length = length.min(*count).min(MAX_CONSTANT_SIZE << 4) as usize;
        Some(match variable.initializer.as_ref()? {
            Value::Bytes(bytes) if flags != UTF16_FLAGS => {
                bytes.iter().take(length).map(|&byte| byte.into()).collect()
            }
            Value::Aggregate(units) => units
                .iter()
                .take(length)
                .map(|it| self.evaluate(key.module, it).unwrap_or(0) as u16)
                .collect(),
            _ => vec![0; length].into(),
        })
    }

    /// Finds whether the program mentions the parts of the library that need more scheduling points.
    fn find_library_uses(&mut self) {
        let mut names = rustc_hash::FxHashSet::default();
        let mut strings = rustc_hash::FxHashSet::default();
        for (key, symbol) in self.iter_symbols() {
            strings.extend(symbol.name.starts_with(".str").then(|| self.find_text(key)).flatten());
            let selector = symbol
                .name
                .starts_with("OBJC_METH_VAR_NAME_")
                .then(|| self.find_text(key))
                .flatten();
            names.insert(
                selector
                    .unwrap_or_else(|| symbol.name.trim_start_matches("objc_msgSend$").to_owned()),
            );
        }
        let library = self.program.library;
        self.source.tests_locks = library.lock_tests.iter().any(|&it| names.contains(it));
        self.program.mutates_methods = library.method_mutators.iter().any(|&it| names.contains(it));
        let is_mentioned = |name: &str| names.contains(name) || strings.contains(name);
        self.program.has_custom_counting =
            self.program.mutates_methods && COUNTING_SELECTORS.into_iter().any(is_mentioned);
        if is_mentioned(POOL_CLASS) || names.contains(&format!("{CLASS_PREFIX}{POOL_CLASS}")) {
            self.program.pool_class = self.program.class_ids.get(POOL_CLASS).copied();
        }
    }
}
