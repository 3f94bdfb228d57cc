//! Registers, and the instructions that use nothing else.

use std::cell::RefCell;
use std::ops::Range;

use archeck_objc::operations::create_scalar;
use archeck_reference::Value;
use archeck_scenario::code::{Comparison, Label, Op, Register};
use smallvec::SmallVec;

/// One thread's frames and their registers.
#[derive(Default)]
pub struct Stack {
    pub frames: Vec<Frame>,
    pub registers: Vec<Value>,
}

pub struct Frame {
    pub site: u32,
    /// The registers that the frame may still read.
    pub live: Range<usize>,
}

/// The running frame's part of a stack.
#[derive(Clone, Copy)]
pub struct Registers<'a> {
    pub stack: &'a RefCell<Stack>,
    pub base: usize,
    pub site: u32,
}

impl Registers<'_> {
    pub fn get(self, register: Register) -> Value {
        self.stack.borrow().registers[self.base + register as usize]
    }

    pub fn get_all(self, registers: &[Register]) -> SmallVec<[Value; 4]> {
        registers.iter().map(|&register| self.get(register)).collect()
    }

    pub fn set(self, register: Register, value: Value) {
        self.stack.borrow_mut().registers[self.base + register as usize] = value;
    }
}

/// Executes `op` and returns the next position, unless it needs more than the registers.
#[inline]
pub fn execute_locally(op: &Op, position: Label, registers: &mut [Value]) -> Option<Label> {
    let get = |register: Register| registers[register as usize];
    let get_number = |register| if let Value::Bits(bits) = get(register) { bits as i64 } else { 0 };
    let next = position + 1;
    let (to, value, next) = match *op {
        Op::Scalar { to, value } => (to, create_scalar(value), next),
        Op::Wild { to } => (to, Value::Wild, next),
        Op::Move { to, from } => (to, get(from), next),
        Op::Add { to, left, right } => {
            (to, create_scalar(get_number(left).wrapping_add(get_number(right))), next)
        }
        Op::Compare { to, left, comparison, right } => {
            let is_true = match comparison {
                Comparison::Equal => get(left) == get(right),
                Comparison::NotEqual => get(left) != get(right),
                Comparison::Less => get_number(left) < get_number(right),
                Comparison::LessOrEqual => get_number(left) <= get_number(right),
                Comparison::Greater => get_number(left) > get_number(right),
                Comparison::GreaterOrEqual => get_number(left) >= get_number(right),
            };
            (to, create_scalar(is_true.into()), next)
        }
        Op::CountDown(counter, done) if get(counter) == Value::Nil => return Some(done),
        Op::CountDown(counter, _) => (counter, create_scalar(get_number(counter) - 1), next),
        Op::JumpAndLink(link, label) => (link, create_scalar(next.into()), label),
        Op::JumpBack(link) => return Some(get_number(link) as Label),
        Op::JumpIfNil(value, label) => {
            return Some(if get(value) == Value::Nil { label } else { next });
        }
        Op::Jump(label) => return Some(label),
        _ => return None,
    };
    registers[to as usize] = value;
    Some(next)
}
