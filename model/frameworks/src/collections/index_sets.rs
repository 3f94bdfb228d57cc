//! `NSIndexSet` and `NSMutableIndexSet`.

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::frames::count_steps;
use archeck_objc::memory::reserve_contents;

use super::blocks::{Goal, Iteration};
use super::family::{define_factories, raise_out_of_range, release_on_throw};
use crate::exceptions::{raise, raise_invalid_argument};
use crate::types::{NOT_FOUND, Range};

/// A first index, and the index after the last.
type Interval = (u64, u64);

/// They are sorted, none is empty, and no two touch.
#[derive(Clone, Default, PartialEq, Hash)]
struct Intervals(Vec<Interval>);

impl Contents for Intervals {}

impl Intervals {
    fn set(&mut self, (start, end): Interval, is_present: bool) {
        if start >= end {
            return;
        }
        let touched =
            self.0.partition_point(|it| it.1 < start)..self.0.partition_point(|it| it.0 <= end);
        let (low, high) = self.0[touched.clone()]
            .iter()
            .fold((start, end), |all, it| (all.0.min(it.0), all.1.max(it.1)));
        let parts = if is_present { [(low, high), (0, 0)] } else { [(low, start), (end, high)] };
        self.0.splice(touched, parts.into_iter().filter(|it| it.0 < it.1));
    }

    /// The parts that are inside an interval.
    fn clip(&self, (start, end): Interval) -> impl DoubleEndedIterator<Item = Interval> {
        self.0.iter().map(move |it| (it.0.max(start), it.1.min(end))).filter(|it| it.0 < it.1)
    }

    fn count_in(&self, interval: Interval) -> u64 {
        self.clip(interval).map(|(start, end)| end - start).sum()
    }

    fn contains(&self, interval: Interval) -> bool {
        interval.0 < interval.1 && self.count_in(interval) == interval.1 - interval.0
    }

    fn find_first(&self, start: u64) -> u64 {
        self.clip((start, NOT_FOUND)).next().map_or(NOT_FOUND, |it| it.0)
    }

    fn find_last(&self, end: u64) -> u64 {
        self.clip((0, end)).next_back().map_or(NOT_FOUND, |it| it.1 - 1)
    }
}

/// What a method's argument is.
#[derive(Clone, Copy)]
enum Operand {
    Index,
    Range,
    Set,
}

pub fn define(library: &mut Library) {
    library.class("NSMutableIndexSet", Some("NSIndexSet"));
    let operands = [
        (Operand::Index, ["initWithIndex:", "containsIndex:", "addIndex:", "removeIndex:"]),
        (
            Operand::Range,
            [
                "initWithIndexesInRange:",
                "containsIndexesInRange:",
                "addIndexesInRange:",
                "removeIndexesInRange:",
            ],
        ),
        (Operand::Set, ["initWithIndexSet:", "containsIndexes:", "addIndexes:", "removeIndexes:"]),
    ];
    for (operand, [initializer, contains, add, remove]) in operands {
        library
            .category("NSIndexSet")
            .method(initializer, move |context: &Context, this: Id| {
                release_on_throw(context, &[this], apply(context, this, operand, true))
                    .map(|()| this)
            })
            .method(contains, move |context: &Context, this: Id| {
                let (set, intervals) = (read(context, this)?, read_operand(context, operand)?);
                Ok(intervals.into_iter().all(|interval| set.contains(interval)))
            });
        library
            .category("NSMutableIndexSet")
            .method(add, move |context: &Context, this: Id| apply(context, this, operand, true))
            .method(remove, move |context: &Context, this: Id| {
                apply(context, this, operand, false)
            });
    }
    library
        .category("NSMutableIndexSet")
        .method("removeAllIndexes", |context: &Context, this: Id| {
            write(context, this, &|it| it.0.clear())
        })
        .method("shiftIndexesStartingAtIndex:by:", shift_indexes);
    let mut class = library.class("NSIndexSet", Some("NSObject"));
    define_factories(
        &mut class,
        &[
            ("indexSet", "init"),
            ("indexSetWithIndex:", "initWithIndex:"),
            ("indexSetWithIndexesInRange:", "initWithIndexesInRange:"),
        ],
    );
    for (selector, name) in
        [("copyWithZone:", "NSIndexSet"), ("mutableCopyWithZone:", "NSMutableIndexSet")]
    {
        class.method(selector, move |context: &Context, this: Id| {
            create_set(context, name, read(context, this)?)
        });
    }
    class
        .protocol("NSCopying")
        .protocol("NSMutableCopying")
        .method("isEqual:", are_equal)
        .method("isEqualToIndexSet:", are_equal)
        .method("intersectsIndexesInRange:", |context: &Context, this: Id, range: Range| {
            Ok(read(context, this)?.count_in(get_interval(range)) > 0)
        })
        .method("getIndexes:maxCount:inIndexRange:", store_indexes);
    define_queries(&mut class);
    define_iterations(&mut class);
}

