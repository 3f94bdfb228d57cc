//! The classes that are registered with the library, whose methods call back into the program.

use std::ffi::{CStr, CString};

use archeck_base::ClassId;
use archeck_objc::ProgramInfo;

use crate::child;
use crate::journal::Entry;
use crate::library::{Library, Symbol::*, WORD};

/// A selector, its method, and the method's types.
type Method = (&'static CStr, *const (), &'static CStr);

const RETURNS_NOTHING: &CStr = c"v16@0:8";
const RETURNS_OBJECT: &CStr = c"@16@0:8";
const RETURNS_BOOL: &CStr = c"B16@0:8";

/// A method that passes its receiver to the library's `$function`, and returns the result.
macro_rules! forward_to {
    ($function:ident) => {{
        extern "C" fn method(object: usize) -> usize {
            child::expect_current().call($function, [object])
        }
        method as _
    }};
}

extern "C" fn dealloc(object: usize) {
    child::expect_current().run_callback(Entry::Dealloc(object));
}

extern "C" fn copy(object: usize) -> usize {
    let child = child::expect_current();
    child.retain_if_constant(child.run_callback(Entry::Copy(object)))
}

extern "C" fn return_true() -> bool {
    true
}

/// A method does not receive its class, so each class with a destructor needs its own function.
extern "C" fn destruct<const ROW: usize, const COLUMN: usize>(object: usize) {
    let child = child::expect_current();
    let class = classes_with_destructors(child.host.scenario()).nth(ROW * 8 + COLUMN);
    child.run_callback(Entry::Destruct(object, class.expect("the method was added to that class")));
}

macro_rules! destructors {
    ($($row:literal)*) => { [$(destructors!($row: 0 1 2 3 4 5 6 7)),*].as_flattened() };
    ($row:literal: $($column:literal)*) => { [$(destruct::<$row, $column> as _),*] };
}

pub(crate) const DESTRUCTORS: &[extern "C" fn(usize)] =
    destructors!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

pub(crate) fn classes_with_destructors(scenario: &ProgramInfo) -> impl Iterator<Item = ClassId> {
    (0..).zip(&scenario.classes).filter_map(|(id, class)| class.has_destructor.then_some(id))
}

fn register_selector(library: &Library, name: &CStr) -> usize {
    library.call(sel_registerName, [name.as_ptr() as usize])
}

fn define_class(library: &Library, base: usize, name: &CStr, methods: &[Method]) -> Option<usize> {
    // Some runtimes keep the name without copying it.
    let name = CString::from(name).into_raw() as usize;
    let class = library.call(objc_allocateClassPair, [base, name, 0]);
    if class == 0 {
        return None;
    }
    for &(name, method, types) in methods {
        let name = register_selector(library, name);
        library.call(class_addMethod, [class, name, method as usize, types.as_ptr() as usize]);
    }
    library.call(objc_registerClassPair, [class]);
    // A runtime may detect a class's counting methods only when its first message initializes it.
    if library.has(objc_msg_lookup) {
        let instance = library.call(class_createInstance, [class, WORD]);
        library.call(objc_msg_lookup, [instance, register_selector(library, c"copy")]);
    }
    Some(class)
}

/// Defines what Foundation would: a superclass for blocks, and the root class, which it returns.
pub(crate) fn define_root_classes(library: &Library) -> Option<usize> {
    if library.has(objc_create_block_classes_as_subclasses_of) && library.has(objc_retainBlock) {
        let methods = [
            (c"copy", forward_to!(objc_retainBlock), RETURNS_OBJECT),
            (c"retain", forward_to!(objc_retainBlock), RETURNS_OBJECT),
            (c"release", forward_to!(_Block_release), RETURNS_NOTHING),
        ];
        let blocks = define_class(library, 0, c"ArcheckBlock", &methods)?;
        library.call(objc_create_block_classes_as_subclasses_of, [blocks]);
    }
    let mut methods: Vec<Method> = vec![
        (c"dealloc", dealloc as _, RETURNS_NOTHING),
        (c"copy", copy as _, RETURNS_OBJECT),
        (c"copyWithZone:", copy as _, c"@24@0:8^v16"),
    ];
    // Each family of runtimes has its own way for a root class to delegate counting to the runtime.
    if library.has(_objc_rootTryRetain) {
        methods.extend([
            (c"_usesRuntimeRR", return_true as _, RETURNS_NOTHING),
            (c"allowsWeakReference", return_true as _, RETURNS_BOOL),
            (c"retainWeakReference", forward_to!(_objc_rootTryRetain), RETURNS_BOOL),
        ]);
    }
    if library.has(objc_retain_fast_np) {
        methods.extend([
            (c"_ARCCompliantRetainRelease", return_true as _, RETURNS_NOTHING),
            (c"retain", forward_to!(objc_retain_fast_np), RETURNS_OBJECT),
            (c"release", forward_to!(objc_release_fast_np), RETURNS_NOTHING),
            (c"autorelease", forward_to!(objc_autorelease), RETURNS_OBJECT),
        ]);
    }
    define_class(library, 0, c"ArcheckRoot", &methods)
}

/// Defines a scenario's classes. Slots are extra bytes, so a class that adds no destructor is the
/// root, unless it inherits one.
pub(crate) fn define_classes(library: &Library, scenario: &ProgramInfo) -> Option<Vec<usize>> {
    let (mut classes, mut destructors) = (Vec::new(), DESTRUCTORS.iter());
    for (id, class) in scenario.classes.iter().enumerate() {
        let superclass = class.superclass.map_or(library.root_class, |it| classes[it as usize]);
        let destructor = class.has_destructor.then(|| destructors.next()).flatten();
        let method = destructor.map(|&it| (c".cxx_destruct", it as _, RETURNS_NOTHING));
        classes.push(if class.destructors == 0 {
            library.root_class
        } else {
            let name = CString::new(format!("Archeck{id}")).ok()?;
            define_class(library, superclass, &name, method.as_slice())?
        });
    }
    Some(classes)
}

/// Creates an instance with space for its slots, which follow [`slots_offset`].
pub(crate) fn create_instance(library: &Library, class: usize, slots: usize) -> usize {
    // A root class made at run time may not include its isa in its size.
    library.call(class_createInstance, [class, (1 + slots) * WORD])
}

/// The byte offset of an instance's first slot. No class adds to the root's size.
pub(crate) fn slots_offset(library: &Library) -> usize {
    let has_size = library.has(class_getInstanceSize);
    let size = if has_size { library.call(class_getInstanceSize, [library.root_class]) } else { 0 };
    size.next_multiple_of(WORD).max(WORD)
}
