//! Evaluates constants, and lays out the initial values of variables.

use archeck_ir::{Operand, Operation, SymbolKind, Type, TypeId, Types, Value};

use super::{LinkError, Linker, SymbolKey};
use crate::arithmetic::{
    compare_integers, encode_float, evaluate_binary, evaluate_cast, sign_extend, truncate,
};

/// The name of what is not supported, as a noun phrase.
pub type Supported<T> = Result<T, String>;

/// The most words in a value that is not in memory.
const MAX_WORDS: usize = 64;

/// Where a variable's initial value goes, by its index there.
#[derive(Clone, Copy)]
pub enum Storage {
    Constant(usize),
    Global(usize),
    ThreadLocal(usize),
}

/// One word of a value: its offset in memory, and its width in bits.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub offset: u32,
    pub width: u8,
}

impl Word {
    pub fn get_size(self) -> u8 {
        self.width.div_ceil(8)
    }

    pub fn get_mask(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }
}

pub fn create_malformed() -> String {
    "malformed IR".to_owned()
}

/// The width of a scalar in bits.
pub fn get_width(types: &Types, id: TypeId) -> Supported<u8> {
    match types.get(id) {
        &Type::Integer(width @ 1..=128) => Ok(width as u8),
        Type::Float => Ok(32),
        Type::Double | Type::Pointer => Ok(64),
        Type::Unsupported(name, _) => Err(format!("the type `{name}`")),
        _ => Err(create_malformed()),
    }
}

/// The words of a value, in order.
pub fn list_words(types: &Types, id: TypeId) -> Supported<Vec<Word>> {
    let (mut words, mut pending, mut visit_count) = (Vec::new(), vec![(id, 0)], 0);
    while let Some((id, offset)) = pending.pop() {
        visit_count += 1;
        match types.get(id) {
            _ if visit_count > 4 * MAX_WORDS
                || types.get_layout(id).size > 8 * MAX_WORDS as u64 =>
            {
                return Err(format!("a value of more than {MAX_WORDS} words in registers"));
            }
            Type::Void => {}
            &Type::Array(count, element) => {
                let size = types.get_layout(element).size;
                pending.extend(
                    (0..count * u64::from(size > 0))
                        .rev()
                        .map(|index| (element, offset + (index * size) as u32)),
                );
            }
            Type::Struct { fields, .. } => {
                let fields = fields.iter().zip(&types.get_layout(id).offsets).rev();
                pending.extend(fields.map(|(&field, &start)| (field, offset + start as u32)));
            }
            _ => {
                let width = get_width(types, id)?;
                words.push(Word { offset, width: width.min(64) });
                words.extend((width > 64).then(|| Word { offset: offset + 8, width: width - 64 }));
            }
        }
    }
    Ok(words)
}

/// The type and the offset of an aggregate's element.
pub fn get_element(types: &Types, id: TypeId, index: u64) -> Supported<(TypeId, u64)> {
    match types.get(id) {
        &Type::Array(_, element) => {
            Ok((element, index.wrapping_mul(types.get_layout(element).size)))
        }
        Type::Struct { fields, .. } if index < fields.len() as u64 => {
            Ok((fields[index as usize], types.get_layout(id).offsets[index as usize]))
        }
        _ => get_width(types, id).and(Err(create_malformed())),
    }
}

