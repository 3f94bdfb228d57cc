//! What each of the runtime's entry points is called, and what it is given.

use archeck_reference::{Call, ObjectId, Slot, Value};

/// The object that a value points to, if any.
pub fn get_object(value: Value) -> Option<ObjectId> {
    if let Value::Object(id) = value { Some(id) } else { None }
}

/// The slots and the values that a call names.
#[inline]
pub fn get_operands(call: Call) -> ([Option<Slot>; 2], [Value; 2]) {
    use Value::{Nil, Object};
    match call {
        Call::Retain(value)
        | Call::Release(value)
        | Call::Autorelease(value)
        | Call::RetainCount(value)
        | Call::AutoreleaseReturn { value, .. }
        | Call::RetainAutoreleaseReturn { value, .. }
        | Call::RetainReturned { value, .. }
        | Call::ClaimReturned { value, .. }
        | Call::GetAssociated { owner: value, .. }
        | Call::RemoveAssociations(value)
        | Call::CopyBlock(value) => ([None; 2], [value, Nil]),
        Call::RetainCell(object)
        | Call::ReleaseCell(object)
        | Call::SetClass { object, .. }
        | Call::Dispose { object, .. } => ([None; 2], [Object(object), Nil]),
        Call::StoreStrong { slot, value, .. }
        | Call::SetProperty { slot, value, .. }
        | Call::StoreWeak { slot, value, .. } => ([Some(slot), None], [value, Nil]),
        Call::GetProperty { slot, .. }
        | Call::LoadWeakRetained(slot)
        | Call::LoadWeak(slot)
        | Call::DestroyWeak(slot) => ([Some(slot), None], [Nil; 2]),
        Call::CopyWeak { to, from } | Call::MoveWeak { to, from } => {
            ([Some(to), Some(from)], [Nil; 2])
        }
        Call::SetAssociated { owner, value, .. } => ([None; 2], [owner, value]),
        Call::PushPool { .. } | Call::PopPool { .. } | Call::ExitThread => ([None; 2], [Nil; 2]),
    }
}

/// Whether a call gives its caller a value.
pub fn has_result(call: Call) -> bool {
    !matches!(
        call,
        Call::Release(_)
            | Call::PushPool { .. }
            | Call::PopPool { .. }
            | Call::ExitThread
            | Call::StoreStrong { .. }
            | Call::SetProperty { .. }
            | Call::DestroyWeak(_)
            | Call::CopyWeak { .. }
            | Call::MoveWeak { .. }
            | Call::SetAssociated { .. }
            | Call::RemoveAssociations(_)
            | Call::ReleaseCell(_)
            | Call::SetClass { .. }
            | Call::Dispose { .. }
    )
}

/// The C name of a call's entry point.
pub fn get_entry_point(call: Call) -> &'static str {
    match call {
        Call::Retain(_) => "objc_retain",
        Call::Release(_) => "objc_release",
        Call::Autorelease(_) => "objc_autorelease",
        Call::RetainCount(_) => "retainCount",
        Call::AutoreleaseReturn { .. } => "objc_autoreleaseReturnValue",
        Call::RetainAutoreleaseReturn { .. } => "objc_retainAutoreleaseReturnValue",
        Call::RetainReturned { .. } => "objc_retainAutoreleasedReturnValue",
        Call::ClaimReturned { .. } => "objc_unsafeClaimAutoreleasedReturnValue",
        Call::PushPool { .. } => "objc_autoreleasePoolPush",
        Call::PopPool { .. } => "objc_autoreleasePoolPop",
        Call::ExitThread => "thread exit",
        Call::StoreStrong { .. } => "objc_storeStrong",
        Call::SetProperty { .. } => "objc_setProperty",
        Call::GetProperty { .. } => "objc_getProperty",
        Call::StoreWeak { fresh: true, or_nil: true, .. } => "objc_initWeakOrNil",
        Call::StoreWeak { fresh: true, .. } => "objc_initWeak",
        Call::StoreWeak { or_nil: true, .. } => "objc_storeWeakOrNil",
        Call::StoreWeak { .. } => "objc_storeWeak",
        Call::LoadWeakRetained(_) => "objc_loadWeakRetained",
        Call::LoadWeak(_) => "objc_loadWeak",
        Call::DestroyWeak(_) => "objc_destroyWeak",
        Call::CopyWeak { .. } => "objc_copyWeak",
        Call::MoveWeak { .. } => "objc_moveWeak",
        Call::SetAssociated { .. } => "objc_setAssociatedObject",
        Call::GetAssociated { .. } => "objc_getAssociatedObject",
        Call::RemoveAssociations(_) => "objc_removeAssociatedObjects",
        Call::CopyBlock(_) => "objc_retainBlock",
        Call::RetainCell(_) => "_Block_object_assign",
        Call::ReleaseCell(_) => "_Block_object_dispose",
        Call::SetClass { .. } => "object_setClass",
        Call::Dispose { .. } => "object_dispose",
    }
}
