//! The LLVM intrinsics that the lowering does not replace. Those on integers and floats are given the
//! width of their type first.

use archeck_base::FindingKind;
use archeck_objc::frames::{add_assumption, count_frames};
use archeck_objc::{Assumptions, Run};

use crate::abi::{Pointer, Words};
use crate::addresses::{STACK_SIZE, STACK_TOP};
use crate::arithmetic::{decode_float, sign_extend, truncate};
use crate::machine::{Context, Library};

/// The bytes that each frame takes of the nominal stack.
const FRAME_SIZE: u64 = 128;

pub fn define(library: &mut Library) {
    for name in ["llvm.memcpy", "llvm.memmove"] {
        library.function(name, |context: &Context, to: Pointer, from: Pointer, length: u64| {
            context.copy_bytes(to, from, length)
        });
    }
    for name in ["llvm.trap", "llvm.debugtrap", "llvm.ubsantrap"] {
        library.function(name, |context: &Context| -> Run {
            Err(context.report_fault(FindingKind::Crash, "the program traps"))
        });
    }
    library
        .function("llvm.memset", |context: &Context, to: Pointer, byte: u8, length: u64| {
            context.fill_bytes(to, length, byte)
        })
        .function("llvm.frameaddress", |context: &Context, _: u8, level: u32| {
            add_assumption(context.host, Assumptions::NOMINAL_STACK);
            let depth = count_frames(context.host).saturating_sub(level as usize) as u64;
            Ok(Pointer(STACK_TOP - STACK_SIZE.min(depth * FRAME_SIZE)))
        })
        .function("llvm.is.fpclass", |_: &Context, width: u8, bits: u64, classes: u32| {
            Ok(classes >> classify_float(bits, width) & 1 == 1)
        });
    define_bit_operations(library);
    define_checked_operations(library);
}

/// The bit of `llvm.is.fpclass` that a value belongs to.
fn classify_float(bits: u64, width: u8) -> u32 {
    use std::num::FpCategory::{Infinite, Nan, Normal, Subnormal, Zero};
    let value = decode_float(bits, width);
    let rank = match if width == 32 { (value as f32).classify() } else { value.classify() } {
        Nan => return 1,
        Zero => 0,
        Subnormal => 1,
        Normal => 2,
        Infinite => 3,
    };
    if value.is_sign_negative() { 5 - rank } else { 6 + rank }
}

/// The width of an intrinsic's integers, and its first operands. One of more than 64 bits has two words.
fn read_operands(context: &Context) -> (u8, [u128; 3]) {
    let get_word = |index: usize| u128::from(context.arguments.get(index).copied().unwrap_or(0));
    let width = get_word(0).clamp(1, 128) as u8;
    let get_operand = |index: usize| match width {
        ..=64 => get_word(1 + index),
        _ => get_word(2 + 2 * index) << 64 | get_word(1 + 2 * index),
    };
    (width, [0, 1, 2].map(|index| truncate(get_operand(index), width)))
}

fn split_integer(value: u128, width: u8) -> Words {
    Words::from_slice(&[value as u64, (value >> 64) as u64][..width.div_ceil(64).into()])
}

fn define_bit_operations(library: &mut Library) {
    type Operation = fn(u8, [u128; 3]) -> u128;
    /// The bits of `high` and `low` side by side, from `count` bits into `low`.
    fn shift_pair(width: u8, high: u128, low: u128, count: u128) -> u128 {
        high.unbounded_shl(u32::from(width) - count as u32) | low.unbounded_shr(count as u32)
    }
    let operations: [(&str, Operation); 15] = [
        ("llvm.bswap", |width, [value, ..]| value.swap_bytes() >> (128 - width)),
        ("llvm.bitreverse", |width, [value, ..]| value.reverse_bits() >> (128 - width)),
        ("llvm.ctpop", |_, [value, ..]| value.count_ones().into()),
        ("llvm.ctlz", |width, [value, ..]| (value.leading_zeros() + u32::from(width) - 128).into()),
        ("llvm.cttz", |width, [value, ..]| value.trailing_zeros().min(width.into()).into()),
        ("llvm.abs", |width, [value, ..]| sign_extend(value, width).unsigned_abs()),
        ("llvm.ptrmask", |_, [address, mask, _]| address & mask),
        ("llvm.umin", |_, [left, right, _]| left.min(right)),
        ("llvm.umax", |_, [left, right, _]| left.max(right)),
        ("llvm.smin", |width, [left, right, _]| {
            sign_extend(left, width).min(sign_extend(right, width)) as u128
        }),
        ("llvm.smax", |width, [left, right, _]| {
            sign_extend(left, width).max(sign_extend(right, width)) as u128
        }),
        ("llvm.uadd.sat", |width, [left, right, _]| left + right.min(truncate(!left, width))),
        ("llvm.usub.sat", |_, [left, right, _]| left.saturating_sub(right)),
        ("llvm.fshl", |width, [high, low, count]| {
            shift_pair(width, high, low, u128::from(width) - count % u128::from(width))
        }),
        ("llvm.fshr", |width, [high, low, count]| {
            shift_pair(width, high, low, count % u128::from(width))
        }),
    ];
    for (name, operate) in operations {
        library.function(name, move |context: &Context| {
            let (width, operands) = read_operands(context);
            Ok(split_integer(operate(width, operands), width))
        });
    }
}

fn define_checked_operations(library: &mut Library) {
    type Operation<T> = (&'static str, fn(T, T) -> (T, bool));
    let unsigned: [Operation<u128>; 3] = [
        ("llvm.uadd.with.overflow", u128::overflowing_add),
        ("llvm.usub.with.overflow", u128::overflowing_sub),
        ("llvm.umul.with.overflow", u128::overflowing_mul),
    ];
    let signed: [Operation<i128>; 3] = [
        ("llvm.sadd.with.overflow", i128::overflowing_add),
        ("llvm.ssub.with.overflow", i128::overflowing_sub),
        ("llvm.smul.with.overflow", i128::overflowing_mul),
    ];
    for (name, operate) in unsigned {
        library.function(name, move |context: &Context| {
            let (width, [left, right, _]) = read_operands(context);
            let (result, overflows) = operate(left, right);
            Ok((split_integer(result, width), overflows || truncate(result, width) != result))
        });
    }
    for (name, operate) in signed {
        library.function(name, move |context: &Context| {
            let (width, [left, right, _]) = read_operands(context);
            let (result, overflows) = operate(sign_extend(left, width), sign_extend(right, width));
            let is_truncated = sign_extend(result as u128, width) != result;
            Ok((split_integer(result as u128, width), overflows || is_truncated))
        });
    }
}
