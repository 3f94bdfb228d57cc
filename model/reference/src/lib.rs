//! The specification of Objective-C style memory management, and a judge of histories against it.
//!
//! The model, in `model/`, says what each entry point does as a few atomic steps on plain ids and
//! ordered maps. The [`Judge`] receives the [`Event`]s of an execution, and holds every state of
//! the model that could explain them. When none is left, it gives a [`Verdict`].
//!
//! ```
//! use archeck_reference::*;
//!
//! let mut judge = Judge::new(Profile::exact(Scheme::Modern, 505, u64::MAX));
//! let id = ObjectId { thread: 0, serial: 0 };
//! judge.observe(0, Event::Made(id, Made::Instance(Counting::Isa))).unwrap();
//! judge.observe(0, Event::Call(Call::Release(Value::Object(id)))).unwrap();
//!
//! // That was the last release, so the runtime may not return without running `dealloc`.
//! let Err(Verdict::Divergence(divergence)) = judge.observe(0, Event::Return(Value::Nil)) else {
//!     panic!("the judge missed a lost dealloc");
//! };
//! assert_eq!(divergence.allowed, [Behaviour::Event(Event::Enter(Callback::Dealloc(id)))]);
//! ```

#![forbid(unsafe_code)]

mod event;
mod judge;
mod model;
mod profile;
mod shared;
mod verdict;

pub use event::*;
pub use judge::Judge;
pub use profile::*;
pub use verdict::*;
