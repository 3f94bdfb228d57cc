//! `NSURL`, without base URLs or resources.

use archeck_llvm::{ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::memory::reserve_contents;

use super::character_sets::{is_allowed_in_path, is_allowed_in_url};
use super::methods::{
    compute_hash, define_equality, define_factory, define_immutable_copy, require_text,
    return_optional_string, run_initializer,
};
use super::paths::{
    append_extension, decode_percent, delete_last_component, encode_percent, has_valid_escapes,
    join_components, split_extension, trim_trailing_slashes,
};
use crate::text::{read_text, return_string};

#[derive(Clone, Default, PartialEq, Hash)]
struct Url(String);

impl Contents for Url {
    fn get_text(&self) -> Option<String> {
        Some(self.0.clone())
    }
}

/// The components of RFC 3986, still percent-encoded.
pub struct Parts<'a> {
    pub scheme: Option<&'a str>,
    pub authority: Option<&'a str>,
    pub path: &'a str,
    /// Where the path is in the URL.
    path_indexes: std::ops::Range<usize>,
    pub query: Option<&'a str>,
    pub fragment: Option<&'a str>,
}

pub fn is_valid_url(text: &str) -> bool {
    has_valid_escapes(text) && text.chars().all(|it| is_allowed_in_url(it, "/:;?@#%[]"))
}

pub fn split_optional(text: &str, delimiter: char) -> (&str, Option<&str>) {
    text.split_once(delimiter).map_or((text, None), |(head, tail)| (head, Some(tail)))
}

impl<'a> Parts<'a> {
    pub fn parse(url: &'a str) -> Self {
        let (rest, fragment) = split_optional(url, '#');
        let (head, query) = split_optional(rest, '?');
        let (scheme, rest) = match head.split_once(':').filter(|it| !it.0.contains('/')) {
            Some((scheme, rest)) => (Some(scheme), rest),
            None => (None, head),
        };
        let authority = rest.strip_prefix("//").map(|it| split_optional(it, '/').0);
        let path = &rest[authority.map_or(0, |it| it.len() + 2)..];
        let path_indexes = head.len() - path.len()..head.len();
        Self { scheme, authority, path, path_indexes, query, fragment }
    }

    pub fn get_credentials(&self) -> Option<(&'a str, Option<&'a str>)> {
        Some(split_optional(self.authority?.rsplit_once('@')?.0, ':'))
    }

    pub fn get_host_and_port(&self) -> Option<(&'a str, Option<&'a str>)> {
        let address = self.authority?.rsplit('@').next()?;
        Some(match address.strip_prefix('[').and_then(|it| it.split_once(']')) {
            Some((host, rest)) => (host, rest.strip_prefix(':')),
            None => split_optional(address, ':'),
        })
    }

    fn decode_path(&self) -> Option<String> {
        let is_opaque =
            self.scheme.is_some() && self.authority.is_none() && !self.path.starts_with('/');
        decode_percent(trim_trailing_slashes(self.path)).filter(|_| !is_opaque)
    }
}

pub fn define(library: &mut Library) {
    let class = &mut library.class("NSURL", Some("NSObject"));
    define_creation(class);
    define_components(class);
    define_derived_urls(class);
    define_immutable_copy(class);
    define_equality(class, "NSURL", None, |context, this, other| {
        Ok(read_url(context, this)? == read_url(context, other)?)
    });
    for selector in ["absoluteString", "relativeString", "description"] {
        class.method(selector, |context: &Context, this: Id| {
            return_string(context, &read_url(context, this)?)
        });
    }
    class
        .method("hash", |context: &Context, this: Id| {
            Ok(compute_hash(read_url(context, this)?.bytes()))
        })
        .method("absoluteURL", |_: &Context, this: Id| Ok(this))
        .method("baseURL", |_: &Context, _: Id| Ok(Id::NIL));
}

fn read_url(context: &Context, url: Id) -> Run<String> {
    context.read(url, Sharing::Immutable, |it: &Url| it.0.clone())
}

fn store_url(context: &Context, url: Id, text: String) -> Run<Id> {
    reserve_contents(context.host, text.len() as u64)?;
    context.write(url, Sharing::Immutable, |it| *it = Url(text)).map(|()| url)
}

fn encode_path(path: &str, is_directory: bool) -> String {
    let slash = if is_directory && !path.ends_with('/') { "/" } else { "" };
    encode_percent(path, &is_allowed_in_path) + slash
}

fn initialize_file_url(context: &Context, this: Id, path: Id, is_directory: bool) -> Run<Id> {
    run_initializer(context, this, || match require_text(context, path)? {
        path if path.is_empty() => Ok(Id::NIL),
        path if path.starts_with('/') => {
            store_url(context, this, format!("file://{}", encode_path(&path, is_directory)))
        }
        _ => Err(context.report_unsupported("a file URL with a relative path")),
    })
}

