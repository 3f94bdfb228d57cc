//! Compares the lazy judge with one that takes every silent step in every order.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::model::{ExpectedEvent, State, Step};
use crate::shared::hash;
use crate::*;

/// Everything that these states reach by silent steps, by digest.
fn compute_closure(profile: &Profile, mut pending: Vec<State>) -> BTreeMap<u64, State> {
    let mut all = BTreeMap::new();
    while let Some(state) = pending.pop() {
        if all.insert(state.digest(), state.clone()).is_none() {
            for &thread in state.active() {
                for choice in 0..state.choices(profile, thread) {
                    let mut next = state.clone();
                    next.step(profile, thread, choice);
                    pending.push(next);
                }
            }
        }
    }
    all
}

struct NaiveJudge {
    profile: Profile,
    states: BTreeMap<u64, State>,
    has_faulted: bool,
}

#[derive(Debug, PartialEq)]
enum Blame {
    Program,
    Runtime,
}

impl Blame {
    fn of(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Program(_) => Self::Program,
            Verdict::Divergence(_) => Self::Runtime,
            Verdict::TooManyStates => panic!("three threads should fit the judge's limits"),
        }
    }
}

impl NaiveJudge {
    fn observe(&mut self, thread: ThreadId, event: Event) -> Result<(), Blame> {
        let mut next = Vec::new();
        for mut state in self.states.values().cloned() {
            match state.accept(&self.profile, thread, event) {
                Ok(true) => next.push(state),
                Ok(false) => {}
                Err(_) => self.has_faulted = true,
            }
        }
        if next.is_empty() {
            return Err(self.blame(|fault| fault.thread != thread));
        }
        self.states = compute_closure(&self.profile, next);
        Ok(())
    }

    fn blame(&self, is_cause: impl Fn(Fault) -> bool) -> Blame {
        let mut dangling = self.states.values().flat_map(|it| it.find_dangling(&self.profile));
        let has_cause = self.states.values().flat_map(State::faults).any(is_cause);
        let is_program = self.has_faulted || dangling.next().is_some() || has_cause;
        if is_program { Blame::Program } else { Blame::Runtime }
    }
}

/// Makes racy histories by running the model itself, one random step at a time.
struct Simulation {
    profile: Profile,
    state: State,
    seed: u64,
    /// Each seed has a few kinds of event, so that they often conflict.
    event_kinds: Vec<u64>,
    serial: u32,
    /// The objects whose `dealloc` has yet to dispose of them.
    deallocating: Vec<(ThreadId, ObjectId)>,
}

/// A history ends once the naive judge holds more states than this, which keeps the test quick.
const MAX_NAIVE_STATES: usize = 200;
const THREADS: u64 = 3;
const GLOBALS: ObjectId = id(0);
const STACK_BLOCK: ObjectId = id(1);
const STACK_CELL: ObjectId = id(2);
const ISA_INSTANCE: Made = Made::Instance(Counting::Isa);
const HEADER_INSTANCE: Made = Made::Instance(Counting::Header);
const INITIAL_OBJECTS: [Made; 6] =
    [Made::Storage, Made::StackBlock, Made::StackCell, ISA_INSTANCE, ISA_INSTANCE, HEADER_INSTANCE];
const EVENT_KINDS: u64 = 28;

const fn id(serial: u32) -> ObjectId {
    ObjectId { thread: 0, serial }
}

impl Simulation {
    fn new(profile: Profile, seed: u64) -> Self {
        let event_kinds = (0..6).map(|n| hash((seed, n)) % EVENT_KINDS).chain([0, 1]).collect();
        let (state, deallocating) = Default::default();
        Self { profile, state, seed, event_kinds, serial: 0, deallocating }
    }

    fn draw_below(&mut self, bound: u64) -> u64 {
        self.seed = self.seed.wrapping_add(1);
        hash(self.seed) % bound
    }

    fn draw_bool(&mut self) -> bool {
        self.draw_below(2) == 0
    }

    fn new_id(&mut self) -> ObjectId {
        self.serial += 1;
        id(self.serial - 1)
    }

    /// Usually an object that is still allocated.
    fn draw_object(&mut self) -> ObjectId {
        loop {
            let object = id(1 + self.draw_below(u64::from(self.serial) - 1) as u32);
            let is_counted = self.state.objects.get(object).is_some_and(|it| it.kind.is_counted());
            if is_counted || self.draw_below(12) == 0 {
                return object;
            }
        }
    }

    fn draw_value(&mut self) -> Value {
        if self.draw_below(6) == 0 { Value::Nil } else { Value::Object(self.draw_object()) }
    }

    /// Slot 0 is strong, and the others are weak.
    fn draw_slot(&mut self, weak: bool) -> Slot {
        let owner = if self.draw_below(4) == 0 { self.draw_object() } else { GLOBALS };
        Slot { owner, index: if weak { 1 + self.draw_below(2) as u32 } else { 0 } }
    }

