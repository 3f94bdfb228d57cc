//! Variadic arguments. As on Darwin, each has its layout in memory, and starts at a multiple of 8 or
//! of its own alignment.

use archeck_ir::{BinaryOperator, Instruction, Operand, TypeId};

use super::constants::{Supported, list_words};
use super::functions::Lowering;
use crate::code::{Op, Register};

impl Lowering<'_, '_> {
    /// The registers with the words of the memory that holds `arguments`.
    pub fn lay_out_variadic_arguments<'c>(
        &mut self,
        arguments: impl Iterator<Item = &'c Operand>,
    ) -> Supported<Vec<Register>> {
        let mut slots = Vec::new();
        for argument in arguments {
            let (layout, zero) = (self.types.get_layout(argument.type_id), self.get_constant(0));
            let words = list_words(self.types, argument.type_id)?;
            let first = slots.len().next_multiple_of(layout.alignment.div_ceil(8) as usize);
            slots.resize(first + layout.size.div_ceil(8) as usize, zero);
            for (word, from) in words.iter().zip(self.get_words(argument.type_id, &argument.value)?)
            {
                let (slot, shift) =
                    (&mut slots[first + word.offset as usize / 8], word.offset % 8 * 8);
                if shift + u32::from(word.width) > 64 {
                    return Err("a packed struct as a variadic argument".to_owned());
                }
                *slot = if shift == 0 { from } else { self.insert_bits(*slot, from, shift) };
            }
        }
        Ok(slots)
    }

    /// The register with `low | high << shift`.
    fn insert_bits(&mut self, low: Register, high: Register, shift: u32) -> Register {
        let (to, right) = (self.add_register(), self.get_constant(shift.into()));
        self.emit(Op::Binary { to, left: high, right, operator: BinaryOperator::Shl, width: 64 });
        self.emit(Op::Binary { to, left: to, right: low, operator: BinaryOperator::Or, width: 64 });
        to
    }

    /// Lowers `va_arg`.
    pub fn lower_variadic_read(
        &mut self,
        instruction: &Instruction,
        list: &Operand,
        type_id: TypeId,
    ) -> Supported<()> {
        let (layout, words) = (self.types.get_layout(type_id), list_words(self.types, type_id)?);
        let (list, address) = (self.get_scalar(list)?, self.add_register());
        self.emit(Op::Load { to: address, address: list, offset: 0, size: 8, ordering: None });
        if layout.alignment > 8 {
            let left = self.add_offset(address, layout.alignment - 1);
            let right = self.get_constant(layout.alignment.wrapping_neg());
            self.emit(Op::And { to: address, left, right });
        }
        let first = self.get_result(instruction, words.len())?;
        self.emit_loads(first, (address, 0), &words, None);
        let from = self.add_offset(address, layout.size.next_multiple_of(8));
        self.emit(Op::Store { from, address: list, offset: 0, size: 8, ordering: None });
        Ok(())
    }
}
