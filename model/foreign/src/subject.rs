//! A library's entry points as a [`Subject`], in the child and then in its parent.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic;

use archeck_base::ClassId;
use archeck_objc::{Breach, Host, Layable, Limit, Placed, Subject, limits, unsupported};
use archeck_reference::Holding;

use crate::blocks::{self, Block};
use crate::child::{self, Child};
use crate::heap::{ALIGNMENT, Allocation, Heap, OVERFLOW_MESSAGE};
use crate::journal::Entry;
use crate::library::Symbol::{self, *};
use crate::library::{Library, WORD};
use crate::process::{Channel, Exit};
use crate::{classes, hooks, os_threads};

pub(crate) struct Execution {
    host: Host,
    library: &'static Library,
    /// How much of the journal the parent has replayed.
    position: Cell<usize>,
    /// How many calls each thread is in.
    call_depths: [Cell<u32>; limits::THREADS],
    /// The library's class for each of the scenario's. Only the child knows them.
    classes: RefCell<Vec<usize>>,
    slots_offset: Cell<usize>,
    /// The addresses where the latest object was an instance or a constant, and not a block.
    instances: RefCell<BTreeSet<usize>>,
}

impl Execution {
    pub fn new(library: &'static Library, host: Host) -> Self {
        if classes::classes_with_destructors(host.scenario()).count() > classes::DESTRUCTORS.len() {
            unsupported("support for more than 128 classes with properties");
        }
        if library.starts_threads {
            Entry::Unmodelled("pthread_create").perform(&host);
        }
        let policy = host.use_external_heap();
        if os_threads::is_running() {
            child::replace_current(Some(Child::new(library, host.clone(), Heap::new(policy))));
        }
        let this = Self {
            host,
            library,
            position: Cell::new(0),
            call_depths: [const { Cell::new(0) }; limits::THREADS],
            classes: RefCell::default(),
            slots_offset: Cell::new(0),
            instances: RefCell::default(),
        };
        this.slots_offset.set(this.run_or_replay(|child| {
            let classes = classes::define_classes(library, this.host.scenario());
            let fail = || child.end_execution(Entry::Unsupported(objc_allocateClassPair.name()));
            this.classes.replace(classes.unwrap_or_else(fail));
            let offset = classes::slots_offset(library);
            child.has_started.set(true);
            offset
        }));
        this
    }

    /// In the child, runs `work`. In the parent, replays the journal up to its result.
    fn run_or_replay(&self, work: impl FnOnce(&Child) -> usize) -> usize {
        if let Some(child) = child::get_current() {
            return child.enter_library(|| work(&child));
        }
        let depth = &self.call_depths[usize::from(self.host.current_thread())];
        depth.set(depth.get() + 1);
        let channel = Channel::for_current_thread();
        loop {
            let next = channel.journal.read(self.position.get());
            let Some((entry, position)) = next.filter(|_| !self.host.has_ended()) else {
                self.report_child_exit()
            };
            self.position.set(position);
            let result = self.resolve_stall(entry).perform(&self.host);
            if let Entry::Returned(_) = entry {
                depth.set(depth.get() - 1);
                return result;
            }
        }
    }

    /// A stall is a hang only if it cannot be a wait that would end in a real process.
    fn resolve_stall<'a>(&self, entry: Entry<'a>) -> Entry<'a> {
        let Entry::Stalled { import, is_blocked } = entry else { return entry };
        // Another thread that is paused inside a call may hold a lock that is not hooked.
        let is_contended = self.call_depths.iter().filter(|it| it.get() > 0).count() > 1;
        match import {
            Some(name) if is_blocked || is_contended => Entry::Unmodelled(name),
            _ if is_contended => Entry::Unmodelled("a wait in uninstrumented code"),
            _ => entry,
        }
    }

    fn report_child_exit(&self) -> ! {
        let host = &self.host;
        host.abort_if_ended();
        match Channel::for_current_thread().get_exit() {
            Err(message) => host.report_breach(Breach::Crash, message),
            Ok(Exit::OutOfMemory) => panic::resume_unwind(Box::new(Limit::Memory)),
            Ok(Exit::Done) => host.report_breach(Breach::Memory, "corrupted the checker".into()),
        }
    }

    fn call<const N: usize>(&self, function: Symbol, arguments: [usize; N]) -> usize {
        self.run_or_replay(|child| child.call(function, arguments))
    }

    /// `preferred` if the library exports it, and otherwise `fallback`.
    fn select_symbol(&self, preferred: Symbol, fallback: Symbol) -> Symbol {
        if self.library.has(preferred) { preferred } else { fallback }
    }

    fn is_instance(&self, value: usize) -> bool {
        self.instances.borrow().contains(&value)
    }

    fn create_instance(&self, slots: u32, class: impl FnOnce() -> usize) -> Placed {
        let address = self.run_or_replay(|child| {
            let address = classes::create_instance(self.library, class(), slots as usize);
            if address == 0 {
                child.end_execution(Entry::MemoryError("returned nil from class_createInstance"));
            }
            child.heap.borrow_mut().record_object(address);
            address
        });
        self.instances.borrow_mut().insert(address);
        Placed { address, slots: address + self.slots_offset.get() }
    }

    /// Lays out a header, which is given its address, and slots after it.
    fn allocate_static<H>(&self, slots: usize, header: impl FnOnce(usize) -> H) -> Placed {
        let address = self.run_or_replay(|child| {
            let size = size_of::<H>() + slots * WORD;
            let address = child.heap.borrow_mut().allocate_static(self.host.current_thread(), size);
            let address = address.unwrap_or_else(|| Exit::OutOfMemory.exit_process());
            const { assert!(align_of::<H>() <= ALIGNMENT) };
            // SAFETY: the allocation is new, aligned, and has space for the header.
            unsafe { (address as *mut H).write(header(address)) };
            address
        });
        Placed { address, slots: address + size_of::<H>() }
    }

    /// An instance and an offset that name a slot, as the accessors expect.
    fn locate_slot(&self, slot: usize) -> (usize, usize) {
        let owner = self.instances.borrow().range(..slot).next_back().copied();
        owner.map_or((slot - WORD, WORD), |owner| (owner, slot - owner))
    }

    /// Calls a `function` that consumes a reference to `value`.
    fn call_consuming(&self, function: Symbol, value: usize) -> usize {
        self.run_or_replay(|child| child.call(function, [child.retain_if_constant(value)]))
    }
}

