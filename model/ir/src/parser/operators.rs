//! The keywords of operators, predicates and orderings.

use crate::module::{AtomicOrdering, BinaryOperator, CastOperator, IntegerPredicate, RmwOperator};

pub(super) fn get_binary_operator(word: &str) -> Option<BinaryOperator> {
    Some(match word {
        "add" => BinaryOperator::Add,
        "sub" => BinaryOperator::Sub,
        "mul" => BinaryOperator::Mul,
        "udiv" => BinaryOperator::UDiv,
        "sdiv" => BinaryOperator::SDiv,
        "urem" => BinaryOperator::URem,
        "srem" => BinaryOperator::SRem,
        "shl" => BinaryOperator::Shl,
        "lshr" => BinaryOperator::LShr,
        "ashr" => BinaryOperator::AShr,
        "and" => BinaryOperator::And,
        "or" => BinaryOperator::Or,
        "xor" => BinaryOperator::Xor,
        "fadd" => BinaryOperator::FAdd,
        "fsub" => BinaryOperator::FSub,
        "fmul" => BinaryOperator::FMul,
        "fdiv" => BinaryOperator::FDiv,
        "frem" => BinaryOperator::FRem,
        _ => return None,
    })
}

pub(super) fn get_cast_operator(word: &str) -> Option<CastOperator> {
    Some(match word {
        "trunc" => CastOperator::Trunc,
        "zext" => CastOperator::ZExt,
        "sext" => CastOperator::SExt,
        "fptrunc" => CastOperator::FpTrunc,
        "fpext" => CastOperator::FpExt,
        "fptoui" => CastOperator::FpToUi,
        "fptosi" => CastOperator::FpToSi,
        "uitofp" => CastOperator::UiToFp,
        "sitofp" => CastOperator::SiToFp,
        "ptrtoint" | "ptrtoaddr" => CastOperator::PtrToInt,
        "inttoptr" => CastOperator::IntToPtr,
        "bitcast" => CastOperator::BitCast,
        _ => return None,
    })
}

pub(super) fn get_rmw_operator(word: &str) -> Option<RmwOperator> {
    Some(match word {
        "xchg" => RmwOperator::Xchg,
        "add" => RmwOperator::Add,
        "sub" => RmwOperator::Sub,
        "and" => RmwOperator::And,
        "nand" => RmwOperator::Nand,
        "or" => RmwOperator::Or,
        "xor" => RmwOperator::Xor,
        "max" => RmwOperator::Max,
        "min" => RmwOperator::Min,
        "umax" => RmwOperator::UMax,
        "umin" => RmwOperator::UMin,
        "fadd" => RmwOperator::FAdd,
        "fsub" => RmwOperator::FSub,
        _ => return None,
    })
}

pub(super) fn get_ordering(word: &str) -> Option<AtomicOrdering> {
    Some(match word {
        "unordered" => AtomicOrdering::Unordered,
        "monotonic" => AtomicOrdering::Monotonic,
        "acquire" => AtomicOrdering::Acquire,
        "release" => AtomicOrdering::Release,
        "acq_rel" => AtomicOrdering::AcqRel,
        "seq_cst" => AtomicOrdering::SeqCst,
        _ => return None,
    })
}

pub(super) fn get_integer_predicate(word: &str) -> Option<IntegerPredicate> {
    Some(match word {
        "eq" => IntegerPredicate::Eq,
        "ne" => IntegerPredicate::Ne,
        "ugt" => IntegerPredicate::Ugt,
        "uge" => IntegerPredicate::Uge,
        "ult" => IntegerPredicate::Ult,
        "ule" => IntegerPredicate::Ule,
        "sgt" => IntegerPredicate::Sgt,
        "sge" => IntegerPredicate::Sge,
        "slt" => IntegerPredicate::Slt,
        "sle" => IntegerPredicate::Sle,
        _ => return None,
    })
}

pub(super) fn get_float_predicate(word: &str) -> Option<u8> {
    const PREDICATES: [&str; 16] = [
        "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge",
        "ult", "ule", "une", "true",
    ];
    PREDICATES.iter().position(|&name| name == word).map(|code| code as u8)
}
