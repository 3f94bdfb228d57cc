//! Finds the instructions of a function that need no op: casts, constant offsets, loads of constants,
//! and the loads and stores of variables that can live in registers.

use archeck_ir::{
    Body, Call, CastOperator, Instruction, LocalId, Operand, Operation, SymbolKind, Value,
};

use super::constants::{get_width, split_offset};
use super::{Linker, SymbolKey};
use crate::addresses::THREAD_LOCALS;

/// How far a loaded variable's register is followed before the load is made a copy.
const MAX_FORWARDING_DISTANCE: usize = 64;

/// What a value is computed from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    Local(LocalId),
    Constant(u64),
    /// The thread-local variable with this index.
    ThreadLocal(usize),
}

/// A scalar as a base plus a constant.
#[derive(Clone, Copy, Debug)]
pub struct Derived {
    pub base: Base,
    pub offset: u64,
    /// Whether it is the address of an instance variable.
    pub is_ivar: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct LocalInfo {
    /// How it is computed, if it needs no op.
    pub derived: Option<Derived>,
    /// For a variable that lives in a register, its width in bits.
    pub variable_width: Option<u8>,
    /// Whether it is a variable that one `llvm.lifetime.start` allocates, before all its uses.
    /// An optimizer may compute addresses outside a scope, and then the markers are ignored.
    pub has_scope: bool,
    /// Whether it is a variable whose first use or `llvm.lifetime.start` is still to be found.
    may_have_scope: bool,
    /// For a load that can use a variable's own register, that variable.
    pub forwarded_variable: Option<LocalId>,
    /// The block and the index of its last use, and whether it is used in other blocks too.
    last_use: Option<(usize, usize)>,
    is_used_widely: bool,
}

/// How an instruction uses a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// With the width of a scalar, or else 0.
    Read(u8),
    Write(u8),
    BeginScope,
    EndScope,
    Other,
}

pub struct Analysis<'a> {
    module: usize,
    body: &'a Body,
    pub locals: Vec<LocalInfo>,
}

impl<'a> Linker<'a> {
    /// The name of the function that a call names directly, or an empty one.
    pub(super) fn get_callee_name(&self, module: usize, call: &Call) -> &'a str {
        let symbol = self.find_target(module, &call.callee).map(|key| self.get_symbol(key));
        symbol.filter(|it| matches!(it.kind, SymbolKind::Function(_))).map_or("", |it| &it.name)
    }

    fn visit_uses(&self, module: usize, operation: &Operation, visit: &mut dyn FnMut(&Value, Use)) {
        let types = &self.modules[module].types;
        let get_width = |id| get_width(types, id).unwrap_or(0);
        let operands: &[&Operand] = match operation {
            Operation::Load { type_id, address, .. } => {
                return visit(&address.value, Use::Read(get_width(*type_id)));
            }
            Operation::Store { value, address, .. } => {
                visit(&address.value, Use::Write(get_width(value.type_id)));
                &[value]
            }
            Operation::Call(call) => {
                let name = self.get_callee_name(module, call);
                for (index, (argument, _)) in call.arguments.iter().enumerate() {
                    visit(
                        &argument.value,
                        match name {
                            "llvm.objc.storeStrong" if index == 0 => Use::Write(64),
                            _ if name.starts_with("llvm.lifetime.start") => Use::BeginScope,
                            _ if name.starts_with("llvm.lifetime.end") => Use::EndScope,
                            _ => Use::Other,
                        },
                    );
                }
                return visit(&call.callee, Use::Other);
            }
            Operation::Phi { incoming, .. } => {
                return incoming.iter().for_each(|(value, _)| visit(value, Use::Other));
            }
            Operation::GetElementPtr { base, indices, .. } => {
                indices.iter().for_each(|index| visit(&index.value, Use::Other));
                &[base]
            }
            Operation::Alloca { count: Some(value), .. }
            | Operation::FNeg(value)
            | Operation::Cast { value, .. }
            | Operation::Freeze(value)
            | Operation::ExtractValue { aggregate: value, .. }
            | Operation::VaArg { list: value, .. }
            | Operation::CondBr { condition: value, .. }
            | Operation::Switch { value, .. }
            | Operation::Ret(Some(value))
            | Operation::Resume(value) => &[value],
            Operation::AtomicRmw { address: left, value: right, .. }
            | Operation::Binary { left, right, .. }
            | Operation::ICmp { left, right, .. }
            | Operation::FCmp { left, right, .. }
            | Operation::InsertValue { aggregate: left, element: right, .. } => &[left, right],
            Operation::CmpXchg { address, expected, new, .. } => &[address, expected, new],
            Operation::Select { condition, if_true, if_false } => &[condition, if_true, if_false],
            _ => &[],
        };
        operands.iter().for_each(|operand| visit(&operand.value, Use::Other));
    }
}

