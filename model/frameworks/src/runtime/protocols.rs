//! The runtime's functions for protocols.

use archeck_llvm::{Context, Id, Library, Pointer, Selector};
use archeck_objc::Run;

use super::handles::{copy_list, intern_text, read_name};
use super::lookup::{adopts_protocol, expand_protocols, find_protocol_method, list_protocols};
use crate::headers;

pub fn define(library: &mut Library) {
    library
        .declare_method_mutator("class_addProtocol")
        .function("objc_getProtocol", |context: &Context, name: Pointer| {
            let name = read_name(context, name)?;
            match context.get_program().protocols.iter().position(|it| it.name == name) {
                None if headers::is_protocol_declared(&name) => Err(context.report_unsupported(
                    format!("the protocol `{name}`, which the program does not use"),
                )),
                index => Ok(index.map_or(Id::NIL, |it| context.get_protocol_id(it))),
            }
        })
        .function("objc_copyProtocolList", |context: &Context, count: Pointer| {
            let indexes = 0..context.get_program().protocols.len();
            let protocols: Vec<_> = indexes.map(|it| context.get_protocol_id(it)).collect();
            copy_protocols(context, &protocols, count)
        })
        .function("protocol_getName", |context: &Context, protocol: Id| {
            intern_text(context, context.find_protocol(protocol).map_or("nil", |it| &it.name))
        })
        .function("protocol_isEqual", |_: &Context, left: Id, right: Id| Ok(left == right))
        .function("protocol_conformsToProtocol", |context: &Context, protocol: Id, other: Id| {
            Ok(!other.is_nil() && expand_protocols(context, vec![protocol]).contains(&other))
        })
        .function("protocol_copyProtocolList", |context: &Context, protocol: Id, count: Pointer| {
            copy_protocols(
                context,
                context.find_protocol(protocol).map_or(&[], |it| &it.protocols),
                count,
            )
        })
        .function(
            "protocol_getMethodDescription",
            |context: &Context,
             protocol: Id,
             selector: Selector,
             is_required: bool,
             is_instance_method: bool| {
                match find_protocol_method(
                    context,
                    vec![protocol],
                    &[get_list_index(is_required, is_instance_method)],
                    selector,
                ) {
                    Some(types) => Ok((selector, intern_text(context, &types)?)),
                    None => Ok(Default::default()),
                }
            },
        )
        .function(
            "protocol_copyMethodDescriptionList",
            |context: &Context,
             protocol: Id,
             is_required: bool,
             is_instance_method: bool,
             count: Pointer| {
                let methods = context
                    .find_protocol(protocol)
                    .map(|it| &it.methods[get_list_index(is_required, is_instance_method)]);
                let mut words = Vec::new();
                for (selector, types) in methods.into_iter().flatten() {
                    words.extend([selector.0, intern_text(context, types)?.0]);
                }
                copy_list(context, &words, 2, count)
            },
        )
        .function("class_conformsToProtocol", |context: &Context, class: Id, protocol: Id| {
            Ok(adopts_protocol(context, class, protocol))
        })
        .function("class_copyProtocolList", |context: &Context, class: Id, count: Pointer| {
            copy_protocols(context, &list_protocols(context, class), count)
        })
        .function("class_addProtocol", |context: &Context, class: Id, protocol: Id| {
            context.lock_classes()?;
            let is_new = !class.is_nil() && !adopts_protocol(context, class, protocol);
            if is_new {
                context.change_class(class, protocol, |info, _| info.protocols.push(protocol))?;
            }
            Ok(is_new)
        });
}

fn get_list_index(is_required: bool, is_instance_method: bool) -> usize {
    2 * usize::from(!is_required) + usize::from(!is_instance_method)
}

fn copy_protocols(context: &Context, protocols: &[Id], count: Pointer) -> Run<Pointer> {
    copy_list(context, &protocols.iter().map(|it| it.0).collect::<Vec<_>>(), 1, count)
}
