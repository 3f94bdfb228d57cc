//! Checks a runtime built on `std::sync::Arc`, and then one with a bug.
//!
//! Run it with `cargo run --example std_arc`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use archeck_checker::fuzz::Campaign;
use archeck_checker::language::code::ClassId;
use archeck_checker::language::generate::{Features, Settings};
use archeck_checker::reference::Profile;
use archeck_checker::runtime::Layout;
use archeck_checker::testing::{assert_conforms, assert_scenario};
use archeck_checker::{Host, Placed, Subject, Target, report};

const WORD: usize = size_of::<u64>();

/// The runtime. With `weak_loads_retain` off, a weak load does not retain its result.
struct StdArc {
    weak_loads_retain: bool,
}

impl Target for StdArc {
    fn profile(&self, _: &Layout) -> Profile {
        Profile { frees_observed: true, ..Profile::arc_contract() }
    }

    fn restrict(&self, settings: Settings) -> Settings {
        let features = Features::MESSAGES
            | Features::MANUAL_COUNTS
            | Features::WEAK
            | Features::POOLS
            | Features::FUNCTIONS
            | Features::DEALLOCS
            | Features::INHERITANCE
            | Features::LOCKS;
        // The model knows what a faulty program does only in Apple's order of steps.
        Settings { features, racy: false, ..settings }
    }

    fn start(&self, host: Host) -> Box<dyn Subject> {
        let (owners, weak_slots, pools) = Default::default();
        let weak_loads_retain = self.weak_loads_retain;
        Box::new(Execution { host, weak_loads_retain, owners, weak_slots, pools })
    }
}

/// The state of one execution. Each call is one step, so a `RefCell` needs no lock.
struct Execution {
    host: Host,
    weak_loads_retain: bool,
    /// An `Arc` of an object's address for each count that the program holds.
    owners: RefCell<BTreeMap<usize, Vec<Arc<usize>>>>,
    weak_slots: RefCell<BTreeMap<usize, Weak<usize>>>,
    pools: RefCell<BTreeMap<u16, Vec<usize>>>,
}

impl Execution {
    fn add_owner(&self, owner: Arc<usize>) -> usize {
        let object = *owner;
        self.owners.borrow_mut().entry(object).or_default().push(owner);
        object
    }

    /// One of a live object's counts. Reading its class lets the host detect a freed object.
    fn find_owner(&self, object: usize) -> Option<Arc<usize>> {
        (object != 0).then(|| self.host.read(object))?;
        self.owners.borrow().get(&object)?.last().cloned()
    }

    fn with_pool<R>(&self, action: impl FnOnce(&mut Vec<usize>) -> R) -> R {
        action(self.pools.borrow_mut().entry(self.host.current_thread()).or_default())
    }
}

impl Subject for Execution {
    fn host(&self) -> &Host {
        &self.host
    }

    fn instantiate(&self, class: ClassId) -> Placed {
        let slots = self.host.scenario().classes[class as usize].slots as usize;
        let address = self.host.allocate((1 + slots) * WORD);
        self.host.write(address, class.into());
        Placed { address: self.add_owner(Arc::new(address)), slots: address + WORD }
    }

    fn retain(&self, object: usize) -> usize {
        self.find_owner(object).map_or(object, |owner| self.add_owner(owner))
    }

    fn release(&self, object: usize) {
        let Some(owner) = self.find_owner(object) else { return };
        self.owners.borrow_mut().entry(object).or_default().pop();
        if let Some(object) = Arc::into_inner(owner) {
            self.host.dealloc(object);
        }
    }

    fn dispose(&self, object: usize) {
        let classes = &self.host.scenario().classes;
        let mut class = Some(self.host.read(object) as ClassId);
        while let Some(id) = class {
            if classes[id as usize].has_destructor {
                self.host.destruct(object, id);
            }
            class = classes[id as usize].superclass;
        }
        self.owners.borrow_mut().remove(&object);
        self.host.free(object);
    }

    fn store_weak(&self, slot: usize, object: usize, _fresh: bool, _or_nil: bool) -> usize {
        let owner = self.find_owner(object);
        self.weak_slots
            .borrow_mut()
            .insert(slot, owner.as_ref().map_or(Weak::new(), Arc::downgrade));
        owner.map_or(0, |owner| *owner)
    }

    fn load_weak_retained(&self, slot: usize) -> usize {
        match self.weak_slots.borrow().get(&slot).and_then(Weak::upgrade) {
            Some(owner) if self.weak_loads_retain => self.add_owner(owner),
            Some(owner) => *owner,
            None => 0,
        }
    }

    fn autorelease(&self, object: usize) -> usize {
        self.with_pool(|pool| pool.push(object));
        object
    }

    fn push_pool(&self) -> usize {
        self.with_pool(|pool| pool.len())
    }

    fn pop_pool(&self, token: usize) {
        while let Some(object) = self.with_pool(|pool| (pool.len() > token).then(|| pool.pop())?) {
            self.release(object);
        }
    }

    fn exit_thread(&self) {
        self.pop_pool(0);
    }
}

const WEAK_RACE: &str = "
    global strong object = new Object
    global weak reference = object
    thread { object = nil }
    thread { strong loaded = reference; use loaded }";

fn create_campaign() -> Campaign {
    Campaign { programs: Some(1000), ..Campaign::default() }
}

fn main() {
    let correct = StdArc { weak_loads_retain: true };
    println!("{}", report::coverage(&assert_scenario(&correct, WEAK_RACE)));
    println!(
        "{}",
        report::campaign(&create_campaign(), &assert_conforms(&correct, &create_campaign()))[0]
    );

    let faulty = StdArc { weak_loads_retain: false };
    let campaign = Campaign { settings: faulty.restrict(Settings::default()), ..create_campaign() };
    for failure in campaign.run(&faulty, &false.into(), &mut |_| {}).failures {
        let style = report::Style::default();
        println!("\n{}", report::failure(&faulty, &failure.reproducer, "program", style));
    }
}

#[test]
fn a_weak_load_is_safe_against_the_last_release() {
    assert_scenario(&StdArc { weak_loads_retain: true }, WEAK_RACE);
}

#[test]
fn a_race_of_the_programs_is_blamed_on_the_program() {
    let race =
        "expect over-release; global strong o = new Object; repeat 2 { thread { o = new Object } }";
    assert_scenario(&StdArc { weak_loads_retain: true }, race);
}

#[test]
fn the_runtime_conforms_to_the_model() {
    assert_conforms(&StdArc { weak_loads_retain: true }, &create_campaign());
}

#[test]
#[should_panic(expected = "which the model does not allow")]
fn a_weak_load_that_does_not_retain_is_detected() {
    assert_conforms(&StdArc { weak_loads_retain: false }, &create_campaign());
}

#[test]
#[should_panic(expected = "the runtime has no objc_setAssociatedObject")]
fn a_missing_entry_point_never_passes() {
    let scenario = "strong o = new Object; associate o, key, retain = nil";
    assert_scenario(&StdArc { weak_loads_retain: true }, scenario);
}
