//! Output to the two standard streams, and the `sprintf` family.

use archeck_base::FindingKind;
use archeck_llvm::{Context, Id, Library, Pointer, Variable, Variadic};
use archeck_objc::Run;
use archeck_objc::frames::write_output;

use super::allocation::allocate_string;
use super::errno::{describe_error, get_errno};
use super::strings::write_truncated;
use crate::format::format_bytes;

const STANDARD_OUTPUT: u32 = 1;
const STANDARD_ERROR: u32 = 2;
/// The variable and the singleton of each stream, by its file descriptor.
const STREAMS: [(&str, &str); 3] =
    [("__stdinp", "stdin"), ("__stdoutp", "stdout"), ("__stderrp", "stderr")];

/// Takes the arguments that precede a format, and the formatted text.
type Sink = fn(&Context, &[u64], &[u8]) -> Run;

pub fn define(library: &mut Library) {
    for (variable, name) in STREAMS {
        library.singleton(name, "NSObject").variable(variable, Variable::Singleton(name));
    }
    define_formatted(library);
    for name in ["putc", "fputc"] {
        library.function(name, |context: &Context, byte: u8, stream: Id| {
            write_stream(context, stream, &[byte]).map(|()| i32::from(byte))
        });
    }
    library
        .function("putchar", |context: &Context, byte: u8| {
            write(context, STANDARD_OUTPUT, &[byte]).map(|()| i32::from(byte))
        })
        .function("puts", |context: &Context, text: Pointer| {
            let line = [&context.read_c_string(text)?[..], b"\n"].concat();
            write(context, STANDARD_OUTPUT, &line).map(|()| i32::from(b'\n'))
        })
        .function("fputs", |context: &Context, text: Pointer, stream: Id| {
            let text = context.read_c_string(text)?;
            write_stream(context, stream, &text).map(|()| text.len() as i32)
        })
        .function(
            "fwrite",
            |context: &Context, data: Pointer, size: u64, count: u64, stream: Id| {
                let bytes = context.read_bytes(data, size.saturating_mul(count))?;
                write_stream(context, stream, &bytes).map(|()| if size == 0 { 0 } else { count })
            },
        )
        .function("write", |context: &Context, descriptor: u32, data: Pointer, length: u64| {
            write(context, descriptor, &context.read_bytes(data, length)?).map(|()| length)
        })
        .function("perror", |context: &Context, prefix: Pointer| {
            let mut line = if prefix.is_null() { vec![] } else { context.read_c_string(prefix)? };
            line.extend(if line.is_empty() { "" } else { ": " }.bytes());
            line.extend(describe_error(context, get_errno(context)?)?.bytes().chain(*b"\n"));
            write(context, STANDARD_ERROR, &line)
        })
        .function("fileno", get_descriptor)
        // The streams have no buffers, so flushing them and choosing a mode change nothing.
        .function("fflush", |context: &Context, stream: Id| match stream {
            Id::NIL => Ok(0),
            _ => get_descriptor(context, stream).map(|_| 0),
        });
    for name in ["setbuf", "setvbuf", "ferror"] {
        library.function(name, |context: &Context, stream: Id| {
            get_descriptor(context, stream).map(|_| 0)
        });
    }
}

fn define_formatted(library: &mut Library) {
    // Each function, its `va_list` form, and the index of its format.
    let functions: [(&str, &str, usize, Sink); 6] = [
        ("printf", "vprintf", 0, |context, _, text| write(context, STANDARD_OUTPUT, text)),
        ("fprintf", "vfprintf", 1, |context, words, text| {
            write_stream(context, Id(words[0]), text)
        }),
        ("dprintf", "vdprintf", 1, |context, words, text| write(context, words[0] as u32, text)),
        ("sprintf", "vsprintf", 1, |context, words, text| {
            write_truncated(context, Pointer(words[0]), u64::MAX, text)
        }),
        ("snprintf", "vsnprintf", 2, |context, words, text| {
            write_truncated(context, Pointer(words[0]), words[1], text)
        }),
        ("asprintf", "vasprintf", 1, |context, words, text| {
            context.store(Pointer(words[0]), allocate_string(context, text)?.0)
        }),
    ];
    for (name, list_name, format_index, sink) in functions {
        for (name, takes_list) in [(name, false), (list_name, true)] {
            library.function(name, move |context: &Context, mut arguments: Variadic| {
                let words = (0..=format_index).map(|_| arguments.take_next(context));
                let words = words.collect::<Run<Vec<u64>>>()?;
                if takes_list {
                    arguments = Variadic::from_list(arguments.take_next(context)?);
                }
                let format = context.read_c_string(Pointer(words[format_index]))?;
                let text = format_bytes(context, &format, &mut arguments, false)?;
                sink(context, &words, &text).map(|()| text.len() as i32)
            });
        }
    }
}

fn get_descriptor(context: &Context, stream: Id) -> Run<u32> {
    let index = STREAMS.iter().position(|it| context.get_singleton(it.1) == stream);
    index.map(|index| index as u32).ok_or_else(|| match stream {
        Id::NIL => context.report_fault(FindingKind::NullDereference, "a null `FILE *` is used"),
        Id(bits) => context.report_fault(
            FindingKind::WildPointer,
            format!("{bits:#x} is used as a `FILE *`, and is no stream"),
        ),
    })
}

fn write_stream(context: &Context, stream: Id, bytes: &[u8]) -> Run {
    write(context, get_descriptor(context, stream)?, bytes)
}

fn write(context: &Context, descriptor: u32, bytes: &[u8]) -> Run {
    if !matches!(descriptor, STANDARD_OUTPUT | STANDARD_ERROR) {
        let name = format!("output to the file descriptor {}", descriptor as i32);
        return Err(context.report_unsupported(name));
    }
    write_output(context.host, descriptor == STANDARD_ERROR, bytes);
    Ok(())
}
