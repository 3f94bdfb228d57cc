//! Expressions with no side effects, so that the order of evaluation changes nothing, and with no
//! undefined behaviour for any operands.

use rand::RngExt;

use crate::generator::Generator;
use crate::types::{FLOATS, INTEGERS, Kind, Scalar, Type, Variable};

/// See [`Generator::expand_template`] for the placeholders.
const INTEGER_TEMPLATES: &[&str] = &[
    "($U)$e + ($U)$e",
    "($U)$e - ($U)$e",
    "($U)$e * ($U)$e",
    "-($U)$e",
    "~$e",
    "$e & $i",
    "$e | $e",
    "$e ^ $i",
    "(i16)$i * (i8)$i - (u16)$i",
    "(i64)(i32)$i * (i32)$i",
    "DIVIDE($T, $e, /, $e)",
    "DIVIDE($T, $e, %, $e)",
    "DIVIDE($T, $e, /, (i8)$i)",
    "($U)$e << (u32)$i % $W",
    "$e >> (u32)$i % $W",
    "$e $c $e",
    "$i $c $i",
    "$f $c $f",
    "$i $c $f",
    "!$i",
    "$i && $f",
    "$f || $i",
    "$i & 1 ? $e : $e",
    "$i ?: $e",
    "TRUNCATE($T, $f)",
    "__builtin_clz((u32)$i | 1) + __builtin_ctzll((u64)$i | 1ull << 63)",
    "__builtin_clzll((u64)$i | 1) - __builtin_popcountll($i) * __builtin_parity($i)",
    "__builtin_ffs($i) + __builtin_clrsbll($i)",
    "__builtin_bswap16($i) ^ __builtin_bswap32($i) ^ __builtin_bswap64($i)",
    "__builtin_rotateleft32($i, $i) ^ __builtin_rotateright64($i, $i)",
    "__builtin_rotateleft8($i, $i) ^ __builtin_bitreverse16($i)",
    "__builtin_expect($i, 0)",
    "CHECK(add, $T, $e, $e)",
    "CHECK(sub, $T, $e, $e)",
    "CHECK(mul, $T, $e, $e)",
    "CHECK(add, u64, (i32)$i, (u64)$i)",
    "CHECK(mul, i32, (u64)$i, (i8)$i)",
    "abs((i16)$i) + labs((i32)$i)",
    "!!isnan($f) + 2 * !!isinf($f) + 4 * !!isnormal($f) + 8 * !!isfinite($f)",
    "!!isalnum((u8)$i) + 2 * !!ispunct((u8)$i) + 4 * !!isspace((u8)$i) + toupper((u8)$i)",
    "(($T[]){$e, $e, [3] = $e})[(u32)$i % 4]",
    "\"literal\\377\"[(u32)$i % 9]",
];

/// Only operations that IEEE 754 defines exactly, and none that shows a NaN's sign.
const FLOAT_TEMPLATES: &[&str] = &[
    "$e + $e",
    "$e - $f",
    "$e * $e",
    "$e / $e",
    "$e * $e + $e",
    "-$e",
    "$i",
    "$f",
    "$i & 1 ? $e : $e",
    "fabs($e) + sqrtf($e)",
    "floor($e) - ceilf($e)",
    "round($e) + truncf($e) * rint($e)",
    "fmod($e, $e)",
    "fma($e, $e, $e)",
    "ldexp($e, (i8)$i)",
];

