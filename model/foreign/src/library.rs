//! A library in memory: its exports, its address ranges, and calls into it.

use std::ops::Range;

use crate::stack;

/// The size of a pointer, and so of a slot.
pub(crate) const WORD: usize = size_of::<usize>();

macro_rules! symbols {
    ($($name:ident)*) => {
        /// The exports that the checker can use.
        #[allow(non_camel_case_types, reason = "each is named as in C")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Symbol { $($name),* }

        pub(crate) const SYMBOL_NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

symbols! {
    sel_registerName objc_allocateClassPair objc_registerClassPair class_addMethod
    class_createInstance class_getInstanceSize object_dispose object_setClass objc_msg_lookup
    objc_retain objc_release objc_storeStrong _objc_rootTryRetain _objc_rootRetainCount
    object_getRetainCount_np objc_retain_fast_np objc_release_fast_np
    objc_autorelease objc_autoreleasePoolPush objc_autoreleasePoolPop objc_autoreleaseReturnValue
    objc_retainAutoreleaseReturnValue objc_retainAutoreleasedReturnValue
    objc_unsafeClaimAutoreleasedReturnValue
    objc_initWeak objc_initWeakOrNil objc_storeWeak objc_storeWeakOrNil objc_loadWeak
    objc_loadWeakRetained objc_destroyWeak objc_copyWeak objc_moveWeak
    objc_getProperty objc_setProperty objc_setProperty_atomic objc_setProperty_nonatomic
    objc_setProperty_atomic_copy objc_setProperty_nonatomic_copy
    objc_setAssociatedObject objc_getAssociatedObject objc_removeAssociatedObjects
    objc_retainBlock _Block_release _Block_object_assign _Block_object_dispose _NSConcreteStackBlock
    _NSConcreteGlobalBlock objc_create_block_classes_as_subclasses_of
}

impl Symbol {
    pub fn name(self) -> &'static str {
        SYMBOL_NAMES[self as usize]
    }
}

/// Which of a library's operations are observed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// An ordinary build: threads switch at calls, callbacks and locks.
    Calls,
    /// A build with `-fsanitize=thread`: they also switch at accesses, and each access is checked.
    Accesses,
}

pub(crate) struct Library {
    pub depth: Depth,
    /// Its code and its static data.
    pub address_range: Range<usize>,
    pub writable_segments: Vec<Range<usize>>,
    /// Its functions, by their offsets in `address_range`.
    pub functions: Vec<(Range<u64>, String)>,
    /// The address of each [`Symbol`], or 0 if neither it nor a dependency exports that.
    pub exports: Vec<usize>,
    /// The superclass of all the program's classes.
    pub root_class: usize,
    /// Whether it was instrumented by Clang, which has one hook for weak and strong swaps.
    pub hides_weak_swaps: bool,
    /// Whether it mapped memory for itself as it loaded.
    pub maps_memory: bool,
    /// Whether it tried to start a thread as it loaded.
    pub starts_threads: bool,
}

impl Library {
    pub fn has(&self, symbol: Symbol) -> bool {
        self.exports[symbol as usize] != 0
    }

    /// Calls `function`, whose parameters and result, if it has one, are each at most a word.
    pub fn call<const N: usize>(&self, function: Symbol, arguments: [usize; N]) -> usize {
        type Function = extern "C" fn(usize, usize, usize, usize, usize, usize) -> usize;
        assert!(self.has(function), "the library does not export {}", function.name());
        let [a, b, c, d, e, f] = std::array::from_fn(|i| arguments.get(i).copied().unwrap_or(0));
        // SAFETY: the 64-bit calling conventions pass six words in registers, and a callee ignores
        // the unused ones. The caller of `Foreign::load` is responsible for the library's code.
        let function: Function = unsafe { std::mem::transmute(self.exports[function as usize]) };
        function(a, b, c, d, e, f)
    }

    /// Formats the library's innermost frame on this thread's stack, for the end of a message. The
    /// offset is what `addr2line` expects.
    pub fn format_location(&self) -> String {
        let frame = stack::capture_frames().into_iter().find(|it| self.address_range.contains(it));
        let Some(return_address) = frame else { return String::new() };
        let offset = (return_address - self.address_range.start - 1) as u64;
        match self.functions.iter().find(|(range, _)| range.contains(&offset)) {
            Some((_, name)) => format!(", at {offset:#x} in {name}"),
            None => format!(", at {offset:#x}"),
        }
    }
}
