//! archeck's own runtime as a [`Target`]: the shipping source, on the checked platform.

mod classes;
mod platform;

use archeck_base::{ClassId, IsaField};
use archeck_reference::{Holding, Profile, Scheme};
use archeck_runtime::{
    FIELDS_OFFSET, Layout, LockName, Policy, PoolEntry, Runtime, Setter, WORD, WeakStore, block,
    cell,
};

pub(crate) use self::classes::Classes;
use self::classes::HELPERS;
use self::platform::Checked;
use crate::trace::{Pools, SideEntry};
use crate::{Host, Layable, Literal, LockId, Placed, Subject, Target};

/// The runtime of `archeck-runtime`, with the scenario's defect planted if it names one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Builtin;

impl Target for Builtin {
    fn profile(&self, layout: &Layout) -> Profile {
        let scheme = if layout.is_modern() { Scheme::Modern } else { Scheme::Classic };
        Profile::exact(scheme, layout.pool_page_entries as u32, layout.header_count_limit)
    }

    fn is_transparent(&self) -> bool {
        true
    }

    fn start(&self, host: Host) -> Box<dyn Subject> {
        let mut state = host.state();
        state.is_builtin = true;
        // A trace can decode this runtime's words.
        state.run.recorder.iter_mut().for_each(|it| it.trace.layout = Some(host.scenario().layout));
        drop(state);
        let runtime = Runtime::new(Checked::new(host.clone()));
        let describe = |&captures: &usize| {
            let descriptor = host.allocate_static(block::DESCRIPTOR_SIZE);
            runtime.init_descriptor(descriptor, block::CAPTURES + captures * WORD, Some(HELPERS));
            descriptor
        };
        // A compiled program has its own descriptors.
        let sizes = host.scenario().block_sizes.iter().filter(|_| host.scenario().source.is_none());
        let descriptors = sizes.map(describe).collect();
        Box::new(Execution { runtime, descriptors })
    }
}

struct Execution {
    runtime: Runtime<Checked>,
    /// One for each of the scenario's block sizes.
    descriptors: Vec<usize>,
}

impl Execution {
    fn allocate_record(&self, header: usize, slots: usize, init: impl FnOnce(usize)) -> Placed {
        let address = self.host().allocate_static(header + slots * WORD);
        init(address);
        Placed { address, slots: address + header }
    }

    /// A cell has one size with or without `helpers`, so that they move no later address.
    fn lay_out_with(&self, layable: Layable, helpers: Option<block::Helpers>) -> Placed {
        let runtime = &self.runtime;
        let literal = |class, descriptor| block::Literal {
            class,
            invoke: 0,
            descriptor,
            has_helpers: descriptor != 0 && helpers.is_some(),
        };
        match layable {
            Layable::Storage(slots) => self.allocate_record(0, slots, |_| {}),
            Layable::Constant => self.allocate_record(FIELDS_OFFSET, 0, |address| {
                _ = runtime.init_constant(address, Classes::CONSTANT)
            }),
            Layable::GlobalBlock => self.allocate_record(block::CAPTURES, 0, |address| {
                _ = runtime.init_block(address, literal(Classes::GLOBAL_BLOCK, 0))
            }),
            Layable::StackBlock(captures) => {
                let index =
                    self.host().scenario().block_sizes.partition_point(|&size| size < captures);
                let literal = literal(Classes::STACK_BLOCK, self.descriptors[index]);
                self.allocate_record(block::CAPTURES, captures, |address| {
                    _ = runtime.init_block(address, literal)
                })
            }
            Layable::StackCell => self.allocate_record(cell::VALUE, 1, |address| {
                runtime.init_cell(address, cell::VALUE + WORD, helpers)
            }),
        }
    }
}

impl Subject for Execution {
    fn host(&self) -> &Host {
        &self.runtime.platform().host
    }

    fn instantiate(&self, class: ClassId) -> Placed {
        let address = self.runtime.create_instance(Classes::get_address(class), 0);
        Placed { address, slots: address + FIELDS_OFFSET }
    }

    fn lay_out(&self, layable: Layable) -> Placed {
        self.lay_out_with(layable, Some(HELPERS))
    }

    fn lay_out_plain(&self, layable: Layable) -> Placed {
        self.lay_out_with(layable, None)
    }

    fn forwarding(&self, cell: usize) -> usize {
        cell + cell::FORWARDING
    }

