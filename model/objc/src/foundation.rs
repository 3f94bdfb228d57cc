//! Strings, numbers, arrays and blocks: the classes that Foundation would build on the runtime.

use std::fmt::Display;
use std::rc::Rc;

use archeck_base::{Copying, FindingKind, FunctionId, RecordKind};
use archeck_engine::Touch;
use archeck_reference::{Call, ObjectId, Value};

use crate::calls::call_runtime;
use crate::contents::{self, Items, Sharing, Text};
use crate::creation::{get_constant, instantiate};

use crate::frames::{report_fault, throw_exception};
use crate::operations::{get_placement, get_shape, report_misuse, send_message, send_unrecognized};
use crate::program::FoundationClass::{self, Array, MutableArray, MutableString};
use crate::program::Shape;
use crate::state::objects::{Constant, Placement};
use crate::{Host, Literal, Run};

/// How much of a string is kept. No longer one can be tagged, and nothing else reads it.
const MAX_TEXT_LENGTH: usize = 64;

/// A tagged pointer if the value fits one, and otherwise a +1 object.
pub fn create_literal(host: &Host, literal: Literal<'_>) -> Value {
    let (class, text): (_, &dyn Display) = match &literal {
        Literal::String(text) => (FoundationClass::String, text),
        Literal::Integer(number) => (FoundationClass::Number, number),
        Literal::Float(number) => (FoundationClass::Number, number),
        Literal::Date(seconds) => (FoundationClass::Date, seconds),
    };
    let tagged =
        if host.scenario().tagging { host.with_subject(|it| it.tag(literal)) } else { None };
    let Some(bits) = tagged else { return create_with_text(host, class, &text.to_string()) };
    let objects = &mut host.state().objects;
    objects.tagged.entry(bits as u64).or_insert_with(|| (class, text.to_string().into()));
    objects.register_bits(bits)
}

pub fn create_mutable_string(host: &Host, text: &str) -> Value {
    create_with_text(host, MutableString, text)
}

fn create_with_text(host: &Host, class: FoundationClass, text: &str) -> Value {
    let id = instantiate(host, Shape::Foundation(class));
    set_text(host, id, text.chars());
    Value::Object(id)
}

fn set_text(host: &Host, id: ObjectId, text: impl Iterator<Item = char>) {
    let text: String = text.take(MAX_TEXT_LENGTH).collect();
    host.state().contents.get_mut::<Text>(Value::Object(id)).0 = text.into();
}

fn get_class(host: &Host, value: Value) -> Option<FoundationClass> {
    match (value, get_shape(host, value)) {
        (Value::Bits(bits), _) => host.state().objects.tagged.get(&bits).map(|(class, _)| *class),
        (_, Some(Shape::Foundation(class))) => Some(class),
        _ => None,
    }
}

/// A message that reads or writes a value's contents.
fn access_contents(host: &Host, value: Value, touch: Touch) -> Run {
    match get_class(host, value) {
        Some(MutableArray | MutableString) => {
            contents::begin_access(host, value, Sharing::Unsynchronized, touch)
        }
        _ => send_message(host, value),
    }
}

fn read_text(host: &Host, string: Value) -> Run<Rc<str>> {
    access_contents(host, string, Touch::Read)?;
    Ok(match string {
        Value::Bits(bits) => host.state().objects.tagged[&bits].1.clone(),
        _ => contents::read_in_step(host, string, |text: &Text| text.0.clone()),
    })
}

fn read_items(host: &Host, array: Value) -> Run<Vec<Value>> {
    access_contents(host, array, Touch::Read)?;
    Ok(contents::read_in_step(host, array, |items: &Items| items.values.iter().copied().collect()))
}

/// Adds an item whose count `owner` takes over.
fn push_item(host: &Host, owner: ObjectId, item: Value) {
    let mut state = host.state();
    let items = state.contents.get_mut::<Items>(Value::Object(owner));
    items.splice(items.values.len()..items.values.len(), &[item]);
}

/// A +1 array, which retains the items that are not nil.
pub fn create_array(host: &Host, items: &[Value], is_mutable: bool) -> Run<Value> {
    collect_array(host, items, is_mutable, |item| call_runtime(host, Call::Retain(item)))
}

fn collect_array(
    host: &Host,
    items: &[Value],
    is_mutable: bool,
    acquire: impl Fn(Value) -> Run<Value>,
) -> Run<Value> {
    let mut items = items.iter().filter(|&&item| item != Value::Nil).peekable();
    if items.peek().is_none() && !is_mutable {
        return Ok(get_constant(host, Constant::EmptyArray));
    }
    let array = instantiate(host, Shape::Foundation(if is_mutable { MutableArray } else { Array }));
    for &item in items {
        let item = acquire(item)?;
        host.state().share_value(item);
        push_item(host, array, item);
    }
    Ok(Value::Object(array))
}

