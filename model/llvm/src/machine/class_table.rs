//! The classes and selectors of one execution: the program's, with what it has added and changed.

use std::hash::Hash;

use archeck_base::ClassId;
use archeck_engine::digest;
use archeck_objc::Run;
use archeck_objc::contents::{self, Contents, Sharing};
use archeck_objc::operations::read_peak;
use archeck_reference::Value;
use rustc_hash::FxHashMap;

use super::Context;
use crate::abi::{Id, Pointer, Selector};
use crate::addresses::{ClassKey, Immortal, NEW_SELECTORS};
use crate::classes::{
    COUNTING_SELECTORS, ClassInfo, Method, Protocol, WEAK_LOAD_SELECTORS, WEAK_STORE_SELECTORS,
};

/// The owner of [`Changes`]. It is an address that points to nothing.
const TABLE_OWNER: Pointer = Pointer(1);

#[derive(Default)]
pub struct ClassTable {
    /// The classes that were added, and copies of those that were changed.
    changed: FxHashMap<ClassId, ClassInfo>,
    added_count: u32,
    /// The implementations that messages have found.
    pub cache: FxHashMap<(ClassKey, Selector), Pointer>,
    /// The names of the selectors that the program lacks. They are the same in every execution.
    new_selectors: FxHashMap<Selector, Box<str>>,
}

/// A hash of the changes so far, which stands for the table in the execution's state.
#[derive(Default, Hash)]
struct Changes(u64);

impl Contents for Changes {}

impl ClassTable {
    pub fn reset(&mut self) {
        if !self.changed.is_empty() {
            self.cache.clear();
        }
        self.changed.clear();
        self.added_count = 0;
        self.new_selectors.clear();
    }
}

impl<'a> Context<'a> {
    /// `sel_registerName`.
    pub fn get_selector(&self, name: &str) -> Selector {
        self.get_program().selectors.get(name).copied().unwrap_or_else(|| {
            let selector = Selector(NEW_SELECTORS.encode(digest(name)));
            self.machine
                .classes
                .borrow_mut()
                .new_selectors
                .entry(selector)
                .or_insert_with(|| name.into());
            selector
        })
    }

    /// `sel_getName`.
    pub fn get_selector_name(&self, selector: Selector) -> Run<String> {
        let name =
            self.machine.classes.borrow().new_selectors.get(&selector).map(|it| it.to_string());
        match name {
            Some(name) => Ok(name),
            None if selector.0 == 0 => Ok("<null selector>".to_owned()),
            None => {
                Ok(String::from_utf8_lossy(&self.read_c_string(Pointer(selector.0))?).into_owned())
            }
        }
    }

    #[inline]
    pub(super) fn find_class_key(&self, class: Id) -> Option<ClassKey> {
        let class_count =
            self.get_program().classes.len() as u32 + self.machine.classes.borrow().added_count;
        ClassKey::decode(class).filter(|key| key.id < class_count)
    }

    pub(super) fn with_class<T>(&self, id: ClassId, reader: impl FnOnce(&ClassInfo) -> T) -> T {
        let table = self.machine.classes.borrow();
        reader(table.changed.get(&id).unwrap_or_else(|| &self.get_program().classes[id as usize]))
    }

    /// Records that the running step depends on the methods, if the program may change them.
    #[inline]
    pub(super) fn record_method_lookup(&self) {
        if self.get_program().mutates_methods {
            contents::record_dependency(self.host, Value::Bits(TABLE_OWNER.0));
        }
    }

    /// Begins a step that looks up methods, if another thread may change them or an object's class.
    #[inline]
    pub fn begin_method_lookup(&self) -> Run {
        match self.get_program().mutates_methods {
            true => self.read(TABLE_OWNER, Sharing::Unsynchronized, |it: &Changes| it.0).map(drop),
            false => Ok(()),
        }
    }

    /// Reads a class or a metaclass. `reader` is also told which of the two it is. Gives nothing for
    /// anything else.
    pub fn read_class<T>(
        &self,
        class: Id,
        reader: impl FnOnce(&ClassInfo, bool) -> T,
    ) -> Option<T> {
        self.record_method_lookup();
        self.find_class_key(class)
            .map(|key| self.with_class(key.id, |info| reader(info, key.is_meta)))
    }

    /// A step in which the running thread may read the table and then change it, as under the runtime's lock.
    pub fn lock_classes(&self) -> Run {
        self.write(TABLE_OWNER, Sharing::Synchronized, |changes: &mut Changes| changes.0).map(drop)
    }

    /// Changes a class or a metaclass, in the step of [`Self::lock_classes`]. `change` must identify what `writer` does.
    pub fn change_class(
        &self,
        class: Id,
        change: impl Hash,
        writer: impl FnOnce(&mut ClassInfo, bool),
    ) -> Run {
        let Some(key) = self.find_class_key(class) else { return Ok(()) };
        let table = &mut *self.machine.classes.borrow_mut();
        writer(
            table
                .changed
                .entry(key.id)
                .or_insert_with(|| self.get_program().classes[key.id as usize].clone()),
            key.is_meta,
        );
        table.cache.clear();
        self.write(TABLE_OWNER, Sharing::Immutable, |changes: &mut Changes| {
            changes.0 = digest((changes.0, key, change))
        })
    }