    fn tag(&self, literal: Literal<'_>) -> Option<usize> {
        let codec = self.runtime.tag_codec();
        match literal {
            Literal::String(text) => codec.string(text),
            Literal::Integer(number) => codec.integer(number),
            Literal::Float(number) => codec.double(number),
            Literal::Date(seconds) => codec.date(seconds),
        }
    }

    fn set_property(&self, slot: usize, value: usize, atomic: bool, copy: bool) {
        self.runtime.set_property(slot, value, Setter { atomic, copy });
    }

    fn store_weak(&self, slot: usize, value: usize, fresh: bool, or_nil: bool) -> usize {
        self.runtime.store_weak(slot, value, WeakStore { fresh, or_nil })
    }

    fn set_associated(&self, owner: usize, key: usize, value: usize, how: Holding, atomic: bool) {
        let holding = match how {
            Holding::Assign => archeck_runtime::Holding::Assign,
            Holding::Retain => archeck_runtime::Holding::Retain,
            Holding::Copy => archeck_runtime::Holding::Copy,
        };
        self.runtime.set_associated(owner, key, value, Policy { holding, atomic });
    }

    fn set_class(&self, object: usize, class: ClassId) {
        self.runtime.set_class(object, Classes::get_address(class));
    }

    fn isa_field(&self, object: usize, field: IsaField) -> u64 {
        let isa = self.runtime.isa(object);
        match field {
            _ if !isa.is_packed() => 0,
            IsaField::Nonpointer => 1,
            IsaField::HasAssoc => isa.has_assoc().into(),
            IsaField::HasCxxDtor => isa.has_cxx_dtor().into(),
            IsaField::WeaklyReferenced => isa.weakly_referenced().into(),
            IsaField::Deallocating => isa.is_deallocating().into(),
            IsaField::HasSidetableRc => isa.has_sidetable_rc().into(),
            IsaField::ExtraRc => isa.extra_rc(),
        }
    }

    fn side_entry(&self, lock: LockId, object: usize) -> Option<SideEntry> {
        let stripe = self.host().scenario().layout.stripe_of(object);
        let (record, weak_slots) = (lock == LockId::Runtime(LockName::SideTable(stripe as u8)))
            .then(|| self.runtime.side_entry(object))?;
        Some(SideEntry { record, weak_slots })
    }

    fn pools(&self, max_count: usize) -> Option<Pools<usize>> {
        let runtime = &self.runtime;
        let ((below, entries), parked) = runtime
            .platform()
            .read_untracked(|| (runtime.newest_pool_entries(max_count), runtime.parked()));
        let entries = entries.into_iter().map(|entry| match entry {
            PoolEntry::Boundary => None,
            PoolEntry::Object(object, releases) => Some((object, releases)),
        });
        Some(Pools { entries: entries.collect(), below, parked })
    }

    delegate::delegate! {
        to self.runtime {
            fn retain(&self, value: usize) -> usize;
            fn release(&self, value: usize);
            fn dispose(&self, object: usize);
            fn retain_count(&self, object: usize) -> u64;
            fn autorelease(&self, value: usize) -> usize;
            fn autorelease_return(&self, value: usize, site: usize) -> usize;
            fn retain_autorelease_return(&self, value: usize, site: usize) -> usize;
            fn retain_returned(&self, value: usize, site: usize) -> usize;
            fn claim_returned(&self, value: usize, site: usize) -> usize;
            fn push_pool(&self) -> usize;
            fn pop_pool(&self, token: usize);
            fn exit_thread(&self);
            fn store_strong(&self, slot: usize, value: usize);
            fn get_property(&self, slot: usize, site: usize) -> usize;
            fn load_weak_retained(&self, slot: usize) -> usize;
            fn load_weak(&self, slot: usize) -> usize;
            fn destroy_weak(&self, slot: usize);
            fn copy_weak(&self, to: usize, from: usize);
            fn move_weak(&self, to: usize, from: usize);
            fn get_associated(&self, owner: usize, key: usize) -> usize;
            fn remove_associations(&self, owner: usize);
            #[call(retain_block)]
            fn copy_block(&self, value: usize) -> usize;
            fn retain_cell(&self, cell: usize) -> usize;
            fn release_cell(&self, cell: usize);
            fn side_count(&self, object: usize) -> u64;
            #[call(tables_mention)]
            fn remembers(&self, object: usize) -> bool;
        }
    }
}
