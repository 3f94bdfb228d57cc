//! `NSValue` and `NSNull`.

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Library, Pointer, Variable, Words};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, References, Sharing, Strength};
use archeck_objc::memory::reserve_contents;

use super::data::format_hexadecimal;
use super::methods::{
    compute_hash, create_c_string, define_equality, define_factory, define_immutable_copy,
    is_kind_of, raise_in_method, run_initializer,
};
use crate::text::return_string;
use crate::types::Range;

const NULL: &str = "[NSNull null]";

#[derive(Clone, Default, Hash)]
struct BoxedValue {
    bytes: Vec<u8>,
    /// Its type encoding.
    encoding: Pointer,
}

impl BoxedValue {
    fn list_words(&self) -> Vec<u64> {
        self.bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
    }
}

impl Contents for BoxedValue {
    fn visit_references(&self, references: &mut References<'_>) {
        references.add(Strength::Buffer, "objCType", self.encoding);
        for word in self.list_words() {
            references.add(Strength::Unowned, "value", Pointer(word));
        }
    }
}

/// Defines structs of `CGFloat`s, which are passed in registers.
macro_rules! define_geometry {
    ($($name:ident, $fields:ty, $encoding:literal;)*) => {$(
        struct $name($fields);

        impl Abi for $name {
            const ENCODING: &'static str = $encoding;

            fn take_words(words: &mut &[u64]) -> Self {
                Self(Abi::take_words(words))
            }

            fn push_words(self, words: &mut Words) {
                self.0.push_words(words);
            }
        }
    )*};
}

define_geometry! {
    Point, (f64, f64), "{CGPoint=dd}";
    Size, (f64, f64), "{CGSize=dd}";
    Vector, (f64, f64), "{CGVector=dd}";
    Rectangle, (f64, f64, f64, f64), "{CGRect={CGPoint=dd}{CGSize=dd}}";
}

pub fn define(library: &mut Library) {
    library.singleton(NULL, "NSNull").variable("kCFNull", Variable::Singleton(NULL));
    library.literal("<null>");
    let class = &mut library.class("NSNull", Some("NSObject"));
    define_immutable_copy(class);
    for selector in ["null", "alloc", "allocWithZone:"] {
        class.class_method(selector, |context: &Context, _: Id| Ok(context.get_singleton(NULL)));
    }
    class.method("description", |context: &Context, _: Id| Ok(context.get_literal("<null>")));

    let class = &mut library.class("NSValue", Some("NSObject"));
    define_immutable_copy(class);
    define_type::<Pointer>(class, "valueWithPointer:", "pointerValue", "^v");
    define_type::<Id>(class, "valueWithNonretainedObject:", "nonretainedObjectValue", "^v");
    define_type::<Range>(class, "valueWithRange:", "rangeValue", Range::ENCODING);
    define_type::<Point>(class, "valueWithCGPoint:", "CGPointValue", Point::ENCODING);
    define_type::<Size>(class, "valueWithCGSize:", "CGSizeValue", Size::ENCODING);
    define_type::<Vector>(class, "valueWithCGVector:", "CGVectorValue", Vector::ENCODING);
    define_type::<Rectangle>(class, "valueWithCGRect:", "CGRectValue", Rectangle::ENCODING);
    for factory in ["valueWithBytes:objCType:", "value:withObjCType:"] {
        define_factory::<(Pointer, Pointer)>(class, factory, "initWithBytes:objCType:");
    }
    define_equality(class, "NSValue", Some("isEqualToValue:"), |context, this, other| {
        let get_key = |value| {
            let value = read_value(context, value)?;
            Ok((value.bytes, context.read_c_string(value.encoding)?))
        };
        Ok(!is_kind_of(context, other, "NSNumber")? && get_key(this)? == get_key(other)?)
    });
    class
        .method(
            "initWithBytes:objCType:",
            |context: &Context, this: Id, address: Pointer, encoding: Pointer| {
                run_initializer(context, this, || {
                    let bytes = context.read_bytes(address, get_size(context, encoding)?)?;
                    store_value(context, this, bytes, &context.read_c_string(encoding)?)
                })
            },
        )
        .method("objCType", |context: &Context, this: Id| Ok(read_value(context, this)?.encoding))
        .method("getValue:", |context: &Context, this: Id, buffer: Pointer| {
            context.write_bytes(buffer, &read_value(context, this)?.bytes)
        })
        .method("getValue:size:", |context: &Context, this: Id, buffer: Pointer, size: u64| {
            check_size(context, size, get_size(context, context.send(this, "objCType", ())?)?)?;
            context.send::<()>(this, "getValue:", buffer)
        })
        .method("hash", |context: &Context, this: Id| {
            Ok(compute_hash(read_value(context, this)?.bytes))
        })
        .method("description", describe_value);
}

