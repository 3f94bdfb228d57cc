//! The runtime's functions for instance variables and properties.
//!
//! An `Ivar` is a handle to a class and an index. An `objc_property_t` is a handle to two C strings.

use archeck_llvm::{Context, Id, Ivar, Library, Pointer, Property};
use archeck_objc::Run;

use super::handles::{
    allocate_copy, copy_list, intern_handle, intern_text, read_handle, read_name,
};
use super::lookup::find_ivar;

pub fn define(library: &mut Library) {
    define_ivars(library);
    define_properties(library);
}

fn define_ivars(library: &mut Library) {
    library
        .function("class_getInstanceVariable", |context: &Context, class: Id, name: Pointer| {
            let found = find_ivar(context, class, &read_name(context, name)?);
            found.map_or(Ok(Pointer::NULL), |(class, index, _)| {
                intern_handle(context, [class.0, index as u64])
            })
        })
        .function("class_copyIvarList", |context: &Context, class: Id, count: Pointer| {
            let ivar_count = context
                .read_class(class, |info, is_meta| if is_meta { 0 } else { info.ivars.len() });
            let handles = (0..ivar_count.unwrap_or(0))
                .map(|it| Ok(intern_handle(context, [class.0, it as u64])?.0));
            copy_list(context, &handles.collect::<Run<Vec<_>>>()?, 1, count)
        })
        .function("ivar_getName", |context: &Context, handle: Pointer| {
            read_ivar(context, handle)?
                .map_or(Ok(Pointer::NULL), |it| intern_text(context, &it.name))
        })
        .function("ivar_getTypeEncoding", |context: &Context, handle: Pointer| {
            read_ivar(context, handle)?
                .map_or(Ok(Pointer::NULL), |it| intern_text(context, &it.encoding))
        })
        .function("ivar_getOffset", |context: &Context, handle: Pointer| {
            Ok(read_ivar(context, handle)?.map_or(0, |it| u64::from(it.offset)))
        })
        .function("object_getIvar", |context: &Context, object: Id, handle: Pointer| {
            let ivar = read_ivar(context, handle)?.filter(|_| object.is_counted());
            ivar.map_or(Ok(Id::NIL), |it| load_object(context, object, &it))
        });
    for (name, is_strong_by_default) in
        [("object_setIvar", false), ("object_setIvarWithStrongDefault", true)]
    {
        library.function(name, move |context: &Context, object: Id, handle: Pointer, value: Id| {
            let ivar = read_ivar(context, handle)?.filter(|_| object.is_counted());
            ivar.map_or(Ok(()), |it| {
                store_object(context, object, &it, value, is_strong_by_default)
            })
        });
    }
}

fn read_ivar(context: &Context, handle: Pointer) -> Run<Option<Ivar>> {
    let [class, index] = read_handle(context, handle)?;
    Ok(context.read_class(Id(class), |info, _| info.ivars.get(index as usize).cloned()).flatten())
}

pub fn get_address(object: Id, ivar: &Ivar) -> Pointer {
    Pointer(object.0).offset(ivar.offset.into())
}

/// The object in an instance variable, at +0.
pub fn load_object(context: &Context, object: Id, ivar: &Ivar) -> Run<Id> {
    match ivar.is_weak {
        true => context.autorelease(context.load_weak_retained(get_address(object, ivar))?),
        false => context.load(get_address(object, ivar)).map(Id),
    }
}

/// Stores an object as the variable's ownership requires. Without ARC that is `is_strong_by_default`.
pub fn store_object(
    context: &Context,
    object: Id,
    ivar: &Ivar,
    value: Id,
    is_strong_by_default: bool,
) -> Run {
    let address = get_address(object, ivar);
    if ivar.is_weak {
        context.store_weak(address, value, false, false).map(drop)
    } else if ivar.is_strong || is_strong_by_default && !ivar.uses_arc {
        context.store_strong(address, value)
    } else {
        context.store(address, value.0)
    }
}

fn define_properties(library: &mut Library) {
    library
        .function("class_getProperty", |context: &Context, class: Id, name: Pointer| {
            let name = read_name(context, name)?;
            let mut properties =
                context.iter_ancestry(class).flat_map(|it| list_properties(context, it));
            properties.find(|it| it.name == name).map_or(Ok(0), |it| intern_property(context, &it))
        })
        .function("class_copyPropertyList", |context: &Context, class: Id, count: Pointer| {
            copy_properties(context, &list_properties(context, class), count)
        })
        .function("protocol_copyPropertyList", |context: &Context, protocol: Id, count: Pointer| {
            copy_properties(
                context,
                context.find_protocol(protocol).map_or(&[], |it| &it.properties),
                count,
            )
        })
        .function("property_getName", |context: &Context, handle: Pointer| context.load(handle))
        .function("property_getAttributes", |context: &Context, handle: Pointer| {
            context.load(handle.offset(8))
        })
        .function(
            "property_copyAttributeValue",
            |context: &Context, handle: Pointer, name: Pointer| {
                let (attributes, name) =
                    (list_attributes(context, handle)?, read_name(context, name)?);
                let found = attributes.iter().find(|it| it[0] == name);
                found.map_or(Ok(Pointer::NULL), |it| allocate_copy(context, it[1].as_bytes()))
            },
        )
        .function(
            "property_copyAttributeList",
            |context: &Context, handle: Pointer, count: Pointer| {
                let attributes = list_attributes(context, handle)?;
                let words = attributes.iter().flatten().map(|it| Ok(intern_text(context, it)?.0));
                copy_list(context, &words.collect::<Run<Vec<_>>>()?, 2, count)
            },
        );
}

fn list_properties(context: &Context, class: Id) -> Vec<Property> {
    context
        .read_class(class, |info, is_meta| info.properties[usize::from(is_meta)].clone())
        .unwrap_or_default()
}

fn intern_property(context: &Context, property: &Property) -> Run<u64> {
    let words =
        [intern_text(context, &property.name)?.0, intern_text(context, &property.attributes)?.0];
    Ok(intern_handle(context, words)?.0)
}

fn copy_properties(context: &Context, properties: &[Property], count: Pointer) -> Run<Pointer> {
    let handles = properties.iter().map(|it| intern_property(context, it));
    copy_list(context, &handles.collect::<Run<Vec<_>>>()?, 1, count)
}

/// The name and the value of each of a property's attributes.
fn list_attributes(context: &Context, handle: Pointer) -> Run<Vec<[String; 2]>> {
    let text = read_name(context, Pointer(read_handle(context, handle)?[1]))?;
    let attributes = text.split(',').filter_map(|it| it.split_at_checked(1));
    Ok(attributes.map(|(name, value)| [name.to_owned(), value.to_owned()]).collect())
}