    /// Adds or replaces a class's own method, in the step of [`Self::lock_classes`].
    pub fn set_method(&self, class: Id, selector: Selector, method: Method) -> Run {
        let name = self.get_selector_name(selector)?;
        if self.find_class_key(class).is_some_and(|key| !self.is_replaceable(key, &name)) {
            return Err(self.report_unsupported(format!("replacing `{name}` at run time")));
        }
        self.change_class(class, (selector, method.clone()), |info, is_meta| {
            info.methods[usize::from(is_meta)].insert(selector, method);
        })
    }

    /// Whether the runtime would call a new method, given what it decided at link time.
    fn is_replaceable(&self, class: ClassKey, selector: &str) -> bool {
        let program = self.get_program();
        match selector {
            "initialize" if class.is_meta => {
                program.has_initializer.get(class.id as usize) != Some(&false)
            }
            ".cxx_destruct" => false,
            // An object that is already in a pool or an association would get no `release` message.
            _ if COUNTING_SELECTORS.contains(&selector) => {
                program.has_custom_counting && read_peak(self.host) == 0
            }
            _ if WEAK_LOAD_SELECTORS.contains(&selector)
                || WEAK_STORE_SELECTORS.contains(&selector) =>
            {
                program.has_custom_weak
            }
            _ => true,
        }
    }

    /// Adds a class with no variables of its own, in the step of [`Self::lock_classes`].
    pub fn add_class(&self, name: &str, superclass: Id) -> Run<Id> {
        let Some(superclass) = self.find_class_key(superclass).filter(|it| !it.is_meta) else {
            return Err(self.report_unsupported("creating a root class at run time"));
        };
        let (instance_size, layout_class) =
            self.with_class(superclass.id, |it| (it.instance_size, it.layout_class));
        let info = ClassInfo {
            name: name.to_owned(),
            superclass: Some(superclass.id),
            instance_size,
            layout_class,
            ..ClassInfo::default()
        };
        let mut table = self.machine.classes.borrow_mut();
        let id = self.get_program().classes.len() as u32 + table.added_count;
        table.added_count += 1;
        table.changed.insert(id, info);
        drop(table);
        let class = Immortal::Class.encode(id);
        self.change_class(class, (name, superclass), |_, _| {}).map(|()| class)
    }

    /// Every class that is not missing.
    pub fn list_classes(&self) -> Vec<Id> {
        let class_count =
            self.get_program().classes.len() as u32 + self.machine.classes.borrow().added_count;
        (0..class_count)
            .filter(|&id| !self.with_class(id, |it| it.is_missing))
            .map(|id| Immortal::Class.encode(id))
            .collect()
    }

    /// The class with this name, which may be a missing one.
    pub fn find_class(&self, name: &str) -> Option<Id> {
        let id = self.get_program().class_ids.get(name).copied().or_else(|| {
            contents::record_dependency(self.host, Value::Bits(TABLE_OWNER.0));
            let table = self.machine.classes.borrow();
            table.changed.iter().filter(|(_, info)| info.name == name).map(|(&id, _)| id).min()
        });
        id.map(|id| Immortal::Class.encode(id))
    }

    /// A class that the library defines.
    pub fn get_library_class(&self, name: &str) -> Id {
        let id = self.get_program().class_ids.get(name);
        Immortal::Class.encode(*id.unwrap_or_else(|| panic!("the library has no class `{name}`")))
    }

    /// `class_getName`.
    pub fn get_class_name(&self, class: Id) -> String {
        self.read_class(class, |info, _| info.name.clone()).unwrap_or_else(|| "nil".to_owned())
    }

    /// `class_getSuperclass`.
    pub fn get_superclass(&self, class: Id) -> Id {
        self.find_class_key(class)
            .and_then(|key| self.get_superclass_key(key))
            .map_or(Id::NIL, ClassKey::encode)
    }

    pub(super) fn get_superclass_key(&self, key: ClassKey) -> Option<ClassKey> {
        match self.with_class(key.id, |it| it.superclass) {
            Some(id) => Some(ClassKey { id, ..key }),
            None => key.is_meta.then_some(ClassKey { is_meta: false, ..key }),
        }
    }

    /// A class, then its superclasses.
    pub fn iter_ancestry(&self, class: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.find_class_key(class), |&key| self.get_superclass_key(key))
            .map(ClassKey::encode)
    }

    /// The method of a class or of its nearest ancestor that has one. For class methods, pass the metaclass.
    pub fn find_method(&self, class: Id, selector: Selector) -> Option<Method> {
        let find =
            |info: &ClassInfo, is_meta| info.methods[usize::from(is_meta)].get(&selector).cloned();
        self.iter_ancestry(class).find_map(|class| self.read_class(class, find)?)
    }

    pub fn get_protocol_id(&self, index: usize) -> Id {
        Immortal::Protocol.encode(index as u32)
    }

    pub fn find_protocol(&self, protocol: Id) -> Option<&'a Protocol> {
        let (_, index) = Immortal::decode(protocol).filter(|it| it.0 == Immortal::Protocol)?;
        self.get_program().protocols.get(index as usize)
    }
}
