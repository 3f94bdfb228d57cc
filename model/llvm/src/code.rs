//! The instructions that the interpreter runs. Each register holds one word of a value.

use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use archeck_base::{FunctionId, NameId, RecordId};
use archeck_engine::InstructionId;
use archeck_ir::{BinaryOperator, CastOperator, IntegerPredicate, RmwOperator};
use smallvec::{SmallVec, smallvec};

pub type Register = u32;
/// An index into a function's [`Op`]s.
pub type Label = u32;

#[derive(Debug, Default)]
pub struct Function {
    /// The number of its first op in the whole program.
    pub first_instruction: InstructionId,
    pub ops: Vec<Op>,
    /// The registers as a call begins: the constants, and uninitialized variables.
    pub initial_registers: Vec<u64>,
    /// The registers that are variables in the source.
    pub variables: Vec<Register>,
    /// The valid bits of each of the first registers, which receive the arguments.
    pub parameter_masks: Vec<u64>,
    /// The register that receives the address for a large result.
    pub result_address: Option<Register>,
    /// The register that receives the address of the variadic arguments.
    pub variadic_arguments: Option<Register>,
    /// For each op, the registers that it or a later one may read. Few functions ever need them.
    pub live_registers: OnceLock<Vec<Vec<Register>>>,
}

/// In `shift`, 64 minus the width of the type. A `weight` is the IR instructions of the block that ends.
#[derive(Debug)]
pub enum Op {
    Move {
        to: Register,
        from: Register,
    },
    Add {
        to: Register,
        left: Register,
        right: Register,
        shift: u8,
    },
    Multiply {
        to: Register,
        left: Register,
        right: Register,
        shift: u8,
    },
    And {
        to: Register,
        left: Register,
        right: Register,
    },
    Binary {
        to: Register,
        left: Register,
        right: Register,
        operator: BinaryOperator,
        width: u8,
    },
    /// On floats, with one rounding.
    MultiplyAdd {
        to: Register,
        left: Register,
        right: Register,
        addend: Register,
        width: u8,
    },
    /// `orders` is as for [`compare`](crate::arithmetic::compare).
    Compare {
        to: Register,
        left: Register,
        right: Register,
        orders: u8,
        shift: u8,
        is_signed: bool,
    },
    CompareFloats {
        to: Register,
        left: Register,
        right: Register,
        orders: u8,
        width: u8,
    },
    /// Tests pointers for equality, which may depend on the addresses that the allocator reuses.
    ComparePointers {
        to: Register,
        left: Register,
        right: Register,
        is_negated: bool,
    },
    SignExtend {
        to: Register,
        from: Register,
        from_shift: u8,
        shift: u8,
    },
    Cast {
        to: Register,
        from: Register,
        operator: CastOperator,
        widths: (u8, u8),
    },
    Select {
        to: Register,
        condition: Register,
        if_true: Register,
        if_false: Register,
    },
    /// `base` plus `scale` times a signed index.
    Index {
        to: Register,
        base: Register,
        index: Register,
        scale: u32,
        shift: u8,
    },
    Load {
        to: Register,
        address: Register,
        offset: u32,
        size: u8,
        ordering: Option<Ordering>,
    },
    Store {
        from: Register,
        address: Register,
        offset: u32,
        size: u8,
        ordering: Option<Ordering>,
    },
    /// Begins the scope of a variable in memory.
    Allocate {
        to: Register,
        size: Register,
        name: NameId,
        alignment_log2: u8,
    },
    EndScope(Register),
    Call(Box<Call>),
    Jump {
        target: Label,
        weight: u32,
    },
    Branch {
        condition: Register,
        if_true: Label,
        if_false: Label,
        weight: u32,
    },
    Switch {
        value: Register,
        table: Box<SwitchTable>,
        weight: u32,
    },
    Return {
        first: Register,
        count: u8,
        weight: u32,
    },
    /// Adds a `return` statement to the trace.
    TraceReturn,
    Rare(Box<RareOp>),
}

