//! `NSNumber`.

use std::cmp::Ordering;

use archeck_llvm::{Abi, ClassBuilder, Context, Id, Library, Pointer, Variable};
use archeck_objc::Run;
use archeck_objc::contents::{Contents, Sharing};
use archeck_runtime::{NumberKind, Tagged};

use super::encodings::{UTF8, get_c_string};
use super::methods::{create_object, define_equality, require_object};
use crate::format::format_magnitude;
use crate::text::{has_library_storage, return_string};

/// The names of the singletons for false and true.
const BOOLEANS: [&str; 2] = ["@NO", "@YES"];

#[derive(Clone, Copy, Hash)]
pub enum Number {
    Boolean(bool),
    Integer(NumberKind, i128),
    /// The bits of a `double`, also for a `float`.
    Real(NumberKind, u64),
}

impl Default for Number {
    fn default() -> Self {
        Self::Integer(NumberKind::Int, 0)
    }
}

impl Contents for Number {
    fn get_text(&self) -> Option<String> {
        Some(self.format_value())
    }
}

impl Number {
    fn from_long(value: impl Into<i128>) -> Self {
        Self::Integer(NumberKind::Long, value.into())
    }

    fn from_double(value: f64) -> Self {
        Self::Real(NumberKind::Double, value.to_bits())
    }

    /// Truncates toward zero.
    fn to_integer(self) -> i128 {
        match self {
            Self::Boolean(value) => value.into(),
            Self::Integer(_, value) => value,
            Self::Real(_, bits) => f64::from_bits(bits) as i128,
        }
    }

    fn to_double(self) -> f64 {
        match self {
            Self::Real(_, bits) => f64::from_bits(bits),
            _ => self.to_integer() as f64,
        }
    }

    /// Converts as arm64 does: an integer wraps around, and a real number saturates.
    fn to_bits(self, is_signed: bool) -> u64 {
        match self {
            Self::Real(..) if is_signed || self.to_double() < 0.0 => self.to_double() as i64 as u64,
            Self::Real(..) => self.to_double() as u64,
            _ => self.to_integer() as u64,
        }
    }

    pub fn get_type(self) -> &'static str {
        match self {
            Self::Boolean(_) => "c",
            Self::Integer(_, value) if value > i64::MAX.into() => "Q",
            Self::Integer(kind, _) | Self::Real(kind, _) => TYPES[kind as usize],
        }
    }

    /// NaN is equal to itself, and less than every other number.
    pub fn compare(self, other: Self) -> Ordering {
        let (first, second) = (self.to_double(), other.to_double());
        let order = first.partial_cmp(&second).unwrap_or(second.is_nan().cmp(&first.is_nan()));
        order.then(self.to_integer().cmp(&other.to_integer()))
    }

    fn format_value(self) -> String {
        let (Self::Real(kind, _), value) = (self, self.to_double()) else {
            return self.to_integer().to_string();
        };
        if !value.is_finite() {
            return value.to_string().to_lowercase();
        }
        let precision = if kind == NumberKind::Float { 7 } else { 16 };
        let sign = if value.is_sign_negative() { "-" } else { "" };
        format!("{sign}{}", format_magnitude(value.abs(), b'g', Some(precision), false))
    }

    /// The singleton or the tagged pointer for it.
    fn find_immortal(self, context: &Context) -> Option<Id> {
        let whole = i64::try_from(self.to_integer()).ok()?;
        let kind = match self {
            Self::Boolean(value) => {
                return Some(context.get_singleton(BOOLEANS[usize::from(value)]));
            }
            Self::Integer(kind, _) => kind,
            Self::Real(kind, bits) => ((whole as f64).to_bits() == bits).then_some(kind)?,
        };
        context.get_tag_codec().encode(&Tagged::Number(kind, whole)).map(|bits| Id(bits as u64))
    }
}

/// The `objCType` of each [`NumberKind`], and then that of a large unsigned integer.
const TYPES: [&str; 7] = ["c", "s", "i", "q", "f", "d", "Q"];

/// The value of any number. A subclass is sent the primitive messages.
pub fn read_number(context: &Context, number: Id) -> Run<Number> {
    if has_library_storage(context, number, "NSNumber", "objCType")? {
        return read_stored_number(context, number);
    }
    let real = Number::from_double(context.send(number, "doubleValue", ())?);
    Ok(match context.read_c_string(context.send(number, "objCType", ())?)?[..] {
        [b'f' | b'd'] => real,
        [b'Q' | b'L'] => {
            Number::from_long(context.send::<u64>(number, "unsignedLongLongValue", ())?)
        }
        _ => Number::from_long(context.send::<i64>(number, "longLongValue", ())?),
    })
}

fn read_stored_number(context: &Context, number: Id) -> Run<Number> {
    match context.get_tag_codec().decode(number.0 as usize) {
        Some(Tagged::Number(kind @ (NumberKind::Float | NumberKind::Double), value)) => {
            Ok(Number::Real(kind, (value as f64).to_bits()))
        }
        Some(Tagged::Number(kind, value)) => Ok(Number::Integer(kind, value.into())),
        _ if !number.is_counted() => {
            Ok(Number::Boolean(number == context.get_singleton(BOOLEANS[1])))
        }
        _ if !has_library_storage(context, number, "NSNumber", "objCType")? => {
            Err(context.report_unsupported("an inherited accessor of a subclass of `NSNumber`"))
        }
        _ => context.read(number, Sharing::Immutable, |it: &Number| *it),
    }
}