fn define_queries(class: &mut ClassBuilder) {
    type Query = fn(&Intervals, Range) -> u64;
    // A query with one index finds it in `location`.
    let queries: [(_, Query); 9] = [
        ("count", |set, _| set.count_in((0, NOT_FOUND))),
        ("hash", |set, _| set.count_in((0, NOT_FOUND))),
        ("firstIndex", |set, _| set.find_first(0)),
        ("lastIndex", |set, _| set.find_last(NOT_FOUND)),
        ("countOfIndexesInRange:", |set, range| set.count_in(get_interval(range))),
        ("indexGreaterThanIndex:", |set, it| set.find_first(it.location.saturating_add(1))),
        ("indexGreaterThanOrEqualToIndex:", |set, it| set.find_first(it.location)),
        ("indexLessThanIndex:", |set, it| set.find_last(it.location)),
        ("indexLessThanOrEqualToIndex:", |set, it| set.find_last(it.location.saturating_add(1))),
    ];
    for (selector, query) in queries {
        class.method(selector, move |context: &Context, this: Id| {
            Ok(query(&read(context, this)?, get_argument(context)))
        });
    }
}

fn define_iterations(class: &mut ClassBuilder) {
    let families = [
        (Goal::Visit, "enumerateIndexesUsingBlock:", "enumerateIndexesWithOptions:usingBlock:"),
        (Goal::FindFirst, "indexPassingTest:", "indexWithOptions:passingTest:"),
        (Goal::FindAll, "indexesPassingTest:", "indexesWithOptions:passingTest:"),
    ];
    for (goal, plain, with_options) in families {
        class
            .method(plain, move |context: &Context, this: Id, block: Id| {
                iterate(context, this, Iteration { block, options: 0, goal })
            })
            .method(with_options, move |context: &Context, this: Id, options: u64, block: Id| {
                iterate(context, this, Iteration { block, options, goal })
            });
    }
    class.method("enumerateRangesUsingBlock:", |context: &Context, this: Id, block: Id| {
        let Intervals(intervals) = read(context, this)?;
        let get_range = |position| {
            Ok(intervals.get(position as usize).map(|it| (it.0, it.1 - it.0).into_words()))
        };
        Iteration { block, options: 0, goal: Goal::Visit }
            .run(context, intervals.len() as u64, &get_range)
            .map(drop)
    });
}

fn iterate(context: &Context, this: Id, iteration: Iteration) -> Run<u64> {
    let (Intervals(intervals), mut totals, mut count) = (read(context, this)?, Vec::new(), 0);
    for (start, end) in &intervals {
        count += end - start;
        totals.push(count);
    }
    let matches = iteration.run(context, count, &|position| {
        let index = totals.partition_point(|&total| total <= position);
        Ok(Some((intervals[index].1 - (totals[index] - position)).into_words()))
    })?;
    return_matches(context, iteration.goal, matches.iter().map(|arguments| arguments[0]).collect())
}

/// The result of an iteration: an index set for `Goal::FindAll`, and otherwise the first index.
pub fn return_matches(context: &Context, goal: Goal, mut indexes: Vec<u64>) -> Run<u64> {
    if goal != Goal::FindAll {
        return Ok(indexes.first().copied().unwrap_or(NOT_FOUND));
    }
    let mut set = Intervals::default();
    indexes.sort_unstable();
    indexes.into_iter().for_each(|index| set.set((index, index.saturating_add(1)), true));
    Ok(context.autorelease(create_set(context, "NSIndexSet", set)?)?.0)
}

/// The indexes of `set`, which must be below `limit` to be valid for `collection`.
pub fn list_indexes(context: &Context, set: Id, collection: Id, limit: u64) -> Run<Vec<u64>> {
    let set = read(context, set)?;
    match set.find_first(limit) {
        NOT_FOUND => count_steps(context.host, set.count_in((0, limit)))?,
        location => {
            return Err(raise_out_of_range(
                context,
                collection,
                Range { location, length: 1 },
                limit as usize,
            ));
        }
    }
    Ok(set.0.into_iter().flat_map(|(start, end)| start..end).collect())
}

