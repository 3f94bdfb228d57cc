//! Lowers calls, and the intrinsics among them.

use archeck_base::AccessOrigin;
use archeck_ir::{Instruction, Operand, Value};

use super::constants::{Supported, create_malformed, get_width, list_words};
use super::functions::{Lowering, MAX_RESULT_WORDS};
use crate::addresses::FUNCTIONS;
use crate::arithmetic::truncate;
use crate::code::{Call, Callee, Op, RareOp, Register, get_type_id};

/// The intrinsics that do nothing.
const IGNORED_INTRINSICS: [&str; 7] = [
    "va_end",
    "assume",
    "donothing",
    "prefetch",
    "objc.clang.arc",
    "var.annotation",
    "experimental.noalias",
];

fn create_call(callee: Callee, arguments: &[Register]) -> Call {
    let (result_address, result, result_masks, claimed_call, landing_pad) = Default::default();
    Call {
        callee,
        arguments: arguments.into(),
        result_address,
        result,
        result_masks,
        claimed_call,
        landing_pad,
    }
}

impl Lowering<'_, '_> {
    pub fn emit_library_call(
        &mut self,
        name: &str,
        arguments: &[Register],
        result: Option<Register>,
    ) {
        let call = create_call(Callee::Direct(self.linker.get_function_id(name)), arguments);
        self.emit(Op::Call(Box::new(Call {
            result: result.unwrap_or(0),
            result_masks: result.iter().map(|_| u64::MAX).collect(),
            ..call
        })));
    }

    pub fn lower_call(
        &mut self,
        instruction: &Instruction,
        call: &archeck_ir::Call,
    ) -> Supported<()> {
        let name = self.linker.get_callee_name(self.module, call);
        match (&call.callee, name.strip_prefix("llvm.")) {
            // The marker for the return-value handshake, and a compiler barrier.
            (Value::Assembly(text), _)
                if instruction.result.is_none()
                    && (text.is_empty() || text.contains("marker for objc_")) => {}
            (_, Some(intrinsic)) => self.lower_intrinsic(instruction, call, intrinsic)?,
            _ if name.starts_with("objc_msgSend$") || name == "objc_msgSend" => {
                self.emit_call(instruction, call, Callee::Message, None)?
            }
            _ if name == "objc_msgSendSuper2" => {
                self.emit_call(instruction, call, Callee::SuperMessage, None)?
            }
            _ => {
                if ["objc_retain", "objc_release", "objc_autorelease"].contains(&name) {
                    self.origin = AccessOrigin::ManualCount;
                }
                let callee = self.get_callee(&call.callee)?;
                self.emit_call(instruction, call, callee, None)?;
            }
        }
        if let Some((normal, _)) = call.successors {
            let (target, weight) = (self.get_edge(normal), self.get_weight());
            self.emit(Op::Jump { target, weight });
        }
        Ok(())
    }

    fn get_callee(&mut self, value: &Value) -> Supported<Callee> {
        let address = self
            .linker
            .evaluate_value(self.module, 64, value)
            .ok()
            .and_then(|it| FUNCTIONS.decode(it as u64));
        if let Some((id, 0)) = address.filter(|it| it.0 < self.linker.program.callables.len()) {
            return Ok(Callee::Direct(id as u32));
        }
        let (base, offset) = self.get_address(64, value)?;
        Ok(Callee::Indirect(self.add_offset(base, offset)))
    }

    /// `width` is an extra first argument.
    fn emit_call(
        &mut self,
        instruction: &Instruction,
        call: &archeck_ir::Call,
        callee: Callee,
        width: Option<u8>,
    ) -> Supported<()> {
        let (mut arguments, mut result_address) =
            (Vec::from_iter(width.map(|it| self.get_constant(it.into()))), None);
        let fixed_count = call.variadic_start.unwrap_or(usize::MAX).min(call.arguments.len());
        let (fixed, variadic) = call.arguments.split_at(fixed_count);
        if call.arguments.iter().any(|it| it.1.byval_type.is_some()) {
            return Err("a `byval` argument".to_owned());
        }
        for (argument, attributes) in fixed {
            match attributes.is_sret {
                true => result_address = Some(self.get_scalar(argument)?),
                false => arguments.extend(self.get_words(argument.type_id, &argument.value)?),
            }
        }
        arguments.extend(self.lay_out_variadic_arguments(variadic.iter().map(|it| &it.0))?);
        // A stub of Apple's linker has the selector in its name.
        let stub = self.linker.get_callee_name(self.module, call).strip_prefix("objc_msgSend$");
        if let Some((name, argument)) = stub.zip(arguments.get_mut(1)) {
            let selector = self.linker.intern_selector(name);
            *argument = self.get_constant(selector.0);
        }
        let words = list_words(self.types, call.result_type)?;
        if words.len() > MAX_RESULT_WORDS {
            return Err(format!("a result of more than {MAX_RESULT_WORDS} words"));
        }
        let (result, label) = (self.get_result(instruction, words.len())?, self.get_next_label());
        let returned = call.arguments.first().and_then(|it| self.analysis.find_root(&it.0.value));
        let claimed_call = returned.and_then(|(local, _)| self.calls.get(&local).copied());
        let landing_pad = call.successors.map(|(_, pad)| self.get_edge(pad));
        let result_masks = words.iter().map(|word| word.get_mask()).collect();
        self.emit(Op::Call(Box::new(Call {
            result_address,
            result,
            result_masks,
            claimed_call,
            landing_pad,
            ..create_call(callee, &arguments)
        })));
        self.calls.extend(instruction.result.map(|local| (local, label)));
        if let Some(claim) = call
            .attached_call
            .as_ref()
            .and_then(|it| self.linker.find_target(self.module, it))
            .filter(|_| words.len() == 1)
        {
            let callee = self.get_runtime_callee(&self.linker.get_symbol(claim).name);
            self.emit(Op::Call(Box::new(Call {
                claimed_call: Some(label),
                ..create_call(callee, &[result])
            })));
        }
        Ok(())
    }

