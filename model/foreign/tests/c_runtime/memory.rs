//! Memory errors that would crash a real process, and that the checked heap must not hide.

use crate::{DEPTHS, RETAIN, build_variant, expect_divergence};

const DECLARATIONS: &str = "static char *volatile load_pointer, *volatile pointer;
    #define MAP mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
    #define ON_LOAD load_pointer = malloc(32)";

#[test]
fn memory_errors_are_found_at_both_depths() {
    let freed = ["after it was freed"; 2];
    for (statement, expected) in [
        ("pointer = malloc(24), pointer[24] = 0, free(pointer)", ["past the end", "outside any"]),
        ("pointer = malloc(24), pointer[25] = 0", ["past the end", "outside any"]),
        ("pointer = malloc(4096), free(pointer), pointer[4000] = 0", freed),
        ("free(load_pointer), load_pointer[0] = 0", freed),
        ("free(load_pointer), free(load_pointer)", freed),
        ("pointer = MAP, munmap(pointer, 4096), pointer[0] = 0", ["segmentation fault"; 2]),
        ("pointer = calloc(1, 64), free(pointer), pthread_mutex_lock(pointer)", freed),
        ("pthread_mutex_lock(malloc(64))", ["uninitialized mutex"; 2]),
        ("pthread_mutex_lock(pointer)", ["segmentation fault"; 2]),
    ] {
        for (depth, expected) in DEPTHS.into_iter().zip(expected) {
            let overrides = format!("{DECLARATIONS}\n#define ON_RETAIN {statement}");
            let runtime = build_variant("NONE", &overrides, depth);
            let message = expect_divergence(&runtime, RETAIN);
            assert!(message.contains(expected), "{statement}: {message}");
        }
    }
}

#[test]
fn a_campaign_restores_unmapped_pages_and_memory_freed_since_loading() {
    let statement = "free(load_pointer), load_pointer = malloc(32), \
        pointer = MAP, pointer[0] = 1, munmap(pointer, 4096)";
    let overrides = format!("{DECLARATIONS}\n#define ON_RETAIN {statement}");
    let runtime = build_variant("NONE", &overrides, archeck_foreign::Depth::Calls);
    archeck_checker::testing::assert_conforms(&runtime, &crate::create_campaign(&runtime, 50));
}