fn get_sharing(context: &Context, this: Id) -> Run<Sharing> {
    let is_kind_of = |name| context.is_kind_of(this, context.get_library_class(name));
    match (is_kind_of("NSIndexSet")?, is_kind_of("NSMutableIndexSet")?) {
        (false, _) => Err(raise_invalid_argument(
            context,
            format!("{} is no index set", context.get_label(this)),
        )),
        (_, true) => Ok(Sharing::Unsynchronized),
        _ => Ok(Sharing::Immutable),
    }
}

fn read(context: &Context, this: Id) -> Run<Intervals> {
    context.read(this, get_sharing(context, this)?, Intervals::clone)
}

fn write(context: &Context, this: Id, writer: &dyn Fn(&mut Intervals)) -> Run {
    context.write(this, get_sharing(context, this)?, writer)
}

fn create_set(context: &Context, class: &str, intervals: Intervals) -> Run<Id> {
    reserve_contents(context.host, size_of_val(&intervals.0[..]) as u64)?;
    let this = context.create_library_instance(class)?;
    context.write(this, Sharing::Immutable, |it| *it = intervals).map(|()| this)
}

fn are_equal(context: &Context, this: Id, other: Id) -> Run<bool> {
    Ok(context.is_kind_of(other, context.get_library_class("NSIndexSet"))?
        && read(context, this)? == read(context, other)?)
}

fn get_interval(range: Range) -> Interval {
    (range.location, range.location.saturating_add(range.length))
}

/// The first two words after the running method's selector.
fn get_argument(context: &Context) -> Range {
    Range::take_words(&mut context.arguments.get(2..).unwrap_or_default())
}

fn read_operand(context: &Context, operand: Operand) -> Run<Vec<Interval>> {
    let argument = get_argument(context);
    Ok(match operand {
        Operand::Index => vec![get_interval(Range { length: 1, ..argument })],
        Operand::Range => vec![get_interval(argument)],
        Operand::Set if argument.location == 0 => Vec::new(),
        Operand::Set => read(context, Id(argument.location))?.0,
    })
}

fn check_limit(context: &Context, intervals: &[Interval]) -> Run {
    match intervals.iter().any(|it| it.1 > NOT_FOUND) {
        true => Err(raise(context, "NSRangeException", "an index must be less than NSNotFound")),
        false => Ok(()),
    }
}

/// Adds or removes the running method's argument.
fn apply(context: &Context, this: Id, operand: Operand, is_present: bool) -> Run {
    let intervals = read_operand(context, operand)?;
    if is_present {
        check_limit(context, &intervals)?;
    }
    reserve_contents(context.host, size_of_val(&intervals[..]) as u64)?;
    write(context, this, &|set| intervals.iter().for_each(|&it| set.set(it, is_present)))
}

fn shift_indexes(context: &Context, this: Id, start: u64, delta: i64) -> Run {
    let shift = |index: u64| index.saturating_add_signed(delta);
    let moved: Vec<_> = read(context, this)?
        .clip((start, NOT_FOUND))
        .map(|it| (shift(it.0), shift(it.1)))
        .collect();
    check_limit(context, &moved)?;
    write(context, this, &|set| {
        set.set((start.min(shift(start)), NOT_FOUND), false);
        moved.iter().for_each(|&interval| set.set(interval, true));
    })
}

fn store_indexes(
    context: &Context,
    this: Id,
    buffer: Pointer,
    capacity: u64,
    range: Pointer,
) -> Run<u64> {
    let (mut next, end) = match range {
        Pointer::NULL => (0, NOT_FOUND),
        _ => get_interval(Range {
            location: context.load(range)?,
            length: context.load(range.offset(8))?,
        }),
    };
    let (set, mut count) = (read(context, this)?, 0);
    for index in set.clip((next, end)).flat_map(|it| it.0..it.1).take(capacity as usize) {
        context.store(buffer.offset(count * 8), index)?;
        (next, count) = (index + 1, count + 1);
    }
    if !range.is_null() {
        context.store(range, next)?;
        context.store(range.offset(8), end - next)?;
    }
    Ok(count)
}