/// The constant offset of a `getelementptr`, and each variable index with its scale.
pub fn split_offset<'a>(
    types: &Types,
    mut id: TypeId,
    indices: &'a [Operand],
) -> Supported<(u64, Vec<(&'a Operand, u64)>)> {
    let (mut offset, mut variables) = (0u64, Vec::new());
    for (position, index) in indices.iter().enumerate() {
        let constant = match index.value {
            Value::Integer(value) => {
                Some(sign_extend(value as u128, get_width(types, index.type_id)?) as u64)
            }
            Value::Zero => Some(0),
            _ => None,
        };
        let step = match position {
            0 => types.get_layout(id).size.wrapping_mul(constant.unwrap_or(1)),
            _ => get_element(types, id, constant.unwrap_or(1)).map(|(element, step)| {
                id = element;
                step
            })?,
        };
        match constant {
            Some(_) => offset = offset.wrapping_add(step),
            None => variables.push((index, step)),
        }
    }
    Ok((offset, variables))
}

pub fn get_fields(value: &Value) -> &[Operand] {
    if let Value::Aggregate(fields) = value { fields } else { &[] }
}

pub fn is_supported(value: &Value) -> bool {
    !matches!(value, Value::Unsupported(_))
        && get_fields(value).iter().all(|it| is_supported(&it.value))
}

impl<'a> Linker<'a> {
    /// The symbol that a constant points to or into, as its definition if there is one.
    pub(super) fn find_target(&self, module: usize, value: &Value) -> Option<SymbolKey> {
        match value {
            &Value::Symbol(id) => {
                Some(SymbolKey { module, id }).map(|key| self.find_definition(key).unwrap_or(key))
            }
            Value::Expression(operation) => match &**operation {
                Operation::GetElementPtr { base: operand, .. }
                | Operation::Cast { value: operand, .. } => {
                    self.find_target(module, &operand.value)
                }
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn find_initializer(&self, key: SymbolKey) -> Option<&'a Value> {
        let SymbolKind::Variable(variable) = &self.get_symbol(key).kind else { return None };
        variable.initializer.as_ref()
    }

    /// The bytes of a variable that is a C string, without its NUL.
    pub(super) fn find_bytes(&self, key: SymbolKey) -> Option<&'a [u8]> {
        match self.find_initializer(key)? {
            Value::Bytes(bytes) => bytes.split(|&byte| byte == 0).next(),
            Value::Zero => Some(&[]),
            _ => None,
        }
    }

    pub(super) fn find_text(&self, key: SymbolKey) -> Option<String> {
        self.find_bytes(key).map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    /// The bits of a scalar constant.
    pub(super) fn evaluate(&self, module: usize, operand: &Operand) -> Supported<u128> {
        self.evaluate_value(
            module,
            get_width(&self.modules[module].types, operand.type_id)?,
            &operand.value,
        )
    }

    pub(super) fn evaluate_value(
        &self,
        module: usize,
        width: u8,
        value: &Value,
    ) -> Supported<u128> {
        let bits = match value {
            &Value::Symbol(id) => self.get_address(SymbolKey { module, id }).into(),
            &Value::Integer(value) => value as u128,
            &Value::Float(value) => encode_float(value, width).into(),
            Value::Zero | Value::Undefined => 0,
            Value::Expression(operation) => self.evaluate_expression(module, operation)?,
            Value::Unsupported(name) => return Err(format!("the constant `{name}`")),
            Value::Assembly(_) => return Err("inline assembly".to_owned()),
            Value::Local(_) | Value::Aggregate(_) | Value::Bytes(_) => {
                return Err(create_malformed());
            }
        };
        Ok(truncate(bits, width))
    }

    fn evaluate_expression(&self, module: usize, operation: &Operation) -> Supported<u128> {
        let types = &self.modules[module].types;
        let (evaluate, width) =
            (|it| self.evaluate(module, it), |it: &Operand| get_width(types, it.type_id));
        match operation {
            Operation::GetElementPtr { type_id, base, indices } => {
                let (offset, variables) = split_offset(types, *type_id, indices)?;
                variables.into_iter().try_fold(
                    evaluate(base)?.wrapping_add(offset.into()),
                    |address, (index, scale)| {
                        Ok(address.wrapping_add(evaluate(index)?.wrapping_mul(scale.into())))
                    },
                )
            }
            Operation::Cast { operator, value, type_id } => Ok(evaluate_cast(
                *operator,
                (width(value)?, get_width(types, *type_id)?),
                evaluate(value)?,
            )),
            Operation::Binary { operator, left, right, .. } => {
                evaluate_binary(*operator, width(left)?, evaluate(left)?, evaluate(right)?)
                    .ok_or_else(create_malformed)
            }
            Operation::ICmp { predicate, left, right } => {
                Ok(compare_integers(*predicate, width(left)?, evaluate(left)?, evaluate(right)?)
                    .into())
            }
            _ => Err(create_malformed()),
        }
    }

    /// Writes a constant to the start of `bytes`, which are zero.
    pub(super) fn write_constant(
        &self,
        module: usize,
        id: TypeId,
        value: &Value,
        bytes: &mut [u8],
    ) -> Supported<()> {
        let types = &self.modules[module].types;
        let mut write = |source: &[u8]| {
            bytes
                .get_mut(..source.len())
                .map(|it| it.copy_from_slice(source))
                .ok_or_else(create_malformed)
        };
        match value {
            Value::Zero | Value::Undefined => Ok(()),
            Value::Bytes(source) => write(source),
            Value::Aggregate(elements) => (0..).zip(elements).try_for_each(|(index, element)| {
                let bytes = bytes
                    .get_mut(get_element(types, id, index)?.1 as usize..)
                    .ok_or_else(create_malformed)?;
                self.write_constant(module, element.type_id, &element.value, bytes)
            }),
            _ => {
                let width = get_width(types, id)?;
                write(
                    &self.evaluate_value(module, width, value)?.to_le_bytes()
                        [..width.div_ceil(8).into()],
                )
            }
        }
    }

    pub(super) fn initialize_variables(
        &mut self,
        variables: &[(SymbolKey, Storage)],
    ) -> Result<(), LinkError> {
        for &(key, storage) in variables {
            let symbol = self.get_symbol(key);
            let SymbolKind::Variable(variable) = &symbol.kind else { continue };
            let mut bytes =
                vec![0; self.modules[key.module].types.get_layout(variable.type_id).size as usize];
            match (self.ivar_offsets.get(&self.get_address(key)), &variable.initializer) {
                (Some(&offset), _) => {
                    bytes.iter_mut().zip(offset.to_le_bytes()).for_each(|(byte, new)| *byte = new)
                }
                (_, Some(value)) => self
                    .write_constant(key.module, variable.type_id, value, &mut bytes)
                    .map_err(|name| {
                        self.create_error(
                            key.module,
                            format!(
                                "the value of `{}` has {name}, which is not supported",
                                symbol.name
                            ),
                        )
                    })?,
                _ => {}
            }
            let record =
                self.find_global_block(key).map(|function| self.get_block_record(function, None));
            let global = match storage {
                Storage::Constant(index) => {
                    self.source.constants[index].1 = bytes.into();
                    continue;
                }
                Storage::Global(index) => &mut self.program.globals[index],
                Storage::ThreadLocal(index) => &mut self.program.thread_locals[index],
            };
            let words = bytes
                .chunks(8)
                .map(|word| word.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)));
            (global.words, global.record) =
                ((0..).zip(words).filter(|it| it.1 != 0).collect(), record);
        }
        Ok(())
    }
}
