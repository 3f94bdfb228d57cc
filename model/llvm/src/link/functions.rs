//! Lowers each function: its registers, its blocks and their terminators.

use archeck_base::{AccessOrigin, Span};
use archeck_ir::{
    BlockId, Body, Instruction, LocalId, Operand, Operation, SymbolKind, TypeId, Types, Value,
};
use archeck_objc::memory::UNINITIALIZED;
use rustc_hash::FxHashMap;

use super::analysis::{Analysis, Base, Derived};
use super::constants::{Supported, create_malformed, get_width, list_words};
use super::debug_info::{Node, format_function_name};
use super::{Linker, SymbolKey};
use crate::addresses::FUNCTIONS;
use crate::arithmetic::truncate;
use crate::code::{Function, Label, Op, RareOp, Register, SwitchTable};
use crate::machine::Callable;

/// The most words in a function's result.
pub const MAX_RESULT_WORDS: usize = 4;

pub struct Lowering<'a, 'b> {
    pub linker: &'b mut Linker<'a>,
    pub module: usize,
    pub types: &'a Types,
    pub body: &'a Body,
    pub analysis: Analysis<'a>,
    pub function: Function,
    /// Each local's first register, and how many it has.
    registers: FxHashMap<LocalId, (Register, usize)>,
    constants: FxHashMap<u64, Register>,
    /// The op of each call, by its result.
    pub calls: FxHashMap<LocalId, Label>,
    /// The instruction that defines each local.
    pub definitions: Vec<Option<&'a Instruction>>,
    /// Each variable's name in the source.
    pub names: FxHashMap<LocalId, &'a str>,
    /// The edges that set phis. Until the labels are known, an op names the one at index `i` as block
    /// `body.blocks.len() + i`.
    edges: Vec<(BlockId, BlockId)>,
    pub block: BlockId,
    pub span: Span,
    pub origin: AccessOrigin,
}

impl<'a> Linker<'a> {
    pub(super) fn lower_functions(&mut self) {
        for (key, symbol) in self.iter_symbols() {
            let SymbolKind::Function(function) = &symbol.kind else { continue };
            let Some(body) =
                function.body.as_ref().filter(|_| self.find_definition(key) == Some(key))
            else {
                continue;
            };
            let first_instruction = self.code.sources.len() as u32;
            self.source
                .functions
                .push((first_instruction, format_function_name(&symbol.name).into()));
            let mut lowering = Lowering::new(self, key.module, body);
            lowering.lower_function(key, function);
            let code = Function { first_instruction, ..lowering.function };
            let (id, _) = FUNCTIONS.decode(self.get_address(key)).expect("a definition has an id");
            self.program.callables[id] = Callable::Function(code);
        }
    }
}

impl<'a, 'b> Lowering<'a, 'b> {
    fn new(linker: &'b mut Linker<'a>, module: usize, body: &'a Body) -> Self {
        let (analysis, ir) = (Analysis::new(linker, module, body), linker.modules[module]);
        let (mut definitions, mut names) =
            (vec![None; body.local_names.len()], FxHashMap::default());
        for instruction in body.blocks.iter().flatten() {
            instruction.result.inspect(|&local| definitions[local as usize] = Some(instruction));
            if let Operation::DebugDeclare { address: Value::Local(local), variable, .. } =
                instruction.operation
            {
                names.extend(
                    Node::find(ir, variable)
                        .and_then(|it| it.get_text("name"))
                        .map(|name| (local, name)),
                );
            }
        }
        let (function, registers, constants, calls, edges, block, span, origin) =
            Default::default();
        Self {
            linker,
            module,
            types: &ir.types,
            body,
            analysis,
            function,
            registers,
            constants,
            calls,
            definitions,
            names,
            edges,
            block,
            span,
            origin,
        }
    }

