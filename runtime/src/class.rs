//! What the runtime knows about a class.

use std::borrow::Cow;

use crate::WORD;

/// Where an instance's fields start: just after its isa.
pub const FIELDS_OFFSET: usize = WORD;

/// What a class's objects are, which decides where their count lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Instances that count in a packed isa, and spill to a side table.
    Isa,
    /// Instances with a raw isa, which count in a side table alone.
    Table,
    /// Instances with a raw isa, which count in the word before it.
    Header,
    /// Immortal objects, such as constant strings.
    Constant,
    /// Block literals that capture nothing, and are immortal.
    GlobalBlock,
    /// Block literals in a stack frame, which are not counted.
    StackBlock,
    /// Copied blocks, which count in their flags.
    HeapBlock,
}

/// A class. Methods are function words for [`Platform::call`](crate::Platform::call); 0 is none.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Class {
    /// A class is an object too where the platform gives it a real address: this is its isa.
    pub metaclass: usize,
    /// The address of the superclass, or 0.
    pub superclass: usize,
    /// The bytes of an instance from its isa on.
    pub instance_size: usize,
    /// `dealloc`, which must end by disposing of the object. Without one the runtime does that.
    pub dealloc: usize,
    /// This class's own `.cxx_destruct`.
    pub destructor: usize,
    /// `copy`, which an association sends. It returns a +1 value.
    pub copy: usize,
    /// `copyWithZone:`, which a property sends. Either copy method is the fallback for the other,
    /// and with neither a copy is a retain.
    pub copy_with_zone: usize,
    /// Whether a superclass has a `.cxx_destruct`.
    pub inherits_destructor: bool,
    /// What its objects are.
    pub kind: Kind,
    /// Its name, for reports.
    pub name: Cow<'static, str>,
}

impl Class {
    /// A root class with no fields and no methods.
    pub const fn root(name: Cow<'static, str>, kind: Kind) -> Self {
        Self {
            metaclass: 0,
            superclass: 0,
            instance_size: FIELDS_OFFSET,
            dealloc: 0,
            destructor: 0,
            copy: 0,
            copy_with_zone: 0,
            inherits_destructor: false,
            kind,
            name,
        }
    }

    /// A class that inherits all it can from this one, which is at `address`.
    pub fn subclass(&self, address: usize, name: Cow<'static, str>) -> Self {
        let inherits_destructor = self.has_destructor();
        Self { superclass: address, destructor: 0, inherits_destructor, name, ..*self }
    }

    /// Whether this class or a superclass has a `.cxx_destruct`.
    #[inline]
    pub const fn has_destructor(&self) -> bool {
        self.destructor != 0 || self.inherits_destructor
    }

    /// The bytes allocated before an instance's isa: a header word, padded to keep alignment.
    #[inline]
    pub const fn prefix_size(&self) -> usize {
        if matches!(self.kind, Kind::Header) { 2 * WORD } else { 0 }
    }

    /// The bytes allocated for an instance.
    #[inline]
    pub const fn allocation_size(&self) -> usize {
        self.prefix_size() + self.instance_size.next_multiple_of(2 * WORD)
    }
}
