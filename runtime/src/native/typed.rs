//! Classes for Rust types, made at compile time, and what they export to other runtimes.
//!
//! A constant cannot hold a function's address as an integer, so such a class keeps its functions
//! just after the [`Class`], and has reserved function words for its methods.

use std::borrow::Cow;
use std::{any, mem, ptr};

use super::{RUNTIME, pointer};
use crate::{Class, CountRequest, FIELDS_OFFSET, Holding, Id, Kind, NIL, Policy, WORD};

/// The function word of the destructor, which drops the value.
const DROP_VALUE: usize = 1;
/// The function word of `dealloc`, which disposes of the object in the runtime that created it.
pub(super) const DEALLOC: usize = 2;

/// Replaces the metaclass, to mark that a class is a [`TypedClass`].
const TYPED: usize = 1;

/// Other copies of the runtime read this, so its layout is part of the binary interface.
#[repr(C)]
struct TypedClass {
    class: Class,
    /// The functions for `DROP_VALUE` and `DEALLOC`.
    methods: [unsafe extern "C-unwind" fn(Id); 2],
    exports: &'static Exports,
    name: fn() -> &'static str,
}

type Callback = extern "C-unwind" fn(Id);

/// What one copy of the runtime offers to the others. Its address identifies the copy.
#[repr(C)]
pub(super) struct Exports {
    pub count: extern "C-unwind" fn(Id, CountRequest) -> u64,
    pub add_observer: extern "C-unwind" fn(Id, Callback),
}

pub(super) static EXPORTS: Exports = Exports { count: serve_count_request, add_observer };

/// Moves `value` into a new object, whose count is 1.
#[inline(always)]
pub(crate) fn create_object<T: 'static>(value: T) -> Id {
    let object = RUNTIME.create_instance(get_class::<T>(), 0);
    // SAFETY: a new object of `T`'s class has room for one.
    unsafe { get_value_pointer::<T>(object).write(value) };
    object
}

/// The class whose instances hold one `T`.
#[inline]
fn get_class<T: 'static>() -> usize {
    let class: &'static TypedClass = const {
        &TypedClass {
            class: create_class::<T>(),
            methods: [drop_as::<T>, dispose_object],
            exports: &EXPORTS,
            name: any::type_name::<T>,
        }
    };
    ptr::from_ref(class).expose_provenance()
}

const fn create_class<T>() -> Class {
    assert!(align_of::<T>() <= 2 * WORD, "objects are aligned to at most 16 bytes");
    let mut class = Class::root(Cow::Borrowed(""), Kind::Isa);
    class.metaclass = TYPED;
    class.instance_size = value_offset::<T>() + size_of::<T>();
    class.dealloc = DEALLOC;
    class.destructor = if mem::needs_drop::<T>() { DROP_VALUE } else { 0 };
    class
}

/// Where an instance of [`get_class`] holds its value.
#[inline]
pub(crate) fn get_value_pointer<T>(object: Id) -> *mut T {
    pointer(object + value_offset::<T>())
}

const fn value_offset<T>() -> usize {
    FIELDS_OFFSET.next_multiple_of(align_of::<T>())
}

unsafe extern "C-unwind" fn drop_as<T>(object: Id) {
    // SAFETY: the caller passes a deallocating instance of `T`'s class, once.
    unsafe { get_value_pointer::<T>(object).drop_in_place() }
}

extern "C-unwind" fn dispose_object(object: Id) {
    RUNTIME.dispose(object);
}

/// # Safety
///
/// `object` is a deallocating instance of a typed class, and `function` is a method of that class.
#[inline(always)]
pub(super) unsafe fn call_method(function: usize, object: Id) {
    // SAFETY: the caller's contract.
    unsafe {
        let class = &*pointer::<TypedClass>(get_class_bits(object));
        class.methods.get_unchecked(function - DROP_VALUE)(object);
    }
}

/// The exports of the runtime that created `object`, if its class is typed.
///
/// # Safety
///
/// `object` is an object or a zombie.
#[inline(always)]
pub(super) unsafe fn get_exports(object: Id) -> Option<&'static Exports> {
    let class = get_class_bits(object);
    // SAFETY: a class and a zombie's header both start with an address, unless that is `TYPED`.
    unsafe { (*pointer::<usize>(class) == TYPED).then(|| (*pointer::<TypedClass>(class)).exports) }
}

#[inline(always)]
fn get_class_bits(object: Id) -> usize {
    (RUNTIME.isa(object).word() & RUNTIME.layout().isa.class_mask) as usize
}

/// # Safety
///
/// `address` is that of a class.
pub(super) unsafe fn get_class_name<'a>(address: usize) -> &'a str {
    // SAFETY: the caller's contract; only `get_class` uses `TYPED`.
    unsafe {
        let class = &*pointer::<Class>(address);
        let typed_class = pointer::<TypedClass>(address);
        if class.metaclass == TYPED { ((*typed_class).name)() } else { &class.name }
    }
}

extern "C-unwind" fn serve_count_request(object: Id, request: CountRequest) -> u64 {
    match request {
        CountRequest::TryRetain => {
            RUNTIME.try_retain(object, RUNTIME.lock_stripe_of(object)).into()
        }
        CountRequest::Release => {
            RUNTIME.release(object);
            0
        }
        CountRequest::Read => RUNTIME.retain_count(object),
    }
}

/// An associated object that calls another copy of the runtime during its owner's teardown.
struct Observer {
    owner: Id,
    callback: Callback,
}

impl Drop for Observer {
    fn drop(&mut self) {
        // The owner is alive if two threads added an observer at once, and one replaced the other.
        if RUNTIME.isa(self.owner).is_deallocating() {
            (self.callback)(self.owner);
        }
    }
}

extern "C-unwind" fn add_observer(owner: Id, callback: Callback) {
    let key = callback as usize;
    if RUNTIME.get_associated(owner, key) == NIL {
        let observer = create_object(Observer { owner, callback });
        let policy = Policy { holding: Holding::Retain, atomic: false };
        RUNTIME.set_associated(owner, key, observer, policy);
        RUNTIME.release(observer);
    }
}
