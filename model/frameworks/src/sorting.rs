//! A stable sort whose comparison is the program's.

use archeck_objc::Run;

/// Unlike the standard library's sorts, it accepts a comparison that fails or is inconsistent.
pub fn merge_sort<T: Copy>(items: &mut [T], is_greater: &dyn Fn(T, T) -> Run<bool>) -> Run {
    if items.len() < 2 {
        return Ok(());
    }
    let mut copy = items.to_vec();
    let (left, right) = copy.split_at_mut(items.len() / 2);
    merge_sort(left, is_greater)?;
    merge_sort(right, is_greater)?;
    let mut halves = [&*left, &*right];
    for item in items {
        let takes_right = match halves {
            [[left, ..], [right, ..]] => is_greater(*left, *right)?,
            [left, _] => left.is_empty(),
        };
        *item = *halves[usize::from(takes_right)].split_off_first().expect("an item is left");
    }
    Ok(())
}
