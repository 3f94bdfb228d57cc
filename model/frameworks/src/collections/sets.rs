//! Sets and set algebra, and the methods that sets share with arrays.

use archeck_llvm::{Context, Id, Library, Selector, Words};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};

use super::dictionaries::{filter_entries, find_operator_value, visit_entries};
use super::elements::{contains_member, find_element, list_argument, list_elements, look_up};
use super::entries;
use super::equality::find_position;
use super::family::{ARRAY_VIEW, Family, SET_VIEW, check_family, get_kind, require_object};
use super::mutation::{
    add_elements, remove_all, remove_key, remove_keys, return_array, return_collection,
    with_retained,
};

/// The ordered set that a view shows.
#[derive(Default, Hash)]
struct Viewed(Id);

impl Contents for Viewed {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Strong, "ordered set", self.0);
    }
}

pub fn define(library: &mut Library) {
    for name in ["NSSet", "NSHashTable"] {
        library
            .category(name)
            .method("member:", look_up)
            .method("containsObject:", contains_member)
            .method("anyObject", get_any_member)
            .method("allObjects", |context: &Context, this: Id| {
                return_array(context, &list_elements(context, this)?)
            });
    }
    let mut class = library.category("NSSet");
    class
        .method("setByAddingObject:", |context: &Context, this: Id, object: Id| {
            return_union(context, this, vec![object])
        })
        .method("enumerateObjectsUsingBlock:", |context: &Context, this: Id, block: Id| {
            visit_entries(context, this, 0, block)
        })
        .method("enumerateObjectsWithOptions:usingBlock:", visit_entries)
        .method("objectsPassingTest:", |context: &Context, this: Id, block: Id| {
            filter_entries(context, this, 0, block)
        })
        .method("objectsWithOptions:passingTest:", filter_entries);
    for (selector, family) in [
        ("setByAddingObjectsFromSet:", Family::Set),
        ("setByAddingObjectsFromArray:", Family::Array),
    ] {
        class.method(selector, move |context: &Context, this: Id, other: Id| {
            return_union(context, this, list_argument(context, other, family)?)
        });
    }
    library
        .category("NSMutableSet")
        .method("removeObject:", |context: &Context, this: Id, object: Id| {
            remove_key(context, this, require_object(context, object, "object")?)
        })
        .method("setSet:", |context: &Context, this: Id, other: Id| {
            let objects = list_argument(context, other, Family::Set)?;
            with_retained(context, &objects, &|| {
                remove_all(context, this)?;
                add_elements(context, this, &objects)
            })
        });
    library.category("NSCountedSet").method(
        "countForObject:",
        |context: &Context, this: Id, object: Id| {
            Ok(entries::find(context, this, object)?.map_or(0, |entry| entry.weight))
        },
    );
    define_shared_methods(library);
    define_algebra(library);
    define_views(library);
}

fn define_shared_methods(library: &mut Library) {
    for family in [Family::Array, Family::Set, Family::OrderedSet] {
        library
            .category(family.get_class_name(false))
            .method(
                "makeObjectsPerformSelector:",
                |context: &Context, this: Id, selector: Selector| {
                    send_to_elements(context, this, selector, &[])
                },
            )
            .method(
                "makeObjectsPerformSelector:withObject:",
                |context: &Context, this: Id, selector: Selector, object: Id| {
                    send_to_elements(context, this, selector, &[object.0])
                },
            )
            .method("setValue:forKey:", |context: &Context, this: Id, value: Id, key: Id| {
                send_to_elements(
                    context,
                    this,
                    context.get_selector("setValue:forKey:"),
                    &[value.0, key.0],
                )
            })
            .method("valueForKey:", collect_values);
        library
            .category(family.get_class_name(true))
            .method("addObject:", |context: &Context, this: Id, object: Id| {
                add_elements(context, this, &[object])
            })
            .method("addObjectsFromArray:", |context: &Context, this: Id, array: Id| {
                add_elements(context, this, &list_argument(context, array, Family::Array)?)
            })
            .method("removeAllObjects", remove_all);
    }
}