    /// The entry point that an intrinsic such as `llvm.objc.sync.enter` stands for.
    fn get_runtime_callee(&mut self, name: &str) -> Callee {
        let name =
            name.trim_start_matches("llvm.").replace('.', "_").replace("objc_claim", "objc_retain");
        Callee::Direct(self.linker.get_function_id(&name))
    }

    fn lower_intrinsic(
        &mut self,
        instruction: &Instruction,
        call: &archeck_ir::Call,
        name: &str,
    ) -> Supported<()> {
        let operands: Vec<&Operand> = call.arguments.iter().map(|it| &it.0).collect();
        // The types in an overloaded name, such as `.p0.i64`, are those of the operands.
        let is_type = |part: &&str| {
            part.starts_with(['p', 'i', 'f', 'v'])
                && part[1..].starts_with(|it: char| it.is_ascii_digit())
        };
        let base = name.split('.').take_while(|part| !is_type(part)).collect::<Vec<_>>().join(".");
        let op = match (&*base, &operands[..]) {
            _ if IGNORED_INTRINSICS.iter().any(|it| base.starts_with(it)) => return Ok(()),
            ("lifetime.start" | "lifetime.end", [.., address]) => {
                return self.lower_lifetime(address, base.ends_with("start"));
            }
            ("objc.storeStrong", [address, value])
                if self.analysis.find_variable(&address.value).is_some() =>
            {
                let variable =
                    self.analysis.find_variable(&address.value).ok_or_else(create_malformed)?;
                let (variable, old, new) =
                    (self.get_local(variable, 1)?, self.add_register(), self.get_scalar(value)?);
                self.emit_moves(old, &[variable]);
                self.emit_moves(variable, &[new]);
                self.emit_library_call("archeck.replace_strong", &[old, new], None);
                return Ok(());
            }
            ("va_start", [list]) => {
                let from = self.function.variadic_arguments.ok_or_else(create_malformed)?;
                Op::Store {
                    from,
                    address: self.get_scalar(list)?,
                    offset: 0,
                    size: 8,
                    ordering: None,
                }
            }
            ("va_copy", [to, from]) => {
                let arguments =
                    [self.get_scalar(to)?, self.get_scalar(from)?, self.get_constant(8)];
                self.emit_library_call("llvm.memcpy", &arguments, None);
                return Ok(());
            }
            ("stacksave", []) => {
                Op::Rare(Box::new(RareOp::SaveStack { to: self.get_result(instruction, 1)? }))
            }
            ("stackrestore", [count]) => {
                Op::Rare(Box::new(RareOp::RestoreStack(self.get_scalar(count)?)))
            }
            ("is.constant" | "objectsize" | "eh.typeid.for", [first, rest @ ..]) => {
                let bits = match rest.first() {
                    Some(wants_minimum) => {
                        let unknown =
                            self.linker.evaluate(self.module, wants_minimum)?.wrapping_sub(1);
                        truncate(unknown, get_width(self.types, call.result_type)?) as u64
                    }
                    None if base == "is.constant" => 0,
                    None => get_type_id(self.linker.evaluate(self.module, first)? as u64),
                };
                Op::Move { to: self.get_result(instruction, 1)?, from: self.get_constant(bits) }
            }
            ("fmuladd", [left, right, addend]) => {
                let (to, width) =
                    (self.get_result(instruction, 1)?, get_width(self.types, left.type_id)?);
                let [left, right, addend] =
                    [self.get_scalar(left)?, self.get_scalar(right)?, self.get_scalar(addend)?];
                Op::MultiplyAdd { to, left, right, addend, width }
            }
            _ => return self.lower_library_intrinsic(instruction, call, name, &base),
        };
        self.emit(op);
        Ok(())
    }

    fn lower_lifetime(&mut self, address: &Operand, is_start: bool) -> Supported<()> {
        let root = self.analysis.find_root(&address.value).map(|it| it.0);
        let Some(local) = root.filter(|&it| self.analysis.locals[it as usize].has_scope) else {
            return Ok(());
        };
        // A scope that begins again may never have ended.
        if self.analysis.locals[local as usize].variable_width.is_none() {
            let register = self.get_local(local, 1)?;
            self.emit(Op::EndScope(register));
        }
        if is_start { self.begin_scope(local) } else { Ok(()) }
    }

    /// An intrinsic that is one of the library's functions. `base` is `name` without its types.
    fn lower_library_intrinsic(
        &mut self,
        instruction: &Instruction,
        call: &archeck_ir::Call,
        name: &str,
        base: &str,
    ) -> Supported<()> {
        if base.starts_with("objc.") {
            let callee = self.get_runtime_callee(base);
            return self.emit_call(instruction, call, callee, None);
        }
        let width =
            call.arguments.first().map(|it| get_width(self.types, it.0.type_id)).transpose()?;
        let (name, width) = match base {
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                (format!("llvm.{}", base.trim_end_matches(".inline")), None)
            }
            // The C function with such a name has another signature, if there is one.
            "is.fpclass" | "frexp" | "modf" | "sincos" => (format!("llvm.{base}"), width),
            _ if name.contains(".f32") || name.contains(".f64") => {
                let base = base.replace("minnum", "fmin").replace("maxnum", "fmax");
                (base + if width == Some(32) { "f" } else { "" }, None)
            }
            _ => (format!("llvm.{base}"), width),
        };
        let callee = Callee::Direct(self.linker.get_function_id(&name));
        self.emit_call(instruction, call, callee, width)
    }
}
