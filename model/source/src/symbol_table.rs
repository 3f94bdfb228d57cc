//! Decides from their symbols which units have tests, and which units a test file is linked with.

use std::collections::HashSet;

use archeck_ir::{Linkage, Module, SymbolKind};

const CLASS_PREFIX: &str = "OBJC_CLASS_$_";
/// Only a subclass refers to a metaclass.
const TEST_CASE_METACLASS: &str = "OBJC_METACLASS_$_XCTestCase";
const METACLASS_PREFIX: &str = "OBJC_METACLASS_$_";
/// The functions through which a program sees the classes and protocols of every file.
const LISTING_FUNCTIONS: [&str; 3] =
    ["objc_copyClassList", "objc_copyProtocolList", "objc_getClassList"];

/// The symbols of one module.
#[derive(Default)]
pub struct SymbolTable {
    /// Those that no other module may define.
    defined: HashSet<String>,
    undefined: HashSet<String>,
    has_category: bool,
    has_test_method: bool,
}

impl SymbolTable {
    pub fn new(module: &Module) -> Self {
        let mut table = Self::default();
        for symbol in &module.symbols {
            let name = &symbol.name;
            let is_defined = match &symbol.kind {
                SymbolKind::Variable(variable) => variable.initializer.is_some(),
                SymbolKind::Function(function) => function.body.is_some(),
                SymbolKind::Alias(_) => true,
            };
            if !is_defined {
                table.undefined.insert(name.clone());
            } else if symbol.linkage == Linkage::External && !name.starts_with("llvm.") {
                table.defined.insert(name.clone());
            }
            table.has_category |= name.starts_with("_OBJC_$_CATEGORY_");
            table.has_test_method |= name.contains("-[") && name.contains(" test");
        }
        table
    }

    pub fn extends_test_case(&self) -> bool {
        self.undefined.contains(TEST_CASE_METACLASS)
    }

    pub fn defines_class(&self, name: &str) -> bool {
        self.defined.contains(&format!("{CLASS_PREFIX}{name}"))
    }
}

/// For each table, whether it may define a subclass of `XCTestCase`.
pub fn find_test_units(tables: &[&SymbolTable]) -> Vec<bool> {
    let mut metaclasses = HashSet::from([TEST_CASE_METACLASS]);
    let mut has_tests = vec![false; tables.len()];
    while let Some(index) = (0..tables.len()).find(|&index| {
        let mut undefined = tables[index].undefined.iter();
        !has_tests[index]
            && (tables[index].has_test_method || undefined.any(|it| metaclasses.contains(&**it)))
    }) {
        has_tests[index] = true;
        let defined = tables[index].defined.iter().map(String::as_str);
        metaclasses.extend(defined.filter(|it| it.starts_with(METACLASS_PREFIX)));
    }
    has_tests
}

/// The indexes of the `candidates` to link with `required`. Each comes with whether it has tests,
/// in which case it is taken only for a symbol, for a category, or if the program lists its classes
/// or protocols. None may repeat a definition.
pub fn select_units(required: &[&SymbolTable], candidates: &[(&SymbolTable, bool)]) -> Vec<usize> {
    let mut defined: HashSet<_> = required.iter().flat_map(|it| &it.defined).collect();
    let mut undefined: HashSet<_> = required.iter().flat_map(|it| &it.undefined).collect();
    let mut indexes = Vec::new();
    while let Some(index) = (0..candidates.len()).find(|index| {
        let (table, has_tests) = candidates[*index];
        let is_used = || {
            table.has_category
                || LISTING_FUNCTIONS.iter().any(|it| undefined.contains(&it.to_string()))
                || table.defined.iter().any(|it| undefined.contains(it))
        };
        !indexes.contains(index)
            && (!has_tests || is_used())
            && !table.defined.iter().any(|it| defined.contains(it))
    }) {
        indexes.push(index);
        defined.extend(&candidates[index].0.defined);
        undefined.extend(&candidates[index].0.undefined);
    }
    indexes.sort_unstable();
    indexes
}
