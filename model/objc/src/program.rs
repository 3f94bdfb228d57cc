//! What the checker knows of a program, apart from its instructions.

use std::collections::BTreeSet;

use archeck_base::{
    AccessOrigin, ClassId, Counts, Declarations, Expectation, Field, Heap, NameId, Queue, RecordId,
    RecordKind, Span, Timing,
};
use archeck_runtime::{Defect, Layout, TagCodec, Tagged};
use rustc_hash::FxHashMap;

use crate::{Member, Schedule, SourceInfo};

/// Any fixed secret shows that the codec undoes it, and replays need the same one.
pub const TAG_OBFUSCATOR: u64 = 0x2d35_8dcc_aa6c_78a5;

/// A program's declarations and directives.
#[derive(Debug)]
pub struct ProgramInfo {
    /// Its own classes, records, globals and names.
    pub declarations: Declarations,
    /// The layout to run on.
    pub layout: &'static Layout,
    /// The findings, one of which some schedule should show.
    pub expect: Expectation,
    /// The planted defect.
    pub defect: Option<Defect>,
    /// The only heap policy to run under, if the program names one.
    pub heap: Option<Heap>,
    /// The recorded schedule.
    pub schedule: Option<Schedule>,
    /// Whether small values are tagged pointers.
    pub tagging: bool,
    /// The bound on the global queue's width, if the program names one.
    pub workers: Option<u32>,
    /// Whether strong stores write the store sentinel, if the program says.
    pub sentinel: Option<bool>,
    /// Whether a check searches with the store sentinel as well as without it.
    pub varies_sentinel: bool,
    /// The most that a check lets happen early.
    pub timing: Timing,
    /// Present if it was compiled from C or Objective-C.
    pub source: Option<SourceInfo>,
    /// What its instructions do.
    pub code: CodeSummary,
    /// Every class that an execution may instantiate: the program's, then Foundation's.
    pub classes: Vec<ClassShape>,
    /// The distinct numbers of captures among the program's stack blocks.
    pub block_sizes: Vec<usize>,
    /// The slot of each class's own properties.
    own_slots: FxHashMap<(ClassId, NameId), (u32, Field)>,
}

/// What a front end has found in a program's instructions.
#[derive(Debug, Default)]
pub struct CodeSummary {
    /// The source of each instruction, by its number.
    pub sources: Vec<(Span, AccessOrigin)>,
    /// Whether there are no statements.
    pub is_empty: bool,
    pub constant_strings: BTreeSet<NameId>,
    /// How many queues need workers.
    pub queue_count: usize,
    pub makes_arrays: bool,
    /// For each global, whether any code but the main thread's own writes it.
    pub is_written_elsewhere: Vec<bool>,
    pub reads_peak: bool,
    pub reads_depth: bool,
}

/// What a runtime needs to know about a class. Every class has `dealloc` and `copy`.
#[derive(Clone, Debug)]
pub struct ClassShape {
    /// Its name.
    pub name: String,
    /// An earlier class.
    pub superclass: Option<ClassId>,
    /// Where its instances count.
    pub counts: Counts,
    /// The words of an instance, inherited ones included.
    pub slots: u32,
    /// Whether it has a `.cxx_destruct` of its own.
    pub has_destructor: bool,
    /// How many it has, its superclasses' included.
    pub destructors: u32,
}

/// The classes that the checker builds on the runtime, as Foundation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FoundationClass {
    String,
    MutableString,
    Number,
    Date,
    Array,
    MutableArray,
    Timer,
}

/// What an object's slots are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    Instance(ClassId),
    Foundation(FoundationClass),
    Record(RecordId),
    Globals,
    /// Untyped memory of a compiled program, and its name.
    Memory(MemoryKind, NameId),
}

/// The kinds of untyped memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemoryKind {
    Global,
    Local,
    /// From `malloc`.
    Heap,
    /// A library's own buffer, which is never reported as a leak.
    Library,
}

impl FoundationClass {
    const NAMES: [&str; 7] =
        ["String", "MutableString", "Number", "Date", "Array", "MutableArray", "Timer"];

    /// A value of this class, as a report writes it.
    pub(crate) fn format_value(self, text: &str) -> String {
        match self {
            Self::Number => format!("number({text})"),
            Self::Date => format!("date({text})"),
            _ => format!("{text:?}"),
        }
    }
}

