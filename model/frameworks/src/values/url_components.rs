//! `NSURLComponents` and `NSURLQueryItem`.

use archeck_llvm::{ClassBuilder, Context, Id, Library, Pointer};
use archeck_objc::contents::{Contents, Sharing};
use archeck_objc::memory::reserve_contents;
use archeck_objc::{Exit, Run};

use super::character_sets::is_allowed_in_url;
use super::methods::{
    compute_hash, define_equality, define_factory, define_immutable_copy, raise_in_method,
    require_text, return_array, return_optional_string, run_initializer,
};
use super::paths::{decode_percent, encode_percent, has_valid_escapes};
use super::urls::{Parts, is_valid_url, split_optional};
use crate::concurrency::properties::list_items;
use crate::text::{read_text, return_string};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Scheme,
    User,
    Password,
    Host,
    Port,
    Path,
    Query,
    Fragment,
}

/// Each field that has percent-encoding, with its decoded and its encoded accessors.
const ACCESSORS: [(Field, [&str; 4]); 6] = [
    (Field::User, ["user", "setUser:", "percentEncodedUser", "setPercentEncodedUser:"]),
    (
        Field::Password,
        ["password", "setPassword:", "percentEncodedPassword", "setPercentEncodedPassword:"],
    ),
    (Field::Host, ["host", "setHost:", "percentEncodedHost", "setPercentEncodedHost:"]),
    (Field::Path, ["path", "setPath:", "percentEncodedPath", "setPercentEncodedPath:"]),
    (Field::Query, ["query", "setQuery:", "percentEncodedQuery", "setPercentEncodedQuery:"]),
    (
        Field::Fragment,
        ["fragment", "setFragment:", "percentEncodedFragment", "setPercentEncodedFragment:"],
    ),
];

impl Field {
    /// The delimiters that `text` may contain unencoded.
    fn get_delimiters(self, text: &str) -> &'static str {
        match self {
            Self::Host if text.starts_with('[') && text.ends_with(']') => ":[]",
            Self::Path => "/:;@",
            Self::Query | Self::Fragment => "/:;?@",
            _ => ";",
        }
    }

    fn encode(self, text: &str) -> String {
        let delimiters = if self == Self::Path { "/:@" } else { self.get_delimiters(text) };
        encode_percent(text, &|it| is_allowed_in_url(it, delimiters))
    }

    fn is_valid(self, text: &str) -> bool {
        let delimiters = self.get_delimiters(text);
        match self {
            Self::Scheme => {
                text.starts_with(|it: char| it.is_ascii_alphabetic())
                    && text.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it))
            }
            Self::Port => text.bytes().all(|it| it.is_ascii_digit()),
            _ => {
                has_valid_escapes(text)
                    && text.chars().all(|it| it == '%' || is_allowed_in_url(it, delimiters))
            }
        }
    }
}

/// The percent-encoded text of each [`Field`]. An empty path is `None`.
#[derive(Clone, Default, PartialEq, Hash)]
struct Components([Option<String>; 8]);

impl Contents for Components {}

impl Components {
    /// `None` if a field of `url` is not valid by RFC 3986.
    fn parse(url: &str) -> Option<Self> {
        let parts = Parts::parse(url);
        let (user, password) = parts.get_credentials().unzip();
        let (host, port) = parts.get_host_and_port().unzip();
        let is_ipv6 = parts.authority.is_some_and(|it| it.contains('['));
        let host = host.map(|it| if is_ipv6 { format!("[{it}]") } else { it.to_owned() });
        let fields = [
            (Field::Scheme, parts.scheme),
            (Field::User, user),
            (Field::Password, password.flatten()),
            (Field::Host, host.as_deref()),
            (Field::Port, port.flatten()),
            (Field::Path, Some(parts.path).filter(|it| !it.is_empty())),
            (Field::Query, parts.query),
            (Field::Fragment, parts.fragment),
        ];
        let is_valid = fields.iter().all(|(field, text)| text.is_none_or(|it| field.is_valid(it)));
        is_valid.then(|| Self(fields.map(|it| it.1.map(Into::into))))
    }

