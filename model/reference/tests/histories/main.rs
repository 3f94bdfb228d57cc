//! Explicit event histories, and the judge's verdict on each.

mod counting;
mod foreign;
mod pools;
mod races;
mod scale;
mod teardown;

use archeck_reference::*;

const CLASSIC: Profile = Profile::exact(Scheme::Classic, 505, 255);
const MODERN: Profile = Profile::exact(Scheme::Modern, 505, 255);

const GLOBALS: ObjectId = ObjectId { thread: 0, serial: 0 };
const NIL: Value = Value::Nil;

const fn global(index: u32) -> Slot {
    Slot { owner: GLOBALS, index }
}

fn id(value: Value) -> ObjectId {
    let Value::Object(id) = value else { panic!("{value:?} is not an object") };
    id
}

/// Simulates the runtime and the program. A method that does not return the judge's verdict fails
/// the test if there is one.
struct History {
    judge: Judge,
    thread: ThreadId,
    made: u32,
}

impl History {
    fn new(profile: Profile) -> Self {
        let mut history = Self { judge: Judge::new(profile), thread: 0, made: 0 };
        history.make(Made::Storage);
        history
    }

    /// A history that starts by making `COUNT` instances.
    fn with_objects<const COUNT: usize>(profile: Profile) -> (Self, [Value; COUNT]) {
        let mut history = Self::new(profile);
        let objects = [(); COUNT].map(|()| history.new_object());
        (history, objects)
    }

    fn on(&mut self, thread: ThreadId) -> &mut Self {
        self.thread = thread;
        self
    }

    #[track_caller]
    fn emit(&mut self, event: Event) -> &mut Self {
        assert_eq!(self.judge.observe(self.thread, event), Ok(()), "{event:?}");
        self
    }

    fn new_id(&mut self) -> ObjectId {
        self.made += 1;
        ObjectId { thread: 0, serial: self.made - 1 }
    }

    fn make(&mut self, made: Made) -> Value {
        let id = self.new_id();
        self.emit(Event::Made(id, made));
        Value::Object(id)
    }

    fn new_object(&mut self) -> Value {
        self.make(Made::Instance(Counting::Isa))
    }

    #[track_caller]
    fn call(&mut self, call: Call) -> &mut Self {
        self.emit(Event::Call(call))
    }

    #[track_caller]
    fn returns(&mut self, value: Value) -> &mut Self {
        self.emit(Event::Return(value))
    }

    #[track_caller]
    fn retain(&mut self, value: Value) -> &mut Self {
        self.call(Call::Retain(value)).returns(value)
    }

    #[track_caller]
    fn release(&mut self, value: Value) -> &mut Self {
        self.call(Call::Release(value)).returns(NIL)
    }

    #[track_caller]
    fn autorelease(&mut self, value: Value) -> &mut Self {
        self.call(Call::Autorelease(value)).returns(value)
    }

    #[track_caller]
    fn push(&mut self, pool: u64) -> &mut Self {
        self.call(Call::PushPool { pool, kept: true }).returns(NIL)
    }

    #[track_caller]
    fn expect_count(&mut self, value: Value, count: u64) -> &mut Self {
        self.call(Call::RetainCount(value)).returns(Value::Bits(count))
    }

    #[track_caller]
    fn enter_dealloc(&mut self, value: Value) -> &mut Self {
        self.emit(Event::Enter(Callback::Dealloc(id(value))))
    }

    #[track_caller]
    fn dispose(&mut self, value: Value) -> &mut Self {
        self.call(Call::Dispose { object: id(value), destructors: 0 })
    }

    #[track_caller]
    fn free(&mut self, value: Value) -> &mut Self {
        self.emit(Event::Freed(id(value))).returns(NIL).emit(Event::Leave(NIL))
    }

    /// A whole dealloc, with nothing else in it.
    #[track_caller]
    fn run_dealloc(&mut self, value: Value) -> &mut Self {
        self.enter_dealloc(value).dispose(value).free(value)
    }

    /// Asserts that `event` is a divergence, and returns the behaviours that the model allowed.
    #[track_caller]
    fn expect_divergence(&mut self, event: Event) -> Vec<Behaviour> {
        match self.judge.observe(self.thread, event) {
            Err(Verdict::Divergence(divergence)) => divergence.allowed,
            verdict => panic!("{event:?} gave {verdict:?}"),
        }
    }

    #[track_caller]
    fn expect_fault(&mut self, event: Event) -> FaultKind {
        match self.judge.observe(self.thread, event) {
            Err(Verdict::Program(fault)) => fault.kind,
            verdict => panic!("{event:?} gave {verdict:?}"),
        }
    }

    /// The program's fault, or none if the runtime is blamed for stopping.
    fn blame(&mut self, stop: RuntimeFault) -> Option<FaultKind> {
        match self.judge.blame(self.thread, stop) {
            Verdict::Program(fault) => Some(fault.kind),
            Verdict::Divergence(_) => None,
            Verdict::TooManyStates => panic!("the judge exceeded its state limit"),
        }
    }
}

fn store_weak(slot: Slot, value: Value) -> Call {
    Call::StoreWeak { slot, value, fresh: false, or_nil: false }
}

fn set(value: Value, atomic: bool) -> Call {
    Call::SetProperty { slot: global(0), value, atomic, copy: false }
}

fn associate(owner: Value, key: u32, value: Value) -> Call {
    Call::SetAssociated { owner, key, value, holding: Holding::Retain, atomic: true }
}

fn dealloc_of(value: Value) -> Event {
    Event::Enter(Callback::Dealloc(id(value)))
}
