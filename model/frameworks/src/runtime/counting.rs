//! The root classes' memory management, as methods and as the functions for other root classes.

use archeck_llvm::{Context, Id, Library, Pointer};

pub fn define(library: &mut Library) {
    let retain = |context: &Context, this: Id| context.retain_directly(this);
    let release = |context: &Context, this: Id| context.release_directly(this);
    let autorelease = |context: &Context, this: Id| context.autorelease_directly(this);
    let get_retain_count = |context: &Context, this: Id| context.get_retain_count(this);
    let dispose = |context: &Context, this: Id| context.dispose(this);
    let try_retain = |context: &Context, this: Id| context.try_retain(this);
    let is_deallocating = |context: &Context, this: Id| context.is_deallocating(this);
    for name in ["NSObject", "NSProxy"] {
        library
            .category(name)
            .method("retain", retain)
            .method("release", release)
            .method("autorelease", autorelease)
            .method("retainCount", get_retain_count)
            .method("dealloc", dispose)
            .method("_tryRetain", try_retain)
            .method("_isDeallocating", is_deallocating)
            .method("retainWeakReference", |context: &Context, this: Id| {
                context.send::<bool>(this, "_tryRetain", ())
            })
            .method("allowsWeakReference", |context: &Context, this: Id| {
                Ok(!context.send::<bool>(this, "_isDeallocating", ())?)
            });
    }
    for name in
        ["_objc_rootInit", "objc_retainedObject", "objc_unretainedObject", "objc_unretainedPointer"]
    {
        library.function(name, |_: &Context, object: Id| Ok(object));
    }
    library
        .function("_objc_rootRetain", retain)
        .function("_objc_rootRelease", release)
        .function("_objc_rootAutorelease", autorelease)
        .function("_objc_rootRetainCount", get_retain_count)
        .function("_objc_rootDealloc", dispose)
        .function("_objc_rootTryRetain", try_retain)
        .function("_objc_rootIsDeallocating", is_deallocating)
        .function("_objc_rootAlloc", |context: &Context, class: Id| {
            context.send::<Id>(class, "allocWithZone:", 0u64)
        })
        .function("_objc_rootAllocWithZone", |context: &Context, class: Id| {
            context.create_instance(class)
        })
        .function("_objc_autoreleasePoolPush", |context: &Context| context.push_pool())
        .function("_objc_autoreleasePoolPop", |context: &Context, token: Pointer| {
            context.pop_pool(token)
        })
        .function("objc_isUniquelyReferenced", |context: &Context, object: Id| {
            Ok(object.is_counted() && context.send::<u64>(object, "retainCount", ())? == 1)
        });
}
