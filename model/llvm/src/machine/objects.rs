//! Reference counting, and the objects that need neither.

use archeck_base::FindingKind;
use archeck_objc::calls::{self, call_runtime};
use archeck_objc::creation::{create_instance, dispose_instance};
use archeck_objc::operations::{self, report_misuse};
use archeck_objc::{Run, TAG_OBFUSCATOR, memory};
use archeck_reference::{Call, Slot, Value};
use archeck_runtime::TagCodec;

use super::Context;
use crate::abi::{Id, Pointer};
use crate::addresses::{ClassKey, Immortal};
use crate::classes::COUNTING_SELECTORS;

impl<'a> Context<'a> {
    /// A +1 instance with zeroed variables, as from `class_createInstance`.
    pub fn create_instance(&self, class: Id) -> Run<Id> {
        let Some(key) = self.find_class_key(class).filter(|it| !it.is_meta) else {
            return Err(self.report_fault(
                FindingKind::Crash,
                format!("an instance of {} is created, which is no class", self.get_label(class)),
            ));
        };
        let layout_class = self.with_class(key.id, |it| it.layout_class);
        let value = create_instance(self.host, layout_class);
        if let (Value::Object(id), true) = (value, layout_class != key.id) {
            operations::override_class(self.host, id, key.id)?;
        }
        self.host.check_running().map(|()| self.get_id(value))
    }

    /// The same for one of the library's classes, by its name.
    pub fn create_library_instance(&self, class: &str) -> Run<Id> {
        self.create_instance(self.get_library_class(class))
    }

    /// The root class's `dealloc`: releases the object's contents and variables, and frees it.
    pub fn dispose(&self, object: Id) -> Run {
        match self.get_value(object) {
            Value::Object(id) if operations::get_instance_class(self.host, id).is_some() => {
                operations::send_message(self.host, Value::Object(id))?;
                self.end_custom_weak_loads(object)?;
                dispose_instance(self.host, id)
            }
            value => Err(report_misuse(
                self.host,
                value,
                FindingKind::BadFree,
                "is not an instance on the heap, and cannot be deallocated",
            )),
        }
    }

    /// `object_setClass`. The two classes must have the same variables.
    pub fn set_class(&self, object: Id, class: Id) -> Run {
        let (value, old_class) = (self.get_value(object), self.get_class(object)?);
        let keys = [old_class, class].map(|it| self.find_class_key(it).filter(|it| !it.is_meta));
        let (Value::Object(id), [Some(old), Some(new)]) = (value, keys) else {
            return Err(self
                .report_unsupported(format!("changing the class of {}", self.get_label(object))));
        };
        let [old_layout, new_layout] =
            [old, new].map(|key| self.with_class(key.id, |it| it.layout_class));
        if old_layout != new_layout {
            operations::change_class(self.host, value, new_layout)?;
        }
        operations::override_class(self.host, id, new.id)
    }

    /// Calls an entry point of the runtime that takes one object, and returns its result.
    #[inline]
    pub fn call_runtime(&self, object: Id, create_call: impl FnOnce(Value) -> Call) -> Run<Id> {
        match object.is_counted() {
            true => call_runtime(self.host, create_call(self.get_value(object)))
                .map(|it| self.get_id(it)),
            false => Ok(object),
        }
    }

    /// Whether an object's class overrides `retain`, `release` or `autorelease`.
    #[inline]
    pub fn has_custom_counting(&self, object: Id) -> bool {
        self.get_program().has_custom_counting && self.overrides_counting(self.get_value(object))
    }

    fn overrides_counting(&self, value: Value) -> bool {
        self.overrides_any(value, &COUNTING_SELECTORS)
    }

    /// Whether `value` is an instance for which the program implements one of `selectors`.
    pub(super) fn overrides_any(&self, value: Value, selectors: &[&str]) -> bool {
        let Value::Object(id) = value else { return false };
        let Some(id) = operations::get_instance_class(self.host, id) else { return false };
        let class = ClassKey { id, is_meta: false }.encode();
        selectors.iter().any(|name| {
            self.find_method(class, self.get_selector(name))
                .is_some_and(|it| !self.is_native(it.implementation))
        })
    }

    /// Whether `object` is an `NSAutoreleasePool`, whose `retain` and `autorelease` raise.
    #[inline]
    fn is_pool(&self, object: Id) -> bool {
        self.get_program().pool_class.is_some_and(|pool_class| {
            let Value::Object(id) = self.get_value(object) else { return false };
            operations::get_instance_class(self.host, id).is_some_and(|id| {
                let mut ancestry = self.iter_ancestry(Immortal::Class.encode(id));
                ancestry.any(|it| it == Immortal::Class.encode(pool_class))
            })
        })
    }

    /// `objc_retain`.
    pub fn retain(&self, object: Id) -> Run<Id> {
        if !object.is_counted() {
            // objc4 sends `retain` to a class that is not initialized.
            return self.initialize(object).map(|()| object);
        }
        match self.has_custom_counting(object) || self.is_pool(object) {
            true => self.send(object, "retain", ()),
            false => self.call_runtime(object, Call::Retain),
        }
    }

    /// `objc_release`.
    pub fn release(&self, object: Id) -> Run {
        if object.is_counted() { self.release_value(self.get_value(object)) } else { Ok(()) }
    }

