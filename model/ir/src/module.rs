//! The syntax tree of a module.

use rustc_hash::FxHashMap;

use crate::{TypeId, Types};

/// An index into [`Module::symbols`].
pub type SymbolId = u32;
/// An index into [`Body::local_names`]. The parameters come first.
pub type LocalId = u32;
/// An index into [`Body::blocks`]. The entry is 0.
pub type BlockId = u32;
/// A key of [`Module::metadata`].
pub type MetadataId = u32;

#[derive(Debug, Default)]
pub struct Module {
    pub source_filename: String,
    pub target_triple: String,
    pub types: Types,
    /// Every global variable, function and alias. Each that is used is also declared.
    pub symbols: Vec<Symbol>,
    pub metadata: FxHashMap<MetadataId, Metadata>,
}

#[derive(Debug)]
pub struct Symbol {
    /// Without its `@`, its quotes and a leading `\01`.
    pub name: String,
    pub linkage: Linkage,
    /// Its `!dbg` attachment.
    pub debug_info: Option<MetadataId>,
    pub kind: SymbolKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// `private`, `internal` or `appending`.
    Internal,
    /// `weak`, `linkonce`, `common`, `available_externally`, `extern_weak`, or an `_odr` form.
    Weak,
    External,
}

#[derive(Debug)]
pub enum SymbolKind {
    Variable(Variable),
    Function(Function),
    Alias(Operand),
}

#[derive(Debug)]
pub struct Variable {
    pub type_id: TypeId,
    /// A declaration has none.
    pub initializer: Option<Value>,
    pub is_constant: bool,
    pub is_thread_local: bool,
    /// Empty if it names none.
    pub section: String,
    /// In bytes, or 0 if it states none.
    pub alignment: u64,
}

#[derive(Debug)]
pub struct Function {
    pub result_type: TypeId,
    pub parameters: Vec<Parameter>,
    pub is_variadic: bool,
    /// A declaration has none.
    pub body: Option<Body>,
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub type_id: TypeId,
    pub attributes: Attributes,
}

/// The attributes of a parameter, an argument or a result that affect a call.
#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub is_sret: bool,
    pub is_signext: bool,
    pub byval_type: Option<TypeId>,
}

