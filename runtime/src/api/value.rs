use std::fmt;
use std::mem::ManuallyDrop;
use std::num::NonZeroUsize;
use std::ops::Deref;

use super::sealed::Owner;
use super::{Handle, Strong, runtime};
use crate::native::{TAGGING, typed};
use crate::{Id, NumberKind, ShortString, Tagged};

/// An immutable string, number or date in one word: a tagged pointer if it fits, and otherwise an
/// object.
///
/// ```
/// use archeck_runtime::{Value, View};
///
/// assert!(Value::from("short").is_tagged());
/// assert!(!Value::from("too long to fit a pointer").is_tagged());
/// assert_eq!(Value::from(i64::MAX).view(), View::Integer(i64::MAX));
/// ```
#[repr(transparent)]
pub struct Value(NonZeroUsize);

/// What a [`Value`] holds, wherever it lives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View<'a> {
    /// A string.
    Text(Text<'a>),
    /// An integer.
    Integer(i64),
    /// A floating-point number.
    Double(f64),
    /// Seconds since the start of 2001.
    Date(f64),
}

/// The characters of a [`Value`], which dereference to a `str`.
#[derive(Clone, Copy)]
pub struct Text<'a>(Characters<'a>);

#[derive(Clone, Copy)]
enum Characters<'a> {
    Unpacked(ShortString),
    Borrowed(&'a str),
}

enum OnHeap {
    Text(Box<str>),
    Integer(i64),
    Double(f64),
    Date(f64),
}

impl Value {
    /// The date this many seconds after the start of 2001.
    #[inline]
    pub fn date(seconds: f64) -> Self {
        Self::new(TAGGING.codec.date(seconds), || OnHeap::Date(seconds))
    }

    /// Whether the value lives in the pointer, with no allocation and no count.
    #[inline]
    pub fn is_tagged(&self) -> bool {
        !runtime().layout().is_object(self.as_id())
    }

    /// What it holds.
    #[inline]
    pub fn view(&self) -> View<'_> {
        match TAGGING.codec.decode(self.as_id()) {
            Some(Tagged::String(text)) => View::Text(Text(Characters::Unpacked(text))),
            Some(Tagged::Number(NumberKind::Double, whole)) => View::Double(whole as f64),
            Some(Tagged::Number(_, integer)) => View::Integer(integer),
            Some(Tagged::Date(seconds)) => View::Date(seconds),
            Some(Tagged::Other { .. }) => unreachable!("a value is made with one of three tags"),
            // SAFETY: what is not tagged is an object of `OnHeap`, kept alive by this handle.
            None => match unsafe { &*typed::get_value_pointer(self.as_id()) } {
                OnHeap::Text(text) => View::Text(Text(Characters::Borrowed(text))),
                &OnHeap::Integer(integer) => View::Integer(integer),
                &OnHeap::Double(double) => View::Double(double),
                &OnHeap::Date(seconds) => View::Date(seconds),
            },
        }
    }

    #[inline]
    fn new(tagged: Option<Id>, on_heap: impl FnOnce() -> OnHeap) -> Self {
        let id = tagged.unwrap_or_else(|| ManuallyDrop::new(Strong::new(on_heap())).as_id());
        Self(id.try_into().expect("neither a tagged pointer nor an object is nil"))
    }
}

impl From<&str> for Value {
    #[inline]
    fn from(text: &str) -> Self {
        Self::new(TAGGING.codec.string(text), || OnHeap::Text(text.into()))
    }
}

impl From<i64> for Value {
    #[inline]
    fn from(integer: i64) -> Self {
        Self::new(TAGGING.codec.integer(integer), || OnHeap::Integer(integer))
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(double: f64) -> Self {
        Self::new(TAGGING.codec.double(double), || OnHeap::Double(double))
    }
}

impl Owner for Value {
    #[inline]
    unsafe fn from_retained(id: NonZeroUsize) -> Self {
        Self(id)
    }
}

impl Handle for Value {
    #[inline]
    fn as_id(&self) -> Id {
        self.0.get()
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        runtime().retain(self.as_id());
        Self(self.0)
    }
}

impl Drop for Value {
    #[inline]
    fn drop(&mut self) {
        runtime().release(self.as_id());
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.view() == other.view()
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.view().fmt(formatter)
    }
}

impl Deref for Text<'_> {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        match &self.0 {
            Characters::Unpacked(text) => text.as_str(),
            Characters::Borrowed(text) => text,
        }
    }
}

impl PartialEq for Text<'_> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}