    fn lower_function(&mut self, key: SymbolKey, function: &archeck_ir::Function) {
        let ir = self.linker.modules[self.module];
        // The lines of an accessor or a helper that Clang generates are not the user's.
        let subprogram = self.linker.get_symbol(key).debug_info.and_then(|id| Node::find(ir, id));
        let subprogram = subprogram
            .filter(|it| !it.get_text("flags").is_some_and(|it| it.contains("DIFlagArtificial")));
        self.span = subprogram
            .and_then(|it| self.linker.sources.find_span(self.module, ir, it))
            .unwrap_or_default();
        if let Err(name) = self.declare_parameters(function) {
            return self.emit_rare(RareOp::Unsupported(name));
        }
        let mut labels = Vec::new();
        for (block, instructions) in (0..).zip(&self.body.blocks) {
            self.block = block;
            labels.push(self.get_next_label());
            for (index, instruction) in instructions.iter().enumerate() {
                self.span =
                    subprogram.and_then(|_| self.find_span(instruction)).unwrap_or(self.span);
                self.origin = AccessOrigin::Statement;
                if !self.analysis.is_derived(instruction) {
                    let outcome = self.lower_instruction(instruction, &instructions[index..]);
                    outcome.unwrap_or_else(|name| self.emit_rare(RareOp::Unsupported(name)));
                }
            }
        }
        for (from, to) in std::mem::take(&mut self.edges) {
            labels.push(self.get_next_label());
            self.lower_edge(from, to)
                .unwrap_or_else(|name| self.emit_rare(RareOp::Unsupported(name)));
        }
        self.emit_rare(RareOp::Unreachable);
        self.resolve_labels(&labels);
    }

    fn find_span(&mut self, instruction: &Instruction) -> Option<Span> {
        let ir = self.linker.modules[self.module];
        self.linker.sources.find_span(self.module, ir, Node::find(ir, instruction.location?)?)
    }

    fn declare_parameters(&mut self, function: &archeck_ir::Function) -> Supported<()> {
        let parameters = || (0..).zip(&function.parameters);
        for (local, parameter) in parameters().filter(|it| !it.1.attributes.is_sret) {
            let words = list_words(self.types, parameter.type_id)?;
            self.get_local(local, words.len())?;
            self.function.parameter_masks.extend(words.iter().map(|word| word.get_mask()));
        }
        if let Some((local, _)) = parameters().find(|it| it.1.attributes.is_sret) {
            self.function.result_address = Some(self.get_local(local, 1)?);
        }
        self.function.variadic_arguments = function.is_variadic.then(|| self.add_register());
        Ok(())
    }

    fn resolve_labels(&mut self, labels: &[Label]) {
        let resolve = |label: &mut Label| *label = labels[*label as usize];
        for op in &mut self.function.ops {
            match op {
                Op::Jump { target, .. } => resolve(target),
                Op::Branch { if_true, if_false, .. } => {
                    [if_true, if_false].into_iter().for_each(resolve)
                }
                Op::Switch { table, .. } => table
                    .cases
                    .iter_mut()
                    .map(|it| &mut it.1)
                    .chain([&mut table.default])
                    .for_each(resolve),
                Op::Call(call) => call.landing_pad.iter_mut().for_each(resolve),
                _ => {}
            }
        }
    }

    pub fn get_next_label(&self) -> Label {
        self.function.ops.len() as Label
    }

    pub fn emit(&mut self, op: Op) {
        self.function.ops.push(op);
        self.linker.code.sources.push((self.span, self.origin));
    }

    pub fn emit_rare(&mut self, op: RareOp) {
        self.emit(Op::Rare(Box::new(op)));
    }

    pub fn emit_moves(&mut self, first: Register, sources: &[Register]) {
        (first..).zip(sources).for_each(|(to, &from)| self.emit(Op::Move { to, from }));
    }

    pub fn add_register(&mut self) -> Register {
        self.add_registers(1)
    }

    pub fn add_registers(&mut self, count: usize) -> Register {
        let registers = &mut self.function.initial_registers;
        registers.resize(registers.len() + count, 0);
        (registers.len() - count) as Register
    }

