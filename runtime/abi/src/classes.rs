//! Enough of the class API to make a class with a `dealloc`, and its instances.
//!
//! There is no message dispatch. The runtime calls `dealloc`, `.cxx_destruct`, `copyWithZone:`
//! and `copy`, with a null selector. Other methods are only recorded.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use archeck_runtime::native::{defer_fork, leak_class};
use archeck_runtime::{Class, Id, Kind, NIL, Platform};

/// What the runtime's [`Class`] does not say.
#[derive(Default)]
struct Definition {
    name: &'static CStr,
    methods: BTreeMap<&'static CStr, usize>,
    subclasses: Vec<usize>,
    is_registered: bool,
}

struct Registry {
    /// The interned names, never freed. A selector is the address of its name.
    names: BTreeSet<&'static CStr>,
    by_name: BTreeMap<&'static CStr, usize>,
    definitions: BTreeMap<usize, Definition>,
}

/// The second guard keeps a child of `fork` from inheriting the first.
fn lock_registry() -> (MutexGuard<'static, Registry>, MutexGuard<'static, ()>) {
    static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
        names: BTreeSet::new(),
        by_name: BTreeMap::new(),
        definitions: BTreeMap::new(),
    });
    let fork_guard = defer_fork();
    (REGISTRY.lock().unwrap_or_else(PoisonError::into_inner), fork_guard)
}

fn class_at(address: usize) -> *mut Class {
    ptr::with_exposed_provenance_mut(address)
}

/// # Safety
///
/// `text` is null or a C string.
unsafe fn c_string<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the caller's contract.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

impl Registry {
    fn intern(&mut self, name: &CStr) -> &'static CStr {
        self.names.get(name).copied().unwrap_or_else(|| {
            let name: &CStr = Box::leak(CString::from(name).into_boxed_c_str());
            self.names.insert(name);
            name
        })
    }

    fn define(&mut self, name: &'static CStr, class: Class) -> usize {
        let superclass = class.superclass;
        let address = leak_class(class);
        self.definitions.insert(address, Definition { name, ..Definition::default() });
        if let Some(superclass) = self.definitions.get_mut(&superclass) {
            superclass.subclasses.push(address);
        }
        address
    }

    /// Recomputes what a class and its descendants call.
    ///
    /// # Safety
    ///
    /// No other thread is using those classes.
    unsafe fn resolve_methods(&self, address: usize) {
        let definition = &self.definitions[&address];
        let own = |name: &CStr| definition.methods.get(name).copied();
        // SAFETY: defined classes are never freed, and the caller has this one to itself.
        let class = unsafe { &mut *class_at(address) };
        // SAFETY: the superclass is null or another defined class.
        let superclass = unsafe { class_at(class.superclass).as_ref() };
        class.dealloc = own(c"dealloc").or(superclass.map(|it| it.dealloc)).unwrap_or(0);
        class.copy = own(c"copy").or(superclass.map(|it| it.copy)).unwrap_or(0);
        class.copy_with_zone =
            own(c"copyWithZone:").or(superclass.map(|it| it.copy_with_zone)).unwrap_or(0);
        class.destructor = own(c".cxx_destruct").unwrap_or(0);
        class.inherits_destructor = superclass.is_some_and(Class::has_destructor);
        for &subclass in &definition.subclasses {
            // SAFETY: the caller's contract covers descendants.
            unsafe { self.resolve_methods(subclass) };
        }
    }
}

