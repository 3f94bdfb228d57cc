//! The baseline with no model and no scheduler: real threads do random operations on a few shared
//! objects, and a defect shows as a crash, a hang, a dead object in use, or a leak.
//!
//! Each run is a child process, since a deadlocked thread cannot be stopped.

use std::process::{self, Command};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Barrier};
use std::time::Duration;
use std::{env, panic, thread};

use archeck_runtime::{
    Defect, FIELDS_OFFSET, Holding, Id, Layout, NIL, Platform, Policy, Runtime, Setter, WORD,
    WeakStore, block, cell,
};
use cpu_time::ProcessTime;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::threads::{self, ThreadPlatform};

const CHILD: &str = "--stress-child";
const THREADS: u64 = 3;
const OPERATIONS: u32 = 1000;
/// How many shared properties there are, and how many weak slots.
const SLOTS: usize = 6;
const ATOMIC: Setter = Setter { atomic: true, copy: false };
const STORE: WeakStore = WeakStore { fresh: false, or_nil: false };

/// The processor seconds until the defect shows, or infinity.
pub fn run(defect: Option<Defect>, seed: u64, limit: f64) -> f64 {
    let arguments = [CHILD, defect.map_or("", Defect::name), &seed.to_string(), &limit.to_string()];
    let program = env::current_exe().expect("the benchmark has a path");
    let output = Command::new(program).args(arguments).output().expect("it can start itself");
    let first = String::from_utf8_lossy(&output.stdout).lines().next().map(str::parse);
    first.and_then(Result::ok).unwrap_or_else(|| panic!("the stress run failed: {output:?}"))
}

pub fn run_if_child() {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [mode, defect, seed, limit] = &arguments[..] else { return };
    let (CHILD, Ok(seed), Ok(limit)) = (mode.as_str(), seed.parse(), limit.parse()) else {
        return;
    };
    let seconds = || ProcessTime::now().as_duration().as_secs_f64();
    let finish = |seconds: f64| -> ! {
        println!("{seconds}");
        process::exit(0)
    };
    panic::set_hook(Box::new(move |_| finish(seconds())));
    static ROUNDS: AtomicU64 = AtomicU64::new(0);
    thread::spawn(move || {
        loop {
            let before = ROUNDS.load(Relaxed);
            thread::sleep(Duration::from_secs(1));
            assert!(ROUNDS.load(Relaxed) > before, "it hangs");
        }
    });
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    while seconds() < limit {
        let layout = Layout::ALL[random.random_range(0..Layout::ALL.len())];
        run_round(&ThreadPlatform::start(layout, Defect::by_name(defect)), random.random());
        ROUNDS.fetch_add(1, Relaxed);
    }
    finish(f64::INFINITY)
}

fn run_round(runtime: &Arc<Runtime<ThreadPlatform>>, seed: u64) {
    let slots = runtime.platform().reserve(2 * SLOTS * WORD);
    let barrier = Barrier::new(THREADS as usize);
    thread::scope(|scope| {
        for thread in 0..THREADS {
            let random = Xoshiro256PlusPlus::seed_from_u64(seed ^ thread);
            let (mut worker, barrier) =
                (Worker { runtime, random, slots, held: Vec::new() }, &barrier);
            scope.spawn(move || {
                barrier.wait();
                worker.work();
            });
        }
    });
    let slots = (0..SLOTS).map(|slot| slots + slot * WORD);
    slots.clone().for_each(|slot| runtime.set_property(slot, NIL, ATOMIC));
    runtime.exit_thread();
    slots.for_each(|slot| assert_eq!(runtime.load_weak_retained(slot + SLOTS * WORD), NIL));
    assert_eq!(runtime.platform().allocations(), 0, "something leaked");
}

struct Worker<'a> {
    runtime: &'a Runtime<ThreadPlatform>,
    random: Xoshiro256PlusPlus,
    slots: usize,
    /// The objects that this worker has retained, once per entry.
    held: Vec<Id>,
}