impl ProgramInfo {
    /// A program with the default directives.
    pub fn new(declarations: Declarations, code: CodeSummary) -> Self {
        let (mut classes, mut own_slots) = (Vec::<ClassShape>::new(), FxHashMap::default());
        for (id, class) in (0..).zip(&declarations.classes) {
            let inherited = class.superclass.map(|superclass| &classes[superclass as usize]);
            let (slots, destructors) = inherited.map_or((0, 0), |it| (it.slots, it.destructors));
            let fields = (slots..).zip(&class.fields);
            own_slots.extend(fields.map(|(slot, field)| ((id, field.name), (slot, *field))));
            classes.push(ClassShape {
                name: declarations.names[class.name as usize].clone(),
                superclass: class.superclass,
                counts: class.counts,
                slots: slots + class.fields.len() as u32,
                has_destructor: class.destruct.is_some(),
                destructors: destructors + u32::from(class.destruct.is_some()),
            });
        }
        classes.extend(FoundationClass::NAMES.map(|name| ClassShape {
            name: name.to_owned(),
            superclass: Some(0),
            counts: Counts::Isa,
            slots: 1,
            has_destructor: false,
            destructors: 0,
        }));
        let blocks =
            declarations.records.iter().filter(|it| matches!(it.kind, RecordKind::Block { .. }));
        let mut block_sizes: Vec<_> = blocks.map(|block| block.fields.len()).collect();
        block_sizes.sort_unstable();
        block_sizes.dedup();
        Self {
            declarations,
            layout: &Layout::ARM64,
            expect: Expectation::CLEAN,
            defect: None,
            heap: None,
            schedule: None,
            tagging: true,
            workers: None,
            sentinel: None,
            varies_sentinel: true,
            timing: Timing::EarlyTimers,
            source: None,
            code,
            classes,
            block_sizes,
            own_slots,
        }
    }

    /// An interned name or text.
    pub fn name(&self, name: NameId) -> &str {
        &self.declarations.names[name as usize]
    }

    /// A queue's name, unless the program created the queue.
    pub fn get_queue_name(&self, queue: Queue) -> &str {
        match queue {
            Queue::Main => "main",
            Queue::Global => "global",
            Queue::Serial(name) => self.name(name),
            Queue::Custom(_) => "unnamed",
        }
    }

    /// The class of an instance of the program's or of Foundation's.
    pub(crate) fn get_class(&self, shape: Shape) -> Option<ClassId> {
        match shape {
            Shape::Instance(class) => Some(class),
            Shape::Foundation(class) => {
                Some(self.declarations.classes.len() as ClassId + class as ClassId)
            }
            Shape::Record(_) | Shape::Globals | Shape::Memory(..) => None,
        }
    }

    /// A class, then its superclasses.
    pub(crate) fn iter_ancestry(&self, class: ClassId) -> impl Iterator<Item = ClassId> {
        std::iter::successors(Some(class), |&class| self.classes[class as usize].superclass)
    }

    /// The slot and the declaration of a class's property.
    pub(crate) fn find_property(&self, class: ClassId, name: NameId) -> Option<(u32, Field)> {
        self.iter_ancestry(class).find_map(|class| self.own_slots.get(&(class, name)).copied())
    }

    /// The declaration of an object's slot.
    pub(crate) fn get_field(&self, shape: Shape, index: u32) -> Option<Field> {
        let Declarations { classes, records, globals, .. } = &self.declarations;
        match shape {
            Shape::Instance(class) => self.iter_ancestry(class).find_map(|class| {
                let fields = &classes[class as usize].fields;
                let inherited_count = self.classes[class as usize].slots - fields.len() as u32;
                fields.get(index.checked_sub(inherited_count)? as usize)
            }),
            Shape::Record(record) => records[record as usize].fields.get(index as usize),
            Shape::Globals => globals.get(index as usize),
            Shape::Foundation(_) | Shape::Memory(..) => None,
        }
        .copied()
    }

    /// The declarations of all of an object's slots, in order.
    pub(crate) fn iter_fields(&self, shape: Shape) -> impl Iterator<Item = Field> {
        (0..).map_while(move |index| self.get_field(shape, index))
    }

    /// The instance variable or capture around a byte offset in an object of a compiled program.
    pub(crate) fn find_member(&self, shape: Shape, offset: usize) -> Option<&Member> {
        let source = self.source.as_ref()?;
        let contains = |it: &&Member| offset.wrapping_sub(it.offset as usize) < it.size as usize;
        match shape {
            Shape::Instance(class) => (self.iter_ancestry(class))
                .find_map(|class| source.class_members[class as usize].iter().find(contains)),
            Shape::Record(record) => source.record_members[record as usize].iter().find(contains),
            _ => None,
        }
    }

    /// A tagged value of a compiled program, as a report writes it.
    pub fn describe_tagged(&self, bits: u64) -> Option<String> {
        let label = self.source.as_ref()?.tagged_labels.get(&bits).cloned();
        label.or_else(|| {
            Some(match TagCodec::new(self.layout.tags, TAG_OBFUSCATOR).decode(bits as usize)? {
                Tagged::String(text) => format!("tagged @{text:?}"),
                Tagged::Number(_, number) => format!("tagged @{number}"),
                Tagged::Date(_) => "a tagged NSDate".to_owned(),
                Tagged::Other { .. } => "an immortal object".to_owned(),
            })
        })
    }

    pub(crate) fn get_record_kind(&self, shape: Shape) -> Option<RecordKind> {
        let Shape::Record(record) = shape else { return None };
        Some(self.declarations.records[record as usize].kind)
    }

    pub(crate) fn is_cell(&self, shape: Shape) -> bool {
        matches!(self.get_record_kind(shape), Some(RecordKind::Cell(_)))
    }

    pub(crate) fn is_storage(&self, shape: Shape) -> bool {
        matches!(self.get_record_kind(shape), Some(RecordKind::Storage))
    }

    /// Whether it is a block or cell with no strong or weak slot.
    pub(crate) fn is_plain(&self, shape: Shape) -> bool {
        matches!(shape, Shape::Record(id) if self.declarations.records[id as usize].is_plain())
    }
}
