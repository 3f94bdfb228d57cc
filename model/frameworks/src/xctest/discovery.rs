//! Finds the test methods of a linked program.

use std::collections::{BTreeMap, HashMap};

use archeck_llvm::{ClassInfo, Entry, Program};

use crate::headers::is_class_declared;

/// The library function that runs one test. It takes the index of a class, and a selector.
pub const RUN_FUNCTION: &str = "archeck.run_test";
/// The class methods through which a class can replace its list of tests.
pub const LISTING_SELECTORS: [&str; 2] = ["testInvocations", "defaultTestSuite"];
/// The end of the selector of a test that returns an error, and of one that is asynchronous.
pub const FALLIBLE_SUFFIX: &str = "AndReturnError:";
pub const ASYNCHRONOUS_SUFFIX: &str = "WithCompletionHandler:";

/// One test of one class, which may inherit the method.
#[derive(Clone, Debug)]
pub struct TestMethod {
    /// The name of the class.
    pub class: String,
    /// As in `-[CacheTests testEviction]`.
    pub name: String,
    /// What runs it.
    pub entry: Entry,
}

/// Lists the tests in the order of their classes, and then of their names.
pub fn list_tests(program: &Program) -> Vec<TestMethod> {
    let names: HashMap<_, _> = program.iter_selectors().map(|(name, it)| (it, name)).collect();
    // A missing superclass of the program's own may well be a test case.
    let is_base =
        |it: &&ClassInfo| it.name == "XCTestCase" || it.is_missing && !is_class_declared(&it.name);
    let mut tests = Vec::new();
    for (index, class) in program.classes.iter().enumerate() {
        let get_superclass = |it: &&ClassInfo| program.classes.get(it.superclass? as usize);
        let ancestry = Vec::from_iter(std::iter::successors(Some(class), get_superclass));
        let Some(depth) = ancestry.iter().position(is_base) else { continue };
        let iter_methods = |list_index: usize| {
            let methods = ancestry[..depth].iter().flat_map(move |it| &it.methods[list_index]);
            methods.filter_map(|(selector, method)| Some((*names.get(selector)?, selector, method)))
        };
        let mut selectors: BTreeMap<_, _> = iter_methods(0)
            .filter(|(name, _, method)| is_test_method(name, &method.types))
            .map(|(name, selector, _)| (format!("-[{} {name}]", class.name), selector))
            .collect();
        // Tests that are created at run time must not go unnoticed.
        if selectors.is_empty()
            && let Some((name, selector, _)) =
                iter_methods(1).find(|it| LISTING_SELECTORS.contains(&it.0))
        {
            selectors.insert(format!("+[{} {name}]", class.name), selector);
        }
        tests.extend(selectors.into_iter().map(|(name, selector)| TestMethod {
            class: class.name.clone(),
            name,
            entry: Entry::Function(RUN_FUNCTION, vec![index as u64, selector.0]),
        }));
    }
    tests
}

pub fn is_test_method(name: &str, types: &str) -> bool {
    let stem = [FALLIBLE_SUFFIX, ASYNCHRONOUS_SUFFIX].iter().find_map(|it| name.strip_suffix(it));
    // `V` is `oneway`.
    let is_void = types.trim_start_matches('V').starts_with('v');
    name.starts_with("test") && !stem.unwrap_or(name).contains(':') && (stem.is_some() || is_void)
}
