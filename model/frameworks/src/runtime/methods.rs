//! The runtime's functions for selectors, methods and implementations.
//!
//! A `Method` is a handle to a class and a selector, so it stays valid when the method changes.

use archeck_llvm::{Context, Id, Library, Method, Pointer, Selector, Words};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_runtime::block;

use super::encoding::Type;
use super::handles::{
    allocate_copy, copy_list, intern_handle, intern_text, read_handle, read_name,
};
use super::lookup::{
    check_supported, find_method, get_implementation, get_instance_side, responds_to_selector,
};

const BLOCK_HAS_SIGNATURE: u64 = 1 << 30;

/// The runtime's own reference to the block of an implementation.
#[derive(Default, Hash)]
struct ImplementationBlock(Id);

impl Contents for ImplementationBlock {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "implementation", self.0);
    }
}

pub fn define(library: &mut Library) {
    define_selectors(library);
    define_accessors(library);
    define_mutators(library);
    define_blocks(library);
}

fn define_selectors(library: &mut Library) {
    for name in ["sel_registerName", "sel_getUid"] {
        library.function(name, |context: &Context, name: Pointer| {
            Ok(if name.is_null() {
                Selector(0)
            } else {
                context.get_selector(&read_name(context, name)?)
            })
        });
    }
    library
        .function("sel_getName", |context: &Context, selector: Selector| {
            // As on Apple's platforms, a selector that the program names is its own name.
            let name = context.get_selector_name(selector)?;
            let is_linked = context.get_program().find_selector(&name).is_some();
            if is_linked { Ok(Pointer(selector.0)) } else { intern_text(context, &name) }
        })
        .function("sel_isEqual", |_: &Context, left: Selector, right: Selector| Ok(left == right));
}

fn define_accessors(library: &mut Library) {
    library
        .function("class_getInstanceMethod", find_handle)
        .function("class_getClassMethod", |context: &Context, class: Id, selector: Selector| {
            find_handle(context, context.get_class(get_instance_side(context, class))?, selector)
        })
        .function("class_getMethodImplementation", get_implementation)
        .function("class_respondsToSelector", responds_to_selector)
        .function("class_copyMethodList", |context: &Context, class: Id, count: Pointer| {
            let selectors = context.read_class(class, |info, is_meta| {
                info.methods[usize::from(is_meta)].keys().copied().collect()
            });
            let mut selectors: Vec<Selector> = selectors.unwrap_or_default();
            selectors.sort();
            let handles = selectors.iter().map(|it| Ok(intern_handle(context, [class.0, it.0])?.0));
            copy_list(context, &handles.collect::<Run<Vec<_>>>()?, 1, count)
        })
        .function("method_getName", |context: &Context, handle: Pointer| {
            Ok(read_handle(context, handle)?[1])
        })
        .function("method_getImplementation", |context: &Context, handle: Pointer| {
            Ok(read_method(context, handle)?.map_or(Pointer::NULL, |it| it.implementation))
        })
        .function("method_getTypeEncoding", |context: &Context, handle: Pointer| {
            read_method(context, handle)?
                .map_or(Ok(Pointer::NULL), |it| intern_text(context, &it.types))
        })
        .function("method_getNumberOfArguments", |context: &Context, handle: Pointer| {
            Ok(list_types(context, handle)?.len().saturating_sub(1) as u32)
        })
        .function("method_copyReturnType", |context: &Context, handle: Pointer| {
            copy_type(context, handle, 0)
        })
        .function("method_copyArgumentType", |context: &Context, handle: Pointer, index: u32| {
            copy_type(context, handle, index as usize + 1)
        })
        .function(
            "method_getReturnType",
            |context: &Context, handle: Pointer, buffer: Pointer, size: u64| {
                write_type(context, handle, 0, buffer, size)
            },
        )
        .function(
            "method_getArgumentType",
            |context: &Context, handle: Pointer, index: u32, buffer: Pointer, size: u64| {
                write_type(context, handle, index as usize + 1, buffer, size)
            },
        )
        .function(
            "method_invoke",
            |context: &Context, receiver: Id, handle: Pointer, arguments: Words| {
                if receiver.is_nil() {
                    return Ok(Words::new());
                }
                let implementation =
                    read_method(context, handle)?.map_or(Pointer::NULL, |it| it.implementation);
                let words =
                    [receiver.0, read_handle(context, handle)?[1]].into_iter().chain(arguments);
                context.call_with_words(implementation, words.collect(), context.result_address)
            },
        );
}

