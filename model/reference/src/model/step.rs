//! The steps, and which of them each call takes.

use super::{Misuse, Outcome, Phase, State, StepError, Transition};
use crate::*;

/// One atomic action. It may put more steps on its thread's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// Waits for an event. Every other step is silent.
    Await(ExpectedEvent),
    /// Faults if the value is a freed object or an invalid pointer.
    Touch(Value),

    // counting.rs
    /// Adds one to the count, or raises if a header count is full.
    Retain(Value),
    /// Subtracts one from the count, and begins the dealloc if that was the last.
    Release(Value),
    /// Expands to this many `Release` steps, one at a time.
    ReleaseTimes(ObjectId, u32),
    /// Drops this many uncertain counts, which a pool may or may not have held.
    Resolve(ObjectId, u32),
    /// Makes this many of a pool's counts uncertain.
    MakeUncertain(ObjectId, u32),
    /// The last release of an object that has only uncertain counts. Any other cannot take it.
    ReleaseLast(ObjectId),
    /// Replaces the call's return with the range of counts that it may give.
    ReadCount(Value),
    /// Moves a count from the isa to the side table, if the new class counts there.
    SetClass(ObjectId, Counting),

    // pool.rs
    /// Adds one release to the innermost pool.
    Autorelease(Value),
    /// Parks the value for the caller at this site.
    Park(Value, Site),
    /// Takes the value if it is parked for `site`, and leaves it at +1 if `retained`.
    Claim { value: Value, site: Site, retained: bool },
    /// Adds a pool's boundary, and records its position if the token is `kept`.
    Push { pool: u64, kept: bool },
    /// Begins to drain the pool with this name, or faults if it is not open.
    Pop(u64),
    /// Takes out one entry of the pool with this position and name, or else of any pool.
    Drain(Option<(u32, u64)>),
    /// Chooses among the entries from index `start` up, in a drain of any order.
    ChooseEntry { start: u32 },

    // properties.rs
    /// Reads the old value and, if `value` differs, goes on to retain, write and release.
    StoreStrong { slot: Slot, value: Value, sentinel: bool },
    /// Goes on to retain and exchange, unless the slot already holds `value`.
    SetProperty { slot: Slot, value: Value, atomic: bool },
    /// Reads the old value, having taken the property lock if `atomic`.
    Exchange { slot: Slot, value: Value, atomic: bool },
    /// Writes, and unlocks the property lock if the thread holds it.
    Write(Slot, Value),
    /// Takes the property lock, and reads the value to retain and park.
    Get(Slot, Site),
    /// Releases the thread's property lock.
    Unlock,

    // weak.rs
    /// Faults, or replaces `value` with nil, if it is dying.
    CheckWeak { slot: Slot, value: Value, fresh: bool, or_nil: bool },
    /// Writes and registers the slot, which is first unregistered unless it is `fresh`.
    StoreWeak { slot: Slot, value: Value, fresh: bool },
    /// Retains the slot's value, or gives nil if that is dying.
    LoadWeak(Slot, LoadMode),
    /// Unregisters the slot, and leaves its value.
    DestroyWeak(Slot),
    /// Moves the value and its registration, and writes nil to `from`.
    MoveWeak { to: Slot, from: Slot },

    // blocks.rs
    /// Copies a value for the next step. If `blocks_only`, anything else is retained.
    Copy { value: Value, blocks_only: bool },
    /// Copies the cell to the heap, or retains the copy that it forwards to.
    RetainCell(ObjectId),
    /// Releases the cell that this one forwards to.
    ReleaseCell(ObjectId),

    // teardown.rs
    /// Replaces an association of this owner, and goes on to release the old value.
    Associate(Value, Association),
    /// Looks up the value by owner and key.
    GetAssociated(Value, u32),
    /// Removes all of `owner`'s associations, and repeats until none is left if it is `dying`.
    Detach { owner: Value, dying: bool },
    /// Chooses which step runs first, among this many at the top of the stack.
    ChooseOrder(u32),
    /// Expands to the steps of the teardown.
    Dispose { object: ObjectId, destructors: u32 },
    /// Zeroes the weak slots, and ends the object.
    End(ObjectId),
}

/// The event that a thread must produce next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExpectedEvent {
    Return(Value),
    /// A return of a count within these bounds.
    Count(u64, u64),
    Raise,
    Enter(Callback),
    /// The copy helper of this stack block or cell, for a heap copy that has no name yet.
    CopyHelper(ObjectId),
    /// Any events of the program, and then the end of its callback.
    Leave {
        has_result: bool,
    },
    Freed(ObjectId),
    /// The program has faulted, so the runtime's behaviour is undefined.
    Fault(Misuse),
}

/// What a weak load does with its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoadMode {
    Retained,
    Autoreleased,
    CopiedTo(Slot),
}

impl Step {
    pub fn is_silent(&self) -> bool {
        !matches!(self, Self::Await(_))
    }
}

