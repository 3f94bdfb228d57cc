//! The choices of one execution, and their words in a saved failure.

use archeck_base::{Error, Name, Timing};
use archeck_engine::Decision;
use archeck_reference::ObjectId;

use crate::limits;

/// The first word of a schedule, which names the form of the rest.
const VERSION: &str = "v1";

/// The platform behaviour that the checker chose for an execution. A directive overrides it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    /// `sentinel`: strong stores write the store sentinel.
    pub sentinel: bool,
    /// `workers=4`: the width of the global queue, if it is not [`Self::NARROW_WIDTH`].
    pub workers: Option<u32>,
    /// `1.0=0.2`: the first object of thread 1 takes the address of the third object of thread 0.
    pub address_reuse: Option<AddressReuse>,
    /// `early-timers` or `early-timeouts`: what may come before its time.
    pub timing: Timing,
    /// Whether the strict rules apply.
    pub strictness: Strictness,
}

/// Whether an index past the end throws, a race on a collection ends the execution, and `==`
/// compares addresses. Release 0.1.0 saved its failures without those rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Strictness {
    /// They apply, and have made no difference.
    #[default]
    Irrelevant,
    /// `strict`: they apply.
    Strict,
    /// They do not apply, as in any saved schedule without that word.
    Lenient,
}

/// A new object takes the address of an old one, if that is freed by then.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AddressReuse {
    /// The object that takes the address.
    pub new: ObjectId,
    /// The object that had it.
    pub old: ObjectId,
}

/// An execution's choices, apart from its heap policy.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Schedule {
    /// The platform behaviour.
    pub variant: Variant,
    /// The interleaving, in the order that its decisions were taken.
    pub decisions: Vec<Decision>,
}

impl Variant {
    /// The width of the global queue in a search's first pass.
    pub const NARROW_WIDTH: u32 = 3;
    /// A width that only the limit on threads restricts.
    pub const FULL_WIDTH: u32 = limits::THREADS as u32;
}

impl Schedule {
    /// Reads the words of `schedule` directives. No words is no schedule.
    ///
    /// # Errors
    /// At the first word that is malformed.
    pub fn from_words(words: &[Name]) -> Result<Option<Self>, Error> {
        let Some((version, words)) = words.split_first() else { return Ok(None) };
        if &**version != VERSION {
            return Err(Error::new(version.span, format!("a schedule starts with `{VERSION}`")));
        }
        let mut schedule = Self::default();
        schedule.variant.strictness = Strictness::Lenient;
        for word in words {
            schedule.add_word(word).ok_or_else(|| {
                Error::new(word.span, "expected a switch like `1.4>2` or a failure like `1.3!`")
            })?;
        }
        Ok(Some(schedule))
    }

    /// The words of a `schedule` directive.
    pub fn to_words(&self) -> Vec<Name> {
        let Variant { sentinel, workers, address_reuse, timing, strictness } = self.variant;
        let header = [
            Some(VERSION.to_owned()),
            (strictness == Strictness::Strict).then(|| "strict".to_owned()),
            sentinel.then(|| "sentinel".to_owned()),
            workers.map(|workers| format!("workers={workers}")),
            (timing != Timing::Punctual).then(|| timing.to_string()),
            address_reuse.map(|AddressReuse { new, old }| {
                format!("{}.{}={}.{}", new.thread, new.serial, old.thread, old.serial)
            }),
        ];
        let decisions = self.decisions.iter().map(Decision::to_string);
        header.into_iter().flatten().chain(decisions).map(Name::from).collect()
    }

    fn add_word(&mut self, word: &str) -> Option<()> {
        let parse_object = |text: &str| {
            let (thread, serial) = text.split_once('.')?;
            Some(ObjectId { thread: thread.parse().ok()?, serial: serial.parse().ok()? })
        };
        if word == "strict" {
            self.variant.strictness = Strictness::Strict;
        } else if word == "sentinel" {
            self.variant.sentinel = true;
        } else if let Ok(timing) = word.parse() {
            self.variant.timing = timing;
        } else if let Some(workers) = word.strip_prefix("workers=") {
            let is_valid = |workers: &u32| (1..=Variant::FULL_WIDTH).contains(workers);
            self.variant.workers = Some(workers.parse().ok().filter(is_valid)?);
        } else if let Some((new, old)) = word.split_once('=') {
            let (new, old) = (parse_object(new)?, parse_object(old)?);
            self.variant.address_reuse = Some(AddressReuse { new, old });
        } else {
            self.decisions.push(Decision::parse(word)?);
        }
        Some(())
    }
}
