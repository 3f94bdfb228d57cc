//! `NSMapTable`, `NSHashTable` and `NSPointerArray`.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;
use archeck_objc::memory::reserve_contents;

use super::elements::{
    get_count, get_element, get_item_policy, list_elements, list_pairs, look_up, read_items,
};
use super::entries;
use super::family::{Family, define_factories};
use super::mutable_sequences::remove_at_index;
use super::mutation::{
    Span, add_elements, put_pairs, remove_all, remove_key, return_array, return_collection,
    set_item_policy, splice_items,
};
use super::pointer_functions::{STRONG, WEAK, parse_options, read_policy, return_functions};
use super::policy::Policy;

const MAP_INITIALIZER: &str = "initWithKeyOptions:valueOptions:capacity:";
const HASH_INITIALIZER: &str = "initWithOptions:capacity:";
const ARRAY_INITIALIZER: &str = "initWithOptions:";

pub fn define(library: &mut Library) {
    let presets = [
        ("NSMapTable", "strongToStrongObjectsMapTable", MAP_INITIALIZER, (STRONG, STRONG)),
        ("NSMapTable", "weakToStrongObjectsMapTable", MAP_INITIALIZER, (WEAK, STRONG)),
        ("NSMapTable", "strongToWeakObjectsMapTable", MAP_INITIALIZER, (STRONG, WEAK)),
        ("NSMapTable", "weakToWeakObjectsMapTable", MAP_INITIALIZER, (WEAK, WEAK)),
        ("NSHashTable", "weakObjectsHashTable", HASH_INITIALIZER, (WEAK, 0)),
        ("NSPointerArray", "strongObjectsPointerArray", ARRAY_INITIALIZER, (STRONG, 0)),
        ("NSPointerArray", "weakObjectsPointerArray", ARRAY_INITIALIZER, (WEAK, 0)),
    ];
    for (name, factory, initializer, options) in presets {
        library.category(name).class_method(factory, move |context: &Context, class: Id| {
            context.autorelease(context.send(
                context.send(class, "alloc", ())?,
                initializer,
                options,
            )?)
        });
    }
    define_tables(library);
    define_pointer_array(library);
}

fn define_tables(library: &mut Library) {
    let mut class = library.category("NSMapTable");
    define_factories(&mut class, &[("mapTableWithKeyOptions:valueOptions:", MAP_INITIALIZER)]);
    class
        .method(MAP_INITIALIZER, initialize_table)
        .method(
            "initWithKeyPointerFunctions:valuePointerFunctions:capacity:",
            |context: &Context, this: Id, keys: Id, values: Id| {
                let policies = [read_policy(context, keys)?, read_policy(context, values)?];
                entries::set_policies(context, this, policies).map(|()| this)
            },
        )
        .method("keyPointerFunctions", get_key_functions)
        .method("valuePointerFunctions", |context: &Context, this: Id| {
            return_functions(context, entries::get_policies(context, this)[1])
        })
        .method("objectForKey:", look_up)
        .method("setObject:forKey:", |context: &Context, this: Id, value: Id, key: Id| {
            match key.is_nil() || value.is_nil() {
                true => Ok(()),
                false => entries::put(context, this, (key, value), false),
            }
        })
        .method("removeObjectForKey:", remove_key)
        .method("removeAllObjects", remove_all)
        .method("dictionaryRepresentation", |context: &Context, this: Id| {
            let dictionary =
                context.autorelease(context.create_library_instance("NSMutableDictionary")?)?;
            put_pairs(context, dictionary, &list_pairs(context, this)?).map(|()| dictionary)
        });
    let mut class = library.category("NSHashTable");
    define_factories(&mut class, &[("hashTableWithOptions:", HASH_INITIALIZER)]);
    class
        .method(HASH_INITIALIZER, |context: &Context, this: Id, options: u64| {
            initialize_table(context, this, options, STRONG)
        })
        .method(
            "initWithPointerFunctions:capacity:",
            |context: &Context, this: Id, functions: Id| {
                let policies = [read_policy(context, functions)?, Policy::default()];
                entries::set_policies(context, this, policies).map(|()| this)
            },
        )
        .method("pointerFunctions", get_key_functions)
        .method("addObject:", |context: &Context, this: Id, object: Id| {
            if object.is_nil() { Ok(()) } else { add_elements(context, this, &[object]) }
        })
        .method("removeObject:", remove_key)
        .method("removeAllObjects", remove_all)
        .method("setRepresentation", |context: &Context, this: Id| {
            return_collection(context, Family::Set, &list_elements(context, this)?)
        });
}

fn define_pointer_array(library: &mut Library) {
    let mut class = library.category("NSPointerArray");
    define_factories(
        &mut class,
        &[
            ("pointerArrayWithOptions:", ARRAY_INITIALIZER),
            ("pointerArrayWithPointerFunctions:", "initWithPointerFunctions:"),
        ],
    );
    class
        .method(ARRAY_INITIALIZER, |context: &Context, this: Id, options: u64| {
            set_item_policy(context, this, parse_options(context, options)?).map(|()| this)
        })
        .method("initWithPointerFunctions:", |context: &Context, this: Id, functions: Id| {
            set_item_policy(context, this, read_policy(context, functions)?).map(|()| this)
        })
        .method("pointerAtIndex:", get_element)
        .method("addPointer:", |context: &Context, this: Id, pointer: Id| {
            splice_items(context, this, Span::End, &[pointer])
        })
        .method("insertPointer:atIndex:", |context: &Context, this: Id, pointer: Id, index: u64| {
            splice_items(context, this, Span::at(index, 0), &[pointer])
        })
        .method(
            "replacePointerAtIndex:withPointer:",
            |context: &Context, this: Id, index: u64, pointer: Id| {
                splice_items(context, this, Span::at(index, 1), &[pointer])
            },
        )
        .method("removePointerAtIndex:", remove_at_index)
        .method("setCount:", |context: &Context, this: Id, count: u64| {
            let old_count = get_count(context, this)?;
            let added_count = count.saturating_sub(old_count);
            reserve_contents(context.host, added_count.saturating_mul(8))?;
            let span = Span::at(count.min(old_count), old_count.saturating_sub(count));
            splice_items(context, this, span, &vec![Id::NIL; added_count as usize])
        })
        .method("compact", |context: &Context, this: Id| {
            let policy = get_item_policy(context, this);
            let items = read_items(context, this, |items| items.values.clone())?;
            for (index, item) in items.into_iter().enumerate().rev() {
                if !policy.test(context, context.get_id(item).0, &|it| Ok(!it.is_nil()))? {
                    remove_at_index(context, this, index as u64)?;
                }
            }
            Ok(())
        })
        .method("allObjects", |context: &Context, this: Id| {
            let mut objects = list_elements(context, this)?;
            objects.retain(|object| !object.is_nil());
            return_array(context, &objects)
        });
}

fn initialize_table(context: &Context, this: Id, keys: u64, values: u64) -> Run<Id> {
    let policies = [parse_options(context, keys)?, parse_options(context, values)?];
    entries::set_policies(context, this, policies).map(|()| this)
}

fn get_key_functions(context: &Context, this: Id) -> Run<Id> {
    return_functions(context, entries::get_policies(context, this)[0])
}
