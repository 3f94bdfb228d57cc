//! What a program does to objects without calling the runtime: messages, slots, locks and probes.

use archeck_base::{ClassId, Counts, Field, FindingKind, IsaField, NameId, Ownership};
use archeck_engine::{Location, Mode, Touch, digest};
use archeck_reference::{Call, Counting, Event, ObjectId, Slot, Value};

use crate::calls::call_with_extra;
use crate::entry_points::get_object;
use crate::frames::report_fault;
use crate::program::Shape;
use crate::state::objects::Holder;
pub use crate::state::objects::{GLOBALS, Phase, Placement};
use crate::{AddressReuse, Breach, Exit, Host, Run, locations};

/// A scalar as a value. Nil and 0 are one value.
pub fn create_scalar(number: i64) -> Value {
    if number == 0 { Value::Nil } else { Value::Bits(number as u64) }
}

pub(crate) fn get_counting(counts: Counts) -> Counting {
    match counts {
        Counts::Isa => Counting::Isa,
        Counts::Table => Counting::Table,
        Counts::Header => Counting::Header,
    }
}

#[inline]
pub(crate) fn get_shape(host: &Host, value: Value) -> Option<Shape> {
    get_object(value).map(|id| host.state().objects[id].shape)
}

pub fn get_placement(host: &Host, value: Value) -> Option<Placement> {
    get_object(value).map(|id| host.state().objects[id].placement)
}

/// The value that a pointer's bits stand for now.
#[inline]
pub fn identify(host: &Host, bits: u64) -> Value {
    host.state().objects.identify(bits as usize)
}

#[inline]
pub fn get_bits(host: &Host, value: Value) -> u64 {
    host.state().objects.get_bits(value) as u64
}

/// The model's number for an association's key, which is any address.
pub fn get_association_key(host: &Host, address: u64) -> u32 {
    let objects = &mut host.state().objects;
    let index = objects.key_addresses.iter().position(|&it| it == address).unwrap_or_else(|| {
        objects.key_addresses.push(address);
        objects.add_to_hash((address, objects.key_addresses.len()));
        objects.key_addresses.len() - 1
    });
    index as u32 + 1
}

/// A value as a message names it, such as `Person#1`.
pub fn describe_value(host: &Host, value: Value) -> String {
    host.state().describe_value(value)
}

/// An instance's class, or the one set by [`override_class`]. A block has none.
#[inline]
pub fn get_instance_class(host: &Host, id: ObjectId) -> Option<ClassId> {
    let object = &host.state().objects[id];
    let Shape::Instance(class) = object.shape else { return None };
    Some(object.class_override.unwrap_or(class))
}

/// Gives an instance a class that only the front end knows. Its layout stays.
pub fn override_class(host: &Host, id: ObjectId, class: ClassId) -> Run {
    let address = host.state().objects[id].address;
    host.yield_if_shared(id, Location::existence(address));
    let state = &mut *host.state();
    // Every message reads this location.
    state.machine.touch(Location::existence(address), Touch::Write);
    let old = state.objects[id].class_override.replace(class);
    state.objects.hash = state.objects.hash.wrapping_sub(old.map_or(0, |old| digest((id, old))));
    state.objects.add_to_hash((id, class));
    state.thread_mut().last_receiver = None;
    state.emit_event(Event::Use(Value::Object(id)));
    if state.has_ended() { Err(Exit::Stop) } else { Ok(()) }
}

/// The slot index and the declaration of a receiver's property.
#[inline]
pub fn find_property(host: &Host, receiver: Value, name: NameId) -> Option<(u32, Field)> {
    let Shape::Instance(class) = get_shape(host, receiver)? else { return None };
    host.scenario().find_property(class, name)
}

/// Sends the message for a property's accessor to a receiver that is not nil.
pub fn send_accessor_message(host: &Host, receiver: Value, name: NameId) -> Run<Field> {
    let found = find_property(host, receiver, name);
    let (_, field) =
        found.ok_or_else(|| send_unrecognized(host, receiver, host.scenario().name(name)))?;
    // The accessor's own access is the message's use of the receiver, unless that is already freed.
    if get_object(receiver).is_some_and(|id| host.state().objects[id].phase == Phase::Freed) {
        send_message(host, receiver)?;
    }
    Ok(field)
}