impl Subject for Execution {
    fn host(&self) -> &Host {
        &self.host
    }

    fn instantiate(&self, class: ClassId) -> Placed {
        let slots = self.host.scenario().classes[class as usize].slots;
        self.create_instance(slots, || self.classes.borrow()[class as usize])
    }

    fn lay_out(&self, kind: Layable) -> Placed {
        match kind {
            Layable::Storage(slots) => self.allocate_static(slots, |_| ()),
            Layable::Constant => {
                let constant = self.create_instance(0, || self.library.root_class);
                child::get_current()
                    .inspect(|it| _ = it.constants.borrow_mut().insert(constant.address));
                constant
            }
            Layable::GlobalBlock => self.allocate_static(0, |_| Block::new(None)),
            Layable::StackBlock(count) => self.allocate_static(count, |_| Block::new(Some(count))),
            Layable::StackCell => self.allocate_static(1, blocks::Cell::new),
        }
    }

    fn end_scope(&self, address: usize) {
        if let Some(child) = child::get_current() {
            child.heap.borrow_mut().free(address);
        }
    }

    fn forwarding(&self, cell: usize) -> usize {
        cell + blocks::FORWARDING_OFFSET
    }

    fn peek(&self, slot: usize) -> usize {
        // SAFETY: the slot's owner is live as far as the program knows, and this is the child.
        self.run_or_replay(|_| unsafe { (slot as *const usize).read_volatile() })
    }

    fn poke(&self, slot: usize, bits: usize) {
        self.run_or_replay(|child| {
            child.retain_if_constant(bits);
            // SAFETY: as in `peek`.
            unsafe { (slot as *mut usize).write_volatile(bits) };
            0
        });
    }

    fn retain(&self, value: usize) -> usize {
        self.call(objc_retain, [value])
    }

    fn release(&self, value: usize) {
        self.call_consuming(objc_release, value);
    }

    fn dispose(&self, object: usize) {
        self.call(object_dispose, [object]);
    }

    fn retain_count(&self, object: usize) -> u64 {
        // These functions are for instances, and one of them returns 32 bits.
        let function = self.select_symbol(object_getRetainCount_np, _objc_rootRetainCount);
        if self.is_instance(object) { (self.call(function, [object]) as u32).into() } else { 1 }
    }

    fn autorelease(&self, value: usize) -> usize {
        self.call_consuming(objc_autorelease, value)
    }

    fn autorelease_return(&self, value: usize, _: usize) -> usize {
        let function = self.select_symbol(objc_autoreleaseReturnValue, objc_autorelease);
        self.call_consuming(function, value)
    }

    fn retain_autorelease_return(&self, value: usize, site: usize) -> usize {
        match self.library.has(objc_retainAutoreleaseReturnValue) {
            true => self.call(objc_retainAutoreleaseReturnValue, [value]),
            false => self.autorelease_return(self.retain(value), site),
        }
    }

    fn retain_returned(&self, value: usize, _: usize) -> usize {
        self.call(self.select_symbol(objc_retainAutoreleasedReturnValue, objc_retain), [value])
    }

    fn claim_returned(&self, value: usize, _: usize) -> usize {
        let claim = objc_unsafeClaimAutoreleasedReturnValue;
        if self.library.has(claim) { self.call(claim, [value]) } else { value }
    }

    fn push_pool(&self) -> usize {
        if self.library.has(objc_autorelease) { self.call(objc_autoreleasePoolPush, []) } else { 0 }
    }

