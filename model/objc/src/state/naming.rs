//! The names of threads, objects, slots and locks in messages.

use archeck_base::{Field, Ownership, Queue};
use archeck_reference::{ObjectId, Slot, ThreadId, Value};

use archeck_runtime::WORD;

use super::objects::Placement;
use super::{Role, State};
use crate::LockId;
use crate::program::{FoundationClass, MemoryKind, Shape};
use crate::trace::{Action, ObjectInfo, ObjectKind};

impl State {
    pub fn get_thread_name(&self, thread: ThreadId) -> String {
        match self.threads[usize::from(thread)].role {
            Role::Main => "main".to_owned(),
            Role::Body(_) => format!("thread {thread}"),
            Role::Worker(queue) => {
                format!("thread {thread} ({} queue)", self.get_queue_name(queue))
            }
            Role::Clock => "the clock".to_owned(),
        }
    }

    pub fn is_clock_thread(&self, thread: ThreadId) -> bool {
        matches!(self.threads[usize::from(thread)].role, Role::Clock)
    }

    pub fn get_queue_name(&self, queue: Queue) -> &str {
        self.dispatch.labels.get(&queue).map_or(self.program.get_queue_name(queue), |it| it)
    }

    fn get_class_name(&self, shape: Shape) -> &str {
        match self.program.get_class(shape) {
            Some(class) => &self.program.classes[class as usize].name,
            None if self.program.is_cell(shape) => "cell",
            None if matches!(shape, Shape::Memory(..)) => "memory",
            None if shape == Shape::Globals || self.program.is_storage(shape) => "variable",
            None => "block",
        }
    }

    pub fn get_label(&self, id: ObjectId) -> String {
        let object = &self.objects[id];
        let (class, number) = (self.get_class_name(object.shape), object.number);
        match (object.shape, object.placement, self.contents.get_text(Value::Object(id))) {
            (Shape::Memory(MemoryKind::Global | MemoryKind::Local, name), ..) => {
                format!("`{}`", self.program.name(name))
            }
            (Shape::Globals, ..) => "the globals".to_owned(),
            (Shape::Memory(MemoryKind::Library, _), ..) => "a library's buffer".to_owned(),
            (shape, ..) if self.program.is_storage(shape) => {
                format!("weak variable `{}`", self.get_slot_name(Slot { owner: id, index: 0 }))
            }
            (_, Placement::Heap, _) => format!("{class}#{number}"),
            (_, Placement::Stack, _) => format!("stack {class}#{number}"),
            (_, Placement::Constant, Some(text)) => format!("{text:?}"),
            (_, Placement::Constant, None) => format!("constant {class}"),
        }
    }

    pub fn describe_value(&self, value: Value) -> String {
        match value {
            Value::Nil => "nil".to_owned(),
            Value::Wild => "a wild pointer".to_owned(),
            Value::Sentinel => "the store sentinel".to_owned(),
            Value::Object(id) => self.get_label(id),
            Value::Bits(bits) => match self.objects.tagged.get(&bits) {
                Some((class, text)) => format!("tagged {}", class.format_value(text)),
                None => self.program.describe_tagged(bits).unwrap_or_else(|| "a pool".to_owned()),
            },
        }
    }

    pub fn describe_lock(&self, id: LockId) -> String {
        match id {
            LockId::Address(address) | LockId::Primitive(_, address) => {
                format!("the lock {}", self.describe_address(address))
            }
            _ => id.describe(&self.program, |value| self.describe_value(value)),
        }
    }

    /// The step for a lock in memory, whose name a trace could not work out later.
    pub fn describe_lock_step(&self, id: LockId, verb: &str) -> Option<Action> {
        matches!(id, LockId::Address(_) | LockId::Primitive(..))
            .then(|| Action::Library(None, format!("{verb} {}", self.describe_lock(id))))
    }

    /// The name of an association's key.
    pub fn get_key_name(&self, key: u32) -> String {
        match self.objects.key_addresses.get(key as usize - 1) {
            Some(&address) => self.describe_key(address),
            None => self.program.name(key - 1).to_owned(),
        }
    }

    fn describe_key(&self, address: u64) -> String {
        let source = self.program.source.as_ref();
        match source.and_then(|it| it.find_constant(address)) {
            Some((name, ..)) => self.program.name(name).to_owned(),
            None => self.describe_address(address as usize).replace('`', ""),
        }
    }

