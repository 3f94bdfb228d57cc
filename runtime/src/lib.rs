//! An Objective-C style memory manager: packed isa, side tables, weak references, pools and blocks.
//!
//! - [`Strong`], [`Weak`], [`autoreleasepool`], [`AtomicProperty`], [`Key`] and [`Value`] are the
//!   safe API.
//! - [`Runtime`] has the entry points that a compiler calls. It is written once over a
//!   [`Platform`], so that the code a model checker explores is the code that ships.
//! - [`native`] is the platform that ships, on 64-bit Unix.
//!
//! ```
//! use archeck_runtime::{AtomicProperty, Strong, Weak};
//!
//! #[derive(Default)]
//! struct Node {
//!     parent: Weak<Node>,
//!     child: AtomicProperty<Strong<Node>>,
//! }
//!
//! let (parent, child) = (Strong::new(Node::default()), Strong::new(Node::default()));
//! parent.child.set(Some(&child));
//! child.parent.store(Some(&parent));
//!
//! drop(parent);
//! assert!(child.parent.load().is_none());
//! assert_eq!(Strong::count(&child), 1);
//! ```

#[cfg(not(target_pointer_width = "64"))]
compile_error!("an object pointer must fill a 64-bit word");

#[cfg(unix)]
mod api;
mod association;
mod association_table;
pub mod block;
pub mod cell;
mod class;
mod codec_check;
mod count;
mod defect;
mod handshake;
mod header;
mod inspect;
mod isa;
mod layout;
mod mark;
#[cfg(unix)]
pub mod native;
mod object;
mod payload;
mod planted;
mod platform;
mod pool;
mod property;
mod runtime;
mod side_table;
mod table;
mod tagged;
mod weak;
mod weak_table;
mod word;

#[cfg(unix)]
pub use api::*;
pub use association_table::{Association, Holding, Policy};
pub use class::{Class, FIELDS_OFFSET, Kind};
pub use codec_check::check_codecs;
pub use defect::{Defect, UnknownDefect};
pub use inspect::{Census, Snapshot};
pub use isa::Isa;
pub use layout::{IsaBits, Layout, Scheme, WeakSizes};
pub use mark::Mark;
pub use payload::{NumberKind, ShortString, Tagged};
pub use platform::{CountRequest, LockName, Platform, Purpose, THREAD_WORDS, Trap, Warning};
pub use pool::PoolEntry;
pub use property::Setter;
pub use runtime::Runtime;
pub use side_table::SideRecord;
pub use tagged::{TagCodec, TagLayout};
pub use weak::WeakStore;
pub use word::{Id, NIL, STORE_SENTINEL, WORD};