impl<'a> Analysis<'a> {
    pub fn new(linker: &Linker<'a>, module: usize, body: &'a Body) -> Self {
        let mut analysis =
            Self { module, body, locals: vec![LocalInfo::default(); body.local_names.len()] };
        // A value that is used before its definition in the text stays a value of its own.
        let mut is_used = vec![false; body.local_names.len()];
        for instruction in body.blocks.iter().flatten() {
            linker.visit_uses(module, &instruction.operation, &mut |value, _| {
                if let &Value::Local(local) = value {
                    is_used[local as usize] = true;
                }
            });
            if let Some(local) = instruction.result.filter(|&it| !is_used[it as usize]) {
                analysis.locals[local as usize] =
                    analysis.classify(linker, local, &instruction.operation);
            }
        }
        analysis.find_uses(linker);
        analysis.forward_loads(linker);
        analysis
    }

    /// A scalar of at most 64 bits.
    pub fn resolve(&self, linker: &Linker<'_>, width: u8, value: &Value) -> Option<Derived> {
        let (base, offset) = match *value {
            Value::Local(local) => {
                let own = Derived { base: Base::Local(local), offset: 0, is_ivar: false };
                let derived = self.locals[local as usize].derived.unwrap_or(own);
                return Some(Derived {
                    is_ivar: derived.is_ivar
                        || self.body.local_names[local as usize].starts_with("add.ptr"),
                    ..derived
                });
            }
            _ => {
                let bits = linker.evaluate_value(self.module, width, value).ok()? as u64;
                let is_thread_local = |key: SymbolKey| matches!(&linker.get_symbol(key).kind, SymbolKind::Variable(it) if it.is_thread_local);
                let variable = THREAD_LOCALS
                    .decode(bits)
                    .filter(|it| it.0 < linker.program.thread_locals.len());
                match variable
                    .filter(|_| linker.find_target(self.module, value).is_some_and(is_thread_local))
                {
                    Some((index, offset)) => (Base::ThreadLocal(index), offset),
                    None => (Base::Constant(bits), 0),
                }
            }
        };
        Some(Derived { base, offset, is_ivar: false })
    }

    /// The variable in a register whose address `value` is.
    pub fn find_variable(&self, value: &Value) -> Option<LocalId> {
        self.find_root(value)
            .map(|it| it.0)
            .filter(|&local| self.locals[local as usize].variable_width.is_some())
    }

    /// The local that a value is derived from, and the offset.
    pub fn find_root(&self, value: &Value) -> Option<(LocalId, u64)> {
        let &Value::Local(local) = value else { return None };
        match self.locals[local as usize].derived {
            None => Some((local, 0)),
            Some(Derived { base: Base::Local(root), offset, .. }) => Some((root, offset)),
            Some(_) => None,
        }
    }

