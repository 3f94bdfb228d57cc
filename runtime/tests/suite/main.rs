//! The runtime's tests, as one binary, since `cargo mutants` links each binary for every mutant.
//!
//! Most call the entry points on the native platform: what Apple's runtime is tested for, and real
//! threads.

#![cfg(unix)]

mod api;
mod associations;
mod blocks;
mod catalogue;
mod child;
mod classes;
mod codecs;
mod counting;
mod fork;
mod heap;
mod inspection;
mod layouts;
mod misuse;
mod platforms;
mod pools;
mod probe;
mod properties;
mod recursion;
mod sandbox;
mod simulated;
mod stress;
mod unwinding;
mod weak;
