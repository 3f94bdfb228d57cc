use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use super::{Handle, runtime};
use crate::native::unwind;

/// Proof that the calling thread has an autorelease pool open.
///
/// It cannot outlive its closure:
///
/// ```compile_fail
/// let escaped = archeck_runtime::autoreleasepool(|pool| pool);
/// ```
///
/// Nor can it go to another thread, whose pools are its own:
///
/// ```compile_fail,E0277
/// use archeck_runtime::{Strong, autoreleasepool};
///
/// autoreleasepool(|pool| {
///     std::thread::scope(|scope| {
///         scope.spawn(|| pool.autorelease(Strong::new(1)));
///     });
/// });
/// ```
#[derive(Debug)]
pub struct Pool {
    not_send: PhantomData<*const ()>,
}

/// Runs `body` in a new autorelease pool, which is drained when it returns or panics.
///
/// If destructors panic, the drain still completes, and the first panic propagates.
///
/// ```
/// use archeck_runtime::{Strong, autoreleasepool};
///
/// let object = Strong::new("temporary");
/// let observer = Strong::downgrade(&object);
/// autoreleasepool(|pool| {
///     pool.autorelease(object);
///     assert!(observer.load().is_some());
/// });
/// assert!(observer.load().is_none());
/// ```
#[doc(alias = "objc_autoreleasePoolPush", alias = "objc_autoreleasePoolPop")]
#[inline]
pub fn autoreleasepool<R>(body: impl FnOnce(&Pool) -> R) -> R {
    let token = runtime().push_pool();
    // A pop that unwinds has completed, and must not be repeated.
    let mut unpopped = Some(token);
    let pop_once = move || unpopped.take().into_iter().for_each(|it| runtime().pop_pool(it));
    let result = unwind::finish_on_unwind(|| body(&Pool { not_send: PhantomData }), pop_once);
    runtime().pop_pool(token);
    result
}

impl Pool {
    /// Keeps `handle` until the thread's innermost pool is drained.
    ///
    /// That may be a pool inside this one, which is why no reference is returned.
    #[doc(alias = "objc_autorelease")]
    #[inline]
    pub fn autorelease(&self, handle: impl Handle) {
        runtime().autorelease(ManuallyDrop::new(handle).as_id());
    }
}