    /// A slot's name, as in `Person.name`, which is the same for every instance.
    pub fn get_slot_name(&self, slot: Slot) -> String {
        let shape = self.objects[slot.owner].shape;
        let class = self.get_class_name(shape);
        match (shape, self.program.get_field(shape, slot.index)) {
            (Shape::Instance(_), Some(field)) => {
                format!("{class}.{}", self.program.name(field.name))
            }
            (_, Some(field)) => self.program.name(field.name).to_owned(),
            (_, None) => format!("the contents of a {class}"),
        }
    }

    /// The name of the field at `address` in `owner`, which is the same for every instance.
    pub fn get_field_name(&self, owner: ObjectId, address: usize) -> String {
        let object = &self.objects[owner];
        match (object.shape, self.find_member_name(owner, address)) {
            (Shape::Instance(_), Some(name)) => {
                format!("{}.{name}", self.get_class_name(object.shape))
            }
            (Shape::Memory(MemoryKind::Heap | MemoryKind::Library, _), Some(name)) => {
                format!("heap memory{name}")
            }
            (_, Some(name)) => name,
            (_, None) => {
                let index = (address.saturating_sub(object.slots) / WORD) as u32;
                self.get_slot_name(Slot { owner, index })
            }
        }
    }

    /// The name of a compiled program's instance variable, capture or variable, with any offset in it.
    pub fn find_member_name(&self, owner: ObjectId, address: usize) -> Option<String> {
        let object = &self.objects[owner];
        let offset = address.wrapping_sub(object.address);
        let (name, offset) = match object.shape {
            Shape::Memory(MemoryKind::Global | MemoryKind::Local, name) => {
                (self.program.name(name), offset)
            }
            Shape::Memory(..) => ("", offset),
            shape => {
                let member = self.program.find_member(shape, offset)?;
                (self.program.name(member.name), offset - member.offset as usize)
            }
        };
        Some(if offset == 0 { name.to_owned() } else { format!("{name}+{offset}") })
    }

    /// A compiled program's address, as in "`Cache#1._lock`".
    pub fn describe_address(&self, address: usize) -> String {
        let Some((_, allocation)) = self.machine.heap.find_allocation(address) else {
            return format!("at {address:#x}");
        };
        let Some(owner) = allocation.object else {
            return format!("`{}`", self.program.name(allocation.label));
        };
        let (object, name) = (&self.objects[owner], self.find_member_name(owner, address));
        match (self.is_numbered(object.shape, object.placement), name) {
            (false, Some(name)) if object.placement != Placement::Heap => format!("`{name}`"),
            (_, Some(name)) if !matches!(object.shape, Shape::Memory(..)) => {
                format!("`{}.{name}`", self.get_label(owner))
            }
            (_, name) => format!("`{}{}`", self.get_label(owner), name.unwrap_or_default()),
        }
    }

    pub fn get_object_info(&self, id: ObjectId) -> ObjectInfo {
        let (object, program) = (&self.objects[id], &self.program);
        let is_numbered = self.is_numbered(object.shape, object.placement);
        let describe_slot = |field: Field| (program.name(field.name).to_owned(), field.ownership);
        ObjectInfo {
            label: self.get_label(id),
            text: self.contents.get_text(Value::Object(id)).map(|text| match object.shape {
                Shape::Foundation(class) => class.format_value(&text),
                _ => format!("{text:?}"),
            }),
            address: object.address,
            made: object.origin.span,
            stack: self.get_stack(object.origin),
            slots: match object.shape {
                Shape::Memory(MemoryKind::Global | MemoryKind::Local, name) => {
                    vec![(program.name(name).to_owned(), Ownership::Strong)]
                }
                shape => program.iter_fields(shape).map(describe_slot).collect(),
            },
            kind: match object.shape {
                _ if self.dispatch.timers.contains(&id) => ObjectKind::Timer,
                Shape::Memory(..) => ObjectKind::Memory,
                Shape::Instance(_) => {
                    ObjectKind::Instance(self.get_class_name(object.shape).into())
                }
                Shape::Foundation(FoundationClass::Timer) => ObjectKind::Timer,
                shape if program.is_cell(shape) => ObjectKind::Cell,
                Shape::Record(_) if is_numbered => ObjectKind::Block,
                _ => ObjectKind::Other,
            },
            is_numbered,
            is_library_internal: self.is_library_internal(id),
        }
    }
}
