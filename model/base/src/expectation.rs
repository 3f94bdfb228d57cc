//! The verdict that an `expect` directive asks for.

use std::fmt;

use crate::words::FindingKind;

/// The kinds of finding that a scenario accepts: any one of them must be found. Empty is `clean`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Expectation(u32);

const _: () = assert!(FindingKind::ALL.len() <= u32::BITS as usize);

impl Expectation {
    /// No schedule may have a finding.
    pub const CLEAN: Self = Self(0);

    /// Whether it is [`Self::CLEAN`].
    pub fn is_clean(self) -> bool {
        self == Self::CLEAN
    }

    /// Whether `kind` is one of its alternatives.
    pub fn contains(self, kind: FindingKind) -> bool {
        self.0 >> kind as u32 & 1 == 1
    }

    /// Adds an alternative.
    pub fn insert(&mut self, kind: FindingKind) {
        self.0 |= 1 << kind as u32;
    }
}

impl From<FindingKind> for Expectation {
    fn from(kind: FindingKind) -> Self {
        Self(1 << kind as u32)
    }
}

impl From<Option<FindingKind>> for Expectation {
    fn from(kind: Option<FindingKind>) -> Self {
        kind.map_or(Self::CLEAN, Self::from)
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = FindingKind::ALL.into_iter().filter(|&kind| self.contains(kind));
        let names: Vec<_> = kinds.map(FindingKind::name).collect();
        f.pad(&if names.is_empty() { "clean".to_owned() } else { names.join(" | ") })
    }
}