#[derive(Debug)]
pub enum RareOp {
    Update {
        to: Register,
        address: Register,
        value: Register,
        size: u8,
        operator: RmwOperator,
        ordering: Ordering,
    },
    /// An atomic access of 16 bytes, which stores `new` unless the old value differs from `expected`.
    /// The registers from `to` receive the old value's two words, and the result of any comparison.
    UpdatePair {
        to: Register,
        address: Register,
        expected: Option<[Register; 2]>,
        new: Option<[Register; 2]>,
        ordering: Ordering,
    },
    /// `to` and the next register receive the old value, and whether it was replaced.
    CompareExchange {
        to: Register,
        address: Register,
        expected: Register,
        new: Register,
        size: u8,
        orderings: (Ordering, Ordering),
    },
    Fence(Ordering),
    /// An operation on integers of more than 64 bits, each in two registers.
    Wide {
        to: [Register; 2],
        operands: [Register; 4],
        operation: WideOperation,
    },
    /// Makes a variable's memory a block literal or a `__block` cell.
    BeginRecord {
        address: Register,
        record: RecordId,
        is_global: bool,
    },
    /// Gives the number of the frame's variables in memory.
    SaveStack {
        to: Register,
    },
    /// Ends the scopes of the variables that came after those.
    RestoreStack(Register),
    /// `to` and the next register receive the exception, and the type id of the clause that catches it.
    /// Each clause is a class, or else catches everything.
    LandingPad {
        to: Register,
        clauses: Vec<u64>,
        is_cleanup: bool,
    },
    Resume(Register),
    Unreachable,
    Unsupported(String),
}

#[derive(Clone, Copy, Debug)]
pub enum WideOperation {
    Binary(BinaryOperator, u8),
    Compare(IntegerPredicate, u8),
    Cast(CastOperator, (u8, u8)),
}

#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    pub arguments: Box<[Register]>,
    /// The register with the address for a large result.
    pub result_address: Option<Register>,
    /// The first register of the result, and the valid bits of each.
    pub result: Register,
    pub result_masks: SmallVec<[u64; 1]>,
    /// For a claim of a returned object, the call that returned it.
    pub claimed_call: Option<Label>,
    pub landing_pad: Option<Label>,
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Direct(FunctionId),
    Indirect(Register),
    /// `objc_msgSend`.
    Message,
    /// `objc_msgSendSuper2`.
    SuperMessage,
}

#[derive(Debug)]
pub struct SwitchTable {
    /// Sorted by value.
    pub cases: Vec<(u64, Label)>,
    pub default: Label,
}

/// The number that `llvm.eh.typeid.for` gives a catch clause.
pub const fn get_type_id(clause: u64) -> u64 {
    (clause ^ clause >> 32) & 0x7fff_ffff
}

type Registers = SmallVec<[Register; 4]>;

