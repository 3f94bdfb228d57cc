//! Two versions of the runtime in one program, each with its own thread state and allocator.

fn main() {
    for number in 0..1000_u64 {
        drop(first::Strong::new(number));
        let object = second::Strong::new(number);
        let weak = second::Strong::downgrade(&object);
        second::autoreleasepool(|pool| {
            pool.autorelease(object);
            first::autoreleasepool(|pool| pool.autorelease(first::Strong::new(number)));
            assert_eq!(weak.load().as_deref(), Some(&number));
        });
        assert!(weak.load().is_none());
    }
}
