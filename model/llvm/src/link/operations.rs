//! Lowers the instructions that are neither calls nor branches.

use std::sync::atomic::Ordering;

use archeck_ir::{
    AtomicOrdering, BinaryOperator, CastOperator, Instruction, IntegerPredicate, LocalId, Operand,
    Operation, RmwOperator, Type, TypeId, Value,
};
use archeck_objc::memory::{GLOBAL_BLOCK_ISA, STACK_BLOCK_ISA};
use archeck_runtime::block;

use super::constants::{
    Supported, Word, create_malformed, get_element, get_width, list_words, split_offset,
};
use super::functions::Lowering;
use crate::addresses::MAX_ALIGNMENT;
use crate::arithmetic::{decode_predicate, truncate};
use crate::code::{Op, RareOp, Register, WideOperation};

fn convert_ordering(ordering: AtomicOrdering) -> Ordering {
    match ordering {
        AtomicOrdering::Unordered | AtomicOrdering::Monotonic => Ordering::Relaxed,
        AtomicOrdering::Acquire => Ordering::Acquire,
        AtomicOrdering::Release => Ordering::Release,
        AtomicOrdering::AcqRel => Ordering::AcqRel,
        AtomicOrdering::SeqCst => Ordering::SeqCst,
    }
}

impl<'a> Lowering<'a, '_> {
    /// `rest` is the block from `instruction` on.
    pub fn lower_operation(
        &mut self,
        instruction: &'a Instruction,
        rest: &'a [Instruction],
    ) -> Supported<()> {
        if let Some(op) = self.lower_pair(instruction)? {
            self.emit_rare(op);
            return Ok(());
        }
        let op = match &instruction.operation {
            Operation::Alloca { .. } => {
                let local =
                    instruction.result.filter(|&it| !self.analysis.locals[it as usize].has_scope);
                return local
                    .filter(|&it| self.analysis.locals[it as usize].variable_width.is_none())
                    .map_or(Ok(()), |it| self.begin_scope(it));
            }
            Operation::Load { type_id, address, ordering } => {
                return self.lower_load(instruction, *type_id, address, *ordering);
            }
            Operation::Store { value, address, ordering } => {
                return self.lower_store(value, address, *ordering, rest);
            }
            Operation::GetElementPtr { type_id, base, indices } => {
                return self.lower_element_address(instruction, *type_id, base, indices);
            }
            Operation::Binary { operator, left, right, .. } => {
                return self.lower_binary(instruction, *operator, left, right);
            }
            Operation::ICmp { predicate, left, right } => {
                return self.lower_comparison(instruction, *predicate, left, right);
            }
            Operation::Cast { operator, value, type_id } => {
                return self.lower_cast(instruction, *operator, value, *type_id);
            }
            Operation::FNeg(value) => {
                let (width, left) =
                    (get_width(self.types, value.type_id)?, self.get_scalar(value)?);
                let (to, right) =
                    (self.get_result(instruction, 1)?, self.get_constant(1 << (width - 1)));
                Op::Binary { to, left, right, operator: BinaryOperator::Xor, width }
            }
            Operation::FCmp { predicate, left, right } => {
                let (width, to) =
                    (get_width(self.types, left.type_id)?, self.get_result(instruction, 1)?);
                Op::CompareFloats {
                    to,
                    left: self.get_scalar(left)?,
                    right: self.get_scalar(right)?,
                    orders: *predicate,
                    width,
                }
            }
            Operation::Select { condition, if_true, if_false } => {
                let (condition, if_true) =
                    (self.get_scalar(condition)?, self.get_words(if_true.type_id, &if_true.value)?);
                let (first, if_false) = (
                    self.get_result(instruction, if_true.len())?,
                    self.get_words(if_false.type_id, &if_false.value)?,
                );
                for (to, (if_true, if_false)) in (first..).zip(if_true.into_iter().zip(if_false)) {
                    self.emit(Op::Select { to, condition, if_true, if_false });
                }
                return Ok(());
            }
            Operation::Freeze(value) => return self.lower_extraction(instruction, value, &[]),
            Operation::ExtractValue { aggregate, indices } => {
                return self.lower_extraction(instruction, aggregate, indices);
            }
            Operation::InsertValue { aggregate, element, indices } => {
                let (mut words, range) = (
                    self.get_words(aggregate.type_id, &aggregate.value)?,
                    self.find_words(aggregate.type_id, indices)?,
                );
                words.splice(range, self.get_words(element.type_id, &element.value)?);
                return self
                    .get_result(instruction, words.len())
                    .map(|first| self.emit_moves(first, &words));
            }
            Operation::VaArg { list, type_id } => {
                return self.lower_variadic_read(instruction, list, *type_id);
            }
            Operation::Phi { .. } | Operation::DebugDeclare { .. } => return Ok(()),
            _ => Op::Rare(Box::new(self.lower_rare(instruction)?)),
        };
        self.emit(op);
        Ok(())
    }

    /// The op for an atomic load, store, exchange or comparison of 16 bytes, if it is one.
    fn lower_pair(&mut self, instruction: &Instruction) -> Supported<Option<RareOp>> {
        let (type_id, address, expected, new, ordering) = match &instruction.operation {
            Operation::Load { type_id, address, ordering: Some(ordering) } => {
                (*type_id, address, None, None, ordering)
            }
            Operation::Store { value, address, ordering: Some(ordering) }
            | Operation::AtomicRmw { operator: RmwOperator::Xchg, address, value, ordering } => {
                (value.type_id, address, None, Some(value), ordering)
            }
            Operation::CmpXchg { address, expected, new, ordering, .. } => {
                (new.type_id, address, Some(expected), Some(new), ordering)
            }
            _ => return Ok(None),
        };
        if get_width(self.types, type_id) != Ok(128) {
            return Ok(None);
        }
        let mut get_pair = |operand: &Operand| {
            self.get_words(type_id, &operand.value)?[..].try_into().map_err(|_| create_malformed())
        };
        let (expected, new) =
            (expected.map(&mut get_pair).transpose()?, new.map(get_pair).transpose()?);
        Ok(Some(RareOp::UpdatePair {
            to: self.get_result(instruction, 2 + usize::from(expected.is_some()))?,
            address: self.get_scalar(address)?,
            expected,
            new,
            ordering: convert_ordering(*ordering),
        }))
    }

    fn lower_rare(&mut self, instruction: &Instruction) -> Supported<RareOp> {
        let types = self.types;
        let get_size =
            |operand: &Operand| get_width(types, operand.type_id).map(|width| width.div_ceil(8));
        Ok(match &instruction.operation {
            Operation::AtomicRmw { operator, address, value, ordering } => RareOp::Update {
                to: self.get_result(instruction, 1)?,
                address: self.get_scalar(address)?,
                value: self.get_scalar(value)?,
                size: get_size(value)?,
                operator: *operator,
                ordering: convert_ordering(*ordering),
            },
            Operation::CmpXchg { address, expected, new, ordering, failure_ordering, .. } => {
                RareOp::CompareExchange {
                    to: self.get_result(instruction, 2)?,
                    address: self.get_scalar(address)?,
                    expected: self.get_scalar(expected)?,
                    new: self.get_scalar(new)?,
                    size: get_size(new)?,
                    orderings: (convert_ordering(*ordering), convert_ordering(*failure_ordering)),
                }
            }
            Operation::Fence(ordering) => RareOp::Fence(convert_ordering(*ordering)),
            Operation::LandingPad { is_cleanup, catches, .. } => {
                let clauses = catches
                    .iter()
                    .map(|it| self.linker.evaluate(self.module, it).map(|it| it as u64))
                    .collect::<Supported<_>>()?;
                RareOp::LandingPad {
                    to: self.get_result(instruction, 2)?,
                    clauses,
                    is_cleanup: *is_cleanup,
                }
            }
            Operation::Resume(value) => RareOp::Resume(
                *self
                    .get_words(value.type_id, &value.value)?
                    .first()
                    .ok_or_else(create_malformed)?,
            ),
            Operation::Unsupported(opcode) => return Err(format!("the instruction `{opcode}`")),
            _ => RareOp::Unreachable,
        })
    }

    /// Allocates a variable in memory, or makes one in a register uninitialized.
    pub fn begin_scope(&mut self, local: LocalId) -> Supported<()> {
        let Some(Operation::Alloca { type_id, count, alignment }) =
            self.definitions[local as usize].map(|it| &it.operation)
        else {
            return Ok(());
        };
        let (to, size) = (self.get_local(local, 1)?, self.types.get_layout(*type_id).size);
        if let Some(width) = self.analysis.locals[local as usize].variable_width {
            let from = self.get_constant(Self::get_uninitialized(width));
            self.emit(Op::Move { to, from });
            return Ok(());
        }
        if *alignment > MAX_ALIGNMENT {
            return Err(format!("a variable with an alignment of {alignment} bytes"));
        }
        let alignment_log2 = (*alignment).max(1).ilog2() as u8;
        let mut size = self.get_constant(size);
        if let Some(count) = count {
            let (left, right) = (size, self.get_scalar(count)?);
            size = self.add_register();
            self.emit(Op::Multiply { to: size, left, right, shift: 0 });
        }
        let name =
            self.linker.intern_name(self.names.get(&local).copied().unwrap_or("a temporary"));
        self.emit(Op::Allocate { to, size, name, alignment_log2 });
        if let Some(record) = self.linker.find_cell_record(self.module, *type_id) {
            self.emit_rare(RareOp::BeginRecord { address: to, record, is_global: false });
        }
        Ok(())
    }

    /// The register and the offset for the words of a value at an address.
    fn get_memory_operand(&mut self, address: &Operand) -> Supported<(Register, u32)> {
        let (base, offset) = self.get_address(64, &address.value)?;
        Ok(if offset < 1 << 31 {
            (base, offset as u32)
        } else {
            (self.add_offset(base, offset), 0)
        })
    }

    pub fn emit_loads(
        &mut self,
        first: Register,
        (address, offset): (Register, u32),
        words: &[Word],
        ordering: Option<Ordering>,
    ) {
        for (to, word) in (first..).zip(words) {
            self.emit(Op::Load {
                to,
                address,
                offset: offset + word.offset,
                size: word.get_size(),
                ordering,
            });
            if word.width % 8 != 0 {
                let right = self.get_constant(word.get_mask());
                self.emit(Op::And { to, left: to, right });
            }
        }
    }

    fn list_memory_words(
        &self,
        type_id: TypeId,
        ordering: Option<AtomicOrdering>,
    ) -> Supported<Vec<Word>> {
        let words = list_words(self.types, type_id)?;
        if words.len() > 1 && ordering.is_some() {
            Err("an atomic access of several words that are not one 128-bit integer".to_owned())
        } else {
            Ok(words)
        }
    }

    fn lower_load(
        &mut self,
        instruction: &Instruction,
        type_id: TypeId,
        address: &Operand,
        ordering: Option<AtomicOrdering>,
    ) -> Supported<()> {
        let words = self.list_memory_words(type_id, ordering)?;
        let to = self.get_result(instruction, words.len())?;
        if let Some(variable) = self.analysis.find_variable(&address.value) {
            let from = self.get_local(variable, 1)?;
            self.emit_moves(to, &[from][..usize::from(from != to)]);
        } else if self.is_block_function(&address.value) && words.len() == 1 {
            let (base, offset) = self.get_address(64, &address.value)?;
            let block = self.add_offset(base, offset.wrapping_sub(block::INVOKE as u64));
            self.emit_library_call("archeck.get_block_function", &[block], Some(to));
        } else {
            let address = self.get_memory_operand(address)?;
            self.emit_loads(to, address, &words, ordering.map(convert_ordering));
        }
        Ok(())
    }

    /// Whether a value is the address from which a call of a block loads the function.
    fn is_block_function(&self, address: &Value) -> bool {
        let operation = match address {
            &Value::Local(local) => self.definitions[local as usize].map(|it| &it.operation),
            Value::Expression(operation) => Some(&**operation),
            _ => None,
        };
        let Some(Operation::GetElementPtr { type_id, indices, .. }) = operation else {
            return false;
        };
        matches!(self.types.get(*type_id), Type::Struct { name: Some(name), .. } if name.starts_with("struct.__block_literal_generic"))
            && split_offset(self.types, *type_id, indices)
                .is_ok_and(|it| it.0 == block::INVOKE as u64)
    }

    fn lower_store(
        &mut self,
        value: &Operand,
        address: &Operand,
        ordering: Option<AtomicOrdering>,
        rest: &[Instruction],
    ) -> Supported<()> {
        let (words, sources) = (
            self.list_memory_words(value.type_id, ordering)?,
            self.get_words(value.type_id, &value.value)?,
        );
        if let Some(variable) = self.analysis.find_variable(&address.value) {
            return self.get_local(variable, 1).map(|to| self.emit_moves(to, &sources));
        }
        let (address, offset) = self.get_memory_operand(address)?;
        self.begin_block(value, address, rest);
        for (from, word) in sources.into_iter().zip(words) {
            self.emit(Op::Store {
                from,
                address,
                offset: offset + word.offset,
                size: word.get_size(),
                ordering: ordering.map(convert_ordering),
            });
        }
        Ok(())
    }

    /// A store of a block's isa begins a literal. Clang stores its function and descriptor soon after.
    fn begin_block(
        &mut self,
        isa: &Operand,
        address: Register,
        rest: &[Instruction],
    ) -> Option<()> {
        let isa = self.linker.get_address(self.linker.find_target(self.module, &isa.value)?);
        let stores = rest
            .iter()
            .skip(1)
            .take(16)
            .filter(|_| [STACK_BLOCK_ISA, GLOBAL_BLOCK_ISA].contains(&isa));
        let mut symbols = stores.filter_map(|it| match &it.operation {
            Operation::Store { value, .. } => self.linker.find_target(self.module, &value.value),
            _ => None,
        });
        let (function, descriptor) = (symbols.next()?, symbols.next());
        let record = self.linker.get_block_record(function, descriptor);
        self.emit_rare(RareOp::BeginRecord { address, record, is_global: isa == GLOBAL_BLOCK_ISA });
        Some(())
    }

    fn lower_element_address(
        &mut self,
        instruction: &Instruction,
        type_id: TypeId,
        base: &Operand,
        indices: &[Operand],
    ) -> Supported<()> {
        let ((offset, variables), (base, base_offset)) =
            (split_offset(self.types, type_id, indices)?, self.get_address(64, &base.value)?);
        let (mut base, to) = (
            self.add_offset(base, offset.wrapping_add(base_offset)),
            self.get_result(instruction, 1)?,
        );
        self.emit_moves(to, &[base][..usize::from(variables.is_empty())]);
        for (index, scale) in variables {
            let (width, index) = (get_width(self.types, index.type_id)?, self.get_scalar(index)?);
            self.emit(Op::Index {
                to,
                base,
                index,
                scale: scale.try_into().map_err(|_| create_malformed())?,
                shift: 64 - width,
            });
            base = to;
        }
        Ok(())
    }

    fn lower_wide(
        &mut self,
        instruction: &Instruction,
        operation: WideOperation,
        result_width: u8,
        operands: &[&Operand],
    ) -> Supported<()> {
        let mut registers = [self.get_constant(0); 4];
        for (pair, operand) in registers.chunks_mut(2).zip(operands) {
            pair.iter_mut()
                .zip(self.get_words(operand.type_id, &operand.value)?)
                .for_each(|(to, from)| *to = from);
        }
        let is_wide = result_width > 64;
        let first = self.get_result(instruction, 1 + usize::from(is_wide))?;
        self.emit_rare(RareOp::Wide {
            to: [first, first + u32::from(is_wide)],
            operands: registers,
            operation,
        });
        Ok(())
    }

    fn lower_binary(
        &mut self,
        instruction: &Instruction,
        operator: BinaryOperator,
        left: &Operand,
        right: &Operand,
    ) -> Supported<()> {
        let width = get_width(self.types, left.type_id)?;
        if width > 64 {
            return self.lower_wide(
                instruction,
                WideOperation::Binary(operator, width),
                width,
                &[left, right],
            );
        }
        let (to, left, right, shift) = (
            self.get_result(instruction, 1)?,
            self.get_scalar(left)?,
            self.get_scalar(right)?,
            64 - width,
        );
        self.emit(match operator {
            BinaryOperator::Add => Op::Add { to, left, right, shift },
            BinaryOperator::Mul => Op::Multiply { to, left, right, shift },
            BinaryOperator::And => Op::And { to, left, right },
            _ => Op::Binary { to, left, right, operator, width },
        });
        Ok(())
    }

    fn lower_comparison(
        &mut self,
        instruction: &Instruction,
        predicate: IntegerPredicate,
        left: &Operand,
        right: &Operand,
    ) -> Supported<()> {
        let width = get_width(self.types, left.type_id)?;
        if width > 64 {
            return self.lower_wide(
                instruction,
                WideOperation::Compare(predicate, width),
                1,
                &[left, right],
            );
        }
        let is_pointer = |it: &Operand| {
            *self.types.get(it.type_id) == Type::Pointer
                && self.analysis.find_root(&it.value).is_some()
        };
        let are_pointers = is_pointer(left) && is_pointer(right);
        let (to, left, right) =
            (self.get_result(instruction, 1)?, self.get_scalar(left)?, self.get_scalar(right)?);
        let (orders, is_signed) = decode_predicate(predicate);
        self.emit(match predicate {
            IntegerPredicate::Eq | IntegerPredicate::Ne if are_pointers => Op::ComparePointers {
                to,
                left,
                right,
                is_negated: predicate == IntegerPredicate::Ne,
            },
            _ => Op::Compare { to, left, right, orders, shift: 64 - width, is_signed },
        });
        Ok(())
    }

    fn lower_cast(
        &mut self,
        instruction: &Instruction,
        operator: CastOperator,
        value: &Operand,
        type_id: TypeId,
    ) -> Supported<()> {
        let widths = (get_width(self.types, value.type_id)?, get_width(self.types, type_id)?);
        if widths.0.max(widths.1) > 64 {
            return self.lower_wide(
                instruction,
                WideOperation::Cast(operator, widths),
                widths.1,
                &[value],
            );
        }
        let (to, from) = (self.get_result(instruction, 1)?, self.get_scalar(value)?);
        let op = match operator {
            CastOperator::SExt => {
                Op::SignExtend { to, from, from_shift: 64 - widths.0, shift: 64 - widths.1 }
            }
            CastOperator::Trunc => Op::And {
                to,
                left: from,
                right: self.get_constant(truncate(u128::MAX, widths.1) as u64),
            },
            _ => Op::Cast { to, from, operator, widths },
        };
        self.emit(op);
        Ok(())
    }

    /// The indexes of an element's words among its aggregate's.
    fn find_words(&self, aggregate: TypeId, indices: &[u32]) -> Supported<std::ops::Range<usize>> {
        let (element, offset) =
            indices.iter().try_fold((aggregate, 0u64), |(id, offset), &index| {
                get_element(self.types, id, index.into())
                    .map(|it| (it.0, offset.saturating_add(it.1)))
            })?;
        let words = list_words(self.types, aggregate)?;
        let start = words.partition_point(|word| u64::from(word.offset) < offset);
        Some(start..start + list_words(self.types, element)?.len())
            .filter(|it| it.end <= words.len())
            .ok_or_else(create_malformed)
    }

    fn lower_extraction(
        &mut self,
        instruction: &Instruction,
        aggregate: &Operand,
        indices: &[u32],
    ) -> Supported<()> {
        let (words, range) = (
            self.get_words(aggregate.type_id, &aggregate.value)?,
            self.find_words(aggregate.type_id, indices)?,
        );
        self.get_result(instruction, range.len()).map(|first| self.emit_moves(first, &words[range]))
    }
}
