//! `math.h`. The `libm` crate gives the same results on every host. As on Darwin, none sets `errno`.

use archeck_llvm::{Abi, Context, Library, Pointer};
use archeck_objc::Run;

/// Each function's names and implementations, for `double` and for `float`.
macro_rules! list_functions {
    ($($double:ident $float:ident),* $(,)?) => {
        &[$((stringify!($double), libm::$double, stringify!($float), libm::$float)),*]
    };
}

type Functions<Double, Float> = &'static [(&'static str, Double, &'static str, Float)];
type Unary<T> = fn(T) -> T;
type Binary<T> = fn(T, T) -> T;

const UNARY: Functions<Unary<f64>, Unary<f32>> = list_functions!(
    acos acosf, asin asinf, atan atanf, cos cosf, sin sinf, tan tanf, acosh acoshf, asinh asinhf,
    atanh atanhf, cosh coshf, sinh sinhf, tanh tanhf, exp expf, exp2 exp2f, expm1 expm1f, log logf,
    log2 log2f, log10 log10f, log1p log1pf, sqrt sqrtf, cbrt cbrtf, erf erff, erfc erfcf,
    tgamma tgammaf, lgamma lgammaf, fabs fabsf, ceil ceilf, floor floorf, round roundf,
    trunc truncf, rint rintf,
);

const BINARY: Functions<Binary<f64>, Binary<f32>> = list_functions!(
    atan2 atan2f, pow powf, hypot hypotf, fmod fmodf, remainder remainderf, copysign copysignf,
    nextafter nextafterf, fdim fdimf, fmax fmaxf, fmin fminf,
);

/// A `long double` is a `double`.
const LONG_DOUBLE_NAMES: [&str; 7] =
    ["sqrtl", "fabsl", "ceill", "floorl", "roundl", "powl", "fmodl"];

fn iter_double_names(name: &'static str) -> impl Iterator<Item = &'static str> {
    let aliases = LONG_DOUBLE_NAMES.into_iter();
    aliases.filter(move |it| it.strip_suffix('l') == Some(name)).chain([name])
}

/// The sign of a new NaN depends on the host. On arm64 it is positive.
fn fix_nan(result: f64, arguments: &[f64]) -> f64 {
    if result.is_nan() && !arguments.iter().any(|it| it.is_nan()) { f64::NAN } else { result }
}

pub fn define(library: &mut Library) {
    let nearest: Functions<Unary<f64>, Unary<f32>> =
        &[("nearbyint", libm::rint, "nearbyintf", libm::rintf)];
    for &(double_name, double, float_name, float) in UNARY.iter().chain(nearest) {
        for name in iter_double_names(double_name) {
            library.function(name, move |_: &Context, x: f64| Ok(fix_nan(double(x), &[x])));
        }
        library.function(float_name, move |_: &Context, x: f32| {
            Ok(fix_nan(float(x).into(), &[x.into()]) as f32)
        });
    }
    for &(double_name, double, float_name, float) in BINARY {
        for name in iter_double_names(double_name) {
            library.function(name, move |_: &Context, x: f64, y: f64| {
                Ok(fix_nan(double(x, y), &[x, y]))
            });
        }
        library.function(float_name, move |_: &Context, x: f32, y: f32| {
            Ok(fix_nan(float(x, y).into(), &[x.into(), y.into()]) as f32)
        });
    }
    for (double_name, float_name, round) in [
        ("lround", "lroundf", libm::round as Unary<f64>),
        ("llround", "llroundf", libm::round),
        ("lrint", "lrintf", libm::rint),
        ("llrint", "llrintf", libm::rint),
    ] {
        library
            .function(double_name, move |_: &Context, x: f64| Ok(round(x) as i64))
            .function(float_name, move |_: &Context, x: f32| Ok(round(x.into()) as i64));
    }
    for (double_name, float_name) in [("ldexp", "ldexpf"), ("scalbn", "scalbnf")] {
        library
            .function(double_name, |_: &Context, x: f64, power: i32| Ok(libm::scalbn(x, power)))
            .function(float_name, |_: &Context, x: f32, power: i32| Ok(libm::scalbnf(x, power)));
    }
    library
        .function("fma", |_: &Context, x: f64, y: f64, z: f64| Ok(libm::fma(x, y, z)))
        .function("fmaf", |_: &Context, x: f32, y: f32, z: f32| Ok(libm::fmaf(x, y, z)))
        .function("llvm.frexp", |_: &Context, width: u8, bits: u64| {
            Ok(if width == 32 {
                libm::frexpf(f32::from_bits(bits as u32)).into_words()
            } else {
                libm::frexp(f64::from_bits(bits)).into_words()
            })
        })
        .function("frexp", split_exponent)
        .function("frexpf", |context: &Context, x: f32, exponent: Pointer| {
            split_exponent(context, x.into(), exponent).map(|fraction| fraction as f32)
        })
        .function("modf", |context: &Context, x: f64, address: Pointer| {
            let (fraction, integer) = libm::modf(x);
            context.store(address, integer.to_bits()).map(|()| fraction)
        })
        .function("modff", |context: &Context, x: f32, address: Pointer| {
            let (fraction, integer) = libm::modff(x);
            context.store_integer(address, 4, integer.to_bits().into()).map(|()| fraction)
        })
        .function("nan", create_nan)
        .function("nanf", |context: &Context, payload: Pointer| {
            create_nan(context, payload).map(|nan| nan as f32)
        });
}

fn split_exponent(context: &Context, x: f64, address: Pointer) -> Run<f64> {
    let (fraction, exponent) = libm::frexp(x);
    context.store_integer(address, 4, u64::from(exponent as u32)).map(|()| fraction)
}

fn create_nan(context: &Context, payload: Pointer) -> Run<f64> {
    match &context.read_c_string(payload)?[..] {
        b"" | b"0" => Ok(f64::NAN),
        _ => Err(context.report_unsupported("a NaN with a payload")),
    }
}
