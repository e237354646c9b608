//! `include_dir!` does not tell Cargo what it has read.

fn main() {
    for folder in ["include", "showcase"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
