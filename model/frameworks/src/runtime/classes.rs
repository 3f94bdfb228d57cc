//! The runtime's functions for classes and their instances.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};

use super::handles::{copy_list, intern_text, read_name};
use super::lookup::{is_metaclass, list_library_ancestors};
use super::members::get_address;
use crate::headers;

/// Whether a class is between `objc_allocateClassPair` and `objc_registerClassPair`.
#[derive(Default, Hash)]
struct IsUnregistered(bool);

impl Contents for IsUnregistered {}

pub fn define(library: &mut Library) {
    library
        .declare_method_mutator("object_setClass")
        .function("objc_getClass", find_class)
        .function("objc_lookUpClass", find_class)
        .function("objc_getMetaClass", |context: &Context, name: Pointer| {
            context.get_class(find_class(context, name)?)
        })
        .function("objc_getRequiredClass", |context: &Context, name: Pointer| {
            match find_class(context, name)? {
                Id::NIL => {
                    let message = format!(
                        "the required class `{}` does not exist",
                        read_name(context, name)?
                    );
                    Err(context.report_fault(FindingKind::Crash, message))
                }
                class => Ok(class),
            }
        })
        .function("objc_getClassList", |context: &Context, buffer: Pointer, capacity: i32| {
            let classes = list_classes(context)?;
            for (index, &class) in (0..capacity).zip(&classes).filter(|_| !buffer.is_null()) {
                context.store(buffer.offset(8 * index as u64), class)?;
            }
            Ok(classes.len() as i32)
        })
        .function("objc_copyClassList", |context: &Context, count: Pointer| {
            copy_list(context, &list_classes(context)?, 1, count)
        })
        .function("objc_allocateClassPair", allocate_class)
        .function("objc_registerClassPair", |context: &Context, class: Id| {
            context.lock_classes()?;
            context.write(class, Sharing::Immutable, |it| *it = IsUnregistered(false))
        })
        .function("class_getName", |context: &Context, class: Id| {
            intern_text(context, &context.get_class_name(class))
        })
        .function("class_isMetaClass", |context: &Context, class: Id| {
            Ok(is_metaclass(context, class))
        })
        .function("class_getSuperclass", |context: &Context, class: Id| {
            Ok(context.get_superclass(class))
        })
        .function("class_getInstanceSize", |context: &Context, class: Id| {
            Ok(context
                .read_class(class, |info, _| u64::from(info.instance_size).next_multiple_of(8))
                .unwrap_or(0))
        })
        .function("class_createInstance", create_instance)
        .function("NSAllocateObject", create_instance)
        .function("object_getClass", |context: &Context, object: Id| context.get_class(object))
        .function("object_getClassName", |context: &Context, object: Id| {
            intern_text(context, &context.get_class_name(context.get_class(object)?))
        })
        .function("object_isClass", |context: &Context, object: Id| {
            Ok(is_metaclass(context, context.get_class(object)?))
        })
        .function("object_setClass", |context: &Context, object: Id, class: Id| {
            let old_class = context.get_class(object)?;
            if old_class.is_nil() || old_class == class {
                Ok(old_class)
            } else {
                context.initialize(class)?;
                context.set_class(object, class).map(|()| old_class)
            }
        })
        .function("object_copy", copy_instance)
        .function("object_dispose", |context: &Context, object: Id| {
            if object.is_nil() { Ok(Id::NIL) } else { context.dispose(object).map(|()| Id::NIL) }
        });
}

fn is_registered(context: &Context, class: Id) -> Run<bool> {
    context.read(class, Sharing::Immutable, |it: &IsUnregistered| !it.0)
}

fn list_classes(context: &Context) -> Run<Vec<u64>> {
    context.lock_classes()?;
    let mut classes = Vec::new();
    for class in context.list_classes() {
        classes.extend(is_registered(context, class)?.then_some(class.0));
    }
    Ok(classes)
}

fn find_class(context: &Context, name: Pointer) -> Run<Id> {
    let name = read_name(context, name)?;
    if context.get_program().classes.iter().all(|it| it.name != name) {
        // Apple's private classes, such as `__NSArrayM`, have no declaration.
        if headers::is_class_declared(&name) || name.starts_with("__NS") {
            return Err(context.report_unsupported(format!("the class `{name}`")));
        }
        context.check_omitted_class(&name)?;
        // Another thread may be creating it.
        context.lock_classes()?;
    }
    let class = context.find_class(&name).unwrap_or_default();
    Ok(if class.is_nil() || is_registered(context, class)? { class } else { Id::NIL })
}

fn allocate_class(context: &Context, superclass: Id, name: Pointer, extra_size: u64) -> Run<Id> {
    check_extra_size(context, extra_size)?;
    let name = read_name(context, name)?;
    context.lock_classes()?;
    if context.find_class(&name).is_some() || headers::is_class_declared(&name) {
        return Ok(Id::NIL);
    }
    let class = context.add_class(&name, superclass)?;
    context.write(class, Sharing::Immutable, |it| *it = IsUnregistered(true)).map(|()| class)
}

fn create_instance(context: &Context, class: Id, extra_size: u64) -> Run<Id> {
    check_extra_size(context, extra_size)?;
    if class.is_nil() { Ok(Id::NIL) } else { context.create_instance(class) }
}

/// Copies the bytes of `object`, and then what the strong and weak variables under ARC's control hold.
fn copy_instance(context: &Context, object: Id, extra_size: u64) -> Run<Id> {
    if !object.is_counted() {
        return Ok(object);
    }
    let class = context.get_class(object)?;
    // The state of the library's classes is not in their instances' memory.
    if let [(_, name), _, ..] = &list_library_ancestors(context, class)[..] {
        return Err(context.report_unsupported(format!("`object_copy` of a kind of `{name}`")));
    }
    let copy = create_instance(context, class, extra_size)?;
    let size = context.read_class(class, |info, _| info.instance_size).unwrap_or(8);
    let [to, from] = [copy, object].map(|it| Pointer(it.0));
    context.copy_bytes(to.offset(8), from.offset(8), u64::from(size) - 8)?;
    let list_ivars = |it| context.read_class(it, |info, _| info.ivars.clone()).unwrap_or_default();
    let ivars = context.iter_ancestry(class).flat_map(list_ivars);
    for ivar in
        ivars.filter(|it| it.is_strong || it.is_weak || it.uses_arc && it.encoding.contains('@'))
    {
        let [to, from] = [copy, object].map(|it| get_address(it, &ivar));
        if !ivar.encoding.starts_with(['@', '#', '^']) {
            return Err(context
                .report_unsupported(format!("`object_copy` of the aggregate `{}`", ivar.name)));
        } else if ivar.is_weak {
            context.store(to, 0)?;
            context.copy_weak(to, from)?;
        } else if ivar.is_strong {
            context.retain(Id(context.load(to)?))?;
        }
    }
    Ok(copy)
}

fn check_extra_size(context: &Context, extra_size: u64) -> Run {
    if extra_size == 0 {
        Ok(())
    } else {
        Err(context.report_unsupported("extra bytes in a class or an instance"))
    }
}