impl State {
    /// In how many ways the thread can take its next silent step: none while it waits for a lock,
    /// and more than one only where the profile is loose.
    #[inline]
    pub fn choices(&self, profile: &Profile, thread: ThreadId) -> u32 {
        let two_if = |loose: bool| 1 + u32::from(loose);
        let is_uncertain = |id: ObjectId, count: u64| {
            let object = self.objects.get(id).filter(|it| it.phase == Phase::Live);
            object.is_some_and(|it| it.count == count && it.uncertain_count > 0)
        };
        let is_loose = [profile.handshake, profile.getter_autorelease, profile.drain_order]
            .contains(&Latitude::Loose);
        match self.next_step(thread) {
            None | Some(Step::Await(_)) => 0,
            Some(&(Step::Exchange { slot, atomic: true, .. } | Step::Get(slot, _))) => {
                u32::from(!self.is_locked(slot))
            }
            Some(&Step::Release(Value::Object(id))) => two_if(is_loose && is_uncertain(id, 1)),
            Some(&Step::Resolve(id, _)) => two_if(is_uncertain(id, 0)),
            Some(&Step::ReleaseLast(id)) => is_uncertain(id, 0).into(),
            Some(&Step::ChooseEntry { start }) => {
                1 + self.thread(thread).map_or(0, |it| it.pool.len().saturating_sub(start))
            }
            Some(&Step::SetProperty { slot, value, .. }) => two_if(
                profile.setter_equality_test == Latitude::Loose && self.value_in(slot) == value,
            ),
            Some(&Step::Dispose { destructors, .. }) => {
                two_if(profile.teardown_order == Latitude::Loose && destructors > 0)
            }
            Some(&Step::ChooseOrder(steps)) => steps,
            Some(_) => 1,
        }
    }

    /// Takes the thread's next silent step, in one of its [`choices`](Self::choices).
    pub fn step(&mut self, profile: &Profile, thread: ThreadId, choice: u32) {
        self.apply(profile, thread, |transition| {
            if let Some(step) = transition.thread_mut().steps.pop()
                && let Err(error) = transition.run_step(step, choice)
            {
                transition.abandon_call(error);
            }
        });
    }
}

