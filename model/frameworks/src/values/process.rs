//! `NSProcessInfo`, which describes a fixed device and never the host.

use archeck_llvm::{Context, Id, Library, Pointer};
use archeck_objc::{Run, clock};

use super::methods::return_strings;
use super::uuids::{format_uuid, generate_uuid};
use crate::c::process::{MEMORY_SIZE, PROCESS_ID, PROCESSOR_COUNT};
use crate::text::{encode_units, return_string};

const PROCESS_INFO: &str = "the process info";
pub const PROCESS_NAME: &str = "program";
/// The version of iOS that programs are compiled for.
const SYSTEM_VERSION: [i64; 3] = [13, 0, 0];

fn read_uptime(context: &Context) -> Run<f64> {
    Ok(clock::read_time(context.host)? as f64 / 1e9)
}

pub fn define(library: &mut Library) {
    library.function("CACurrentMediaTime", read_uptime);
    library.singleton(PROCESS_INFO, "NSProcessInfo");
    for (selector, text) in [
        ("processName", PROCESS_NAME),
        ("hostName", "localhost"),
        ("operatingSystemVersionString", "Version 13.0"),
    ] {
        let class = &mut library.literal(text).category("NSProcessInfo");
        class.method(selector, move |context: &Context, _: Id| Ok(context.get_literal(text)));
    }
    library
        .class("NSProcessInfo", Some("NSObject"))
        .class_method("processInfo", |context: &Context, _: Id| {
            Ok(context.get_singleton(PROCESS_INFO))
        })
        .method("environment", |context: &Context, _: Id| {
            context.send::<Id>(context.get_library_class("NSDictionary"), "dictionary", ())
        })
        .method("arguments", |context: &Context, _: Id| {
            return_strings(context, vec![encode_units(PROCESS_NAME)])
        })
        .method("processIdentifier", |_: &Context, _: Id| Ok(PROCESS_ID))
        .method("processorCount", |_: &Context, _: Id| Ok(PROCESSOR_COUNT))
        .method("activeProcessorCount", |_: &Context, _: Id| Ok(PROCESSOR_COUNT))
        .method("physicalMemory", |_: &Context, _: Id| Ok(MEMORY_SIZE))
        .method("isLowPowerModeEnabled", |_: &Context, _: Id| Ok(false))
        .method("systemUptime", |context: &Context, _: Id| read_uptime(context))
        .method("globallyUniqueString", |context: &Context, _: Id| {
            return_string(
                context,
                &format!("{}-{PROCESS_ID}", format_uuid(generate_uuid(context)?)),
            )
        })
        .method("operatingSystemVersion", |context: &Context, _: Id| {
            let bytes = SYSTEM_VERSION.map(i64::to_le_bytes);
            context.write_bytes(Pointer(context.result_address), bytes.as_flattened())
        })
        .method(
            "isOperatingSystemAtLeastVersion:",
            |context: &Context, _: Id, version: Pointer| {
                let load_field =
                    |index: u64| context.load(version.offset(8 * index)).map(|it| it as i64);
                Ok(SYSTEM_VERSION >= [load_field(0)?, load_field(1)?, load_field(2)?])
            },
        );
}