/// Sends a message that the receiver does not implement.
#[cold]
pub(crate) fn send_unrecognized(host: &Host, receiver: Value, selector: &str) -> Exit {
    report_misuse(
        host,
        receiver,
        FindingKind::UnrecognizedSelector,
        &format!("has no `{selector}`"),
    )
}

/// Sends a message that is a fault of `kind`, unless the receiver is invalid anyway.
#[cold]
pub fn report_misuse(host: &Host, receiver: Value, kind: FindingKind, predicate: &str) -> Exit {
    send_message(host, receiver).err().unwrap_or_else(|| {
        let message = format!("{} {predicate}", host.state().describe_value(receiver));
        report_fault(host, kind, get_object(receiver), message)
    })
}

/// Uses a value, as any message does.
pub fn send_message(host: &Host, receiver: Value) -> Run {
    observe_phase(host, receiver, Phase::Freed);
    host.state().emit_event(Event::Use(receiver));
    host.check_running()
}

/// A value's phase, for a caller that tests only whether it has reached `threshold`.
pub fn observe_phase(host: &Host, value: Value, threshold: Phase) -> Option<Phase> {
    let id = get_object(value)?;
    let address = host.state().objects[id].address;
    let location = threshold.get_location(address);
    if host.state().is_stable(id) {
        host.pass_optional_point(false, location);
    } else {
        host.yield_if_shared(id, location);
    }
    let mut state = host.state();
    if state.machine.is_shared(address) {
        state.machine.touch(location, Touch::Read);
        state.log_lifetime_access(id, false);
    }
    Some(state.objects[id].phase)
}

/// The program's own read of a word of `owner`, or its write of `new`, after a scheduling point.
/// It gives the bits that are there afterwards, or nothing if the owner is freed.
pub(crate) fn access_word(
    host: &Host,
    owner: ObjectId,
    address: usize,
    new: Option<usize>,
) -> Option<usize> {
    if new.is_some() || !host.state().is_frozen(owner, address) {
        host.yield_if_shared(owner, Location::word(address));
    }
    access_without_yield(host, owner, address, new)
}

pub(crate) fn access_without_yield(
    host: &Host,
    owner: ObjectId,
    address: usize,
    new: Option<usize>,
) -> Option<usize> {
    let mut state = host.state();
    state.touch_model(address, Touch::Plain);
    let (index, object) = (state.machine.heap.find(address), &state.objects[owner]);
    let (existence, is_freed) = (Location::existence(object.address), object.phase == Phase::Freed);
    if is_freed || index.is_none() {
        state.machine.touch(existence, Touch::Read);
        let touch = if new.is_some() { Touch::Write } else { Touch::Read };
        state.machine.touch(Location::word(address), touch);
    }
    match (index, new) {
        _ if is_freed => return None,
        (Some(index), None) => return Some(state.load(index, address, Mode::Slot) as usize),
        (Some(index), Some(new)) => state.store(index, address, new as u64, Mode::Slot),
        (None, _) => {
            drop(state);
            let Some(new) = new else { return Some(host.with_subject(|it| it.peek(address))) };
            host.with_subject(|it| it.poke(address, new));
        }
    }
    new
}

/// A plain read of a slot that is not weak.
pub fn read_slot(host: &Host, slot: Slot) -> Value {
    let address = host.state().objects.get_slot_address(slot);
    let bits = access_word(host, slot.owner, address, None).unwrap_or(0);
    let mut state = host.state();
    let value = match state.program.get_field(state.objects[slot.owner].shape, slot.index) {
        Some(Field { ownership: Ownership::Scalar, .. }) => create_scalar(bits as i64),
        _ => state.resolve_pointer_identity(Holder::Slot(slot), bits),
    };
    state.emit_event(Event::Read(slot, value));
    value
}

/// A plain write to one.
pub fn write_slot(host: &Host, slot: Slot, value: Value) {
    let mut state = host.state();
    state.record_escape(Holder::Slot(slot), value);
    let (address, bits) = (state.objects.get_slot_address(slot), state.objects.get_bits(value));
    drop(state);
    access_word(host, slot.owner, address, Some(bits));
    let mut state = host.state();
    state.record_pointer_identity(Holder::Slot(slot), value);
    state.emit_event(Event::Write(slot, value));
}

