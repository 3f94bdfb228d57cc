//! The headers that replace Apple's SDK, and the methods that they declare.

use std::collections::HashMap;
use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

static INCLUDE_DIRECTORY: Dir = include_dir!("$CARGO_MANIFEST_DIR/include");

/// Each line is a header, followed by the paths that only include it.
const ALIAS_LIST: &str = include_str!("../header-aliases.txt");

/// The path and the text of each alias.
static ALIASES: LazyLock<Vec<(&str, String)>> = LazyLock::new(|| {
    ALIAS_LIST
        .lines()
        .filter_map(|line| line.split_once(": "))
        .flat_map(|(header, aliases)| {
            aliases.split_whitespace().map(move |alias| (alias, format!("#include <{header}>\n")))
        })
        .collect()
});

static DECLARATIONS: LazyLock<Declarations> =
    LazyLock::new(|| Declarations::scan(iter_headers().flat_map(|(_, text)| text.lines())));

/// Returns the relative path and the text of every header, aliases included.
pub fn iter_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut headers = Vec::new();
    let mut directories = vec![&INCLUDE_DIRECTORY];
    while let Some(directory) = directories.pop() {
        directories.extend(directory.dirs());
        headers.extend(
            directory
                .files()
                .filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?))),
        );
    }
    let aliases = ALIASES.iter().map(|(path, text)| (*path, text.as_str()));
    headers.into_iter().chain(aliases)
}

/// Returns whether the headers declare `selector`, as a method or a property accessor, in `class`,
/// its categories or the protocols that it adopts. Superclasses are not searched.
pub fn is_declared(class: &str, selector: &str, is_class_method: bool) -> bool {
    DECLARATIONS.contains(Owner::Class(class), selector, is_class_method)
}

/// Returns whether any class or protocol in the headers has `selector`.
pub fn is_selector_declared(selector: &str) -> bool {
    DECLARATIONS.0.values().flat_map(|members| &members.methods).any(|(name, _)| name == selector)
}

/// Returns whether the headers have an `@interface` for `class`.
pub fn is_class_declared(class: &str) -> bool {
    DECLARATIONS.0.contains_key(&Owner::Class(class))
}

/// Returns whether the headers have a `@protocol` for `protocol`.
pub fn is_protocol_declared(protocol: &str) -> bool {
    DECLARATIONS.0.contains_key(&Owner::Protocol(protocol))
}

/// Returns whether `class` adopts `protocol`, directly or through another protocol.
pub fn is_adopted(class: &str, protocol: &str) -> bool {
    DECLARATIONS.adopts(Owner::Class(class), protocol)
}

/// Classes and protocols have separate namespaces: `NSObject` is both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner<'a> {
    Class(&'a str),
    Protocol(&'a str),
}

#[derive(Default)]
struct Members<'a> {
    protocols: Vec<&'a str>,
    /// Each selector, and whether it is a class method.
    methods: Vec<(String, bool)>,
}

struct Declarations<'a>(HashMap<Owner<'a>, Members<'a>>);

impl<'a> Declarations<'a> {
    /// Scans `lines`, in which each declaration fills one line and is not indented.
    fn scan(mut lines: impl Iterator<Item = &'a str>) -> Self {
        let mut owners = HashMap::<_, Members>::new();
        while let Some(line) = lines.next() {
            let Some((owner, protocols)) = parse_heading(line) else {
                continue;
            };
            let members = owners.entry(owner).or_default();
            members.protocols.extend(protocols);
            for line in lines.by_ref().take_while(|line| !line.starts_with("@end")) {
                if let Some(property) = line.strip_prefix("@property") {
                    members.methods.extend(parse_accessors(property));
                } else if let Some(method) = line.strip_prefix(['-', '+']) {
                    let is_class_method = line.starts_with('+');
                    members.methods.push((parse_selector(method), is_class_method));
                }
            }
        }
        Self(owners)
    }

    fn adopts(&self, owner: Owner, protocol: &str) -> bool {
        let mut adopted = self.0.get(&owner).into_iter().flat_map(|members| &members.protocols);
        adopted.any(|&name| name == protocol || self.adopts(Owner::Protocol(name), protocol))
    }

    fn contains(&self, owner: Owner, selector: &str, is_class_method: bool) -> bool {
        self.0.get(&owner).is_some_and(|members| {
            let mut methods = members.methods.iter();
            methods.any(|(name, is_class)| name == selector && *is_class == is_class_method)
                || members.protocols.iter().any(|protocol| {
                    self.contains(Owner::Protocol(protocol), selector, is_class_method)
                })
        })
    }
}

fn iter_identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|identifier| !identifier.is_empty())
}

