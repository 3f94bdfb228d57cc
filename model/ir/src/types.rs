//! Types, and their layout on arm64.

use rustc_hash::FxHashMap;

use crate::limits::{MAX_NESTING_DEPTH, MAX_TYPE_SIZE};

/// An index into a module's [`Types`]. Equal types have equal ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// At most 128 bits. A wider integer is `Unsupported`.
    Integer(u32),
    Float,
    Double,
    Pointer,
    Array(u64, TypeId),
    /// An opaque struct has no fields.
    Struct {
        name: Option<String>,
        fields: Vec<TypeId>,
        is_packed: bool,
    },
    /// Any other type, such as a vector or `half`, with its size in bytes.
    Unsupported(String, u64),
}

#[derive(Clone, Debug, Default)]
pub struct TypeLayout {
    /// The distance between two elements of an array.
    pub size: u64,
    pub alignment: u64,
    /// The offset of each field of a struct.
    pub offsets: Vec<u64>,
}

/// A module's types. A type contains only earlier ones, so none is recursive.
#[derive(Debug, Default)]
pub struct Types {
    entries: Vec<(Type, TypeLayout)>,
    /// For each entry, the number of nested arrays and structs.
    depths: Vec<usize>,
    ids: FxHashMap<Type, TypeId>,
}

impl Types {
    pub fn get(&self, id: TypeId) -> &Type {
        &self.entries[id.0 as usize].0
    }

    pub fn get_layout(&self, id: TypeId) -> &TypeLayout {
        &self.entries[id.0 as usize].1
    }

    /// Returns the id of `new_type`, or the message for the limit that it exceeds.
    pub(crate) fn intern(&mut self, new_type: Type) -> Result<TypeId, String> {
        if let Some(&id) = self.ids.get(&new_type) {
            return Ok(id);
        }
        let get_depth = |id: &TypeId| self.depths[id.0 as usize];
        let depth = match &new_type {
            Type::Array(_, element) => 1 + get_depth(element),
            Type::Struct { fields, .. } => 1 + fields.iter().map(get_depth).max().unwrap_or(0),
            _ => 0,
        };
        if depth > MAX_NESTING_DEPTH {
            return Err(format!("the nesting depth exceeds the limit of {MAX_NESTING_DEPTH}"));
        }
        let layout = self.compute_layout(&new_type);
        if layout.size > MAX_TYPE_SIZE {
            return Err(format!("the type's size exceeds the limit of {MAX_TYPE_SIZE} bytes"));
        }
        let id = TypeId(self.entries.len() as u32);
        self.ids.insert(new_type.clone(), id);
        self.entries.push((new_type, layout));
        self.depths.push(depth);
        Ok(id)
    }

    fn compute_layout(&self, new_type: &Type) -> TypeLayout {
        let (size, alignment) = match *new_type {
            Type::Void => (0, 1),
            Type::Float => (4, 4),
            Type::Double | Type::Pointer => (8, 8),
            Type::Integer(width) => (get_integer_size(width), get_integer_size(width)),
            // A vector is aligned to its size. A wide integer is aligned as `i128` is.
            Type::Unsupported(ref name, size) if name.starts_with('<') => (size, size.max(1)),
            Type::Unsupported(_, size) => (size, size.clamp(1, 16)),
            Type::Array(length, element) => {
                let element = self.get_layout(element);
                (element.size.saturating_mul(length), element.alignment)
            }
            Type::Struct { ref fields, is_packed, .. } => {
                return self.compute_struct_layout(fields, is_packed);
            }
        };
        TypeLayout { size, alignment, offsets: Vec::new() }
    }

    /// The limits on the input's size and on each field's size rule out overflow.
    fn compute_struct_layout(&self, fields: &[TypeId], is_packed: bool) -> TypeLayout {
        let (mut size, mut alignment) = (0_u64, 1);
        let mut offsets = Vec::with_capacity(fields.len());
        for &field in fields {
            let field = self.get_layout(field);
            let field_alignment = if is_packed { 1 } else { field.alignment };
            let offset = size.next_multiple_of(field_alignment);
            offsets.push(offset);
            size = offset + field.size;
            alignment = alignment.max(field_alignment);
        }
        TypeLayout { size: size.next_multiple_of(alignment), alignment, offsets }
    }
}

/// The allocation size in bytes of an integer of `width` bits.
pub(crate) fn get_integer_size(width: u32) -> u64 {
    let byte_count = u64::from(width.div_ceil(8));
    byte_count.next_multiple_of(byte_count.next_power_of_two().min(16))
}
