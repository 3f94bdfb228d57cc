//! The built-in runtime's classes for a program.

use archeck_base::{ClassId, Counts};
use archeck_runtime::block::Helpers;
use archeck_runtime::{Class, FIELDS_OFFSET, Kind, WORD};

use crate::ClassShape;

// Function words. A destructor's is `DESTRUCT` plus its class.
pub const DEALLOC: usize = 1;
pub const COPY: usize = 2;
pub const HELPERS: Helpers = Helpers { copy: 3, dispose: 4 };
pub const DESTRUCT: usize = 5;

/// The class arena, which fits every layout's class mask.
pub struct Classes(Vec<Class>);

impl Classes {
    const FIRST: usize = 0x1_0000_8000;
    const STRIDE: usize = 0x40;
    pub const CONSTANT: usize = Self::FIRST;
    pub const GLOBAL_BLOCK: usize = Self::FIRST + Self::STRIDE;
    pub const STACK_BLOCK: usize = Self::FIRST + 2 * Self::STRIDE;
    pub const HEAP_BLOCK: usize = Self::FIRST + 3 * Self::STRIDE;

    pub fn new(shapes: &[ClassShape]) -> Self {
        let mut classes = Self(vec![
            Class { copy: COPY, ..Class::root("constant".into(), Kind::Constant) },
            Class::root("global block".into(), Kind::GlobalBlock),
            Class::root("stack block".into(), Kind::StackBlock),
            Class::root("heap block".into(), Kind::HeapBlock),
        ]);
        for (id, shape) in shapes.iter().enumerate() {
            let superclass = shape.superclass.map(Self::get_address);
            let inherited = match superclass.and_then(|at| Some((at, classes.find(at)?))) {
                Some((at, superclass)) => superclass.subclass(at, "".into()),
                None => Class { dealloc: DEALLOC, copy: COPY, ..Class::root("".into(), Kind::Isa) },
            };
            classes.0.push(Class {
                instance_size: FIELDS_OFFSET + shape.slots as usize * WORD,
                destructor: if shape.has_destructor { DESTRUCT + id } else { 0 },
                kind: match shape.counts {
                    Counts::Isa => Kind::Isa,
                    Counts::Table => Kind::Table,
                    Counts::Header => Kind::Header,
                },
                ..inherited
            });
        }
        classes
    }

    pub fn get_address(class: ClassId) -> usize {
        Self::HEAP_BLOCK + (1 + class as usize) * Self::STRIDE
    }

    #[inline]
    pub fn find(&self, address: usize) -> Option<&Class> {
        let offset = address.wrapping_sub(Self::FIRST);
        self.0.get(offset / Self::STRIDE).filter(|_| offset.is_multiple_of(Self::STRIDE))
    }
}
