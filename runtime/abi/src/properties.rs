//! Property setters and associated objects. The getter is in [`handshake`](crate::handshake).

use archeck_runtime::native::{self, Native};
use archeck_runtime::{Holding, Id, Policy, Runtime, Setter};

/// Offset 0 is the isa, which is not a slot.
#[inline(always)]
fn set(runtime: &Runtime<Native>, owner: Id, offset: isize, value: Id, setter: Setter) {
    match offset {
        0 => _ = runtime.set_class(owner, value),
        _ => runtime.set_property(owner.wrapping_add_signed(offset), value, setter),
    }
}

/// The low byte of an `objc_AssociationPolicy` is for the setter, and the next for the getter.
#[inline(always)]
fn decode_policy(policy: usize) -> Policy {
    let holding = match policy & 0xff {
        1 => Holding::Retain,
        3 => Holding::Copy,
        _ => Holding::Assign,
    };
    Policy { holding, atomic: policy & 0xff00 != 0 }
}

export! { |runtime|
    /// Sets the property `offset` bytes into `owner`.
    fn objc_setProperty(
        owner: Id, _selector: usize, offset: isize, value: Id, atomic: bool, copy: i8
    ) {
        set(runtime, owner, offset, value, Setter { atomic, copy: copy != 0 });
    }

    /// Sets an `atomic strong` property.
    fn objc_setProperty_atomic(owner: Id, _selector: usize, value: Id, offset: isize) {
        set(runtime, owner, offset, value, Setter { atomic: true, copy: false });
    }

    /// Sets a `nonatomic strong` property.
    fn objc_setProperty_nonatomic(owner: Id, _selector: usize, value: Id, offset: isize) {
        set(runtime, owner, offset, value, Setter { atomic: false, copy: false });
    }

    /// Sets an `atomic copy` property.
    fn objc_setProperty_atomic_copy(owner: Id, _selector: usize, value: Id, offset: isize) {
        set(runtime, owner, offset, value, Setter { atomic: true, copy: true });
    }

    /// Sets a `nonatomic copy` property.
    fn objc_setProperty_nonatomic_copy(owner: Id, _selector: usize, value: Id, offset: isize) {
        set(runtime, owner, offset, value, Setter { atomic: false, copy: true });
    }

    /// Associates `value` with `owner`, or removes the key if it is nil.
    fn objc_setAssociatedObject(owner: Id, key: usize, value: Id, policy: usize) {
        // SAFETY: the caller passes nil, a tagged pointer or a live owner.
        unsafe { native::observe_if_foreign(owner) };
        runtime.set_associated(owner, key, value, decode_policy(policy));
    }

    /// The associated value, or nil.
    fn objc_getAssociatedObject(owner: Id, key: usize) -> Id {
        runtime.get_associated(owner, key)
    }

    /// Removes all of an owner's associations.
    fn objc_removeAssociatedObjects(owner: Id) {
        runtime.remove_associations(owner);
    }
}