/// Parses the first line of an `@interface` or a `@protocol` into its owner and adopted protocols.
fn parse_heading(line: &str) -> Option<(Owner<'_>, impl Iterator<Item = &str>)> {
    let (keyword, rest) = line.split_once(' ')?;
    let name = iter_identifiers(rest).next()?;
    let owner = match keyword {
        "@interface" => Owner::Class(name),
        "@protocol" if !rest.ends_with(';') => Owner::Protocol(name),
        _ => return None,
    };
    // A space precedes a protocol list, and none precedes type parameters.
    let protocols = rest.split_once(" <").and_then(|(_, list)| list.split_once('>'));
    Some((owner, iter_identifiers(protocols.map_or("", |(list, _)| list))))
}

/// Parses a method declaration, without its leading `-` or `+`.
fn parse_selector(method: &str) -> String {
    let mut depth = 0;
    let mut words = method.to_owned();
    words.retain(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0 && character != ')'
    });
    if !words.contains(':') {
        return iter_identifiers(&words).take(1).collect();
    }
    words.split_whitespace().filter_map(|word| Some(&word[..=word.find(':')?])).collect()
}

/// Parses the text after `@property` into accessors, each with whether it is a class method.
fn parse_accessors(property: &str) -> impl Iterator<Item = (String, bool)> {
    let (attributes, declarator) =
        property.strip_prefix(" (").and_then(|rest| rest.split_once(')')).unwrap_or(("", property));
    // A block type among type arguments has no name, and a block or function pointer has its own.
    let declarator = declarator.rsplit(")>").next().unwrap_or(declarator);
    let name = match declarator.split_once("(^").or(declarator.split_once("(*")) {
        Some((_, rest)) => iter_identifiers(rest).next(),
        None => iter_identifiers(declarator).rfind(|word| !word.starts_with("NS_")),
    }
    .unwrap_or_default();
    let find_attribute = |prefix| {
        let mut attributes = attributes.split(',');
        attributes.find_map(|attribute| attribute.trim().strip_prefix(prefix))
    };
    let getter = find_attribute("getter=").unwrap_or(name).to_owned();
    let setter = find_attribute("readonly").is_none().then(|| {
        let (initial, rest) = name.split_at(1);
        format!("set{}{rest}:", initial.to_uppercase())
    });
    let is_class_method = find_attribute("class").is_some();
    std::iter::once(getter).chain(setter).map(move |selector| (selector, is_class_method))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn paths_are_unique_and_aliases_name_existing_headers() {
        let mut paths = HashSet::new();
        for (path, _) in iter_headers() {
            // The file system that receives them may be case-insensitive.
            assert!(paths.insert(path.to_lowercase()), "{path} is repeated");
        }
        assert!(paths.contains("foundation/nsarray.h"));
        for line in ALIAS_LIST.lines() {
            let (header, _) = line.split_once(": ").unwrap();
            assert!(INCLUDE_DIRECTORY.contains(header), "{header} is missing");
        }
    }

    #[test]
    fn every_member_follows_the_format_that_the_scan_expects() {
        for (path, text) in iter_headers() {
            for line in text.lines() {
                if ["- (", "+ (", "@property"].iter().any(|prefix| line.contains(prefix)) {
                    assert!(line.starts_with(['-', '+', '@']), "{path}: {line}");
                    assert!(line.ends_with(';'), "{path}: {line}");
                    assert!(!line.contains("setter="), "{path}: {line}");
                }
            }
        }
    }

    #[test]
    fn methods_match_by_whole_selector_and_kind() {
        assert!(is_declared("NSString", "stringWithFormat:", true));
        assert!(!is_declared("NSString", "stringWithFormat:", false));
        assert!(!is_declared("NSString", "stringWithFormat", true));
        assert!(is_declared("NSArray", "enumerateObjectsWithOptions:usingBlock:", false));
        assert!(is_declared("NSRunLoop", "getCFRunLoop", false));
        assert!(!is_declared("Unknown", "init", false));
    }

    #[test]
    fn properties_declare_their_accessors() {
        assert!(is_declared("NSOperationQueue", "isSuspended", false));
        assert!(is_declared("NSOperationQueue", "setSuspended:", false));
        assert!(!is_declared("NSOperationQueue", "suspended", false));
        assert!(is_declared("NSOperationQueue", "mainQueue", true));
        assert!(!is_declared("NSOperationQueue", "mainQueue", false));
        assert!(!is_declared("NSOperationQueue", "setOperationCount:", false));
        assert!(is_declared("NSOperation", "setCompletionBlock:", false));
        assert!(is_declared("NSPointerFunctions", "hashFunction", false));
        assert!(is_declared("NSBlockOperation", "executionBlocks", false));
        assert!(is_declared("NSString", "UTF8String", false));
    }

    #[test]
    fn categories_and_protocols_count_but_superclasses_do_not() {
        assert!(is_declared("NSObject", "valueForKey:", false));
        assert!(is_declared("NSDictionary", "fileSize", false));
        assert!(is_declared("NSArray", "encodeWithCoder:", false));
        assert!(is_declared("NSProxy", "retain", false));
        assert!(!is_declared("NSProxy", "init", false));
        assert!(!is_declared("NSMutableArray", "count", false));
        assert!(!is_declared("NSCache", "cache:willEvictObject:", false));
    }
}