impl Generator {
    /// Replaces `$T` with the name of `scalar`, `$U` with its wrapping type, `$W` with its width, `$e`
    /// with an expression of it, `$i` with any integer, `$f` with any float, and `$c` with a comparison.
    pub fn expand_template(&mut self, template: &str, scalar: Scalar, depth: u32) -> String {
        let mut parts = template.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (placeholder, rest) = part.split_at(1);
            text += &match placeholder {
                "T" => scalar.name.to_owned(),
                "U" => scalar.get_wrapping_name(),
                "W" => scalar.width.to_string(),
                "c" => self.choose_item(&["<", "<=", "==", "!=", ">", ">="]).to_owned(),
                "e" => self.generate_scalar(scalar, depth),
                _ => {
                    let other =
                        self.choose_item(if placeholder == "f" { &FLOATS } else { &INTEGERS[..] });
                    self.generate_scalar(other, depth)
                }
            };
            text += rest;
        }
        text
    }

    /// An expression in parentheses. At `depth` 0 it is a constant, and at 1 it may read a variable.
    pub fn generate_scalar(&mut self, scalar: Scalar, depth: u32) -> String {
        let text = if depth == 0 || self.choose_one_in(8) {
            self.generate_constant(scalar)
        } else if depth == 1 || self.choose_one_in(4) {
            match self.choose_scalar_lvalue(depth - 1) {
                (text, Scalar { kind: Kind::Float, .. }) if scalar.kind != Kind::Float => {
                    format!("TRUNCATE({}, {text})", scalar.name)
                }
                (text, _) => text,
            }
        } else {
            let is_float = scalar.kind == Kind::Float;
            let template =
                self.choose_item(if is_float { FLOAT_TEMPLATES } else { INTEGER_TEMPLATES });
            let operand = if scalar.width == 1 { INTEGERS[1] } else { scalar };
            self.expand_template(template, operand, depth - 1)
        };
        format!("(({})({text}))", scalar.name)
    }

    fn generate_constant(&mut self, scalar: Scalar) -> String {
        if scalar.kind == Kind::Float {
            return match self.choose_one_in(8) {
                true => self.choose_item(&["0.0", "-0.0", "1e-40", "3e38", "0.5", "0x1p63"]).into(),
                false => {
                    format!("{}e{}", self.random.random::<i16>(), self.random.random_range(-5..4))
                }
            };
        }
        let sign_bit = 1u128 << (scalar.width - 1);
        let bits = match self.choose_number(0..=3) {
            0 => self.choose_item(&[0, 1, u128::MAX, sign_bit, sign_bit - 1]),
            1 => self.random.random::<i8>() as u128,
            _ => self.random.random::<u128>() >> (128 - scalar.width),
        };
        match scalar.width {
            128 => format!("(u128){:#x}ull << 64 | {:#x}ull", bits >> 64, bits as u64),
            _ => format!("{:#x}ull", bits as u64),
        }
    }

    /// A random element or field, unless `variable` is a scalar.
    fn choose_member(&mut self, variable: &Variable, depth: u32) -> Option<Variable> {
        let (text, value_type) = match &variable.value_type {
            Type::Array(element, length) => {
                let index = self.generate_scalar(INTEGERS[5], depth);
                (format!("{}[{index} % {length}]", variable.text), (**element).clone())
            }
            Type::Record(record) => {
                let index = self.random.random_range(0..record.fields.len());
                (format!("{}.m{index}", variable.text), record.fields[index].clone())
            }
            _ => return None,
        };
        Some(Variable { text, value_type })
    }

    /// A variable, one of its members, one of that one's, and so on down to a scalar.
    pub fn choose_path(&mut self, depth: u32) -> Vec<Variable> {
        let index = self.random.random_range(0..self.variables.len());
        let first = self.variables[index].clone();
        std::iter::successors(Some(first), |it| self.choose_member(it, depth)).collect()
    }

    pub fn choose_scalar_lvalue(&mut self, depth: u32) -> (String, Scalar) {
        match self.choose_path(depth).pop() {
            Some(Variable { text, value_type: Type::Scalar(it) | Type::BitField(it, _) }) => {
                (text, it)
            }
            _ => unreachable!("a path ends at a scalar"),
        }
    }

    /// An expression of a scalar type or a record type.
    pub fn generate_value(&mut self, value_type: &Type, depth: u32) -> String {
        if let Type::Scalar(scalar) = value_type {
            return self.generate_scalar(*scalar, depth);
        }
        let paths = self.repeat(4..=4, |it| it.choose_path(1));
        match paths.into_iter().flatten().find(|it| it.value_type == *value_type) {
            Some(variable) if self.choose_one_in(4) => {
                let condition = self.generate_scalar(INTEGERS[4], depth);
                format!(
                    "({condition} < 0 ? {} : {})",
                    variable.text,
                    self.generate_value(value_type, 1)
                )
            }
            Some(variable) => variable.text,
            None => format!(
                "(({}){})",
                value_type.declare(""),
                self.generate_initializer(value_type, 1)
            ),
        }
    }

    /// It may leave members out, which makes them 0. At `depth` 0 it is constant.
    pub fn generate_initializer(&mut self, value_type: &Type, depth: u32) -> String {
        let members: Vec<_> = match value_type {
            Type::Scalar(it) | Type::BitField(it, _) => return self.generate_scalar(*it, depth),
            Type::Array(element, length) => {
                let indexes = 0..length.parse().expect("only a constant length has an initializer");
                indexes.map(|index: u32| (format!("[{index}]"), &**element)).collect()
            }
            Type::Record(record) => {
                let fields =
                    record.fields.iter().take(if record.is_union { 1 } else { usize::MAX });
                fields.enumerate().map(|(index, it)| (format!(".m{index}"), it)).collect()
            }
        };
        let mut items = Vec::new();
        for (designator, member) in members {
            if items.is_empty() || !self.choose_one_in(5) {
                items.push(format!(
                    "{designator} = {}",
                    self.generate_initializer(member, depth.min(1))
                ));
            }
        }
        format!("{{{}}}", items.join(", "))
    }
}
