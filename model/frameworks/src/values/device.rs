//! The fixed device and app: `UIDevice`, `UIScreen`, the preferred languages and the main bundle.

use archeck_llvm::{Context, Id, Library, Variable};
use archeck_objc::Run;

use super::methods::return_strings;
use super::process::PROCESS_NAME;
use crate::text::{encode_units, read_text, return_string};

const BUNDLE_IDENTIFIER: &str = "org.example.program";
/// The main bundle's `Info.plist`.
const INFO_ENTRIES: [(&str, &str); 5] = [
    ("CFBundleExecutable", PROCESS_NAME),
    ("CFBundleIdentifier", BUNDLE_IDENTIFIER),
    ("CFBundleName", PROCESS_NAME),
    ("CFBundleShortVersionString", "1.0"),
    ("CFBundleVersion", "1"),
];

pub fn define(library: &mut Library) {
    for (class, selector, name) in [
        ("NSBundle", "mainBundle", "the main bundle"),
        ("UIDevice", "currentDevice", "the device"),
        ("UIScreen", "mainScreen", "the main screen"),
    ] {
        let class = &mut library.singleton(name, class).class(class, Some("NSObject"));
        class.class_method(selector, move |context: &Context, _: Id| {
            Ok(context.get_singleton(name))
        });
    }
    for (class, selector, text) in [
        ("NSBundle", "bundleIdentifier", BUNDLE_IDENTIFIER),
        ("UIDevice", "model", "iPhone"),
        ("UIDevice", "name", "iPhone"),
        ("UIDevice", "systemName", "iOS"),
        ("UIDevice", "systemVersion", "13.0"),
    ] {
        let class = &mut library.literal(text).category(class);
        class.method(selector, move |context: &Context, _: Id| Ok(context.get_literal(text)));
    }
    for (key, value) in INFO_ENTRIES {
        library.literal(key).literal(value);
    }
    for (name, key) in [
        ("kCFBundleExecutableKey", "CFBundleExecutable"),
        ("kCFBundleIdentifierKey", "CFBundleIdentifier"),
        ("kCFBundleNameKey", "CFBundleName"),
        ("kCFBundleVersionKey", "CFBundleVersion"),
    ] {
        library.variable(name, Variable::String(key));
    }
    library.category("UIDevice").method("userInterfaceIdiom", |_: &Context, _: Id| Ok(0i64));
    library.category("UIScreen").method("scale", |_: &Context, _: Id| Ok(3.0f64));
    library
        .class("NSLocale", Some("NSObject"))
        .class_method("preferredLanguages", |context: &Context, _: Id| {
            return_strings(context, vec![encode_units("en-US")])
        });
    library
        .category("NSBundle")
        .method("infoDictionary", get_info_dictionary)
        .method("objectForInfoDictionaryKey:", |context: &Context, this: Id, key: Id| {
            context.send::<Id>(get_info_dictionary(context, this)?, "objectForKey:", key)
        })
        // The bundle has no string tables.
        .method(
            "localizedStringForKey:value:table:",
            |context: &Context, _: Id, key: Id, value: Id| match read_text(context, value)?
                .is_empty()
            {
                false => context.retain_and_autorelease(value),
                true if key.is_nil() => return_string(context, ""),
                true => context.retain_and_autorelease(key),
            },
        );
}

fn get_info_dictionary(context: &Context, _: Id) -> Run<Id> {
    let entries: Id =
        context.send(context.get_library_class("NSMutableDictionary"), "dictionary", ())?;
    for (key, value) in INFO_ENTRIES {
        let arguments = (context.get_literal(value), context.get_literal(key));
        context.send::<()>(entries, "setObject:forKey:", arguments)?;
    }
    context.autorelease(context.send(entries, "copy", ())?)
}