    pub fn get_constant(&mut self, bits: u64) -> Register {
        let registers = &mut self.function.initial_registers;
        *self.constants.entry(bits).or_insert_with(|| {
            registers.push(bits);
            registers.len() as Register - 1
        })
    }

    /// The bits of a variable that was never written.
    pub fn get_uninitialized(width: u8) -> u64 {
        truncate(UNINITIALIZED.into(), width) as u64
    }

    /// The first register of a local that has `count` words.
    pub fn get_local(&mut self, local: LocalId, count: usize) -> Supported<Register> {
        let local = self.analysis.locals[local as usize].forwarded_variable.unwrap_or(local);
        let (first, known_count) = self.registers.get(&local).copied().unwrap_or_else(|| {
            let first = self.add_registers(count);
            if let Some(width) =
                self.analysis.locals[local as usize].variable_width.filter(|_| count == 1)
            {
                self.function.initial_registers[first as usize] = Self::get_uninitialized(width);
                self.function.variables.push(first);
            }
            self.registers.insert(local, (first, count));
            (first, count)
        });
        (known_count == count).then_some(first).ok_or_else(create_malformed)
    }

    /// The first register of an instruction's result, which has `count` words.
    pub fn get_result(&mut self, instruction: &Instruction, count: usize) -> Supported<Register> {
        match instruction.result {
            Some(local) => self.get_local(local, count),
            None => Ok(self.add_registers(count)),
        }
    }

    /// The register with a scalar's base, and the constant to add to it.
    pub fn get_address(&mut self, width: u8, value: &Value) -> Supported<(Register, u64)> {
        let Some(Derived { base, offset, is_ivar }) =
            self.analysis.resolve(self.linker, width, value)
        else {
            return self
                .linker
                .evaluate_value(self.module, width, value)
                .and(Err(create_malformed()));
        };
        self.origin = if is_ivar { AccessOrigin::DirectIvar } else { self.origin };
        Ok(match base {
            Base::Local(local) => (self.get_local(local, 1)?, offset),
            Base::Constant(bits) => (self.get_constant(bits.wrapping_add(offset)), 0),
            Base::ThreadLocal(index) => {
                let (arguments, to) =
                    ([index as u64, offset].map(|it| self.get_constant(it)), self.add_register());
                self.emit_library_call("archeck.get_thread_local", &arguments, Some(to));
                (to, 0)
            }
        })
    }

    /// The register with the sum of a register and a constant.
    pub fn add_offset(&mut self, left: Register, offset: u64) -> Register {
        if offset == 0 {
            return left;
        }
        let (to, right) = (self.add_register(), self.get_constant(offset));
        self.emit(Op::Add { to, left, right, shift: 0 });
        to
    }

    /// The register of an operand of at most 64 bits.
    pub fn get_scalar(&mut self, operand: &Operand) -> Supported<Register> {
        let [register] = self.get_words(operand.type_id, &operand.value)?[..] else {
            return Err("this use of an integer of more than 64 bits".to_owned());
        };
        Ok(register)
    }

    /// The registers of any value.
    pub fn get_words(&mut self, type_id: TypeId, value: &Value) -> Supported<Vec<Register>> {
        if let Ok(width @ ..=64) = get_width(self.types, type_id) {
            let (base, offset) = self.get_address(width, value)?;
            return Ok(vec![self.add_offset(base, offset)]);
        }
        let words = list_words(self.types, type_id)?;
        if let &Value::Local(local) = value {
            return Ok((self.get_local(local, words.len())?..).take(words.len()).collect());
        }
        let mut bytes = vec![0; self.types.get_layout(type_id).size as usize + 8];
        self.linker.write_constant(self.module, type_id, value, &mut bytes)?;
        let read = |offset: u32| {
            bytes[offset as usize..].first_chunk().map_or(0, |&it| u64::from_le_bytes(it))
        };
        Ok(words
            .iter()
            .map(|word| self.get_constant(read(word.offset) & word.get_mask()))
            .collect())
    }