fn define_creation(class: &mut ClassBuilder) {
    define_factory::<Id>(class, "fileURLWithPath:", "initFileURLWithPath:");
    define_factory::<(Id, bool)>(
        class,
        "fileURLWithPath:isDirectory:",
        "initFileURLWithPath:isDirectory:",
    );
    class
        .class_method("URLWithString:", |context: &Context, class: Id, string: Id| {
            context.send::<Id>(class, "URLWithString:relativeToURL:", (string, Id::NIL))
        })
        .class_method(
            "URLWithString:relativeToURL:",
            |context: &Context, class: Id, string: Id, base: Id| match (string, base) {
                (Id::NIL, _) => Ok(Id::NIL),
                (_, Id::NIL) => {
                    let url = context.send(class, "alloc", ())?;
                    context.autorelease(context.send(url, "initWithString:", string)?)
                }
                _ => Err(context.report_unsupported("a URL with a base URL")),
            },
        )
        .class_method("fileURLWithPathComponents:", |context: &Context, class: Id, names: Id| {
            let path = return_string(context, &join_components(context, names)?)?;
            context.send::<Id>(class, "fileURLWithPath:", path)
        })
        .method("initWithString:", |context: &Context, this: Id, string: Id| {
            run_initializer(context, this, || {
                let text = require_text(context, string)?;
                if is_valid_url(&text) { store_url(context, this, text) } else { Ok(Id::NIL) }
            })
        })
        .method("initFileURLWithPath:", |context: &Context, this: Id, path: Id| {
            initialize_file_url(context, this, path, false)
        })
        .method("initFileURLWithPath:isDirectory:", initialize_file_url);
}

fn define_components(class: &mut ClassBuilder) {
    for (selector, get_part) in [
        ("scheme", (|it| it.scheme.map(Into::into)) as fn(&Parts) -> Option<String>),
        ("user", |it| decode_percent(it.get_credentials()?.0)),
        ("password", |it| it.get_credentials()?.1.map(Into::into)),
        ("host", |it| decode_percent(it.get_host_and_port()?.0).filter(|host| !host.is_empty())),
        ("path", |it| it.decode_path()),
        ("query", |it| it.query.map(Into::into)),
        ("fragment", |it| it.fragment.map(Into::into)),
    ] {
        class.method(selector, move |context: &Context, this: Id| {
            return_optional_string(context, get_part(&Parts::parse(&read_url(context, this)?)))
        });
    }
    for selector in ["pathComponents", "lastPathComponent", "pathExtension"] {
        class.method(selector, move |context: &Context, this: Id| {
            context.send::<Id>(context.send(this, "path", ())?, selector, ())
        });
    }
    class
        .method("fileSystemRepresentation", |context: &Context, this: Id| {
            context.send::<Pointer>(context.send(this, "path", ())?, "UTF8String", ())
        })
        .method("isFileURL", |context: &Context, this: Id| {
            let url = read_url(context, this)?;
            Ok(Parts::parse(&url).scheme.is_some_and(|it| it.eq_ignore_ascii_case("file")))
        })
        .method("port", |context: &Context, this: Id| {
            let url = read_url(context, this)?;
            let port = Parts::parse(&url).get_host_and_port().and_then(|it| it.1?.parse().ok());
            port.map_or(Ok(Id::NIL), |port: i32| {
                context.send(context.get_library_class("NSNumber"), "numberWithInt:", port)
            })
        });
}

/// An autoreleased URL with the path that `convert` gives, or nil.
fn replace_path(context: &Context, url: Id, convert: &dyn Fn(&str) -> Option<String>) -> Run<Id> {
    let mut text = read_url(context, url)?;
    let Parts { path, path_indexes, .. } = Parts::parse(&text);
    let Some(path) = convert(path) else { return Ok(Id::NIL) };
    text.replace_range(path_indexes, &path);
    context.autorelease(store_url(context, context.create_library_instance("NSURL")?, text)?)
}

fn append_component(context: &Context, this: Id, name: Id, is_directory: bool) -> Run<Id> {
    let name = encode_path(&require_text(context, name)?, is_directory);
    let name = name.trim_start_matches('/');
    replace_path(context, this, &|path| Some(format!("{}/{name}", path.trim_end_matches('/'))))
}

fn define_derived_urls(class: &mut ClassBuilder) {
    fn get_slash(path: &str) -> &str {
        &path[trim_trailing_slashes(path).len()..]
    }
    class
        .method("URLByAppendingPathComponent:isDirectory:", append_component)
        .method("URLByAppendingPathComponent:", |context: &Context, this: Id, name: Id| {
            append_component(context, this, name, false)
        })
        .method("URLByAppendingPathExtension:", |context: &Context, this: Id, extension: Id| {
            let extension = encode_path(&read_text(context, extension)?, false);
            replace_path(context, this, &|path| {
                Some(append_extension(path, &extension)? + get_slash(path))
            })
        })
        .method("URLByDeletingPathExtension", |context: &Context, this: Id| {
            replace_path(context, this, &|it| Some([split_extension(it).0, get_slash(it)].concat()))
        })
        .method("URLByDeletingLastPathComponent", |context: &Context, this: Id| {
            replace_path(context, this, &|path| match delete_last_component(path).as_str() {
                "" => Some(if path.is_empty() { "" } else { "./" }.to_owned()),
                parent => Some(format!("{}/", parent.trim_end_matches('/'))),
            })
        });
}
