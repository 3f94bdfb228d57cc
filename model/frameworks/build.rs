//! Rebuilds the crate when a header changes, which `include_dir!` cannot request on stable Rust.

fn main() {
    println!("cargo::rerun-if-changed=include");
}