    fn draw_program_event(&mut self) -> Event {
        let (value, owner, object) = (self.draw_value(), self.draw_value(), self.draw_object());
        let (slot, weak, to) = (self.draw_slot(false), self.draw_slot(true), self.draw_slot(true));
        let (atomic, other, key) =
            (self.draw_bool(), self.draw_below(4) == 0, self.draw_below(2) as u32);
        let index = self.draw_below(self.event_kinds.len() as u64) as usize;
        Event::Call(match self.event_kinds[index] {
            0 => Call::Retain(value),
            1 => Call::Release(value),
            2 => Call::RetainCount(value),
            3 => Call::SetClass { object, counting: Counting::Table },
            4 if other => Call::ExitThread,
            4 => Call::Autorelease(value),
            5 if atomic => Call::RetainAutoreleaseReturn { value, site: 1 },
            5 if other => Call::RetainReturned { value, site: 1 },
            5 => Call::ClaimReturned { value, site: 1 },
            6 if other => Call::PopPool { pool: 1 },
            6 => Call::PushPool { pool: 1, kept: false },
            7 | 8 => Call::StoreStrong { slot, value, sentinel: other },
            9..=11 => Call::SetProperty { slot, value, atomic, copy: other },
            12 => Call::GetProperty { slot, site: 1 },
            13..=15 => Call::StoreWeak { slot: weak, value, fresh: other, or_nil: atomic },
            16 if other => Call::LoadWeak(weak),
            16 => Call::LoadWeakRetained(weak),
            17 => Call::DestroyWeak(weak),
            18 if atomic => Call::CopyWeak { to, from: weak },
            18 => Call::MoveWeak { to, from: weak },
            19 | 20 => Call::SetAssociated { owner, key, value, holding: Holding::Retain, atomic },
            21 if other => Call::RemoveAssociations(owner),
            21 => Call::GetAssociated { owner, key },
            22 => Call::CopyBlock(Value::Object(STACK_BLOCK)),
            23 if atomic => Call::RetainCell(STACK_CELL),
            23 => Call::ReleaseCell(STACK_CELL),
            24 => return Event::Read(slot, self.state.value_in(slot)),
            25 => return Event::Write(slot, value),
            26 if other => return Event::ScopeEnded(id(1 + key)),
            26 => return Event::Use(value),
            _ => return Event::Made(self.new_id(), ISA_INSTANCE),
        })
    }

    /// The thread's next event, unless it takes a silent step.
    fn advance(&mut self, thread: ThreadId) -> Option<Event> {
        if let Some(&made) = INITIAL_OBJECTS.get(self.serial as usize) {
            return Some(Event::Made(self.new_id(), made));
        }
        Some(match self.state.next_step(thread).copied() {
            None => self.draw_program_event(),
            Some(Step::Await(ExpectedEvent::Leave { has_result })) => {
                let undisposed = self.deallocating.iter().rposition(|it| it.0 == thread);
                match (self.draw_below(3), undisposed) {
                    (0, _) => self.draw_program_event(),
                    (_, Some(index)) => {
                        let (_, object) = self.deallocating.remove(index);
                        let destructors = self.draw_below(2) as u32;
                        Event::Call(Call::Dispose { object, destructors })
                    }
                    _ => Event::Leave(if has_result { self.draw_value() } else { Value::Nil }),
                }
            }
            Some(Step::Await(ExpectedEvent::Enter(callback @ Callback::Dealloc(object)))) => {
                self.deallocating.push((thread, object));
                Event::Enter(callback)
            }
            Some(Step::Await(ExpectedEvent::CopyHelper(from))) => {
                Event::Enter(Callback::CopyHelper { to: self.new_id(), from })
            }
            Some(Step::Await(_)) if self.draw_below(100) == 0 => Event::Return(self.draw_value()),
            Some(Step::Await(_)) => {
                match self.state.allowed(thread, Behaviour::Event(Event::Raised)) {
                    Some(Behaviour::Event(event)) => event,
                    _ => Event::Return(Value::Nil),
                }
            }
            Some(_) => {
                let choices = self.state.choices(&self.profile, thread);
                if choices > 0 {
                    let choice = self.draw_below(choices.into()) as u32;
                    self.state.step(&self.profile, thread, choice);
                }
                return None;
            }
        })
    }
}

fn compare_judges(profile: Profile, seed: u64) {
    let mut simulation = Simulation::new(profile, seed);
    let mut lazy = Judge::new(profile);
    // With this credit, some histories stay in the memo and some bypass it.
    lazy.credit = seed % 1000;
    let states = compute_closure(&profile, vec![State::default()]);
    let mut naive = NaiveJudge { profile, states, has_faulted: false };
    let mut history = Vec::new();
    for _ in 0..300 {
        let thread = simulation.draw_below(THREADS) as ThreadId;
        let Some(event) = simulation.advance(thread) else { continue };
        let blame = Blame::of(lazy.blame(thread, RuntimeFault::Other));
        assert_eq!(blame, naive.blame(|_| true), "a crash of {thread} after {history:#?}");

        history.push(format!("{thread}: {event:?}"));
        let verdict = lazy.observe(thread, event).map_err(Blame::of);
        assert_eq!(verdict, naive.observe(thread, event), "{history:#?}");
        if verdict.is_err() || simulation.state.accept(&profile, thread, event) != Ok(true) {
            return;
        }
        assert_eq!(lazy.suspicion().is_some(), naive.has_faulted, "{history:#?}");
        let implied = compute_closure(&profile, lazy.explanations().states.clone());
        assert!(implied.keys().eq(naive.states.keys()), "{history:#?}");
        if naive.states.len() > MAX_NAIVE_STATES {
            return;
        }
    }
    assert!(!history.is_empty(), "the simulation produced no event");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_lazy_judge_represents_exactly_the_states_of_the_naive_one(seed: u64) {
        compare_judges(Profile::exact(Scheme::Classic, 4, 3), seed);
        compare_judges(Profile::exact(Scheme::Modern, 4, 3), seed);
        compare_judges(Profile::arc_contract(), seed);
    }
}
