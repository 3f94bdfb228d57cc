//! Creates and disposes of instances, and lays out what a compiler would: globals, constants, blocks and cells.

use archeck_base::{ClassId, NameId, RecordId, RecordKind};
use archeck_reference::{Call, Event, Made, ObjectId, Value};

use crate::calls::{call_runtime, yield_before_subject};
use crate::contents::{Text, release_references};
use crate::frames::call_nounwind;
use crate::operations::{get_counting, get_shape};
use crate::program::{FoundationClass, Shape};
use crate::state::objects::{Constant, Placement};
use crate::{Host, Layable, Placed, Run};

/// Lays out the globals and the constants before anything runs, so that no schedule moves them.
pub(crate) fn lay_out_data(host: &Host) {
    let program = host.scenario();
    let globals =
        lay_out(host, Layable::Storage(program.declarations.globals.len()), Shape::Globals);
    host.state().share_value(Value::Object(globals));
    let add_constant = |constant, layable, shape| {
        let (id, mut state) = (lay_out(host, layable, shape), host.state());
        state.share_value(Value::Object(id));
        state.objects.constants.insert(constant, id);
        id
    };
    for &text in &program.code.constant_strings {
        let shape = Shape::Foundation(FoundationClass::String);
        let id = add_constant(Constant::String(text), Layable::Constant, shape);
        host.state().contents.get_mut::<Text>(Value::Object(id)).0 = program.name(text).into();
    }
    if program.code.makes_arrays {
        add_constant(
            Constant::EmptyArray,
            Layable::Constant,
            Shape::Foundation(FoundationClass::Array),
        );
    }
    for (id, record) in (0..).zip(&program.declarations.records) {
        if matches!(record.kind, RecordKind::GlobalBlock { .. }) {
            add_constant(Constant::Block(id), Layable::GlobalBlock, Shape::Record(id));
        }
    }
}

fn lay_out(host: &Host, layable: Layable, shape: Shape) -> ObjectId {
    let (made, placement) = match layable {
        Layable::Storage(_) if shape == Shape::Globals => (Made::Storage, Placement::Constant),
        Layable::Storage(_) => (Made::Storage, Placement::Stack),
        Layable::Constant => (Made::Constant, Placement::Constant),
        Layable::GlobalBlock => (Made::GlobalBlock, Placement::Constant),
        Layable::StackBlock(_) => (Made::StackBlock, Placement::Stack),
        Layable::StackCell => (Made::StackCell, Placement::Stack),
    };
    let is_plain =
        matches!(made, Made::StackBlock | Made::StackCell) && host.scenario().is_plain(shape);
    let placed = host
        .with_subject(|it| if is_plain { it.lay_out_plain(layable) } else { it.lay_out(layable) });
    register(host, placed, shape, placement, made)
}

fn register(
    host: &Host,
    placed: Placed,
    shape: Shape,
    placement: Placement,
    made: Made,
) -> ObjectId {
    let mut state = host.state();
    let id = state.register(placed.address, placed.slots, shape, placement);
    state.emit_event(Event::Made(id, made));
    id
}

pub(crate) fn get_constant(host: &Host, constant: Constant) -> Value {
    Value::Object(host.state().objects.constants[&constant])
}

pub fn get_constant_string(host: &Host, text: NameId) -> Value {
    get_constant(host, Constant::String(text))
}

/// Puts a record on the stack with its fields nil, or gives a global block.
pub fn create_record(host: &Host, id: RecordId) -> Value {
    let record = &host.scenario().declarations.records[id as usize];
    let layable = match record.kind {
        RecordKind::GlobalBlock { .. } => return get_constant(host, Constant::Block(id)),
        RecordKind::Block { .. } => Layable::StackBlock(record.fields.len()),
        RecordKind::Cell(_) => Layable::StackCell,
        RecordKind::Storage => Layable::Storage(record.fields.len()),
    };
    Value::Object(lay_out(host, layable, Shape::Record(id)))
}

/// A +1 instance of one of the program's classes.
pub fn create_instance(host: &Host, class: ClassId) -> Value {
    Value::Object(instantiate(host, Shape::Instance(class)))
}

pub(crate) fn instantiate(host: &Host, shape: Shape) -> ObjectId {
    let class = host.scenario().get_class(shape).expect("records and globals are laid out");
    yield_before_subject(host);
    let placed = host.with_subject(|it| it.instantiate(class));
    let made = Made::Instance(get_counting(host.scenario().classes[class as usize].counts));
    register(host, placed, shape, Placement::Heap, made)
}

/// Runs the `dealloc` bodies that an instance's classes declare, subclass first, and disposes of it.
pub fn run_dealloc_bodies(host: &Host, object: ObjectId) -> Run {
    let program = host.scenario();
    if let Some(Shape::Instance(class)) = get_shape(host, Value::Object(object)) {
        let get_dealloc = |it| program.declarations.classes[it as usize].dealloc;
        for body in program.iter_ancestry(class).filter_map(get_dealloc) {
            call_nounwind(host, "a dealloc", body, &mut [Value::Object(object)])?;
        }
    }
    dispose_instance(host, object)
}

/// The root class's `dealloc`: releases an instance's contents, and calls `object_dispose`.
pub fn dispose_instance(host: &Host, object: ObjectId) -> Run {
    release_references(host, object)?;
    // A dealloc body may have changed the class.
    let destructors = match get_shape(host, Value::Object(object)) {
        Some(Shape::Instance(class)) => host.scenario().classes[class as usize].destructors,
        _ => 0,
    };
    call_runtime(host, Call::Dispose { object, destructors }).map(drop)
}
