//! `NSInvocation`.

use archeck_llvm::{Context, Id, Library, Pointer, Selector, Words};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::memory::reserve_contents;

use super::encoding::{Type, call_with_values};
use super::handles::{intern_bytes, unpack_words};
use super::signature::read_types;
use crate::exceptions::raise_invalid_argument;

/// The indexes of an invocation's first values.
const RESULT: usize = 0;
const TARGET: usize = 1;
const SELECTOR: usize = 2;

/// What an invocation is created with.
#[derive(Clone, Default, Hash)]
struct Prototype {
    signature: Id,
    types: Vec<Type>,
}

impl Contents for Prototype {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "methodSignature", self.signature);
    }
}

#[derive(Default, Hash)]
struct Frame {
    /// The bytes of the result, and then of each argument.
    values: Vec<Vec<u8>>,
    retains_arguments: bool,
    /// Each object that it has retained, with the index of its value.
    retained: Vec<(usize, Id)>,
}

impl Contents for Frame {
    fn visit_references(&self, references: &mut References<'_>) {
        for &(index, object) in &self.retained {
            match index {
                RESULT => references.add(Strength::Strong, "returnValue", object),
                TARGET => references.add(Strength::Strong, "target", object),
                _ => {
                    references.add(Strength::Strong, format_args!("argument {}", index - 1), object)
                }
            }
        }
        for word in self.values.iter().flat_map(|it| unpack_words(it, 8)) {
            references.add(Strength::Unowned, "argument", Pointer(word));
        }
    }
}

pub fn define(library: &mut Library) {
    library
        .class("NSInvocation", Some("NSObject"))
        .class_method(
            "invocationWithMethodSignature:",
            |context: &Context, class: Id, signature: Id| {
                return_invocation(context, class, signature, None)
            },
        )
        .method("methodSignature", |context: &Context, this: Id| {
            context.read(this, Sharing::Immutable, |it: &Prototype| it.signature)
        })
        .method("argumentsRetained", |context: &Context, this: Id| {
            context.read(this, Sharing::Unsynchronized, |it: &Frame| it.retains_arguments)
        })
        .method("retainArguments", retain_arguments)
        .method("target", |context: &Context, this: Id| get_word(context, this, TARGET).map(Id))
        .method("selector", |context: &Context, this: Id| {
            get_word(context, this, SELECTOR).map(Selector)
        })
        .method("setTarget:", |context: &Context, this: Id, target: Id| {
            set_word(context, this, TARGET, target.0)
        })
        .method("setSelector:", |context: &Context, this: Id, selector: Selector| {
            set_word(context, this, SELECTOR, selector.0)
        })
        .method("getReturnValue:", |context: &Context, this: Id, buffer: Pointer| {
            copy_out(context, this, buffer, -1)
        })
        .method("setReturnValue:", |context: &Context, this: Id, buffer: Pointer| {
            copy_in(context, this, buffer, -1)
        })
        .method("getArgument:atIndex:", copy_out)
        .method("setArgument:atIndex:", copy_in)
        .method("invoke", |context: &Context, this: Id| invoke(context, this, Pointer::NULL))
        .method("invokeUsingIMP:", invoke)
        .method("invokeWithTarget:", |context: &Context, this: Id, target: Id| {
            set_word(context, this, TARGET, target.0)?;
            context.send::<()>(this, "invoke", ())
        });
}

/// Sends `forwardInvocation:` for the running call, and returns the invocation's result from it.
pub fn forward_call(context: &Context, receiver: Id, signature: Id) -> Run<Words> {
    let class = context.get_library_class("NSInvocation");
    let invocation = return_invocation(context, class, signature, Some(context.arguments))?;
    context.send::<()>(receiver, "forwardInvocation:", invocation)?;
    let (result, bytes) =
        (get_type(context, invocation, RESULT)?, get_value(context, invocation, RESULT)?);
    match result.is_indirect() {
        true => context.write_bytes(Pointer(context.result_address), &bytes).map(|()| Words::new()),
        false => Ok(result.split_value(&bytes)),
    }
}

/// An autoreleased invocation, whose arguments are a call's `words` or else zero.
fn return_invocation(
    context: &Context,
    class: Id,
    signature: Id,
    mut words: Option<&[u64]>,
) -> Run<Id> {
    let (types, mut values) = (read_types(context, signature)?, Vec::new());
    for (index, value_type) in types.iter().enumerate() {
        reserve_contents(context.host, value_type.layout.size)?;
        values.push(match &mut words {
            Some(words) if index != RESULT => value_type.take_value(context, words)?,
            _ => vec![0; value_type.layout.size as usize],
        });
    }
    let (invocation, signature) = (context.create_instance(class)?, context.retain(signature)?);
    context.write(invocation, Sharing::Immutable, |it| *it = Prototype { signature, types })?;
    context.write(invocation, Sharing::Immutable, |it: &mut Frame| it.values = values)?;
    context.autorelease(invocation)
}