fn define_algebra(library: &mut Library) {
    let with_sets = ["intersectsSet:", "isSubsetOfSet:", "unionSet:", "minusSet:", "intersectSet:"];
    let operations = [
        (Family::Set, Family::Set, with_sets),
        (Family::OrderedSet, Family::Set, with_sets),
        (
            Family::OrderedSet,
            Family::OrderedSet,
            [
                "intersectsOrderedSet:",
                "isSubsetOfOrderedSet:",
                "unionOrderedSet:",
                "minusOrderedSet:",
                "intersectOrderedSet:",
            ],
        ),
        (
            Family::HashTable,
            Family::HashTable,
            [
                "intersectsHashTable:",
                "isSubsetOfHashTable:",
                "unionHashTable:",
                "minusHashTable:",
                "intersectHashTable:",
            ],
        ),
    ];
    for (family, operand, [intersects, is_subset, union, minus, intersect]) in operations {
        let mut class = library.category(family.get_class_name(false));
        // A set intersects if some member is shared, and is a subset unless some member is not.
        for (selector, is_shared) in [(intersects, true), (is_subset, false)] {
            class.method(selector, move |context: &Context, this: Id, other: Id| {
                check_family(context, other, operand)?;
                let members = list_elements(context, this)?;
                let found =
                    find_position(&members, is_shared, |it| contains_member(context, other, it))?;
                Ok(found.is_some() == is_shared)
            });
        }
        library
            .category(family.get_class_name(true))
            .method(union, move |context: &Context, this: Id, other: Id| {
                add_elements(context, this, &list_argument(context, other, operand)?)
            })
            .method(minus, move |context: &Context, this: Id, other: Id| {
                remove_keys(context, this, &list_argument(context, other, operand)?)
            })
            .method(intersect, move |context: &Context, this: Id, other: Id| {
                check_family(context, other, operand)?;
                let mut removed = Vec::new();
                for member in list_elements(context, this)? {
                    removed.extend((!contains_member(context, other, member)?).then_some(member));
                }
                remove_keys(context, this, &removed)
            });
    }
}

fn define_views(library: &mut Library) {
    let views = [
        ("array", ARRAY_VIEW, ["count", "objectAtIndex:"]),
        ("set", SET_VIEW, ["count", "objectEnumerator"]),
    ];
    for (getter, class, selectors) in views {
        library.category("NSOrderedSet").method(getter, move |context: &Context, this: Id| {
            let (view, viewed) = (context.create_library_instance(class)?, context.retain(this)?);
            context.write(view, Sharing::Immutable, |it| *it = Viewed(viewed))?;
            context.autorelease(view)
        });
        for selector in selectors {
            library.category(class).method(
                selector,
                move |context: &Context, this: Id, arguments: Words| {
                    context.send::<u64>(get_viewed(context, this)?, selector, arguments)
                },
            );
        }
    }
    library.category(SET_VIEW).method("member:", |context: &Context, this: Id, object: Id| {
        look_up(context, get_viewed(context, this)?, object)
    });
    library.category("NSOrderedSet").method("reversedOrderedSet", |context: &Context, this: Id| {
        let reversed: Vec<_> = list_elements(context, this)?.into_iter().rev().collect();
        return_collection(context, Family::OrderedSet, &reversed)
    });
}

fn get_viewed(context: &Context, view: Id) -> Run<Id> {
    context.read(view, Sharing::Immutable, |it: &Viewed| it.0)
}

fn get_any_member(context: &Context, this: Id) -> Run<Id> {
    let member = match get_kind(context, this)?.is_custom
        || entries::get_policies(context, this)[0].is_weak()
    {
        true => list_elements(context, this)?.first().copied(),
        false => find_element(context, this, &|_| 0)?.1,
    };
    Ok(member.unwrap_or_default())
}

fn return_union(context: &Context, this: Id, added: Vec<Id>) -> Run<Id> {
    return_collection(context, Family::Set, &[list_elements(context, this)?, added].concat())
}

/// The receivers may remove themselves and each other, so a mutable collection's are retained.
fn send_to_elements(context: &Context, this: Id, selector: Selector, arguments: &[u64]) -> Run {
    let (is_mutable, elements) =
        (get_kind(context, this)?.is_mutable, list_elements(context, this)?);
    with_retained(context, if is_mutable { &elements } else { &[] }, &|| {
        elements
            .iter()
            .try_for_each(|&it| context.send_selector(it, selector, Words::from_slice(arguments)))
    })
}

/// `valueForKey:`. An array has `NSNull` for a nil value, and a set omits it.
fn collect_values(context: &Context, this: Id, key: Id) -> Run<Id> {
    if let Some(value) = find_operator_value(context, key)? {
        return Ok(value);
    }
    let (family, mut values) = (get_kind(context, this)?.family, Vec::new());
    for element in list_elements(context, this)? {
        match context.send(element, "valueForKey:", key)? {
            Id::NIL if family != Family::Array => {}
            Id::NIL => {
                values.push(context.send(context.get_library_class("NSNull"), "null", ())?)
            }
            value => values.push(value),
        }
    }
    return_collection(context, family, &values)
}