impl Op {
    /// The registers that it reads, and those that it writes.
    fn list_registers(&self) -> (Registers, Registers) {
        match *self {
            Self::Move { to, from }
            | Self::SignExtend { to, from, .. }
            | Self::Cast { to, from, .. }
            | Self::Load { to, address: from, .. }
            | Self::Allocate { to, size: from, .. } => (smallvec![from], smallvec![to]),
            Self::Add { to, left, right, .. }
            | Self::Multiply { to, left, right, .. }
            | Self::And { to, left, right }
            | Self::Binary { to, left, right, .. }
            | Self::Compare { to, left, right, .. }
            | Self::CompareFloats { to, left, right, .. }
            | Self::ComparePointers { to, left, right, .. }
            | Self::Index { to, base: left, index: right, .. } => {
                (smallvec![left, right], smallvec![to])
            }
            Self::Select { to, condition, if_true, if_false } => {
                (smallvec![condition, if_true, if_false], smallvec![to])
            }
            Self::MultiplyAdd { to, left, right, addend, .. } => {
                (smallvec![left, right, addend], smallvec![to])
            }
            Self::Store { from, address, .. } => (smallvec![from, address], smallvec![]),
            Self::EndScope(from)
            | Self::Branch { condition: from, .. }
            | Self::Switch { value: from, .. } => (smallvec![from], smallvec![]),
            Self::Return { first, count, .. } => {
                ((first..).take(count.into()).collect(), smallvec![])
            }
            Self::Jump { .. } | Self::TraceReturn => Default::default(),
            Self::Call(ref call) => {
                let callee = if let Callee::Indirect(register) = call.callee {
                    Some(register)
                } else {
                    None
                };
                let operands =
                    call.arguments.iter().copied().chain(call.result_address).chain(callee);
                (operands.collect(), (call.result..).take(call.result_masks.len()).collect())
            }
            Self::Rare(ref op) => match **op {
                RareOp::Update { to, address, value, .. } => {
                    (smallvec![address, value], smallvec![to])
                }
                RareOp::UpdatePair { to, address, expected, new, .. } => (
                    expected.into_iter().chain(new).flatten().chain([address]).collect(),
                    (to..to + 2 + Register::from(expected.is_some())).collect(),
                ),
                RareOp::CompareExchange { to, address, expected, new, .. } => {
                    (smallvec![address, expected, new], smallvec![to, to + 1])
                }
                RareOp::Wide { to, operands, .. } => (operands.into(), to[..].into()),
                RareOp::BeginRecord { address: from, .. }
                | RareOp::RestoreStack(from)
                | RareOp::Resume(from) => (smallvec![from], smallvec![]),
                RareOp::SaveStack { to } => (smallvec![], smallvec![to]),
                RareOp::LandingPad { to, .. } => (smallvec![], smallvec![to, to + 1]),
                RareOp::Fence(_) | RareOp::Unreachable | RareOp::Unsupported(_) => {
                    Default::default()
                }
            },
        }
    }

    fn list_successors(&self, next: Label) -> SmallVec<[Label; 2]> {
        match self {
            Self::Jump { target, .. } => smallvec![*target],
            Self::Branch { if_true, if_false, .. } => smallvec![*if_true, *if_false],
            Self::Switch { table, .. } => {
                table.cases.iter().map(|it| it.1).chain([table.default]).collect()
            }
            Self::Call(call) => [next].into_iter().chain(call.landing_pad).collect(),
            Self::Return { .. } => smallvec![],
            Self::Rare(op)
                if matches!(
                    **op,
                    RareOp::Resume(_) | RareOp::Unreachable | RareOp::Unsupported(_)
                ) =>
            {
                smallvec![]
            }
            _ => smallvec![next],
        }
    }
}

impl Function {
    /// The registers whose values may still matter as the op at `position` begins, constants apart.
    pub fn get_live_registers(&self, position: Label) -> &[Register] {
        &self.live_registers.get_or_init(|| self.compute_liveness())[position as usize]
    }

    /// Walks back from each register's uses to its definitions, in time proportional to the result.
    fn compute_liveness(&self) -> Vec<Vec<Register>> {
        let mut predecessors = vec![SmallVec::<[Label; 2]>::new(); self.ops.len()];
        let mut uses = vec![Vec::new(); self.initial_registers.len()];
        let mut is_variable = vec![false; self.initial_registers.len()];
        let inputs = (0..self.parameter_masks.len() as Register)
            .chain(self.result_address)
            .chain(self.variadic_arguments);
        inputs.for_each(|register| is_variable[register as usize] = true);
        let mut definitions = Vec::new();
        for (position, op) in (0..).zip(&self.ops) {
            op.list_successors(position + 1)
                .into_iter()
                .for_each(|it| predecessors[it as usize].push(position));
            let (reads, writes) = op.list_registers();
            reads.into_iter().for_each(|register| uses[register as usize].push(position));
            writes.iter().for_each(|&register| is_variable[register as usize] = true);
            definitions.push(writes);
        }
        let mut live = vec![Vec::new(); self.ops.len()];
        for (register, mut pending) in
            (0..).zip(uses).filter(|(register, _)| is_variable[*register as usize])
        {
            while let Some(position) = pending.pop() {
                if live[position as usize].last() != Some(&register) {
                    live[position as usize].push(register);
                    let earlier = predecessors[position as usize].iter();
                    pending.extend(
                        earlier.filter(|&&it| !definitions[it as usize].contains(&register)),
                    );
                }
            }
        }
        live
    }
}