fn define_mutators(library: &mut Library) {
    for name in [
        "class_addMethod",
        "class_replaceMethod",
        "method_setImplementation",
        "method_exchangeImplementations",
    ] {
        library.declare_method_mutator(name);
    }
    library
        .function(
            "class_addMethod",
            |context: &Context,
             class: Id,
             selector: Selector,
             implementation: Pointer,
             types: Pointer| {
                Ok(!class.is_nil()
                    && add_method(context, class, selector, implementation, types)?.is_none())
            },
        )
        .function(
            "class_replaceMethod",
            |context: &Context,
             class: Id,
             selector: Selector,
             implementation: Pointer,
             types: Pointer| {
                match add_method(context, class, selector, implementation, types)? {
                    Some(_) => set_implementation(context, [class.0, selector.0], implementation),
                    None => Ok(Pointer::NULL),
                }
            },
        )
        .function(
            "method_setImplementation",
            |context: &Context, handle: Pointer, implementation: Pointer| {
                let method = read_handle(context, handle)?;
                context.lock_classes()?;
                set_implementation(context, method, implementation)
            },
        )
        .function(
            "method_exchangeImplementations",
            |context: &Context, first: Pointer, second: Pointer| {
                let (first, second) = (read_handle(context, first)?, read_handle(context, second)?);
                context.lock_classes()?;
                if let [Some(method), Some(_)] =
                    [first, second].map(|it| find_own_method(context, it))
                {
                    let replaced = set_implementation(context, second, method.implementation)?;
                    set_implementation(context, first, replaced)?;
                }
                Ok(())
            },
        );
}

fn define_blocks(library: &mut Library) {
    library
        .function("imp_implementationWithBlock", |context: &Context, block: Id| {
            let block = context.copy_block(block)?;
            let implementation = context.create_block_implementation(block)?;
            context
                .write(implementation, Sharing::Immutable, |it| *it = ImplementationBlock(block))?;
            Ok(implementation)
        })
        .function("imp_getBlock", |context: &Context, implementation: Pointer| {
            context.read(implementation, Sharing::Synchronized, |it: &ImplementationBlock| it.0)
        })
        .function("imp_removeBlock", |context: &Context, implementation: Pointer| {
            let block = context.write(
                implementation,
                Sharing::Synchronized,
                |it: &mut ImplementationBlock| std::mem::take(&mut it.0),
            )?;
            context.release(block).map(|()| !block.is_nil())
        })
        .function("_Block_signature", |context: &Context, block: Id| {
            if context.is_native(context.get_block_function(block)?) {
                return Err(
                    context.report_unsupported("the signature of a block that the library created")
                );
            }
            let flags = context.load_integer(Pointer(block.0).offset(block::FLAGS as u64), 4)?;
            let descriptor =
                Pointer(context.load(Pointer(block.0).offset(block::DESCRIPTOR as u64))?);
            let offset = if flags & block::HAS_HELPERS == 0 { 16 } else { 32 };
            if flags & BLOCK_HAS_SIGNATURE == 0 {
                Ok(0)
            } else {
                context.load(descriptor.offset(offset))
            }
        });
}

fn find_own_method(context: &Context, [class, selector]: [u64; 2]) -> Option<Method> {
    context.read_class(Id(class), |info, is_meta| {
        info.methods[usize::from(is_meta)].get(&Selector(selector)).cloned()
    })?
}

fn read_method(context: &Context, handle: Pointer) -> Run<Option<Method>> {
    let method = read_handle(context, handle)?;
    context.begin_method_lookup().map(|()| find_own_method(context, method))
}

fn find_handle(context: &Context, class: Id, selector: Selector) -> Run<Pointer> {
    find_method(context, class, selector)?;
    let mut methods = context.iter_ancestry(class).map(|it| [it.0, selector.0]);
    methods
        .find(|&it| find_own_method(context, it).is_some())
        .map_or(Ok(Pointer::NULL), |it| intern_handle(context, it))
}

/// The encodings of a method's result and arguments.
fn list_types(context: &Context, handle: Pointer) -> Run<Vec<String>> {
    let types = read_method(context, handle)?.map(|it| it.types).unwrap_or_default();
    let mut text = &*types;
    Ok(std::iter::from_fn(|| Some(Type::take(&mut text)?.text)).collect())
}

fn copy_type(context: &Context, handle: Pointer, index: usize) -> Run<Pointer> {
    list_types(context, handle)?
        .get(index)
        .map_or(Ok(Pointer::NULL), |it| allocate_copy(context, it.as_bytes()))
}

/// Writes as `strncpy` does.
fn write_type(context: &Context, handle: Pointer, index: usize, buffer: Pointer, size: u64) -> Run {
    let text = list_types(context, handle)?.into_iter().nth(index).unwrap_or_default();
    context.fill_bytes(buffer, size, 0)?;
    context.write_bytes(buffer, &text.as_bytes()[..text.len().min(size as usize)])
}

/// Locks the classes, and adds a method unless the class has one, which it then returns.
fn add_method(
    context: &Context,
    class: Id,
    selector: Selector,
    implementation: Pointer,
    types: Pointer,
) -> Run<Option<Method>> {
    let types = read_name(context, types)?.into();
    if context.read_class(class, |info, _| info.is_library) == Some(true) {
        // The result depends on whether Apple's class has the method.
        check_supported(context, class, selector)?;
    }
    context.lock_classes()?;
    let existing = find_own_method(context, [class.0, selector.0]);
    if existing.is_none() {
        context.set_method(class, selector, Method { implementation, types })?;
    }
    Ok(existing)
}

/// Returns the old implementation. The classes must be locked.
fn set_implementation(
    context: &Context,
    method: [u64; 2],
    implementation: Pointer,
) -> Run<Pointer> {
    let Some(old) = find_own_method(context, method).filter(|_| !implementation.is_null()) else {
        return Ok(Pointer::NULL);
    };
    context.set_method(
        Id(method[0]),
        Selector(method[1]),
        Method { implementation, types: old.types },
    )?;
    Ok(old.implementation)
}
