//! Which values fit a pointer, and how pools and associations keep the others alive.

use archeck_runtime::{Key, Strong, Value, autoreleasepool};

static LABEL: Key<Value> = Key::new();

fn main() {
    let values = ["abcdefghi".into(), "abcdefghij".into(), 42.into(), 0.5.into(), Value::date(8e8)];
    for value in &values {
        println!("{value:?} is {}", if value.is_tagged() { "tagged" } else { "on the heap" });
    }

    let owner = Strong::new(());
    let observer = Strong::downgrade(&owner);
    LABEL.set(&owner, Some(&values[1]));
    autoreleasepool(|pool| {
        pool.autorelease(owner);
        println!("in the pool: {:?}", observer.load().and_then(|owner| LABEL.get(&owner)));
    });
    println!("after it: {:?}", observer.load());
}