    /// The URL, unless the path would be parsed as part of the authority.
    fn format_url(&self) -> Option<String> {
        let [scheme, user, password, host, port, path, query, fragment] = &self.0;
        let delimit = |prefix: &str, text: &Option<String>, suffix: &str| {
            text.as_ref().map_or_else(String::new, |it| [prefix, it, suffix].concat())
        };
        let mut path = path.clone().unwrap_or_default();
        let mut url = delimit("", scheme, ":");
        if [user, password, host, port].iter().any(|it| it.is_some()) {
            if !path.is_empty() && !path.starts_with('/') {
                return None;
            }
            let separator = if user.is_some() || password.is_some() { "@" } else { "" };
            let credentials = delimit("//", user, "") + &delimit(":", password, "");
            url += if user.is_some() { "" } else { "//" };
            url += &(credentials + separator + &delimit("", host, "") + &delimit(":", port, ""));
        } else if path.starts_with("//") {
            return None;
        } else if scheme.is_none() {
            // A colon in the first segment would end a scheme.
            let (segment, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
            path = segment.replace(':', "%3A") + rest;
        }
        Some(url + &path + &delimit("?", query, "") + &delimit("#", fragment, ""))
    }
}

#[derive(Clone, Default, PartialEq, Hash)]
struct QueryItem {
    name: String,
    value: Option<String>,
}

impl Contents for QueryItem {}

pub fn define(library: &mut Library) {
    define_query_item(&mut library.class("NSURLQueryItem", Some("NSObject")));
    let class = &mut library.class("NSURLComponents", Some("NSObject"));
    define_conversions(class);
    define_fields(class);
    define_query_items(class, "queryItems", "setQueryItems:", false);
    define_query_items(class, "percentEncodedQueryItems", "setPercentEncodedQueryItems:", true);
}

fn read_components(context: &Context, this: Id) -> Run<Components> {
    context.read(this, Sharing::Unsynchronized, Components::clone)
}

fn store_components(context: &Context, this: Id, components: Components) -> Run<Id> {
    reserve_contents(context.host, components.0.iter().flatten().map(|it| it.len() as u64).sum())?;
    context.write(this, Sharing::Unsynchronized, |it| *it = components).map(|()| this)
}

fn read_field(context: &Context, this: Id, field: Field) -> Run<Option<String>> {
    let text = read_components(context, this)?.0[field as usize].take();
    Ok(text.or_else(|| (field == Field::Path).then(String::new)))
}

fn raise_invalid_text(context: &Context, text: &str) -> Exit {
    let reason = format!("`{text}` is not valid in this component of a URL");
    raise_in_method(context, "NSInvalidArgumentException", &reason)
}

fn write_field(context: &Context, this: Id, field: Field, text: Option<String>) -> Run {
    let text = text.filter(|it| field != Field::Path || !it.is_empty());
    if let Some(text) = &text {
        if !field.is_valid(text) {
            return Err(raise_invalid_text(context, text));
        }
        reserve_contents(context.host, text.len() as u64)?;
    }
    context.write(this, Sharing::Unsynchronized, |it: &mut Components| it.0[field as usize] = text)
}

fn read_optional_text(context: &Context, string: Id) -> Run<Option<String>> {
    (!string.is_nil()).then(|| read_text(context, string)).transpose()
}

fn initialize_components(context: &Context, this: Id, string: Id) -> Run<Id> {
    run_initializer(context, this, || {
        let url = require_text(context, string)?;
        match Components::parse(&url) {
            _ if !is_valid_url(&url) => Ok(Id::NIL),
            Some(components) => store_components(context, this, components),
            // The result depends on the version of Foundation.
            None => {
                Err(context.report_unsupported("the components of a URL that violates RFC 3986"))
            }
        }
    })
}

fn define_conversions(class: &mut ClassBuilder) {
    let url_initializer = "initWithURL:resolvingAgainstBaseURL:";
    define_factory::<Id>(class, "componentsWithString:", "initWithString:");
    define_factory::<(Id, bool)>(
        class,
        "componentsWithURL:resolvingAgainstBaseURL:",
        url_initializer,
    );
    define_equality(class, "NSURLComponents", None, |context, this, other| {
        Ok(read_components(context, this)? == read_components(context, other)?)
    });
    class
        .protocol("NSCopying")
        .method("initWithString:", initialize_components)
        .method(url_initializer, |context: &Context, this: Id, url: Id, resolves: bool| {
            let selector = if resolves { "absoluteString" } else { "relativeString" };
            initialize_components(context, this, context.send(url, selector, ())?)
        })
        .method("copyWithZone:", |context: &Context, this: Id, _: Pointer| {
            let components = read_components(context, this)?;
            store_components(
                context,
                context.create_library_instance("NSURLComponents")?,
                components,
            )
        })
        .method("hash", |context: &Context, this: Id| {
            let fields = read_components(context, this)?.0;
            Ok(compute_hash(fields.iter().flatten().flat_map(|it| it.bytes())))
        })
        .method("string", |context: &Context, this: Id| {
            return_optional_string(context, read_components(context, this)?.format_url())
        })
        .method("URL", |context: &Context, this: Id| {
            let string: Id = context.send(this, "string", ())?;
            context.send::<Id>(context.get_library_class("NSURL"), "URLWithString:", string)
        });
}

fn define_encoded_field(
    class: &mut ClassBuilder,
    field: Field,
    getter: &'static str,
    setter: &'static str,
) {
    class
        .method(getter, move |context: &Context, this: Id| {
            return_optional_string(context, read_field(context, this, field)?)
        })
        .method(setter, move |context: &Context, this: Id, string: Id| {
            write_field(context, this, field, read_optional_text(context, string)?)
        });
}

fn define_fields(class: &mut ClassBuilder) {
    define_encoded_field(class, Field::Scheme, "scheme", "setScheme:");
    for (field, [getter, setter, encoded_getter, encoded_setter]) in ACCESSORS {
        define_encoded_field(class, field, encoded_getter, encoded_setter);
        class
            .method(getter, move |context: &Context, this: Id| {
                let text = read_field(context, this, field)?;
                return_optional_string(context, text.and_then(|it| decode_percent(&it)))
            })
            .method(setter, move |context: &Context, this: Id, string: Id| {
                let text = read_optional_text(context, string)?;
                write_field(context, this, field, text.map(|it| field.encode(&it)))
            });
    }
    class
        .method("port", |context: &Context, this: Id| {
            let port = read_field(context, this, Field::Port)?.and_then(|it| it.parse().ok());
            port.map_or(Ok(Id::NIL), |port: i64| {
                context.send(context.get_library_class("NSNumber"), "numberWithInteger:", port)
            })
        })
        .method("setPort:", |context: &Context, this: Id, number: Id| {
            let port: i64 = context.send(number, "integerValue", ())?;
            write_field(context, this, Field::Port, (!number.is_nil()).then(|| port.to_string()))
        });
}

fn define_query_items(
    class: &mut ClassBuilder,
    getter: &'static str,
    setter: &'static str,
    is_encoded: bool,
) {
    class.method(getter, move |context: &Context, this: Id| {
        let Some(query) = read_field(context, this, Field::Query)? else { return Ok(Id::NIL) };
        let decode =
            |text: &str| if is_encoded { Some(text.to_owned()) } else { decode_percent(text) };
        let items = query.split('&').filter(|_| !query.is_empty()).map(|pair| {
            let (name, value) = split_optional(pair, '=');
            let item =
                QueryItem { name: decode(name).unwrap_or_default(), value: value.and_then(decode) };
            let this = context.create_library_instance("NSURLQueryItem")?;
            context.autorelease(store_item(context, this, item)?)
        });
        return_array(context, &items.collect::<Run<Vec<_>>>()?)
    });
    class.method(setter, move |context: &Context, this: Id, items: Id| {
        let encode = |text: String, separators: &[char]| match is_encoded {
            true if text.contains(separators) => Err(raise_invalid_text(context, &text)),
            true => Ok(text),
            false => Ok(Field::Query.encode(&text).replace('&', "%26").replace('=', "%3D")),
        };
        let pairs = list_items(context, items)?.into_iter().map(|item| {
            let name = encode(read_text(context, context.send(item, "name", ())?)?, &['&', '='])?;
            match read_optional_text(context, context.send(item, "value", ())?)? {
                Some(value) => Ok(format!("{name}={}", encode(value, &['&'])?)),
                None => Ok(name),
            }
        });
        let query = pairs.collect::<Run<Vec<_>>>()?.join("&");
        write_field(context, this, Field::Query, (!items.is_nil()).then_some(query))
    });
}

fn read_item(context: &Context, this: Id) -> Run<QueryItem> {
    context.read(this, Sharing::Immutable, QueryItem::clone)
}

fn store_item(context: &Context, this: Id, item: QueryItem) -> Run<Id> {
    let length = item.name.len() + item.value.as_ref().map_or(0, String::len);
    reserve_contents(context.host, length as u64)?;
    context.write(this, Sharing::Immutable, |it| *it = item).map(|()| this)
}

fn define_query_item(class: &mut ClassBuilder) {
    define_factory::<(Id, Id)>(class, "queryItemWithName:value:", "initWithName:value:");
    define_immutable_copy(class);
    define_equality(class, "NSURLQueryItem", None, |context, this, other| {
        Ok(read_item(context, this)? == read_item(context, other)?)
    });
    class
        .method("initWithName:value:", |context: &Context, this: Id, name: Id, value: Id| {
            let (name, value) = (read_text(context, name)?, read_optional_text(context, value)?);
            store_item(context, this, QueryItem { name, value })
        })
        .method("name", |context: &Context, this: Id| {
            return_string(context, &read_item(context, this)?.name)
        })
        .method("value", |context: &Context, this: Id| {
            return_optional_string(context, read_item(context, this)?.value)
        })
        .method("hash", |context: &Context, this: Id| {
            Ok(compute_hash(read_item(context, this)?.name.bytes()))
        });
}