fn get_type(context: &Context, this: Id, index: usize) -> Run<Type> {
    context
        .read(this, Sharing::Immutable, |it: &Prototype| it.types.get(index).cloned())?
        .ok_or_else(|| {
            let reason = format!(
                "{} has no argument {}",
                context.get_label(this),
                (index as i64).wrapping_sub(1)
            );
            raise_invalid_argument(context, reason)
        })
}

fn get_value(context: &Context, this: Id, index: usize) -> Run<Vec<u8>> {
    get_type(context, this, index)?;
    context.read(this, Sharing::Unsynchronized, |it: &Frame| it.values[index].clone())
}

fn get_word(context: &Context, this: Id, index: usize) -> Run<u64> {
    Ok(unpack_words(&get_value(context, this, index)?, 8).next().unwrap_or(0))
}

fn set_word(context: &Context, this: Id, index: usize, word: u64) -> Run {
    set_value(context, this, index, word.to_le_bytes().into())
}

fn set_value(context: &Context, this: Id, index: usize, mut bytes: Vec<u8>) -> Run {
    let value_type = get_type(context, this, index)?;
    bytes.resize(value_type.layout.size as usize, 0);
    let word = unpack_words(&bytes, 8).next().unwrap_or(0);
    let retains_arguments = context.write(this, Sharing::Unsynchronized, |it: &mut Frame| {
        it.values[index] = bytes;
        it.retains_arguments
    })?;
    let (word, object) = match value_type.get_code() {
        _ if !retains_arguments || word == 0 => return Ok(()),
        '@' if value_type.get_unqualified_text().starts_with("@?") => {
            context.copy_block(Id(word)).map(|it| (it.0, Some(it)))?
        }
        '@' => context.retain(Id(word)).map(|it| (it.0, Some(it)))?,
        '*' => (
            intern_bytes(context, &[context.read_c_string(Pointer(word))?, vec![0]].concat())?.0,
            None,
        ),
        _ => return Ok(()),
    };
    context.write(this, Sharing::Unsynchronized, |it: &mut Frame| {
        it.values[index] = word.to_le_bytes().into();
        it.retained.extend(object.map(|object| (index, object)));
    })
}

fn retain_arguments(context: &Context, this: Id) -> Run {
    let values = context.write(this, Sharing::Unsynchronized, |it: &mut Frame| {
        if std::mem::replace(&mut it.retains_arguments, true) {
            Vec::new()
        } else {
            it.values.clone()
        }
    })?;
    values
        .into_iter()
        .enumerate()
        .try_for_each(|(index, bytes)| set_value(context, this, index, bytes))
}

/// Argument -1 is the result.
fn copy_out(context: &Context, this: Id, buffer: Pointer, argument_index: i64) -> Run {
    let bytes = get_value(context, this, argument_index.wrapping_add(1) as usize)?;
    if bytes.is_empty() {
        Ok(())
    } else {
        context.write_bytes(check_buffer(context, buffer)?, &bytes)
    }
}

fn copy_in(context: &Context, this: Id, buffer: Pointer, argument_index: i64) -> Run {
    let index = argument_index.wrapping_add(1) as usize;
    match get_type(context, this, index)?.layout.size {
        0 => Ok(()),
        size => set_value(
            context,
            this,
            index,
            context.read_bytes(check_buffer(context, buffer)?, size)?,
        ),
    }
}

fn check_buffer(context: &Context, buffer: Pointer) -> Run<Pointer> {
    match buffer.is_null() {
        true => Err(raise_invalid_argument(context, "an invocation is given a null buffer")),
        false => Ok(buffer),
    }
}

/// Calls `implementation`, or sends the message if that is null. A target that is a block is called
/// if the signature has no selector.
fn invoke(context: &Context, this: Id, mut implementation: Pointer) -> Run {
    let target = Id(get_word(context, this, TARGET)?);
    let types = context.read(this, Sharing::Immutable, |it: &Prototype| it.types.clone())?;
    let values = context.read(this, Sharing::Unsynchronized, |it: &Frame| it.values.clone())?;
    let has_selector = types.get(SELECTOR).is_some_and(|it| it.get_code() == ':');
    if implementation.is_null() && !has_selector && !target.is_nil() {
        implementation = context.get_block_function(target)?;
    }
    let callee = |words, result_address| match implementation.is_null() {
        true => context.send_words(words, result_address),
        false => context.call_with_words(implementation, words, result_address),
    };
    let arguments: Vec<_> =
        types.iter().zip(values.iter().map(Vec::as_slice)).skip(TARGET).collect();
    let result = call_with_values(context, Words::new(), &arguments, &types[RESULT], &callee)?;
    if result.is_empty() { Ok(()) } else { set_value(context, this, RESULT, result) }
}
