//! Weak references, and the methods with which a class customizes them.

use std::sync::atomic::Ordering;

use archeck_base::FindingKind;
use archeck_objc::calls::call_runtime;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::operations::report_misuse;
use archeck_objc::{LockId, Run, locks, memory};
use archeck_reference::{Call, Value};

use super::Context;
use crate::abi::{Id, Pointer};
use crate::classes::{WEAK_LOAD_SELECTORS, WEAK_STORE_SELECTORS};

/// Stands for the side table's lock, under which objc4 calls those methods. No memory has this address.
const WEAK_LOCK: LockId = LockId::Address(1);
/// The start of a range of addresses that point to no memory.
const FLAG_OWNERS: u64 = 1 << 60;

/// Whether the root `dealloc` of an object that overrides `retainWeakReference` has begun.
#[derive(Default, Hash)]
struct IsDisposing(bool);

impl Contents for IsDisposing {}

impl Context<'_> {
    /// `objc_storeWeak`, or `objc_initWeak` if `fresh`. With `or_nil`, a deallocating object is nil.
    pub fn store_weak(&self, address: Pointer, object: Id, fresh: bool, or_nil: bool) -> Run<Id> {
        self.with_weak_lock(|| {
            let is_refused = self.customizes_weak(object, &WEAK_STORE_SELECTORS)
                && !self.send::<bool>(object, "allowsWeakReference", ())?;
            if is_refused && !or_nil {
                return Err(report_misuse(
                    self.host,
                    self.get_value(object),
                    FindingKind::WeakToDeallocating,
                    "is stored in a weak variable, and its `allowsWeakReference` returns NO",
                ));
            }
            self.store_weak_directly(
                address,
                if is_refused { Id::NIL } else { object },
                fresh,
                or_nil,
            )
        })
    }

    fn store_weak_directly(
        &self,
        address: Pointer,
        object: Id,
        fresh: bool,
        or_nil: bool,
    ) -> Run<Id> {
        let (slot, value) = (self.get_slot(address)?, self.get_value(object));
        call_runtime(self.host, Call::StoreWeak { slot, value, fresh, or_nil })
            .map(|it| self.get_id(it))
    }

    /// `objc_loadWeakRetained`.
    pub fn load_weak_retained(&self, address: Pointer) -> Run<Id> {
        self.with_weak_lock(|| {
            if self.get_program().has_custom_weak {
                let address = self.check_defined(address)?;
                let object = Id(memory::load(self.host, address, 8, Some(Ordering::SeqCst))?);
                if self.customizes_weak(object, &WEAK_LOAD_SELECTORS) {
                    let is_retained = !self.read(
                        self.get_flag_owner(object),
                        Sharing::Immutable,
                        |it: &IsDisposing| it.0,
                    )? && self.send::<bool>(object, "retainWeakReference", ())?;
                    return Ok(if is_retained { object } else { Id::NIL });
                }
            }
            self.load_weak_directly(address)
        })
    }

    fn load_weak_directly(&self, address: Pointer) -> Run<Id> {
        call_runtime(self.host, Call::LoadWeakRetained(self.get_slot(address)?))
            .map(|it| self.get_id(it))
    }

    /// `objc_copyWeak`.
    pub fn copy_weak(&self, to: Pointer, from: Pointer) -> Run {
        let program = self.get_program();
        if program.has_custom_weak || program.has_custom_counting {
            let object = self.load_weak_retained(from)?;
            self.store_weak(to, object, true, false)?;
            return self.release(object);
        }
        let call = Call::CopyWeak { to: self.get_slot(to)?, from: self.get_slot(from)? };
        call_runtime(self.host, call).map(drop)
    }

    /// `objc_moveWeak`, which sends no message.
    pub(crate) fn move_weak(&self, to: Pointer, from: Pointer) -> Run {
        self.with_weak_lock(|| {
            let call = Call::MoveWeak { to: self.get_slot(to)?, from: self.get_slot(from)? };
            call_runtime(self.host, call).map(drop)
        })
    }

    /// A weak variable in a buffer of its own, for contents to hold as a `Strength::WeakSlot`.
    pub fn create_weak(&self, object: Id) -> Run<Pointer> {
        let address = self.allocate_buffer(8)?;
        self.store_weak(address, object, true, true).map(|_| address)
    }

    /// Ends and frees what [`Self::create_weak`] returned.
    pub fn free_weak(&self, address: Pointer) -> Run {
        call_runtime(self.host, Call::DestroyWeak(self.get_slot(address)?))?;
        self.free(address)
    }

    /// The root class's `_tryRetain`, which the runtime has only as part of a weak load.
    pub fn try_retain(&self, object: Id) -> Run<bool> {
        self.with_weak_temporary(object, |address, _| {
            Ok(!self.load_weak_directly(address)?.is_nil())
        })
    }

    /// The root class's `_isDeallocating`.
    pub fn is_deallocating(&self, object: Id) -> Run<bool> {
        self.with_weak_temporary(object, |_, stored| Ok(stored.is_nil()))
    }

    /// Calls `body` with the address and the value of a new weak reference to `object`.
    fn with_weak_temporary(
        &self,
        object: Id,
        body: impl FnOnce(Pointer, Id) -> Run<bool>,
    ) -> Run<bool> {
        let address = self.allocate_buffer(8)?;
        let result = body(address, self.store_weak_directly(address, object, true, true)?)?;
        self.free_weak(address).map(|()| result)
    }

    /// Waits for any `retainWeakReference` of `object` to return, and prevents later ones.
    pub(super) fn end_custom_weak_loads(&self, object: Id) -> Run {
        if !self.customizes_weak(object, &WEAK_LOAD_SELECTORS) {
            return Ok(());
        }
        self.with_weak_lock(|| {
            self.write(self.get_flag_owner(object), Sharing::Immutable, |it| {
                *it = IsDisposing(true)
            })
        })
    }

    /// The owner of an object's [`IsDisposing`], which a weak load may read while the object is freed.
    fn get_flag_owner(&self, object: Id) -> Pointer {
        let Value::Object(id) = self.get_value(object) else { return Pointer(FLAG_OWNERS) };
        Pointer(FLAG_OWNERS | u64::from(id.thread) << 32 | u64::from(id.serial))
    }

    #[inline]
    fn customizes_weak(&self, object: Id, selectors: &[&str]) -> bool {
        self.get_program().has_custom_weak && self.overrides_any(self.get_value(object), selectors)
    }

    #[inline]
    fn with_weak_lock<T>(&self, body: impl FnOnce() -> Run<T>) -> Run<T> {
        if !self.get_program().has_custom_weak {
            return body();
        }
        locks::lock_recursively(self.host, WEAK_LOCK)?;
        let result = body()?;
        locks::unlock(self.host, WEAK_LOCK).map(|()| result)
    }
}