export! { |_runtime|
    /// The selector with this name.
    fn sel_registerName(name: *const c_char) -> *const c_char {
        // SAFETY: the caller passes null or a C string.
        unsafe { c_string(name) }.map_or(ptr::null(), |name| lock_registry().0.intern(name).as_ptr())
    }

    /// A selector's name.
    fn sel_getName(selector: *const c_char) -> *const c_char {
        if selector.is_null() { c"<null selector>".as_ptr() } else { selector }
    }

    /// Starts a class and its metaclass. Null if the name is taken, or the superclass is not one
    /// of these. A class has no storage of its own, so `_extra` is ignored.
    fn objc_allocateClassPair(superclass: usize, name: *const c_char, _extra: usize) -> usize {
        // SAFETY: the caller passes null or a C string.
        let Some(name) = (unsafe { c_string(name) }) else { return 0 };
        let (mut registry, _fork_guard) = lock_registry();
        let is_known = superclass == 0 || registry.definitions.contains_key(&superclass);
        if !is_known || registry.by_name.contains_key(name) {
            return 0;
        }
        let name = registry.intern(name);
        let text: Cow<'static, str> = name.to_string_lossy();
        let metaclass = registry.define(name, Class::root(text.clone(), Kind::Constant));
        // SAFETY: the new metaclass is not shared yet, and the superclass is null or defined.
        let class = unsafe {
            (*class_at(metaclass)).metaclass = metaclass;
            match class_at(superclass).as_ref() {
                Some(parent) => parent.subclass(superclass, text),
                None => Class::root(text, Kind::Isa),
            }
        };
        let address = registry.define(name, Class { metaclass, ..class });
        registry.by_name.insert(name, address);
        address
    }

    /// Finishes a class, so that it can be found by name.
    fn objc_registerClassPair(class: usize) {
        lock_registry().0.definitions.entry(class).and_modify(|class| class.is_registered = true);
    }

    /// The registered class with this name, or null.
    fn objc_getClass(name: *const c_char) -> usize {
        let (registry, _fork_guard) = lock_registry();
        // SAFETY: the caller passes null or a C string.
        let class = unsafe { c_string(name) }.and_then(|name| registry.by_name.get(name).copied());
        class.filter(|class| registry.definitions[class].is_registered).unwrap_or(0)
    }

    /// Adds a method, unless the class has its own by that name. No other thread may be using the
    /// class or a subclass.
    fn class_addMethod(
        class: usize, selector: *const c_char, method: usize, _types: *const c_char
    ) -> bool {
        // SAFETY: a selector is null or its name.
        let Some(name) = (unsafe { c_string(selector) }) else { return false };
        let (mut registry, _fork_guard) = lock_registry();
        let name = registry.intern(name);
        let Some(definition) = registry.definitions.get_mut(&class) else { return false };
        if method == 0 || definition.methods.contains_key(name) {
            return false;
        }
        definition.methods.insert(name, method);
        // SAFETY: this function's contract.
        unsafe { registry.resolve_methods(class) };
        true
    }

    /// Chooses where the instances of a class that is not yet registered count: 0 in the isa, 1 in
    /// a side table, 2 in a header word.
    fn archeck_class_setCounting(class: usize, counting: c_int) -> bool {
        let kinds = [Kind::Isa, Kind::Table, Kind::Header];
        let kind = usize::try_from(counting).ok().and_then(|index| kinds.get(index));
        let (registry, _fork_guard) = lock_registry();
        let is_open = registry.definitions.get(&class).is_some_and(|definition| {
            !definition.is_registered && registry.by_name.get(definition.name) == Some(&class)
        });
        // SAFETY: a defined class, which no thread uses until it is registered.
        kind.filter(|_| is_open).map(|&kind| unsafe { (*class_at(class)).kind = kind }).is_some()
    }
}

export! { |runtime|
    /// A class's name.
    fn class_getName(class: usize) -> *const c_char {
        if class == 0 {
            return c"nil".as_ptr();
        }
        let name = CString::new(&*runtime.platform().class(class).name).unwrap_or_default();
        let (mut registry, _fork_guard) = lock_registry();
        let defined = registry.definitions.get(&class).map(|class| class.name);
        defined.unwrap_or_else(|| registry.intern(&name)).as_ptr()
    }

    /// A class's superclass, or null.
    fn class_getSuperclass(class: usize) -> usize {
        if class == 0 { 0 } else { runtime.platform().class(class).superclass }
    }

    /// The size of an instance, without its extra bytes.
    fn class_getInstanceSize(class: usize) -> usize {
        if class == 0 { 0 } else { runtime.platform().class(class).instance_size }
    }

    /// A zeroed instance at +1, with `extra` bytes after its isa.
    fn class_createInstance(class: usize, extra: usize) -> Id {
        if class == 0 { NIL } else { runtime.create_instance(class, extra) }
    }

    /// The address of an instance's extra bytes.
    fn object_getIndexedIvars(object: Id) -> usize {
        if !runtime.layout().is_object(object) {
            return 0;
        }
        object + runtime.platform().class(runtime.class_of(object)).instance_size
    }

    /// Destroys and frees an instance, as the root `dealloc` must. Returns nil.
    fn object_dispose(object: Id) -> Id {
        if runtime.layout().is_object(object) {
            runtime.dispose(object);
        }
        NIL
    }

    /// An object's class. Null for nil and for tagged pointers.
    fn object_getClass(object: Id) -> usize {
        if runtime.layout().is_object(object) { runtime.class_of(object) } else { 0 }
    }

    /// Changes an instance's class, and returns the old one. Neither or both must count in a header.
    fn object_setClass(object: Id, class: usize) -> usize {
        let is_valid = runtime.layout().is_object(object) && class != 0;
        if is_valid { runtime.set_class(object, class) } else { 0 }
    }
}