    fn pop_pool(&self, token: usize) {
        if self.library.has(objc_autorelease) {
            self.call(objc_autoreleasePoolPop, [token]);
        }
    }

    fn exit_thread(&self) {
        self.run_or_replay(|child| {
            hooks::run_destructors(child);
            // An ordinary build shows a write to freed memory only by the changed bytes.
            if self.host.current_thread() == 0 {
                let heap = child.heap.borrow();
                if let Some(&Allocation { object, .. }) = heap.find_write_after_free() {
                    let location = ", at some time before the end";
                    child.end_execution(Entry::UseAfterFree { object, verb: "wrote to", location });
                } else if heap.has_overflow() {
                    child.end_execution(Entry::MemoryError(OVERFLOW_MESSAGE));
                }
            }
            0
        });
    }

    fn store_strong(&self, slot: usize, value: usize) {
        if self.library.has(objc_storeStrong) {
            self.call(objc_storeStrong, [slot, value]);
        } else {
            let (new, old) = (self.retain(value), self.peek(slot));
            self.poke(slot, new);
            self.release(old);
        }
    }

    /// Clang calls the specialized setters where a runtime has them.
    fn set_property(&self, slot: usize, value: usize, atomic: bool, copy: bool) {
        let (owner, offset) = self.locate_slot(slot);
        let setter = match (atomic, copy) {
            (true, false) => objc_setProperty_atomic,
            (true, true) => objc_setProperty_atomic_copy,
            (false, false) => objc_setProperty_nonatomic,
            (false, true) => objc_setProperty_nonatomic_copy,
        };
        if self.library.has(setter) {
            self.call(setter, [owner, 0, value, offset]);
        } else {
            self.call(objc_setProperty, [owner, 0, offset, value, atomic.into(), copy.into()]);
        }
    }

    fn get_property(&self, slot: usize, _: usize) -> usize {
        let (owner, offset) = self.locate_slot(slot);
        self.call(objc_getProperty, [owner, 0, offset, true.into()])
    }

    /// In Clang's contract the plain forms store nil for a deallocating object.
    fn store_weak(&self, slot: usize, value: usize, fresh: bool, or_nil: bool) -> usize {
        let (or_nil_form, plain) = match fresh {
            true => (objc_initWeakOrNil, objc_initWeak),
            false => (objc_storeWeakOrNil, objc_storeWeak),
        };
        let function = if or_nil { self.select_symbol(or_nil_form, plain) } else { plain };
        self.call(function, [slot, value])
    }

    fn load_weak_retained(&self, slot: usize) -> usize {
        self.call(objc_loadWeakRetained, [slot])
    }

    fn load_weak(&self, slot: usize) -> usize {
        self.call(objc_loadWeak, [slot])
    }

    fn destroy_weak(&self, slot: usize) {
        self.call(objc_destroyWeak, [slot]);
    }

    fn copy_weak(&self, to: usize, from: usize) {
        self.call(objc_copyWeak, [to, from]);
    }

    fn move_weak(&self, to: usize, from: usize) {
        self.call(objc_moveWeak, [to, from]);
    }

    /// No document says what a nil owner does, so the library is not called.
    fn set_associated(&self, owner: usize, key: usize, value: usize, mode: Holding, atomic: bool) {
        let atomic = if atomic { 0x300 } else { 0 };
        let policy = match mode {
            Holding::Assign => 0,
            Holding::Retain => 1 | atomic,
            Holding::Copy => 3 | atomic,
        };
        if owner != 0 {
            self.call(objc_setAssociatedObject, [owner, key, value, policy]);
        }
    }

    fn get_associated(&self, owner: usize, key: usize) -> usize {
        if owner == 0 { 0 } else { self.call(objc_getAssociatedObject, [owner, key]) }
    }

    fn remove_associations(&self, owner: usize) {
        if owner != 0 {
            self.call(objc_removeAssociatedObjects, [owner]);
        }
    }

    /// The contract covers only blocks.
    fn copy_block(&self, value: usize) -> usize {
        let is_block = value != 0 && !self.is_instance(value);
        self.call(if is_block { objc_retainBlock } else { objc_retain }, [value])
    }

    fn retain_cell(&self, cell: usize) -> usize {
        self.run_or_replay(|child| {
            let mut copy = 0;
            let arguments = [&raw mut copy as usize, cell, blocks::FIELD_IS_BYREF];
            child.call(_Block_object_assign, arguments);
            copy
        })
    }

    fn release_cell(&self, cell: usize) {
        self.call(_Block_object_dispose, [cell, blocks::FIELD_IS_BYREF]);
    }

    fn set_class(&self, object: usize, class: ClassId) {
        let class = self.classes.borrow().get(class as usize).copied().unwrap_or(0);
        self.call(object_setClass, [object, class]);
    }

    fn relocate(&self, original: Placed, copy: usize) -> Placed {
        self.instances.borrow_mut().remove(&copy);
        Placed { address: copy, slots: copy + (original.slots - original.address) }
    }
}
