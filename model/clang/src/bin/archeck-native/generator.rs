//! The generator's state, and its random choices of types.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::types::{BOOL, FLOATS, INTEGERS, Record, Scalar, Signature, Type, Variable};

pub struct Generator {
    pub random: Xoshiro256PlusPlus,
    pub records: Vec<Rc<Record>>,
    pub signatures: Vec<Signature>,
    /// Those in scope.
    pub variables: Vec<Variable>,
    /// The statements that may leave the current block, such as `break;`.
    pub jumps: Vec<String>,
    name_count: u32,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let (records, signatures, variables, jumps, name_count) = Default::default();
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { random, records, signatures, variables, jumps, name_count }
    }

    pub fn choose_number(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.random.random_range(range)
    }

    pub fn choose_item<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.random_range(0..items.len())].clone()
    }

    /// True once in `count` times.
    pub fn choose_one_in(&mut self, count: u32) -> bool {
        self.choose_number(1..=count) == 1
    }

    pub fn repeat<T>(
        &mut self,
        count: RangeInclusive<u32>,
        mut generate: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.choose_number(count)).map(|_| generate(self)).collect()
    }

    pub fn create_name(&mut self, prefix: &str) -> String {
        self.name_count += 1;
        format!("{prefix}{}", self.name_count)
    }

    pub fn choose_scalar(&mut self) -> Scalar {
        match self.choose_number(0..=13) {
            0 => BOOL,
            1..=3 => self.choose_item(&FLOATS),
            _ => self.choose_item(&INTEGERS),
        }
    }

    /// A type that can be assigned and passed.
    pub fn choose_value_type(&mut self) -> Type {
        if self.records.is_empty() || self.choose_one_in(2) {
            return Type::Scalar(self.choose_scalar());
        }
        Type::Record(self.choose_item(&self.records.clone()))
    }

    pub fn choose_type(&mut self) -> Type {
        let element = self.choose_value_type();
        let dimension_count = self.choose_item(&[0, 0, 0, 1, 1, 2]);
        (0..dimension_count).fold(element, |it, _| it.create_array(self.choose_number(1..=3)))
    }

    /// Adds a struct or a union, and returns its definition. The shapes cover arm64's argument classes.
    pub fn define_record(&mut self) -> String {
        let (float, shape) = (Type::Scalar(self.choose_item(&FLOATS)), self.choose_number(0..=7));
        let fields = match shape {
            // The members of a union have one size and no padding, so all its bytes are determinate.
            0 => {
                let width = self.choose_item(&[16, 32, 64, 128]);
                let members = Vec::from_iter(INTEGERS.into_iter().filter(|it| it.width <= width));
                self.repeat(2..=3, |it| {
                    let member = it.choose_item(&members);
                    Type::Scalar(member).create_array(width / member.width)
                })
            }
            1 => self.repeat(1..=5, |_| float.clone()),
            2 => vec![float.clone().create_array(self.choose_number(1..=3)), float],
            3 => self.repeat(1..=7, |it| Type::Scalar(it.choose_item(&INTEGERS[..4]))),
            4 => self.repeat(1..=5, |it| {
                let scalar = it.choose_item(&INTEGERS[..8]);
                Type::BitField(scalar, it.choose_number(1..=scalar.width))
            }),
            5 => self.repeat(1..=3, |it| Type::Scalar(it.choose_scalar())),
            _ => self.repeat(1..=3, |it| match it.choose_one_in(3) {
                true => Type::Scalar(it.choose_scalar()).create_array(it.choose_number(1..=5)),
                false => it.choose_value_type(),
            }),
        };
        let (name, is_union) = (self.create_name("Record"), shape == 0);
        let members = fields.iter().enumerate().map(|(index, it)| it.declare(&format!("m{index}")));
        let keyword = match shape {
            0 => "union",
            4 if self.choose_one_in(3) => "struct __attribute__((packed))",
            _ => "struct",
        };
        let text =
            format!("typedef {keyword} {{ {}; }} {name};\n", Vec::from_iter(members).join("; "));
        self.records.push(Rc::new(Record { name, is_union, fields }));
        text
    }
}
