//! Random numbers. The seeded generators give Darwin's sequences, and `arc4random` a fixed one.

use archeck_llvm::{Context, Library, Pointer};
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::frames::add_assumption;
use archeck_objc::{Assumptions, Run};

const GENERATORS: &str = "the random number generators";
const MODULUS: i64 = 0x7fff_ffff;
/// The lags of `random`'s additive generator.
const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

/// The state of each generator, once it has been seeded or used.
#[derive(Default, Hash)]
struct Generators {
    rand: Option<u32>,
    /// The latest numbers, oldest first.
    random: Option<[u32; LONG_LAG]>,
    rand48: Option<u64>,
    arc4random_count: u64,
}

impl Contents for Generators {}

pub fn define(library: &mut Library) {
    library
        .singleton(GENERATORS, "NSObject")
        .function("srand", |context: &Context, seed: u32| {
            update(context, &|it| (*it.rand.insert(seed)).into()).map(drop)
        })
        .function("srandom", |context: &Context, seed: u32| {
            update(context, &|it| it.random.insert(seed_additive(seed))[0].into()).map(drop)
        })
        .function("srand48", |context: &Context, seed: u32| {
            update(context, &|it| *it.rand48.insert(seed_rand48(seed))).map(drop)
        })
        .function("rand", |context: &Context| {
            generate(context, &|it| {
                (*it.rand.insert(advance_multiplicative(it.rand.unwrap_or(1).into()))).into()
            })
        })
        .function("rand_r", |context: &Context, state: Pointer| {
            let number = advance_multiplicative(context.load_integer(state, 4)? as i64);
            context.store_integer(state, 4, number.into()).map(|()| number)
        })
        .function("random", |context: &Context| {
            generate(context, &|it| {
                advance_additive(it.random.get_or_insert_with(|| seed_additive(1))).into()
            })
        })
        .function("drand48", |context: &Context| {
            let bits = generate(context, &|it| {
                let state = it.rand48.unwrap_or(seed_rand48(0x1234_abcd));
                *it.rand48.insert(state.wrapping_mul(0x5_deec_e66d).wrapping_add(11) % (1 << 48))
            })?;
            Ok(bits as f64 / (1u64 << 48) as f64)
        })
        .function("arc4random", |context: &Context| generate_bits(context).map(|it| it as u32))
        .function("arc4random_uniform", |context: &Context, bound: u32| {
            Ok(generate_bits(context)?.checked_rem(bound.into()).unwrap_or(0))
        })
        .function("arc4random_buf", |context: &Context, buffer: Pointer, length: u64| {
            // This checks `length` before the bytes are generated.
            context.fill_bytes(buffer, length, 0)?;
            let seed = generate_bits(context)?;
            let bytes = (0..length).map(|index| mix_bits(seed.wrapping_add(index)) as u8);
            context.write_bytes(buffer, &Vec::from_iter(bytes))
        });
}

fn update(context: &Context, change: &dyn Fn(&mut Generators) -> u64) -> Run<u64> {
    context.write(context.get_singleton(GENERATORS), Sharing::Synchronized, change)
}

/// A seed often comes from the clock or the process id, so a seeded sequence is an assumption too.
fn generate(context: &Context, advance: &dyn Fn(&mut Generators) -> u64) -> Run<u64> {
    add_assumption(context.host, Assumptions::FIXED_RANDOM_NUMBERS);
    update(context, advance)
}

fn generate_bits(context: &Context) -> Run<u64> {
    generate(context, &|it| {
        it.arc4random_count += 1;
        mix_bits(it.arc4random_count)
    })
}

/// The SplitMix64 number with this index.
const fn mix_bits(index: u64) -> u64 {
    let bits = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

const fn seed_rand48(seed: u32) -> u64 {
    (seed as u64) << 16 | 0x330e
}

/// Park and Miller's generator. A state of 0 would never change, so it is replaced.
const fn advance_multiplicative(state: i64) -> u32 {
    (if state == 0 { 123_459_876 } else { state } * 16807).rem_euclid(MODULUS) as u32
}

fn seed_additive(seed: u32) -> [u32; LONG_LAG] {
    let mut numbers = [seed; LONG_LAG];
    for index in 1..LONG_LAG {
        numbers[index] = advance_multiplicative((numbers[index - 1] as i32).into());
    }
    numbers.rotate_left(SHORT_LAG);
    (0..10 * LONG_LAG).for_each(|_| _ = advance_additive(&mut numbers));
    numbers
}

fn advance_additive(numbers: &mut [u32; LONG_LAG]) -> u32 {
    numbers[0] = numbers[0].wrapping_add(numbers[LONG_LAG - SHORT_LAG]);
    numbers.rotate_left(1);
    numbers[LONG_LAG - 1] >> 1
}