/// An array's item at +0, or nil for a nil array. Throws for an index past the end.
pub fn get_item(host: &Host, array: Value, index: u32) -> Run<Value> {
    match (array, get_class(host, array)) {
        (Value::Nil, _) => Ok(Value::Nil),
        (_, Some(Array | MutableArray)) => {
            access_contents(host, array, Touch::Read)?;
            let item = host.state().contents.get_items(array).nth(index as usize);
            let throws = item.is_none() && host.state().applies_strict_rule();
            if throws { Err(throw_exception(host)) } else { Ok(item.unwrap_or_default()) }
        }
        _ => Err(send_unrecognized(host, array, "item")),
    }
}

/// Appends to a mutable array or string. Throws for a nil item.
pub fn append_item(host: &Host, receiver: Value, item: Value) -> Run {
    match (receiver, get_class(host, receiver)) {
        (Value::Nil, _) => {}
        (_, Some(Array | FoundationClass::String)) => {
            return Err(report_misuse(
                host,
                receiver,
                FindingKind::MutatedImmutable,
                "is immutable",
            ));
        }
        (_, Some(MutableArray | MutableString)) if item == Value::Nil => {
            send_message(host, receiver)?;
            return Err(throw_exception(host));
        }
        (Value::Object(array), Some(MutableArray)) => {
            call_runtime(host, Call::Retain(item))?;
            host.state().share_value(item);
            access_contents(host, receiver, Touch::Write)?;
            push_item(host, array, item);
        }
        (Value::Object(string), Some(MutableString)) => {
            if !matches!(get_class(host, item), Some(FoundationClass::String | MutableString)) {
                return Err(send_unrecognized(host, item, "length"));
            }
            let suffix = read_text(host, item)?;
            access_contents(host, receiver, Touch::Write)?;
            let text = host.state().contents.get_text(receiver).unwrap_or_default();
            set_text(host, string, text.chars().chain(suffix.chars()));
        }
        _ => return Err(send_unrecognized(host, receiver, "append")),
    }
    Ok(())
}

/// A +1 copy.
pub fn copy_value(host: &Host, value: Value, copying: Copying) -> Run<Value> {
    use Copying::{Deep, Immutable, Mutable};
    match (copying, get_class(host, value)) {
        _ if value == Value::Nil => Ok(Value::Nil),
        (Immutable, Some(MutableString)) => {
            Ok(create_literal(host, Literal::String(&read_text(host, value)?)))
        }
        (Immutable, Some(MutableArray)) => create_array(host, &read_items(host, value)?, false),
        (Immutable, _) if matches!(get_shape(host, value), Some(Shape::Record(_))) => {
            call_runtime(host, Call::CopyBlock(value))
        }
        (Immutable, _) => call_runtime(host, Call::Retain(value)),
        (Mutable, Some(FoundationClass::String | MutableString)) => {
            Ok(create_mutable_string(host, &read_text(host, value)?))
        }
        (Mutable, Some(Array | MutableArray)) => {
            create_array(host, &read_items(host, value)?, true)
        }
        (Mutable, _) => Err(send_unrecognized(host, value, "mutable_copy")),
        (Deep, Some(Array | MutableArray)) => {
            collect_array(host, &read_items(host, value)?, false, |it| {
                copy_value(host, it, Immutable)
            })
        }
        (Deep, _) => Err(send_unrecognized(host, value, "deep_copy")),
    }
}

pub(crate) fn find_block_body(host: &Host, value: Value) -> Option<FunctionId> {
    match host.scenario().get_record_kind(get_shape(host, value)?)? {
        RecordKind::GlobalBlock { invoke } | RecordKind::Block { invoke, .. } => Some(invoke),
        RecordKind::Cell(_) | RecordKind::Storage => None,
    }
}

pub fn require_block(host: &Host, value: Value) -> Run<FunctionId> {
    find_block_body(host, value).ok_or_else(|| match value {
        Value::Nil => {
            report_fault(host, FindingKind::NilBlockCall, None, "nil is called as a block".into())
        }
        _ => send_unrecognized(host, value, "call"),
    })
}

pub fn call_block(host: &Host, block: Value) -> Run {
    let body = require_block(host, block)?;
    // Nothing can happen to a global block, so calling one needs no scheduling point.
    if get_placement(host, block) != Some(Placement::Constant) {
        send_message(host, block)?;
    }
    host.0.interpreter.call_function(host, body, &mut [block]).map(drop)
}