/// Reads a cell's forwarding pointer.
pub fn read_forwarding(host: &Host, cell: ObjectId) -> Run<Value> {
    let address = host.state().objects[cell].address;
    let bits = access_word(host, cell, host.with_subject(|it| it.forwarding(address)), None);
    let mut state = host.state();
    let Some(to) = get_object(state.objects.identify(bits.unwrap_or(address))) else {
        let description = format!("forwarded {} to no cell", state.get_label(cell));
        state.report_breach(Breach::Memory, Some(cell), &description);
        return Err(Exit::Stop);
    };
    state.emit_event(Event::Forwarded { cell, to });
    Ok(Value::Object(to))
}

/// Ends the scope of a stack block, a stack cell or a weak local.
pub fn end_scope(host: &Host, record: ObjectId) {
    let address = host.state().objects[record].address;
    host.yield_if_shared(record, Location::existence(address));
    host.with_subject(|it| it.end_scope(address));
    host.state().end_scope(record);
}

/// Whether two pointers have the same bits.
pub fn compare_addresses(host: &Host, left: Value, right: Value) -> bool {
    if let (Value::Object(left), Value::Object(right)) = (left, right)
        && host.state().could_share_address(left, right)
    {
        if host.scenario().source.is_none() {
            host.pass_optional_point(true, locations::INSTRUCTION);
        }
        let mut state = host.state();
        state.record_address_dependency(AddressReuse { new: left, old: right });
        state.record_address_dependency(AddressReuse { new: right, old: left });
    }
    let mut state = host.state();
    let objects = [left, right].map(|it| get_object(it).map(|id| &state.objects[id]));
    if let [Some(first), Some(second)] = objects
        && host.scenario().source.is_none()
        && left != right
        && [first, second].iter().all(|it| it.placement == Placement::Stack)
    {
        state.run.dependencies.stack_addresses |=
            first.phase == Phase::Freed || second.phase == Phase::Freed;
    }
    left == right
        || state.objects.get_bits(left) == state.objects.get_bits(right)
            && state.applies_strict_rule()
}

/// Reads a field of an object's isa, or else its side count. The model has neither.
pub fn read_runtime_state(host: &Host, value: Value, field: Option<IsaField>) -> Run<u64> {
    send_message(host, value)?;
    let address = host.state().objects.get_bits(value);
    Ok(host.with_subject(|it| {
        field.map_or_else(|| it.side_count(address), |field| it.isa_field(address, field))
    }))
}

/// The most objects that have been alive at once.
pub fn read_peak(host: &Host) -> u32 {
    host.yield_and_touch(locations::PEAK, Touch::Read);
    host.state().objects.peak
}

/// The deepest that deallocs have nested.
pub fn read_dealloc_depth(host: &Host) -> u32 {
    host.yield_and_touch(locations::DEPTH, Touch::Read);
    host.state().run.max_dealloc_depth
}

/// `object_setClass`, between classes with the same layout.
pub fn change_class(host: &Host, value: Value, class: ClassId) -> Run {
    let program = host.scenario();
    let get_layout = |class: ClassId| {
        let fields: Vec<_> =
            program.iter_fields(Shape::Instance(class)).map(|it| (it.name, it.style)).collect();
        (fields, program.classes[class as usize].counts == Counts::Header)
    };
    match (value, get_shape(host, value)) {
        (Value::Nil, _) => Ok(()),
        (Value::Object(object), Some(Shape::Instance(old)))
            if get_layout(old) == get_layout(class) =>
        {
            let counting = get_counting(program.classes[class as usize].counts);
            call_with_extra(host, Call::SetClass { object, counting }, class as usize)?;
            let objects = &mut host.state().objects;
            objects[object].shape = Shape::Instance(class);
            objects.add_to_hash((object, class));
            Ok(())
        }
        _ => {
            let predicate =
                format!("is not laid out like a {}", program.classes[class as usize].name);
            Err(report_misuse(host, value, FindingKind::BadClassChange, &predicate))
        }
    }
}
