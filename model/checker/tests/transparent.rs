//! A transparent runtime with the layout of `std::sync::Arc`, correct and with defects.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release};
use std::time::Duration;

use archeck_checker::fuzz::Campaign;
use archeck_checker::language::FindingKind;
use archeck_checker::language::generate::{Features, Settings};
use archeck_checker::reference::Profile;
use archeck_checker::runtime::Layout;
use archeck_checker::testing::{assert_conforms, assert_scenario};
use archeck_checker::{
    Host, Limit, LockId, Options, Placed, Report, Scenario, Status, Subject, Target, check,
};

const WORD: usize = 8;
/// The strong count and the weak count come before the object.
const HEADER: usize = 2 * WORD;
const WEAK_LOCK: LockId = LockId::Subject(0);

/// Where the strong counts are.
#[derive(Clone, Copy, PartialEq)]
enum Counts {
    Header,
    /// In an allocation that is private to the runtime.
    Table,
    /// In `std` atomics, which the host cannot observe.
    Hidden,
}

#[derive(Clone, Copy, PartialEq)]
enum Retain {
    Atomic,
    LoadThenStore,
    /// One weak compare-and-swap loop that stops retrying when it sees no other thread's change.
    IgnoresSpuriousFailure,
}

#[derive(Clone, Copy)]
struct ArcLayout {
    counts: Counts,
    retain: Retain,
    frees_observed: bool,
    frees_memory: bool,
}

const CORRECT: ArcLayout = ArcLayout {
    counts: Counts::Header,
    retain: Retain::Atomic,
    frees_observed: false,
    frees_memory: true,
};

impl Target for ArcLayout {
    fn profile(&self, _: &Layout) -> Profile {
        Profile { frees_observed: self.frees_observed, ..Profile::arc_contract() }
    }

    fn is_transparent(&self) -> bool {
        true
    }

    fn restrict(&self, settings: Settings) -> Settings {
        let features =
            Features::MESSAGES | Features::MANUAL_COUNTS | Features::WEAK | Features::DEALLOCS;
        Settings { features, racy: false, ..settings }
    }

    fn start(&self, host: Host) -> Box<dyn Subject> {
        let table = host.allocate(64 * WORD);
        let (hidden, pools) = (std::array::from_fn(|_| AtomicU64::new(0)), RefCell::default());
        Box::new(Execution { host, target: *self, table, hidden, pools })
    }
}

struct Execution {
    host: Host,
    target: ArcLayout,
    table: usize,
    hidden: [AtomicU64; 64],
    pools: RefCell<BTreeMap<u16, Vec<usize>>>,
}

impl Execution {
    /// Atomically changes an object's strong count, and returns the old one.
    fn update_count(
        &self,
        object: usize,
        order: Ordering,
        change: impl Fn(u64) -> Option<u64>,
    ) -> u64 {
        let index = object / 16 % 64;
        let result = match self.target.counts {
            Counts::Header => self.host.update(object - HEADER, order, change),
            Counts::Table => self.host.update(self.table + index * WORD, order, change),
            Counts::Hidden => self.hidden[index].fetch_update(order, Relaxed, change),
        };
        result.unwrap_or_else(|old| old)
    }

    fn release_weak(&self, object: usize) {
        if object != 0 && self.host.update(object - WORD, Release, |old| Some(old - 1)) == Ok(1) {
            self.host.fence(Acquire);
            if self.target.frees_memory {
                self.host.free(object - HEADER);
            }
        }
    }

    fn with_pool<R>(&self, action: impl FnOnce(&mut Vec<usize>) -> R) -> R {
        action(self.pools.borrow_mut().entry(self.host.current_thread()).or_default())
    }
}

impl Subject for Execution {
    fn host(&self) -> &Host {
        &self.host
    }

    fn instantiate(&self, class: u32) -> Placed {
        let slots = self.host.scenario().classes[class as usize].slots as usize;
        let address = self.host.allocate(HEADER + (1 + slots) * WORD) + HEADER;
        self.update_count(address, Relaxed, |_| Some(1));
        self.host.write(address - WORD, 1);
        self.host.write(address, class.into());
        Placed { address, slots: address + WORD }
    }

