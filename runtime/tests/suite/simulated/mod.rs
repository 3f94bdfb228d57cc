//! The entry points on a simulated machine, which takes any layout, shows each step, and lets
//! another thread act at a chosen one.

mod associations;
mod blocks;
mod counting;
mod defects;
mod machine;
mod objects;
mod pools;
mod properties;
mod test_runtime;
mod weak;
