//! Integer and floating-point operations, with arm64's results where LLVM defines none.

use archeck_ir::{BinaryOperator, CastOperator, IntegerPredicate, RmwOperator};

/// The low `width` bits of a value, from 1 to 128.
#[inline(always)]
pub const fn truncate(value: u128, width: u8) -> u128 {
    value & u128::MAX >> (128 - width)
}

#[inline(always)]
pub const fn sign_extend(value: u128, width: u8) -> i128 {
    (value << (128 - width)) as i128 >> (128 - width)
}

/// A `float` if `width` is 32, and otherwise a `double`.
#[inline(always)]
pub fn decode_float(bits: u64, width: u8) -> f64 {
    if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

#[inline(always)]
pub fn encode_float(value: f64, width: u8) -> u64 {
    if width == 32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

/// Hosts differ in the NaN that an operation gives. On arm64 it is the first operand that is one,
/// or else a positive one.
#[inline(always)]
fn encode_result(result: f64, operands: &[f64], width: u8) -> u64 {
    const QUIET_NAN: u64 = 0x7ff8 << 48;
    if !result.is_nan() {
        return encode_float(result, width);
    }
    let bits = operands.iter().find(|it| it.is_nan()).map_or(0, |it| it.to_bits());
    encode_float(f64::from_bits(bits | QUIET_NAN), width)
}

/// `left * right + addend` with one rounding, as arm64 computes `llvm.fmuladd`.
#[inline(always)]
pub fn multiply_add(operands: [u64; 3], width: u8) -> u64 {
    let [left, right, addend] = operands.map(|it| decode_float(it, width));
    let result = match width {
        32 => (left as f32).mul_add(right as f32, addend as f32).into(),
        _ => left.mul_add(right, addend),
    };
    encode_result(result, &[addend, left, right], width)
}

/// Gives nothing for a division by zero.
#[inline(always)]
pub fn evaluate_binary(
    operator: BinaryOperator,
    width: u8,
    left: u128,
    right: u128,
) -> Option<u128> {
    use BinaryOperator::*;
    let (signed_left, signed_right) = (sign_extend(left, width), sign_extend(right, width));
    let shift = right as u32 % u32::from(width.next_power_of_two().max(32));
    // A `double` has enough precision that rounding its result again gives the `float` result.
    let float = |operate: fn(f64, f64) -> f64| {
        let [left, right] = [left, right].map(|it| decode_float(it as u64, width));
        encode_result(operate(left, right), &[left, right], width).into()
    };
    let result = match operator {
        UDiv | SDiv | URem | SRem if right == 0 => return None,
        Add => left.wrapping_add(right),
        Sub => left.wrapping_sub(right),
        Mul => left.wrapping_mul(right),
        UDiv => left / right,
        URem => left % right,
        SDiv => signed_left.wrapping_div(signed_right) as u128,
        SRem => signed_left.wrapping_rem(signed_right) as u128,
        Shl => left << shift,
        LShr => left >> shift,
        AShr => (signed_left >> shift) as u128,
        And => left & right,
        Or => left | right,
        Xor => left ^ right,
        FAdd => float(|a, b| a + b),
        FSub => float(|a, b| a - b),
        FMul => float(|a, b| a * b),
        FDiv => float(|a, b| a / b),
        FRem => float(|a, b| a % b),
    };
    Some(truncate(result, width))
}

/// The orders that a predicate accepts, as for [`compare`], and whether it is signed.
pub const fn decode_predicate(predicate: IntegerPredicate) -> (u8, bool) {
    use IntegerPredicate::*;
    let orders = match predicate {
        Eq => 1,
        Ugt | Sgt => 2,
        Uge | Sge => 3,
        Ult | Slt => 4,
        Ule | Sle => 5,
        Ne => 6,
    };
    (orders, matches!(predicate, Sgt | Sge | Slt | Sle))
}

/// Bits 0 to 3 of `orders` accept equal, greater, less and unordered.
#[inline(always)]
pub fn compare<T: PartialOrd>(orders: u8, left: T, right: T) -> bool {
    let order = u8::from(left == right) | u8::from(left > right) << 1 | u8::from(left < right) << 2;
    orders & if order == 0 { 8 } else { order } != 0
}

pub fn compare_integers(predicate: IntegerPredicate, width: u8, left: u128, right: u128) -> bool {
    match decode_predicate(predicate) {
        (orders, true) => compare(orders, sign_extend(left, width), sign_extend(right, width)),
        (orders, false) => compare(orders, left, right),
    }
}

#[inline(always)]
pub fn evaluate_cast(operator: CastOperator, (from, to): (u8, u8), value: u128) -> u128 {
    use CastOperator::*;
    let float = || decode_float(value as u64, from);
    let result = match operator {
        Trunc | ZExt | PtrToInt | IntToPtr | BitCast => value,
        SExt => sign_extend(value, from) as u128,
        FpTrunc | FpExt => encode_float(float(), to).into(),
        FpToUi => (float() as u128).min(truncate(u128::MAX, to.max(32))),
        FpToSi => {
            let max = i128::MAX >> (128 - to.max(32));
            (float() as i128).clamp(!max, max) as u128
        }
        UiToFp if to == 32 => (value as f32).to_bits().into(),
        UiToFp => (value as f64).to_bits().into(),
        SiToFp if to == 32 => (sign_extend(value, from) as f32).to_bits().into(),
        SiToFp => (sign_extend(value, from) as f64).to_bits().into(),
    };
    truncate(result, to)
}

pub fn evaluate_update(operator: RmwOperator, width: u8, old: u64, operand: u64) -> u64 {
    use BinaryOperator::{Add, And, FAdd, FSub, Or, Sub, Xor};
    let evaluate =
        |operator| evaluate_binary(operator, width, old.into(), operand.into()).unwrap_or(0) as u64;
    let signed = |value: &u64| sign_extend((*value).into(), width);
    match operator {
        RmwOperator::Xchg => operand,
        RmwOperator::Add => evaluate(Add),
        RmwOperator::Sub => evaluate(Sub),
        RmwOperator::And => evaluate(And),
        RmwOperator::Nand => !evaluate(And),
        RmwOperator::Or => evaluate(Or),
        RmwOperator::Xor => evaluate(Xor),
        RmwOperator::Max => std::cmp::max_by_key(old, operand, signed),
        RmwOperator::Min => std::cmp::min_by_key(old, operand, signed),
        RmwOperator::UMax => old.max(operand),
        RmwOperator::UMin => old.min(operand),
        RmwOperator::FAdd => evaluate(FAdd),
        RmwOperator::FSub => evaluate(FSub),
    }
}