    fn retain(&self, object: usize) -> usize {
        match self.target.retain {
            _ if object == 0 => {}
            Retain::Atomic => _ = self.update_count(object, Relaxed, |old| Some(old + 1)),
            Retain::LoadThenStore => {
                let old = self.update_count(object, Relaxed, |_| None);
                self.update_count(object, Relaxed, |_| Some(old + 1));
            }
            Retain::IgnoresSpuriousFailure => {
                let (count, mut old) = (object - HEADER, 0);
                while let Err(actual) =
                    self.host.compare_exchange_weak(count, old, old + 1, Relaxed)
                    && std::mem::replace(&mut old, actual) != actual
                {}
            }
        }
        object
    }

    fn release(&self, object: usize) {
        if object != 0 && self.update_count(object, Release, |old| Some(old.wrapping_sub(1))) == 1 {
            self.host.fence(Acquire);
            self.host.dealloc(object);
        }
    }

    fn dispose(&self, object: usize) {
        let classes = &self.host.scenario().classes;
        let class = self.host.read(object) as u32;
        for class in std::iter::successors(Some(class), |&it| classes[it as usize].superclass) {
            if classes[class as usize].has_destructor {
                self.host.destruct(object, class);
            }
        }
        // A weak load may be reading the strong count meanwhile, which is another word.
        self.host.write(object, u64::MAX);
        self.release_weak(object);
    }

    fn store_weak(&self, slot: usize, object: usize, _: bool, _: bool) -> usize {
        let is_live = object != 0 && self.update_count(object, Relaxed, |_| None) > 0;
        let object = if is_live { object } else { 0 };
        if is_live {
            _ = self.host.update(object - WORD, Relaxed, |old| Some(old + 1));
        }
        self.host.lock(WEAK_LOCK);
        let old = self.host.read(slot) as usize;
        self.host.write(slot, object as u64);
        self.host.unlock(WEAK_LOCK, || None);
        self.release_weak(old);
        object
    }

    fn load_weak_retained(&self, slot: usize) -> usize {
        self.host.lock(WEAK_LOCK);
        let object = self.host.read(slot) as usize;
        let upgrade = |old| (old > 0).then_some(old + 1);
        let is_live = object != 0 && self.update_count(object, Acquire, upgrade) > 0;
        self.host.unlock(WEAK_LOCK, || None);
        if is_live { object } else { 0 }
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

const RETAINS: &str = "global strong o = new Object; repeat 2 { thread { strong own = o } }";
const WEAK_RACE: &str = "global strong o = new Object; global weak w = o
                         thread { o = nil }; thread { strong loaded = w; use loaded }";

fn check_text(target: ArcLayout, text: &str) -> (Report, Status) {
    let options =
        Options { time: Duration::from_secs(3600), executions: Some(5000), ..Options::default() };
    let report = check(&target, &Scenario::parse(text).unwrap(), &options);
    let status = report.status(None, &options);
    (report, status)
}

#[track_caller]
fn assert_diverges(target: ArcLayout, text: &str) {
    let kinds: Vec<_> = check_text(target, text).0.findings.iter().map(|it| it.kind).collect();
    assert_eq!(kinds, [FindingKind::Divergence]);
}

#[test]
fn weak_references_may_keep_an_objects_memory() {
    for frees_observed in [false, true] {
        let target = ArcLayout { frees_observed, ..CORRECT };
        assert!(assert_scenario(&target, WEAK_RACE).exhaustive);
        assert!(assert_scenario(&target, RETAINS).exhaustive);
        assert_conforms(&target, &Campaign { programs: Some(500), ..Campaign::default() });
        assert_diverges(ArcLayout { frees_memory: false, ..target }, WEAK_RACE);
    }
}

#[test]
fn a_race_in_memory_that_the_runtime_never_shared_is_found() {
    let target = ArcLayout { counts: Counts::Table, ..CORRECT };
    assert!(assert_scenario(&target, RETAINS).exhaustive);
    assert_diverges(ArcLayout { retain: Retain::LoadThenStore, ..target }, RETAINS);
}

#[test]
fn counts_in_std_atomics_are_inconclusive() {
    let target = ArcLayout { counts: Counts::Hidden, retain: Retain::LoadThenStore, ..CORRECT };
    let (report, status) = check_text(target, RETAINS);
    assert_eq!(report.limit, Some(Limit::HiddenState("objc_retain")));
    assert_eq!(status, Status::Inconclusive);
    assert!(!report.exhaustive);
}

#[test]
fn a_spurious_failure_is_tried_even_where_there_is_one_schedule() {
    let target = ArcLayout { retain: Retain::IgnoresSpuriousFailure, ..CORRECT };
    assert_diverges(target, "strong o = new Object; strong other = o");
}