impl Transition<'_> {
    /// Puts the steps of a call on the stack, above its return.
    pub fn begin_call(&mut self, call: Call) {
        use Step::*;

        let result = match call {
            Call::Retain(value)
            | Call::Autorelease(value)
            | Call::AutoreleaseReturn { value, .. }
            | Call::RetainAutoreleaseReturn { value, .. }
            | Call::RetainReturned { value, .. }
            | Call::ClaimReturned { value, .. } => value,
            _ => Value::Nil,
        };
        self.push([Await(ExpectedEvent::Return(result))]);
        match call {
            Call::Retain(value) => self.push([Retain(value)]),
            Call::Release(value) => self.push([Release(value)]),
            Call::RetainCount(value) => self.push([ReadCount(value)]),
            Call::SetClass { object, counting } => self.push([SetClass(object, counting)]),

            Call::Autorelease(value) => self.push([Autorelease(value)]),
            Call::AutoreleaseReturn { value, site } => self.push([Park(value, site)]),
            Call::RetainAutoreleaseReturn { value, site } => {
                self.push([Retain(value), Park(value, site)]);
            }
            Call::RetainReturned { value, site } => {
                self.push([Claim { value, site, retained: true }]);
            }
            Call::ClaimReturned { value, site } => {
                self.push([Claim { value, site, retained: false }]);
            }
            Call::PushPool { pool, kept } => self.push([Push { pool, kept }]),
            Call::PopPool { pool } => self.push([Pop(pool)]),
            Call::ExitThread if self.profile.exit_drains => self.push([Drain(None)]),
            Call::ExitThread => self.thread_mut().pool = Default::default(),

            Call::StoreStrong { slot, value, sentinel } => {
                self.push([StoreStrong { slot, value, sentinel }])
            }
            Call::SetProperty { slot, value, atomic, copy: false } => {
                self.push([SetProperty { slot, value, atomic }]);
            }
            Call::SetProperty { slot, value, atomic, copy: true } => {
                self.push([Copy { value, blocks_only: false }, Exchange { slot, value, atomic }]);
            }
            Call::GetProperty { slot, site } => self.push([Get(slot, site)]),

            Call::StoreWeak { slot, value, fresh, or_nil } => {
                self.push([CheckWeak { slot, value, fresh, or_nil }]);
            }
            Call::LoadWeakRetained(slot) => self.push([LoadWeak(slot, LoadMode::Retained)]),
            Call::LoadWeak(slot) => self.push([LoadWeak(slot, LoadMode::Autoreleased)]),
            Call::DestroyWeak(slot) => self.push([DestroyWeak(slot)]),
            Call::CopyWeak { to, from } => self.push([LoadWeak(from, LoadMode::CopiedTo(to))]),
            Call::MoveWeak { to, from } => match self.profile.scheme {
                Scheme::Modern => self.push([MoveWeak { to, from }]),
                Scheme::Classic => self.push([
                    LoadWeak(from, LoadMode::CopiedTo(to)),
                    DestroyWeak(from),
                    Write(from, Value::Nil),
                ]),
            },

            Call::CopyBlock(value) => self.push([Copy { value, blocks_only: true }]),
            Call::RetainCell(cell) => self.push([RetainCell(cell)]),
            Call::ReleaseCell(cell) => self.push([ReleaseCell(cell)]),

            Call::SetAssociated { owner: Value::Nil, .. } => {}
            Call::SetAssociated { owner, key, value, holding, atomic } => {
                let associate = Associate(owner, Association { key, value, holding, atomic });
                match holding {
                    Holding::Assign => self.push([associate]),
                    Holding::Retain => self.push([Retain(value), associate]),
                    Holding::Copy => self.push([Copy { value, blocks_only: false }, associate]),
                }
            }
            Call::GetAssociated { owner, key } => self.push([GetAssociated(owner, key)]),
            Call::RemoveAssociations(owner) => self.push([Detach { owner, dying: false }]),
            Call::Dispose { object, destructors } => self.push([Dispose { object, destructors }]),
        }
    }

    #[inline]
    fn run_step(&mut self, step: Step, choice: u32) -> Outcome {
        let deviates = choice > 0;
        match step {
            Step::Await(_) => unreachable!("only an event ends a wait"),
            Step::Touch(value) => _ = self.touch(value)?,

            Step::Retain(value) => self.retain(value)?,
            Step::Release(value) => self.release(value, deviates)?,
            Step::ReleaseTimes(id, times) => self.release_times(id, times),
            Step::Resolve(id, count) => self.resolve_uncertain(id, count, deviates),
            Step::MakeUncertain(id, times) => self.make_uncertain(id, times),
            Step::ReleaseLast(id) => self.begin_dealloc(id),
            Step::ChooseEntry { start } => self.choose_entry(start, choice),
            Step::ReadCount(value) => self.read_count(value)?,
            Step::SetClass(id, counting) => self.set_class(id, counting)?,

            Step::Autorelease(value) => self.autorelease(value, None)?,
            Step::Park(value, site) => self.autorelease(value, Some(site))?,
            Step::Claim { value, site, retained } => self.claim(value, site, retained),
            Step::Push { pool, kept } => self.push_pool(pool, kept),
            Step::Pop(pool) => self.pop_pool(pool)?,
            Step::Drain(pool) => self.drain(pool)?,

            Step::StoreStrong { slot, value, sentinel } => {
                self.store_strong(slot, value, sentinel)?
            }
            Step::SetProperty { slot, value, atomic } => {
                self.set_property(slot, value, atomic, deviates)?;
            }
            Step::Exchange { slot, value, atomic } => self.exchange(slot, value, atomic)?,
            Step::Write(slot, value) => self.write_and_unlock(slot, value)?,
            Step::Get(slot, site) => self.get(slot, site)?,
            Step::Unlock => self.thread_mut().lock = None,

            Step::CheckWeak { slot, value, fresh, or_nil } => {
                self.check_weak(slot, value, fresh, or_nil)?;
            }
            Step::StoreWeak { slot, value, fresh } => self.store_weak(slot, value, fresh)?,
            Step::LoadWeak(slot, mode) => self.load_weak(slot, mode)?,
            Step::DestroyWeak(slot) => self.unregister(slot)?,
            Step::MoveWeak { to, from } => self.move_weak(to, from)?,

            Step::Copy { value, blocks_only } => self.copy(value, blocks_only)?,
            Step::RetainCell(cell) => self.retain_cell(cell)?,
            Step::ReleaseCell(cell) => self.release_cell(cell)?,

            Step::Associate(owner, association) => self.associate(owner, association)?,
            Step::GetAssociated(owner, key) => self.get_associated(owner, key)?,
            Step::Detach { owner, dying } => self.detach(owner, dying)?,
            Step::ChooseOrder(steps) => self.choose_order(steps, choice),
            Step::Dispose { object, destructors } => self.dispose(object, destructors, deviates)?,
            Step::End(id) => {
                self.zero_weak_slots(id)?;
                self.remove_object(id);
            }
        }
        Ok(())
    }

    /// Passes `result` to the next step, which returns or stores it.
    pub fn set_result(&mut self, result: Value) {
        match self.thread_mut().steps.last_mut() {
            Some(
                Step::Await(ExpectedEvent::Return(value))
                | Step::Exchange { value, .. }
                | Step::Associate(_, Association { value, .. }),
            ) => *value = result,
            step => unreachable!("{step:?} takes no result"),
        }
    }

    /// Drops what is left of the innermost call, with its return.
    pub fn unwind(&mut self) {
        let steps = &mut self.thread_mut().steps;
        while !matches!(steps.pop(), None | Some(Step::Await(ExpectedEvent::Return(_)))) {}
    }

    #[cold]
    fn abandon_call(&mut self, error: StepError) {
        self.unwind();
        self.push([Step::Await(match error {
            StepError::Misuse(fault) => ExpectedEvent::Fault(fault),
            StepError::Raise => ExpectedEvent::Raise,
        })]);
        if self.thread_mut().lock.is_some() {
            self.push([Step::Unlock]);
        }
    }
}
