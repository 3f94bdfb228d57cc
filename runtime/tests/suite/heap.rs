//! The native platform's memory, and the variables that choose where it comes from.

use std::{ptr, slice, thread};

use crate::child::run_in_child;
use crate::probe::*;

fn allocate(size: usize) -> usize {
    runtime().platform().allocate(size, Purpose::Instance)
}

/// Whether a thousand new allocations each start `stride` bytes after the last.
fn are_contiguous(size: usize, stride: usize) -> bool {
    let first = allocate(size);
    (1..1000).all(|index| allocate(size) == first + index * stride)
}

#[test]
fn used_memory_is_returned_zeroed_and_its_neighbours_are_untouched() {
    for size in [1, 16, 17, 32, 33, 48, 100, 255, 256, 257, 5000] {
        // SAFETY: an allocation of `size` bytes, borrowed for one statement at a time.
        let bytes = |address| unsafe {
            slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut::<u8>(address), size)
        };
        let dirty = |_| {
            let address = allocate(size);
            assert_eq!((address % 16, &*bytes(address)), (0, &*vec![0; size]));
            bytes(address).fill(0xff);
            address
        };
        let mut addresses: Vec<_> = (0..40).map(dirty).collect();
        for address in addresses.iter_mut().step_by(2) {
            runtime().platform().free(*address, size, Purpose::Instance);
            *address = dirty(0);
        }
        assert!(addresses.iter().all(|&address| *bytes(address) == vec![0xff; size]));
    }
}

#[test]
fn small_objects_take_their_size_rounded_up_to_16_and_no_header() {
    run_in_child(&[], || {
        for (size, stride) in [(16, 16), (17, 32), (48, 48), (100, 112), (256, 256)] {
            assert!(are_contiguous(size, stride), "{size} bytes");
        }
    });
}

#[test]
fn the_free_memory_of_an_exited_thread_goes_to_the_next() {
    let use_and_free = || {
        let address = allocate(16);
        runtime().platform().free(address, 16, Purpose::Instance);
        address
    };
    let on_a_new_thread = || thread::spawn(use_and_free).join().unwrap();
    run_in_child(&[], || assert_eq!(on_a_new_thread(), on_a_new_thread()));
}

#[test]
fn a_variable_that_is_empty_or_0_is_off() {
    let variables = [("ARCHECK_MALLOC", "0"), ("ARCHECK_ZOMBIES", "")];
    run_in_child(&variables, || assert!(are_contiguous(16, 16)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_core_dump_includes_live_objects_and_excludes_the_unused_reservation() {
    run_in_child(&[], || {
        let addresses: Vec<_> = (0..20_000).map(|index| allocate(16 + index % 2 * 240)).collect();
        let (mut dumped, mut range) = (Vec::new(), 0..0);
        for line in std::fs::read_to_string("/proc/self/smaps").unwrap().lines() {
            let parse_hex = |text| usize::from_str_radix(text, 16).unwrap();
            if let Some((start, end)) = line.split(' ').next().unwrap().split_once('-') {
                range = parse_hex(start)..parse_hex(end);
            } else if line.starts_with("VmFlags:") && !line.contains(" dd") {
                dumped.push(range.clone());
            }
        }
        assert!(dumped.iter().map(|range| range.len()).sum::<usize>() < 1 << 30);
        assert!(addresses.iter().all(|address| dumped.iter().any(|it| it.contains(address))));
    });
}

/// glibc puts a header before each allocation, which tells its memory from the regions'.
#[cfg(target_env = "gnu")]
mod from_malloc {
    use super::*;

    #[test]
    fn on_request() {
        run_in_child(&[("ARCHECK_MALLOC", "1")], || assert!(!are_contiguous(16, 16)));
    }

    #[test]
    fn when_address_space_is_short() {
        run_in_child(&[], || {
            let limit = libc::rlimit { rlim_cur: 8 << 30, rlim_max: 8 << 30 };
            // SAFETY: the limit is a valid structure.
            assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_AS, &limit) }, 0);
            assert!(!are_contiguous(16, 16));
            runtime().platform().free(allocate(16), 16, Purpose::Instance);
        });
    }
}
