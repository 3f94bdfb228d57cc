//! What the syntax tree guarantees. The fuzz target `ir_parser` includes this file too.

use archeck_ir::{
    Body, Function, MAX_NESTING_DEPTH, MAX_TYPE_SIZE, Module, Operand, Operation, SymbolKind, Type,
    TypeId, Value,
};

pub fn assert_invariants(module: &Module) {
    let checker = Checker { module, body: &Body::default() };
    for symbol in &module.symbols {
        match &symbol.kind {
            SymbolKind::Alias(target) => checker.check_operands([target]),
            SymbolKind::Function(function) => checker.check_function(function),
            SymbolKind::Variable(variable) => {
                checker.check_type(variable.type_id);
                variable.initializer.iter().for_each(|value| checker.check_value(value));
            }
        }
    }
}

struct Checker<'a> {
    module: &'a Module,
    body: &'a Body,
}

impl Checker<'_> {
    fn check_function(&self, function: &Function) {
        self.check_type(function.result_type);
        function.parameters.iter().for_each(|parameter| self.check_type(parameter.type_id));
        let Some(body) = &function.body else { return };
        assert!(!body.blocks.is_empty());
        let mut definition_counts = vec![0; body.local_names.len()];
        definition_counts[..function.parameters.len()].fill(1);
        for block in &body.blocks {
            assert!(!block.is_empty());
            for (index, instruction) in block.iter().enumerate() {
                let is_terminator =
                    Checker { body, ..*self }.check_operation(&instruction.operation);
                if !matches!(instruction.operation, Operation::Unsupported(_)) {
                    assert_eq!(is_terminator, index + 1 == block.len());
                }
                instruction.result.inspect(|&local| definition_counts[local as usize] += 1);
            }
        }
        assert!(definition_counts.iter().all(|&count| count == 1));
    }

    /// Follows only each struct's last field, since visiting all fields can take exponential time.
    fn check_type(&self, mut id: TypeId) {
        let types = &self.module.types;
        for _ in 0..=MAX_NESTING_DEPTH {
            let layout = types.get_layout(id);
            assert!(layout.size <= MAX_TYPE_SIZE && layout.alignment.is_power_of_two());
            assert_eq!(layout.size % layout.alignment, 0);
            id = match types.get(id) {
                &Type::Array(length, element) => {
                    assert_eq!(layout.size, length * types.get_layout(element).size);
                    element
                }
                Type::Struct { fields, .. } => {
                    assert_eq!(fields.len(), layout.offsets.len());
                    let mut end = 0;
                    for (&field, &offset) in fields.iter().zip(&layout.offsets) {
                        assert!(offset >= end);
                        end = offset + types.get_layout(field).size;
                    }
                    assert!(end <= layout.size);
                    let Some(&last) = fields.last() else { return };
                    last
                }
                Type::Integer(width) => return assert!((1..=128).contains(width)),
                _ => return,
            };
        }
        panic!("a type is recursive or too deep");
    }

    fn check_operands<'a>(&self, operands: impl IntoIterator<Item = &'a Operand>) {
        for operand in operands {
            self.check_type(operand.type_id);
            self.check_value(&operand.value);
        }
    }

    fn check_value(&self, value: &Value) {
        // A constant contains no local.
        let constant_checker = Checker { body: &Body::default(), ..*self };
        match value {
            &Value::Local(id) => assert!((id as usize) < self.body.local_names.len()),
            &Value::Symbol(id) => assert!((id as usize) < self.module.symbols.len()),
            Value::Aggregate(elements) => constant_checker.check_operands(elements),
            Value::Expression(operation) => assert!(!constant_checker.check_operation(operation)),
            _ => {}
        }
    }

    fn check_blocks(&self, ids: impl IntoIterator<Item = u32>) {
        assert!(ids.into_iter().all(|id| (id as usize) < self.body.blocks.len()));
    }

    /// Returns whether `operation` is a terminator.
    fn check_operation(&self, operation: &Operation) -> bool {
        use Operation::*;
        match operation {
            Alloca { count: operand, .. } | Ret(operand) => self.check_operands(operand),
            Load { address: operand, .. }
            | Cast { value: operand, .. }
            | ExtractValue { aggregate: operand, .. }
            | VaArg { list: operand, .. }
            | FNeg(operand)
            | Freeze(operand)
            | Resume(operand) => self.check_operands([operand]),
            Store { value: left, address: right, .. }
            | AtomicRmw { address: left, value: right, .. }
            | InsertValue { aggregate: left, element: right, .. }
            | Binary { left, right, .. }
            | ICmp { left, right, .. }
            | FCmp { left, right, .. } => self.check_operands([left, right]),
            CmpXchg { address, expected, new, .. } => self.check_operands([address, expected, new]),
            Select { condition, if_true, if_false } => {
                self.check_operands([condition, if_true, if_false]);
            }
            GetElementPtr { base, indices, .. } => {
                self.check_operands(indices.iter().chain([base]))
            }
            LandingPad { catches, .. } => self.check_operands(catches),
            DebugDeclare { address, .. } => self.check_value(address),
            Phi { incoming, .. } => {
                incoming.iter().for_each(|(value, _)| self.check_value(value));
                self.check_blocks(incoming.iter().map(|&(_, block)| block));
            }
            Call(call) => {
                call.attached_call.iter().chain([&call.callee]).for_each(|it| self.check_value(it));
                self.check_operands(call.arguments.iter().map(|(operand, _)| operand));
                self.check_blocks(call.successors.into_iter().flat_map(<[u32; 2]>::from));
                return call.successors.is_some();
            }
            Br(target) => self.check_blocks([*target]),
            CondBr { condition, if_true, if_false } => {
                self.check_operands([condition]);
                self.check_blocks([*if_true, *if_false]);
            }
            Switch { value, default, cases } => {
                self.check_operands([value]);
                self.check_blocks(cases.iter().map(|&(_, block)| block).chain([*default]));
            }
            Fence(_) | Unreachable | Unsupported(_) => {}
        }
        matches!(
            operation,
            Br(_) | CondBr { .. } | Switch { .. } | Ret(_) | Resume(_) | Unreachable
        )
    }
}
