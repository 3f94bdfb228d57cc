//! The types of generated programs.

use std::rc::Rc;

/// An arithmetic type. `prelude.h` defines the names.
#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub name: &'static str,
    pub width: u32,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Signed,
    Unsigned,
    Float,
}

impl Scalar {
    const fn new(name: &'static str, width: u32, kind: Kind) -> Self {
        Self { name, width, kind }
    }

    /// An unsigned type that holds its bits, and is not promoted to `int`.
    pub fn get_wrapping_name(self) -> String {
        format!("u{}", self.width.max(32))
    }
}

pub const BOOL: Scalar = Scalar::new("_Bool", 1, Kind::Unsigned);
pub const INTEGERS: [Scalar; 10] = [
    Scalar::new("i8", 8, Kind::Signed),
    Scalar::new("u8", 8, Kind::Unsigned),
    Scalar::new("i16", 16, Kind::Signed),
    Scalar::new("u16", 16, Kind::Unsigned),
    Scalar::new("i32", 32, Kind::Signed),
    Scalar::new("u32", 32, Kind::Unsigned),
    Scalar::new("i64", 64, Kind::Signed),
    Scalar::new("u64", 64, Kind::Unsigned),
    Scalar::new("i128", 128, Kind::Signed),
    Scalar::new("u128", 128, Kind::Unsigned),
];
pub const FLOATS: [Scalar; 2] =
    [Scalar::new("float", 32, Kind::Float), Scalar::new("double", 64, Kind::Float)];

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    /// With its width in bits.
    BitField(Scalar, u32),
    /// With the expression for its length.
    Array(Rc<Type>, String),
    Record(Rc<Record>),
}

/// A struct or a union. The field at index `i` is named `m{i}`.
#[derive(PartialEq)]
pub struct Record {
    pub name: String,
    pub is_union: bool,
    pub fields: Vec<Type>,
}

impl Type {
    pub fn create_array(self, length: impl ToString) -> Self {
        Self::Array(Rc::new(self), length.to_string())
    }

    /// A declaration, or the type's name if `declarator` is empty.
    pub fn declare(&self, declarator: &str) -> String {
        match self {
            Self::Scalar(scalar) => format!("{} {declarator}", scalar.name),
            Self::BitField(scalar, width) => format!("{} {declarator} : {width}", scalar.name),
            Self::Array(element, length) => element.declare(&format!("{declarator}[{length}]")),
            Self::Record(record) => format!("{} {declarator}", record.name),
        }
    }

    /// A statement that adds each scalar in `value` to the checksum.
    pub fn format_mix(&self, value: &str) -> String {
        match self {
            Self::Scalar(Scalar { kind: Kind::Float, .. }) => format!("mix_float({value});"),
            Self::Scalar(_) | Self::BitField(..) => format!("mix({value});"),
            Self::Array(element, length) => {
                let index = format!("k{}", value.matches('[').count());
                let body = element.format_mix(&format!("{value}[{index}]"));
                format!("for (int {index} = 0; {index} < {length}; {index}++) {{ {body} }}")
            }
            Self::Record(record) => {
                let fields = record.fields.iter().enumerate();
                fields.map(|(index, it)| it.format_mix(&format!("{value}.m{index}"))).collect()
            }
        }
    }
}

/// An lvalue that is initialized.
#[derive(Clone)]
pub struct Variable {
    pub text: String,
    pub value_type: Type,
}

/// The type of the functions `{name}_0` and `{name}_1`, which are also in the array `{name}`.
#[derive(Clone)]
pub struct Signature {
    pub name: String,
    pub result: Type,
    pub parameters: Vec<Type>,
    /// Whether the parameters after the first are read with `va_arg`.
    pub is_variadic: bool,
}