fn initialize_number(context: &Context, this: Id, number: Number) -> Run<Id> {
    let is_plain = context.get_class(this)? == context.get_library_class("NSNumber");
    match number.find_immortal(context).filter(|_| is_plain) {
        Some(immortal) => context.release(this).map(|()| immortal),
        None => context.write(this, Sharing::Immutable, |it| *it = number).map(|()| this),
    }
}

/// Defines the factory, the initializer and the accessor in `selectors` for one C type.
fn define_type<T: Abi + Copy + 'static>(
    class: &mut ClassBuilder,
    [factory, initializer, accessor]: [&'static str; 3],
    wrap: fn(T) -> Number,
    unwrap: fn(Number) -> T,
) {
    class
        .class_method(factory, move |context: &Context, class: Id, value: T| {
            let is_plain = class == context.get_library_class("NSNumber");
            wrap(value).find_immortal(context).filter(|_| is_plain).map_or_else(
                || {
                    context.autorelease(create_object(
                        context,
                        class,
                        initializer,
                        value.into_words(),
                    )?)
                },
                Ok,
            )
        })
        .method(initializer, move |context: &Context, this: Id, value: T| {
            initialize_number(context, this, wrap(value))
        })
        .method(accessor, move |context: &Context, this: Id| {
            read_stored_number(context, this).map(unwrap)
        });
}

fn define_types(class: &mut ClassBuilder) {
    macro_rules! define_integers {
        ($($name:literal, $accessor:literal, $type:ty, $kind:ident;)*) => {$(
            define_type::<$type>(
                class,
                [concat!("numberWith", $name, ":"), concat!("initWith", $name, ":"), $accessor],
                |value| Number::Integer(NumberKind::$kind, value.into()),
                |number| number.to_bits(<$type>::MIN != 0) as $type,
            );
        )*};
    }
    // An unsigned type is stored as the next wider signed one.
    define_integers! {
        "Char", "charValue", i8, Char;
        "UnsignedChar", "unsignedCharValue", u8, Short;
        "Short", "shortValue", i16, Short;
        "UnsignedShort", "unsignedShortValue", u16, Int;
        "Int", "intValue", i32, Int;
        "UnsignedInt", "unsignedIntValue", u32, Long;
        "Long", "longValue", i64, Long;
        "UnsignedLong", "unsignedLongValue", u64, Long;
        "LongLong", "longLongValue", i64, Long;
        "UnsignedLongLong", "unsignedLongLongValue", u64, Long;
        "Integer", "integerValue", i64, Long;
        "UnsignedInteger", "unsignedIntegerValue", u64, Long;
    }
    define_type(
        class,
        ["numberWithFloat:", "initWithFloat:", "floatValue"],
        |value: f32| Number::Real(NumberKind::Float, f64::from(value).to_bits()),
        |number| number.to_double() as f32,
    );
    let selectors = ["numberWithDouble:", "initWithDouble:", "doubleValue"];
    define_type(class, selectors, Number::from_double, Number::to_double);
    let selectors = ["numberWithBool:", "initWithBool:", "boolValue"];
    define_type(class, selectors, Number::Boolean, |number| number.to_double() != 0.0);
}

pub fn define(library: &mut Library) {
    TYPES.into_iter().for_each(|name| _ = library.literal(name));
    for (name, variable) in BOOLEANS.into_iter().zip(["kCFBooleanFalse", "kCFBooleanTrue"]) {
        library.singleton(name, "__NSCFBoolean").variable(variable, Variable::Singleton(name));
    }
    library.class("__NSCFNumber", Some("NSNumber"));
    library.class("__NSCFBoolean", Some("NSNumber"));
    let class = &mut library.class("NSNumber", Some("NSValue"));
    define_types(class);
    define_equality(class, "NSNumber", Some("isEqualToValue:"), |context, this, other| {
        Ok(compare_numbers(context, this, other)? == 0)
    });
    for selector in ["stringValue", "description"] {
        class.method(selector, |context: &Context, this: Id| {
            return_string(context, &read_number(context, this)?.format_value())
        });
    }
    class
        .method("compare:", compare_numbers)
        .method("isEqualToNumber:", |context: &Context, this: Id, other: Id| {
            Ok(compare_numbers(context, this, other)? == 0)
        })
        .method("hash", |context: &Context, this: Id| {
            let number = read_number(context, this)?;
            let fraction = (number.to_double().fract().abs() * 2f64.powi(64)) as u64;
            let whole = number.to_integer().unsigned_abs() as u64;
            Ok(whole.wrapping_mul(2_654_435_761).wrapping_add(fraction))
        })
        .method("objCType", |context: &Context, this: Id| {
            let name = read_stored_number(context, this)?.get_type();
            get_c_string(context, context.get_literal(name), UTF8)
        })
        .method("getValue:", |context: &Context, this: Id, buffer: Pointer| {
            let number = read_stored_number(context, this)?;
            let (bits, size) = match number.get_type() {
                "f" => ((number.to_double() as f32).to_bits().into(), 4),
                "d" => (number.to_double().to_bits(), 8),
                name => {
                    let index = TYPES.iter().position(|&it| it == name).unwrap_or(0);
                    (number.to_bits(false), 1 << index.min(3))
                }
            };
            context.write_bytes(buffer, &bits.to_le_bytes()[..size])
        });
}

fn compare_numbers(context: &Context, this: Id, other: Id) -> Run<i64> {
    let other = read_number(context, require_object(context, other)?)?;
    Ok(read_number(context, this)?.compare(other) as i64)
}