    pub(super) fn release_value(&self, value: Value) -> Run {
        match value {
            Value::Nil | Value::Bits(_) => Ok(()),
            _ if self.get_program().has_custom_counting && self.overrides_counting(value) => {
                self.send(self.get_id(value), "release", ())
            }
            _ => call_runtime(self.host, Call::Release(value)).map(drop),
        }
    }

    /// `objc_autorelease`.
    pub fn autorelease(&self, object: Id) -> Run<Id> {
        if !object.is_counted() {
            return self.initialize(object).map(|()| object);
        }
        match self.has_custom_counting(object) || self.is_pool(object) {
            true => self.send(object, "autorelease", ()),
            false => self.call_runtime(object, Call::Autorelease),
        }
    }

    /// The root class's `retain`.
    pub fn retain_directly(&self, object: Id) -> Run<Id> {
        self.call_runtime(object, Call::Retain)
    }

    /// The root class's `release`.
    pub fn release_directly(&self, object: Id) -> Run {
        self.call_runtime(object, Call::Release).map(drop)
    }

    /// The root class's `autorelease`. The runtime's pool sends no `release` message, so an object that
    /// needs one goes into the pool inside another.
    pub fn autorelease_directly(&self, object: Id) -> Run<Id> {
        let entry = match self.has_custom_counting(object) {
            true => self.create_block(&[object], &[], |_, _| Ok(()))?,
            false => object,
        };
        self.call_runtime(entry, Call::Autorelease).map(|_| object)
    }

    /// The root class's `retainCount`.
    pub fn get_retain_count(&self, object: Id) -> Run<u64> {
        if object.is_counted() {
            self.call_runtime(object, Call::RetainCount).map(|it| it.0)
        } else {
            Ok(u64::MAX)
        }
    }

    /// Retains an object until the innermost pool drains, as an atomic getter does.
    pub fn retain_and_autorelease(&self, object: Id) -> Run<Id> {
        self.autorelease(self.retain(object)?)
    }

    /// `objc_autoreleasePoolPush`.
    pub fn push_pool(&self) -> Run<Pointer> {
        calls::push_pool(self.host, false).map(|token| Pointer(self.get_id(token).0))
    }

    /// `objc_autoreleasePoolPop`.
    pub fn pop_pool(&self, token: Pointer) -> Run {
        calls::pop_pool(self.host, if token.is_null() { Value::Nil } else { Value::Bits(token.0) })
            .map(drop)
    }

    /// Runs `body` in a pool, which an exception leaves open.
    pub fn with_pool<T>(&self, body: impl FnOnce() -> Run<T>) -> Run<T> {
        let (token, result) = (self.push_pool()?, body()?);
        self.pop_pool(token).map(|()| result)
    }

    /// The model's name for a strong or weak variable, for a call into the runtime.
    pub fn get_slot(&self, address: Pointer) -> Run<Slot> {
        memory::get_slot(self.host, self.check_defined(address)?)
    }

    /// `objc_storeStrong`.
    pub fn store_strong(&self, address: Pointer, object: Id) -> Run {
        if self.needs_counting_messages(address, object) {
            let old = Id(self.load(address)?);
            self.store(address, self.retain(object)?.0)?;
            return self.release(old);
        }
        calls::store_strong(self.host, self.get_slot(address)?, self.get_value(object)).map(drop)
    }

    /// Whether a store of `object` must send `retain` or `release`, which the runtime never does.
    pub(crate) fn needs_counting_messages(&self, address: Pointer, object: Id) -> bool {
        let old = || Id(memory::peek(self.host, address.0).unwrap_or(0));
        self.get_program().has_custom_counting
            && (self.has_custom_counting(object) || self.has_custom_counting(old()))
    }

    /// Makes and reads the tagged strings, numbers and dates.
    pub fn get_tag_codec(&self) -> TagCodec {
        TagCodec::new(self.host.scenario().layout.tags, TAG_OBFUSCATOR)
    }

    /// The instance that the library defined with this name.
    pub fn get_singleton(&self, name: &str) -> Id {
        self.find_singleton(name).unwrap_or_else(|| panic!("the library has no singleton `{name}`"))
    }

    pub(super) fn find_singleton(&self, name: &str) -> Option<Id> {
        let index = self.get_program().library.singletons.iter().position(|it| it.0 == name)?;
        Some(Immortal::Singleton.encode(index as u32))
    }

    /// The string literal that the library defined with this text.
    pub fn get_literal(&self, text: &str) -> Id {
        self.find_literal(text).unwrap_or_else(|| panic!("the library has no literal `{text}`"))
    }

    /// The library's or the program's string literal with this text.
    pub fn find_literal(&self, text: &str) -> Option<Id> {
        let index = self.get_program().string_ids.get(&text.encode_utf16().collect::<Vec<_>>()[..]);
        index.map(|&index| Immortal::String.encode(index))
    }

    /// The UTF-16 text of a string literal.
    pub fn find_literal_text(&self, string: Id) -> Option<&'a [u16]> {
        let (_, index) = Immortal::decode(string).filter(|it| it.0 == Immortal::String)?;
        self.get_program().strings.get(index as usize).map(|text| &**text)
    }
}
