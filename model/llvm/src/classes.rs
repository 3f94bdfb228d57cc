//! Classes and protocols, as the Objective-C runtime describes them.

use std::sync::Arc;

use archeck_base::ClassId;
use rustc_hash::FxHashMap;

use crate::abi::{Id, Pointer, Selector};

/// The methods that ARC's entry points send only to a class that overrides one of them.
pub(crate) const COUNTING_SELECTORS: [&str; 3] = ["retain", "release", "autorelease"];
/// The same for a weak store. The root class implements the first with the second.
pub(crate) const WEAK_STORE_SELECTORS: [&str; 2] = ["allowsWeakReference", "_isDeallocating"];
/// The same for a weak load.
pub(crate) const WEAK_LOAD_SELECTORS: [&str; 2] = ["retainWeakReference", "_tryRetain"];

#[derive(Clone, Debug, Default)]
pub struct ClassInfo {
    pub name: String,
    pub superclass: Option<ClassId>,
    /// Its own instance methods, and its own class methods.
    pub methods: [FxHashMap<Selector, Method>; 2],
    pub ivars: Vec<Ivar>,
    /// Its own instance properties, and its own class properties.
    pub properties: [Vec<Property>; 2],
    pub protocols: Vec<Id>,
    pub instance_size: u32,
    /// The nearest class, itself included, that existed when the program was linked.
    pub layout_class: ClassId,
    /// Whether the library defines it.
    pub is_library: bool,
    /// Whether the program only refers to it.
    pub is_missing: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    pub implementation: Pointer,
    /// Its type encoding. The libraries' have no offsets.
    pub types: Arc<str>,
}

#[derive(Clone, Debug, Hash)]
pub struct Ivar {
    pub name: String,
    pub encoding: String,
    pub offset: u32,
    pub size: u32,
    /// Whether ARC manages it as a strong or as a weak variable.
    pub is_strong: bool,
    pub is_weak: bool,
    /// Whether its class was compiled with ARC, so that an object that is neither is not retained.
    pub uses_arc: bool,
}

#[derive(Clone, Debug, Hash)]
pub struct Property {
    pub name: String,
    /// As `property_getAttributes` gives them.
    pub attributes: String,
}

#[derive(Clone, Debug, Default)]
pub struct Protocol {
    pub name: String,
    pub protocols: Vec<Id>,
    /// Each method's selector and types: required instance and class methods, then optional ones.
    pub methods: [Vec<(Selector, Arc<str>)>; 4],
    pub properties: Vec<Property>,
}

impl Property {
    /// The value of the attribute with a one-letter `code`, such as `V` for the instance variable.
    pub fn get_attribute(&self, code: char) -> Option<&str> {
        self.attributes.split(',').find_map(|it| it.strip_prefix(code))
    }
}