impl Worker<'_> {
    fn work(&mut self) {
        let (runtime, mut pools) = (self.runtime, Vec::new());
        for _ in 0..OPERATIONS {
            match self.random.random_range(0..16) {
                0 => pools.push(runtime.push_pool()),
                1 => pools.pop().into_iter().for_each(|pool| runtime.pop_pool(pool)),
                _ => self.run_operation(),
            }
        }
        self.held.drain(..).for_each(|object| runtime.release(object));
        runtime.exit_thread();
    }

    fn run_operation(&mut self) {
        let runtime = self.runtime;
        let property = self.slots + self.random.random_range(0..SLOTS) * WORD;
        let (weak, key) = (property + SLOTS * WORD, self.random.random_range(1..3));
        if self.held.len() > self.random.random_range(0..8) {
            let object = self.held.swap_remove(self.random.random_range(0..self.held.len()));
            match self.random.random_range(0..4) {
                0 => _ = runtime.autorelease(object),
                _ => runtime.release(object),
            }
        }
        let object = self.held.last().copied().unwrap_or(NIL);
        let class = if object == NIL { 0 } else { runtime.class_of(object) };
        let acquired = match self.random.random_range(0..13) {
            0 => self.create_instance(),
            1 => self.create_block(),
            2 => runtime.retain(object),
            3 => runtime.load_weak_retained(weak),
            4 => runtime.retain_returned(runtime.get_property(property, 1), 1),
            5 => runtime.retain(runtime.get_associated(object, key)),
            step => {
                match step {
                    6 | 7 => runtime.set_property(property, object, ATOMIC),
                    8 | 9 => _ = runtime.store_weak(weak, object, STORE),
                    10 => {
                        let value = runtime.create_instance(threads::LEAF, 0);
                        let policy = Policy { holding: Holding::Retain, atomic: true };
                        runtime.set_associated(object, key, value, policy);
                        runtime.release(value);
                    }
                    11 if class == threads::PACKED => _ = runtime.set_class(object, threads::RAW),
                    _ => {
                        // A header word of a tiny layout is full at 255.
                        let max_exponent = if class == threads::HEADER { 4 } else { 8 };
                        let run = 1 << self.random.random_range(0..=max_exponent);
                        (0..run).for_each(|_| _ = runtime.retain(object));
                        (0..run).for_each(|_| runtime.release(object));
                    }
                }
                NIL
            }
        };
        if acquired != NIL {
            threads::assert_alive(runtime, acquired);
            self.held.push(acquired);
        }
    }

    /// An instance that holds another.
    fn create_instance(&mut self) -> Id {
        let classes = [threads::PACKED, threads::PACKED, threads::RAW, threads::HEADER];
        let object = self.runtime.create_instance(classes[self.random.random_range(0..4)], 0);
        let inner = self.runtime.create_instance(threads::LEAF, 0);
        self.runtime.store_strong(object + FIELDS_OFFSET, inner);
        self.runtime.release(inner);
        object
    }

    /// A heap block that holds a `__block` cell.
    fn create_block(&mut self) -> Id {
        let (runtime, memory) = (self.runtime, self.runtime.platform());
        let [cell, descriptor, literal] = [cell::VALUE, block::DESCRIPTOR_SIZE, block::CAPTURES]
            .map(|it| memory.reserve(it + WORD));
        runtime.init_cell(cell, cell::VALUE + WORD, None);
        runtime.init_descriptor(descriptor, block::CAPTURES + WORD, Some(threads::HELPERS));
        let class = threads::STACK_BLOCK;
        let fields = block::Literal { class, invoke: 0, descriptor, has_helpers: true };
        runtime.init_block(literal, fields);
        memory.write_slot(literal + block::CAPTURES, cell);
        let copy = runtime.copy_block(literal);
        runtime.release_cell(cell);
        copy
    }
}
