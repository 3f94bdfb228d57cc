//! Core Graphics' rectangles.

use archeck_llvm::{Abi, Context, Library, Variable, Words};

/// The interval that a rectangle covers on one axis.
#[derive(Clone, Copy, PartialEq)]
struct Interval {
    origin: f64,
    length: f64,
}

impl Interval {
    const NULL: Self = Self { origin: f64::INFINITY, length: 0.0 };

    fn from_bounds(min: f64, max: f64) -> Self {
        Self { origin: min, length: max - min }
    }

    fn get_max(self) -> f64 {
        self.origin + self.length
    }

    fn contains(self, coordinate: f64) -> bool {
        (self.origin..self.get_max()).contains(&coordinate)
    }

    fn unite(self, other: Self) -> Self {
        Self::from_bounds(self.origin.min(other.origin), self.get_max().max(other.get_max()))
    }

    fn intersect(self, other: Self) -> Self {
        Self::from_bounds(self.origin.max(other.origin), self.get_max().min(other.get_max()))
    }

    /// Intervals that only share a bound do not overlap.
    fn overlaps(self, other: Self) -> bool {
        self.contains(other.origin) || other.contains(self.origin)
    }
}

/// Its horizontal and vertical intervals. An argument is standardized, so no length is negative.
#[derive(Clone, Copy, PartialEq)]
struct Rectangle([Interval; 2]);

impl Abi for Rectangle {
    fn take_words(words: &mut &[u64]) -> Self {
        let (x, y, width, height): (f64, f64, f64, f64) = Abi::take_words(words);
        Self([(x, width), (y, height)].map(|(origin, length)| Interval {
            origin: origin + length.min(0.0),
            length: length.abs(),
        }))
    }

    fn push_words(self, words: &mut Words) {
        let Self([x, y]) = self;
        (x.origin, y.origin, x.length, y.length).push_words(words);
    }
}

impl Rectangle {
    const NULL: Self = Self([Interval::NULL; 2]);

    fn is_null(self) -> bool {
        self.0.iter().any(|it| it.origin == f64::INFINITY)
    }

    /// Changes each axis. The result is null if the rectangle is, or if a length becomes negative.
    fn transform(self, change: impl Fn(Interval, usize) -> Interval) -> Self {
        let axes = [0, 1].map(|axis| change(self.0[axis], axis));
        if self.is_null() || axes.iter().any(|it| it.length < 0.0) {
            Self::NULL
        } else {
            Self(axes)
        }
    }

    fn unite(self, other: Self) -> Self {
        match (self.is_null(), other.is_null()) {
            (true, _) => other,
            (_, true) => self,
            _ => self.transform(|it, axis| it.unite(other.0[axis])),
        }
    }
}

pub fn define(library: &mut Library) {
    const MAX: f64 = f64::MAX;
    type Getter = fn(Interval) -> f64;
    let getters: [(_, Getter); 4] = [
        (["CGRectGetMinX", "CGRectGetMinY"], |it| it.origin),
        (["CGRectGetMidX", "CGRectGetMidY"], |it| it.origin + it.length / 2.0),
        (["CGRectGetMaxX", "CGRectGetMaxY"], Interval::get_max),
        (["CGRectGetWidth", "CGRectGetHeight"], |it| it.length),
    ];
    for (names, get) in getters {
        for (axis, name) in names.into_iter().enumerate() {
            library.function(name, move |_: &Context, it: Rectangle| Ok(get(it.0[axis])));
        }
    }
    library
        .variable("CGPointZero", Variable::Doubles(&[0.0; 2]))
        .variable("CGSizeZero", Variable::Doubles(&[0.0; 2]))
        .variable("CGRectZero", Variable::Doubles(&[0.0; 4]))
        .variable("CGRectNull", Variable::Doubles(&[f64::INFINITY, f64::INFINITY, 0.0, 0.0]))
        .variable("CGRectInfinite", Variable::Doubles(&[-MAX / 2.0, -MAX / 2.0, MAX, MAX]))
        .variable("CGAffineTransformIdentity", Variable::Doubles(&[1.0, 0.0, 0.0, 1.0, 0.0, 0.0]))
        .function("CGRectIsNull", |_: &Context, it: Rectangle| Ok(it.is_null()))
        .function("CGRectIsEmpty", |_: &Context, it: Rectangle| {
            Ok(it.is_null() || it.0.iter().any(|it| it.length == 0.0))
        })
        .function("CGRectEqualToRect", |_: &Context, first: Rectangle, second: Rectangle| {
            Ok(first == second || first.is_null() && second.is_null())
        })
        .function("CGRectContainsPoint", |_: &Context, it: Rectangle, x: f64, y: f64| {
            Ok(it.0[0].contains(x) && it.0[1].contains(y))
        })
        .function("CGRectContainsRect", |_: &Context, outer: Rectangle, inner: Rectangle| {
            let covers = |(outer, inner): (Interval, Interval)| {
                outer.origin <= inner.origin && inner.get_max() <= outer.get_max()
            };
            Ok(inner.is_null() || outer.0.into_iter().zip(inner.0).all(covers))
        })
        .function("CGRectIntersectsRect", |_: &Context, first: Rectangle, second: Rectangle| {
            Ok((0..2).all(|axis| first.0[axis].overlaps(second.0[axis])))
        })
        .function("CGRectStandardize", |_: &Context, it: Rectangle| Ok(it.transform(|it, _| it)))
        .function("CGRectIntegral", |_: &Context, it: Rectangle| {
            Ok(it.transform(|it, _| Interval::from_bounds(it.origin.floor(), it.get_max().ceil())))
        })
        .function("CGRectInset", |_: &Context, it: Rectangle, dx: f64, dy: f64| {
            Ok(it.transform(|it, axis| {
                let inset = [dx, dy][axis];
                Interval { origin: it.origin + inset, length: it.length - 2.0 * inset }
            }))
        })
        .function("CGRectOffset", |_: &Context, it: Rectangle, dx: f64, dy: f64| {
            Ok(it.transform(|it, axis| Interval { origin: it.origin + [dx, dy][axis], ..it }))
        })
        .function("CGRectUnion", |_: &Context, first: Rectangle, second: Rectangle| {
            Ok(first.unite(second))
        })
        .function("CGRectIntersection", |_: &Context, first: Rectangle, second: Rectangle| {
            Ok(first.transform(|it, axis| it.intersect(second.0[axis])))
        });
}