/// Every local and block that its instructions use is defined, and each block has a terminator.
#[derive(Debug, Default)]
pub struct Body {
    /// Without their `%`.
    pub local_names: Vec<String>,
    pub blocks: Vec<Vec<Instruction>>,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub type_id: TypeId,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Local(LocalId),
    Symbol(SymbolId),
    /// Sign-extended, as it is written. `true` is 1.
    Integer(i128),
    Float(f64),
    /// `null` or `zeroinitializer`.
    Zero,
    /// `undef` or `poison`.
    Undefined,
    Aggregate(Vec<Operand>),
    Bytes(Vec<u8>),
    /// A constant `getelementptr`, cast, comparison or binary operation.
    Expression(Box<Operation>),
    /// The text of an inline assembly callee.
    Assembly(String),
    Unsupported(String),
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub result: Option<LocalId>,
    pub operation: Operation,
    /// Its `!dbg` attachment.
    pub location: Option<MetadataId>,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Alloca {
        type_id: TypeId,
        count: Option<Operand>,
        /// In bytes, or 0 if it states none.
        alignment: u64,
    },
    Load {
        type_id: TypeId,
        address: Operand,
        ordering: Option<AtomicOrdering>,
    },
    Store {
        value: Operand,
        address: Operand,
        ordering: Option<AtomicOrdering>,
    },
    AtomicRmw {
        operator: RmwOperator,
        address: Operand,
        value: Operand,
        ordering: AtomicOrdering,
    },
    /// `ordering` is the one on success.
    CmpXchg {
        address: Operand,
        expected: Operand,
        new: Operand,
        is_weak: bool,
        ordering: AtomicOrdering,
        failure_ordering: AtomicOrdering,
    },
    Fence(AtomicOrdering),
    GetElementPtr {
        type_id: TypeId,
        base: Operand,
        indices: Vec<Operand>,
    },
    /// `is_nsw` is the flag `nsw`.
    Binary {
        operator: BinaryOperator,
        left: Operand,
        right: Operand,
        is_nsw: bool,
    },
    FNeg(Operand),
    ICmp {
        predicate: IntegerPredicate,
        left: Operand,
        right: Operand,
    },
    /// `predicate` is LLVM's code: bits 0 to 3 accept equal, greater, less and unordered.
    FCmp {
        predicate: u8,
        left: Operand,
        right: Operand,
    },
    Cast {
        operator: CastOperator,
        value: Operand,
        type_id: TypeId,
    },
    Select {
        condition: Operand,
        if_true: Operand,
        if_false: Operand,
    },
    Phi {
        type_id: TypeId,
        incoming: Vec<(Value, BlockId)>,
    },
    Freeze(Operand),
    ExtractValue {
        aggregate: Operand,
        indices: Vec<u32>,
    },
    InsertValue {
        aggregate: Operand,
        element: Operand,
        indices: Vec<u32>,
    },
    VaArg {
        list: Operand,
        type_id: TypeId,
    },
    /// A `call`, or an `invoke`, which is a terminator.
    Call(Box<Call>),
    /// `catches` are the type descriptions, where `null` catches everything.
    LandingPad {
        type_id: TypeId,
        is_cleanup: bool,
        catches: Vec<Operand>,
    },
    /// `llvm.dbg.declare` or `#dbg_declare`. `expression` is the `DIExpression`.
    DebugDeclare {
        address: Value,
        variable: MetadataId,
        expression: Metadata,
    },
    Br(BlockId),
    CondBr {
        condition: Operand,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch {
        value: Operand,
        default: BlockId,
        cases: Vec<(i128, BlockId)>,
    },
    Ret(Option<Operand>),
    Resume(Operand),
    Unreachable,
    /// Any other instruction, by its opcode. It may be a terminator.
    Unsupported(String),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub result_type: TypeId,
    pub callee: Value,
    pub arguments: Vec<(Operand, Attributes)>,
    /// The index of the first variadic argument, if the callee's type is variadic.
    pub variadic_start: Option<usize>,
    /// `tail` or `musttail`.
    pub is_tail: bool,
    /// The function in the operand bundle `clang.arc.attachedcall`.
    pub attached_call: Option<Value>,
    /// For an `invoke`: the normal successor, and the landing pad.
    pub successors: Option<(BlockId, BlockId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOrdering {
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Sub,
    Mul,
    UDiv,
    SDiv,
    URem,
    SRem,
    Shl,
    LShr,
    AShr,
    And,
    Or,
    Xor,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RmwOperator {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    FAdd,
    FSub,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntegerPredicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CastOperator {
    Trunc,
    ZExt,
    SExt,
    FpTrunc,
    FpExt,
    FpToUi,
    FpToSi,
    UiToFp,
    SiToFp,
    PtrToInt,
    IntToPtr,
    BitCast,
}

/// Nodes may refer to each other in cycles, and to ids that are not defined.
#[derive(Clone, Debug, PartialEq)]
pub enum Metadata {
    /// `null`, or a constant that is not an integer.
    Null,
    Reference(MetadataId),
    Integer(i128),
    String(String),
    /// A keyword, or several joined by `|`, as in `DIFlagArtificial | DIFlagObjectPointer`.
    Keywords(String),
    Tuple(Vec<Metadata>),
    /// As in `!DILocation(line: 3)`. The operands of a `DIExpression` have empty keys.
    Node {
        kind: String,
        fields: Vec<(String, Metadata)>,
    },
}

impl Metadata {
    /// The field of a node with this key.
    pub fn get_field(&self, key: &str) -> Option<&Self> {
        let Self::Node { fields, .. } = self else { return None };
        fields.iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }
}