fn read_value(context: &Context, value: Id) -> Run<BoxedValue> {
    match context.read(value, Sharing::Immutable, BoxedValue::clone)? {
        BoxedValue { encoding: Pointer::NULL, .. } => {
            let label = context.get_label(value);
            Err(context.report_unsupported(format!("reading {label} as a plain `NSValue`")))
        }
        value => Ok(value),
    }
}

fn store_value(context: &Context, value: Id, bytes: Vec<u8>, encoding: &[u8]) -> Run<Id> {
    reserve_contents(context.host, bytes.len() as u64)?;
    let contents = BoxedValue { bytes, encoding: create_c_string(context, encoding)? };
    context.write(value, Sharing::Immutable, |it| *it = contents).map(|()| value)
}

/// The size of the type that the C string `encoding` describes.
fn get_size(context: &Context, encoding: Pointer) -> Run<u64> {
    let function = context.find_function("NSGetSizeAndAlignment");
    let function = function.ok_or_else(|| context.report_unsupported("`NSGetSizeAndAlignment`"))?;
    context.with_local(8, |size| {
        context.call::<Pointer>(function, (encoding, size, Pointer::NULL))?;
        context.load(size)
    })
}

fn check_size(context: &Context, size: u64, actual_size: u64) -> Run {
    if size == actual_size {
        return Ok(());
    }
    let reason = format!("Cannot get value with size {size}. The value has {actual_size} bytes");
    Err(raise_in_method(context, "NSInvalidArgumentException", &reason))
}

/// Defines the `factory` and the `accessor` of a type that consists of whole words.
fn define_type<T: Abi + 'static>(
    class: &mut ClassBuilder,
    factory: &'static str,
    accessor: &'static str,
    encoding: &'static str,
) {
    class
        .class_method(factory, move |context: &Context, class: Id, value: T| {
            let bytes = value.into_words().iter().flat_map(|word| word.to_le_bytes()).collect();
            let this = context.create_instance(class)?;
            context.autorelease(store_value(context, this, bytes, encoding.as_bytes())?)
        })
        .method(accessor, |context: &Context, this: Id| {
            let value = read_value(context, this)?;
            let size = 8 * T::take_words(&mut &[][..]).into_words().len();
            check_size(context, size as u64, value.bytes.len() as u64)?;
            Ok(T::take_words(&mut &value.list_words()[..]))
        });
}

fn describe_value(context: &Context, this: Id) -> Run<Id> {
    let value = read_value(context, this)?;
    let (encoding, words) = (context.read_c_string(value.encoding)?, value.list_words());
    let reals: Vec<_> = words.iter().map(|&word| f64::from_bits(word)).collect();
    let text = match (str::from_utf8(&encoding).unwrap_or(""), &reals[..]) {
        (Range::ENCODING, [_, _]) => format!("NSRange: {{{}, {}}}", words[0], words[1]),
        (Point::ENCODING, [x, y]) => format!("NSPoint: {{{x}, {y}}}"),
        (Size::ENCODING, [width, height]) => format!("NSSize: {{{width}, {height}}}"),
        (Rectangle::ENCODING, [x, y, width, height]) => {
            format!("NSRect: {{{{{x}, {y}}}, {{{width}, {height}}}}}")
        }
        _ => format_hexadecimal(&value.bytes),
    };
    return_string(context, &text)
}
