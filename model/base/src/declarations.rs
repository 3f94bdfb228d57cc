//! What a front end declares about a program: its classes, records, variables and queues.

use crate::words;

/// A front end's number for a function.
pub type FunctionId = u32;
/// An index into [`Declarations::classes`].
pub type ClassId = u32;
/// An index into [`Declarations::records`].
pub type RecordId = u32;
/// An index into [`Declarations::names`]: a property, key, lock, queue or the text of a string.
pub type NameId = u32;

/// Everything about a program but its instructions.
#[derive(Clone, Debug, Default)]
pub struct Declarations {
    /// The main thread's code, from its first pool push to the last drain before the audit.
    pub main: FunctionId,
    /// `Object` first, then the scenario's classes, each after its superclass.
    pub classes: Vec<Class>,
    /// The layouts of block literals, `__block` cells and weak locals.
    pub records: Vec<Record>,
    /// The global variables.
    pub globals: Vec<Field>,
    /// Interned names and texts.
    pub names: Vec<String>,
}

/// What kind of source code an instruction came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AccessOrigin {
    /// A direct use of an instance variable.
    DirectIvar,
    /// An explicit retain, release or autorelease.
    ManualCount,
    /// A cleanup: the end of a local, a capture, a global, a property or a pool.
    Cleanup,
    /// An accessor, or any other part of a statement.
    #[default]
    Statement,
}

/// What a word of memory does for the value in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ownership {
    /// Holds a count, so it is an edge of the object graph.
    Strong,
    /// A zeroing weak slot, which only the runtime may read.
    Weak,
    /// A pointer with no count.
    Unowned,
    /// An integer.
    Scalar,
}

/// A named word of an instance, a record or the globals.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// Its name in the source.
    pub name: NameId,
    /// What it holds. For a capture, what the heap copy holds.
    pub ownership: Ownership,
    /// For a property, the front end's code for its attributes. Otherwise 0.
    pub style: u8,
}

/// A class.
#[derive(Clone, Debug, Default)]
pub struct Class {
    /// Its name.
    pub name: NameId,
    /// None for `Object`.
    pub superclass: Option<ClassId>,
    /// Declared or inherited.
    pub counts: Counts,
    /// Its own properties. Their slots follow those of its superclasses.
    pub fields: Vec<Field>,
    /// Its own `dealloc` body, given `self`. The interpreter goes on to the superclass's.
    pub dealloc: Option<FunctionId>,
    /// Its `.cxx_destruct`, given `self`: ends its own properties, last first.
    pub destruct: Option<FunctionId>,
}

/// The layout of something that is not an instance.
#[derive(Clone, Debug)]
pub struct Record {
    /// Its kind.
    pub kind: RecordKind,
    /// A block's captures, or the one variable of a cell or of storage.
    pub fields: Vec<Field>,
}

impl Record {
    /// Whether no field is strong or weak. Clang gives such a block or cell no helpers.
    pub fn is_plain(&self) -> bool {
        self.fields.iter().all(|it| matches!(it.ownership, Ownership::Unowned | Ownership::Scalar))
    }
}

/// The kinds of [`Record`].
#[derive(Clone, Copy, Debug)]
pub enum RecordKind {
    /// A block that captures nothing: one immortal object for the whole execution.
    GlobalBlock {
        /// The body, given the block.
        invoke: FunctionId,
    },
    /// A block literal on the stack.
    Block {
        /// The body, given the block.
        invoke: FunctionId,
        /// Its helpers. The heap copy's fields start as copies of the literal's bits.
        helpers: Helpers,
    },
    /// A `__block` cell on the stack. The heap cell's field starts as nil.
    Cell(Helpers),
    /// A stable address for a weak local.
    Storage,
}

/// The functions that the runtime calls to copy a block or cell to the heap, and to end the copy.
#[derive(Clone, Copy, Debug)]
pub struct Helpers {
    /// Given the heap copy, then the original.
    pub copy: FunctionId,
    /// Given the heap copy.
    pub dispose: FunctionId,
}

/// A queue that runs blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Queue {
    /// The main thread's.
    Main,
    /// The concurrent one.
    Global,
    /// A serial queue.
    Serial(NameId),
    /// A queue that the program created, by a key that is unique in the execution.
    Custom(u64),
}

words! {
    /// Where a class's instances keep their count.
    #[derive(Default)]
    Counts {
        /// The packed isa, with spill.
        #[default]
        Isa = "isa",
        /// The side table alone.
        Table = "table",
        /// A word before the object.
        Header = "header",
    }

    /// The ways to copy a value.
    Copying {
        Immutable = "copy",
        Mutable = "mutable_copy",
        Deep = "deep_copy",
    }

    /// A field of the isa word.
    IsaField {
        /// The isa is packed.
        Nonpointer = "nonpointer",
        HasAssoc = "has_assoc",
        HasCxxDtor = "has_cxx_dtor",
        WeaklyReferenced = "weakly_referenced",
        Deallocating = "deallocating",
        HasSidetableRc = "has_sidetable_rc",
        /// The inline count.
        ExtraRc = "extra_rc",
    }
}
