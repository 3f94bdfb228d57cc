//! The collection operators of key paths, such as `@sum`.

use archeck_llvm::{Context, Id, Library};
use archeck_objc::Run;

use super::coding::{get_path_value, list_items};
use crate::exceptions::raise_invalid_argument;
use crate::text::{read_text, return_string};

pub fn define(library: &mut Library) {
    for name in ["NSArray", "NSSet", "NSOrderedSet"] {
        library.category(name).method(
            "valueForKeyPath:",
            move |context: &Context, this: Id, path: Id| match read_text(context, path)?
                .strip_prefix('@')
                .and_then(|it| it.split_once('.'))
            {
                Some(("count", _)) => {
                    context.send(this, "valueForKey:", return_string(context, "@count")?)
                }
                Some((operator, rest)) => apply_operator(
                    context,
                    this,
                    name == "NSSet",
                    operator,
                    return_string(context, rest)?,
                ),
                None => get_path_value(context, this, path),
            },
        );
    }
}

/// An autoreleased immutable collection of `items`.
fn return_collection(context: &Context, mutable_name: &str, items: &[Id]) -> Run<Id> {
    let collection =
        context.autorelease(context.send(context.get_library_class(mutable_name), "new", ())?)?;
    items.iter().try_for_each(|&it| context.send::<()>(collection, "addObject:", it))?;
    context.autorelease(context.send(collection, "copy", ())?)
}

fn apply_operator(
    context: &Context,
    collection: Id,
    is_set: bool,
    operator: &str,
    path: Id,
) -> Run<Id> {
    let items = list_items(context, collection)?;
    let (item_count, mut values) = (items.len(), Vec::new());
    for item in items {
        let value: Id = context.send(item, "valueForKeyPath:", path)?;
        match operator.ends_with("OfArrays") || operator.ends_with("OfSets") {
            true => values.extend(list_items(context, value)?),
            false => values.extend(Some(value).filter(|it| !it.is_nil())),
        }
    }
    match operator {
        "avg" if item_count == 0 => Ok(Id::NIL),
        "sum" | "avg" => {
            let sum = values
                .iter()
                .try_fold(0.0, |sum, &it| Ok(sum + context.send::<f64>(it, "doubleValue", ())?))?;
            let result = if operator == "sum" { sum } else { sum / item_count as f64 };
            context.send(context.get_library_class("NSNumber"), "numberWithDouble:", result)
        }
        "min" | "max" => values.into_iter().try_fold(Id::NIL, |extreme, value| {
            let replacing_order = if operator == "min" { 1 } else { -1 };
            let is_replaced = extreme.is_nil()
                || context.send::<i64>(extreme, "compare:", value)? == replacing_order;
            Ok(if is_replaced { value } else { extreme })
        }),
        "unionOfObjects" | "unionOfArrays" | "unionOfSets" if !is_set => {
            return_collection(context, "NSMutableArray", &values)
        }
        "distinctUnionOfObjects" | "distinctUnionOfArrays" | "distinctUnionOfSets" => {
            let set = return_collection(context, "NSMutableSet", &values)?;
            if is_set { Ok(set) } else { context.send(set, "allObjects", ()) }
        }
        _ => {
            let reason = format!(
                "{} does not implement the operator `@{operator}`",
                context.get_label(collection)
            );
            Err(raise_invalid_argument(context, reason))
        }
    }
}
