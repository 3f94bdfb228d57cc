//! The binary embeds the catalogue, so it is rebuilt when a case changes.

fn main() {
    println!("cargo::rerun-if-changed=cases");
}
