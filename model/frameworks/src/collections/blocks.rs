//! Calls a block for each element, in order, in reverse or concurrently.

use archeck_llvm::{Abi, Context, Id, LibraryBlock, Pointer, Words};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::memory::reserve_contents;

use super::elements::{list_elements, list_pairs};
use super::entries;
use super::family::get_kind;
use crate::exceptions::raise_invalid_argument;

const CONCURRENT: u64 = 1;
const REVERSE: u64 = 2;

/// What the block's result means.
#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub enum Goal {
    /// It has none.
    #[default]
    Visit,
    FindFirst,
    FindAll,
}

#[derive(Clone, Copy, Default, Hash)]
pub struct Iteration {
    pub block: Id,
    /// `NSEnumerationOptions`.
    pub options: u64,
    pub goal: Goal,
}

/// The input of a concurrent iteration: the arguments of each call.
#[derive(Default, Hash)]
struct Calls(Iteration, Vec<Words>);

impl Contents for Calls {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Unowned, "block", self.0.block);
        for &word in self.1.iter().flatten() {
            references.add(Strength::Unowned, "argument", Pointer(word));
        }
    }
}

/// Its output.
#[derive(Default, Hash)]
struct Progress {
    is_stopped: bool,
    matches: Vec<usize>,
}

impl Contents for Progress {}

impl Iteration {
    /// Calls the block with the arguments for each position below `count` that still has some, and
    /// with a `BOOL *stop`. Returns the arguments of the calls that passed the test.
    pub fn run(
        self,
        context: &Context,
        count: u64,
        get_arguments: &dyn Fn(u64) -> Run<Option<Words>>,
    ) -> Run<Vec<Words>> {
        if self.block.is_nil() {
            return Err(raise_invalid_argument(context, "an enumeration's block cannot be nil"));
        }
        let is_reversed = self.options & REVERSE != 0;
        let positions = (0..count).map(|it| if is_reversed { count - 1 - it } else { it });
        let calls = positions.filter_map(|position| get_arguments(position).transpose());
        if self.options & CONCURRENT != 0 {
            reserve_contents(context.host, count.saturating_mul(size_of::<Words>() as u64))?;
            return self.run_concurrently(context, calls.collect::<Run<_>>()?);
        }
        let mut matches = Vec::new();
        for arguments in calls {
            let arguments = arguments?;
            let (is_match, is_stopped) = self.call(context, arguments.clone())?;
            matches.extend(is_match.then_some(arguments));
            if is_stopped {
                break;
            }
        }
        Ok(matches)
    }

    /// Whether the test passed, and whether to stop. Foundation gives each call its own pool.
    fn call(self, context: &Context, arguments: Words) -> Run<(bool, bool)> {
        context.with_local(1, |stop| {
            let result: bool =
                context.with_pool(|| context.call_block(self.block, (arguments, stop)))?;
            let is_match = result && self.goal != Goal::Visit;
            let is_found = is_match && self.goal == Goal::FindFirst;
            Ok((is_match, is_found || context.load_integer(stop, 1)? != 0))
        })
    }

    fn run_concurrently(self, context: &Context, calls: Vec<Words>) -> Run<Vec<Words>> {
        let find = |name| {
            context
                .find_function(name)
                .ok_or_else(|| context.report_unsupported(format!("the function `{name}`")))
        };
        let queue: Id = context.call(find("dispatch_get_global_queue")?, (0u64, 0u64))?;
        let worker = context.create_block(&[], &[], run_concurrent_call)?;
        context.write(worker, Sharing::Immutable, |it| *it = Calls(self, calls.clone()))?;
        context.call::<()>(find("dispatch_apply")?, (calls.len() as u64, queue, worker))?;
        let mut matches =
            context.read(worker, Sharing::Synchronized, |it: &Progress| it.matches.clone())?;
        context.release(worker)?;
        matches.sort_unstable();
        Ok(matches.into_iter().map(|position| calls[position].clone()).collect())
    }

    /// Iterates over the members of a set, or over the keys and values of a dictionary. It skips an
    /// entry that the block removes. Returns the members or keys that passed the test.
    pub fn run_on_entries(self, context: &Context, this: Id) -> Run<Vec<Id>> {
        let kind = get_kind(context, this)?;
        let encode = |pair: (Id, Id)| {
            if kind.family.has_values() { pair.into_words() } else { pair.0.into_words() }
        };
        let matches = if kind.is_custom {
            let calls: Vec<_> = match kind.family.has_values() {
                true => list_pairs(context, this)?.into_iter().map(encode).collect(),
                false => list_elements(context, this)?.into_iter().map(Id::into_words).collect(),
            };
            self.run(context, calls.len() as u64, &|position| {
                Ok(Some(calls[position as usize].clone()))
            })
        } else {
            let snapshot = entries::list(context, this)?;
            self.run(context, snapshot.len() as u64, &|position| {
                let current = entries::read(context, this, |it| {
                    it.find_current(snapshot[position as usize])
                })?;
                Ok(current.map(|(_, entry)| encode((Id(entry.key), Id(entry.value)))))
            })
        };
        Ok(matches?.iter().map(|arguments| Id(arguments[0])).collect())
    }
}

fn run_concurrent_call(context: &Context, _: &LibraryBlock) -> Run {
    let (worker, position): (Id, u64) = Abi::take_words(&mut { context.arguments });
    let position = position as usize;
    if context.read(worker, Sharing::Synchronized, |it: &Progress| it.is_stopped)? {
        return Ok(());
    }
    let (iteration, arguments) = context.read(worker, Sharing::Immutable, |it: &Calls| {
        (it.0, it.1.get(position).cloned().unwrap_or_default())
    })?;
    let (is_match, is_stopped) = iteration.call(context, arguments)?;
    if is_match || is_stopped {
        context.write_items(worker, Sharing::Synchronized, &[], |it: &mut Progress| {
            it.is_stopped |= is_stopped;
            it.matches.extend(is_match.then_some(position));
        })?;
    }
    Ok(())
}