    /// The label that leads from the current block to `to`.
    pub fn get_edge(&mut self, to: BlockId) -> Label {
        if !matches!(
            self.body.blocks[to as usize].first(),
            Some(Instruction { operation: Operation::Phi { .. }, .. })
        ) {
            return to;
        }
        self.edges.push((self.block, to));
        (self.body.blocks.len() + self.edges.len() - 1) as Label
    }

    /// Sets all the phis of a block at once, since one may read another.
    fn lower_edge(&mut self, from: BlockId, to: BlockId) -> Supported<()> {
        let mut moves = Vec::new();
        for instruction in &self.body.blocks[to as usize] {
            let Operation::Phi { type_id, incoming } = &instruction.operation else { break };
            let (value, _) =
                incoming.iter().find(|it| it.1 == from).ok_or_else(create_malformed)?;
            let sources = self.get_words(*type_id, value)?;
            let copy = self.add_registers(sources.len());
            self.emit_moves(copy, &sources);
            moves.push((
                self.get_result(instruction, sources.len())?,
                Vec::from_iter((copy..).take(sources.len())),
            ));
        }
        moves.into_iter().for_each(|(first, sources)| self.emit_moves(first, &sources));
        self.emit(Op::Jump { target: to, weight: 0 });
        Ok(())
    }

    /// The IR instructions of the current block.
    pub fn get_weight(&self) -> u32 {
        let instructions = self.body.blocks[self.block as usize].iter();
        instructions.filter(|it| !matches!(it.operation, Operation::DebugDeclare { .. })).count()
            as u32
    }

    /// `rest` is the block from `instruction` on.
    fn lower_instruction(
        &mut self,
        instruction: &'a Instruction,
        rest: &'a [Instruction],
    ) -> Supported<()> {
        let op = match &instruction.operation {
            &Operation::Br(to) => {
                let next_span =
                    self.body.blocks[to as usize].iter().take(4).find_map(|it| self.find_span(it));
                let text = self.linker.sources.get_text(self.span);
                if text.split(|it: char| !it.is_alphanumeric() && it != '_').next()
                    == Some("return")
                    && next_span != Some(self.span)
                {
                    self.emit(Op::TraceReturn);
                }
                Op::Jump { target: self.get_edge(to), weight: self.get_weight() }
            }
            Operation::CondBr { condition, if_true, if_false } => {
                let (condition, weight) = (self.get_scalar(condition)?, self.get_weight());
                Op::Branch {
                    condition,
                    if_true: self.get_edge(*if_true),
                    if_false: self.get_edge(*if_false),
                    weight,
                }
            }
            Operation::Switch { value, default, cases } => {
                let (width, value) =
                    (get_width(self.types, value.type_id)?, self.get_scalar(value)?);
                let mut cases: Vec<_> = cases
                    .iter()
                    .map(|&(case, to)| (truncate(case as u128, width) as u64, self.get_edge(to)))
                    .collect();
                cases.sort_unstable();
                Op::Switch {
                    value,
                    table: Box::new(SwitchTable { cases, default: self.get_edge(*default) }),
                    weight: self.get_weight(),
                }
            }
            Operation::Ret(value) => {
                let words = value
                    .as_ref()
                    .map_or(Ok(Vec::new()), |it| self.get_words(it.type_id, &it.value))?;
                let first = match words[..] {
                    [register] => register,
                    _ if words.len() > MAX_RESULT_WORDS => {
                        return Err(format!("a result of more than {MAX_RESULT_WORDS} words"));
                    }
                    _ => self.add_registers(words.len()),
                };
                self.emit_moves(first, if words.len() > 1 { &words } else { &[] });
                Op::Return { first, count: words.len() as u8, weight: self.get_weight() }
            }
            Operation::Call(call) => return self.lower_call(instruction, call),
            _ => return self.lower_operation(instruction, rest),
        };
        self.emit(op);
        Ok(())
    }
}
