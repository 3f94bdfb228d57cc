//! Lets a target run many trials at once, in its own faster way.

use archeck_objc::Target;

/// Each of `trials`, with its result if [`Target::screen`] has passed it.
pub fn screen_trials<'a>(
    target: &'a dyn Target,
    mut trials: &'a [u64],
    passes: &'a dyn Fn(u64) -> Option<u64>,
) -> impl Iterator<Item = (u64, Option<u64>)> {
    let mut results = None;
    std::iter::from_fn(move || {
        let (&trial, rest) = trials.split_first()?;
        let result =
            results.get_or_insert_with(|| target.screen(trials, passes).into_iter()).next();
        results.take_if(|_| result.is_none());
        trials = rest;
        Some((trial, result))
    })
}