    fn classify(&self, linker: &Linker<'_>, local: LocalId, operation: &Operation) -> LocalInfo {
        let types = &linker.modules[self.module].types;
        let get_narrow_width = |id| get_width(types, id).ok().filter(|&width| width <= 64);
        let resolve = |operand: &Operand| {
            self.resolve(linker, get_narrow_width(operand.type_id)?, &operand.value)
        };
        let derive = || match operation {
            Operation::Cast { operator, value, type_id } => {
                use CastOperator::{BitCast, IntToPtr, PtrToInt, ZExt};
                let is_lossless = get_narrow_width(value.type_id)? <= get_narrow_width(*type_id)?;
                resolve(value).filter(|_| {
                    is_lossless && matches!(operator, BitCast | IntToPtr | PtrToInt | ZExt)
                })
            }
            Operation::GetElementPtr { type_id, base, indices } => {
                let (offset, _) =
                    split_offset(types, *type_id, indices).ok().filter(|it| it.1.is_empty())?;
                resolve(base).map(|it| Derived { offset: it.offset.wrapping_add(offset), ..it })
            }
            Operation::Load { type_id, address, .. } => {
                let Derived { base: Base::Constant(base), offset, .. } = resolve(address)? else {
                    return None;
                };
                let width = get_narrow_width(*type_id).filter(|width| width % 8 == 0)?;
                let bits = linker
                    .source
                    .read_constant(base.wrapping_add(offset), usize::from(width / 8))?;
                Some(Derived { base: Base::Constant(bits), offset: 0, is_ivar: false })
            }
            Operation::Call(call) if call.successors.is_none() => {
                let name = linker.get_callee_name(self.module, call);
                resolve(
                    &call
                        .arguments
                        .first()
                        .filter(|_| {
                            name.starts_with("llvm.expect")
                                || name.starts_with("llvm.threadlocal.address")
                        })?
                        .0,
                )
            }
            _ => None,
        };
        let variable_width = match *operation {
            Operation::Alloca { type_id, count: None, .. } => get_narrow_width(type_id),
            _ => None,
        };
        LocalInfo {
            derived: derive().filter(|it| it.base != Base::Local(local)),
            variable_width,
            may_have_scope: matches!(operation, Operation::Alloca { .. }),
            ..LocalInfo::default()
        }
    }

    pub fn is_derived(&self, instruction: &Instruction) -> bool {
        instruction.result.is_some_and(|local| self.locals[local as usize].derived.is_some())
    }

    /// Records each local's uses. A variable whose address has any other use than a load or a store stays in memory.
    fn find_uses(&mut self, linker: &Linker<'_>) {
        for (block, instructions) in self.body.blocks.iter().enumerate() {
            for (index, instruction) in instructions.iter().enumerate() {
                if self.is_derived(instruction) {
                    continue;
                }
                let is_phi = matches!(instruction.operation, Operation::Phi { .. });
                linker.visit_uses(self.module, &instruction.operation, &mut |value, kind| {
                    let Some((root, offset)) = self.find_root(value) else { return };
                    let info = &mut self.locals[root as usize];
                    info.is_used_widely |= is_phi || info.last_use.is_some_and(|it| it.0 != block);
                    info.last_use = Some((block, index));
                    if kind == Use::BeginScope {
                        info.has_scope = info.may_have_scope;
                    }
                    info.may_have_scope &= kind == Use::EndScope;
                    info.variable_width = info.variable_width.filter(|&width| match kind {
                        Use::Read(used) | Use::Write(used) => used == width && offset == 0,
                        kind => kind != Use::Other,
                    });
                });
            }
        }
    }

    /// Finds the loads whose variables do not change before the value's last use.
    fn forward_loads(&mut self, linker: &Linker<'_>) {
        for (block, instructions) in self.body.blocks.iter().enumerate() {
            for (index, instruction) in instructions.iter().enumerate() {
                let (Operation::Load { address, .. }, Some(local)) =
                    (&instruction.operation, instruction.result)
                else {
                    continue;
                };
                let (Some(variable), info) =
                    (self.find_variable(&address.value), self.locals[local as usize])
                else {
                    continue;
                };
                let last_use = info.last_use.filter(|it| it.0 == block && !info.is_used_widely);
                let Some(between) = last_use.and_then(|it| instructions.get(index + 1..it.1))
                else {
                    continue;
                };
                let mut is_changed = between.len() > MAX_FORWARDING_DISTANCE;
                for other in between.iter().take(MAX_FORWARDING_DISTANCE) {
                    linker.visit_uses(self.module, &other.operation, &mut |value, kind| {
                        is_changed |= matches!(kind, Use::Write(_) | Use::BeginScope)
                            && self.find_variable(value) == Some(variable);
                    });
                }
                self.locals[local as usize].forwarded_variable =
                    Some(variable).filter(|_| !is_changed);
            }
        }
    }
}
