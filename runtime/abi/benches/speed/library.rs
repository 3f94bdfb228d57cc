//! A runtime library, loaded by path, with one class.

use std::ffi::c_char;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub type Id = usize;
type Slot = *mut Id;

const ISA: usize = size_of::<Id>();

macro_rules! functions {
    ($(#[$doc:meta] $group:ident { $($field:ident = $symbol:literal: $type:ty,)* })*) => {$(
        #[$doc]
        #[derive(Clone, Copy)]
        pub struct $group {
            $(pub $field: $type,)*
        }

        impl $group {
            /// # Safety
            ///
            /// The library's symbols have their usual types, and it is never unloaded.
            unsafe fn find(library: &libloading::Library) -> Result<Self, libloading::Error> {
                // SAFETY: the caller's contract.
                unsafe { Ok(Self { $($field: *library.get($symbol.as_bytes())?,)* }) }
            }
        }
    )*};
}

functions! {
    /// What every library must have.
    Core {
        allocate_class = "objc_allocateClassPair":
            unsafe extern "C" fn(Id, *const c_char, usize) -> Id,
        register_class = "objc_registerClassPair": unsafe extern "C" fn(Id),
        selector = "sel_registerName": unsafe extern "C" fn(*const c_char) -> usize,
        add_method = "class_addMethod": unsafe extern "C" fn(Id, usize, usize, *const c_char) -> i8,
        instance_size = "class_getInstanceSize": unsafe extern "C" fn(Id) -> usize,
        create = "class_createInstance": unsafe extern "C" fn(Id, usize) -> Id,
        dispose = "object_dispose": unsafe extern "C" fn(Id) -> Id,
        retain = "objc_retain": unsafe extern "C" fn(Id) -> Id,
        release = "objc_release": unsafe extern "C" fn(Id),
        autorelease = "objc_autorelease": unsafe extern "C" fn(Id) -> Id,
        push = "objc_autoreleasePoolPush": unsafe extern "C" fn() -> usize,
        pop = "objc_autoreleasePoolPop": unsafe extern "C" fn(usize),
        autorelease_return = "objc_autoreleaseReturnValue": unsafe extern "C" fn(Id) -> Id,
        claim = "objc_retainAutoreleasedReturnValue": unsafe extern "C" fn(Id) -> Id,
        init_weak = "objc_initWeak": unsafe extern "C" fn(Slot, Id) -> Id,
        store_weak = "objc_storeWeak": unsafe extern "C" fn(Slot, Id) -> Id,
        load_weak = "objc_loadWeakRetained": unsafe extern "C" fn(Slot) -> Id,
        destroy_weak = "objc_destroyWeak": unsafe extern "C" fn(Slot),
        set_property = "objc_setProperty": unsafe extern "C" fn(Id, usize, isize, Id, bool, i8),
        get_property = "objc_getProperty": unsafe extern "C" fn(Id, usize, isize, bool) -> Id,
        associate = "objc_setAssociatedObject": unsafe extern "C" fn(Id, usize, Id, usize),
        associated = "objc_getAssociatedObject": unsafe extern "C" fn(Id, usize) -> Id,
    }
    /// Message dispatch, whose first use on a class finishes setting that class up.
    Dispatch {
        look_up = "objc_msg_lookup": unsafe extern "C" fn(Id, usize) -> usize,
    }
    /// What ObjFW expects a root class to do for itself.
    RootClass {
        try_retain = "_objc_rootTryRetain": unsafe extern "C" fn(Id) -> bool,
    }
    /// What libobjc2 expects of one: it sends these to an object that has associations.
    CountingMethods {
        retain = "objc_retain_fast_np": unsafe extern "C" fn(Id) -> Id,
        release = "objc_release_fast_np": unsafe extern "C" fn(Id),
    }
    /// The Blocks runtime, which some libraries leave to another.
    Blocks {
        copy = "_Block_copy": unsafe extern "C" fn(Id) -> Id,
        release = "_Block_release": unsafe extern "C" fn(Id),
        stack_class = "_NSConcreteStackBlock": *const u8,
    }
}

pub struct Library {
    pub path: String,
    pub core: Core,
    pub blocks: Option<Blocks>,
    pub class: Id,
    /// The extra bytes that an instance needs, where a root class has no room for its own isa.
    pub padding: usize,
    pub deallocs: &'static AtomicUsize,
}

/// A method has no context, so each library gets a `dealloc` of its own, with its own state.
struct Dealloc {
    dispose: OnceLock<unsafe extern "C" fn(Id) -> Id>,
    calls: AtomicUsize,
}

static DEALLOCS: [Dealloc; 4] =
    [const { Dealloc { dispose: OnceLock::new(), calls: AtomicUsize::new(0) } }; 4];

unsafe extern "C" fn dealloc<const LIBRARY: usize>(object: Id) {
    let Dealloc { dispose, calls } = &DEALLOCS[LIBRARY];
    calls.store(calls.load(Relaxed) + 1, Relaxed);
    // SAFETY: the runtime passes a deallocating object of the library that `dispose` came from.
    unsafe { dispose.get().expect("set before the method is added")(object) };
}

extern "C" fn return_true() -> bool {
    true
}

impl Library {
    pub fn open(path: &str) -> Result<Self, Box<dyn std::error::Error>> {
        // SAFETY: the user trusts the library, and it is leaked.
        let library = Box::leak(Box::new(unsafe { libloading::Library::new(path) }?));
        // SAFETY: as above.
        let (core, blocks) = unsafe { (Core::find(library)?, Blocks::find(library).ok()) };
        let index = DEALLOCS.iter().position(|it| it.dispose.set(core.dispose).is_ok());
        let index = index.ok_or("at most four libraries can be compared")?;
        let dealloc = [dealloc::<0>, dealloc::<1>, dealloc::<2>, dealloc::<3>][index];
        // libobjc2 and ObjFW count inline, at their fastest, for a class with their marker method.
        let mut methods = vec![
            (c"dealloc", dealloc as *const () as usize),
            (c"_ARCCompliantRetainRelease", return_true as *const () as usize),
            (c"_usesRuntimeRR", return_true as *const () as usize),
        ];
        // SAFETY: as above.
        if let Ok(RootClass { try_retain }) = unsafe { RootClass::find(library) } {
            methods.push((c"allowsWeakReference", return_true as *const () as usize));
            methods.push((c"retainWeakReference", try_retain as usize));
        }
        // SAFETY: as above.
        if let Ok(CountingMethods { retain, release }) = unsafe { CountingMethods::find(library) } {
            methods.extend([(c"retain", retain as usize), (c"release", release as usize)]);
        }
        // SAFETY: as above, and the usual way to make a root class.
        let class = unsafe {
            let class = (core.allocate_class)(0, c"Measured".as_ptr(), 0);
            if class == 0 {
                return Err("it is already loaded".into());
            }
            for (name, method) in methods {
                (core.add_method)(class, (core.selector)(name.as_ptr()), method, c"v@:".as_ptr());
            }
            (core.register_class)(class);
            if let Ok(Dispatch { look_up }) = Dispatch::find(library) {
                let object = (core.create)(class, ISA);
                look_up(object, (core.selector)(c"dealloc".as_ptr()));
                (core.release)(object);
            }
            class
        };
        // SAFETY: a registered class.
        let padding = ISA.saturating_sub(unsafe { (core.instance_size)(class) });
        let deallocs = &DEALLOCS[index].calls;
        Ok(Self { path: path.to_owned(), core, blocks, class, padding, deallocs })
    }
}
